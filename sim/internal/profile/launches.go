package profile

import (
	"unsafe"

	"meshplayground/internal/device"
	"meshplayground/sim/internal/sched"
)

// beginLaunched takes a block of a CUDA launch, all of whose work is one ticket.
func (f *flow) beginLaunched(n *block) {
	f.beginTicket(n, 0, int(n.grid))
	n.arguments = f.add(value{role: joined}, nil)
}

// isOfOtherLaunch reports whether a value is input to a block because another launch has made it.
func (f *flow) isOfOtherLaunch(v id, n *block) bool {
	by := f.tickets[f.at(v).ticket]
	return n.runtime == nil && by != nil && by.grid != n.grid
}

// BlockEnded drops what only a launch's block could read.
func (p *Profiler) BlockEnded(b *sched.Block) {
	if p.flow == nil || b.Grid.Runtime != nil {
		return
	}
	key := blockKey{p.byKernel[b.Grid.Code], b.Grid.ID, int(b.Index)}
	n := p.flow.blocks[key]
	if n == nil {
		return
	}
	pages := len(n.shared)
	for i := range n.threads {
		pages += len(n.threads[i].local)
	}
	p.flow.bytes -= pages * pageBytes * int(unsafe.Sizeof(id(0)))
	delete(p.flow.blocks, key)
}

// Copied takes a CUDA program's copy: input if it goes to the device, and results if it comes back.
func (p *Profiler) Copied(copied device.Copy) {
	if p.flow == nil {
		return
	}
	f, c, bytes := p.flow, p.flow.contextOf(copied.Context), uint64(copied.Bytes)
	switch {
	case c.runtime != nil:
	case copied.To == 0:
		f.hostRead(c, device.Range{Address: copied.From, Bytes: bytes})
	case copied.From == 0:
		f.hostWrote(c, device.Range{Address: copied.To, Bytes: bytes})
	default:
		for i := range bytes {
			if copied.To > copied.From {
				// The two may overlap.
				i = bytes - 1 - i
			}
			f.set(c.global, copied.To+i, 1, c.global.get(copied.From+i))
		}
	}
}
