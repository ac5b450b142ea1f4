package accesses

import (
	"cmp"
	"encoding/binary"
	"regexp"
	"slices"
	"strings"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/sim/internal/memory"
	"meshplayground/wasmhost/lanes"
)

// area is an allocation, a zone of one or a variable.
type area struct {
	event.AccessArray
	start uint64
}

func (a *area) holds(pointer uint64) bool { return pointer-a.start < uint64(a.Bytes) }

// strayFrom is how far outside a variable an access is taken to have been meant for it.
const strayFrom = 4096

// maxAreas is the most that one launch has, since its threads may each allocate their own.
const maxAreas = 64

// areaOf returns the area that a pointer is in or was meant for, or nil if that is a thread's or the runtime's own.
// within is the variable from whose address the pointer was computed, if that is known.
func (r *Recorder) areaOf(l *launch, pointer uint64, within *lanes.Variable) *area {
	g := l.grid
	window, _ := lanes.NearestWindow(pointer)
	switch {
	case within != nil:
		return l.variable(within)
	case window == lanes.SharedWindow:
		return l.sharedArea(pointer)
	case window == 0 || window > lanes.SharedWindow || g.Workspace != 0 && lanes.ID(pointer) == lanes.ID(g.Workspace):
		return nil
	}
	a := r.memory.Find(g.Context, pointer)
	if a == nil {
		a = r.memory.Nearest(g.Context, pointer)
	}
	switch {
	case a == nil:
		return nil
	case a.Variables != nil:
		return l.variable(g.Code.Near(pointer, strayFrom))
	case len(g.Grants) > 0 && lanes.ID(a.Address) == lanes.ID(g.Grants[0].Address):
		return l.zone(a, pointer)
	}
	return l.labelled(a.Label, a.Range())
}

func (l *launch) find(start uint64) *area {
	for _, known := range l.areas {
		if known.start == start {
			return known
		}
	}
	return nil
}

// enter returns the area at a start, which describe is asked about only once.
func (l *launch) enter(start uint64, describe func() event.AccessArray) *area {
	a := l.find(start)
	if a == nil && len(l.areas) < maxAreas {
		a = &area{describe(), start}
		l.areas = append(l.areas, a)
	}
	return a
}

func (l *launch) labelled(label device.Label, bytes device.Range) *area {
	return l.enter(bytes.Address, func() event.AccessArray {
		name := strings.TrimPrefix(strings.ReplaceAll(label.NameFor(l.grid.Name), "`", ""), "the ")
		return event.AccessArray{Name: strings.TrimSuffix(name, " memory"), Bytes: int64(bytes.Bytes), Element: label.Element, ElementBytes: label.ElementBytes}
	})
}

func (l *launch) variable(v *lanes.Variable) *area {
	if v == nil || v.Reserved || lanes.IsLiteral(v.Name) {
		return nil
	}
	if lanes.IsShared(v.Pointer) && v.Bytes == 0 {
		return l.dynamicShared()
	}
	return l.enter(v.Pointer, func() event.AccessArray {
		return event.AccessArray{Name: v.SourceName(), Shared: lanes.IsShared(v.Pointer), Bytes: int64(v.Bytes)}
	})
}

func (l *launch) sharedArea(pointer uint64) *area {
	g := l.grid
	past := int64(pointer-lanes.Pointer(lanes.SharedID)) - g.Code.DynamicShared
	if past >= 0 && g.Runtime != nil && past < g.Runtime.SharedBytes {
		return nil
	}
	if v := g.Code.Near(pointer, strayFrom); v != nil && (past < 0 || g.SharedBytes == 0) {
		return l.variable(v)
	}
	return l.dynamicShared()
}

func (l *launch) dynamicShared() *area {
	g := l.grid
	offset := g.Code.DynamicShared
	if g.Runtime != nil {
		offset += g.Runtime.SharedBytes
	}
	return l.enter(lanes.Pointer(lanes.SharedID)+uint64(offset), func() event.AccessArray {
		return event.AccessArray{Name: "shared", Shared: true, Bytes: max(0, g.Code.SharedBytes-offset)}
	})
}

// zone is for an allocation of which the grid is granted parts. An access outside them has run off the grid's own.
func (l *launch) zone(a *memory.Allocation, pointer uint64) *area {
	i := slices.IndexFunc(l.grid.Grants, func(grant device.Grant) bool { return grant.Holds(pointer) })
	if i < 0 {
		return l.ownZone()
	}
	z := l.grid.Grants[i].Zone
	if z == nil || z.Role != device.Data {
		return nil
	}
	if part := z.PartAt(int64(pointer - a.Address)); part != nil && part.Role != device.Data {
		return nil
	}
	return l.labelled(z.Label, device.Range{Address: a.Address + uint64(z.Offset), Bytes: uint64(z.Bytes)})
}

func (l *launch) ownZone() *area {
	for _, grant := range l.grid.Grants {
		if grant.Zone != nil && grant.Zone.Owner == l.grid.Name {
			return l.labelled(grant.Zone.Label, grant.Range)
		}
	}
	return nil
}

// nameArguments enters the allocations that a kernel is given, under the names of its parameters, which are those that its author knows.
func (r *Recorder) nameArguments(l *launch) {
	g := l.grid
	names := parameterNames(r.source(cmp.Or(g.Code.Regions[g.Code.Entry].Place.File, g.Code.Module.File)), g.Name)
	for i, arg := range g.Args {
		if len(arg) != 8 {
			continue
		}
		pointer := binary.LittleEndian.Uint64(arg)
		a := r.memory.Find(g.Context, pointer)
		if a == nil || a.Variables != nil || l.find(a.Address) != nil {
			continue
		}
		entered := l.labelled(a.Label, a.Range())
		if entered == nil || len(names) != len(g.Args) || pointer != a.Address {
			continue
		}
		if entered.Name != names[i] && strings.Contains(a.Name, "`") {
			entered.Detail = "the host's " + entered.Name
		}
		entered.Name = names[i]
	}
}

var (
	comment    = regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/`)
	definition = regexp.MustCompile(`__global__[^;{]*?(\w+)\s*\(([^()]*)\)\s*\{`)
	lastName   = regexp.MustCompile(`(\w+)\s*(\[[^=]*\]\s*)?(=.*)?$`)
)

// parameterNames reads them from the source, since optimised PTX has none. It returns nil unless just one kernel has the name.
func parameterNames(source, kernel string) (names []string) {
	kernel, _, _ = strings.Cut(kernel, "<")
	kernel = kernel[strings.LastIndex(kernel, ":")+1:]
	found := definition.FindAllStringSubmatch(comment.ReplaceAllString(source, " "), -1)
	found = slices.DeleteFunc(found, func(match []string) bool { return match[1] != kernel })
	if len(found) != 1 {
		return nil
	}
	for parameter := range strings.SplitSeq(found[0][2], ",") {
		match := lastName.FindStringSubmatch(strings.TrimSpace(parameter))
		if match == nil {
			return nil
		}
		names = append(names, match[1])
	}
	return names
}
