package mailbox

import (
	"encoding/binary"
	"fmt"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/mesh/abi"
)

// Inbox is a program's pipe: one ring that the host fills and one that programs fill.
// An error from it says that a program has overwritten a part of it.
type Inbox struct {
	spec         *mesh.Inbox
	ctl          memory
	origin       uint32
	held         bool
	host, device pipe
}

// pipe is one of the two rings.
type pipe struct {
	header, records    memory
	cells, recordBytes uint32
}

// ringOffsets returns where the host's ring and the device's ring lie in the mailbox.
func ringOffsets(p *mesh.Program) (host, device uint32) {
	host = p.ViewOffset + p.Inbox.Offset
	return host, host + abi.InboxBytes(p.Inbox.Capacity, p.Inbox.RecordBytes)/2
}

// InboxStatistics returns the mailbox offsets of the words that count a program's failed pushes
// and pops.
func InboxStatistics(p *mesh.Program) []uint32 {
	if p.Inbox == nil {
		return nil
	}
	host, device := ringOffsets(p)
	return []uint32{host + abi.PipeFull, host + abi.PipeEmpty, device + abi.PipeFull}
}

func newInbox(m *Mailbox, ctl memory, p *mesh.Program) *Inbox {
	cells, recordBytes := p.Inbox.Capacity/2, p.Inbox.RecordBytes
	ring := func(off uint32) pipe {
		return pipe{
			header:  m.mem.part(off, abi.PipeCells+cells*abi.CellBytes),
			records: m.mem.part(abi.PipeRecords(off, cells), cells*recordBytes),
			cells:   cells, recordBytes: recordBytes,
		}
	}
	host, device := ringOffsets(p)
	return &Inbox{spec: p.Inbox, ctl: ctl, origin: m.origin, host: ring(host), device: ring(device)}
}

// Hold makes pushes answer as if the inbox were full. Those under way go on: see Quiet.
func (in *Inbox) Hold() {
	in.held = true
	in.ctl.store(abi.CtlGate, abi.GateHeld)
}

// Quiet reports whether no program is pushing. While the inbox is held, it then stays untouched.
func (in *Inbox) Quiet() bool { return in.ctl.load(abi.CtlPushing) == 0 }

// Reset empties the inbox and opens it. It must be held and quiet, and its program idle.
func (in *Inbox) Reset() {
	in.host.reset(in.origin)
	in.device.reset(in.origin)
	in.Open()
}

// Open ends a Hold.
func (in *Inbox) Open() {
	in.held = false
	in.ctl.store(abi.CtlGate, abi.GateOpen)
}

// Push adds a record, which must have the inbox's size, unless the host's ring is full.
func (in *Inbox) Push(words []uint32) (bool, error) {
	if in.held {
		return false, nil
	}
	return in.host.push(words)
}

// Pop takes a record, from the fuller ring if it can, or returns nil. The program must be idle,
// since the host moves the tails without the device's atomics. Others may go on pushing.
func (in *Inbox) Pop() ([]uint32, error) {
	first, second := &in.host, &in.device
	if second.len() > first.len() {
		first, second = second, first
	}
	if words, err := first.pop(); words != nil || err != nil {
		return words, err
	}
	return second.pop()
}

// Sample describes the inbox, and changes nothing.
func (in *Inbox) Sample() *event.InboxState {
	return &event.InboxState{
		Type: in.spec.Type, RecordBytes: int(in.spec.RecordBytes),
		Host: in.host.sample(), Device: in.device.sample(),
		Empty: in.host.header.load(abi.PipeEmpty),
	}
}

func (p *pipe) cell(position uint32) memory {
	return p.header.part(abi.PipeCells+position%p.cells*abi.CellBytes, abi.CellBytes)
}

func (p *pipe) record(position uint32) memory {
	return p.records.part(position%p.cells*p.recordBytes, p.recordBytes)
}

// free is the turn at which a position's cell may be filled. One more means that it has been.
func (p *pipe) free(position uint32) uint32 { return 2 * (position - position%p.cells) }

func (p *pipe) len() int32 {
	tail := p.header.load(abi.PipeTail)
	return int32(p.header.load(abi.PipeHead) - tail)
}

func (p *pipe) reset(origin uint32) {
	p.header.store(abi.PipeHead, origin)
	p.header.store(abi.PipeTail, origin)
	p.header.store(abi.PipeFull, 0)
	p.header.store(abi.PipeEmpty, 0)
	for i := range p.cells {
		p.cell(origin+i).store(abi.CellTurn, p.free(origin+i))
	}
}

func (p *pipe) push(words []uint32) (bool, error) {
	position := p.header.load(abi.PipeHead)
	cell := p.cell(position)
	switch cell.load(abi.CellTurn) {
	case p.free(position):
	case p.free(position-p.cells) + 1:
		p.header.store(abi.PipeFull, p.header.load(abi.PipeFull)+1)
		return false, nil
	default:
		return false, outOfTurn(position)
	}
	record := p.record(position)
	for i, word := range words {
		binary.LittleEndian.PutUint32(record.bytes[4*i:], word)
	}
	record.tell(device.Wrote, 0, len(record.bytes))
	cell.store(abi.CellChecksum, abi.Checksum(position, words))
	// The head first, so that the tail never passes it.
	p.header.store(abi.PipeHead, position+1)
	cell.store(abi.CellTurn, p.free(position)+1)
	return true, nil
}

func (p *pipe) pop() ([]uint32, error) {
	position := p.header.load(abi.PipeTail)
	cell := p.cell(position)
	switch cell.load(abi.CellTurn) {
	case p.free(position) + 1:
	case p.free(position):
		return nil, nil
	default:
		return nil, outOfTurn(position)
	}
	record := p.record(position)
	words := make([]uint32, p.recordBytes/4)
	for i := range words {
		words[i] = binary.LittleEndian.Uint32(record.bytes[4*i:])
	}
	record.tell(device.Read, 0, len(record.bytes))
	if cell.load(abi.CellChecksum) != abi.Checksum(position, words) {
		return nil, fmt.Errorf("record %d does not match its checksum", position)
	}
	p.header.store(abi.PipeTail, position+1)
	cell.store(abi.CellTurn, p.free(position+p.cells))
	return words, nil
}

func outOfTurn(position uint32) error {
	return fmt.Errorf("the cell of record %d does not agree with the ring's head and tail", position)
}

func (p *pipe) sample() event.PipeState {
	// The tail first, so that it is never ahead of the head.
	popped := p.header.load(abi.PipeTail)
	return event.PipeState{
		Cells: int(p.cells), Popped: popped, Pushed: p.header.load(abi.PipeHead), Full: p.header.load(abi.PipeFull),
	}
}
