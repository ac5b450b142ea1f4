package matrix

import (
	"math"
	"sync"
)

// Apply computes a warp's results from its operands. ldmatrix takes, and stmatrix gives, the 16 bytes of one row in each lane.
func (o *Op) Apply(results, operands []Row) {
	switch o.Kind {
	case Multiply:
		if o.SumsFloats() {
			multiply[float32](o, &singles, results, operands)
		} else {
			multiply[float64](o, &doubles, results, operands)
		}
	case LoadRows:
		for n := range o.Count {
			for lane := range Lanes {
				results[n][lane] = operands[lane%4][8*n+lane/4]
			}
			if o.Transposed {
				results[n] = transpose(&results[n])
			}
		}
	case StoreRows:
		for n := range o.Count {
			tile := operands[n]
			if o.Transposed {
				tile = transpose(&tile)
			}
			for lane, word := range &tile {
				results[lane%4][8*n+lane/4] = word
			}
		}
	case Transpose:
		results[0] = transpose(&operands[0])
	}
}

// transpose takes a tile of 8 by 8 elements of 16 bits, two at a time from each of two rows.
func transpose(tile *Row) (out Row) {
	for row := range 4 {
		for column := range 4 {
			upper, lower := tile[8*row+column], tile[8*row+4+column]
			out[8*column+row], out[8*column+4+row] = upper&0xffff|lower<<16, upper>>16|lower&0xffff0000
		}
	}
	return out
}

// SumsFloats reports whether a Multiply adds up its products in f32, from C on and in the order of k.
// The others use f64, which holds their integers exactly.
func (o *Op) SumsFloats() bool { return o.D.Type == "f32" || o.D.Type == "f16" }

// Copies is the number of separate products that a Multiply does.
func (o *Op) Copies() int { return o.C.Elements() * Lanes / (o.C.Lines * o.C.Length) }

type float interface{ float32 | float64 }

// dense has A, B and C, line by line.
type dense[T float] struct{ a, b, c [16 * 256]T }

var (
	singles = sync.Pool{New: func() any { return new(dense[float32]) }}
	doubles = sync.Pool{New: func() any { return new(dense[float64]) }}
)

func multiply[T float](o *Op, pool *sync.Pool, results, operands []Row) {
	room := pool.Get().(*dense[T])
	defer pool.Put(room)
	a, b, c := room.a[:], room.b[:], room.c[:]
	gather(o.A, a, operands)
	gather(o.B, b, operands[o.A.Words():])
	gather(o.C, c, operands[o.A.Words()+o.B.Words():])
	m, n, k := o.A.Lines, o.B.Lines, o.A.Length
	switch {
	case o.Sparse:
		addSparseProducts(o, c, a, b, operands)
	case o.xor:
		accumulate(c, a, b, shape{m, n, k}, func(x, y, sum float64) float64 { return sum + math.Abs(x-y) })
	case o.A.Type == "f64":
		accumulate(c, a, b, shape{m, n, k}, o.fma)
	default:
		for i := range o.Copies() {
			addProducts(c[i*m*n:], a[i*m*k:], b[i*n*k:], shape{m, n, k})
		}
	}
	scatter(o.D, results, c, o.saturates)
}

func accumulate[T float](c, a, b []T, s shape, step func(x, y, sum float64) float64) {
	for at := range s.m * s.n {
		for i := range s.k {
			c[at] = T(step(float64(a[at/s.n*s.k+i]), float64(b[at%s.n*s.k+i]), float64(c[at])))
		}
	}
}

// addProducts works on two rows and four columns at a time, whose sums stay in registers.
// The conversions keep the compiler from fusing, which would show where a product overflows or is subnormal.
func addProducts[T float](c, a, b []T, s shape) {
	k := s.k
	for row := 0; row < s.m; row += 2 {
		a0, a1 := a[row*k:][:k], a[(row+1)*k:][:k]
		for column := 0; column < s.n; column += 4 {
			b0, b1, b2, b3 := b[column*k:][:k], b[(column+1)*k:][:k], b[(column+2)*k:][:k], b[(column+3)*k:][:k]
			upper, lower := (*[4]T)(c[row*s.n+column:]), (*[4]T)(c[(row+1)*s.n+column:])
			u0, u1, u2, u3, l0, l1, l2, l3 := upper[0], upper[1], upper[2], upper[3], lower[0], lower[1], lower[2], lower[3]
			for i, x := range a0 {
				y := a1[i]
				u0, l0 = u0+T(x*b0[i]), l0+T(y*b0[i])
				u1, l1 = u1+T(x*b1[i]), l1+T(y*b1[i])
				u2, l2 = u2+T(x*b2[i]), l2+T(y*b2[i])
				u3, l3 = u3+T(x*b3[i]), l3+T(y*b3[i])
			}
			*upper, *lower = [4]T{u0, u1, u2, u3}, [4]T{l0, l1, l2, l3}
		}
	}
}
