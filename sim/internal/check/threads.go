package check

import (
	"cmp"
	"slices"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/ptx/ptxtree"
	"meshplayground/sim/internal/code"
	"meshplayground/sim/internal/sched"
	"meshplayground/wasmhost/lanes"
)

// kernel is the code of some grids in one context.
type kernel struct {
	program *lanes.Program
	// sites has those of each region that has run.
	sites        [][]site
	routineSites map[routineCall][]site
	asyncSites   map[asyncSiteKey]*site
	skipped      bool
	launch       event.Place
}

type kernelKey struct {
	code    *code.Kernel
	context int
	// launch is set for a library's code, whose findings are at that line, and so are kept apart for each.
	launch event.Place
}

type grid struct {
	// Only what never changes may be read of it, since a debugger's replay makes a copy.
	*sched.Grid
	*kernel
	// branch leads to its blocks' part of a clock.
	branch []int
	// grants are the latest that it has been given, and granted its zones of that allocation.
	grants  []device.Grant
	granted []zone
	// known is what its blocks know at their start. learned is what the ended ones knew of other branches, and endedAt when the last did.
	known, learned *clock
	endedAt        tick
}

// Block is a block of threads, or the host. The records of its accesses outlive its state.
type Block struct {
	// grid is nil for the host and for a stream.
	grid  *grid
	index int64
	// path leads to its part of a clock.
	path []int
	// signalled says that a thread has made a fence or a strong write.
	signalled bool
	// blockState is nil once it has ended for good.
	*blockState
}

// launched is the note about its grid's launch, if there is one.
func (b *Block) launched() []event.Related {
	if b.grid == nil {
		return nil
	}
	return b.grid.Launched()
}

type blockState struct {
	warps  []*Warp
	shared []zone
	// postponed are reads of those that their lines do not have yet.
	postponed postponedRows
	// task is the number of the one that a persistent block runs.
	task uint32

	// synced is the tick of its last whole barrier, and exited what its ended warps knew.
	synced   tick
	exited   *clock
	barriers [16]*clock
	// flushed is what came before its sequentially consistent fences.
	flushed *clock
	// sighting is the last time that one of its threads saw another's flag.
	sighting sighting
	// heard is what its threads had read of others' releases, with no fence to acquire it, before its last barrier.
	heard message
	// mbarriers are by their addresses.
	mbarriers map[uint64]*mbarrier
	// trails is nil until a thread is followed, and spareTrails is room for it.
	trails, spareTrails *blockTrails
}

// Warp is 32 threads. They share a tick, and mostly one clock.
type Warp struct {
	block *Block
	// Its part of its block's clock is at index+aside. Only a copier has an aside.
	index, aside int
	// later is readerPool's, while it cleans a list.
	later lanes.Mask
	// warpState is nil once its block has ended for good.
	*warpState
}

type warpState struct {
	// mem is at the address registers.
	mem       *lanes.Warp
	registers int64

	// time is the tick of its present accesses, and synced that of its last warp barrier.
	time, synced tick
	clocks       [lanes.Width]*clock
	// apart says that the clocks may differ.
	apart bool
	// active says that it has done more since its launch than read.
	active bool

	// patterns is nil until a lane makes a strong access or a fence.
	patterns *[lanes.Width]pattern
	// fenced are the lanes whose last strong operation was a fence, and signalsLeft how many more volatile writes count as flags.
	fenced      lanes.Mask
	signalsLeft int
	// lastFences are those of any of its lanes, or of a warp that it has met at a barrier.
	lastFences *fenceTimes
	// exchanges has, by the region that follows each, the shuffles and votes that its lanes have made.
	exchanges map[uint32][]exchange
	// inSection are the lanes that have a section.
	inSection lanes.Mask
	sections  [lanes.Width]*section
	// written has a 1 for each byte of its stacks that holds a value.
	written []byte
	// carried has the lanes in which each load that only copies has last found nothing written.
	carried map[*ptxtree.Reg]lanes.Mask
	// copier is nil until a lane uses cp.async.
	copier *copier
	// hasHeard says that a lane has heard of a release since the last barrier.
	hasHeard bool
}

func (w *Warp) pattern(lane int) *pattern {
	if w.patterns == nil {
		w.patterns = new([lanes.Width]pattern)
	}
	return &w.patterns[lane]
}

func (c *Checker) warpOf(w *sched.Warp) *Warp { return c.slots[w.Block.Slot].warps[w.Index] }

// Prepared takes a grid that is about to be launched for the first time.
func (c *Checker) Prepared(prepared *sched.Grid) {
	key := kernelKey{code: prepared.Code, context: prepared.Context}
	if prepared.Code.NeedsCaller {
		key.launch = prepared.Place
	}
	if c.kernels[key] == nil {
		c.kernels[key] = &kernel{program: key.code.Program, sites: make([][]site, len(key.code.Regions)), skipped: c.options.Skips != nil && c.options.Skips(prepared.Name), launch: key.launch}
		c.narrow = c.narrow || hasNarrowScope(key.code.Program)
		c.explain(key.code)
	}
	stream := c.agentOf(prepared.Stream).block.path
	g := &grid{Grid: prepared, kernel: c.kernels[key], branch: stream[:len(stream)-1], grants: prepared.Grants}
	if g.Stream == 0 {
		// The host's own grids may run side by side.
		g.branch = c.newBranch()
	}
	c.grids[g.ID] = g
	if g.Runtime != nil && g.Runtime.Response.Window.Bytes > 0 {
		c.responders = append(c.responders, g)
	}
}

func hasNarrowScope(p *lanes.Program) bool {
	return slices.ContainsFunc(p.Regions, func(r lanes.Region) bool {
		return slices.ContainsFunc(r.Accesses, func(a lanes.Access) bool { return a.Strong() && a.Scope != lanes.SystemScope })
	})
}

// Launching puts a grid after all that its stream has done.
func (c *Checker) Launching(launched *sched.Grid) {
	g := c.grids[launched.ID]
	g.known = c.Mark(g.Stream).(*clock)
	c.pager.work++
	c.running++
	c.synchronises = c.synchronises || c.running > 1
}

// Awaited says that a grid has been seen to be over, which puts its stream after all that it did.
func (c *Checker) Awaited(ended *sched.Grid) {
	g := c.grids[ended.ID]
	if g == nil {
		return
	}
	agent := c.agentOf(g.Stream)
	agent.clocks[0] = join(agent.clocks[0], g.learned).raise(g.endedAt, g.branch...)
	if g.Runtime == nil {
		// Only the records of its accesses need it now.
		agent.time, g.known, g.learned = c.tick(), nil, nil
		c.running--
		delete(c.grids, g.ID)
	}
}

// BlockStarted gives a slot a new block. A persistent one that is launched again stays the same.
func (c *Checker) BlockStarted(started *sched.Block) {
	if started.Slot >= len(c.slots) {
		c.slots = append(c.slots, make([]*Block, started.Slot+1-len(c.slots))...)
	}
	b, g := c.slots[started.Slot], c.grids[started.Grid.ID]
	if b == nil {
		b = &Block{grid: g, index: started.Index, path: pathOf(g.branch, started.Index), blockState: c.takeBlockState()}
		warps := make([]Warp, len(started.Warps))
		for i := range warps {
			warps[i] = Warp{block: b, index: i, warpState: c.takeWarpState()}
			b.warps = append(b.warps, &warps[i])
		}
		c.slots[started.Slot] = b
	}
	b.releaseShared()
	b.shared, b.exited, b.barriers = g.sharedZones(&c.pager), nil, [16]*clock{}
	now := c.tick()
	for i, w := range b.warps {
		*w.warpState = warpState{mem: started.Warps[i].Mem, registers: started.Warps[i].Registers.Start, time: now, apart: true}
		w.learnAll(g.known)
	}
}

// takeBlockState returns an empty one, with the room of one that has ended.
func (c *Checker) takeBlockState() *blockState {
	last := len(c.spareBlocks) - 1
	if last < 0 {
		return &blockState{}
	}
	state := c.spareBlocks[last]
	c.spareBlocks, *state = c.spareBlocks[:last], blockState{warps: state.warps[:0], postponed: state.postponed, spareTrails: cmp.Or(state.trails, state.spareTrails)}
	return state
}

func (c *Checker) takeWarpState() *warpState {
	last := len(c.spareWarps) - 1
	if last < 0 {
		return &warpState{}
	}
	state := c.spareWarps[last]
	c.spareWarps = c.spareWarps[:last]
	return state
}

// WarpEnded adds what a warp knew to its block's. The block's next barrier, or its grid's end, covers what it did itself.
func (c *Checker) WarpEnded(ended *sched.Warp) {
	w := c.warpOf(ended)
	c.leaveSections(w)
	w.block.exited = join(w.block.exited, w.joinLanes(lanes.All))
}

// BlockEnded adds what a block knew to its grid's, and drops the state of one that cannot start again.
func (c *Checker) BlockEnded(ended *sched.Block) {
	b := c.slots[ended.Slot]
	g := b.grid
	g.endedAt = c.now
	b.finishCopies(c.now)
	if b.exited != g.known {
		g.learned = join(g.learned, b.exited.without(g.branch))
	}
	if g.Runtime != nil {
		return
	}
	if b.trails != nil {
		b.trails.judge(true)
	}
	for _, w := range b.warps {
		c.spareWarps, w.warpState = append(c.spareWarps, w.warpState), nil
	}
	b.releaseShared()
	c.spareBlocks, b.blockState, c.slots[ended.Slot] = append(c.spareBlocks, b.blockState), nil, nil
}
