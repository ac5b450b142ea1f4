package script

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"meshplayground/internal/event"
)

// wordType is a type of the values in a view, a buffer or a file.
type wordType struct {
	name, inC string
	size      int
	// holds describes its values.
	holds  string
	decode func(b []byte) starlark.Value
	encode func(value starlark.Value) (bits uint64, ok bool)
}

var (
	le = binary.LittleEndian

	typeU8, typeU32 = integerType("u8", "unsigned char", 1), integerType("u32", "unsigned int", 4)

	typeF64 = &wordType{"f64", "double", 8, "numbers up to about 1.8e308 in size, infinities and NaN",
		func(b []byte) starlark.Value { return starlark.Float(math.Float64frombits(le.Uint64(b))) }, encodeF64}

	wordTypes = []*wordType{
		typeU8, integerType("i8", "signed char", 1), integerType("u16", "unsigned short", 2), integerType("i16", "short", 2),
		typeU32, integerType("i32", "int", 4),
		{"u64", "unsigned long", 8, "whole numbers from 0 to 18446744073709551615",
			func(b []byte) starlark.Value { return starlark.MakeUint64(le.Uint64(b)) }, encodeU64},
		integerType("i64", "long", 8),
		{"f16", "__half", 2, "numbers up to 65504 in size, infinities and NaN",
			func(b []byte) starlark.Value { return starlark.Float(halfValue(uint64(le.Uint16(b)))) }, encodeShort(0x7c00, 10)},
		{"bf16", "__nv_bfloat16", 2, "numbers up to about 3.39e38 in size, infinities and NaN",
			func(b []byte) starlark.Value { return starlark.Float(math.Float32frombits(uint32(le.Uint16(b)) << 16)) }, encodeShort(0x7f80, 7)},
		{"f32", "float", 4, "numbers up to about 3.4e38 in size, infinities and NaN",
			func(b []byte) starlark.Value { return starlark.Float(math.Float32frombits(le.Uint32(b))) }, encodeF32},
		typeF64,
	}
)

// integerType makes any type whose values an int64 holds.
func integerType(name, inC string, size int) *wordType {
	spare := 64 - 8*size
	least, most := int64(math.MinInt64)>>spare, int64(math.MaxInt64)>>spare
	if name[0] == 'u' {
		least, most = 0, 2*most+1
	}
	decode := func(b []byte) starlark.Value {
		var word [8]byte
		copy(word[:], b[:size])
		n := int64(le.Uint64(word[:]))
		if least < 0 {
			n = n << spare >> spare
		}
		return starlark.MakeInt64(n)
	}
	return &wordType{name, inC, size, fmt.Sprintf("whole numbers from %d to %d", least, most), decode, within(least, most)}
}

func (t *wordType) isFloat() bool { return strings.Contains(t.name, "f") }

func within(least, most int64) func(starlark.Value) (uint64, bool) {
	return func(value starlark.Value) (uint64, bool) {
		i, ok := value.(starlark.Int)
		if !ok {
			return 0, false
		}
		n, ok := i.Int64()
		return uint64(n), ok && least <= n && n <= most
	}
}

func encodeU64(value starlark.Value) (uint64, bool) {
	if i, ok := value.(starlark.Int); ok {
		return i.Uint64()
	}
	return 0, false
}

func encodeF32(value starlark.Value) (uint64, bool) {
	x, ok := single(value)
	if math.IsInf(float64(x), 0) {
		given, _ := value.(starlark.Float)
		ok = math.IsInf(float64(given), 0)
	}
	return uint64(math.Float32bits(x)), ok
}

func encodeF64(value starlark.Value) (uint64, bool) {
	x, ok := starlark.AsFloat(value)
	return math.Float64bits(x), ok && (finite(x) || value.Type() == "float")
}

// encodeShort rounds to a float of 16 bits, which has this infinity and so many bits of fraction.
func encodeShort(infinity uint64, fraction int) func(starlark.Value) (uint64, bool) {
	const notANumber = 0x7fff
	leastExponent := 2 - int(infinity>>fraction)/2
	return func(value starlark.Value) (uint64, bool) {
		x, ok := starlark.AsFloat(value)
		sign := math.Float64bits(x) >> 63 << 15
		switch {
		case math.IsNaN(x):
			return notANumber, ok
		case math.IsInf(x, 0):
			return sign | infinity, value.Type() == "float"
		case x == 0:
			return sign, ok
		}
		_, exponent := math.Frexp(x)
		exponent = max(exponent, leastExponent)
		// The leading bit, and a carry from rounding, add to the exponent.
		bits := uint64(exponent-leastExponent)<<fraction + uint64(math.RoundToEven(math.Ldexp(math.Abs(x), fraction+1-exponent)))
		return sign | bits, bits < infinity
	}
}

// halfValue decodes a binary16.
func halfValue(bits uint64) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return sign * math.Inf(1)
	}
	return math.NaN()
}

// findType looks a type up. Its error also offers the caller's other choices.
func findType(name string, others ...string) (*wordType, error) {
	for _, t := range wordTypes {
		if t.name == name {
			return t, nil
		}
	}
	var names []string
	for _, t := range wordTypes {
		names = append(names, t.name)
	}
	return nil, mistake("unknown type %.40q", name).WithHint("the types are %s", strings.Join(slices.Concat(names, others), ", "))
}

// store encodes a value at the start of dst, and reports whether it fits the type.
func (t *wordType) store(dst []byte, value starlark.Value) bool {
	bits, ok := t.encode(value)
	switch t.size {
	case 1:
		dst[0] = byte(bits)
	case 2:
		le.PutUint16(dst, uint16(bits))
	case 4:
		le.PutUint32(dst, uint32(bits))
	default:
		le.PutUint64(dst, bits)
	}
	return ok
}

// fill encodes items into dst, which has room for them.
func (t *wordType) fill(dst []byte, items starlark.Indexable) error {
	for i := range items.Len() {
		if item := items.Index(i); !t.store(dst[i*t.size:], item) {
			return t.misfit(i, item)
		}
	}
	return nil
}

// holdsExactly reports whether a value would come back as it is. An int does not from a type of floats.
func (t *wordType) holdsExactly(value starlark.Value) bool {
	var word [8]byte
	if !t.store(word[:], value) {
		return false
	}
	return !t.isFloat() || t.decode(word[:]) == value
}

func (t *wordType) misfit(index int, value starlark.Value) *event.Finding {
	f := mistake("item %d is %s, and %s holds %s", index, brief(value), t.name, t.holds)
	switch kind := value.Type(); {
	case t.isFloat():
	case kind == "float":
		f.Hint = `write floats with type="f32", or convert with int(x)`
	case kind == "int" && t.name[0] == 'u':
		f = f.WithHint("to wrap it as C does, write x & 0x%s", strings.Repeat("ff", t.size))
	}
	return f
}
