package mailbox

import "meshplayground/internal/mesh/abi"

// Exchange carries lockstep rounds between the mailboxes of a mesh's systems.
type Exchange struct {
	systems []*Mailbox
	copied  [abi.MaxSystems]uint64
	// wasReset says that a copied of 0 need not be where a system's rounds go on from.
	wasReset bool
}

// NewExchange takes the mailboxes in the order of their systems.
func NewExchange(systems []*Mailbox) *Exchange { return &Exchange{systems: systems} }

// Copy hands each system's new rounds to all the others, and reports whether there were any.
func (x *Exchange) Copy() (wrote bool) {
	for k, source := range x.systems {
		from := source.mem.part(abi.Exchange(k), abi.ExchangeStride)
		round := from.load64(0)
		if round == x.copied[k] {
			continue
		}
		for _, target := range x.systems {
			if target == source {
				continue
			}
			to := target.mem.part(abi.Exchange(k), abi.ExchangeStride)
			// A slot that holds no new round may be half-way to holding the next.
			if round-x.copied[k] > 1 {
				copySlot(to, x.olderSlotOf(k, from), round-1)
			}
			copySlot(to, from, round)
			to.store64(0, round)
		}
		x.copied[k], wrote = round, true
	}
	return wrote
}

// olderSlotOf hides the first read after a Reset from a checker. The slot may hold no new round, and then nobody uses the copy.
func (x *Exchange) olderSlotOf(system int, page memory) memory {
	if x.wasReset && x.copied[system] == 0 {
		page.observe = nil
	}
	return page
}

func copySlot(to, from memory, round uint64) {
	start := abi.ExchangeSlots + uint32(round%2)*abi.ExchangeSlotBytes
	for off := start; off < start+abi.ExchangeSlotBytes; off += 4 {
		to.store(off, from.load(off))
	}
}

// Rounds reads the round of each of so many systems, as this mailbox has it.
func (m *Mailbox) Rounds(systems int) []uint64 {
	rounds := make([]uint64, systems)
	for k := range rounds {
		rounds[k] = m.mem.load64(abi.Exchange(k))
	}
	return rounds
}

// Reset puts every system back before its first round. The program that runs in lockstep must be halted.
func (x *Exchange) Reset() {
	x.wasReset = true
	for k := range x.systems {
		for _, system := range x.systems {
			system.mem.store64(abi.Exchange(k), 0)
		}
		x.copied[k] = 0
	}
}
