package check

import (
	"bytes"
	"unsafe"

	"meshplayground/internal/lanes"
)

func isLocal(pointer uint64) bool { return pointer >= lanes.Pointer(lanes.FrameID) }

// writtenAt returns the flags of some bytes of a lane's stack.
func (c *Checker) writtenAt(w *Warp, lane int, pointer uint64, size uint32) []byte {
	stackBytes := w.node.kernel.program.StackBytes
	if w.written == nil {
		w.written = make([]byte, lanes.Width*stackBytes)
	}
	stacks := (*lanes.Warp)(unsafe.Pointer(&c.memory[w.block])).Stacks
	entry := int64(stacks) + int64(lane)*stackBytes + int64(pointer>>lanes.OffsetBits-lanes.FrameID)*int64(lanes.AllocationBytes)
	address := (*lanes.Allocation)(unsafe.Pointer(&c.memory[entry])).Address + uint32(pointer)
	return w.written[address-stacks:][:size]
}

func (c *Checker) newVariable(w *Warp, s *site, row *lanes.Row) {
	for lane := range row.Mask.Lanes() {
		if flags := c.writtenAt(w, lane, row.Pointer[lane], s.Bytes); s.Kind == lanes.NewParam {
			fill(flags)
		} else {
			clear(flags)
		}
	}
}

func fill(flags []byte) {
	for i := range flags {
		flags[i] = 1
	}
}

// local checks an access to a thread's own memory. The compiler copies structs whole, padding and unset fields too.
func (c *Checker) local(w *Warp, lane int, s *site, pointer uint64) {
	flags := c.writtenAt(w, lane, pointer, s.Bytes)
	if s.Kind != lanes.Store && !s.Copied && bytes.IndexByte(flags, 1) < 0 {
		c.unwrittenLocal(w, lane, s)
	}
	if s.Kind != lanes.Load {
		fill(flags)
	}
}
