package sched

import "slices"

// freeSMs returns a multiprocessor for each block of a persistent grid, and nil for any other grid.
// Each block has its own within its context, until there are more blocks than multiprocessors.
func (s *Scheduler) freeSMs(g *Grid) (sms []int) {
	if g.Runtime == nil {
		return nil
	}
	blocks := make([]int, max(s.limits.SMs, 1))
	for b := range s.Blocks() {
		if b.Grid.Runtime != nil && b.Grid.Context == g.Context {
			blocks[b.SM]++
		}
	}
	for range g.Blocks.Count() {
		sm := slices.Index(blocks, slices.Min(blocks))
		sms = append(sms, sm)
		blocks[sm]++
	}
	return sms
}

// Retire frees the slots of a persistent grid that is not running.
func (s *Scheduler) Retire(g *Grid) {
	for _, o := range s.Observers {
		o.Retired(g)
	}
	s.active = slices.DeleteFunc(s.active, func(other *Grid) bool { return other == g })
	s.parked = slices.DeleteFunc(s.parked, func(w *Warp) bool { return w.Block.Grid == g })
	for _, b := range g.reserved {
		s.freeSlot(b)
	}
}
