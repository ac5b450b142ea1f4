package mailbox

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"meshplayground/internal/device"
	"meshplayground/internal/mesh"
	"meshplayground/internal/mesh/abi"
)

// This file gives a halted slot another manifest and other contents. Its tickets, records and input are no part of those, and always stay.

// Contents are the first bytes of a view and, unless they are nil, the counters.
type Contents struct {
	View     []byte
	Counters []uint32
}

// Zeros are the contents with which a program starts.
func Zeros(p *mesh.Program) Contents {
	return Contents{make([]byte, p.ViewBytes), make([]uint32, abi.Counters)}
}

// Snapshot copies the view's first SnapBytes. It takes what a peer has written so far, so a check is not told of the read.
func (s *Slot) Snapshot() Contents {
	return Contents{View: bytes.Clone(s.view.bytes[:min(s.spec.SnapBytes, s.spec.ViewBytes)])}
}

// WholeSnapshot copies the whole view, and the counters.
func (s *Slot) WholeSnapshot() Contents {
	c := Contents{View: bytes.Clone(s.view.bytes)}
	for i := range abi.Counters {
		c.Counters = append(c.Counters, s.Counter(i))
	}
	return c
}

// inboxOf and inputOf give a program's queues with their offsets in the mailbox. An absent one is zero.
func inboxOf(p *mesh.Program) (inbox mesh.Inbox) {
	if p.Inbox != nil {
		inbox = *p.Inbox
		inbox.Offset += p.ViewOffset
	}
	return inbox
}

func inputOf(p *mesh.Program) mesh.Window {
	if p.Input.Bytes == 0 {
		return mesh.Window{}
	}
	return mesh.Window{Offset: p.ViewOffset + p.Input.Offset, Bytes: p.Input.Bytes}
}

// MovesInbox reports whether a manifest has the inbox elsewhere, or otherwise. It must then be held and quiet for Fits and Replace.
func (s *Slot) MovesInbox(to *mesh.Program) bool {
	return s.Inbox != nil && inboxOf(s.spec) != inboxOf(to)
}

// Fits says why a manifest's queues could not take what is waiting in the present ones, or returns nil. The program must be idle.
func (s *Slot) Fits(to *mesh.Program) error {
	if waiting := len(s.waitingInput()); waiting > int(to.Input.Bytes) {
		return fmt.Errorf("its input queue holds %s, and would have room for %d", device.Count(int64(waiting), "byte"), to.Input.Bytes)
	}
	if !s.MovesInbox(to) {
		return nil
	}
	inbox, host, programs := inboxOf(to), s.Inbox.host.len(), s.Inbox.device.len()
	switch held := device.Count(int64(host)+int64(programs), "record"); {
	case host == 0 && programs == 0:
	case int64(max(host, programs)) > int64(inbox.Capacity/2):
		return fmt.Errorf("its inbox holds %s, and would have room for %d from the host and as many from programs", held, inbox.Capacity/2)
	case inbox.RecordBytes != s.spec.Inbox.RecordBytes || inbox.Type != s.spec.Inbox.Type:
		return fmt.Errorf("its inbox holds %s, and would be for records of another size or type", held)
	}
	return nil
}

// Replace gives a halted slot a manifest that Fits, and writes the contents. watched says that a running program may be reading the view.
// The error says that a queue has been overwritten.
func (s *Slot) Replace(to *mesh.Program, scratch uint64, contents Contents, watched bool) (err error) {
	// The inbox moves under the seqlock too, so that a program that measures it never finds it half emptied.
	s.edit(s.state, func() { err = s.rewrite(to, scratch, contents, watched) })
	return err
}

func (s *Slot) rewrite(to *mesh.Program, scratch uint64, contents Contents, watched bool) (err error) {
	movesInbox, movesInput := inboxOf(s.spec) != inboxOf(to), inputOf(s.spec) != inputOf(to)
	var records [2][][]uint32
	if movesInbox && s.Inbox != nil {
		if records, err = s.Inbox.takeAll(); err != nil {
			return err
		}
	}
	input := s.waitingInput()

	s.spec, s.view = to, s.mailbox.mem.part(to.ViewOffset, to.ViewBytes)
	s.fill(contents, watched)
	if movesInput && to.Input.Bytes > 0 {
		s.view.store(to.Input.Offset+abi.InputHead, s.mailbox.origin)
		s.view.store(to.Input.Offset+abi.InputTail, s.mailbox.origin)
		if _, err := s.Input(input); err != nil {
			return err
		}
	}
	s.writeEntry()
	writeExt(s.mailbox.mem.part(abi.Ext(to.Slot), abi.ExtBytes), to, scratch)
	switch {
	case !movesInbox:
	case to.Inbox == nil:
		s.Inbox = nil
		s.ctl.store(abi.CtlGate, abi.GateAbsent)
	default:
		s.Inbox = newInbox(s.mailbox, s.ctl, to)
		return s.Inbox.openWith(records)
	}
	return nil
}

// fill writes the contents around the queues.
func (s *Slot) fill(contents Contents, watched bool) {
	for i, value := range contents.Counters {
		s.ctl.store(abi.CtlCounters+4*uint32(i), value)
	}
	end := uint32(len(contents.View))
	queues := []mesh.Window{{Offset: end}}
	if input := s.spec.Input; input.Bytes > 0 {
		queues = append(queues, mesh.Window{Offset: input.Offset, Bytes: abi.InputData + input.Bytes})
	}
	if inbox := s.spec.Inbox; inbox != nil {
		queues = append(queues, mesh.Window{Offset: inbox.Offset, Bytes: abi.InboxBytes(inbox.Capacity, inbox.RecordBytes)})
	}
	slices.SortFunc(queues, func(a, b mesh.Window) int { return int(a.Offset) - int(b.Offset) })
	at := uint32(0)
	for _, queue := range queues {
		if upTo := min(queue.Offset, end); at < upTo {
			s.overwrite(at, contents.View[at:upTo], watched)
		}
		at = queue.Offset + queue.Bytes
	}
}

// overwrite changes only the pieces that differ. A watcher may load words atomically, so for one they are stored that way.
func (s *Slot) overwrite(off uint32, data []byte, watched bool) {
	const word, page = 4, 4096
	for len(data) > 0 {
		size := min(len(data), page)
		if watched {
			size = min(len(data), word-int(off%word))
		}
		switch piece := data[:size]; {
		case bytes.Equal(piece, s.view.bytes[off:][:size]):
		case watched && size == word:
			s.view.store(off, binary.LittleEndian.Uint32(piece))
		default:
			s.view.write(off, piece)
		}
		off, data = off+uint32(size), data[size:]
	}
}

// takeAll pops the records of the host's ring and of the programs'.
func (in *Inbox) takeAll() (records [2][][]uint32, err error) {
	for i, ring := range []*pipe{&in.host, &in.device} {
		for range ring.cells {
			words, err := ring.pop()
			if err != nil {
				return records, err
			}
			if words == nil {
				break
			}
			records[i] = append(records[i], words)
		}
	}
	return records, nil
}

// openWith is Reset for an inbox that begins with what takeAll gave.
func (in *Inbox) openWith(records [2][][]uint32) error {
	for i, ring := range []*pipe{&in.host, &in.device} {
		ring.reset(in.origin)
		for _, words := range records[i] {
			if _, err := ring.push(words); err != nil {
				return err
			}
		}
	}
	in.Open()
	return nil
}
