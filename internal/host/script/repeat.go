package script

import (
	"strconv"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// repeatName is a predeclared name that no script can write.
const repeatName = "*"

// itemBytes is what an item takes in a list or a tuple.
const itemBytes = 16

// guardRepeats passes the n of each [x] * n through checkRepeat. Starlark would fill such a list in one
// step, which cannot be stopped. Other products are left alone, since a call would slow all arithmetic.
func guardRepeats(file *syntax.File) {
	syntax.Walk(file, func(node syntax.Node) bool {
		product, ok := node.(*syntax.BinaryExpr)
		if !ok || product.Op != syntax.STAR {
			return true
		}
		size, count := literalBytes(product.X), &product.Y
		if size == 0 {
			size, count = literalBytes(product.Y), &product.X
		}
		if size > 0 {
			at := product.OpPos
			*count = &syntax.CallExpr{Fn: &syntax.Ident{NamePos: at, Name: repeatName}, Lparen: at, Rparen: at, Args: []syntax.Expr{
				*count, &syntax.Literal{Token: syntax.INT, TokenPos: at, Raw: strconv.Itoa(size), Value: int64(size)},
			}}
		}
		return true
	})
}

// literalBytes is the size of a list, a tuple or a string that is written out, and 0 for anything else.
func literalBytes(e syntax.Expr) int {
	switch e := e.(type) {
	case *syntax.ParenExpr:
		return literalBytes(e.X)
	case *syntax.ListExpr:
		return itemBytes * len(e.List)
	case *syntax.TupleExpr:
		return itemBytes * len(e.List)
	case *syntax.Literal:
		text, _ := e.Value.(string)
		return len(text)
	}
	return 0
}

// checkRepeat returns its first argument, a count, if so many copies of the second, a size, can fit.
func (r *run) checkRepeat(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	count, isInt := args[0].(starlark.Int)
	if !isInt {
		return args[0], nil
	}
	return count, r.fits(float64(count.Float() * args[1].(starlark.Int).Float()))
}
