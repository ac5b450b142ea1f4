package check

import (
	"slices"

	"meshplayground/internal/event"
	"meshplayground/sim/internal/memory"
	"meshplayground/sim/internal/sched"
	"meshplayground/wasmhost/lanes"
)

// A routine is a function of a mesh's C library that is not inlined, such as snprintf. It has no lines, so each of
// the user's calls gets its own sites for the routine's accesses, and their findings are shown at that call.

// routineCall is a region of a routine, and the region that the user's call returns to.
type routineCall struct{ region, resume uint32 }

func isRoutine(r *lanes.Region) bool {
	return !r.InKernel && r.Place.File == "" && !slices.ContainsFunc(r.Accesses, func(a lanes.Access) bool { return a.Place.File != "" })
}

// sitesOfStep gives the sites of the region that lanes have just run.
func (c *Checker) sitesOfStep(w *Warp, step *sched.Step) []site {
	g := w.block.grid
	own := g.sitesOf(step.Region, c.options.Allowed)
	if g.Runtime == nil || !isRoutine(&g.program.Regions[step.Region]) {
		return own
	}
	key := routineCall{step.Region, c.usersCall(w, step)}
	if g.routineSites[key] == nil {
		caller := g.program.Regions[key.resume].Place
		sites := make([]site, len(own))
		for i := range own {
			sites[i] = site{Access: own[i].Access, caller: caller, allowed: c.options.Allowed(caller), skipped: g.skipped}
		}
		if g.routineSites == nil {
			g.routineSites = map[routineCall][]site{}
		}
		g.routineSites[key] = sites
	}
	return g.routineSites[key]
}

// usersCall goes by the step's first lane. That may have called or returned by now, so the search starts from where it goes next.
func (c *Checker) usersCall(w *Warp, step *sched.Step) (resume uint32) {
	lane, next, regions := step.Mask.First(), step.Next, w.block.grid.program.Regions
	if next == lanes.Split {
		next = w.mem.Next[lane]
	}
	resume = step.Region
	if next&lanes.Stop == 0 {
		resume = next.Index()
	}
	for frame := w.mem.Frame[lane]; isRoutine(&regions[resume]); {
		head := memory.At[lanes.FrameHead](c.memory, int64(frame))
		resume, frame = head.Return, head.Caller
	}
	return resume
}

// place is the site's own or, in a routine, that of the user's call.
func (s *site) place() event.Place {
	if s.caller.Line > 0 {
		return s.caller
	}
	return s.Place
}
