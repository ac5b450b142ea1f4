package device

import (
	"fmt"

	"meshplayground/internal/event"
)

// Allocation asks for memory, and says how findings are to speak of it.
type Allocation struct {
	Bytes int64
	Placement
	HostVisible bool
	// Unwritten says that a checker is to object if its bytes are used before they have been written.
	Unwritten bool

	Label
	// Zones are its named parts, in order. Without any, it is one zone of data.
	Zones []*Zone
	// Statistics are the bytes whose change is no progress, such as heartbeats.
	Statistics []Span
	// Awaited, if set, says what a thread of the named grid waits for while it polls an offset.
	Awaited func(grid string, offset int64) string
}

// Label is how findings speak of some memory.
type Label struct {
	// Name is as it stands in a sentence, such as "the view". Owner is the Name of the grids whose own it is, if any.
	Name, Owner string
	// Hint is the advice for an access past its edge.
	Hint string
	// Place is the line that allocated it, if one did. Findings then count in its Element, such as "float", if that is known.
	Place        event.Place
	Element      string
	ElementBytes int64
}

// NameFor says whose memory it is, unless it is that of the named grid.
func (l Label) NameFor(grid string) string {
	if l.Owner == "" || l.Owner == grid {
		return l.Name
	}
	return fmt.Sprintf("%s of %q", l.Name, l.Owner)
}

// Describe names an allocation that has a Place and so many bytes, as in "`d_in`, 1,000 floats from main.cu:31".
func (l Label) Describe(bytes int64) string {
	if l.ElementBytes > 0 && bytes%l.ElementBytes == 0 {
		return fmt.Sprintf("%s, %s from %v", l.Name, Count(bytes/l.ElementBytes, l.Element), l.Place)
	}
	return fmt.Sprintf("%s, %s from %v", l.Name, Count(bytes, "byte"), l.Place)
}

// Outside says where an access lies that leaves such an allocation, as in "4 bytes past the end of `d_in`, 1,000 floats from main.cu:31".
func (l Label) Outside(access Span, bytes int64) string {
	if access.Offset < 0 {
		return fmt.Sprintf("%s before the start of %s", Count(-access.Offset, "byte"), l.Describe(bytes))
	}
	return fmt.Sprintf("%s past the end of %s", Count(access.End()-bytes, "byte"), l.Describe(bytes))
}

// At names the element that an offset is in, as in "element 7", or else the byte.
func (l Label) At(offset int64) string {
	if l.ElementBytes > 0 && (offset >= 0 || offset%l.ElementBytes == 0) {
		return fmt.Sprint("element ", offset/l.ElementBytes)
	}
	return fmt.Sprint("byte ", offset)
}

// Span is some bytes of an allocation.
type Span struct{ Offset, Bytes int64 }

// End is the offset after the last byte.
func (s Span) End() int64 { return s.Offset + s.Bytes }

// Holds reports whether a byte is in the span.
func (s Span) Holds(offset int64) bool { return s.Offset <= offset && offset < s.End() }

// Zone is a named part of an allocation.
type Zone struct {
	Span
	Label
	Role Role
	// Origin is the offset that findings call byte 0.
	Origin int64
	// HostHint, if set, is the advice for a race there between the host and a thread.
	HostHint string
	// Table says that the host changes it only by atomic stores, and that programs read it by volatile loads, which PTX takes for relaxed ones.
	Table bool
	// Parts have names of their own. The first that holds a byte names it.
	Parts []Part
}

// Role says what a zone or a part is used for.
type Role uint8

// The roles.
const (
	// Data is the program's own.
	Data Role = iota
	// Protocol is the runtime's, so its atomics are not taken for the program's flags.
	Protocol
	// Unordered is left out of the race checker. It is for the ring that carries printf, which would otherwise hide the race that it was added to find.
	Unordered
)

// Part is a piece of a zone, such as a field. Its Span counts from the allocation's start.
type Part struct {
	Span
	Name string
	Role Role
	// Type is that of a field, such as "f32".
	Type string
	// RaceHint, if set, is the advice for a race there between two warps.
	RaceHint string
}

// PartAt returns the part that holds a byte of the allocation, or nil.
func (z *Zone) PartAt(offset int64) *Part {
	for i := range z.Parts {
		if z.Parts[i].Holds(offset) {
			return &z.Parts[i]
		}
	}
	return nil
}

// Grant lets a grid touch a range of an allocation. A checker refuses the rest.
type Grant struct {
	Range
	// Zone holds the range. Without one, the range is unused and may only be read.
	Zone *Zone
	// Peek says that a read there is a look at another's memory, which may be meant to race.
	Peek bool
}

// Space is some global memory under the name that a debugger has for it.
type Space struct {
	Name string
	Range
	// Foreign says that it is another grid's.
	Foreign bool
}
