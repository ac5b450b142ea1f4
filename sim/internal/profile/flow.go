package profile

import (
	"slices"

	"meshplayground/internal/device"
	"meshplayground/ptx/ptxtree"
	"meshplayground/sim/internal/sched"
	"meshplayground/wasmhost/lanes"
)

// flow follows each value from the host's input to what the host reads back: through registers, memory, collectives
// and the branches that it decides. That is a dynamic slice, and tells useful work from work that changed no result.
type flow struct {
	graph
	// warp is the one whose step is being followed.
	warp     *sched.Warp
	code     map[*ptxtree.Func][]operation
	blocks   map[blockKey]*block
	contexts map[int]*context
	tickets  []*ticket
	// reads are the loads of input.
	reads []read
	// batch counts the host's writes to views. The tickets between two of them work on the same input.
	batch int
	// from is room for the values that the next one is made from.
	from []id
}

// context is an address space.
type context struct {
	global shadow
	// runtime is that of any of its grids, and says where inputs and results are. A CUDA program has none.
	runtime *device.Runtime
}

// isData reports whether inputs and results may lie at a pointer.
func (c *context) isData(pointer uint64) bool {
	if c.runtime == nil {
		return lanes.SpaceOf(pointer) == ptxtree.Global
	}
	return c.runtime.Data.Holds(pointer)
}

func newFlow() *flow {
	// Ticket 0 stands for what a block does before its first.
	return &flow{code: map[*ptxtree.Func][]operation{}, blocks: map[blockKey]*block{}, contexts: map[int]*context{}, tickets: []*ticket{nil}}
}

func (f *flow) contextOf(number int) *context {
	if f.contexts[number] == nil {
		f.contexts[number] = &context{global: shadow{}}
	}
	return f.contexts[number]
}

type blockKey struct {
	program *program
	grid    device.GridID
	index   int
}

type block struct {
	blockKey
	*context
	shared  shadow
	threads []thread
	// ticket is the one that it runs. arguments stands for those of a launch, which are input as a ticket's arg is.
	ticket    uint32
	arguments id
}

// ticket is a mesh's ticket, or one block's part of a launch. The batch is then the launch.
type ticket struct {
	blockKey
	threads int
	op      uint32
	batch   int
	atomics atomics
}

func (f *flow) beginTicket(n *block, op uint32, batch int) {
	n.ticket, f.tickets = uint32(len(f.tickets)), append(f.tickets, &ticket{blockKey: n.blockKey, threads: len(n.threads), op: op, batch: batch})
	// work will need a count for each of its threads.
	f.bytes += 8 * len(n.threads)
}

type read struct {
	value   id
	pointer uint64
}

func (f *flow) blockOf(p *program, b *sched.Block) *block {
	key := blockKey{p, b.Grid.ID, int(b.Index)}
	if f.blocks[key] == nil {
		n := &block{blockKey: key, context: f.contextOf(b.Grid.Context), shared: shadow{}, threads: make([]thread, len(b.Warps)*lanes.Width)}
		for i := range n.threads {
			n.threads[i] = thread{block: n, index: i, local: shadow{}}
		}
		f.blocks[key] = n
		if b.Grid.Runtime == nil {
			f.beginLaunched(n)
		}
	}
	return f.blocks[key]
}

// follow takes one iteration of a region.
func (f *flow) follow(p *program, w *sched.Warp, r *lanes.Region, rows []lanes.Row) {
	if f.full() {
		return
	}
	f.warp = w
	n, function := f.blockOf(p, w.Block), r.Listing.Func
	warp := n.threads[w.Index*lanes.Width:][:lanes.Width]
	if f.code[function] == nil {
		f.code[function] = decode(function)
	}
	code := f.code[function]
	for _, block := range r.Listing.Blocks {
		mask := rows[block.Row].Mask
		for lane := range mask.Lanes() {
			t := &warp[lane]
			f.resume(t, r.Listing)
			for i := range block.Code {
				in := &block.Code[i]
				o := &code[in.At]
				f.gather(t, o, in)
				if in.Rows > 0 && r.Accesses[in.Row].Kind <= lanes.Reduction {
					f.access(t, o, &r.Accesses[in.Row], rows[in.Row:in.Row+in.Rows])
				} else {
					f.execute(t, o)
				}
			}
		}
	}
}

// gather begins an instruction, and puts in f.from what it reads apart from memory.
func (f *flow) gather(t *thread, o *operation, in *lanes.Instruction) {
	fr := t.frame()
	for len(fr.branches) > 0 && fr.branches[len(fr.branches)-1].join == in.At {
		fr.branches = fr.branches[:len(fr.branches)-1]
	}
	t.line, f.from = in.Line, append(f.from[:0], fr.decision())
	for _, register := range o.inputs {
		f.from = append(f.from, fr.registers[register])
	}
	for _, param := range o.params {
		f.from = append(f.from, fr.params[param])
	}
}

// step makes a thread's value of f.from.
func (f *flow) step(t *thread, r role) id {
	return f.add(value{ticket: t.block.ticket, line: t.line, thread: uint16(t.index), role: r}, f.from)
}

// derive is a step, unless it owes nothing to the input.
func (f *flow) derive(t *thread, r role) id {
	if slices.Max(f.from) == 0 {
		return 0
	}
	return f.step(t, r)
}

func (f *flow) execute(t *thread, o *operation) {
	switch fr := t.frame(); o.name {
	case "bra", "brx":
		if len(f.from) == 1 || slices.Max(f.from[1:]) == 0 {
			return
		}
		taken := branch{f.step(t, computed), o.join}
		// The next iteration of a loop takes the place of the last.
		if last := len(fr.branches) - 1; last >= 0 && fr.branches[last].join == o.join {
			fr.branches = fr.branches[:last]
		}
		fr.branches = append(fr.branches, taken)
	case "call":
		t.pending = o
	case "ret", "exit":
		f.leave(t)
	case "st":
		// It is to a parameter, whose fields count as one.
		for _, register := range o.data {
			f.from = append(f.from, fr.get(register))
		}
		for _, param := range o.params {
			fr.params[param] = f.derive(t, joined)
		}
	case "shfl", "vote", "match", "redux", "bar", "barrier", "matrix":
		if o.results != nil {
			f.meet(t, o)
		}
	default:
		if o.results != nil {
			fr.set(o.results, f.derive(t, computed))
		}
	}
}
