package event

import "cmp"

// Identity is the same for findings that tell of one mistake: it is their kind and their line or, for a race, both lines.
type Identity struct {
	kind Kind
	a, b Place
	// message tells apart the findings that have no line.
	message string
}

// Identity leaves out which side of a race came first.
func (f *Finding) Identity() Identity {
	id := Identity{kind: f.Kind, a: Place{File: f.File, Line: f.Line}}
	if f.Line == 0 {
		id.message = f.Message
	}
	if f.Kind == Race && len(f.Related) > 0 {
		id.b, id.message = Place{File: f.Related[0].File, Line: f.Related[0].Line}, ""
		if cmp.Or(cmp.Compare(id.a.File, id.b.File), id.a.Line-id.b.Line) > 0 {
			id.a, id.b = id.b, id.a
		}
	}
	return id
}
