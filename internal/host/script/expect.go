package script

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"go.starlark.net/starlark"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh/abi"
)

const (
	maxNesting    = 64
	maxBriefBytes = 80
	maxWhatBytes  = 200
)

func (r *run) expect(c call) (starlark.Value, error) {
	defer r.readings.endExpect()
	var got, want, input starlark.Value
	var whatValue, relValue, absValue starlark.Value = starlark.String(""), zero, zero
	if err := c.unpack("got", &got, "want", &want, "what?", &whatValue, "rel?", &relValue, "abs?", &absValue, "input??", &input); err != nil {
		return nil, err
	}
	what, ok := starlark.AsString(whatValue)
	if !ok {
		return nil, mistake("what must be a string, and is %s", brief(whatValue)).
			WithHint("give a tolerance by name, as in expect(got, want, rel=1e-6)")
	}
	rel, relErr := tolerance("rel", relValue)
	abs, absErr := tolerance("abs", absValue)
	if err := cmp.Or(relErr, absErr); err != nil {
		return nil, err
	}
	d := differ{ctx: r.ctx, rel: rel, abs: abs, input: input, outer: want, ofMesh: r.mesh != nil}
	if err := d.compare(got, want); err != nil {
		return nil, err
	}

	at, callers := trace(r.thread.CallStack())
	checked := event.Checked{What: shorten(what, maxWhatBytes), OK: d.differences == 0, File: at.File, Line: at.Line}
	var f *event.Finding
	if !checked.OK {
		f = event.Errorf(event.Expect, at, "%s: %s", cmp.Or(checked.What, "expect"), d.summary())
		f.Related, f.Hint = callers, d.hint
		f.Origin = r.readings.originOf(d.wrong, at)
		r.traceWrong(&d, got, want)
	}
	return starlark.Bool(checked.OK), outside(r.env.Expect(checked, f))
}

func tolerance(name string, value starlark.Value) (float64, error) {
	x, ok := starlark.AsFloat(value)
	if !ok || math.IsNaN(x) || x < 0 {
		return 0, mistake("%s must be a number that is not negative, and is %s", name, brief(value))
	}
	return x, nil
}

// differ compares two values, and describes the first place where they differ.
type differ struct {
	ctx      context.Context
	rel, abs float64
	ofMesh   bool
	// input is what outer, the whole of what is wanted, was worked out from. It may be nil.
	input, outer starlark.Value
	// path holds the indices and keys that lead to the values in hand.
	path                  []starlark.Value
	compared, differences int
	first, hint           string
	// wrong is the first difference, if that is between two plain values.
	wrong mismatch
}

func (d *differ) summary() string {
	if d.compared == 1 {
		return d.first
	}
	return fmt.Sprintf("%s (%d of %d values differ)", d.first, d.differences, d.compared)
}

// differs counts a difference. Only the first is described, so describe may be slow.
func (d *differ) differs(describe func() string) {
	d.compared++
	d.differences++
	if d.differences > 1 {
		return
	}
	d.first = describe()
	if d.input != nil {
		d.first = "for input " + brief(d.inputHere()) + ", " + d.first
	}
	if len(d.path) > 0 {
		where := ""
		for _, step := range d.path {
			where += "[" + brief(step) + "]"
		}
		d.first = "at " + shorten(where, maxWhatBytes) + ", " + d.first
	}
}

// inputHere is the item of the input that goes with the values in hand, if it has one for each, and else all of it.
func (d *differ) inputHere() starlark.Value {
	inputs, isSequence := sequenceOf(d.input)
	wanted, wantsSequence := sequenceOf(d.outer)
	if !isSequence || !wantsSequence || inputs.Len() != wanted.Len() || len(d.path) == 0 {
		return d.input
	}
	// The first step into a sequence is an index.
	i, _ := starlark.AsInt32(d.path[0])
	return inputs.Index(i)
}

func (d *differ) compare(got, want starlark.Value) error {
	if len(d.path) > maxNesting {
		return mistake("the values are nested more than %d deep, or hold themselves", maxNesting)
	}
	if d.ctx.Err() != nil {
		return outside(context.Cause(d.ctx))
	}
	gotItems, gotSequence := sequenceOf(got)
	wantItems, wantSequence := sequenceOf(want)
	if gotSequence && wantSequence {
		return d.sequences(gotItems, wantItems)
	}
	gotDict, gotIsDict := got.(*starlark.Dict)
	wantDict, wantIsDict := want.(*starlark.Dict)
	if gotIsDict && wantIsDict {
		return d.dicts(gotDict, wantDict)
	}
	same, err := d.same(got, want)
	if same {
		d.compared++
	} else {
		d.differs(func() string {
			d.wrong = mismatch{got: got, want: want, depth: len(d.path)}
			return d.describe(got, want)
		})
	}
	return err
}

func (d *differ) within(step, got, want starlark.Value) error {
	d.path = append(d.path, step)
	err := d.compare(got, want)
	d.path = d.path[:len(d.path)-1]
	return err
}

func (d *differ) sequences(got, want starlark.Indexable) error {
	if got.Len() != want.Len() {
		d.differs(func() string {
			return fmt.Sprintf("got %d items, want %d: got %s, want %s", got.Len(), want.Len(), brief(got), brief(want))
		})
		return nil
	}
	if x, y := packed(got), packed(want); x != nil && y != nil && x.typ == y.typ && bytes.Equal(x.data, y.data) {
		d.compared += x.Len()
		return nil
	}
	for i := range got.Len() {
		before := d.differences
		if err := d.within(starlark.MakeInt(i), got.Index(i), want.Index(i)); err != nil {
			return err
		}
		if before == 0 && d.differences > 0 && d.wrong.depth == len(d.path)+1 {
			d.wrong.within, d.wrong.index = got, i
		}
	}
	return nil
}

func (d *differ) dicts(got, want *starlark.Dict) error {
	// A key of one dict is hashable, so looking it up in the other cannot fail.
	for key, wanted := range want.Entries() {
		if value, found, _ := got.Get(key); !found {
			d.differs(func() string { return "the key " + brief(key) + " is missing" })
		} else if err := d.within(key, value, wanted); err != nil {
			return err
		}
	}
	for key := range got.Entries() {
		if _, found, _ := want.Get(key); !found {
			d.differs(func() string { return "the key " + brief(key) + " is not wanted" })
		}
	}
	return nil
}

func (d *differ) same(got, want starlark.Value) (bool, error) {
	if gotText, ok := textOf(got); ok {
		wantText, ok := textOf(want)
		return ok && gotText == wantText, nil
	}
	// Starlark compares an int with a float exactly, and holds that NaN equals NaN.
	if equal, err := starlark.Equal(got, want); equal || err != nil {
		return equal, err
	}
	gap, size, ok := distance(got, want)
	return ok && (d.abs > 0 || d.rel > 0) && gap <= d.abs+float64(d.rel*size), nil
}

// distance returns |got - want| and |want|, if both values are finite numbers.
func distance(got, want starlark.Value) (gap, size float64, ok bool) {
	x, gotNumber := starlark.AsFloat(got)
	y, wantNumber := starlark.AsFloat(want)
	gap = x - y
	gotInt, gotIsInt := got.(starlark.Int)
	if wantInt, wantIsInt := want.(starlark.Int); gotIsInt && wantIsInt {
		gap = float64(gotInt.Sub(wantInt).Float())
	}
	return math.Abs(gap), math.Abs(y), gotNumber && wantNumber && finite(x) && finite(y)
}

func (d *differ) describe(got, want starlark.Value) string {
	text := fmt.Sprintf("got %s, want %s", brief(got), brief(want))
	gotText, gotIsText := textOf(got)
	if wantText, wantIsText := textOf(want); gotIsText && wantIsText && max(len(gotText), len(wantText)) > maxBriefBytes/2 {
		i := commonPrefix(gotText, wantText)
		return fmt.Sprintf("from byte %d on, got %s, want %s", i, brief(starlark.String(gotText[i:])), brief(starlark.String(wantText[i:])))
	}

	gap, size, numbers := distance(got, want)
	bits, isWord := typeU32.encode(got)
	signed, isSigned := within(math.MinInt32, -1)(want)
	_, gotSequence := sequenceOf(got)
	switch {
	case numbers && (d.abs > 0 || d.rel > 0):
		text += fmt.Sprintf(", which is %.3g off where %.3g is allowed", gap, d.abs+d.rel*size)
	case numbers && (got.Type() == "float" || want.Type() == "float") && gap <= 1e-4*size:
		d.hint = "floats round: round what you want with f32(x), or allow for it with rel=1e-5"
	case got.Type() == "buffer":
		d.hint = "a buffer is on the device: b.read() gives its values"
	case gotSequence && starlark.Len(got) == 1:
		d.hint = "read gives a list, even of one value"
	case !d.ofMesh:
	case isWord && isSigned && uint32(bits) == uint32(signed):
		d.hint = `results and words are unsigned: write want & 0xffffffff, or read with type="i32"`
	case isWord && bits == abi.ResultBadOp && len(d.path) == 0:
		d.hint = "4294967295 is R_BAD_OP, a program's answer to an op that it does not know"
	}
	return text
}

func commonPrefix(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// brief shows the start of a value, at a cost that does not depend on the size of a list or string.
func brief(value starlark.Value) string {
	var out strings.Builder
	writeBrief(&out, value)
	text := out.String()
	if len(text) > maxBriefBytes {
		// Half a number would read as another number.
		if end := strings.LastIndex(text[:maxBriefBytes], ", "); end > maxBriefBytes/2 {
			return text[:end] + ", ..."
		}
	}
	return shorten(text, maxBriefBytes)
}

func writeBrief(out *strings.Builder, value starlark.Value) {
	brackets := ""
	switch v := value.(type) {
	case starlark.String:
		value = v[:min(len(v), maxBriefBytes)]
	case starlark.Bytes:
		value = v[:min(len(v), maxBriefBytes)]
	case *starlark.List, *array:
		brackets = "[]"
	case starlark.Tuple:
		brackets = "()"
	case *starlark.Dict, *starlark.Set:
		brackets = "{}"
	}
	if brackets == "" {
		out.WriteString(value.String())
		return
	}
	out.WriteByte(brackets[0])
	separator := ""
	for item := range starlark.Elements(value.(starlark.Iterable)) {
		if out.Len() > maxBriefBytes {
			return
		}
		out.WriteString(separator)
		writeBrief(out, item)
		if dict, ok := value.(*starlark.Dict); ok {
			entry, _, _ := dict.Get(item)
			out.WriteString(": ")
			writeBrief(out, entry)
		}
		separator = ", "
	}
	out.WriteByte(brackets[1])
}
