package accesses

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
)

// maxHostAccesses is how many of the newest are kept, at least.
const maxHostAccesses = 4096

// hostAccess is a copy, or the host's use of a view.
type hostAccess struct {
	device.Range
	context int
	writes  bool
	// It was made at a time on the recorder's clock, when so many launches had begun.
	time     int64
	launches int
	// name is that of the constant by which the script gave its offset, if it did.
	name string
}

// Steps is the time for an event.Origin.
func (r *Recorder) Steps() int64 { return r.clock }

// Copied notes both sides of a copy.
func (r *Recorder) Copied(c device.Copy) {
	if c.Unchecked {
		return
	}
	r.Observe(c.Context, device.Read, device.Range{Address: c.From, Bytes: uint64(c.Bytes)})
	r.Observe(c.Context, device.Wrote, device.Range{Address: c.To, Bytes: uint64(c.Bytes)})
}

// Observe notes the host's use of a program's data, which also parts the tickets before it from those after.
func (r *Recorder) Observe(context int, how device.Access, bytes device.Range) {
	a := r.memory.Find(context, bytes.Address)
	if a == nil || how != device.Read && how != device.Wrote {
		return
	}
	var name string
	if z := a.ZoneAt(int64(bytes.Address - a.Address)); z != nil {
		if z.Role != device.Data {
			return
		}
		name = r.constantAt(r.hostPlace())
		maps.DeleteFunc(r.open, func(_ device.GridID, l *launch) bool { return l.grid.Runtime != nil })
	}
	if len(r.host) == 2*maxHostAccesses {
		r.host = append(r.host[:0], r.host[maxHostAccesses:]...)
	}
	r.clock++
	r.host = append(r.host, hostAccess{bytes, context, how.Writes(), r.clock, r.begun, name})
}

var constantOffset = regexp.MustCompile(`^\(\s*([A-Z][A-Z0-9_]*)\s*,`)

// constantAt takes the place of a call's parenthesis, and returns IN for p.write(IN, values).
func (r *Recorder) constantAt(call event.Place) string {
	number := 0
	for line := range strings.Lines(r.source(call.File)) {
		number++
		if number != call.Line {
			continue
		}
		letters := []rune(line)
		if call.Column < 1 || call.Column > len(letters) {
			break
		}
		if match := constantOffset.FindStringSubmatch(string(letters[call.Column-1:])); match != nil {
			return match[1]
		}
	}
	return ""
}

// part is an array within a program's view, which has no declarations: it begins where the script reads or writes at a constant.
// It is as long as the script has used just before or after the launch, and grows with the accesses that run on from there.
type part struct {
	area
	// room is the distance to whatever the script keeps next.
	room uint64
}

// reach is how far past its end an access still runs on from a part.
const reach = 256

func (p *part) reaches(pointer uint64) bool {
	return pointer-p.start < min(p.room, uint64(p.Bytes)+reach)
}

// namedParts returns them in order.
func (r *Recorder) namedParts(l *launch) []*part {
	parts := map[uint64]*part{}
	var unnamed []uint64
	for _, a := range r.host {
		i := slices.IndexFunc(l.grid.Spaces, func(s device.Space) bool { return !s.Foreign && s.Holds(a.Address) })
		if a.context != l.grid.Context || i < 0 {
			continue
		}
		if a.name == "" {
			unnamed = append(unnamed, a.Address)
			continue
		}
		p, space := parts[a.Address], l.grid.Spaces[i]
		if p == nil && len(parts) < maxAreas {
			p = &part{area{start: a.Address}, space.End() - a.Address}
			p.Name, p.Detail = a.name, fmt.Sprintf("from byte %d of the %s", a.Address-space.Address, space.Name)
			parts[a.Address] = p
		}
		isAdjacent := a.writes && a.launches == l.number-1 || !a.writes && a.launches == l.number
		if p != nil && isAdjacent {
			p.Name, p.Bytes = a.name, max(p.Bytes, int64(a.Bytes))
		}
	}
	sorted := slices.SortedFunc(maps.Values(parts), func(a, b *part) int { return cmp.Compare(a.start, b.start) })
	for i, p := range sorted {
		if i+1 < len(sorted) {
			p.room = min(p.room, sorted[i+1].start-p.start)
		}
		for _, other := range unnamed {
			if other > p.start && !p.holds(other) {
				p.room = min(p.room, other-p.start)
			}
		}
		p.Bytes = min(p.Bytes, int64(p.room))
	}
	return sorted
}
