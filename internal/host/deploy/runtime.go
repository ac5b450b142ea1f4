package deploy

import (
	"slices"
	"sync/atomic"
	"unsafe"

	"meshplayground/internal/device"
	"meshplayground/internal/mesh/abi"
)

// taskBarrier is the one that the runtime's node loop has to itself, so that a task's stray barrier cannot pair with it.
const taskBarrier = 15

var awaitedVariables = map[string]string{"mesh_impl_grid_words_$_words": "the other nodes to reach mesh_ctx_grid_barrier"}

// runtime describes the C runtime, as the program in a slot has it.
func (m mailbox) runtime(slot int) *device.Runtime {
	control := m.Address + uint64(abi.Control(slot))
	r := &device.Runtime{
		TaskBarrier: taskBarrier, SharedBytes: abi.RuntimeSharedBytes, TicketCounter: control + abi.CtlRingHead, Ticket: m.ticket,
		Data: m.at(span(abi.ViewHeap, abi.MailboxBytes-abi.ViewHeap)), Results: m.controlBlocks(),
		Print: device.PrintRing{Head: m.Address + abi.PrintHead, Tail: m.Address + abi.PrintTail, Data: m.at(span(abi.PrintData, abi.PrintBytes)), Ready: abi.PrintReady},
		Fault: abi.DescribeFault, Progress: progress{m, abi.Control(slot)}, Awaited: awaitedVariables,
		Asserted: func() bool { return m.word(abi.PrintStop) == abi.StopAssertion },
		Stopped:  func() (message, hint string) { return abi.DescribeStop(m.word(abi.PrintStop)) },
	}
	if m.layout != nil {
		p := &m.layout.Programs[slot]
		r.Response = device.Response{Sequence: control + abi.CtlRespSeq, Asked: control + abi.CtlReqSeq, Length: control + abi.CtlRespLen, Window: m.at(inView(p, p.Response))}
		r.Refused = func(code uint32) (uint64, bool) {
			// The code does not say whose view it was.
			isOwn := code&0xff == abi.FaultViewBounds && len(p.Reads) == 0 && !p.ReadsAll
			return m.Address + uint64(p.View.Offset) + uint64(abi.FaultDetail(code)), isOwn
		}
	}
	return r
}

func (m mailbox) word(offset uint32) uint32 {
	return atomic.LoadUint32((*uint32)(unsafe.Pointer(&m.Host[offset])))
}

func (m mailbox) controlBlocks() device.Range {
	return m.at(span(abi.ControlBase, abi.Slots*abi.ControlBytes))
}

// ticket reports whether a load is that of a ticket's arg from a ring, and returns that ticket's op.
func (m mailbox) ticket(load device.Range) (op uint32, fetches bool) {
	if !m.controlBlocks().Holds(load.Address) {
		return 0, false
	}
	offset := load.Address - m.Address
	inRing := (offset-abi.ControlBase)%abi.ControlBytes - abi.CtlRing
	field := inRing % abi.TicketBytes
	if inRing >= abi.RingCells*abi.TicketBytes || field > abi.TicketArg || field+load.Bytes <= abi.TicketArg {
		return 0, false
	}
	return m.word(uint32(offset - field + abi.TicketOp)), true
}

// progress is a device.Progress. It reads the control block at an offset.
type progress struct {
	mailbox
	control uint32
}

func (p progress) Started() int     { return int(p.word(p.control + abi.CtlOnline)) }
func (p progress) Finished() uint32 { return p.word(p.control + abi.CtlDone) }
func (p progress) Pending() bool    { return p.Finished() != p.word(p.control+abi.CtlRingTail) }
func (p progress) Halting() bool    { return p.word(p.control+abi.CtlShutdown) != 0 }

func (p progress) BusyBlocks() (nodes []int) {
	for i := range uint32(abi.ResultCells) {
		cell := p.control + abi.CtlResults + i*abi.ResultBytes
		if p.word(cell+abi.ResultPhase) == abi.PhaseRunning {
			nodes = append(nodes, int(p.word(cell+abi.ResultNode)))
		}
	}
	slices.Sort(nodes)
	return nodes
}
