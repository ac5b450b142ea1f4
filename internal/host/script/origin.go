package script

import (
	"slices"
	"weak"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"meshplayground/internal/event"
)

// This file traces the wrong value of a failed expect back to the bytes that the script read it from, for the debugger.

const (
	// operandName is a predeclared name that no script can write.
	operandName = "[]"
	// Past either limit, the oldest readings are forgotten.
	maxReadings, maxReadBytes = 4096, 1 << 20
	// neighbours is how many items on each side of a value help to tell it from an equal one.
	neighbours = 32
)

// reading is what one call gave the script from a mailbox or a buffer.
type reading struct {
	origin event.Origin
	typ    *wordType
	data   []byte
	// It was made inside the calls at these lines, after so many expects.
	calls   []event.Place
	expects int
}

// excerpt says which values of a reading an array was made of: every step-th, from the first.
type excerpt struct {
	of          weak.Pointer[reading]
	first, step int
}

func (e excerpt) slice(start, step int) excerpt {
	return excerpt{e.of, e.first + start*e.step, e.step * step}
}

// readings are the newest of a recorded run. Other runs have none.
type readings struct {
	all     []*reading
	bytes   int
	expects int
	// operands are xs and i of the expect(xs[i], …) or expect(xs[i:j], …) at hand.
	operands [2]starlark.Value
}

// mismatch is a wrong value and, if it is an item of a sequence, where.
type mismatch struct {
	got, want starlark.Value
	// depth counts the lists and dicts around it.
	depth  int
	within starlark.Indexable
	index  int
}

// element is one value of a reading.
type element struct {
	*reading
	index int
}

// noteOperands passes xs and i of each expect(xs[i], …) and expect(xs[i:j], …) through noteOperand, since a number does not say where it is from.
func noteOperands(file *syntax.File) {
	note := func(operands ...*syntax.Expr) {
		for _, e := range operands {
			start, end := (*e).Span()
			*e = &syntax.CallExpr{Fn: &syntax.Ident{NamePos: start, Name: operandName}, Lparen: start, Rparen: end, Args: []syntax.Expr{*e}}
		}
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 {
			return true
		}
		if name, ok := call.Fn.(*syntax.Ident); !ok || name.Name != "expect" {
			return true
		}
		switch got := call.Args[0].(type) {
		case *syntax.IndexExpr:
			note(&got.X, &got.Y)
		case *syntax.SliceExpr:
			if got.Step == nil && got.Lo == nil {
				got.Lo = &syntax.Literal{Token: syntax.INT, TokenPos: got.Lbrack, Raw: "0", Value: int64(0)}
			}
			if got.Step == nil {
				note(&got.X, &got.Lo)
			}
		}
		return true
	})
}

func (rs *readings) noteOperand(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	rs.operands = [2]starlark.Value{rs.operands[1], args[0]}
	return args[0], nil
}

// noteRead remembers data, unless its origin is nil. list is what the script gets, if that is a list.
func (r *run) noteRead(origin *event.Origin, typ *wordType, data []byte, list *array) {
	if origin == nil {
		return
	}
	rs := &r.readings
	read := &reading{*origin, typ, slices.Clone(data), r.calls(), rs.expects}
	if list != nil {
		list.source = excerpt{weak.Make(read), 0, 1}
	}
	rs.all = append(rs.all, read)
	rs.bytes += len(data)
	for len(rs.all) > maxReadings || len(rs.all) > 1 && rs.bytes > maxReadBytes {
		rs.bytes -= len(rs.all[0].data)
		rs.all[0], rs.all = nil, rs.all[1:]
	}
}

// calls returns the line of each call that is under way.
func (r *run) calls() (lines []event.Place) {
	for depth := range r.thread.CallStackDepth() {
		lines = append(lines, lineOf(place(r.thread.CallFrame(depth).Pos)))
	}
	return lines
}

func lineOf(at event.Place) event.Place { return event.Place{File: at.File, Line: at.Line} }

func (r *run) noteWord(origin *event.Origin, word uint32) {
	if origin != nil {
		r.noteRead(origin, typeU32, le.AppendUint32(nil, word), nil)
	}
}

func (rs *readings) endExpect() {
	rs.expects++
	rs.operands = [2]starlark.Value{}
}

// originOf is for the expect at a line. It returns nil for a value that the script has computed, or that may be one of several.
func (rs *readings) originOf(m mismatch, at event.Place) *event.Origin {
	if m.got == nil || len(rs.all) == 0 {
		return nil
	}
	if e, found := rs.byIdentity(m); found {
		return e.locate()
	}
	if e, found := rs.byPosition(m); found {
		return e.locate()
	}
	// The expect's own arguments come first, as in expect(p.call(), 42), where earlier calls may have given the same.
	own := slices.DeleteFunc(slices.Clone(rs.all), func(r *reading) bool {
		return r.expects != rs.expects || !slices.Contains(r.calls, lineOf(at))
	})
	items, index := m.surroundings()
	for _, among := range [][]*reading{own, rs.all} {
		elements := elementsOf(among)
		if origin := onlyMatch(elements, items, index); origin != nil {
			return origin
		}
		// The script may have put its items in another order.
		if origin := onlyMatch(elements, []starlark.Value{m.got}, 0); origin != nil {
			return origin
		}
	}
	return nil
}

// byIdentity finds an item of the very list that read gave, or of a slice of that.
func (rs *readings) byIdentity(m mismatch) (element, bool) {
	if e, found := rs.itemOf(m.within, m.index, m.got); found {
		return e, true
	}
	sequence, isSequence := rs.operands[0].(starlark.Indexable)
	if !isSequence {
		return element{}, false
	}
	start, err := starlark.AsInt32(rs.operands[1])
	if err != nil {
		return element{}, false
	}
	if start < 0 {
		start = max(start+sequence.Len(), 0)
	}
	return rs.itemOf(sequence, start+m.index, m.got)
}

// byPosition finds an item of a sequence that holds just what the last line to read has read, as [p.call(arg = n) for n in ns] does.
func (rs *readings) byPosition(m mismatch) (element, bool) {
	last := rs.all[len(rs.all)-1]
	from := len(rs.all) - 1
	for from > 0 && rs.all[from-1].expects == last.expects && slices.Equal(rs.all[from-1].calls, last.calls) {
		from--
	}
	elements := elementsOf(rs.all[from:])
	if m.within == nil || m.within.Len() != len(elements) || last.expects != rs.expects {
		return element{}, false
	}
	for i, e := range elements {
		if !e.is(m.within.Index(i)) {
			return element{}, false
		}
	}
	return elements[m.index], true
}

// itemOf checks the value too, since the script may have changed the list.
func (rs *readings) itemOf(sequence starlark.Indexable, index int, value starlark.Value) (element, bool) {
	list, isList := sequence.(*array)
	// A reading that has been forgotten may not have been collected yet.
	if !isList || !slices.Contains(rs.all, list.source.of.Value()) {
		return element{}, false
	}
	e := element{list.source.of.Value(), list.source.first + index*list.source.step}
	return e, e.index >= 0 && e.index < e.count() && e.is(value)
}

// surroundings returns the wrong value among its neighbours, and its index there. Of a text, that is the first wrong byte.
func (m mismatch) surroundings() (items []starlark.Value, index int) {
	around := func(index, count int, item func(int) starlark.Value) ([]starlark.Value, int) {
		from := max(index-neighbours, 0)
		for i := from; i < min(index+1+neighbours, count); i++ {
			items = append(items, item(i))
		}
		return items, index - from
	}
	got, isText := textOf(m.got)
	want, _ := textOf(m.want)
	switch wrong := commonPrefix(got, want); {
	case isText && wrong < len(got):
		return around(wrong, len(got), func(i int) starlark.Value { return starlark.MakeInt(int(got[i])) })
	case m.within != nil:
		return around(m.index, m.within.Len(), m.within.Index)
	}
	return []starlark.Value{m.got}, 0
}

// elementsOf leaves out a reading that is too long to search, which is then the only one.
func elementsOf(readings []*reading) (elements []element) {
	for _, r := range readings {
		for i := 0; i < r.count() && len(r.data) <= maxReadBytes; i++ {
			elements = append(elements, element{r, i})
		}
	}
	return elements
}

// onlyMatch looks for a run of elements that equal the items, and returns the origin of the one at index, unless two runs do.
func onlyMatch(elements []element, items []starlark.Value, index int) (only *event.Origin) {
	for start := 0; start+len(items) <= len(elements); start++ {
		if !slices.EqualFunc(elements[start:start+len(items)], items, element.is) {
			continue
		}
		origin := elements[start+index].locate()
		if only != nil && *only != *origin {
			return nil
		}
		only = origin
	}
	return only
}

func (r *reading) count() int { return len(r.data) / r.typ.size }

func (e element) is(value starlark.Value) bool {
	own := e.typ.decode(e.data[e.index*e.typ.size:])
	// Numbers always compare.
	equal, _ := starlark.Equal(own, value)
	return equal && own.Type() == value.Type()
}

func (e element) locate() *event.Origin {
	origin := e.origin
	origin.Offset += uint32(e.index * e.typ.size)
	origin.Bytes, origin.Type = uint32(e.typ.size), e.typ.name
	return &origin
}
