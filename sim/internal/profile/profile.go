// Package profile counts what source lines cost, and who did the work that reached the host.
// It observes the steps of traced kernels, and gives an event.Profile. docs/profile.md has the rules.
package profile

import (
	"cmp"
	"math"
	"slices"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/ptx/ptxtree"
	"meshplayground/sim/internal/code"
	"meshplayground/sim/internal/memory"
	"meshplayground/sim/internal/sched"
	"meshplayground/wasmhost/lanes"
)

// Profiler is a sched.Observer. It must come before one that clears the log.
type Profiler struct {
	sched.Ignorer
	log []lanes.Row
	// programs are in the order of their first grids, and byKernel has the same.
	programs []*program
	byKernel map[*code.Kernel]*program
	// flow is nil unless work is followed.
	flow *flow
}

// New returns a profiler for the kernels that log into this memory. With followWork, it also says who did the work that reached the host.
func New(m *memory.Memory, followWork bool) *Profiler {
	p := &Profiler{log: m.Log, byKernel: map[*code.Kernel]*program{}}
	if followWork {
		p.flow = newFlow()
	}
	return p
}

// Prepared takes a grid that is about to be launched for the first time.
func (p *Profiler) Prepared(g *sched.Grid) {
	if p.byKernel[g.Code] == nil {
		p.dropEdited(g)
		p.byKernel[g.Code] = &program{name: g.Name, kernel: g.Code}
		if g.Runtime == nil {
			p.byKernel[g.Code].heading = g.Name
		}
		p.programs = append(p.programs, p.byKernel[g.Code])
	}
	if p.flow != nil && g.Runtime != nil {
		p.flow.contextOf(g.Context).runtime = g.Runtime
	}
}

// AfterRegion counts a step.
func (p *Profiler) AfterRegion(step *sched.Step) error {
	counts := p.byKernel[step.Warp.Code()]
	region := &counts.kernel.Regions[step.Region]
	for iteration := range step.Iterations {
		rows := p.log[iteration*len(region.Accesses):]
		counts.count(region, rows)
		if p.flow != nil {
			p.flow.follow(counts, step.Warp, region, rows)
		}
	}
	return nil
}

// Released counts the waits at a barrier.
func (p *Profiler) Released(r sched.Release) {
	for _, w := range r.Waiters {
		p.byKernel[w.Code()].countWait(w.Waits[0].Site.Place, r.Waited(w))
	}
	if p.flow != nil && !p.flow.full() {
		p.flow.countVotes(p.byKernel[r.Block.Grid.Code], r)
	}
}

// Observe takes an access of the host.
func (p *Profiler) Observe(context int, how device.Access, bytes device.Range) {
	switch {
	case p.flow == nil:
	case how.Writes():
		p.flow.hostWrote(p.flow.contextOf(context), bytes)
	default:
		p.flow.hostRead(p.flow.contextOf(context), bytes)
	}
}

// Profile returns the counts so far.
func (p *Profiler) Profile() *event.Profile {
	profile := &event.Profile{Lines: []event.ProfileLine{}}
	for _, counts := range p.programs {
		total := counts.addTo(profile, counts.kernel.Module.File, counts.kernel.TaskLoop)
		counts.addKernel(profile, total)
	}
	switch {
	case p.flow == nil:
	case p.flow.full():
		profile.TooLong = true
	default:
		profile.Work = p.flow.work(p.programs)
	}
	return profile
}

// program holds one kernel's counts.
type program struct {
	// heading is the name under which its lines are listed. Persistent kernels have none, and share one list.
	name, heading string
	kernel        *code.Kernel
	// entry is its name in the PTX.
	entry    string
	launches event.Launches
	// lines are by lanes.Instruction.Line.
	lines []*event.ProfileLine
	// barriers are by file and line.
	barriers map[event.Place]*event.Counts
}

func (p *program) line(in *lanes.Instruction) *event.ProfileLine {
	for int(in.Line) >= len(p.lines) {
		p.lines = append(p.lines, nil)
	}
	if p.lines[in.Line] == nil {
		p.lines[in.Line] = &event.ProfileLine{File: in.Place.File, Line: in.Place.Line}
	}
	return p.lines[in.Line]
}

// count counts one iteration of a region, whose rows these are.
func (p *program) count(r *lanes.Region, rows []lanes.Row) {
	for _, block := range r.Listing.Blocks {
		active := int64(rows[block.Row].Mask.Count())
		for i := 0; active > 0 && i < len(block.Code); i++ {
			in := &block.Code[i]
			line := p.line(in)
			line.Instructions, line.ActiveLanes = line.Instructions+1, line.ActiveLanes+active
			line.FloatOperations += active * int64(in.FloatOperations)
			line.IntegerOperations += active * int64(in.IntegerOperations)
			if a := &r.Accesses[in.Row]; in.Rows > 0 && a.Kind <= lanes.Reduction {
				request(line, &rows[in.Row], in.Rows*int(a.Bytes), a.Kind != lanes.Load)
			}
		}
	}
}

// request counts a memory instruction. One with generic addresses may go to both spaces.
func request(line *event.ProfileLine, row *lanes.Row, bytes int, write bool) {
	var global, shared lanes.Mask
	for lane := range row.Mask.Lanes() {
		switch lanes.SpaceOf(row.Pointer[lane]) {
		case ptxtree.Global:
			global |= 1 << lane
		case ptxtree.Shared:
			shared |= 1 << lane
		}
	}
	keepWorst := func(worst **event.Addresses, mask lanes.Mask, cost, ideal int) {
		if w := *worst; w == nil || cmp.Or((cost-ideal)-(w.Cost-w.Ideal), ideal-w.Ideal) > 0 {
			*worst = &event.Addresses{Write: write, Bytes: bytes, Offsets: offsets(row, mask), Cost: cost, Ideal: ideal}
		}
	}
	if global != 0 {
		cost, ideal := sectors(&row.Pointer, global, bytes)
		line.Add(event.Counts{GlobalRequests: 1, GlobalSectors: int64(cost), IdealSectors: int64(ideal), GlobalBytes: int64(global.Count() * bytes)})
		keepWorst(&line.Global, global, cost, ideal)
	}
	if shared != 0 {
		cost := wavefronts(&row.Pointer, shared, bytes)
		line.Add(event.Counts{SharedRequests: 1, SharedWavefronts: int64(cost), SharedBytes: int64(shared.Count() * bytes)})
		keepWorst(&line.Shared, shared, cost, 1)
	}
}

func offsets(row *lanes.Row, mask lanes.Mask) (all [lanes.Width]int64) {
	const rowOfBanks = banks * bankBytes
	lowest := uint64(math.MaxUint64)
	for lane := range mask.Lanes() {
		lowest = min(lowest, row.Pointer[lane]/rowOfBanks*rowOfBanks)
	}
	for lane := range all {
		all[lane] = -1
		if mask.Has(lane) {
			all[lane] = int64(row.Pointer[lane] - lowest)
		}
	}
	return all
}

// countWait counts a warp that has waited at a block barrier.
func (p *program) countWait(at event.Place, waited int64) {
	at.Column = 0
	if p.barriers == nil {
		p.barriers = map[event.Place]*event.Counts{}
	}
	if p.barriers[at] == nil {
		p.barriers[at] = &event.Counts{}
	}
	p.barriers[at].Add(event.Counts{Barriers: 1, BarrierWait: waited})
}

// addTo adds the program's lines to a profile, which may have some from a shared header. loop is where its loop over tasks is.
// It returns the total of those that are not the runtime's.
func (p *program) addTo(profile *event.Profile, file string, loop event.Place) (total event.Counts) {
	for _, counted := range p.lines {
		if counted == nil {
			continue
		}
		line := *counted
		if waits := p.barriers[event.Place{File: line.File, Line: line.Line}]; waits != nil {
			line.Add(*waits)
		}
		line.Kernel, line.File = p.heading, cmp.Or(line.File, file)
		line.Runtime = inRuntime(event.Place{File: line.File, Line: line.Line}, loop)
		if !line.Runtime {
			total.Add(line.Counts)
		}
		at, known := slices.BinarySearchFunc(profile.Lines, line, func(a, b event.ProfileLine) int {
			return cmp.Or(cmp.Compare(a.Kernel, b.Kernel), cmp.Compare(a.File, b.File), a.Line-b.Line)
		})
		if !known {
			profile.Lines = slices.Insert(profile.Lines, at, line)
			continue
		}
		first := &profile.Lines[at]
		first.Add(line.Counts)
		first.Global, first.Shared = cmp.Or(first.Global, line.Global), cmp.Or(first.Shared, line.Shared)
	}
	return total
}

func inRuntime(at, loop event.Place) bool {
	return at.Line == 0 || at.File == loop.File && at.Line == loop.Line
}
