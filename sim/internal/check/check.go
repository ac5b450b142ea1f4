// Package check finds races, reads of unwritten memory, divisions by zero and accesses past exact edges.
// It observes the scheduler and hears of the host's accesses, and gives findings.
//
// Order is happens-before under the PTX memory model, with the host as one more thread.
// docs/check.md has the rules, and docs/architecture.md says how they are kept cheap.
package check

import (
	"math/rand/v2"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/sim/internal/memory"
	"meshplayground/sim/internal/sched"
	"meshplayground/wasmhost/lanes"
)

// Options say what to check.
type Options struct {
	Words *device.Vocabulary
	// Allowed reports whether a race at a place is meant.
	Allowed func(event.Place) bool
	// Strict makes every race an error.
	Strict bool
	// Skips, if set, tells the kernels that get no findings of their own. Their accesses still count for the others.
	Skips func(kernel string) bool
	// HostPlace is where the host's program is now.
	HostPlace func() event.Place
	// Source gives the text of a file, in which a debuggable kernel's race gets the line for its barrier. It may be nil.
	Source func(file string) string
	// Staleness is the chance that a strong load passes over a value that it need not see yet.
	Staleness float64
	Seed      uint64
	// Found, if set, hears of each finding as it is made, and again if a weightier case takes its place.
	Found func(*event.Finding, []Evidence)
	// Raced, if set, hears of every case of a race.
	Raced func(bytes device.Range, first, second Party)
}

// Checker follows one run. It is a sched.Observer, and clears the log.
type Checker struct {
	sched.Ignorer
	options Options
	words   *device.Vocabulary
	random  *rand.Rand
	memory  *memory.Memory
	log     []lanes.Row

	host    host
	streams map[device.Stream]*Warp
	grids   map[device.GridID]*grid
	kernels map[kernelKey]*kernel
	// responders are the grids that have a window for responses.
	responders []*grid
	// slots has the block in each of the scheduler's.
	slots []*Block
	// These are the states of warps and blocks that have ended, for new ones.
	spareWarps  []*warpState
	spareBlocks []*blockState
	// shadows are by context and ID.
	shadows [memory.Contexts][]*shadow
	pager   pager
	// branches counts those of a clock that have been given out.
	branches int64

	now tick
	// narrow says that some strong access has a scope below the system's.
	narrow bool
	// synchronises is for Synchronises, and running counts the grids that the host has launched and not seen to end.
	synchronises bool
	running      int
	// flushed is what came before the sequentially consistent fences that are wider than a block.
	flushed *clock
	many    *Block
	// joined is the last join, which the other lanes of a warp often need too.
	joined struct{ a, b, result *clock }

	// postponements counts the lists of postponed rows, and replayed is room for one of those rows.
	postponements uint64
	replayed      lanes.Row

	readers  readerPool
	findings findings
	// deferred are the strong accesses and fences of the step at hand, and waiters the warps of the barrier at hand.
	deferred []logged
	waiters  []*Warp
}

// logged is a row of the log.
type logged struct {
	site *site
	row  *lanes.Row
}

// New starts a check of the kernels that log into this memory.
func New(m *memory.Memory, o Options) *Checker {
	c := &Checker{
		options: o, words: o.Words, random: rand.New(rand.NewPCG(o.Seed, 0)), memory: m, log: m.Log, now: 1,
		streams: map[device.Stream]*Warp{}, grids: map[device.GridID]*grid{}, kernels: map[kernelKey]*kernel{}, branches: flushedBranch + 1, readers: readerPool{spare: spareReaders, short: shortList, newSpans: newSpans},
	}
	c.host.warp = c.newAgent()
	return c
}

// AfterRegion checks what a step has logged. An error is an *event.Finding that ends the run.
func (c *Checker) AfterRegion(step *sched.Step) (err error) {
	c.pager.trim()
	w := c.warpOf(step.Warp)
	if len(w.block.grid.Code.Regions[step.Region].Accesses) > 0 {
		sites := c.sitesOfStep(w, step)
		c.follow(w, step, sites)
		step.Stale, err = c.checkRows(w, sites, step.Iterations)
	}
	step.Cleared = true
	if step.Next&lanes.Stop == 0 {
		// The wasm carries out the usual collectives of a whole warp itself.
		c.noteExchange(w, step.Next.Index(), step.Mask, step.Mask)
	}
	return err
}

// checkRows checks and clears what a warp has logged in so many iterations of a region. It reports whether it gave a load an older value.
func (c *Checker) checkRows(w *Warp, sites []site, iterations int) (stale bool, err error) {
	c.deferred = c.deferred[:0]
	var deferred lanes.Mask
	// A traced region's last rows are of its blocks.
	accesses := len(sites)
	for accesses > 0 && sites[accesses-1].Kind == lanes.Passage {
		accesses--
	}
	for iteration := range iterations {
		rows := c.log[iteration*len(sites):][:len(sites)]
		for i := accesses; i < len(rows); i++ {
			rows[i].Clear()
		}
		for i := range rows[:accesses] {
			s, row := &sites[i], &rows[i]
			switch {
			case row.Mask == 0:
				continue
			case s.Strong() || s.Flag || w.signals(s, row.Mask):
				row.Expand()
				c.deferred, deferred = append(c.deferred, logged{s, row}), deferred|row.Mask
				c.synchronises = c.synchronises || s.Kind != lanes.Fence
				w.block.signalled = w.block.signalled || s.Kind != lanes.Load
				continue
			case s.Kind == lanes.Load || s.Kind == lanes.Store:
				err = c.weakRow(w, s, row)
			case s.Kind == lanes.ZeroDivisor:
				c.zeroDivisor(w, s, row.Mask)
			default:
				c.newVariable(w, s, row)
			}
			row.Clear()
			if err != nil {
				return false, err
			}
		}
	}
	if deferred != 0 {
		c.catchUp(w.block)
	}
	// What these see depends on their order, which is lane by lane.
	for lane := range deferred.Lanes() {
		for _, d := range c.deferred {
			if !d.row.Mask.Has(lane) {
				continue
			}
			d.row.Mask &^= 1 << lane
			older, err := c.synchronise(w, lane, d.site, d.row)
			stale = stale || older
			if err != nil && !d.site.skipped {
				return false, err
			}
		}
	}
	return stale, nil
}

func (c *Checker) tick() tick {
	c.now++
	return c.now
}
