// Package matrix knows PTX's matrix instructions: which there are, how a warp's lanes hold their matrices, and what they compute.
package matrix

import (
	"fmt"
	"slices"
	"strings"
)

// Kind is what an instruction does.
type Kind uint8

// The kinds. Load and Store are wmma's, LoadRows is ldmatrix, StoreRows stmatrix and Transpose movmatrix.
// At an Arrive, which is part of an access, the lanes wait for each other. At an Agree they also compare their addresses and strides.
const (
	Arrive Kind = iota
	Agree
	Multiply
	Load
	Store
	LoadRows
	StoreRows
	Transpose
)

// MaxResults is the most Rows that an Op gives.
const MaxResults = 8

// Op is a matrix instruction, without its operands.
type Op struct {
	Kind Kind
	// Name is its first word or two, such as "mma" or "wmma.load".
	Name string
	// It needs this Version of PTX, such as 70 for 7.0, and this target.
	Version, SM int
	// A Multiply computes D = A * B + C. A Load or a Store has only D, whichever matrix that is.
	A, B, C, D *Fragment
	// Space is the state space of an access, or "" for a generic address.
	Space string
	// Contiguous says that a Load or a Store has each of the fragment's lines in one piece in memory.
	Contiguous bool
	// Count is the number of matrices of 8 by 8 that ldmatrix or stmatrix moves.
	Count      int
	Transposed bool
	// Sparse says that a Multiply has only half of A. Its last two operands are then the metadata and the selector.
	Sparse bool

	saturates, xor, ordered bool
	rounding                string
}

// Operations is one lane's share of a product: a multiplication and an addition for each term of each of its results.
func (o *Op) Operations() int {
	if o.Kind != Multiply {
		return 0
	}
	return 2 * len(o.D.places) * o.A.Length
}

type shape struct{ m, n, k int }

// modifiers are those of an opcode that are yet to be understood.
type modifiers []string

// take removes the first that is one of these, and returns it or "".
func (m *modifiers) take(among ...string) string {
	i := slices.IndexFunc(*m, func(mod string) bool { return slices.Contains(among, mod) })
	if i < 0 {
		return ""
	}
	mod := (*m)[i]
	*m = slices.Delete(*m, i, i+1)
	return mod
}

func (m *modifiers) takeShape() (name string, s shape) {
	for _, mod := range *m {
		if _, err := fmt.Sscanf(mod, "m%dn%dk%d", &s.m, &s.n, &s.k); err == nil {
			return m.take(mod), s
		}
	}
	return "", s
}

// Lookup returns nil for an opcode that is none of ours.
func Lookup(opcode string) *Op {
	words := strings.Split(opcode, ".")
	o, mods := &Op{Name: words[0]}, modifiers(words[1:])
	if mods.take("sync") == "" || mods.take("aligned") == "" {
		return nil
	}
	if o.Name == "wmma" {
		o.Name += "." + mods.take("load", "store", "mma")
	}
	if variant := mods.take("sp", "sp::ordered_metadata"); variant != "" {
		o.Name, o.Sparse, o.ordered = o.Name+".sp", true, variant != "sp"
	}
	known := false
	switch o.Name {
	case "mma", "mma.sp", "wmma.mma":
		known = o.readProduct(&mods)
	case "wmma.load", "wmma.store":
		known = o.readAccess(&mods)
	case "ldmatrix", "stmatrix", "movmatrix":
		known = o.readRows(&mods)
	}
	if !known || len(mods) > 0 {
		return nil
	}
	return o
}

func (o *Op) readRows(mods *modifiers) bool {
	o.Transposed = mods.take("trans") != ""
	if mods.take("m8n8") == "" || mods.take("b16") == "" {
		return false
	}
	switch o.Name {
	case "movmatrix":
		o.Kind, o.Count, o.Version, o.SM = Transpose, 1, 78, 75
		return o.Transposed
	case "ldmatrix":
		o.Kind, o.Version, o.SM = LoadRows, 65, 75
	default:
		o.Kind, o.Version, o.SM = StoreRows, 78, 90
	}
	o.takeSpace(mods, "shared")
	o.Count = map[string]int{"x1": 1, "x2": 2, "x4": 4}[mods.take("x1", "x2", "x4")]
	return o.Count > 0
}

func (o *Op) takeSpace(mods *modifiers, spaces ...string) {
	o.Space = strings.TrimSuffix(mods.take(append(spaces, "shared::cta")...), "::cta")
}

func (o *Op) readAccess(mods *modifiers) bool {
	o.Kind = Load
	use := mods.take("a", "b", "c")
	if o.Name == "wmma.store" {
		if use != "" || mods.take("d") == "" {
			return false
		}
		o.Kind, use = Store, "c"
	}
	o.takeSpace(mods, "global", "shared")
	layout := mods.take("row", "col")
	name, s := mods.takeShape()
	if use == "" || layout == "" || len(*mods) != 1 {
		return false
	}
	t := mods.take((*mods)[0])
	i := slices.IndexFunc(Products, func(p Product) bool {
		return p.Name == "wmma.mma" && among(name, p.Shapes) && (use == "c" && among(t, p.Sums) || use != "c" && among(t, p.Factors))
	})
	if i < 0 {
		return false
	}
	o.D, o.Version, o.SM = wmmaFragment(use[0], Type(t), s), Products[i].Version, Products[i].SM
	o.Contiguous = (layout == "col") == (use == "b")
	return o.Contiguous || o.D.Type.Bits() >= 8
}

func wmmaFragment(use byte, t Type, s shape) *Fragment {
	f := newFragment(use, t, s)
	if t == "f16" && use != 'c' {
		f.Registers = 8
	}
	return f
}

func (o *Op) readProduct(mods *modifiers) bool {
	o.Kind = Multiply
	name, s := mods.takeShape()
	layoutA, layoutB := mods.take("row", "col"), mods.take("row", "col")
	o.saturates = mods.take("satfinite") != ""
	o.rounding = mods.take("rn", "rz", "rm", "rp")
	logic, counts := mods.take("xor", "and"), mods.take("popc") != ""
	types := slices.Clone(*mods)
	if o.Name == "wmma.mma" && len(types) == 2 {
		types = slices.Insert(types, 1, "f16", "f16")
	}
	if len(types) != 4 || layoutB == "" {
		return false
	}
	*mods = nil
	d, a, b, c := types[0], types[1], types[2], types[3]
	i := slices.IndexFunc(Products, func(p Product) bool {
		return p.Name == o.Name && among(name, p.Shapes) && among(a, p.Factors) && among(b, p.Factors) && among(c, p.Sums) && among(d, p.Sums)
	})
	if i < 0 || o.rounding != "" && a != "f64" || o.saturates && (d != "s32" || a == "b1") || counts != (a == "b1") || counts != (logic != "") {
		return false
	}
	o.Version, o.SM, o.xor = Products[i].Version, Products[i].SM, logic == "xor"
	if logic == "and" {
		o.Version, o.SM = 71, 80
	}
	if o.ordered {
		o.Version = 85
	}
	fragment, usual := func(use byte, t string) *Fragment { return newFragment(use, Type(t), s) }, layoutA == "row" && layoutB == "col"
	known := usual && c == d
	switch {
	case o.Name == "wmma.mma":
		fragment = func(use byte, t string) *Fragment { return wmmaFragment(use, Type(t), s) }
		known = a == b && (usual || Type(a).Bits() >= 8)
	case name == "m8n8k4" && a == "f16":
		byColumn := map[byte]bool{'a': layoutA == "col", 'b': layoutB == "col"}
		fragment = func(use byte, t string) *Fragment { return quadPairFragment(use, Type(t), byColumn[use]) }
		known = c == d || d == "f32"
	}
	o.A, o.B, o.C, o.D = fragment('a', a), fragment('b', b), fragment('c', c), fragment('c', d)
	if o.Sparse {
		o.A = newFragment('a', Type(a), shape{s.m, s.n, s.k / 2})
	}
	return known
}

func among(word, list string) bool { return slices.Contains(strings.Fields(list), word) }
