package script

import (
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// Starlark holds values of two Go types to be unequal, and has no hook for that. So that an array compares as a
// list at any depth, the operands of a comparison are wrapped, and the wrapper does the comparing.

// wrapperName is a predeclared name that no script can write. Indexing it wraps a value, at far less cost than a call.
const wrapperName = "=="

// wrapComparisons wraps the operands of each comparison that may be of two lists, and the receivers of index and remove.
func wrapComparisons(file *syntax.File) {
	wrapAll := func(operands ...*syntax.Expr) {
		for _, e := range operands {
			start, end := (*e).Span()
			*e = &syntax.IndexExpr{X: &syntax.Ident{NamePos: start, Name: wrapperName}, Lbrack: start, Y: *e, Rbrack: end}
		}
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch e := node.(type) {
		case *syntax.DotExpr:
			if isSearch(e.Name.Name) {
				wrapAll(&e.X)
			}
		case *syntax.BinaryExpr:
			switch {
			case isScalar(e.X) || isScalar(e.Y):
			case e.Op == syntax.IN || e.Op == syntax.NOT_IN:
				wrapAll(&e.Y)
			case slices.Contains([]syntax.Token{syntax.EQL, syntax.NEQ, syntax.LT, syntax.LE, syntax.GT, syntax.GE}, e.Op):
				wrapAll(&e.X, &e.Y)
			}
		}
		return true
	})
}

// isScalar tells the expressions that cannot give a list, a tuple or a dict.
func isScalar(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.Literal, *syntax.UnaryExpr:
		return true
	case *syntax.ParenExpr:
		return isScalar(e.X)
	case *syntax.BinaryExpr:
		if e.Op == syntax.PLUS {
			return isScalar(e.X) || isScalar(e.Y)
		}
		return !slices.Contains([]syntax.Token{syntax.STAR, syntax.PIPE, syntax.AND, syntax.OR}, e.Op)
	}
	return false
}

// wrapper is the value of wrapperName.
type wrapper struct{ starlark.NoneType }

func (wrapper) Get(value starlark.Value) (starlark.Value, bool, error) { return wrap(value), true, nil }

// wrapped is a value that is or may hold an array. It has that value's Type, so it must meet only other results of wrap.
type wrapped struct{ starlark.Value }

func wrap(value starlark.Value) starlark.Value {
	switch value.(type) {
	case *array, *starlark.List, starlark.Tuple, *starlark.Dict:
		return wrapped{value}
	}
	return value
}

func (w wrapped) Type() string { return scriptType(w.Value) }

// scriptType is what a script's type gives.
func scriptType(value starlark.Value) string {
	if _, isArray := value.(*array); isArray {
		return "list"
	}
	return value.Type()
}

// asList accepts a list or an array.
func asList(value starlark.Value) (starlark.Indexable, bool) {
	items, ok := value.(starlark.Indexable)
	return items, ok && scriptType(value) == "list"
}

func (w wrapped) CompareSameType(op syntax.Token, other starlark.Value, depth int) (bool, error) {
	x, y := w.Value, other.(wrapped).Value
	dict, isDict := x.(*starlark.Dict)
	switch {
	case w.Type() != other.Type():
		return starlark.CompareDepth(op, x, y, depth)
	case !isDict:
		return compareSequences(op, x.(starlark.Indexable), y.(starlark.Indexable), depth)
	case op != syntax.EQL && op != syntax.NEQ:
		return starlark.CompareDepth(op, x, y, depth)
	}
	equal, err := equalDicts(dict, y.(*starlark.Dict), depth)
	return equal == (op == syntax.EQL), err
}

// compareSequences lets the first items that differ decide, and else the lengths.
func compareSequences(op syntax.Token, x, y starlark.Indexable, depth int) (bool, error) {
	isEquality := op == syntax.EQL || op == syntax.NEQ
	if isEquality && x.Len() != y.Len() {
		return op == syntax.NEQ, nil
	}
	for i := range min(x.Len(), y.Len()) {
		a, b := wrap(x.Index(i)), wrap(y.Index(i))
		switch equal, err := starlark.EqualDepth(a, b, depth-1); {
		case err != nil:
			return false, err
		case !equal && isEquality:
			return op == syntax.NEQ, nil
		case !equal:
			return starlark.CompareDepth(op, a, b, depth-1)
		}
	}
	return starlark.Compare(op, starlark.MakeInt(x.Len()), starlark.MakeInt(y.Len()))
}

func equalDicts(x, y *starlark.Dict, depth int) (bool, error) {
	if x.Len() != y.Len() {
		return false, nil
	}
	for key, a := range x.Entries() {
		// A key of one dict is hashable, so looking it up in the other cannot fail.
		b, found, _ := y.Get(key)
		if !found {
			return false, nil
		}
		if equal, err := starlark.EqualDepth(wrap(a), wrap(b), depth-1); !equal || err != nil {
			return false, err
		}
	}
	return true, nil
}

func (w wrapped) Has(value starlark.Value) (bool, error) {
	if items, ok := w.Value.(starlark.Indexable); ok {
		i, err := find(items, value, 0, items.Len())
		return i >= 0, err
	}
	found, err := starlark.Binary(syntax.IN, value, w.Value)
	return found == starlark.True, err
}

// find returns the index of the first item in a range that equals the value, or -1.
func find(items starlark.Indexable, value starlark.Value, start, end int) (int, error) {
	value = wrap(value)
	for i := start; i < end; i++ {
		if equal, err := starlark.Equal(wrap(items.Index(i)), value); equal || err != nil {
			return i, err
		}
	}
	return -1, nil
}
