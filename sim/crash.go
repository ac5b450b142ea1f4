package sim

import (
	"fmt"

	"meshplayground/internal/abi"
	"meshplayground/internal/event"
	"meshplayground/internal/lanes"
	"meshplayground/internal/ptxtree"
)

// position is lanes of one warp at a site.
type position struct {
	warp *warp
	mask lanes.Mask
	site *lanes.Site
}

// maxCallers is how much of a call stack a finding shows.
const maxCallers = 4

// trace returns the user's lines that have led a lane to a place in a region, innermost first.
// The runtime's own functions have none. There is always at least one place.
func (s *simulator) trace(w *warp, lane int, region uint32, at event.Place) (places []event.Place) {
	add := func(p event.Place) {
		if p.Line > 0 && len(places) <= maxCallers && (places == nil || !sameLine(p, places[len(places)-1])) {
			places = append(places, p)
		}
	}
	add(at)
	s.callers(w, lane, region, func(r *lanes.Region) { add(r.Place) })
	if places == nil {
		return []event.Place{{File: w.node.kernel.File}}
	}
	return places
}

// findingAt starts a finding about lanes that stand at a site.
func (s *simulator) findingAt(p position, kind event.Kind, format string, args ...any) *event.Finding {
	places := s.trace(p.warp, p.mask.First(), p.site.Region, p.site.Place)
	f := event.Errorf(kind, places[0], format, args...)
	f.Threads = s.describe(threads{p.warp: p.mask})
	for _, caller := range places[1:] {
		if !sameLine(caller, p.warp.node.kernel.loop) {
			f.Related = append(f.Related, event.Related{Place: caller, Message: "called from here"})
		}
	}
	return f
}

// crash explains why lanes cannot go on. The values that it gives are the first lane's.
func (s *simulator) crash(p position) error {
	if s.tape != nil && s.tape.reel == nil {
		s.crashed = &clue{before: s.tape.step, warp: p.warp, lane: p.mask.First(), site: p.site}
	}
	culprit := p.warp.mem.Culprit[p.mask.First()]
	switch p.site.Kind {
	case lanes.Fault:
		message, hint := abi.DescribeFault(uint32(culprit))
		return s.findingAt(p, event.Fault, "%s", message).WithHint("%s", hint)
	case lanes.BadAccess:
		return s.badAccess(p, culprit)
	case lanes.BadCall:
		what := "points to no function of that type"
		if culprit == 0 {
			what = "is null"
		}
		return s.findingAt(p, event.Bounds, "a call through a pointer that %s", what).
			WithHint("check the index into the table of functions, and that the pointer's type is the function's")
	case lanes.BadJump:
		return s.findingAt(p, event.Bounds, "a jump to entry %d of a shorter table", culprit).
			WithHint("a switch got a value that the compiler was told cannot occur")
	case lanes.Overflow:
		return s.findingAt(p, event.Bounds, "stack overflow: the recursion needs more than the %d bytes kept for it", s.options.StackBytes).
			WithHint("check that the recursion ends; a GPU thread's stack is small too, so prefer a loop. --stack-bytes raises the limit")
	}
	if *at[uint32](s, p.warp.node.kernel.system.mailbox.start+abi.PrintAsserted) != 0 {
		return s.findingAt(p, event.Trap, "an assertion failed").WithHint("the output has its condition; on a GPU, a failed assert ends every kernel")
	}
	return s.findingAt(p, event.Trap, "the program trapped").
		WithHint("mesh_rt_trap() was called here, or the compiler put a trap where the program's behaviour is undefined")
}

// area is an allocation, in a user's terms.
type area struct {
	name, hint string
	// start is where the user's bytes begin.
	start, bytes int64
}

// areaOf returns the allocation of that number, if the lane has one.
func (s *simulator) areaOf(w *warp, lane, id int) (area, bool) {
	k := w.node.kernel
	owned := func(what string, slot int) string {
		if slot == k.slot {
			return what
		}
		return fmt.Sprintf("%s of %q", what, s.programs[slot].Name)
	}
	switch scratch, globals, frame := id-lanes.ScratchID, id-lanes.GlobalsID, id-lanes.FrameID; {
	case id == lanes.MailboxID:
		return area{name: "the mailbox", bytes: abi.MailboxBytes, hint: "check the offset; the mesh_view_ functions check it against the view for you"}, true
	case scratch >= 0 && scratch < len(s.programs):
		return area{
			name: owned("the scratch memory", scratch), bytes: int64(s.programs[scratch].ScratchBytes),
			hint: "check the index, or raise scratch_bytes in program.toml",
		}, true
	case globals >= 0 && globals < len(s.programs):
		return area{name: owned("the global variables", globals), bytes: s.programs[globals].GlobalBytes, hint: "check the index into the global array"}, true
	case id == lanes.SharedID:
		start := min(k.DynamicShared+abi.RuntimeSharedBytes, k.Program.SharedBytes)
		return area{
			name: "shared memory", start: start, bytes: k.Program.SharedBytes - start,
			hint: "check the index, or raise shared_bytes in program.toml",
		}, true
	case frame >= 0 && frame < int(w.mem.Depth[lane]):
		entry := at[lanes.Allocation](s, w.stack(lane)+int64(frame)*int64(lanes.AllocationBytes))
		return area{name: "a function's local variables", bytes: int64(entry.Bytes), hint: "check the index into the local array, or make the array larger"}, true
	}
	return area{}, false
}

func spaceOf(id int) ptxtree.Space {
	switch {
	case id < lanes.GlobalIDs:
		return ptxtree.Global
	case id == lanes.SharedID:
		return ptxtree.Shared
	}
	return ptxtree.Local
}

func (s *simulator) badAccess(p position, address uint64) error {
	site, lane := p.site, p.mask.First()
	verb := map[string]string{"ld": "read", "ldu": "read", "st": "write"}[site.Op]
	if verb == "" {
		verb = "atomic update"
	}
	access := fmt.Sprintf("a %s of %d bytes", verb, site.Bytes)
	if site.Bytes == 1 {
		access = fmt.Sprintf("a %s of 1 byte", verb)
	}
	if verb[0] == 'a' {
		access = "an" + access[1:]
	}

	id, offset := lanes.Locate(address)
	if site.Space == ptxtree.Shared && id == 0 {
		id = lanes.SharedID
	}
	space := map[ptxtree.Space]ptxtree.Space{ptxtree.Const: ptxtree.Global, ptxtree.Param: ptxtree.Local}[site.Space]
	if space == "" {
		space = site.Space
	}
	a, known := s.areaOf(p.warp, lane, id)
	frames := p.warp.node.kernel.FirstFrame / int64(lanes.AllocationBytes)
	switch {
	case id == 0:
		return s.findingAt(p, event.Bounds, "%s through a null pointer (address %#x)", access, address).
			WithHint("check where the pointer comes from; scratch memory is null unless program.toml sets scratch_bytes")
	case !known && id >= lanes.FrameID && int64(id-lanes.FrameID) < frames:
		return s.findingAt(p, event.Bounds, "%s at a local variable that is gone", access).
			WithHint("its function has returned, or it belongs to another thread, whose local variables are private")
	case !known:
		return s.findingAt(p, event.Bounds, "%s at the address %#x, where there is no memory", access, address).
			WithHint("the pointer was never set, or was computed with a huge or negative index")
	case space != ptxtree.Generic && space != spaceOf(id), site.Space == ptxtree.Shared && address >= lanes.Pointer(1) && int64(address) > 0:
		return s.findingAt(p, event.Bounds, "%s is given a generic address in %s", site.Opcode, a.name).
			WithHint("leave the state space out of the instruction, or convert the address with cvta.to")
	case offset >= 0 && offset-a.start+int64(site.Bytes) <= a.bytes:
		return s.findingAt(p, event.Misaligned, "%s at byte %d of %s, which is not a multiple of %d", access, s.inView(p.warp, &a, id, offset), a.name, site.Bytes).
			WithHint("a GPU accesses a value only at a multiple of its size: pad the rows or the struct, or use smaller accesses")
	}
	return s.findingAt(p, event.Bounds, "%s at byte %d of %s (%d bytes in all)", access, offset-a.start, a.name, a.bytes).WithHint("%s", a.hint)
}

// inView returns an offset as the user counts it, and renames the mailbox to the view that holds it.
func (s *simulator) inView(w *warp, a *area, id int, offset int64) int64 {
	if k, start := s.viewAt(w.node.kernel.system, offset); id == lanes.MailboxID && k != nil {
		a.name = viewName(k, w.node.kernel)
		return offset - start
	}
	return offset - a.start
}

func (s *simulator) badBarrier(p position, id, threads uint32) error {
	return s.findingAt(p, event.Trap, "barrier %d for %d threads is illegal", id, threads).
		WithHint("barriers are numbered 0 to 15, and count a multiple of 32 threads")
}
