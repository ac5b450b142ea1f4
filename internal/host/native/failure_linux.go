package native

import (
	"fmt"
	"syscall"

	"meshplayground/internal/event"
	"meshplayground/internal/host/backend"
	"meshplayground/internal/mesh/abi"
)

// maxCallers is how much of a call stack a finding shows.
const maxCallers = 4

const exactOnWasm = "--on wasm checks every access, and may find the first bad one"

// failure explains the runner's stop record.
func (m *machine) failure() error {
	stop := &m.control.stop
	reason := stop.reason.Load()
	if int(stop.kernel) >= len(m.kernels) {
		return overwritten()
	}
	k := m.kernels[stop.kernel]
	if reason == stopThreads {
		return m.tooManyThreads(k)
	}
	thread := int(stop.thread) - k.firstThread
	if thread < 0 || thread >= k.threads() {
		return overwritten()
	}
	n := node{k, thread / k.nodeThreads()}
	if reason == stopDivergence {
		return m.divergence(n)
	}

	record := &m.threads[k.firstThread+thread]
	f := m.crash(k, reason, stop, record.pc)
	culprit := threadSet{}
	culprit.add(n, thread%k.nodeThreads())
	places := k.trace(record)
	f.Place, f.Threads = places[0], m.describe(culprit)
	for _, caller := range places[1:] {
		if !caller.SameLine(k.lines().loop) && len(f.Related) < maxCallers {
			f.Related = append(f.Related, event.Related{Place: caller, Message: "called from here"})
		}
	}
	return f
}

func errorf(kind event.Kind, format string, args ...any) *event.Finding {
	return event.Errorf(kind, event.Place{}, format, args...)
}

func overwritten() *event.Finding {
	return errorf(event.Bounds, "a program has written over memory that is not its own, and the simulator crashed").WithHint(exactOnWasm)
}

// tooManyThreads is about a kernel that could not be launched.
func (m *machine) tooManyThreads(k *kernel) *event.Finding {
	threads := 0
	for _, other := range m.kernels {
		threads += other.threads()
	}
	return event.Errorf(event.Limit, event.Place{File: k.File}, "this machine cannot start the mesh's %d threads", threads).
		WithHint("use fewer nodes, warps or systems, or run with --on wasm; the system's limits are ulimit -u, kernel.pid_max and vm.max_map_count")
}

// crash says what happened to a thread, without where.
func (m *machine) crash(k *kernel, reason uint32, stop *stopRecord, pc uint64) *event.Finding {
	signal := syscall.Signal(stop.signal)
	switch {
	case reason == stopFault:
		message, hint := abi.DescribeFault(uint32(stop.detail))
		return errorf(event.Fault, "%s", message).WithHint("%s", hint)
	case reason == stopExit:
		return errorf(event.Trap, "the program called exit(%d)", int32(stop.detail)).WithHint(noExit)
	case reason == stopSmashed:
		return errorf(event.Bounds, "the function that ends here has written past one of its local arrays").
			WithHint("check the index, or make the array larger; %s", exactOnWasm)
	case signal == syscall.SIGSEGV || signal == syscall.SIGBUS:
		return m.badAccess(stop, pc)
	case signal == syscall.SIGFPE:
		return errorf(event.Trap, "an integer division by zero, or of the lowest integer by -1").
			WithHint("test the divisor first; a GPU does not trap here, but goes on with a meaningless result")
	case m.word(k.system, abi.PrintStop).Load() == abi.StopAssertion:
		return errorf(event.Trap, "an assertion failed").WithHint("%s", backend.Hints.Assertion)
	}
	if message, hint := abi.DescribeStop(m.word(k.system, abi.PrintStop).Load()); message != "" {
		return errorf(event.Trap, "%s", message).WithHint("%s", hint)
	}
	return errorf(event.Trap, "the program trapped").
		WithHint("%s", backend.Hints.Trap)
}

const noExit = "a GPU has no process to end: return from the task, or call mesh_rt_trap()"

// Values of a signal's si_code.
const (
	busMisaligned = 1
	segvForbidden = 2
	// noAddress is for an x86-64 protection fault.
	noAddress = 0x80
)

// nullReach is how far from 0 an address is taken for a null pointer with an offset.
const nullReach = 1 << 20

func (m *machine) badAccess(stop *stopRecord, pc uint64) *event.Finding {
	address := stop.detail
	past := func(what string, skipped int64, cure string) *event.Finding {
		return errorf(event.Bounds, "an access at byte %d of %s, which has %d bytes", stop.offset-skipped, what, stop.bytes-skipped).WithHint("%s", cure)
	}
	switch {
	case syscall.Signal(stop.signal) == syscall.SIGBUS && stop.code == busMisaligned:
		return errorf(event.Misaligned, "an access at the address %#x, which is not a multiple of its size", address).
			WithHint("a GPU accesses a value only at a multiple of its size: pad the rows or the struct, or use smaller accesses")
	case stop.code == noAddress:
		return errorf(event.Bounds, "an access through a pointer that is wild, or misaligned for a vector").WithHint(exactOnWasm)
	case address == pc && address == 0:
		return errorf(event.Bounds, "a call through a pointer that is null").WithHint("check the index into the table of functions")
	case address == pc:
		return errorf(event.Bounds, "a call or return to the address %#x, where there is no function", address).WithHint(exactOnWasm)
	case address < nullReach:
		return errorf(event.Bounds, "an access through a null pointer (address %#x)", address).
			WithHint("%s", backend.Hints.NullPointer)
	case stop.near == nearStack:
		return errorf(event.Bounds, "stack overflow: the thread needs more than its %d bytes", m.stackBytes()).
			WithHint("check that the recursion ends; a GPU thread's stack is small too, so prefer a loop. --stack-bytes raises the limit")
	case stop.near == nearMailbox:
		return past("the mailbox", 0, backend.MailboxHint)
	case stop.near == nearScratch:
		return past("the scratch memory", 0, backend.ScratchHint)
	case stop.near == nearShared:
		return past("shared memory", abi.RuntimeSharedBytes, backend.Hints.SharedOverrun)
	case stop.near == nearArray:
		return past("a MESH_SHARED array", 0, "check the index, or make the array larger")
	case stop.code == segvForbidden:
		return errorf(event.Bounds, "an access at the address %#x, which is constant or not the program's", address).WithHint(exactOnWasm)
	}
	return errorf(event.Bounds, "an access at the address %#x, where there is no memory", address).
		WithHint("the pointer was never set, or was computed with a huge or negative index")
}

// death explains a child that has ended without a stop record.
func (m *machine) death() error {
	status, _ := m.child.cmd.ProcessState.Sys().(syscall.WaitStatus)
	switch {
	case status.Exited() && m.control.ready.Load() == 0:
		return fmt.Errorf("the process for the native threads did not start: %s", m.child.lastWords)
	case status.Exited():
		return errorf(event.Trap, "a program ended its process, with status %d", status.ExitStatus()).WithHint(noExit)
	case status.Signal() == syscall.SIGSEGV || status.Signal() == syscall.SIGBUS:
		return overwritten()
	}
	return errorf(event.Limit, "the process for the native threads was ended from outside (%v)", status.Signal()).
		WithHint("the machine may have run out of memory; try again, or with a smaller mesh")
}
