// Package host drives a mesh. It takes a valid one and an open back end, and gives
// the calls that a script makes: tickets, pipes, policies, halting and relaunching.
//
// Everything happens on the caller's goroutine: a call that waits polls the mailboxes and lets
// the device advance. With a simulated device, the same seed and calls give the same run.
// A misused call returns a finding of kind Script, without a place, and changes nothing.
// Any other error ends the run, and later calls repeat it.
package host

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/internal/host/backend"
	"meshplayground/internal/host/mailbox"
	"meshplayground/internal/mesh"
	"meshplayground/internal/mesh/abi"
)

// Options say how a Host reports. Each function may be nil, and an error from it ends the run.
type Options struct {
	Seed uint64
	// DelaysTickets lets the device run before each Publish and Wait too, so that a check's schedules can vary the host's pace.
	DelaysTickets bool
	// Origin is each mailbox's mailbox.Config.Origin.
	Origin uint32
	// Output takes each line that a program prints, without its newline.
	Output func(program, line string) error
	// Finished takes each task as its result is collected.
	Finished func(event.Task)
	// Code has each of the mesh's images, compiled, by the name of its main file.
	Code map[string]backend.Program
	// Changed hears of each upgrade, rollback and reset of a program, once the mailbox shows it.
	Changed func(event.Change) error
	// Tick is called before each step of the device, and may take its time. It may use the calls of
	// sample.go, which change nothing, and those of control.go. Nothing will happen before next, which is
	// Forever only if the mesh is in Stay and cannot move.
	Tick func(next time.Duration) error
}

// Host is a running mesh.
type Host struct {
	ctx     context.Context
	backend backend.Backend
	tools   device.Tools
	options Options
	random  *rand.Rand

	systems []*system
	// images are by slot. previous has nil where there is nothing to roll back to.
	images   []Image
	previous []*previous
	// upgrades counts them.
	upgrades int
	// programs has those of every system, in system and then slot order.
	programs []*Program
	// exchange is nil unless systems run in lockstep.
	exchange *mailbox.Exchange

	// wrote says that the device has not yet been told of a write to a mailbox.
	wrote bool
	// ending says that policies may no longer be started.
	ending bool
	// staying says that the host is in Stay, and controlled that the last Tick has changed something.
	staying, controlled bool
	// stuck says that nothing in a mesh that stays up could move at the last look.
	stuck bool
	// patience, unless it is 0, is how long a change waits by the wall clock after progressAt, when it began or last saw a ticket end.
	patience   time.Duration
	progressAt time.Time
	err        error

	collected [abi.ResultCells]mailbox.Done
	traces    traces
}

// system is one copy of the mesh.
type system struct {
	mailbox  *mailbox.Mailbox
	programs []*Program
}

// Statistics returns the spans of each of a mesh's mailboxes whose changes are not progress.
func Statistics(m *mesh.Mesh) []device.Span {
	var spans []device.Span
	for _, span := range abi.Statistics() {
		spans = append(spans, device.Span{Offset: int64(span.Offset), Bytes: int64(span.Bytes)})
	}
	for _, p := range m.Programs {
		for _, off := range mailbox.InboxStatistics(p) {
			spans = append(spans, device.Span{Offset: int64(off), Bytes: 4})
		}
	}
	return spans
}

// Install enters every program in every system's mailbox. No program's Nodes may be 0.
// Even with an error it returns a Host, on which Flush, Sample and Trace work.
func Install(ctx context.Context, m *mesh.Mesh, on backend.Backend, o Options) (*Host, error) {
	h := &Host{ctx: ctx, backend: on, tools: on.Tools(), options: o, random: rand.New(rand.NewPCG(o.Seed, abi.Magic))}
	return h, h.fail(h.install(m))
}

// Boot launches the programs, runs their inits, and then starts the policies that start by themselves.
func (h *Host) Boot() error { return h.fail(h.boot()) }

func (h *Host) boot() error {
	if err := h.launch(h.programs...); err != nil {
		return err
	}
	// All at once, since one init may wait for another.
	for _, p := range h.programs {
		p.publish(abi.OpInit, 0)
	}
	for _, p := range h.programs {
		if _, err := p.await(h.options.Origin, func() string { return "the init" }); err != nil {
			return err
		}
	}
	for _, p := range h.programs {
		if p.spec.Autostart {
			p.setStarted(true)
		}
	}
	return nil
}

func (h *Host) install(m *mesh.Mesh) error {
	var mailboxes []*mailbox.Mailbox
	lockstep := false
	for k := range m.Systems {
		buffer := h.backend.Mailbox(k)
		config := mailbox.Config{System: k, Systems: m.Systems, SMs: h.backend.SMs(), Origin: h.options.Origin}
		if h.tools.Checker != nil {
			config.Observe = func(how device.Access, offset, bytes uint32) {
				h.tools.Checker.Observe(k, how, device.Range{Address: buffer.Address + uint64(offset), Bytes: uint64(bytes)})
			}
		}
		mb, err := mailbox.New(buffer.Host, config)
		if err != nil {
			return err
		}
		s := &system{mailbox: mb}
		for _, spec := range m.Programs {
			s.programs = append(s.programs, &Program{
				host: h, spec: spec, system: k,
				slot:    mb.Install(spec, h.backend.Scratch(k, spec.Slot)),
				results: newResults(),
			})
			lockstep = lockstep || spec.Lockstep
		}
		mailboxes = append(mailboxes, mb)
		h.systems = append(h.systems, s)
		h.programs = append(h.programs, s.programs...)
	}
	for _, spec := range m.Programs {
		h.images = append(h.images, Image{Spec: spec, Code: h.options.Code[spec.Main], Files: m.Files})
	}
	h.previous = make([]*previous, len(m.Programs))
	if lockstep && m.Systems > 1 {
		h.exchange = mailbox.NewExchange(mailboxes)
	}
	return nil
}

// Program returns a system's program of that name, or nil.
func (h *Host) Program(name string, system int) *Program {
	for _, p := range h.programs {
		if p.spec.Name == name && p.system == system {
			return p
		}
	}
	return nil
}

// Sleep lets the mesh run for d on the device's clock.
func (h *Host) Sleep(d time.Duration) error { return h.rest(d) }

// Shutdown stops every policy, halts all programs together and flushes their output.
// Tickets that have been published still run.
func (h *Host) Shutdown() error {
	h.ending = true
	var running, driven []*Program
	for _, p := range h.programs {
		if p.running() {
			running = append(running, p)
		}
		if p.driven() {
			driven = append(driven, p)
		}
		p.setStarted(false)
	}
	if err := h.windDown(driven); err != nil {
		return err
	}
	if err := h.halt(running...); err != nil {
		return err
	}
	return h.Flush()
}

func (p *Program) grid() device.GridID { return p.host.backend.Grid(p.system, p.spec.Slot) }

func (h *Host) launch(programs ...*Program) error {
	for _, p := range programs {
		p.slot.MarkRunning()
	}
	h.wrote = true
	for _, p := range programs {
		if err := h.backend.Launch(p.grid()); err != nil {
			return h.fail(fmt.Errorf("launching %s: %w", p, err))
		}
	}
	for _, p := range programs {
		if err := h.wait(p.slot.Online); err != nil {
			return waitingFor(err, "the nodes of %s to start", p)
		}
	}
	return nil
}

// halt tells all the programs before it waits for any, since their last tickets may need each other.
func (h *Host) halt(programs ...*Program) error {
	for _, p := range programs {
		// Nodes that have been told to end would not take the rest of a free flight's group.
		if err := p.waitBetweenBatches(func() bool { return !p.owesTicket() }); err != nil {
			return waitingFor(err, "room for the rest of a batch of %s", p)
		}
		p.slot.Shutdown()
		h.wrote = true
	}
	for _, p := range programs {
		if err := p.wait(func() bool { return !h.backend.Running(p.grid()) }); err != nil {
			return waitingFor(err, "%s to finish its tickets and halt", p)
		}
		p.slot.Rewind()
		h.wrote = true
		// The kernel may have ended after the last poll, which leaves results to collect.
		if err := h.catchUp(p); err != nil {
			return err
		}
	}
	return nil
}
