package explain

import (
	"meshplayground/internal/event"
	"meshplayground/ptx/matrix"
	"meshplayground/sim/internal/sched"
)

const partialMatrixHint = "all 32 lanes must run it together: move it out of the branch, let no lane return before it, and give spare lanes zeros"

// badTile is about the address and the stride of wmma's load or store.
func (e *Explainer) badTile(p sched.Position) *event.Finding {
	op := p.Site.Matrix
	_, operands := p.Warp.Fragments(p.Site)
	addresses, strides, alignment := &operands[0], &operands[1], op.Alignment()
	const sameHint = "a whole warp moves one matrix: work the tile out from the warp's number, and not from the thread's"
	switch op.CheckTile(addresses, strides) {
	case matrix.AddressesDiffer:
		return e.findingAt(p, event.Divergence, "the lanes of a warp give %s different addresses", collectiveName(p.Site)).WithHint(sameHint)
	case matrix.StridesDiffer:
		return e.findingAt(p, event.Divergence, "the lanes of a warp give %s different strides", collectiveName(p.Site)).WithHint(sameHint)
	case matrix.MisalignedStride:
		return e.findingAt(p, event.Misaligned, "%s has a misaligned stride: %d bytes is no multiple of %d", collectiveName(p.Site), strides[0], alignment).
			WithHint("pad each row or column to a multiple of %d elements", int(alignment)*8/op.D.Type.Bits())
	}
	return e.findingAt(p, event.Misaligned, "%s has a misaligned address, %d bytes past a multiple of %d", collectiveName(p.Site), addresses[0]%alignment, alignment).
		WithHint("start the tile at a multiple of 32 bytes, in an array that is aligned to 32")
}

func (e *Explainer) badMetadata(p sched.Position) *event.Finding {
	_, operands := p.Warp.Fragments(p.Site)
	places, _, _ := p.Site.Matrix.BadMetadata(operands)
	hint := "each four bits give the two different places, from 0 to 3, of a chunk's stored elements, and with ordered_metadata the lower comes first, as in 0b0100"
	if p.Site.Matrix.A.Type == "tf32" {
		hint = "each four bits are 0b0100 to store the first of two elements, or 0b1110 for the second"
	}
	return e.findingAt(p, event.Undefined, "the metadata of %s has the bits 0b%04b, whose meaning is undefined", collectiveName(p.Site), places).
		WithHint("%s; the last operand selects the lanes that give them", hint)
}
