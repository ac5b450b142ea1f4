package native

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/internal/host/backend"
	"meshplayground/internal/mesh/abi"
	"meshplayground/wasmhost/lanes"
)

// baseStackBytes is twice the local memory that a GPU thread can have.
const baseStackBytes = 1 << 20

// machine is a backend.Backend.
type machine struct {
	options options
	words   *device.Vocabulary
	// These are by slot. previous and staged have nil where there is none.
	programs, previous, staged []*program
	// kernels has each system's in turn, in slot order.
	kernels []*kernel
	sms     int

	// shared is the file that the child maps too. memory is its start, and scratch memory lies behind that, up to sharedBytes.
	shared      *os.File
	sharedBytes int
	memory      []byte
	control     *controlBlock
	threads     []threadRecord
	child       *child

	opened time.Time
	// heard is the bell's count when the host was last told of news, which was at lastNews.
	heard    uint32
	lastNews time.Duration
	surveys  uint32
	// asked counts the commands that get an answer.
	asked uint64
}

// kernel is a program in one system.
type kernel struct {
	*program
	system      int
	record      *kernelRecord
	firstThread int
	// woken is the first ticket whose node has not been woken for it.
	woken uint32
}

func (p *program) nodeThreads() int { return p.Warps * lanes.Width }
func (p *program) threads() int     { return p.Nodes * p.nodeThreads() }

// Available says why this machine cannot open a device, or returns nil.
func Available() error {
	if runtime.GOARCH == "amd64" || runtime.GOARCH == "arm64" {
		return nil
	}
	return event.Machinef("--on native needs an x86-64 or AArch64 processor").WithHint("run with --on wasm")
}

// open starts the child and loads the programs, the first for slot 0.
func open(ctx context.Context, programs []backend.Program, o options) (backend.Backend, error) {
	slots := len(programs)
	m := &machine{options: o, words: backend.Vocabulary(programs, o.Systems), programs: make([]*program, slots), previous: make([]*program, slots), staged: make([]*program, slots)}
	if err := m.start(); err != nil {
		return nil, event.Machinef("cannot start the process for the native threads: %v", err).
			WithHint("it needs /proc, and leave to run a program from memory; or run with --on wasm")
	}
	for slot, p := range programs {
		m.programs[slot] = &program{Program: p, slot: slot, scratch: &scratch{}}
		if err := m.load(ctx, m.programs[slot]); err != nil {
			_ = m.Close() // The first error says more.
			return nil, err
		}
	}
	m.layOut()
	return m, nil
}

// kernelThreads is how many records of threads each kernel has, which is enough for any upgrade. Those that it does not use cost nothing.
const kernelThreads = abi.MaxNodes * abi.MaxWarps * lanes.Width

func (m *machine) start() (err error) {
	if m.shared, err = memoryFile(nil); err != nil {
		return err
	}
	threads := m.options.Systems * len(m.programs) * kernelThreads
	controlAt := m.options.Systems * abi.MailboxBytes
	threadsAt := controlAt + int(unsafe.Sizeof(controlBlock{}))
	if _, m.memory, err = m.share(threadsAt + threads*int(unsafe.Sizeof(threadRecord{}))); err != nil {
		return errors.Join(err, m.shared.Close())
	}
	m.control = (*controlBlock)(unsafe.Pointer(&m.memory[controlAt]))
	m.threads = unsafe.Slice((*threadRecord)(unsafe.Pointer(&m.memory[threadsAt])), threads)
	m.control.programs, m.control.stackBytes = uint32(len(m.programs)), uint64(m.stackBytes())

	var now unix.Timespec
	if err = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now); err == nil {
		m.opened, m.control.epoch = time.Now(), uint64(now.Nano())
		m.child, err = startChild(m.shared, len(m.memory)-controlAt, m.options)
	}
	if err != nil {
		return errors.Join(err, unix.Munmap(m.memory), m.shared.Close())
	}
	return nil
}

func (m *machine) layOut() {
	for system := range m.options.Systems {
		// As in the wasm simulator, each node has a multiprocessor of its own.
		m.sms = 0
		for _, p := range m.programs {
			k := &kernel{system: system, record: &m.control.kernels[len(m.kernels)], firstThread: len(m.kernels) * kernelThreads}
			k.record.firstThread, k.record.firstSM = uint32(k.firstThread), uint32(m.sms)
			k.adopt(p)
			m.kernels = append(m.kernels, k)
			m.sms += p.Nodes
		}
	}
}

// adopt makes a program the one that the next launch runs.
func (k *kernel) adopt(p *program) {
	r := k.record
	k.program, r.entry = p, p.libraries[k.system].entry
	r.nodes, r.warps, r.sharedBytes = uint32(p.Nodes), uint32(p.Warps), uint32(p.SharedBytes)
	r.scratch, r.scratchBytes = p.scratch.address(k.system), uint64(p.ScratchBytes)
}

func (m *machine) stackBytes() int { return baseStackBytes + m.options.StackBytes }

func (m *machine) kernelAt(system, slot int) *kernel { return m.kernels[system*len(m.programs)+slot] }

func (m *machine) word(system int, offset uint32) *atomic.Uint32 {
	return (*atomic.Uint32)(unsafe.Pointer(&m.Mailbox(system).Host[offset]))
}

func (m *machine) Mailbox(system int) device.Buffer {
	return device.Buffer{Host: m.memory[system*abi.MailboxBytes:][:abi.MailboxBytes:abi.MailboxBytes]}
}

func (m *machine) Scratch(system, slot int) uint64 { return m.programs[slot].scratch.address(system) }
func (m *machine) SMs() int                        { return m.sms }
func (m *machine) Now() time.Duration              { return time.Since(m.opened) }

func (m *machine) Tools() device.Tools { return device.Tools{} }

func (m *machine) Grid(system, slot int) device.GridID {
	return device.GridID(system*len(m.programs) + slot)
}

func (m *machine) Running(id device.GridID) bool { return m.kernels[id].record.running.Load() != 0 }

func (m *machine) Launch(id device.GridID) error {
	k := m.kernels[id]
	if k.record.running.Swap(1) != 0 {
		return fmt.Errorf("%s is launched while it runs", k.Name)
	}
	m.send(command{Do: doLaunch, Kernel: uint32(id)}, nil)
	return nil
}

// Wake wakes the nodes that sleep on an entry of the ticket ring, for a ticket or for a halt.
func (m *machine) Wake() {
	m.lastNews = m.Now()
	for _, k := range m.kernels {
		ctl := abi.Control(k.slot)
		head, tail := m.word(k.system, ctl+abi.CtlRingHead).Load(), m.word(k.system, ctl+abi.CtlRingTail).Load()
		halting := m.word(k.system, ctl+abi.CtlShutdown).Load() != 0
		// A node sleeps only on a ticket that it has claimed.
		for ticket := head - uint32(abi.RingCells); ticket != head && (halting || tail != k.woken); ticket++ {
			if ticket-k.woken < tail-k.woken || halting && ticket-tail < uint32(k.Nodes) {
				wake(m.word(k.system, ctl+abi.CtlRing+ticket%abi.RingCells*abi.TicketBytes+abi.TicketSeq))
			}
		}
		k.woken = tail
	}
}

const (
	// shortestSleep is about the least that the system can sleep.
	shortestSleep = 50 * time.Microsecond
	// longestSleep bounds how late the host sees what rings no bell, such as a printf or the end of ctx.
	longestSleep = 10 * time.Millisecond
)

func (m *machine) Advance(ctx context.Context, until time.Duration) error {
	switch {
	case m.control.stop.reason.Load() != 0:
		return m.failure()
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case !m.child.alive():
		return m.death()
	}
	bell, now := &m.control.bell, m.Now()
	if left := until - now; left >= shortestSleep/10 && bell.Or(1)&^1 == m.heard {
		sleepOn(bell, m.heard|1, min(left, longestSleep, shortestSleep+(now-m.lastNews)/4))
	}
	if count := bell.Load() &^ 1; count != m.heard {
		m.heard, m.lastNews = count, m.Now()
	}
	return nil
}

func (m *machine) Close() error {
	m.child.kill()
	err := errors.Join(unix.Munmap(m.memory), m.shared.Close())
	for _, p := range m.held() {
		err = errors.Join(err, p.scratch.unmap())
	}
	return err
}
