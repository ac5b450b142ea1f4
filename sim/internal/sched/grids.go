package sched

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/sim/internal/code"
	"meshplayground/sim/internal/memory"
	"meshplayground/wasmhost/lanes"
)

// Grid is a prepared launch.
type Grid struct {
	device.Grid
	ID      device.GridID
	Code    *code.Kernel
	Context int
	// reserved are the slots of a persistent grid, which it keeps between launches.
	reserved []*Block
	gridState
}

type gridState struct {
	launched bool
	// started counts the blocks of the launch that have begun, and live those of them that have not ended.
	started int64
	live    int
	// endedAt is the latest time at which one has ended.
	endedAt int64
	order   blockOrder
	seriesState
}

// Running reports whether any of its threads is left, or has yet to start.
func (g *Grid) Running() bool { return g.launched && (g.live > 0 || g.Waiting() > 0 || g.slot != nil) }

// Started counts the blocks that have begun.
func (g *Grid) Started() int64 { return g.started }

// Turn is how many blocks begin before the one of that index.
func (g *Grid) Turn(index int64) int64 { return g.order.rotate(index, g.Blocks.Count(), -1) }

// Waiting counts the blocks that have not.
func (g *Grid) Waiting() int64 { return g.Blocks.Count() - g.started }

// WarpCount is the number of warps in a block. The last may be short of lanes.
func (g *Grid) WarpCount() int { return int(g.Threads.Count()+lanes.Width-1) / lanes.Width }

// LoopLine is the line of a persistent kernel's loop over tasks. Until a thread has reached its barrier, that is taken to be where
// the kernel begins. Any other kernel has a line that is not in the source.
func (g *Grid) LoopLine() event.Place {
	switch {
	case g.Runtime == nil:
		return event.Place{Line: -1}
	case g.Code.TaskLoop.Line == 0:
		return g.Code.Regions[g.Code.Entry].Place
	}
	return g.Code.TaskLoop
}

func (g *Grid) isTaskBarrier(barrier int) bool {
	return g.Runtime != nil && g.Runtime.TaskBarrier == barrier
}

// Block is a resident slot, and the block of its grid that runs there now. When that ends, the grid's next takes its place.
type Block struct {
	// Slot is its index among the scheduler's Slots.
	Slot   int
	Grid   *Grid
	SM     int
	Shared memory.Extent
	Warps  []*Warp
	// extent holds the shared memory, and each warp's registers and stacks.
	extent memory.Extent
	blockState
}

// blockState is what each block starts afresh.
type blockState struct {
	// Index is the block's number in its grid.
	Index int64
	// liveWarps have threads left, and busyWarps have threads that do not wait for others of the block.
	liveWarps, busyWarps int
	barriers             [lanes.Barriers]barrier
	// pending has a bit for each barrier that a warp has come to.
	pending uint16
	// together says that its live warps are all about to run the same region, and that only one of them is queued.
	together bool
	// barriersPassed counts those of its task, as far as taskPatience.
	barriersPassed int
	// used says that a block has started in the slot. Unless one was sliced, wasm ran it all, and has left no other state.
	used, sliced bool
	// endedAt is the latest time at which one of its warps has ended.
	endedAt int64
	// changes counts the time slices that changed its shared memory.
	changes uint64
	cycle   cycleDetector
	// pendingCopies counts those of its lanes, and late are the arrivals that wait for some.
	pendingCopies int
	late          []lateArrival
	// Mismatch is the first meeting, of this task, for which threads came from different lines. It is nil or has two.
	Mismatch []Position
}

// Live reports whether it has threads left.
func (b *Block) Live() bool { return b.liveWarps > 0 }

// residents are the grids, and where their blocks are.
type residents struct {
	// grids has all, by ID. active are those that can still run.
	grids, active []*Grid
	// series are those whose blocks run one after another.
	series []*Grid
	// slots has nil for a free one.
	slots []*Block
	warps int
	// loads has what each multiprocessor holds, of grids that are not persistent.
	loads []load
	// localWindows counts those that the warps of sanitized kernels have been given.
	localWindows uint32
}

type load struct{ blocks, threads, shared int }

func (g *Grid) load() load {
	return load{1, g.WarpCount() * lanes.Width, int(g.Code.DeclaredSharedBytes)}
}

// Grids returns all that have been prepared, by ID.
func (s *Scheduler) Grids() []*Grid { return s.grids }

// Active returns the grids that have not ended for good.
func (s *Scheduler) Active() []*Grid { return s.active }

// Blocks yields the slots that are in use, in order.
func (s *Scheduler) Blocks() iter.Seq[*Block] {
	return func(yield func(*Block) bool) {
		for _, b := range s.slots {
			if b != nil && !yield(b) {
				return
			}
		}
	}
}

// Warps yields those of Blocks.
func (s *Scheduler) Warps() iter.Seq[*Warp] {
	return func(yield func(*Warp) bool) {
		for b := range s.Blocks() {
			for _, w := range b.Warps {
				if !yield(w) {
					return
				}
			}
		}
	}
}

// Add takes grids whose Grid, Code and Context are set, and reserves the slots of the persistent ones.
func (s *Scheduler) Add(grids []*Grid) error {
	var bytes int64
	for _, g := range grids {
		if g.Runtime != nil {
			bytes += g.Blocks.Count() * g.slotBytes()
		}
	}
	if err := s.Memory.Room(bytes); err != nil {
		return err
	}
	for _, g := range grids {
		sms := s.freeSMs(g)
		g.ID, s.logRows = device.GridID(len(s.grids)), max(s.logRows, g.Code.LogRows)
		s.grids, s.active = append(s.grids, g), append(s.active, g)
		for index, sm := range sms {
			b, err := s.takeSlot(g, sm)
			if err != nil {
				return err
			}
			b.Index, g.reserved = int64(index), append(g.reserved, b)
		}
		for _, o := range s.Observers {
			o.Prepared(g)
		}
	}
	return nil
}

// Launch starts as many of a grid's blocks as there is room for.
func (s *Scheduler) Launch(g *Grid) error {
	if g.Running() || g.launched && g.Runtime == nil {
		return fmt.Errorf("%s is launched while it runs", g.Name)
	}
	g.gridState = gridState{launched: true}
	for _, o := range s.Observers {
		o.Launching(g)
	}
	for _, b := range g.reserved {
		s.start(b, s.now)
	}
	return s.fillSlots(s.now)
}

// fillSlots starts waiting blocks wherever there is room, those of earlier grids first.
func (s *Scheduler) fillSlots(time int64) error {
	for _, g := range s.active {
		if err := s.beginSeries(g, time); err != nil {
			return err
		}
		for g.launched && g.Waiting() > 0 && g.slot == nil {
			sm := s.leastLoadedSM(g.load())
			if sm < 0 {
				break
			}
			b, err := s.takeSlot(g, sm)
			if _, full := errors.AsType[*device.OutOfMemory](err); full && g.live > 0 {
				break
			}
			if err != nil {
				return err
			}
			s.loads[sm].add(g.load(), 1)
			s.start(b, time)
		}
	}
	return nil
}

func (l *load) add(other load, times int) {
	*l = load{l.blocks + times*other.blocks, l.threads + times*other.threads, l.shared + times*other.shared}
}

// leastLoadedSM returns -1 if none has room for another block. An empty one takes any.
func (s *Scheduler) leastLoadedSM(block load) int {
	best := -1
	for sm, l := range s.loads {
		fits := l.blocks < s.limits.BlocksPerSM && l.threads+block.threads <= s.limits.ThreadsPerSM && l.shared+block.shared <= s.limits.SharedPerSM
		if (fits || l.blocks == 0) && (best < 0 || l.threads < s.loads[best].threads) {
			best = sm
		}
	}
	return best
}

// endBlock gives a block's slot to the next of its grid, or frees it.
func (s *Scheduler) endBlock(b *Block, time int64) error {
	g := b.Grid
	g.live--
	// Blocks that are alike must not be taken for one that goes round.
	if g.Runtime == nil {
		s.hang, time = hangDetector{}, b.endedAt
		g.endedAt = max(g.endedAt, time)
	}
	s.changed()
	for _, o := range s.Observers {
		o.BlockEnded(b)
	}
	switch {
	case g.Runtime != nil, g.slot != nil:
		return nil
	case g.Waiting() > 0:
		s.start(b, time)
		return nil
	}
	return s.vacate(b, time)
}

// vacate frees the slot of a block that has ended, and ends its grid if it was the last.
func (s *Scheduler) vacate(b *Block, time int64) error {
	g := b.Grid
	if g.live == 0 {
		// The host must not hear of the end before its time.
		s.now = max(s.now, g.endedAt)
		s.active = slices.DeleteFunc(s.active, func(other *Grid) bool { return other == g })
	}
	s.loads[b.SM].add(g.load(), -1)
	s.freeSlot(b)
	return s.fillSlots(time)
}
