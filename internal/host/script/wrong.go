package script

import (
	"slices"

	"go.starlark.net/starlark"

	"meshplayground/internal/event"
)

// This file traces every wrong value of a failed expect back to memory, for the picture of a run's accesses.

// searchedBytes bounds the work of looking for values among the readings, for one expect.
const searchedBytes = 4 << 20

// tracer walks the values of one expect a second time, so that a run which draws nothing pays nothing.
type tracer struct {
	*run
	differ *differ
	// left is how many more values it may trace, and searches how many of them by their neighbours.
	left, searches int
}

func (r *run) traceWrong(d *differ, got, want starlark.Value) {
	if r.env.Wrong == nil || len(r.readings.all) == 0 {
		return
	}
	t := &tracer{r, d, event.MaxAccessMarks, searchedBytes / max(1, r.readings.bytes)}
	t.walk(mismatch{got: got, want: want})
}

// walk takes values that compare has been through, so they are neither cyclic nor incomparable.
func (t *tracer) walk(m mismatch) {
	got, gotSequence := sequenceOf(m.got)
	want, wantSequence := sequenceOf(m.want)
	if gotSequence && wantSequence {
		for i := 0; got.Len() == want.Len() && i < got.Len() && t.left > 0 && t.ctx.Err() == nil; i++ {
			t.walk(mismatch{got: got.Index(i), want: want.Index(i), depth: m.depth + 1, within: got, index: i})
		}
		return
	}
	if _, isNumber := starlark.AsFloat(m.got); !isNumber {
		return
	}
	if same, _ := t.differ.same(m.got, m.want); same {
		return
	}
	t.left--
	origin := t.originOf(m)
	if origin == nil {
		return
	}
	wrong := event.WrongValue{Origin: *origin, Got: brief(m.got), Want: brief(m.want)}
	if row, ok := m.within.(*array); ok && m.depth > 1 && row.source.step == 1 {
		read := row.source.of.Value()
		if width := row.Len(); read != nil && width > 1 && width < read.count() && read.count()%width == 0 {
			wrong.RowWidth = width
		}
	}
	t.env.Wrong(wrong)
}

// originOf is stricter than the debugger's, since a mark on an element that merely has the same value would mislead.
func (t *tracer) originOf(m mismatch) *event.Origin {
	rs := &t.readings
	if e, found := rs.byIdentity(m); found {
		return e.locate()
	}
	if last := (element{rs.all[len(rs.all)-1], 0}); m.within == nil && last.count() == 1 && last.expects == rs.expects && last.is(m.got) {
		return last.locate()
	}
	if m.within == nil || t.searches == 0 {
		return nil
	}
	t.searches--
	if e, found := rs.byPosition(m); found {
		return e.locate()
	}
	items, index := m.surroundings()
	if len(items) == 1 {
		return nil
	}
	// Earlier rounds of a test may have read the same values.
	recent := slices.DeleteFunc(slices.Clone(rs.all), func(r *reading) bool { return r.expects != rs.expects })
	if origin := onlyMatch(elementsOf(recent), items, index); origin != nil {
		return origin
	}
	return onlyMatch(elementsOf(rs.all), items, index)
}
