package script

import (
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"meshplayground/internal/host/script/datafile"
)

// array is a list of numbers that are packed as a device holds them. To a script it is a list with a type and a
// shape. A change that its type cannot hold exactly unpacks it for good. See compare.go for how it meets other lists.
type array struct {
	run   *run
	typ   *wordType
	shape datafile.Shape
	data  []byte
	// borrowed says that data may be a file's, and so is copied before it is changed.
	borrowed bool
	// unpacked, once it is set, takes the place of typ, shape and data.
	unpacked *starlark.List

	// source is set only in a run that traces values to their origins.
	source excerpt

	iterators int
	printing  bool
}

var (
	_ starlark.HasSetIndex = (*array)(nil)
	_ starlark.Sliceable   = (*array)(nil)
	_ starlark.Sequence    = (*array)(nil)
	_ starlark.Container   = (*array)(nil)
	_ starlark.HasBinary   = (*array)(nil)
	_ starlark.HasAttrs    = (*array)(nil)
)

// newArray makes one of one dimension, which owns data.
func (r *run) newArray(t *wordType, data []byte) *array {
	return &array{run: r, typ: t, shape: datafile.Shape{len(data) / t.size}, data: data}
}

// packed returns the value if it is an array that has not been unpacked, and else nil.
func packed(value starlark.Value) *array {
	if a, ok := value.(*array); ok && a.unpacked == nil {
		return a
	}
	return nil
}

// Type is not "list", since Starlark would take the array for a *starlark.List. A script's type(a) is.
func (a *array) Type() string          { return "array" }
func (a *array) Freeze()               {}
func (a *array) Truth() starlark.Bool  { return a.Len() > 0 }
func (a *array) Hash() (uint32, error) { return 0, fmt.Errorf("unhashable type: list") }

func (a *array) String() string {
	if a.printing {
		return "[...]"
	}
	a.printing = true
	defer func() { a.printing = false }()
	var out strings.Builder
	out.WriteByte('[')
	for i := range a.Len() {
		if i > 0 {
			out.WriteString(", ")
		}
		out.WriteString(a.Index(i).String())
	}
	out.WriteByte(']')
	return out.String()
}

func (a *array) Len() int {
	if a.unpacked != nil {
		return a.unpacked.Len()
	}
	return len(a.data) / a.typ.size
}

func (a *array) Index(i int) starlark.Value {
	if a.unpacked != nil {
		return a.unpacked.Index(i)
	}
	return a.typ.decode(a.data[i*a.typ.size:])
}

func (a *array) Has(value starlark.Value) (bool, error) {
	i, err := find(a, value, 0, a.Len())
	return i >= 0, err
}

func (a *array) Slice(start, end, step int) starlark.Value {
	if a.unpacked != nil {
		return a.unpacked.Slice(start, end, step)
	}
	size := a.typ.size
	slice := a.run.newArray(a.typ, nil)
	switch {
	case step == 1 && a.borrowed:
		slice.data, slice.borrowed = a.data[start*size:end*size], true
	case step == 1:
		slice.data = slices.Clone(a.data[start*size : end*size])
	default:
		for i := start; step > 0 && i < end || step < 0 && i > end; i += step {
			slice.data = append(slice.data, a.data[i*size:][:size]...)
		}
	}
	slice.shape[0], slice.source = slice.Len(), a.source.slice(start, step)
	return slice
}

func (a *array) Iterate() starlark.Iterator {
	a.iterators++
	return &arrayIterator{array: a}
}

type arrayIterator struct {
	array *array
	next  int
}

func (it *arrayIterator) Done() { it.array.iterators-- }

func (it *arrayIterator) Next(item *starlark.Value) bool {
	if it.next >= it.array.Len() {
		return false
	}
	*item = it.array.Index(it.next)
	it.next++
	return true
}
