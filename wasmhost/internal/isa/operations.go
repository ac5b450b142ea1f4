package isa

import "strings"

// operations has what one lane's instruction counts as, by its Op. docs/profile.md has the same list.
var operations = map[string]int{
	"add": 1, "sub": 1, "mul": 1, "div": 1, "min": 1, "max": 1, "fma": 2, "mad": 2,
	"rcp": 1, "sqrt": 1, "rsqrt": 1, "sin": 1, "cos": 1, "lg2": 1, "ex2": 1, "tanh": 1,
	"addc": 1, "subc": 1, "madc": 2, "mul24": 1, "mad24": 2, "rem": 1, "dp2a": 4, "dp4a": 8,
	"and": 1, "or": 1, "xor": 1, "not": 1, "shl": 1, "shr": 1, "shf": 1,
}

// Operations counts the arithmetic that one lane does in the instruction.
func (in *Inst) Operations() (float, integer int) {
	n, t := operations[in.Op], string(in.T)
	switch {
	case in.Matrix != nil && in.Matrix.Operations() > 0:
		n, t = in.Matrix.Operations(), string(in.Matrix.D.Type)
	case (in.Op == "atom" || in.Op == "red") && in.Which("exch", "cas") == "":
		n = 1
	case t == "pred":
		n = 0
	}
	if strings.HasSuffix(t, "x2") {
		n *= 2
	}
	if strings.Contains(t, "f") {
		return n, 0
	}
	return 0, n
}
