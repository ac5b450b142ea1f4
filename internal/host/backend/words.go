package backend

import (
	"fmt"
	"slices"
	"strings"

	"meshplayground/internal/device"
	"meshplayground/wasmhost/lanes"
)

// Vocabulary is that of a mesh with these programs, in so many systems. A grid's Name is its program's, and its Instance its system.
func Vocabulary(programs []Program, systems int) *device.Vocabulary {
	m := shape{programs, systems}
	return &device.Vocabulary{
		Program: "mesh", Block: "node", Instance: "system", Threads: m.threads, Thread: m.thread,
		Calls: device.Calls{
			WarpBarrier: "mesh_rt_warp_sync()", BlockBarrier: "mesh_ctx_block_barrier(c)", Fence: "mesh_rt_fence_acq_rel()", Releasing: "with mesh_rt_st_release",
			AtomicScopes: scopes, FenceScopes: scopes,
			BlockBarrierIn: func(context string) string {
				if context == "" {
					return "mesh_rt_bar_sync()"
				}
				return "mesh_ctx_block_barrier(" + context + ")"
			},
		},
		Hints: Hints,
	}
}

var scopes = [3]string{".cta", ".gpu", ".sys"}

// Hints are a mesh's.
var Hints = device.Hints{
	NullPointer:    "check where the pointer comes from; scratch memory is null unless program.toml sets scratch_bytes",
	SharedOverrun:  "check the index, or raise shared_bytes in program.toml",
	StrayPointer:   "the pointer was never set, or was computed with a huge or negative index",
	PartialBarrier: "every thread of the node must get here: move it out of the branch or loop, and let no thread return before it",
	Trap:           "mesh_rt_trap() was called here, or the compiler put a trap where the program's behaviour is undefined",
	Assertion:      "the output has its condition; on a GPU, a failed assert ends every kernel",
	AlignedBarrier: "use barrier.sync, as mesh_rt_bar_sync does, in place of bar.sync",
	Unprovided:     "whoever should provide that has finished, is waiting too, or was never given a ticket",
	NoTask:         "a node has ended inside a task, or a program has written over the runtime's part of the mailbox or of shared memory",
	Trespass:       "; to use that view, list %q under reads and call mesh_ctx_peer_view",
	AtomicOnLocal:  "each thread has its own copy of a local variable: keep one that threads share in the view or in MESH_SHARED, and use plain C on a private one",

	WithHost: "the script may touch these bytes before it publishes the ticket, or after wait or stop has returned, and sleep orders nothing; to overlap the two, give each its own bytes",
	AcrossBlocks: "a block barrier does not reach another node: if every node has a ticket, call mesh_ctx_grid_barrier(c) between the two; or follow one access with mesh_rt_st_release of a flag, and put mesh_rt_ld_acquire of it before the other; " +
		"or use atomics; or have the script wait for one ticket before it publishes the other",
	HalfAtomic:   "make both accesses atomic, as mesh_rt_ld_relaxed, mesh_rt_st_relaxed and mesh_rt_atom_add are, or order them with a release and an acquire",
	PlainFlag:    "if this word is a flag, a plain or volatile access is not enough: write it with mesh_rt_st_release, and wait for it with mesh_rt_ld_acquire",
	OwnBytes:     "give each thread bytes of its own, let one thread write, or combine the values with an atomic such as mesh_rt_atom_add",
	SameValue:    "let one thread do the write, or use mesh_rt_st_relaxed",
	Acquire:      "load the flag with mesh_rt_ld_acquire, or call mesh_rt_fence_acq_rel() after reading it",
	Release:      "store the flag with mesh_rt_st_release, or call mesh_rt_fence_acq_rel() just before it",
	ThenRelease:  ", and then release in the thread that writes the flag: with mesh_rt_st_release, or a fence after the barrier",
	BlockBarrier: "a barrier (mesh_ctx_block_barrier)",

	StaticShared:   "take more through shared_bytes in program.toml",
	DriverShared:   "MESH_SHARED arrays can take 48 KiB on a GPU; for more, use shared_bytes in program.toml",
	TooMuchShared:  "shrink its shared arrays, or shared_bytes in program.toml",
	TooManyThreads: "lower warps in program.toml",
	LargeLocals:    "keep large arrays in scratch memory (scratch_bytes in program.toml), or lower --stack-bytes",
	Undefined:      "a program is compiled as one file and linked with no library: #include its header if it is the C library's, or define it, or #include the .c file that does",
}

// These are the advice for an access past a mailbox and past scratch memory.
const (
	MailboxHint = "check the offset; the mesh_view_ functions check it against the view for you"
	ScratchHint = "check the index, or raise scratch_bytes in program.toml"
)

// shape names threads. It leaves out the program, the system and the node where there is only one.
type shape struct {
	programs []Program
	systems  int
}

func (m shape) thread(t device.Lanes, ticket uint32) string {
	var parts []string
	lane := lanes.Mask(t.Mask).First()
	if len(m.programs) > 1 {
		parts = append(parts, fmt.Sprintf("%q", t.Grid.Name))
	}
	if m.systems > 1 {
		parts = append(parts, fmt.Sprint("system ", t.Grid.Instance))
	}
	if t.Grid.Blocks.Count() > 1 {
		parts = append(parts, fmt.Sprint("node ", t.Block))
	}
	if t.Grid.Threads.Count() > lanes.Width {
		parts = append(parts, fmt.Sprintf("warp %d, lane %d", t.Warp, lane))
	}
	return fmt.Sprintf("thread %d (%s)", t.Warp*lanes.Width+lane, strings.Join(append(parts, fmt.Sprint("ticket ", ticket)), ", "))
}

// maxParts keeps the description of a ragged set readable.
const maxParts = 6

// threads names them as ranges, such as "node 0, warp 1, lanes 3-31".
func (m shape) threads(set []device.Lanes) string {
	type warp struct {
		program            string
		system, node, warp int
	}
	masks := map[warp]lanes.Mask{}
	// An upgrade may have changed a program's shape.
	grids := map[string]*device.Grid{}
	for _, t := range set {
		grids[t.Grid.Name] = t.Grid
		masks[warp{t.Grid.Name, t.Grid.Instance, int(t.Block), t.Warp}] |= lanes.Mask(t.Mask)
	}
	var parts []string
	for _, p := range m.programs {
		if g := grids[p.Name]; g != nil && g.Blocks.Count() > 0 {
			p.Nodes, p.Warps = int(g.Blocks.Count()), int(g.Threads.Count())/lanes.Width
		}
		own := gatherUnlessOne("system", m.systems, func(system int) []string {
			return gatherUnlessOne("node", p.Nodes, func(node int) []string {
				return gather("warp", p.Warps, func(index int) []string { return describeLanes(masks[warp{p.Name, system, node, index}]) })
			})
		})
		if len(own) > 0 && len(m.programs) > 1 {
			own[0] = p.Name + ": " + own[0]
		}
		parts = append(parts, own...)
	}
	if len(parts) > maxParts {
		parts = append(parts[:maxParts], "and more")
	}
	return strings.Join(parts, "; ")
}

func describeLanes(mask lanes.Mask) []string {
	switch mask {
	case 0:
		return nil
	case lanes.All:
		return []string{""}
	}
	return []string{device.Numbered("lane", slices.Collect(mask.Lanes()))}
}

func gatherUnlessOne(noun string, count int, describe func(int) []string) []string {
	if count == 1 {
		return describe(0)
	}
	return gather(noun, count, describe)
}

// gather joins the items that are described alike, as in "warps 0-2, lane 5". An item that
// is described by no part is left out, and one described by "" is there whole.
func gather(noun string, count int, describe func(int) []string) (parts []string) {
	var order []string
	members := map[string][]int{}
	for i := range count {
		for _, text := range describe(i) {
			if members[text] == nil {
				order = append(order, text)
			}
			members[text] = append(members[text], i)
		}
	}
	for _, text := range order {
		parts = append(parts, strings.TrimSuffix(device.Numbered(noun, members[text])+", "+text, ", "))
	}
	return parts
}
