package native

import (
	"context"
	"encoding/binary"
	"fmt"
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
	options  options
	words    *device.Vocabulary
	programs []*program
	// kernels has each system's in turn, in slot order.
	kernels []*kernel
	sms     int

	memory  []byte
	control *controlBlock
	threads []threadRecord
	child   *child

	opened time.Time
	// heard is the bell's count when the host was last told of news, which was at lastNews.
	heard    uint32
	lastNews time.Duration
	surveys  uint32
}

type program struct {
	backend.Program
	slot  int
	lines func() *lineTable
}

// kernel is a program in one system.
type kernel struct {
	*program
	system      int
	record      *kernelRecord
	firstThread int
	// scratchAt is where the pages of its scratch memory start in the machine's memory.
	scratchAt int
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

// open starts the child and loads the kernels, the first for slot 0.
func open(ctx context.Context, kernels []backend.Program, o options) (backend.Backend, error) {
	m := &machine{options: o, words: backend.Vocabulary(kernels, o.Systems)}
	threads := 0
	for slot, k := range kernels {
		p := &program{Program: k, slot: slot, lines: lazyLineTable(o.Libraries[slot])}
		m.programs = append(m.programs, p)
		threads += o.Systems * p.threads()
	}
	if err := m.start(threads); err != nil {
		return nil, event.Machinef("cannot start the process for the native threads: %v", err).
			WithHint("it needs /proc, and leave to run a program from memory; or run with --on wasm")
	}
	for m.control.ready.Load() == 0 {
		if err := m.Advance(ctx, device.Forever); err != nil {
			_ = m.Close() // The first error says more.
			return nil, err
		}
	}
	return m, nil
}

func (m *machine) start(threads int) error {
	shared, err := memoryFile(nil)
	if err != nil {
		return err
	}
	defer func() { _ = shared.Close() }()
	controlAt := m.options.Systems * abi.MailboxBytes
	threadsAt := controlAt + int(unsafe.Sizeof(controlBlock{}))
	scratchAt := wholePages(threadsAt + threads*int(unsafe.Sizeof(threadRecord{})))
	bytes := scratchAt
	for _, p := range m.programs {
		bytes += m.options.Systems * wholePages(p.ScratchBytes)
	}
	if err := shared.Truncate(int64(bytes)); err != nil {
		return err
	}
	if m.memory, err = unix.Mmap(int(shared.Fd()), 0, bytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED); err != nil {
		return err
	}
	m.control = (*controlBlock)(unsafe.Pointer(&m.memory[controlAt]))
	m.threads = unsafe.Slice((*threadRecord)(unsafe.Pointer(&m.memory[threadsAt])), threads)
	m.layOut(scratchAt)

	var now unix.Timespec
	if err = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now); err == nil {
		m.opened, m.control.epoch = time.Now(), uint64(now.Nano())
		m.child, err = startChild(shared, scratchAt-controlAt, m.options)
	}
	if err != nil {
		_ = unix.Munmap(m.memory)
	}
	return err
}

func (m *machine) layOut(scratchAt int) {
	m.control.programs = uint32(len(m.programs))
	m.control.stackBytes = uint64(m.stackBytes())
	thread := 0
	for system := range m.options.Systems {
		// As in the wasm simulator, each node has a multiprocessor of its own.
		m.sms = 0
		for _, p := range m.programs {
			record := &m.control.kernels[len(m.kernels)]
			*record = kernelRecord{
				nodes: uint32(p.Nodes), warps: uint32(p.Warps), sharedBytes: uint32(p.SharedBytes),
				firstThread: uint32(thread), firstSM: uint32(m.sms), scratchBytes: uint64(p.ScratchBytes), scratchOffset: uint64(scratchAt),
			}
			m.kernels = append(m.kernels, &kernel{program: p, system: system, record: record, firstThread: thread, scratchAt: scratchAt})
			scratchAt += wholePages(p.ScratchBytes)
			thread += p.threads()
			m.sms += p.Nodes
		}
	}
}

func (m *machine) stackBytes() int { return baseStackBytes + m.options.StackBytes }

func (m *machine) kernelAt(system, slot int) *kernel { return m.kernels[system*len(m.programs)+slot] }

func (m *machine) word(system int, offset uint32) *atomic.Uint32 {
	return (*atomic.Uint32)(unsafe.Pointer(&m.Mailbox(system).Host[offset]))
}

func (m *machine) Mailbox(system int) device.Buffer {
	return device.Buffer{Host: m.memory[system*abi.MailboxBytes:][:abi.MailboxBytes:abi.MailboxBytes]}
}

func (m *machine) Scratch(system, slot int) uint64 { return m.kernelAt(system, slot).record.scratch }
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
	// If this fails the child has died, which Advance will tell.
	_ = binary.Write(m.child.launches, binary.NativeEndian, uint32(id))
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
	return unix.Munmap(m.memory)
}
