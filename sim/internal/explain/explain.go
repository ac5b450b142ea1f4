// Package explain puts into words what ends a simulated run, and where its threads are.
// It reads a stopped scheduler, changes nothing, and speaks in the program's vocabulary.
package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/sim/internal/sched"
	"meshplayground/wasmhost/lanes"
)

// Explainer words the findings of one scheduler.
type Explainer struct {
	Sched *sched.Scheduler
	Words *device.Vocabulary
	// Source gives the text of a source file. It may be nil.
	Source func(file string) string
	// StackBytes is what a recursive thread has been given.
	StackBytes int
}

// Finding explains a stop.
func (e *Explainer) Finding(stop *sched.Stop) *event.Finding {
	switch p := stop.At; stop.Kind {
	case sched.Crash:
		return e.crash(p)
	case sched.BadBarrier:
		args, lane := &p.Warp.Mem.Args, p.Warp.Live.First()
		return e.findingAt(p, event.Trap, "barrier %d for %d threads is illegal", args[sched.ArgBarrier][lane], args[sched.ArgThreads][lane]).
			WithHint("barriers are numbered 0 to 15, and count a multiple of 32 threads")
	case sched.OutsideMask:
		return e.findingAt(p, event.Divergence, "lanes take part in %s whose mask, 0x%08x, leaves them out", collectiveName(p.Site), p.Warp.Mem.Args[sched.ArgMembers][p.Mask.First()]).
			WithHint("the mask must name exactly the lanes that get here")
	case sched.SplitBarrier:
		return e.splitBarrier(p, stop.Other)
	case sched.MixedCollectives:
		return e.mixedCollectives(p, stop.Other)
	case sched.BadMetadata:
		return e.badMetadata(stop.At)
	case sched.BadTile:
		return e.badTile(p)
	case sched.Divergence:
		return e.divergence(stop.Block)
	case sched.BadSourceSize, sched.BadMBarrier:
		return e.badAsync(stop)
	case sched.Deadlock:
		return e.deadlock()
	}
	return e.badCall(stop)
}

// threads is a set of threads, to be put into words.
type threads map[*sched.Warp]lanes.Mask

func (e *Explainer) describe(t threads) string {
	warps := make([]*sched.Warp, 0, len(t))
	for w := range t {
		warps = append(warps, w)
	}
	slices.SortFunc(warps, func(a, b *sched.Warp) int {
		return cmp.Or(cmp.Compare(a.Block.Grid.ID, b.Block.Grid.ID), cmp.Compare(a.Block.Index, b.Block.Index), a.Index-b.Index)
	})
	var set []device.Lanes
	for _, w := range warps {
		set = append(set, w.Lanes(t[w]))
	}
	return e.Words.Threads(set)
}

// maxCallers is how much of a call stack a finding shows.
const maxCallers = 4

// Trace returns the user's lines that have led a lane to a place in a region, innermost first.
// The library's own functions have none. There is always at least one place.
func (e *Explainer) Trace(w *sched.Warp, lane int, region uint32, at event.Place) (places []event.Place) {
	add := func(p event.Place) {
		if len(places) == 1 && places[0].NeedsCaller() {
			places[0] = places[0].CalledFrom(p)
		} else if p.Line > 0 && (places == nil || !p.NeedsCaller()) && len(places) <= maxCallers && (places == nil || !p.SameLine(places[len(places)-1])) {
			places = append(places, p)
		}
	}
	add(at)
	for r := range e.Sched.Callers(w, lane, region) {
		add(r.Place)
	}
	if places == nil {
		return []event.Place{{File: w.Code().Module.File}}
	}
	places[0] = places[0].CalledFrom(w.Block.Grid.Place)
	return places
}

// findingAt starts a finding about lanes that stand at a site.
func (e *Explainer) findingAt(p sched.Position, kind event.Kind, format string, args ...any) *event.Finding {
	places := e.Trace(p.Warp, p.Mask.First(), p.Site.Region, p.Site.Place)
	f := event.Errorf(kind, places[0], format, args...)
	f.Threads = e.describe(threads{p.Warp: p.Mask})
	for _, caller := range places[1:] {
		if !caller.SameLine(p.Warp.Code().TaskLoop) {
			f.Related = append(f.Related, event.Related{Place: caller, Message: "called from here"})
		}
	}
	f.Related = append(f.Related, p.Warp.Block.Grid.Launched()...)
	return f
}

// SourceFrom returns the rest of the line at a place, or "".
func (e *Explainer) SourceFrom(at event.Place) string {
	if e.Source == nil {
		return ""
	}
	lines := strings.Split(e.Source(at.File), "\n")
	if at.Line < 1 || at.Line > len(lines) || at.Column < 1 || at.Column > len(lines[at.Line-1]) {
		return ""
	}
	return lines[at.Line-1][at.Column-1:]
}

// awaited says what a lane waits for that keeps reading an address.
func (e *Explainer) awaited(w *sched.Warp, lane int, address uint64) string {
	grid := w.Block.Grid
	if grid.Code.Sites[w.Mem.PolledAt[lane].Index()].Async != nil {
		return e.awaitedMBarrier(w, address)
	}
	if a := e.Sched.Memory.Find(grid.Context, address); a != nil && a.Awaited != nil {
		return a.Awaited(grid.Name, int64(address-a.Address))
	}
	for _, v := range grid.Code.Variables {
		switch {
		case address-v.Pointer >= v.Bytes:
		case grid.Runtime != nil && grid.Runtime.Awaited[v.Name] != "":
			return grid.Runtime.Awaited[v.Name]
		case v.Bytes <= 8 && address == v.Pointer:
			return fmt.Sprintf("a change in `%s`", v.SourceName())
		default:
			return fmt.Sprintf("a change at byte %d of `%s`", address-v.Pointer, v.SourceName())
		}
	}
	if a, ok := e.areaNear(w, lane, address); ok && address >= a.origin {
		return fmt.Sprintf("a change at byte %d of %s", address-a.origin, a.name)
	}
	return "a change in memory"
}
