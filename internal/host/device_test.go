package host

import (
	"context"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/internal/host/backend"
	"meshplayground/internal/mesh"
	"meshplayground/internal/mesh/abi"
)

// task is called for a node's ticket, init included, again and again until it is done.
type task func(n *node) (result uint32, done bool)

func echo(n *node) (uint32, bool) { return n.arg, true }

// fakeDevice plays the kernels' part, one step of one node for each Advance. Like the simulator,
// it rests once no node can move, until the host wakes it.
type fakeDevice struct {
	backend.Swapper
	mesh      *mesh.Mesh
	tasks     []task
	mailboxes []words
	nodes     []*node
	random    *rand.Rand
	now       time.Duration
	resting   bool
	wakes     int
}

type words []byte

func (w words) get(off uint32) uint32 { return binary.LittleEndian.Uint32(w[off:]) }
func (w words) set(off, v uint32)     { binary.LittleEndian.PutUint32(w[off:], v) }

func (w words) add(off, n uint32) uint32 {
	old := w.get(off)
	w.set(off, old+n)
	return old
}

type node struct {
	system, slot        int
	id                  uint32
	mb, ctl, view, cell words
	online, ended       bool
	ticket, op, arg     uint32
}

func (d *fakeDevice) Mailbox(system int) device.Buffer {
	return device.Buffer{Host: d.mailboxes[system]}
}
func (d *fakeDevice) Tools() device.Tools     { return device.Tools{} }
func (d *fakeDevice) Copy(device.Copy) error  { return nil }
func (d *fakeDevice) Scratch(int, int) uint64 { return 0 }
func (d *fakeDevice) SMs() int                { return 1 }
func (d *fakeDevice) Now() time.Duration      { return d.now }
func (d *fakeDevice) Where() []event.Related  { return nil }
func (d *fakeDevice) Close() error            { return nil }

func (d *fakeDevice) Wake() {
	d.resting = false
	d.wakes++
}

func (d *fakeDevice) Grid(system, slot int) device.GridID {
	return device.GridID(system*abi.Slots + slot)
}

func (d *fakeDevice) Launch(id device.GridID) error {
	system, slot := int(id)/abi.Slots, int(id)%abi.Slots
	mb, p := d.mailboxes[system], d.mesh.Programs[slot]
	for id := range uint32(p.Nodes) {
		d.nodes = append(d.nodes, &node{system: system, slot: slot, id: id, mb: mb, ctl: mb[abi.Control(slot):], view: mb[p.ViewOffset:]})
	}
	return nil
}

func (d *fakeDevice) Running(id device.GridID) bool {
	for _, n := range d.nodes {
		if d.Grid(n.system, n.slot) == id && !n.ended {
			return true
		}
	}
	return false
}

func (d *fakeDevice) Advance(ctx context.Context, until time.Duration) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	first := d.random.IntN(len(d.nodes))
	for i := 0; i < len(d.nodes) && !d.resting; i++ {
		if d.step(d.nodes[(first+i)%len(d.nodes)]) {
			d.now += 400
			return nil
		}
	}
	d.resting = true
	if until == device.Forever {
		return event.Errorf(event.Deadlock, event.Place{}, "no thread can go on")
	}
	d.now = max(d.now, until)
	return nil
}

// step is the node loop. It reports whether the node got any further.
func (d *fakeDevice) step(n *node) bool {
	entry := n.ctl[abi.CtlRing+n.ticket%abi.RingCells*abi.TicketBytes:]
	switch {
	case n.ended:
		return false
	case !n.online:
		n.ctl.add(abi.CtlOnline, 1)
		n.online, n.ticket = true, n.ctl.add(abi.CtlRingHead, 1)
	case n.cell != nil:
		result, done := d.tasks[n.slot](n)
		if !done {
			return false
		}
		n.cell.set(abi.ResultValue, result)
		n.cell.set(abi.ResultEnd, uint32(d.now))
		n.cell.set(abi.ResultPhase, abi.PhaseDone)
		n.ctl.add(abi.CtlDone, 1)
		n.ctl.add(abi.CtlNodes+n.id*abi.NodeBytes+abi.NodeTasks, 1)
		n.cell, n.ticket = nil, n.ctl.add(abi.CtlRingHead, 1)
	case entry.get(abi.TicketSeq) == n.ticket+1:
		n.op, n.arg = entry.get(abi.TicketOp), entry.get(abi.TicketArg)
		n.cell = n.ctl[abi.CtlResults+entry.get(abi.TicketCell)*abi.ResultBytes:]
		n.cell.set(abi.ResultNode, n.id)
		n.cell.set(abi.ResultStart, uint32(d.now))
		n.cell.set(abi.ResultPhase, abi.PhaseRunning)
	default:
		n.ended = n.ctl.get(abi.CtlShutdown) != 0
		return n.ended
	}
	return true
}

// beginPrint writes a call of printf without arguments, and returns the offset of its header.
func (n *node) beginPrint(format string) uint32 {
	size := uint32(4+len(format)+1+3) &^ 3
	at := abi.PrintData + n.mb.add(abi.PrintHead, size)
	copy(n.mb[at+4:], format)
	n.mb.set(at, size|uint32(n.slot)<<abi.PrintSlotShift)
	return at
}

func (n *node) print(format string) { n.mb.add(n.beginPrint(format), abi.PrintReady) }

// fixture is a started mesh of programs named a, b, ...
type fixture struct {
	*Host
	dev    *fakeDevice
	output []string
}

// program is a manifest, whose zero values get defaults, and its task.
type program struct {
	mesh.Program
	task task
}

type setup struct {
	systems int
	origin  uint32
	seed    uint64
}

func (s setup) try(ctx context.Context, programs ...program) (*fixture, error) {
	m := &mesh.Mesh{Systems: max(s.systems, 1)}
	f := &fixture{dev: &fakeDevice{mesh: m, random: rand.New(rand.NewPCG(s.seed, 0))}}
	for slot, p := range programs {
		p.Name = string(rune('a' + slot))
		p.Slot, p.Main = slot, p.Name+".c"
		p.ViewOffset, p.ViewBytes = abi.ViewHeap+uint32(slot)*abi.ViewAlign, abi.ViewAlign
		p.Nodes, p.Warps, p.Fanout = max(p.Nodes, 1), 1, max(p.Fanout, 1)
		m.Programs, f.dev.tasks = append(m.Programs, &p.Program), append(f.dev.tasks, p.task)
	}
	for range m.Systems {
		f.dev.mailboxes = append(f.dev.mailboxes, make(words, abi.MailboxBytes))
	}
	var err error
	f.Host, err = Install(ctx, m, f.dev, Options{Seed: s.seed, Origin: s.origin, Output: func(program, line string) error {
		f.output = append(f.output, program+": "+line)
		return nil
	}})
	if err != nil {
		return f, err
	}
	return f, f.Boot()
}

func (s setup) start(tb testing.TB, programs ...program) (*fixture, *Program) {
	tb.Helper()
	f, err := s.try(tb.Context(), programs...)
	check(tb, err)
	return f, f.Program("a", 0)
}

func call(p *Program, op, arg uint32) (uint32, error) {
	ticket, err := p.Publish(op, arg)
	if err != nil {
		return 0, err
	}
	return p.Wait(ticket)
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// must is for calls that a test does not expect to fail.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func errorOf[T any](_ T, err error) error { return err }

func wantFinding(t *testing.T, err error, kind event.Kind, text string) *event.Finding {
	t.Helper()
	f, ok := errors.AsType[*event.Finding](err)
	if !ok || f.Kind != kind || !strings.Contains(f.Message, text) {
		t.Fatalf("got %v, want a finding of kind %s with %q", err, kind, text)
	}
	return f
}
