package check

import (
	"slices"

	"meshplayground/internal/device"
	"meshplayground/sim/internal/memory"
	"meshplayground/sim/internal/sched"
)

// Retired frees the slots of a persistent grid that has ended for good. The records of its accesses stay.
func (c *Checker) Retired(retired *sched.Grid) {
	g := c.grids[retired.ID]
	for slot, b := range c.slots {
		if b != nil && b.grid == g {
			b.releaseShared()
			c.slots[slot] = nil
		}
	}
	c.responders = slices.DeleteFunc(c.responders, func(other *grid) bool { return other == g })
	delete(c.grids, g.ID)
}

// Relabelled gives an allocation its new zones, and grids their new grants. What is known of its bytes stays.
func (c *Checker) Relabelled(a *memory.Allocation, grants map[device.GridID][]device.Grant) {
	sh := c.shadowAt(a.Context, a.Address)
	*sh = *newShadow(a, sh.space)
	for id, given := range grants {
		c.grids[id].grants, c.grids[id].granted = given, nil
	}
}
