package mailbox

import (
	"encoding/binary"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/mesh/abi"
)

// Slot is an installed program: its table entry, its control block and its view.
type Slot struct {
	Ring Ring
	// Inbox is nil if the program has none.
	Inbox *Inbox

	mailbox          *Mailbox
	spec             *mesh.Program
	entry, ctl, view memory
	generation       uint32
	state            uint32
	requests         uint64
	runRequests      uint32
}

// Install enters a program, whose node count is resolved, as loaded. Its slot must never have
// been used. scratch is the device's address of its scratch memory.
func (m *Mailbox) Install(p *mesh.Program, scratch uint64) *Slot {
	s := &Slot{
		mailbox: m, spec: p,
		entry: m.mem.part(abi.Entry(p.Slot), abi.EntryBytes),
		ctl:   m.mem.part(abi.Control(p.Slot), abi.ControlBytes),
		view:  m.mem.part(p.ViewOffset, p.ViewBytes),
	}
	s.Ring.init(s.ctl, m.origin)
	if p.Input.Bytes > 0 {
		s.view.store(p.Input.Offset+abi.InputHead, m.origin)
		s.view.store(p.Input.Offset+abi.InputTail, m.origin)
	}
	if p.Inbox != nil {
		s.Inbox = newInbox(m, s.ctl, p)
	}
	s.edit(abi.StateLoaded, func() {
		s.writeEntry()
		writeExt(m.mem.part(abi.Ext(p.Slot), abi.ExtBytes), p, scratch)
	})
	if s.Inbox != nil {
		s.Inbox.Reset()
	}
	return s
}

// edit changes the entry under its seqlock.
func (s *Slot) edit(state uint32, change func()) {
	s.entry.store(abi.EntryGen, s.generation+1)
	change()
	s.state = state
	s.entry.store(abi.EntryState, state)
	s.generation += 2
	s.entry.store(abi.EntryGen, s.generation)
}

func (s *Slot) writeEntry() {
	p := s.spec
	s.writeName(p.Name)
	s.entry.store(abi.EntryViewOff, p.ViewOffset)
	s.entry.store(abi.EntryViewBytes, p.ViewBytes)
	s.entry.store(abi.EntryNodes, uint32(p.Nodes))
	s.entry.store(abi.EntryWarps, uint32(p.Warps))
	s.entry.store(abi.EntryReadsMask, p.ReadsMask)
	if p.Lockstep {
		s.entry.store(abi.EntryPeer, abi.PeerModeLockstep)
	}
	s.entry.store(abi.EntryInputOff, p.Input.Offset)
	s.entry.store(abi.EntryInputLen, p.Input.Bytes)
	s.entry.store(abi.EntryReqOff, p.Request.Offset)
	s.entry.store(abi.EntryReqMax, p.Request.Bytes)
	s.entry.store(abi.EntryRespOff, p.Response.Offset)
	s.entry.store(abi.EntryRespMax, p.Response.Bytes)
}

func (s *Slot) writeName(name string) {
	var padded [abi.NameBytes]byte
	copy(padded[:abi.NameMax], name)
	s.entry.store64(abi.EntryName, binary.LittleEndian.Uint64(padded[:]))
	s.entry.store64(abi.EntryName+8, binary.LittleEndian.Uint64(padded[8:]))
}

func writeExt(ext memory, p *mesh.Program, scratch uint64) {
	ext.store(abi.ExtParam, p.Param)
	ext.store(abi.ExtScratchBytes, p.ScratchBytes)
	ext.store64(abi.ExtScratch, scratch)
	ext.store(abi.ExtFeedsMask, p.FeedsMask)
	inbox := inboxOf(p)
	ext.store(abi.ExtInboxOff, inbox.Offset)
	ext.store(abi.ExtInboxCells, inbox.Capacity/2)
	ext.store(abi.ExtInboxRecord, inbox.RecordBytes)
}

// State is the abi.State value that the host last gave the slot.
func (s *Slot) State() uint32 { return s.state }

// MarkRunning goes before each launch.
func (s *Slot) MarkRunning() { s.edit(abi.StateRunning, func() {}) }

// Online reports whether every node of the launch has started.
func (s *Slot) Online() bool { return s.ctl.load(abi.CtlOnline) >= uint32(s.spec.Nodes) }

// Shutdown tells the nodes to end once the published tickets have run.
func (s *Slot) Shutdown() {
	s.edit(abi.StateStopping, func() {})
	s.ctl.store(abi.CtlShutdown, 1)
}

// Rewind makes the slot ready for another launch. Its kernel must have ended.
func (s *Slot) Rewind() {
	s.ctl.store(abi.CtlRingHead, s.Ring.tail)
	s.ctl.store(abi.CtlOnline, 0)
	s.ctl.store(abi.CtlHalted, 0)
	s.ctl.store(abi.CtlShutdown, 0)
	s.forgetRounds()
	s.edit(abi.StateLoaded, func() {})
}

// Unload empties the slot. It must be halted, and its inbox held and quiet.
func (s *Slot) Unload() { s.edit(abi.StateEmpty, func() { s.writeName("") }) }

// View is the program's view. Its bytes are payload: a ticket in flight may be using them.
func (s *Slot) View() []byte { return s.view.bytes }

// Read copies a range of the view for the script, which unlike an onlooker can race.
func (s *Slot) Read(off uint32, dst []byte) { s.view.read(off, dst) }

// Write is the converse of Read.
func (s *Slot) Write(off uint32, src []byte) { s.view.write(off, src) }

// Fault is the first fault that the program recorded, or 0.
func (s *Slot) Fault() uint32 { return s.ctl.load(abi.CtlFault) }

// Counter reads one of the abi.Counters counters.
func (s *Slot) Counter(i int) uint32 { return s.ctl.load(abi.CtlCounters + 4*uint32(i)) }

// SetStarted shows programs whether the slot's policy is started.
func (s *Slot) SetStarted(started bool) {
	var word uint32
	if started {
		word = 1
	}
	s.ctl.store(abi.CtlRun, word)
}

// RunRequest reports whether a program has asked, since the last call, for the policy to be
// switched, and which way.
func (s *Slot) RunRequest() (on, asked bool) {
	word := s.ctl.load(abi.CtlRunReq)
	asked = word>>1 != s.runRequests
	s.runRequests = word >> 1
	return word&1 != 0, asked
}

// Nodes samples the nodes' records.
func (s *Slot) Nodes() []event.NodeState {
	nodes := make([]event.NodeState, s.spec.Nodes)
	for i := range uint32(len(nodes)) {
		record := s.ctl.part(abi.CtlNodes+i*abi.NodeBytes, abi.NodeBytes)
		nodes[i] = event.NodeState{
			SM:        record.load(abi.NodeSM),
			Heartbeat: s.ctl.load(abi.CtlHeartbeats + 4*i),
			Tasks:     record.load(abi.NodeTasks),
			LastOp:    record.load(abi.NodeLastOp),
			BusyNS:    record.load64(abi.NodeBusy),
		}
	}
	return nodes
}
