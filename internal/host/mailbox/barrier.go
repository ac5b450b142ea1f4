package mailbox

import (
	"math/bits"

	"meshplayground/internal/mesh/abi"
)

// Stranded are the nodes that wait at the grid barrier for others that have no ticket.
type Stranded struct {
	// Nodes has a bit for each, and is 0 unless they hold all the tickets in flight. So only a new ticket can free them.
	Nodes uint32
	// Op is that of one of their tickets.
	Op uint32
}

// Stranded looks as an onlooker does, so for a checker it orders nothing.
func (s *Slot) Stranded() (found Stranded) {
	if s.Ring.InFlight() >= s.spec.Nodes {
		return Stranded{}
	}
	ctl := s.ctl
	ctl.observe = nil
	round := func(node int) uint32 { return ctl.load(roundOf(node)) }
	for left := s.Ring.busy; left != 0; left &= left - 1 {
		i := bits.TrailingZeros64(left)
		cell := abi.CtlResults + uint32(i)*abi.ResultBytes
		if ctl.load(cell+abi.ResultPhase) != abi.PhaseRunning {
			return Stranded{}
		}
		node := ctl.load(cell + abi.ResultNode)
		if node >= uint32(s.spec.Nodes) || round(int(node)) == 0 {
			return Stranded{}
		}
		found.Nodes, found.Op = found.Nodes|1<<node, s.Ring.flights[i].op
	}
	// An idle node has come to every round that has ended, and to no other. A busy one's word may lag, but is never early.
	ended := round(bits.TrailingZeros32(^found.Nodes))
	for left := found.Nodes; left != 0 && ended != 0; left &= left - 1 {
		if round(bits.TrailingZeros32(left)) != ended+abi.GridRound {
			return Stranded{}
		}
	}
	return found
}

// UsesBarrier reports whether the first node has come to the grid barrier since the launch. It orders nothing either.
func (s *Slot) UsesBarrier() bool {
	ctl := s.ctl
	ctl.observe = nil
	return ctl.load(roundOf(0)) != 0
}

func roundOf(node int) uint32 { return abi.CtlNodes + uint32(node)*abi.NodeBytes + abi.NodeRound }

// forgetRounds is for a kernel that has ended, since the next one may count its rounds from elsewhere.
func (s *Slot) forgetRounds() {
	for node := range s.spec.Nodes {
		s.ctl.store(roundOf(node), 0)
	}
}
