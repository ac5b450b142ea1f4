package check

import (
	"meshplayground/internal/event"
	"meshplayground/wasmhost/lanes"
)

// site is an instruction of one kernel, or a line of the host.
type site struct {
	*lanes.Access
	// caller is set for an access in a routine.
	caller event.Place
	// allowed says that its races are meant.
	allowed bool
	// skipped says that its kernel is left unchecked.
	skipped bool
	// isCopy says that it is a stream's copy or memset, whose values are not kept.
	isCopy bool
	// opensSeqlock says that a thread has compared the value that it loaded here with a second one.
	opensSeqlock bool
	// waits says that one has repeated such a second load with no read in between, so that it is no seqlock's.
	waits bool
	// last is its newest access, which the next may share.
	last *access
	// lent are those that spans of quiet blocks borrow, newest first.
	lent []*access
	// These note that it has touched the program's shared bytes, and the runtime's. One that does both has a negative index.
	inProgram   bool
	inRuntime   uint64
	runtimeLane int
	// sharedZone is the Block.numberOf the zone that it last touched.
	sharedZone int
	// step is set where threads are followed, and then region and row say where it is.
	step   *step
	region uint32
	row    int
}

func (k *kernel) sitesOf(region uint32, allowed func(event.Place) bool) []site {
	accesses := k.program.Regions[region].Accesses
	if len(k.sites[region]) != len(accesses) {
		k.sites[region] = make([]site, len(accesses))
		for i := range accesses {
			k.sites[region][i] = site{Access: &accesses[i], allowed: allowed(accesses[i].Place.CalledFrom(k.launch)), skipped: k.skipped}
		}
	}
	return k.sites[region]
}

// access is a warp at a site at one tick. All the lanes and words that it involves share it.
type access struct {
	site    *site
	warp    *Warp
	time    tick
	section *section
	fenced  *fenceTimes
	visit   *visit
	task    uint32
	traits  traits
}

// traits decide what an access conflicts with. One access can stand for an earlier one only if theirs are the same.
type traits uint8

const (
	writes traits = 1 << iota
	// strong accesses are atomic, or volatile and used as a flag.
	strong
	// peeks is a read of another grid's zone, which may be meant to race.
	peeks
	meant
	sectioned
	// copying is a side of a cp.async.
	copying
)

func (a *access) is(t traits) bool { return a.traits&t != 0 }

// accessAt returns the access that a warp is making.
func (w *Warp) accessAt(s *site, t traits, in *section) *access {
	if in != nil {
		t |= sectioned
		in.hasReads = true
	}
	return w.accessOf(s, w.time, t, in, s.visit())
}

// accessOf takes a visit that has no call unless the site is followed.
func (w *Warp) accessOf(s *site, time tick, t traits, in *section, v visit) *access {
	if s.allowed {
		t |= meant
	}
	if a := s.last; a != nil && a.warp == w && a.time == time && a.traits == t && a.section == in && (a.visit == nil || a.visit.when == v.when) {
		return a
	}
	if v.call == nil {
		s.last = new(access)
	} else {
		both := &struct {
			access
			own visit
		}{own: v}
		s.last, both.visit = &both.access, &both.own
	}
	a := s.last
	a.site, a.warp, a.time, a.section, a.fenced, a.task, a.traits = s, w, time, in, w.lastFences, w.block.task, t
	return a
}

// touch is one lane's access to one cell.
type touch struct {
	*access
	lane    int
	zone    *zone
	pointer uint64
	// value is what a write leaves in the cell.
	value uint32
}

// mutuallyAtomic is what PTX calls morally strong, but two volatile writes are never both flags.
func mutuallyAtomic(a, b *access) bool {
	return a.traits&b.traits&strong != 0 && a.site.Bytes == b.site.Bytes &&
		min(a.site.Scope, b.site.Scope) >= distance(a.warp.block, b.warp.block) &&
		(a.traits&b.traits&writes == 0 || a.site.Strong() || b.site.Strong())
}

// against checks a touch against earlier accesses, where one of the two writes.
func (c *Checker) against(t *touch, earlier reader, sameValue bool) {
	mask := t.warp.unseen(t.lane, earlier.warp, earlier.time, earlier.lanes)
	if mask == 0 || (t.traits|earlier.traits)&meant != 0 || isSkipped(t.access, earlier.access) {
		return
	}
	if pollsVolatile(t.access, earlier.access) || pollsVolatile(earlier.access, t.access) || t.leavesWithItsWarp(earlier.access) {
		return
	}
	inSection, ofFlags := (t.traits|earlier.traits)&sectioned != 0, mutuallyAtomic(t.access, earlier.access)
	if ofFlags && !inSection {
		return
	}
	r := race{second: *t, first: reader{access: earlier.access, lanes: mask}, sameValue: sameValue, ofFlags: ofFlags}
	if rest := mask &^ t.exchanged(earlier.access); rest != 0 {
		mask, r.first.lanes = rest, rest
	} else {
		r.exchanged = true
	}
	r.count, r.unfenced = mask.Count()*(1+int(earlier.others)), t.lacksOnlyAFence(r.first)
	// In a lock, the other threads of the block see only each other's attempts.
	for _, seen := range [...]sighting{t.warp.block.sighting, t.warp.pattern(t.lane).sighting} {
		if seen.follows(earlier.access) && seen.read.task == t.task {
			r.sighting, r.acquired = seen, seen.read.warp.unseen(seen.lane, earlier.warp, earlier.time, mask) == 0
		}
	}
	if inSection {
		c.raceInSection(&r)
	} else {
		c.reportRace(&r)
		c.findings.noteRace(&r)
	}
}
