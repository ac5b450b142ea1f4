package matrix

import (
	"math"
	"testing"
)

func TestDirectedRoundingAtTheEdges(t *testing.T) {
	t.Parallel()
	const most, least, above1 = math.MaxFloat64, math.SmallestNonzeroFloat64, 1 + 0x1p-52
	minusZero, infinity := math.Copysign(0, -1), math.Inf(1)
	for _, c := range []struct{ x, y, sum, rz, rm, rp float64 }{
		{0x1p-60, 1, 1, 1, 1, above1},
		{0x1p-60, -1, -1, -1, -above1, -1},
		{most, 2, 0, most, most, infinity},
		{most, -2, 0, -most, -infinity, -most},
		{least, 0.75, 0, 0, 0, least},
		{least, -0.75, 0, minusZero, -least, minusZero},
		{3, 2, -6, 0, minusZero, 0},
		{0, 2, 0, 0, 0, 0},
		{infinity, 2, 1, infinity, infinity, infinity},
	} {
		for mode, want := range map[string]float64{"rz": c.rz, "rm": c.rm, "rp": c.rp} {
			got := Lookup("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64."+mode).fma(c.x, c.y, c.sum)
			if math.Float64bits(got) != math.Float64bits(want) {
				t.Errorf("%g * %g + %g with .%s is %g, want %g", c.x, c.y, c.sum, mode, got, want)
			}
		}
	}
}
