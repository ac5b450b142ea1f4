package conformance

import (
	"math/rand/v2"
	"slices"

	"meshplayground/ptx/matrix"
)

// sparsity is what an mma.sp has beyond an mma.
type sparsity struct {
	name     string
	selector int
	metadata matrix.Row
	// columns has, for each row of A, where its stored elements lie.
	columns [16][]int
}

// atMetadata is after the registers of A that each lane has in the mailbox.
func (p *product) atMetadata() int { return p.a.at + laneBytes/2 }

// pickSparsity follows the PTX ISA's figures. A lane has four chunks of a row and of the row eight below or, for types of 8 bits or fewer, eight of one row.
func (p *product) pickSparsity(r *rand.Rand, ordered bool) *sparsity {
	width := widthOf(p.a.t)
	chunkLength := map[int]int{32: 2, 16: 4, 8: 4, 4: 8}[width]
	chunks := p.k / chunkLength
	lanes := chunks / 4
	s := &sparsity{name: "mma.sp", selector: r.IntN(4 / lanes)}
	if ordered {
		s.name += "::ordered_metadata"
	}
	for lane := range s.metadata {
		if lane%4/lanes != s.selector {
			s.metadata[lane] = r.Uint32()
		}
	}
	for row := range s.columns {
		for chunk := range chunks {
			places := r.Perm(4)[:2]
			if ordered {
				slices.Sort(places)
			}
			within := places
			switch width {
			case 32:
				within = []int{r.IntN(2)}
				places = []int{2 * within[0], 2*within[0] + 1}
			case 4:
				within = []int{2 * places[0], 2*places[0] + 1, 2 * places[1], 2*places[1] + 1}
			}
			for _, column := range within {
				s.columns[row] = append(s.columns[row], chunk*chunkLength+column)
			}
			lane, shift := chunk/4, row/8*16+chunk%4*4
			if width <= 8 {
				lane, shift = chunk/8*2+row/8, chunk%8*4
			}
			s.metadata[row%8*4+s.selector*lanes+lane] |= uint32(places[0]|places[1]<<2) << shift
		}
	}
	return s
}
