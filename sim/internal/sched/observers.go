package sched

import (
	"meshplayground/internal/device"
	"meshplayground/sim/internal/memory"
	"meshplayground/wasmhost"
	"meshplayground/wasmhost/lanes"
)

// Observer is a tool that follows a run: the checker, the profiler or the debugger's recorder. An error from one ends the run.
type Observer interface {
	// These are for the host's calls. Awaited says that it has seen a grid to be over, and Observe is device.Checker's.
	Prepared(*Grid)
	Launching(*Grid)
	Awaited(*Grid)
	Retired(*Grid)
	Relabelled(*memory.Allocation, map[device.GridID][]device.Grant)
	Freed(*memory.Allocation)
	Copied(device.Copy)
	Observe(context int, how device.Access, bytes device.Range)

	// BlockStarted comes before a block's first step, and BlockEnded after the WarpEnded of its last warp.
	BlockStarted(*Block)
	WarpEnded(*Warp)
	BlockEnded(*Block)

	BeforeRegion(*Step) error
	// AfterRegion may read the step's rows of the log.
	AfterRegion(*Step) error
	// Met is called for the lanes of a warp collective that the scheduler carries out, while they are still among the warp's Waits.
	Met(w *Warp, site *lanes.Site, members lanes.Mask)
	// Arrived is for a barrier that counts threads. Released is for any, and its warps are still waiting.
	Arrived(w *Warp, barrier int)
	Released(Release)
	// Asynchronous is for a cp.async, a wait for some, or the use of an mbarrier.
	Asynchronous(*AsyncStep) error
	// Printing is called for each argument that a lane's vprintf reads.
	Printing(at Position, argument device.Range)
	// Crashed comes before a Stop of that kind.
	Crashed(Position)
}

// Step is some lanes' run of one region.
type Step struct {
	// Warp is nil between steps.
	Warp *Warp
	Group
	// Taken are the lanes that the warp lists neither as ready nor as waiting. A policy may run them in several steps, and Done have had theirs.
	Taken, Done lanes.Mask

	// The rest is for AfterRegion. The log has the region's rows once for each iteration of its loop.
	Iterations int
	Next       lanes.Next
	// Cleared says that an observer has cleared those rows, which no later one can then read.
	Cleared bool
	// Stale says that an observer has given a load an older value.
	Stale bool
}

// Release is a barrier that has all the warps it waits for.
type Release struct {
	Block   *Block
	Barrier int
	Waiters []*Warp
	// Time is when the last one came.
	Time int64
}

// Whole reports whether all of the block's living warps wait at it.
func (r Release) Whole() bool { return len(r.Waiters) == r.Block.liveWarps }

// EndsTask reports whether it is the barrier between the tasks of a persistent block.
func (r Release) EndsTask() bool { return r.Block.Grid.isTaskBarrier(r.Barrier) }

// Waited is for how long one of its warps has.
func (r Release) Waited(w *Warp) int64 { return r.Time - w.clock }

// Current returns the last step, which is still under way if an observer has ended the run in it.
func (s *Scheduler) Current() *Step { return &s.current }

// runLogged takes lanes through one region after another, so that the log can be read after each.
func (s *Scheduler) runLogged(w *Warp, t *timeSlice, g Group, stopAt uint32) (lanes.Next, error) {
	if w.polling == g {
		s.control.Effects, w.polling = lanes.Polled, Group{}
	}
	return wasmhost.Chain(s.control, g.Region, stopAt, func(region uint32) (lanes.Next, bool, error) {
		s.current.Warp, s.current.Taken, s.current.Done = w, g.Mask, 0
		next, err := s.policy.runRegion(s, w, Group{region, g.Mask}, t)
		if err == nil && g.Mask == lanes.All {
			next = s.passWarpBarrier(w, next)
		}
		if t.preempted && next&(lanes.Stop|lanes.Back) == 0 && s.control.Effects == lanes.Polled {
			w.polling = Group{next.Index(), g.Mask}
		}
		return next, !t.preempted, err
	})
}

// runObserved runs one region, and shows it to the observers.
func (s *Scheduler) runObserved(w *Warp, g Group) (lanes.Next, error) {
	step := &s.current
	step.Group = g
	for _, o := range s.Observers {
		if err := o.BeforeRegion(step); err != nil {
			return 0, err
		}
	}
	region, fuel := &w.Code().Regions[g.Region], s.control.Fuel
	next, err := w.run(g, 0)
	if err != nil {
		return next, err
	}
	step.Done |= g.Mask
	step.Iterations, step.Next, step.Cleared, step.Stale = int((fuel-s.control.Fuel)/region.Cost), next, false, false
	for _, o := range s.Observers {
		if err := o.AfterRegion(step); err != nil {
			return next, err
		}
	}
	for i := 0; !step.Cleared && i < step.Iterations*len(region.Accesses); i++ {
		s.Memory.Log[i].Clear()
	}
	if step.Stale {
		// Memory has news for this warp already, so it is not going round in vain.
		s.noteProgress(w)
	}
	return next, nil
}
