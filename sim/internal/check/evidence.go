package check

import (
	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/sim/internal/sched"
	"meshplayground/wasmhost/lanes"
)

// Evidence is the access of one side of a finding, for a debugger to find again. Its Pointer may be 0.
type Evidence struct {
	Warp    *Warp
	Lane    int
	Access  *lanes.Access
	Pointer uint64
}

// ID names its warp, unless it is the host's.
func (e Evidence) ID() (id sched.WarpID, isWarp bool) {
	b := e.Warp.block
	if b.grid == nil {
		return id, false
	}
	return sched.WarpID{Grid: b.grid.ID, Block: b.index, Warp: e.Warp.index}, true
}

// Party is a thread's access, in terms that outlast the checker's records.
type Party struct {
	IsHost bool
	Warp   sched.WarpID
	Lane   int
	// Task is the number of the one that a persistent block was running.
	Task   uint32
	Access *lanes.Access
}

// Party is for evidence that has just been given.
func (e Evidence) Party() Party {
	id, isWarp := e.ID()
	if !isWarp {
		return Party{IsHost: true}
	}
	return Party{Warp: id, Lane: e.Lane, Task: e.Warp.block.task, Access: e.Access}
}

func (c *Checker) tellRace(r *race, size uint64) {
	if c.options.Raced == nil {
		return
	}
	party := func(a *access, lane int) Party {
		id, isWarp := Evidence{Warp: a.warp}.ID()
		return Party{IsHost: !isWarp, Warp: id, Lane: lane, Task: a.task, Access: a.site.Access}
	}
	bytes := device.Range{Address: r.second.pointer - r.second.pointer%size, Bytes: size}
	c.options.Raced(bytes, party(r.first.access, r.first.lanes.First()), party(r.second.access, r.second.lane))
}

// witness hands over the evidence for a finding, which is the first side's first.
func (c *Checker) witness(f *event.Finding, sides ...Evidence) {
	if c.options.Found != nil {
		c.options.Found(f, sides)
	}
}
