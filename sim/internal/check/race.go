package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"meshplayground/internal/event"
	"meshplayground/wasmhost/lanes"
)

// race is two accesses that nothing orders, as they came in this run.
type race struct {
	first     reader
	second    touch
	sameValue bool
	// exchanged says that the first is a read whose value has gone into a shuffle with the second's lane.
	exchanged bool
	// ofFlags says that both look like a flag's accesses, which do not race unless they are a seqlock's data after all.
	ofFlags bool
	// unfenced says that a fence on the second side is all that a CUDA kernel lacks.
	unfenced bool
	flaw     flaw
	// sighting is of a flag that the first's block wrote afterwards, by the second or else its block.
	sighting sighting
	// acquired says that the thread which made the sighting is ordered after the first access.
	acquired bool
	count    int
}

// party is one side of a race.
type party struct {
	*access
	lane int
}

func (p party) isHost() bool { return p.warp.block.grid == nil }

func (p party) kind() string {
	return [...]string{lanes.Load: "read", lanes.Store: "write", lanes.Atomic: "atomic", lanes.Reduction: "atomic"}[p.site.Kind]
}

func (p party) verb() string {
	return cmp.Or(p.asyncVerb(), map[string]string{"read": "reads", "write": "writes", "atomic": "atomically updates"}[p.kind()])
}

func (p party) side() event.Side {
	if p.isHost() {
		return event.Side{Access: p.kind(), Host: true}
	}
	g := p.warp.block.grid
	return event.Side{
		Shape: g.Shape(), Access: p.kind(), Program: g.Name, System: g.Instance, Node: int(p.warp.block.index), Warp: p.warp.index, Lane: p.lane,
		Ticket: p.task, Nodes: int(g.Blocks.Count()), Warps: g.WarpCount(),
	}
}

func (r *race) isPeek() bool { return (r.first.traits|r.second.traits)&peeks != 0 }

// weight puts errors above warnings, and then far threads above near ones, since their cure serves for both.
// Last comes a store that meets itself, as in x += t, which no barrier cures.
func (r *race) weight() int {
	weight, a, b, seen := 0, r.first.warp, r.second.warp, r.sighting
	farFromFlag := a.block != b.block && seen.read != nil && (seen.version.write.warp != a || seen.read.warp != b)
	isError, collides := !r.sameValue && !r.exchanged && !r.unfenced && !r.isPeek(), r.first.site == r.second.site
	for _, holds := range [...]bool{isError, r.first.time == unfinished, r.flaw != unguarded, a.block != b.block, a != b, farFromFlag, r.farFromOwner(), collides} {
		weight *= 2
		if holds {
			weight++
		}
	}
	return weight
}

// isTableLookup reports whether it is between the host and a volatile read of a device.Zone that is a Table.
func (r *race) isTableLookup() bool {
	expected := func(a *access) bool {
		return party{access: a}.isHost() || a.site.Kind == lanes.Load && a.site.Order&lanes.Volatile != 0
	}
	named := r.second.zone.named
	return named != nil && named.Table && expected(r.first.access) && expected(r.second.access)
}

func (c *Checker) reportRace(r *race) {
	if r.isTableLookup() {
		return
	}
	// A wide access meets the other in each of its cells, and counts once.
	size := uint64(min(r.first.site.Bytes, r.second.site.Bytes))
	count := r.count
	if r.second.pointer%size != 0 {
		count = 0
	}
	c.tellRace(r, size)
	c.report(siteKey{r.first.site, r.second.site, r.weight()}, count, func() (*event.Finding, []Evidence) { return c.wordRace(r, size) })
}

func (c *Checker) wordRace(r *race, size uint64) (*event.Finding, []Evidence) {
	here, there := party{r.second.access, r.second.lane}, party{r.first.access, r.first.lanes.First()}
	if here.isHost() && here.site.Place.Line == 0 {
		here, there = there, here
	}
	memory := c.where(r.second.zone, r.second.pointer-r.second.pointer%size, size)
	f := event.Errorf(event.Race, placeOf(here.warp, here.site), "race on %s", memory)
	f.Threads = fmt.Sprintf("%s %s here", c.who(here.warp, here.lane, here.task), here.verb())
	if here.asyncVerb() != "" {
		f.Threads = strings.TrimSuffix(f.Threads, "here") + "it here"
	}
	f.Conflict = &event.Conflict{Memory: memory, Sides: [2]event.Side{here.side(), there.side()}}
	for i, p := range [...]party{here, there} {
		f.Conflict.Sides[i].Copy = p.isHost() && p.warp != c.host.warp
	}
	f.Related = []event.Related{{
		Place:   placeOf(there.warp, there.site),
		Message: fmt.Sprintf("%s %s the same bytes, and nothing orders the two", c.who(there.warp, there.lane, there.task), there.verb()),
	}}
	flag, notes := c.flagAdvice(r)
	if r.unfenced {
		notes = nil
	}
	f.Related = slices.Concat(f.Related, notes, c.callsOf(here, there), slices.Compact(append(here.warp.block.launched(), there.warp.block.launched()...)))
	f.Hint = c.specialAdvice(r)
	if f.Hint == "" {
		f.Hint = cmp.Or(flag, c.orderAdvice(r))
	}
	c.explainAsync(r, f)

	if r.flaw != unguarded {
		f.Related = slices.DeleteFunc(f.Related, func(note event.Related) bool { return slices.Contains(notes, note) })
		c.explainSeqlock(r, f)
	}

	switch {
	case r.isPeek() && c.options.Strict:
	case r.isPeek():
		c.soften(f, "a look at another program's memory may find old and new values mixed")
	case r.unfenced:
		c.explainUnfenced(r, f)
	case r.exchanged:
		f.Message += exchangedMessage
		c.soften(f, fmt.Sprintf(exchangedHint, c.words.Calls.WarpBarrier))
	case r.sameValue:
		f.Message += ", where both write the same value"
		c.soften(f, c.words.Hints.SameValue)
	}
	return f, []Evidence{{here.warp, here.lane, here.site.Access, r.second.pointer}, {there.warp, there.lane, there.site.Access, r.second.pointer}}
}

// soften makes a warning of a race that is often meant. A strict check keeps it an error, which no comment silences.
func (c *Checker) soften(f *event.Finding, hint string) {
	f.Hint = hint
	if !c.options.Strict {
		f.Severity, f.Hint = event.Warning, hint+`; if that is meant, put the comment "check: allow race" on the line`
	}
}
