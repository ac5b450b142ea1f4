package debug

import (
	"fmt"
	"slices"
	"strings"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/sim/internal/memory"
	"meshplayground/sim/internal/sched"
	"meshplayground/wasmhost/lanes"
)

// watched is some bytes that a command is about, as a range of generic addresses.
type watched struct {
	valid   bool
	context int
	// Shared memory is that of this block.
	grid  device.GridID
	block int64
	device.Range
	// typ is what the bytes hold, if that is known.
	typ string
}

func watchedBy(w sched.WarpID, context int, r device.Range) watched {
	return watched{valid: true, context: context, grid: w.Grid, block: w.Block, Range: r}
}

func (r watched) meets(pointer, bytes uint64) bool {
	return r.Overlaps(device.Range{Address: pointer, Bytes: bytes})
}

func (r watched) isSeenBy(b *sched.Block) bool {
	if lanes.IsShared(r.Address) {
		return b.Grid.ID == r.grid && b.Index == r.block
	}
	return b.Grid.Context == r.context
}

// ownSpaces are the parts of a block's memory that a user can name, but for global variables:
// what the host sees too, then shared memory, then the rest.
func (t *recording) ownSpaces(g *sched.Grid) []device.Space {
	var first, last []device.Space
	for _, sp := range g.Spaces {
		switch a := t.memory.Find(g.Context, sp.Address); {
		case sp.Foreign:
		case a != nil && a.HostVisible:
			first = append(first, sp)
		default:
			last = append(last, sp)
		}
	}
	dynamic := uint64(g.Code.DynamicShared)
	if g.Runtime != nil {
		dynamic += uint64(g.Runtime.SharedBytes)
	}
	first = append(first, device.Space{Name: "shared", Range: device.Range{Address: lanes.Pointer(lanes.SharedID) + dynamic, Bytes: uint64(g.Code.SharedBytes) - dynamic}})
	for _, v := range g.Code.Variables {
		if lanes.IsShared(v.Pointer) {
			first = append(first, spaceOf("shared:", v))
		}
	}
	return slices.DeleteFunc(append(first, last...), func(sp device.Space) bool { return sp.Bytes == 0 })
}

func spaceOf(prefix string, v *lanes.Variable) device.Space {
	return device.Space{Name: prefix + v.SourceName(), Range: device.Range{Address: v.Pointer, Bytes: v.Bytes}}
}

// maxAllocations is how many are offered, beside the one that a finding is about.
const maxAllocations = 200

func bareName(a *memory.Allocation) string { return strings.Trim(a.Name, "`") }

// allSpaces adds the module's global variables, what the program has allocated by this point, and other grids' memory.
func (d *Debugger) allSpaces(g *sched.Grid) []device.Space {
	spaces, wanted := d.ownSpaces(g), d.here.bytes.Address
	for _, v := range g.Code.Variables {
		if !lanes.IsShared(v.Pointer) && v.Bytes > 0 && !isCompilers(v) {
			spaces = append(spaces, spaceOf("global:", v))
		}
	}
	allocations := slices.DeleteFunc(d.memory.Live(), func(a *memory.Allocation) bool { return a.Place.Line == 0 || a.Bytes == 0 })
	slices.SortStableFunc(allocations, func(a, b *memory.Allocation) int { return a.Place.Line - b.Place.Line })
	for i, a := range allocations {
		if i < maxAllocations || a.Range().Holds(wanted) {
			spaces = append(spaces, device.Space{Name: "global:" + bareName(a), Range: a.Range()})
		}
	}
	for _, sp := range g.Spaces {
		if sp.Foreign {
			spaces = append(spaces, sp)
		}
	}
	// Two functions may each have a variable of one name.
	taken := map[string]int{}
	for i, sp := range spaces {
		taken[sp.Name]++
		if taken[sp.Name] > 1 {
			spaces[i].Name = fmt.Sprintf("%s#%d", sp.Name, taken[sp.Name])
		}
	}
	return spaces
}

// isCompilers tells what the user has not declared: strings, the sanitizer's names of files, and the empty objects behind threadIdx and its kin.
func isCompilers(v *lanes.Variable) bool {
	name := v.SourceName()
	return slices.Contains([]string{"MESH_RT_ABI", "threadIdx", "blockIdx", "blockDim", "gridDim"}, name) ||
		strings.HasPrefix(v.Name, "_$_") || strings.HasPrefix(name, "__") || strings.Contains(name, "$")
}

// bytesOf cuts a span to its space, and to most bytes.
func (d *Debugger) bytesOf(span event.Span, most uint64) (watched, error) {
	t, err := d.threadAt(event.Thread{Program: span.Program, System: span.System, Node: span.Node})
	if err != nil {
		return watched{}, err
	}
	g := d.grids[t.Grid]
	for _, sp := range d.allSpaces(g) {
		if offset := uint64(span.Offset); sp.Name == span.Space && offset < sp.Bytes {
			return watchedBy(t.WarpID, g.Context, device.Range{Address: sp.Address + offset, Bytes: min(uint64(span.Bytes), sp.Bytes-offset, most)}), nil
		}
	}
	return watched{}, refusal("%q has no byte %d in %.40q", span.Program, span.Offset, span.Space)
}

// read returns the bytes as they are now, or nil if they do not exist at this point.
func (t *recording) read(r watched) []byte {
	if !lanes.IsShared(r.Address) {
		return t.memory.Resolve(r.context, r.Range)
	}
	for b := range t.sched.Blocks() {
		if r.isSeenBy(b) {
			return t.memory.Bytes(b.Shared)[r.Address-lanes.Pointer(lanes.SharedID):][:r.Bytes]
		}
	}
	return nil
}
