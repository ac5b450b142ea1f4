package script

import (
	"math"
	"math/big"

	"go.starlark.net/starlark"
)

// maxItems bounds a list of boxed values that one call makes. It is twice the bytes of a mailbox.
const maxItems = 1 << 24

// integer converts a whole number in a range. The message calls it what.
func integer(what string, value starlark.Value, least, most int64) (int64, error) {
	if i, ok := value.(starlark.Int); ok {
		if n, ok := i.Int64(); ok && least <= n && n <= most {
			return n, nil
		}
	}
	f := mistake("%s must be a whole number from %d to %d, and is %s", what, least, most, brief(value))
	if _, ok := value.(starlark.Float); ok {
		f.Hint = "/ gives a float: use // or int(x)"
	}
	return 0, f
}

func number(what string, value starlark.Value) (float64, error) {
	x, ok := starlark.AsFloat(value)
	if !ok {
		return 0, mistake("%s must be a number, and is %s", what, brief(value))
	}
	return x, nil
}

// single rounds a number to binary32. An int is rounded once, not by way of a double.
func single(value starlark.Value) (x float32, ok bool) {
	wide, ok := starlark.AsFloat(value)
	if i, isInt := value.(starlark.Int); isInt && math.Abs(wide) >= 1<<53 {
		x, _ = new(big.Float).SetInt(i.BigInt()).Float32()
		return x, true
	}
	return float32(wide), ok
}

// textOf returns the bytes of a string or of bytes.
func textOf(value starlark.Value) (string, bool) {
	if b, ok := value.(starlark.Bytes); ok {
		return string(b), true
	}
	return starlark.AsString(value)
}

// sequenceOf accepts a list, a tuple or a range.
func sequenceOf(value starlark.Value) (starlark.Indexable, bool) {
	_, isText := textOf(value)
	items, ok := value.(starlark.Indexable)
	return items, ok && !isText
}

func sequence(what string, value starlark.Value) (starlark.Indexable, error) {
	items, ok := sequenceOf(value)
	if !ok {
		return nil, mistake("%s must be a list, and is %s", what, brief(value)).
			WithHint("write [x] for one value, and list(xs) for anything that a loop can go over")
	}
	if packed(items) != nil {
		return items, nil
	}
	return items, checkLength(what, items.Len())
}

func checkLength(what string, n int) error {
	if n > maxItems {
		return mistake("%s has %d items, and one call takes at most %d", what, n, maxItems).
			WithHint("work through it in pieces")
	}
	return nil
}
