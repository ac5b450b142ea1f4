package matrix

// A sparse product stores half of A. Each row is cut into chunks of four units, of which two are stored, and its metadata
// has two bits for each of those, which say where in the chunk it lies. A is held as the dense matrix of half the length is.

// unitBits is the size of A's units: a tf32 is two of them, and two elements of 4 bits are one.
func (o *Op) unitBits() int { return max(8, min(o.A.Type.Bits(), 16)) }

// Selectors is the number of ways to choose, of each four lanes, those that give a sparse product's metadata.
func (o *Op) Selectors() int { return o.unitBits() / 2 / o.A.Registers }

// chunk returns the four bits of metadata for the chunk that an element of the stored A lies in, and the lane that has them.
// The chosen lanes' words are one string of bits, with a piece for each of A's registers.
func (o *Op) chunk(operands []Row, row, stored int) (places uint32, lane int) {
	metadata, selector := &operands[o.A.Words()+o.B.Words()+o.C.Words()], int(operands[o.A.Words()+o.B.Words()+o.C.Words()+1][0])
	unitsPerPiece, unit := 4*32/o.unitBits(), stored*o.A.Type.Bits()/o.unitBits()
	piece := unit/unitsPerPiece*2 + row/8
	bit := 2 * (piece*unitsPerPiece + unit%unitsPerPiece&^1)
	lane = row%8*4 + selector*4/o.Selectors() + bit/32
	return metadata[lane] >> (bit % 32) & 15, lane
}

// column is where an element of the stored A lies in the whole one.
func (o *Op) column(places uint32, stored int) int {
	bits, unitBits := o.A.Type.Bits(), o.unitBits()
	unit := stored * bits / unitBits
	place := unit/2*4 + int(places>>(unit%2*2)&3)
	return (place*unitBits + stored*bits%unitBits) / bits
}

func addSparseProducts[T float](o *Op, c, a, b []T, operands []Row) {
	for row := range o.A.Lines {
		for stored := range o.A.Length {
			places, _ := o.chunk(operands, row, stored)
			x, k := a[row*o.A.Length+stored], o.column(places, stored)
			for column := range o.B.Lines {
				c[row*o.B.Lines+column] += T(x * b[column*o.B.Length+k])
			}
		}
	}
}

// BadMetadata finds four bits of a sparse product's metadata whose meaning PTX leaves undefined, and the lane that gives them.
// It passes over a chunk of zeros, since kernels fill both A and its metadata with those past the matrix's edge.
func (o *Op) BadMetadata(operands []Row) (places uint32, lane int, found bool) {
	room := singles.Get().(*dense[float32])
	defer singles.Put(room)
	gather(o.A, room.a[:], operands)
	for i, value := range room.a[:o.A.Lines*o.A.Length] {
		places, lane = o.chunk(operands, i/o.A.Length, i%o.A.Length)
		first, second := places&3, places>>2
		defined := first < second || first > second && !o.ordered
		if o.A.Type == "tf32" {
			defined = places == 0b0100 || places == 0b1110
		}
		if !defined && value != 0 {
			return places, lane, true
		}
	}
	return 0, 0, false
}
