package check

import (
	"cmp"
	"slices"

	"meshplayground/internal/device"
	"meshplayground/sim/internal/memory"
	"meshplayground/wasmhost/lanes"
)

// zone is a range of generic addresses that a grid may touch. A list of them is sorted.
type zone struct {
	start, end uint64
	space      *space
	kind       zoneKind
	// A zone of global memory has an allocation. It is a variable, is named, or is unused.
	allocation *memory.Allocation
	named      *device.Zone
	variable   *lanes.Variable
	peek       bool
	// startsUnwritten says that a read there needs a write before it.
	startsUnwritten bool
}

type zoneKind uint8

const (
	// The first three are a named zone's roles.
	data      = zoneKind(device.Data)
	protocol  = zoneKind(device.Protocol)
	unordered = zoneKind(device.Unordered)
	// unused may only be read.
	unused zoneKind = iota
	global
	sharedArray
	programShared
	runtimeShared
)

func (z *zone) isShared() bool { return z.kind >= sharedArray }

func (z *zone) traitsFor(write bool) traits {
	switch {
	case z.variable != nil && z.variable.Reserved && write:
		// Only NVIDIA's library works there, and it counts on a shuffle to order a warp.
		return writes | meant
	case write:
		return writes
	case z.peek:
		return peeks
	}
	return 0
}

// partAt returns the named part that a pointer is in, or nil.
func (z *zone) partAt(pointer uint64) *device.Part {
	if z.named == nil {
		return nil
	}
	return z.named.PartAt(int64(pointer - z.allocation.Address))
}

// isRuntimes reports whether the runtime keeps its own words at a pointer.
func (z *zone) isRuntimes(pointer uint64) bool {
	part := z.partAt(pointer)
	return z.kind == protocol || part != nil && part.Role == device.Protocol
}

// shadow is what the checker keeps of an allocation.
type shadow struct {
	*memory.Allocation
	space *space
	// zones are all that it has.
	zones []zone
}

// shadowAt takes a pointer that has passed the simulator's own check.
func (c *Checker) shadowAt(context int, pointer uint64) *shadow {
	id := lanes.ID(pointer)
	if missing := id + 1 - len(c.shadows[context]); missing > 0 {
		c.shadows[context] = append(c.shadows[context], make([]*shadow, missing)...)
	}
	known := &c.shadows[context][id]
	if *known == nil {
		a := c.memory.Find(context, pointer)
		*known = newShadow(a, c.pager.newGlobal(uint64(a.Bytes)))
	}
	return *known
}

// Freed forgets an allocation.
func (c *Checker) Freed(a *memory.Allocation) {
	if known := c.shadows[a.Context]; lanes.ID(a.Address) < len(known) {
		known[lanes.ID(a.Address)] = nil
	}
}

func newShadow(a *memory.Allocation, in *space) *shadow {
	sh := &shadow{Allocation: a, space: in}
	if a.Zones == nil && a.Variables == nil {
		whole := sh.zoneOf(device.Grant{Range: a.Range(), Zone: &device.Zone{Span: device.Span{Bytes: a.Bytes}, Label: a.Label}})
		whole.startsUnwritten = a.Unwritten
		sh.zones = append(sh.zones, whole)
	}
	for _, z := range a.Zones {
		sh.zones = append(sh.zones, sh.zoneOf(device.Grant{Range: device.Range{Address: a.Address + uint64(z.Offset), Bytes: uint64(z.Bytes)}, Zone: z}))
	}
	for _, v := range a.Variables {
		sh.zones = append(sh.zones, zone{start: v.Pointer, end: v.Pointer + v.Bytes, space: sh.space, kind: global, allocation: a, variable: v})
	}
	sh.zones = tidy(sh.zones)
	return sh
}

func (sh *shadow) zoneOf(grant device.Grant) zone {
	z := zone{start: grant.Address, end: grant.End(), space: sh.space, kind: unused, allocation: sh.Allocation, named: grant.Zone, peek: grant.Peek}
	if grant.Zone != nil {
		z.kind = zoneKind(grant.Zone.Role)
	}
	return z
}

func tidy(zones []zone) []zone {
	zones = slices.DeleteFunc(zones, func(z zone) bool { return z.start >= z.end })
	slices.SortFunc(zones, func(a, b zone) int { return cmp.Compare(a.start, b.start) })
	return zones
}

// sharedZones makes a block's shared memory, unwritten.
func (g *grid) sharedZones(p *pager) (zones []zone) {
	if g.Code.SharedBytes == 0 {
		return nil
	}
	in, base := p.newShared(uint64(g.Code.SharedBytes)), lanes.Pointer(lanes.SharedID)
	for _, v := range g.Code.Variables {
		if lanes.IsShared(v.Pointer) {
			zones = append(zones, zone{start: v.Pointer, end: v.Pointer + v.Bytes, space: in, startsUnwritten: !v.Reserved, kind: sharedArray, variable: v})
		}
	}
	return tidy(append(zones,
		zone{start: base + uint64(g.Code.DynamicShared), end: g.ownShared(), space: in, startsUnwritten: true, kind: runtimeShared},
		zone{start: g.ownShared(), end: base + uint64(g.Code.SharedBytes), space: in, startsUnwritten: true, kind: programShared},
	))
}

// numberOf counts a block's zones of shared memory from 1, and is 0 for the runtime's and for any other.
func (b *Block) numberOf(z *zone) int {
	for i := 0; (z.kind == sharedArray || z.kind == programShared) && i < len(b.shared); i++ {
		if z == &b.shared[i] {
			return i + 1
		}
	}
	return 0
}

// releaseShared forgets a block's shared memory.
func (b *Block) releaseShared() {
	b.postponed.drop()
	if len(b.shared) > 0 {
		b.shared[0].space.release()
	}
}

// ownShared is where the program's dynamic shared memory begins.
func (g *grid) ownShared() uint64 {
	start := lanes.Pointer(lanes.SharedID) + uint64(g.Code.DynamicShared)
	if g.Runtime != nil {
		start += uint64(g.Runtime.SharedBytes)
	}
	return start
}

// zonesAt returns those that a block may touch of the allocation that a pointer is in.
func (c *Checker) zonesAt(b *Block, pointer uint64) []zone {
	if lanes.IsShared(pointer) {
		return b.shared
	}
	g := b.grid
	if len(g.grants) == 0 || lanes.ID(pointer) != lanes.ID(g.grants[0].Address) {
		return c.shadowAt(g.Context, pointer).zones
	}
	if g.granted == nil {
		for _, grant := range g.grants {
			g.granted = append(g.granted, c.shadowAt(g.Context, pointer).zoneOf(grant))
		}
		g.granted = tidy(g.granted)
	}
	return g.granted
}

// lastFrom returns the last zone that starts at or before a pointer, or else the first.
func lastFrom(zones []zone, pointer uint64) *zone {
	for len(zones) > 1 {
		if half := len(zones) / 2; zones[half].start <= pointer {
			zones = zones[half:]
		} else {
			zones = zones[:half]
		}
	}
	return &zones[0]
}

// zoneAt returns the zone that holds a lane's access, or a finding about its bounds.
func (c *Checker) zoneAt(w *Warp, lane int, s *site, pointer uint64) (*zone, error) {
	z := lastFrom(c.zonesAt(w.block, pointer), pointer)
	switch {
	case pointer < z.start || pointer+uint64(s.Bytes) > z.end, s.Within != nil && (z.variable == nil || s.Within.Pointer != z.variable.Pointer), z.kind == unused && s.Kind != lanes.Load:
		return nil, c.outOfBounds(w, lane, s, pointer, z)
	case z.kind == global && z.variable.Constant && s.Kind != lanes.Load:
		return nil, c.writesConstant(w, lane, s, pointer, z.variable)
	case z.kind == runtimeShared && pointer+8 >= z.end && s.Bytes != 8:
		// The runtime keeps a pointer there, just before the program's bytes.
		return nil, c.outOfBounds(w, lane, s, pointer, z)
	case z.kind == runtimeShared && (s.inProgram || s.Order == lanes.Weak):
		// The runtime's own accesses are volatile.
		return nil, c.outOfBounds(w, lane, s, pointer, z)
	case z.kind == runtimeShared:
		s.inRuntime, s.runtimeLane = pointer, lane
	case z.kind == programShared && s.inRuntime != 0:
		return nil, c.outOfBounds(w, s.runtimeLane, s, s.inRuntime, lastFrom(w.block.shared, s.inRuntime))
	case z.kind == programShared:
		s.inProgram = true
	}
	return z, nil
}
