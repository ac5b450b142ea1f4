package profile

import (
	"meshplayground/internal/device"
	"meshplayground/ptx/ptxtree"
	"meshplayground/wasmhost/lanes"
)

// readBytes is about what a read of input takes, in flow.reads and when work counts it.
const readBytes = 56

// access follows a load, a store or an atomic. It has a row for each element of a vector.
func (f *flow) access(t *thread, o *operation, a *lanes.Access, rows []lanes.Row) {
	fr, lane, operands := t.frame(), t.index%lanes.Width, len(f.from)
	for i := range rows {
		if !rows[i].Mask.Has(lane) {
			continue
		}
		pointer := rows[i].Pointer[lane]
		memory := t.memoryAt(pointer)
		f.from = f.from[:operands]
		var v id
		if a.Kind == lanes.Store {
			f.from = append(f.from, fr.get(o.data[min(i, len(o.data)-1)]))
			v = f.derive(t, computed)
		} else {
			v = f.load(t, memory, pointer, a.Bytes)
		}
		if a.Kind == lanes.Load && lanes.IsShared(pointer) {
			f.markPrefetches(t)
		}
		if a.Kind >= lanes.Atomic {
			f.countAtomic(t, pointer)
		}
		if v != 0 && a.Kind >= lanes.Atomic {
			// An atomic is two steps, since its load has a role of its own.
			f.from = append(f.from[:0], v)
			v = f.step(t, fromAtomic)
		}
		// A result is work even if it is a constant.
		if v == 0 && t.block.isData(pointer) {
			v = f.step(t, computed)
		}
		if a.Kind != lanes.Load {
			f.set(memory, pointer, a.Bytes, v)
		}
		if i < len(o.results) {
			fr.set(o.results[i:i+1], v)
		}
	}
}

func (t *thread) memoryAt(pointer uint64) shadow {
	switch lanes.SpaceOf(pointer) {
	case ptxtree.Global:
		return t.block.global
	case ptxtree.Shared:
		return t.block.shared
	}
	return t.local
}

func (f *flow) load(t *thread, memory shadow, pointer uint64, bytes uint32) id {
	if f.takesTicket(t.block, pointer, bytes) {
		return f.step(t, joined)
	}
	r, isInput := computed, t.block.isData(pointer)
	for i := range uint64(bytes) {
		stored := memory.get(pointer + i)
		if stored == 0 {
			continue
		}
		f.from, isInput = append(f.from, stored), isInput && f.isOfOtherLaunch(stored, t.block)
		if by := f.at(stored); lanes.IsShared(pointer) && (int(by.thread) != t.index || by.ticket != t.block.ticket) {
			r = fromShared
		}
	}
	if isInput {
		v := f.step(t, input)
		f.reads = append(f.reads, read{v, pointer})
		f.bytes += readBytes
		return v
	}
	return f.derive(t, r)
}

// takesTicket begins a ticket, if the load is that of its arg from the ring.
func (f *flow) takesTicket(n *block, pointer uint64, bytes uint32) bool {
	runtime := f.warp.Block.Grid.Runtime
	if runtime == nil {
		return false
	}
	op, fetches := runtime.Ticket(device.Range{Address: pointer, Bytes: uint64(bytes)})
	if !fetches {
		return false
	}
	f.beginTicket(n, op, f.batch)
	return true
}

// hostRead notes that bytes are results. What a program prints is not.
func (f *flow) hostRead(c *context, r device.Range) {
	if c.runtime != nil && !c.runtime.Data.Holds(r.Address) && !c.runtime.Results.Holds(r.Address) {
		return
	}
	for i := range r.Bytes {
		f.deliver(c.global.get(r.Address + i))
	}
}

// hostWrote notes that they are input.
func (f *flow) hostWrote(c *context, r device.Range) {
	for i := range r.Bytes {
		f.set(c.global, r.Address+i, 1, 0)
	}
	if c.isData(r.Address) {
		f.batch++
	}
}
