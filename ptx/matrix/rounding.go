package matrix

import (
	"math"
	"math/big"
)

// exactBits hold any sum of an f64 and a product of two.
const exactBits = 4400

// fma rounds as an mma of f64 asks: to nearest, or else by stepping from that if it lies on the wrong side.
func (o *Op) fma(x, y, sum float64) float64 {
	nearest := math.FMA(x, y, sum)
	if o.rounding == "" || o.rounding == "rn" || math.IsNaN(nearest) || math.IsInf(x, 0) || math.IsInf(y, 0) || math.IsInf(sum, 0) {
		return nearest
	}
	exact := new(big.Float).SetPrec(exactBits).Mul(big.NewFloat(x), big.NewFloat(y))
	exact.Add(exact, big.NewFloat(sum))
	down := o.rounding == "rm" || o.rounding == "rz" && exact.Sign() > 0
	switch side := big.NewFloat(nearest).Cmp(exact); {
	case exact.Sign() == 0 && down:
		// Terms that cancel give -0.
		return -math.FMA(-x, y, -sum)
	case side > 0 && down:
		return math.Nextafter(nearest, math.Inf(-1))
	case side < 0 && !down:
		return math.Nextafter(nearest, math.Inf(1))
	}
	return nearest
}
