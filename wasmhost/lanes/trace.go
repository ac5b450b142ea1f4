package lanes

import (
	"meshplayground/internal/event"
	"meshplayground/ptx/ptxtree"
)

// Listing is a region's code, which a traced program has for the profiler and the debugger.
type Listing struct {
	Func   *ptxtree.Func
	Blocks []Block
	// Length counts the instructions of all the blocks.
	Length int
	// Call is the one that the region follows, or nil.
	Call *Instruction
	// Live names the registers of Region.Live, but for the shadows at its end.
	Live []*ptxtree.Reg
}

// Block is instructions that a lane runs all of, or none. Its Row of the log has the lanes that did.
type Block struct {
	Row  int
	Code []Instruction
}

// Instruction is one of a listing.
type Instruction struct {
	// At is its index in the function's body, and Position in the region's listing.
	At, Position int
	Place        event.Place
	// Line is the same for a program's instructions of one source line. It is 0 where there is none.
	Line int32
	// It has so many Rows of the log, from Row on: one for each element of a vector.
	Row, Rows int
	Barrier   bool
	// Copies marks a cp.async.
	Copies bool
	// These count the arithmetic of one lane.
	FloatOperations, IntegerOperations int
}

// Tracing is what the debugger needs to know of a whole program.
type Tracing struct {
	Module *ptxtree.Module
	// Addresses has the generic address of each global and shared array, and Offsets the place of each local in its frame.
	Addresses map[*ptxtree.Var]uint64
	Offsets   map[*ptxtree.Var]int64
	// Part lowers one region anew, so that its lanes stop at Control.Until.
	Part func(region uint32) *Part
}

// Part is a program whose region 0 is a part of another's. Row 0 of its log has the lanes that stopped, each with its
// position as the Value. The other rows have what was written to each of the Registers.
type Part struct {
	Program
	Registers []*ptxtree.Reg
}
