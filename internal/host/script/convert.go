package script

import (
	"math"
	"slices"

	"go.starlark.net/starlark"

	"meshplayground/internal/host/script/datafile"
)

// fits refuses so many bytes at once if the script's memory cannot hold them.
func (r *run) fits(bytes float64) error {
	if r.env.Fits == nil {
		return nil
	}
	return outside(r.env.Fits(bytes))
}

// blankArray makes one of so many zeros.
func (r *run) blankArray(t *wordType, count int64) (*array, error) {
	if err := r.fits(float64(count) * float64(t.size)); err != nil {
		return nil, err
	}
	return r.newArray(t, make([]byte, count*int64(t.size))), nil
}

// typeFor returns the named type or, without a name, the values' own. That of an ordinary list is the fallback.
func typeFor(values starlark.Value, name string, fallback *wordType) (*wordType, error) {
	switch a := packed(values); {
	case name != "":
		return findType(name)
	case a != nil:
		return a.typ, nil
	case fallback == nil:
		return nil, mistake("the values have no type of their own").WithHint(`give one, as in type = "f32"`)
	}
	return fallback, nil
}

// encode gives the bytes of a list, a string or bytes. They must not be changed, and last until the script goes on.
func (r *run) encode(values starlark.Value, t *wordType) ([]byte, error) {
	if a := packed(values); a != nil && a.typ == t {
		return a.data, nil
	}
	if text, ok := textOf(values); ok {
		if t != typeU8 {
			return nil, mistake("a string or bytes cannot be written as %s", t.name).WithHint(`use type="u8"`)
		}
		return []byte(text), nil
	}
	items, err := sequence("values", values)
	if err != nil {
		return nil, err
	}
	a, err := r.blankArray(t, int64(items.Len()))
	if err != nil {
		return nil, err
	}
	return a.data, t.fill(a.data, items)
}

// shapeOf is an array's, or else that of a flat list.
func shapeOf(items starlark.Indexable) datafile.Shape {
	if a := packed(items); a != nil {
		return a.shape
	}
	return datafile.Shape{items.Len()}
}

// shapeArgument takes a tuple or a list of lengths, or one length.
func shapeArgument(value starlark.Value) (datafile.Shape, error) {
	lengths, isSequence := sequenceOf(value)
	if !isSequence {
		lengths = starlark.Tuple{value}
	}
	if lengths.Len() > datafile.MaxDimensions {
		return nil, mistake("a shape has at most %d dimensions", datafile.MaxDimensions)
	}
	shape := make(datafile.Shape, lengths.Len())
	for i := range shape {
		length, err := integer("a length in shape", lengths.Index(i), 0, math.MaxInt32)
		if err != nil {
			return nil, err
		}
		shape[i] = int(length)
	}
	return shape, nil
}

// arrayOf packs values, as the arguments type and shape say. The result's bytes are those of encode.
func (r *run) arrayOf(values starlark.Value, typeName string, shapeValue starlark.Value) (*array, error) {
	var fallback *wordType
	if _, isText := textOf(values); isText {
		fallback = typeU8
	}
	t, err := typeFor(values, typeName, fallback)
	if err != nil {
		return nil, err
	}
	data, err := r.encode(values, t)
	if err != nil {
		return nil, err
	}
	a := r.newArray(t, data)
	if source := packed(values); source != nil {
		a.shape = source.shape
	}
	if shapeValue == nil {
		return a, nil
	}
	a.shape, err = shapeArgument(shapeValue)
	if err == nil && a.shape.Count() != a.Len() {
		err = mistake("%d values do not have the shape %.80s", a.Len(), a.shape).WithHint("the product of its lengths must be the number of values")
	}
	return a, err
}

func (r *run) array(c call) (starlark.Value, error) {
	var values, shape starlark.Value
	var typeName string
	if err := c.unpack("values", &values, "type??", &typeName, "shape??", &shape); err != nil {
		return nil, err
	}
	a, err := r.arrayOf(values, typeName, shape)
	if source := packed(values); err == nil && source != nil && source.typ == a.typ {
		a.borrowed = source.borrowed
		if !a.borrowed {
			a.data = slices.Clone(a.data)
		}
	}
	return a, err
}

// typeOf is type, to which an array is a list.
func typeOf(c call) (starlark.Value, error) {
	var value starlark.Value
	if err := starlark.UnpackPositionalArgs(c.name, c.args, c.kwargs, 1, &value); err != nil {
		return nil, err
	}
	return starlark.String(scriptType(value)), nil
}
