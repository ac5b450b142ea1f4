package sim

import (
	"context"
	"slices"
	"time"
	"unsafe"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/internal/lanes"
	"meshplayground/sim/internal/check"
)

// tape is a recorded run: each call of the host that changed the device, and snapshots from which to play them again.
// A replay needs neither the script nor the checkers.
type tape struct {
	sim   *simulator
	calls []call
	// older has, by step, what a warp's strong loads returned where that was not the newest value.
	older map[int64][]byte
	shots []*snapshot
	// spacing is the least number of instructions between two snapshots.
	spacing              int64
	callBytes, shotBytes int

	tally
	// total is the tally at the end, once the recording is over.
	total *tally
	// reel is set during a replay.
	reel *reel
	// depth counts the callers of the lanes that are running.
	depth int

	// prints has the step at which the host read each line of output.
	prints []int64
	clues  map[*event.Finding][]clue
	// scriptSteps has the step of each script line's last access.
	scriptSteps map[event.Place]int64
}

// tally counts the runs of a region by some lanes of a warp, which are a tape's steps, and their instructions.
type tally struct{ step, instructions int64 }

// call is one of the host's.
type call struct {
	kind callKind
	// An advance is repeated so many times, until a time. A launch is of a slot, and a write at an offset.
	repeats, system, slot int32
	until                 time.Duration
	offset                uint32
	data                  []byte
	place                 *event.Place
}

type callKind uint8

const (
	advanced callKind = iota
	woke
	launched
	wrote
)

// The budgets of a recording.
const maxCallBytes, maxShotBytes = 96 << 20, 128 << 20

// firstSpacing keeps the time for snapshots below that of the run, since each compares all of memory.
var firstSpacing = func(memoryBytes int64) int64 { return max(20_000, memoryBytes/1000) }

// recordedSimulator is a device.Recorded.
type recordedSimulator struct {
	checkedSimulator
	*debugger
}

func (s *simulator) startTape() *tape {
	for _, w := range s.warps {
		w.trail = &trail{}
	}
	t := &tape{
		sim: s, spacing: firstSpacing(s.meshMemory.bytes),
		older: map[int64][]byte{}, clues: map[*event.Finding][]clue{}, scriptSteps: map[event.Place]int64{},
	}
	t.shoot()
	return t
}

func (t *tape) add(c call) {
	t.calls, t.callBytes = append(t.calls, c), t.callBytes+int(unsafe.Sizeof(c))+len(c.data)
}

// shoot takes a snapshot. Past the budget, every other one goes.
func (t *tape) shoot() {
	var last *snapshot
	if len(t.shots) > 0 {
		last = t.shots[len(t.shots)-1]
	}
	shot := t.sim.snapshot(last)
	shot.call, shot.tally = len(t.calls), t.tally
	t.shots, t.shotBytes = append(t.shots, shot), t.shotBytes+shot.bytesBeyond(last)
	for t.shotBytes > maxShotBytes && len(t.shots) > 1 {
		var kept []*snapshot
		t.shotBytes, t.spacing, last = 0, 2*t.spacing, nil
		for pair := range slices.Chunk(t.shots, 2) {
			kept, t.shotBytes, last = append(kept, pair[0]), t.shotBytes+pair[0].bytesBeyond(last), pair[0]
		}
		t.shots = kept
	}
}

func (s recordedSimulator) Advance(ctx context.Context, until time.Duration) error {
	t, last := s.simulator.tape, s.shots[len(s.shots)-1]
	if limit := s.options.Record; t.instructions >= limit || t.callBytes > maxCallBytes {
		f := event.Errorf(event.Limit, event.Place{}, "the recording ends here, after %d warp instructions", t.instructions).WithHint("use smaller inputs")
		if f.Severity = event.Note; t.instructions >= limit {
			f.Hint += ", or raise --max-debug-instructions"
		}
		return f
	}
	if t.instructions-last.instructions >= t.spacing {
		t.shoot()
		last = t.shots[len(t.shots)-1]
	}
	if n := len(t.calls); n > last.call && t.calls[n-1].kind == advanced && t.calls[n-1].until == until {
		t.calls[n-1].repeats++
	} else {
		t.add(call{kind: advanced, until: until, repeats: 1})
	}
	return s.checkedSimulator.Advance(ctx, until)
}

func (s recordedSimulator) Wake() {
	s.add(call{kind: woke})
	s.checkedSimulator.Wake()
}

func (s recordedSimulator) Launch(system, slot int) error {
	s.add(call{kind: launched, system: int32(system), slot: int32(slot)})
	return s.checkedSimulator.Launch(system, slot)
}

func (s recordedSimulator) Observe(system int, how device.Access, offset, bytes uint32) {
	var place *event.Place
	if how == device.Read || how == device.Wrote {
		place = new(s.options.Check.ScriptPlace())
		s.scriptSteps[*place] = s.debugger.step
	}
	if how == device.Stored || how == device.Wrote {
		s.add(call{kind: wrote, system: int32(system), offset: offset, data: slices.Clone(s.Mailbox(system)[offset:][:bytes]), place: place})
	}
	s.checkedSimulator.Observe(system, how, offset, bytes)
}

// Printed notes that the host has passed on a line of output.
func (t *tape) Printed() { t.prints = append(t.prints, t.step) }

// olderValues records the results of a step's strong loads if the checkers have changed one, or plays that back.
func (t *tape) olderValues(w *warp, r *lanes.Region, changed bool) bool {
	var saved []byte
	if t.reel != nil {
		saved, changed = t.older[t.step-1]
	}
	if !changed {
		return false
	}
	for _, a := range r.Accesses {
		if register := t.sim.bytes(w.block)[a.Result.Offset:][:lanes.Width*a.Result.Bytes]; t.reel == nil {
			t.older[t.step-1], t.callBytes = append(t.older[t.step-1], register...), t.callBytes+len(register)
		} else {
			saved = saved[copy(register, saved):]
		}
	}
	return true
}

// clue is how to find the instruction of one side of a finding: it is the last before a step that fits.
type clue struct {
	before int64
	// warp is nil if the finding is about no instruction.
	warp *warp
	lane int
	// Either it has this access, of that pointer unless that is 0, or the lane has crashed at the site.
	access  *lanes.Access
	pointer uint64
	site    *lanes.Site
}

// found takes the checkers' evidence.
func (t *tape) found(f *event.Finding, sides []check.Evidence) {
	t.clues[f] = nil
	for _, e := range sides {
		c := clue{before: t.step, lane: e.Lane, access: e.Access, pointer: e.Pointer}
		if i := slices.IndexFunc(t.sim.warps, func(w *warp) bool { return w.checked == e.Warp }); i >= 0 {
			c.warp = t.sim.warps[i]
		} else if step, known := t.scriptSteps[e.Access.Place]; known {
			c.before = step
		}
		if t.clues[f] = append(t.clues[f], c); f.Kind == event.Bounds {
			t.sim.crashed = &c
		}
	}
}

// Note remembers when a finding was made that is not the checkers'. One that ends the run is about the crash, if there was one.
func (t *tape) Note(f *event.Finding) {
	if t.clues[f] = []clue{{before: t.step}}; t.sim.crashed != nil && f.Kind != event.Expect {
		t.clues[f][0] = *t.sim.crashed
	}
}
