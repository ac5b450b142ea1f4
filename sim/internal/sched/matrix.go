package sched

import (
	"unsafe"

	"meshplayground/ptx/matrix"
	"meshplayground/wasmhost/lanes"
)

// Fragments returns the results and the operands of the matrix instruction at a site.
func (w *Warp) Fragments(site *lanes.Site) (results, operands []matrix.Row) {
	first := (*matrix.Row)(unsafe.Add(unsafe.Pointer(w.Mem), w.Code().Fragments))
	rows := unsafe.Slice(first, matrix.MaxResults+site.MatrixRows)
	return rows[:matrix.MaxResults], rows[matrix.MaxResults:]
}

// applyMatrix carries out a matrix instruction that the whole warp has come to.
func (w *Warp) applyMatrix(site *lanes.Site) error {
	results, operands := w.Fragments(site)
	if site.Matrix.Kind == matrix.Agree && site.Matrix.CheckTile(&operands[0], &operands[1]) != matrix.Fine {
		return &Stop{Kind: BadTile, At: Position{w, lanes.All, site}}
	}
	if site.Matrix.Sparse {
		if _, lane, found := site.Matrix.BadMetadata(operands); found {
			return &Stop{Kind: BadMetadata, At: Position{w, 1 << lane, site}}
		}
	}
	site.Matrix.Apply(results, operands)
	return nil
}
