package explain

import (
	"cmp"
	"fmt"
	"slices"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/sim/internal/sched"
	"meshplayground/wasmhost/lanes"
)

// activity is what threads are doing. The more telling come first.
type activity uint8

const (
	polling activity = iota
	looping
	working
	atCollective
	atBarrier
	// returned threads have left the task, and wait in the loop over tasks.
	returned
)

// spot is threads that do the same at one line.
type spot struct {
	activity activity
	place    event.Place
	// what is what they wait for, or wait at.
	what string
	// matrix says that this is a matrix instruction.
	matrix  bool
	threads threads
}

func (sp *spot) String() string {
	return [...]string{
		polling:      "threads wait here for " + sp.what,
		looping:      "threads go round a loop here",
		working:      "threads are here",
		atCollective: "threads wait here for the rest of their warp, at " + sp.what,
		atBarrier:    "threads wait here at a barrier",
		returned:     "threads have returned from the task",
	}[sp.activity]
}

// survey gathers spots.
type survey struct {
	*Explainer
	spots []*spot
	// stuck says that threads which can run only go round in circles.
	stuck bool
}

func (v *survey) add(w *sched.Warp, mask lanes.Mask, sp spot) {
	if w.Block.Grid.Runtime != nil && sp.place.SameLine(w.Code().TaskLoop) {
		sp.activity, sp.what = returned, ""
	}
	i := slices.IndexFunc(v.spots, func(known *spot) bool {
		// A helper's one line often waits for several mbarriers, and any of their counts may be the wrong one.
		return known.activity == sp.activity && known.place.SameLine(sp.place) && (known.what == sp.what || sp.activity == polling && !sp.awaitsMBarrier())
	})
	if i < 0 {
		sp.threads = threads{}
		i, v.spots = len(v.spots), append(v.spots, &sp)
	}
	v.spots[i].threads[w] |= mask
}

func (v *survey) addWarp(w *sched.Warp) {
	e, k := v.Explainer, w.Code()
	v.addFailedTests(w)
	for _, g := range w.Ready {
		sp := spot{activity: working, place: e.Trace(w, g.Mask.First(), g.Region, k.Regions[g.Region].Place)[0]}
		if v.stuck || w.Parked() {
			sp.activity = looping
			for lane := range g.Mask.Lanes() {
				if polled := w.Mem.PolledAt[lane]; polled != 0 {
					poll := spot{activity: polling, place: k.Sites[polled.Index()].Place, what: e.awaited(w, lane, w.Mem.Polled[lane])}
					if poll.place.Line == 0 {
						poll.place = sp.place
					}
					if poll.place.SameLine(sp.place) {
						sp = spot{}
					}
					v.add(w, g.Mask, poll)
					break
				}
			}
		}
		if sp.place.File != "" {
			v.add(w, g.Mask, sp)
		}
	}
	for _, wt := range w.Waits {
		sp := spot{activity: working, place: e.Trace(w, wt.Mask.First(), wt.Site.Region, wt.Site.Place)[0]}
		switch wt.Site.Kind {
		case lanes.Barrier:
			sp.activity = atBarrier
		case lanes.Collective:
			sp.activity, sp.what, sp.matrix = atCollective, collectiveName(wt.Site), wt.Site.Matrix != nil
		}
		v.add(w, wt.Mask, sp)
	}
}

func collectiveName(site *lanes.Site) string {
	if site.Matrix != nil {
		return "`" + site.Matrix.Name + "`"
	}
	return map[string]string{"shfl": "a shuffle", "vote": "a vote", "match": "a match", "redux": "a warp reduction", "bar": "a warp barrier"}[site.Op]
}

// look lists where the threads of these blocks are, leaving out the blocks that wait for a task.
func (e *Explainer) look(blocks []*sched.Block, stuck bool) []*spot {
	all := survey{Explainer: e, stuck: stuck}
	for _, b := range blocks {
		one := survey{Explainer: e, stuck: stuck}
		for _, w := range b.Warps {
			one.addWarp(w)
		}
		if slices.ContainsFunc(one.spots, func(sp *spot) bool { return sp.activity != returned }) {
			for _, w := range b.Warps {
				all.addWarp(w)
			}
		}
	}
	slices.SortStableFunc(all.spots, func(a, b *spot) int { return cmp.Compare(a.activity, b.activity) })
	return all.spots
}

// liveBlocks returns those of one grid, or of all if that is nil.
func (e *Explainer) liveBlocks(of *sched.Grid) (blocks []*sched.Block) {
	for b := range e.Sched.Blocks() {
		if b.Live() && (of == nil || b.Grid == of) {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// maxSpots keeps a finding readable when threads are all over a program.
const maxSpots = 12

func (e *Explainer) related(spots []*spot) (related []event.Related) {
	for _, sp := range spots[:min(len(spots), maxSpots)] {
		related = append(related, event.Related{Message: sp.String(), Place: sp.place, Threads: e.describe(sp.threads)})
	}
	return related
}

// Where says where the threads of one grid are, or of all if that is nil.
func (e *Explainer) Where(of *sched.Grid) []event.Related {
	return e.related(e.look(e.liveBlocks(of), false))
}

// findingOf starts a finding at the first spot, with the others as related places.
func (e *Explainer) findingOf(spots []*spot, kind event.Kind, format string, args ...any) *event.Finding {
	f := event.Errorf(kind, spots[0].place, format, args...)
	f.Threads, f.Related = e.describe(spots[0].threads), e.related(spots[1:])
	for _, g := range e.Sched.Active() {
		for w := range spots[0].threads {
			if w.Block.Grid == g {
				f.Related = append(f.Related, g.Launched()...)
				break
			}
		}
	}
	return f
}

func (e *Explainer) deadlock() *event.Finding {
	spots := e.look(e.liveBlocks(nil), true)
	if len(spots) == 0 {
		return event.Errorf(event.Deadlock, event.Place{}, "no thread can go on: none is in a task").WithHint("%s", e.Words.Hints.NoTask)
	}
	hint := "nothing that the loop reads will change: check its condition, and that the threads which should end it are running"
	if spots[0].activity == polling {
		hint = e.Words.Hints.Unprovided
	}
	if spots[0].awaitsMBarrier() {
		hint = mbarrierHint
	}
	f := e.findingOf(spots, event.Deadlock, "no thread can go on: %v", spots[0]).WithHint("%s", hint)
	for _, g := range e.Sched.Active() {
		if g.Running() && g.Waiting() > 0 {
			f.Message += fmt.Sprintf("; %s of `%s` cannot start until others end and make room", device.Count(g.Waiting(), e.Words.Block), g.Name)
			f.Hint = "a block must not wait for one that may not have started: split the kernel in two launches, " +
				"number the blocks as they start with an atomic counter, or launch cooperatively no more blocks than fit"
		}
	}
	return f
}

// divergence explains a block in which threads wait for others that will never come.
func (e *Explainer) divergence(b *sched.Block) *event.Finding {
	block, all := e.Words.Block, e.look([]*sched.Block{b}, true)
	// Threads that spin are a consequence here, and so come last.
	first := slices.IndexFunc(all, func(sp *spot) bool { return sp.activity >= atCollective })
	spots := slices.Concat(all[max(first, 0):], all[:max(first, 0)])
	if len(spots) == 0 {
		return event.Errorf(event.Divergence, b.Grid.Code.TaskLoop, "threads of one %[1]s wait at different barriers of the %[1]s loop", block)
	}
	var f *event.Finding
	if spots[0].activity == atCollective {
		f = e.findingOf(spots, event.Divergence, "only part of a warp reaches %s", spots[0].what).
			WithHint("every lane of its mask must get here: move it out of the branch or loop, and let spare lanes pass a neutral value")
		if spots[0].matrix {
			f.Hint = partialMatrixHint
		}
	} else {
		f = e.findingOf(spots, event.Divergence, "only part of a %s reaches a barrier", block).
			WithHint("%s", e.Words.Hints.PartialBarrier)
	}
	earlier := "earlier, threads waited here"
	if b.Grid.Runtime != nil {
		earlier = "earlier in the task, threads waited here"
	}
	for i, p := range b.Mismatch {
		f.Related = append(f.Related, event.Related{
			Message: [...]string{earlier, "and were met by threads from here, which may be where they fell out of step"}[i],
			Place:   p.Site.Place, Threads: e.describe(threads{p.Warp: p.Mask}),
		})
	}
	return f
}

// splitBarrier is about one warp at two instructions, of which one is an aligned barrier.
func (e *Explainer) splitBarrier(a, b sched.Position) *event.Finding {
	f := e.findingAt(a, event.Divergence, "a warp reaches an aligned barrier by two different instructions, which can hang a GPU").
		WithHint("%s", e.Words.Hints.AlignedBarrier)
	other := event.Related{Message: "the others are here", Place: b.Site.Place, Threads: e.describe(threads{b.Warp: b.Mask})}
	if a.Site.Place.SameLine(b.Site.Place) {
		f.Severity, other.Message = event.Warning, "the others are at a copy that the compiler made"
	}
	f.Related = append(f.Related, other)
	return f
}
