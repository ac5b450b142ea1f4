package memory

import (
	"cmp"
	"fmt"
	"maps"
	"math/bits"
	"slices"

	"meshplayground/internal/device"
	"meshplayground/wasmhost/lanes"
)

// Allocation is global memory that pointers can reach. It never changes: freeing it puts another in its place.
type Allocation struct {
	// Its Address is set.
	device.Allocation
	Extent Extent
	// Variables are set if it holds a module's globals.
	Variables []*lanes.Variable
	Freed     bool
}

// Range is its generic addresses.
func (a *Allocation) Range() device.Range {
	return device.Range{Address: a.Address, Bytes: uint64(a.Bytes)}
}

// ZoneAt returns the zone that holds an offset, or nil.
func (a *Allocation) ZoneAt(offset int64) *device.Zone {
	for _, z := range a.Zones {
		if z.Holds(offset) {
			return z
		}
	}
	return nil
}

// State is all that changes in a memory but its bytes.
type State struct {
	heap        heap
	allocations map[key]*Allocation
	// borrowed says that a saved State has the same map, which must therefore be copied before a change.
	borrowed bool
	// chosen counts the IDs that have been tried, for the host's allocations that asked for none and for the kernels'.
	chosen struct{ host, kernels int }
}

type key struct{ context, id int }

// idRange is 2^bits IDs.
type idRange struct{ first, bits int }

// The host's allocations lie where a 64-bit process keeps nothing of its own, and those of kernels above all of its addresses.
var hostIDs, kernelIDs = idRange{0x1000, 14}, idRange{1 << 17, 17}

// FromKernel reports whether a kernel has made the allocation.
func (a *Allocation) FromKernel() bool { return lanes.ID(a.Address) >= kernelIDs.first }

// ChooseAddress returns one that is free, for the host.
func (m *Memory) ChooseAddress(context int) (uint64, error) {
	return m.choose(context, hostIDs, &m.chosen.host)
}

// ChooseKernelAddress returns one for a kernel's malloc.
func (m *Memory) ChooseKernelAddress(context int) (uint64, error) {
	return m.choose(context, kernelIDs, &m.chosen.kernels)
}

// choose deals addresses in bit-reversed order, so that allocations lie as far apart as they can, and a freed one's is the last to come round again.
func (m *Memory) choose(context int, ids idRange, tried *int) (uint64, error) {
	for range 1 << ids.bits {
		id := ids.first + int(bits.Reverse32(uint32(*tried))>>(32-ids.bits))
		*tried++
		if a := m.allocations[key{context, id}]; a == nil || a.Freed {
			return lanes.Pointer(id), nil
		}
	}
	return 0, &device.OutOfMemory{Needed: m.heap.used, Limit: m.limit, Allocations: 1 << ids.bits}
}

// Allocate makes an allocation, for which the variables may be nil.
func (m *Memory) Allocate(asked device.Allocation, variables []*lanes.Variable) (a *Allocation, err error) {
	if asked.Address == 0 {
		if asked.Address, err = m.ChooseAddress(asked.Context); err != nil {
			return nil, err
		}
	}
	id := lanes.ID(asked.Address)
	if old := m.Find(asked.Context, asked.Address); asked.Context >= Contexts || id >= lanes.SharedID || old != nil && !old.Freed {
		return nil, fmt.Errorf("the address %#x of context %d is not free", asked.Address, asked.Context)
	}
	align := int64(Alignment)
	if asked.HostVisible {
		align = pageBytes
	}
	a = &Allocation{Allocation: asked, Variables: variables}
	if a.Extent, err = m.Take(asked.Bytes, align); err != nil {
		return nil, err
	}
	m.enter(a)
	return a, nil
}

// Free ends a live allocation.
func (m *Memory) Free(a *Allocation) {
	m.Give(a.Extent)
	m.enter(&Allocation{Allocation: a.Allocation, Freed: true})
}

// Relabel puts another description of a live allocation in its place.
func (m *Memory) Relabel(described device.Allocation) *Allocation {
	a := *m.Find(described.Context, described.Address)
	a.Allocation = described
	m.enter(&a)
	return &a
}

func (m *Memory) enter(a *Allocation) {
	if m.borrowed || m.allocations == nil {
		own := map[key]*Allocation{}
		maps.Copy(own, m.allocations)
		m.allocations, m.borrowed = own, false
	}
	id := lanes.ID(a.Address)
	m.allocations[key{a.Context, id}] = a
	m.Table(a.Context)[id] = lanes.Allocation{Bytes: uint32(a.Extent.Bytes), Address: uint32(a.Extent.Start), Change: lanes.ChangedGlobal}
}

// Find returns the allocation, live or freed, whose ID a pointer has, or nil.
func (m *Memory) Find(context int, pointer uint64) *Allocation {
	return m.allocations[key{context, lanes.ID(pointer)}]
}

// Resolve returns the bytes of a range, or nil unless one live allocation holds them all.
func (m *Memory) Resolve(context int, r device.Range) []byte {
	a := m.Find(context, r.Address)
	if a == nil || a.Freed || r.Bytes > uint64(a.Bytes) || r.Address-a.Address > uint64(a.Bytes)-r.Bytes {
		return nil
	}
	return m.Bytes(Extent{a.Extent.Start + int64(r.Address-a.Address), int64(r.Bytes)})
}

// Nearest returns the allocation, live or freed, that a stray pointer was most likely computed from, or nil.
func (m *Memory) Nearest(context int, pointer uint64) (nearest *Allocation) {
	least := uint64(1) << (lanes.WindowBits - 1)
	for k, a := range m.allocations {
		distance := a.Address - pointer
		if pointer >= a.Address {
			distance = pointer - min(pointer, a.Range().End())
		}
		if k.context == context && (distance < least || distance == least && nearest != nil && a.Address < nearest.Address) {
			nearest, least = a, distance
		}
	}
	return nearest
}

// Live returns the allocations that have not been freed, by context and address.
func (m *Memory) Live() []*Allocation {
	live := slices.DeleteFunc(slices.Collect(maps.Values(m.allocations)), func(a *Allocation) bool { return a.Freed })
	slices.SortFunc(live, func(a, b *Allocation) int { return cmp.Or(a.Context-b.Context, cmp.Compare(a.Address, b.Address)) })
	return live
}

// Save returns the state for Restore.
func (m *Memory) Save() State {
	m.borrowed = true
	saved := m.State
	saved.heap.holes = slices.Clone(saved.heap.holes)
	return saved
}

// Restore puts back the heap's shape and the tables. The bytes of the saved heap are the caller's to put back.
func (m *Memory) Restore(saved State) {
	if m.heap.end > saved.heap.end {
		m.Zero(Extent{saved.heap.end, m.heap.end - saved.heap.end})
	}
	for k := range m.allocations {
		m.Table(k.context)[k.id] = lanes.Allocation{}
	}
	m.State = saved
	m.heap.holes = slices.Clone(saved.heap.holes)
	for k, a := range m.allocations {
		m.Table(k.context)[k.id] = lanes.Allocation{Bytes: uint32(a.Extent.Bytes), Address: uint32(a.Extent.Start), Change: lanes.ChangedGlobal}
	}
}
