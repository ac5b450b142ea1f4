package sched

import (
	"fmt"

	"meshplayground/wasmhost/lanes"
)

// Position is some lanes of one warp at a site.
type Position struct {
	Warp *Warp
	Mask lanes.Mask
	Site *lanes.Site
}

// Stop says why threads cannot go on. The scheduler stays as it was then, for whoever explains it.
type Stop struct {
	Kind StopKind
	// At are the lanes at fault, and Other those that they disagree with.
	At, Other Position
	// Block is that of a Divergence.
	Block *Block
	// Text is the condition of an Assertion, or what is wrong with a BadFormat. Pointer is that of a BadFree or a BadString.
	Text    string
	Pointer uint64
}

// StopKind is a reason for a Stop.
type StopKind uint8

// The kinds of Stop.
const (
	// Crash is at a site that lanes never go on from.
	Crash StopKind = iota
	// BadBarrier has an illegal number or count of threads.
	BadBarrier
	// OutsideMask is lanes at a collective whose mask leaves them out.
	OutsideMask
	// SplitBarrier is one warp at two instructions, of which one is an aligned barrier.
	SplitBarrier
	// MixedCollectives is threads that meet in different collectives of the runtime library.
	MixedCollectives
	// BadTile is an address or a stride that wmma cannot take.
	BadTile
	// BadMetadata is that of a sparse mma, where it has no meaning.
	BadMetadata
	// Divergence is a block whose threads wait for others that will never come.
	Divergence
	Deadlock
	// BadSourceSize is at a cp.async, and BadMBarrier at an instruction on one. Text says what is wrong.
	BadSourceSize
	BadMBarrier
	// The rest are calls of supplied functions. A BadString does not end within its allocation, and an UnsetArgument has no value.
	Assertion
	BadFree
	BadFormat
	BadString
	UnsetArgument
	// TooMuchOutput is more printed text than may wait for the host.
	TooMuchOutput
)

func (s *Stop) Error() string { return fmt.Sprintf("the threads have stopped, for reason %d", s.Kind) }

// deadlock blames a warp whose lanes wait for different things, if there is one.
func (s *Scheduler) deadlock() error {
	for w := range s.Warps() {
		if w.status == blocked && w.Live != 0 && w.torn() {
			return &Stop{Kind: Divergence, Block: w.Block}
		}
	}
	return &Stop{Kind: Deadlock}
}
