package script

import (
	"fmt"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// This file gives an array the assignments, methods and operators of a list.

func (a *array) checkMutable(verb string) error {
	if a.iterators > 0 {
		return fmt.Errorf("cannot %s list during iteration", verb)
	}
	return nil
}

func (a *array) SetIndex(i int, value starlark.Value) error {
	if err := a.checkMutable("assign to element of"); err != nil {
		return err
	}
	if a.unpacked != nil || !a.typ.holdsExactly(value) {
		if err := a.unpack(); err != nil {
			return err
		}
		return a.unpacked.SetIndex(i, value)
	}
	if a.borrowed {
		a.data, a.borrowed = slices.Clone(a.data), false
	}
	a.typ.store(a.data[i*a.typ.size:], value)
	return nil
}

func (a *array) unpack() error {
	if a.unpacked != nil {
		return nil
	}
	list, err := a.run.listOf(a)
	if err == nil {
		a.unpacked, a.typ, a.shape, a.data = list, nil, nil, nil
	}
	return err
}

// listOf makes an ordinary list of the items of each part in turn.
func (r *run) listOf(parts ...starlark.Indexable) (*starlark.List, error) {
	count := 0
	for _, part := range parts {
		count += part.Len()
	}
	if err := r.fits(float64(count) * itemBytes); err != nil {
		return nil, err
	}
	items := make([]starlark.Value, 0, count)
	for _, part := range parts {
		for i := range part.Len() {
			items = append(items, part.Index(i))
		}
	}
	return starlark.NewList(items), nil
}

var listMethods = starlark.NewList(nil).AttrNames()

func (a *array) AttrNames() []string { return append(slices.Clip(listMethods), "shape", "type") }

func (a *array) Attr(name string) (starlark.Value, error) {
	switch {
	case name == "type" && a.unpacked == nil:
		return starlark.String(a.typ.name), nil
	case name == "type":
		return starlark.None, nil
	case name == "shape":
		var lengths starlark.Tuple
		for _, length := range shapeOf(a) {
			lengths = append(lengths, starlark.MakeInt(length))
		}
		return lengths, nil
	case isSearch(name):
		return searchMethod(a, name), nil
	case slices.Contains(listMethods, name):
		return builtin(name, a.change), nil
	}
	return nil, nil
}

// change calls one of a list's methods that change it.
func (a *array) change(c call) (starlark.Value, error) {
	if err := a.checkMutable("apply " + c.name + " to"); err != nil {
		return nil, err
	}
	if err := a.unpack(); err != nil {
		return nil, err
	}
	if c.name == "extend" && len(c.args) == 1 && c.args[0] == starlark.Value(a) {
		// Only of its own lists does Starlark see that it must stop at the old end.
		c.args = starlark.Tuple{a.unpacked}
	}
	return a.run.callMethod(a.unpacked, c)
}

func (r *run) callMethod(receiver starlark.HasAttrs, c call) (starlark.Value, error) {
	method, err := receiver.Attr(c.name)
	if err != nil {
		return nil, err
	}
	return method.(*starlark.Builtin).CallInternal(r.thread, c.args, c.kwargs)
}

// Binary gives +, += and *.
func (a *array) Binary(op syntax.Token, other starlark.Value, side starlark.Side) (starlark.Value, error) {
	_, isIterable := other.(starlark.Iterable)
	if op == syntax.PLUS && side == starlark.Left && isIterable && a.run.inAugmentedAddition() {
		if err := a.checkMutable("apply += to"); err != nil {
			return nil, err
		}
		_, err := a.change(call{name: "extend", args: starlark.Tuple{other}})
		return a, err
	}
	if count, isInt := other.(starlark.Int); op == syntax.STAR && isInt {
		return a.repeat(count)
	}
	second, isList := asList(other)
	if op != syntax.PLUS || !isList {
		return nil, nil
	}
	var first starlark.Indexable = a
	if side == starlark.Right {
		first, second = second, first
	}
	x, y := packed(first), packed(second)
	if x == nil || y == nil || x.typ != y.typ {
		return a.run.listOf(first, second)
	}
	if err := a.run.fits(float64(len(x.data) + len(y.data))); err != nil {
		return nil, err
	}
	return a.run.newArray(x.typ, slices.Concat(x.data, y.data)), nil
}

func (a *array) repeat(count starlark.Int) (starlark.Value, error) {
	if a.unpacked != nil {
		return starlark.Binary(syntax.STAR, a.unpacked, count)
	}
	times, err := starlark.AsInt32(count)
	if err != nil {
		return nil, fmt.Errorf("repeat count %s too large", count)
	}
	times = max(times, 0)
	if err := a.run.fits(float64(times) * float64(len(a.data))); err != nil {
		return nil, err
	}
	return a.run.newArray(a.typ, slices.Repeat(a.data, times)), nil
}

// noteAdditions keeps the place of each +=, which Starlark hands to an array as a plain +.
func (s *Script) noteAdditions(file *syntax.File) {
	syntax.Walk(file, func(node syntax.Node) bool {
		if assignment, ok := node.(*syntax.AssignStmt); ok && assignment.Op == syntax.PLUS_EQ {
			s.additions = append(s.additions, place(assignment.OpPos))
		}
		return true
	})
}

func (r *run) inAugmentedAddition() bool {
	return slices.Contains(r.additions, place(r.thread.CallFrame(0).Pos))
}
