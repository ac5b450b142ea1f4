package accesses

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
)

// Record returns all that there is room for. findings are the checker's, which may have withdrawn some that it made.
func (r *Recorder) Record(findings []*event.Finding) *event.Accesses {
	for f, m := range r.doubtful {
		m.withdrawn = !slices.Contains(findings, f)
	}
	r.makeRoom(0)
	record := &event.Accesses{Launches: []event.LaunchAccesses{}, Omitted: r.begun - len(r.launches)}
	for _, l := range r.launches {
		isIdleInit := len(l.tickets) > 0 && l.tickets[0].Ticket == 0 && l.count == 0 && len(l.marks) == 0
		if !isIdleInit {
			record.Launches = append(record.Launches, r.describe(l))
		}
	}
	return record
}

// describer numbers a launch's arrays and sites.
type describer struct {
	event.LaunchAccesses
	// parts are those of views that the script has named, in order.
	parts  []*part
	arrays map[*area]int
	sites  map[*site]int
	// narrowest has the smallest access to each array, which is taken for an element where no type is known.
	narrowest map[int]int64
}

func (r *Recorder) describe(l *launch) event.LaunchAccesses {
	g := l.grid
	d := &describer{parts: r.namedParts(l), arrays: map[*area]int{}, sites: map[*site]int{}, narrowest: map[int]int64{}}
	d.LaunchAccesses = event.LaunchAccesses{
		Name: g.Name, Instance: g.Instance, Shape: event.Shape{Grid: g.Blocks, Block: g.Threads}, Tickets: l.tickets, Partial: l.partial, MoreMarks: l.moreMarks,
		Arrays: []event.AccessArray{}, Sites: []event.AccessSite{}, Rows: []event.AccessRow{}, Marks: []event.AccessMark{},
	}
	if g.Runtime != nil {
		d.Shape.Grid = device.Row(len(l.tickets))
	}
	d.Blocks = min(l.firstDropped, device.Dim(d.Shape.Grid).Count())
	// What a launch is given is shown even if no thread touches it.
	for _, p := range d.parts {
		if p.Bytes > 0 {
			d.array(&p.area)
		}
	}
	for i := 0; g.Runtime == nil && i < len(l.areas); i++ {
		d.array(l.areas[i])
	}
	for _, index := range slices.Sorted(maps.Keys(l.blocks)) {
		for _, a := range l.blocks[index].accesses {
			array, offset := d.place(a.area, a.pointer, a.site.Bytes)
			d.noteSize(array, a.site.Bytes)
			row := event.AccessRow{index, int64(a.thread), int64(a.phase), int64(d.site(a.site)), int64(array), offset}
			if a.hasValue {
				row = append(row, int64(a.value&math.MaxUint32), int64(a.value>>32))
			}
			d.Rows = append(d.Rows, row)
		}
	}
	for _, m := range l.marks {
		if !m.withdrawn {
			d.addMark(m)
		}
	}
	for i := range d.Arrays {
		d.Arrays[i].ElementBytes = cmp.Or(d.Arrays[i].ElementBytes, d.narrowest[i], wordBytes)
	}
	return d.LaunchAccesses
}

func (d *describer) addMark(m *mark) {
	described := event.AccessMark{Kind: m.kind, Bytes: m.bytes, Got: m.value.Got, Want: m.value.Want}
	described.Array, described.Offset = d.place(m.area, m.pointer, m.bytes)
	if m.by.site == nil || m.by.site.Access != refused {
		d.noteSize(described.Array, m.bytes)
	}
	for _, by := range []accessor{m.by, m.other} {
		if by.site != nil {
			described.By = append(described.By, event.Accessor{Block: by.block, Thread: by.thread, Site: d.site(by.site)})
		}
	}
	a := &d.Arrays[described.Array]
	if a.Element == "" && m.value.Type != "" {
		a.Element, a.ElementBytes = m.value.Type, m.bytes
	}
	a.RowWidth = cmp.Or(a.RowWidth, m.value.RowWidth)
	d.Marks = append(d.Marks, described)
}

func (d *describer) array(a *area) int {
	if _, known := d.arrays[a]; !known {
		d.arrays[a], d.Arrays = len(d.Arrays), append(d.Arrays, a.AccessArray)
	}
	return d.arrays[a]
}

func (d *describer) site(s *site) int {
	if _, known := d.sites[s]; !known {
		d.sites[s], d.Sites = len(d.Sites), append(d.Sites, *s)
	}
	return d.sites[s]
}

// place gives the array and the offset of some bytes of an area.
func (d *describer) place(in *area, pointer uint64, bytes int64) (array int, offset int64) {
	end := in.start + uint64(in.Bytes)
	for _, p := range d.parts {
		if in.holds(pointer) && p.reaches(pointer) {
			in, p.Bytes = &p.area, max(p.Bytes, int64(pointer-p.start)+bytes)
			break
		}
		// An access past a view has also passed the part that ends with it.
		if pointer >= end && p.Bytes > 0 && p.start+uint64(p.Bytes) == end {
			in = &p.area
			break
		}
	}
	array = d.array(in)
	d.Arrays[array].Bytes = in.Bytes
	return array, int64(pointer - in.start)
}

func (d *describer) noteSize(array int, bytes int64) {
	d.narrowest[array] = min(bytes, cmp.Or(d.narrowest[array], bytes))
}
