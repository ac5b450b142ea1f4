package accesses

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"meshplayground/internal/event"
	"meshplayground/sim/internal/sched"
	"meshplayground/wasmhost/lanes"
)

// maxTickets is the most that are drawn together.
const maxTickets = 256

// launch is the record of a kernel's launch, or of the tickets that a program takes between two of the host's accesses to a view.
type launch struct {
	grid *sched.Grid
	// number counts from 1.
	number  int
	tickets []event.AccessTicket

	areas  []*area
	sites  map[site]*site
	blocks map[int64]*block
	count  int
	// The blocks from firstDropped on have been dropped for want of room. If even one is too many, the record is partial.
	firstDropped int64
	partial      bool
	// written has the global bytes of all blocks, dropped or not.
	written byteSet

	marks     []*mark
	marked    map[markKey]bool
	moreMarks bool
}

type block struct {
	accesses []access
	// newest has the index of each thread's last access.
	newest map[int32]int
}

func (r *Recorder) begin(g *sched.Grid) *launch {
	r.begun++
	l := &launch{grid: g, number: r.begun, sites: map[site]*site{}, blocks: map[int64]*block{}, firstDropped: math.MaxInt64, marked: map[markKey]bool{}}
	r.launches, r.open[g.ID] = append(r.launches, l), l
	// The newest two may be about to be found wrong.
	r.makeRoom(2)
	return l
}

func (l *launch) takes(block int64) bool { return block < l.firstDropped && !l.partial }

// add keeps whole blocks while it can, since the start of each of many blocks would show little.
func (l *launch) add(index int64, a access) {
	if l.count == event.MaxLaunchAccesses && l.takes(index) {
		last := max(index, slices.Max(slices.Collect(maps.Keys(l.blocks))))
		if last == 0 {
			l.firstDropped, l.partial = 1, true
			return
		}
		if dropped := l.blocks[last]; dropped != nil {
			l.count -= len(dropped.accesses)
		}
		l.firstDropped = last
		delete(l.blocks, last)
	}
	if !l.takes(index) {
		return
	}
	b := l.blocks[index]
	if b == nil {
		b = &block{newest: map[int32]int{}}
		l.blocks[index] = b
	}
	// A thread that waits in a loop would fill the record with one access.
	if i, known := b.newest[a.thread]; known && b.accesses[i] == a {
		return
	}
	b.newest[a.thread], b.accesses = len(b.accesses), append(b.accesses, a)
	l.count++
}

func (l *launch) siteOf(a *lanes.Access) *site {
	kinds := [...]string{lanes.Load: "read", lanes.Store: "write", lanes.Atomic: "atomic", lanes.Reduction: "atomic"}
	return l.siteAt(kinds[a.Kind], int64(a.Bytes), a.Place)
}

func (l *launch) siteAt(kind string, bytes int64, at event.Place) *site {
	at = at.CalledFrom(l.grid.Place)
	s := site{Access: kind, Bytes: bytes, File: cmp.Or(at.File, l.grid.Code.Module.File), Line: at.Line}
	if l.sites[s] == nil {
		l.sites[s] = new(s)
	}
	return l.sites[s]
}

// keptFirst is how many of a run's first launches are the last to make way for others. They tend to have its smallest inputs.
const keptFirst = 16

// makeRoom drops launches, but none of the newest spared, until the rest are within the limits. Those with marks go last.
func (r *Recorder) makeRoom(spared int) {
	for len(r.launches) > spared {
		older, total := r.launches[:len(r.launches)-spared], 0
		for _, l := range older {
			total += l.count
		}
		if total <= event.MaxAccesses && len(r.launches) <= event.MaxAccessLaunches {
			return
		}
		worth := func(l *launch) int {
			switch {
			case len(l.marks) > 0:
				return math.MaxInt - l.number
			case total > event.MaxAccesses && l.count > 0:
				return -l.count
			case l.number <= keptFirst:
				return math.MaxInt/2 - l.number
			}
			return l.number
		}
		least := slices.MinFunc(older, func(a, b *launch) int { return cmp.Or(cmp.Compare(worth(a), worth(b)), b.number-a.number) })
		least.blocks, least.count, least.firstDropped, least.written = nil, 0, 0, byteSet{full: true}
		r.launches = slices.DeleteFunc(r.launches, func(l *launch) bool { return l == least })
	}
}

const (
	pageBytes = 4096
	maxPages  = 1024
)

// byteSet is a set of addresses. Once it is full, it may lack some that were added.
type byteSet struct {
	pages map[uint64]*[pageBytes / 64]uint64
	full  bool
}

// add takes an aligned access, which lies within one word of the set.
func (s *byteSet) add(pointer uint64, bytes uint32) {
	page := s.pages[pointer/pageBytes]
	if page == nil {
		s.full = s.full || len(s.pages) == maxPages
		if s.full {
			return
		}
		if s.pages == nil {
			s.pages = map[uint64]*[pageBytes / 64]uint64{}
		}
		page = new([pageBytes / 64]uint64)
		s.pages[pointer/pageBytes] = page
	}
	page[pointer%pageBytes/64] |= (1<<bytes - 1) << (pointer % 64)
}

func (s *byteSet) hasAny(pointer, bytes uint64) bool {
	for at := pointer; at < pointer+bytes; at++ {
		if page := s.pages[at/pageBytes]; page != nil && page[at%pageBytes/64]>>(at%64)&1 != 0 {
			return true
		}
	}
	return false
}
