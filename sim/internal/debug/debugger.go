package debug

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"meshplayground/internal/event"
	"meshplayground/sim/internal/code"
	"meshplayground/sim/internal/sched"
	"meshplayground/wasmhost"
	"meshplayground/wasmhost/lanes"
)

// Debugger is a device.Debugger. It moves about in a recording.
type Debugger struct {
	*recording
	// here is where it is. end is nil until the run has ended, and for a crash is just before that.
	here  stop
	end   *stop
	focus thread
	// focusDepth counts the focus's callers.
	focusDepth int
	parts      map[partKey]*loadedPart
}

type thread struct {
	sched.WarpID
	lane int
}

// stop is a point, and why a move has ended there.
type stop struct {
	point
	instructions    int64
	reason, message string
	// warp is nil between steps. among are the lanes that it is about.
	warp  *sched.WarpID
	among lanes.Mask
	// bytes are those that a finding is about, if they are valid.
	bytes watched
}

type partKey struct {
	kernel *code.Kernel
	region uint32
}

type loadedPart struct {
	*lanes.Part
	code *wasmhost.Code
}

func refusal(format string, args ...any) error {
	return event.Errorf(event.Script, event.Place{}, format, args...)
}

// last returns the end of the run or, while that goes on, of what has been recorded.
func (d *Debugger) last(ctx context.Context) (*stop, error) {
	if d.end != nil {
		return d.end, nil
	}
	last := &stop{point: point{d.furthest.step, between}, instructions: d.furthest.instructions, reason: "pause"}
	if !d.over {
		last.message = "the run is recorded up to here, and goes on when you do"
		return last, nil
	}
	if crash := d.crash; crash != nil {
		var err error
		crash.near = last.instructions
		if last, err = d.follow(ctx, *crash); err != nil {
			return nil, err
		}
	}
	d.end, last.reason = last, "end"
	return last, nil
}

// Debug carries out a command, for which the run may have to go on. f is the finding that it names, if it does, as Keep gave it.
// An error of kind Script says what is wrong with the command, and changes nothing.
func (d *Debugger) Debug(ctx context.Context, c event.DebugCommand, f *event.Finding) (*event.Debug, error) {
	if d.parts == nil {
		d.paused()
		d.parts = map[partKey]*loadedPart{}
		d.focus, d.here = thread{}, stop{point: point{0, between}, reason: "start"}
	}
	d.near = d.here.instructions
	focus, shown, err := d.focus, watched{}, error(nil)
	if c.Focus != nil {
		focus, err = d.threadAt(*c.Focus)
	}
	if c.Memory != nil && err == nil {
		shown, err = d.bytesOf(*c.Memory, event.MaxControlBytes)
	}
	if err != nil {
		return nil, err
	}
	to, err := d.move(ctx, c, focus, f)
	if err != nil {
		return nil, err
	}
	last, err := d.last(ctx)
	if err != nil {
		return nil, err
	}
	d.focus = focus
	if to != nil {
		if to.compare(last.point) > 0 {
			to = last
		}
		d.here = *to
		if to.warp != nil && (*to.warp != focus.WarpID || !to.among.Has(focus.lane)) {
			d.focus = thread{*to.warp, to.among.First()}
		}
	}
	v, err := d.viewHere(ctx)
	if err != nil {
		return nil, err
	}
	if to != nil && to.warp == nil && f != nil {
		d.focus = v.threadOf(f, d.focus)
	}
	out := v.describe(c, shown)
	_, out.Absent = d.watchesOf(c)
	out.Instructions, out.Unfinished = last.instructions, !d.over
	return out, nil
}

// move returns nil to stay.
func (d *Debugger) move(ctx context.Context, c event.DebugCommand, focus thread, f *event.Finding) (*stop, error) {
	switch c.Move {
	case "":
		return nil, nil
	case event.ToFinding:
		if c.Side < 0 || c.Side >= len(d.kept[f]) {
			return nil, refusal("that finding, or that side of it, has no place in the run")
		}
		return d.follow(ctx, d.kept[f][c.Side])
	case event.Seek:
		return d.seek(ctx, c.To)
	case event.ToWriter:
		return d.findWriter(ctx, c.Of)
	}
	breakpoints, err := d.breakpointsOf(c)
	if err != nil {
		return nil, err
	}
	fits, only := d.fitsOf(c.Move), &focus.WarpID
	if fits == nil {
		return nil, refusal("there is no move %.20q", c.Move)
	}
	if c.Move == event.Continue || d.here.reason == "start" && d.here.warp == nil {
		only = nil
	}
	if c.Move == event.Continue && len(c.Breakpoints)+len(c.Watches) == 0 {
		// Nothing can stop it, so nothing needs to be looked at.
		return edge(c.Back), d.recordOn(ctx, nil, func() bool { return c.Back })
	}
	ends := func(m *action) *stop {
		if s := breakpoints.hit(m); s != nil || m.code == nil {
			return s
		}
		among := fits(m)
		return m.stopIf(among != 0, among, c.Move)
	}
	found, err := d.search(ctx, d.here.point, c.Back, only, ends)
	if found == nil && err == nil && only != nil && int(only.Grid) < len(d.grids) && d.isOutlasted(d.grids[only.Grid]) {
		// The run outlasts a CUDA warp, and one whose grid is replaced, so the move goes on in another.
		found, err = d.search(ctx, d.here.point, c.Back, nil, ends)
		if found != nil && found.message == "" {
			found.message = "the warp had no such step left, so this is the nearest of another"
		}
	}
	return cmp.Or(found, edge(c.Back)), err
}

// edge is the start, or else a point beyond the last.
func edge(back bool) *stop {
	if back {
		return &stop{point: point{0, between}, reason: "start"}
	}
	return &stop{point: point{math.MaxInt64, between}}
}

func (d *Debugger) seek(ctx context.Context, to int64) (*stop, error) {
	to = max(to, 0)
	if err := d.recordAgain(ctx, to < d.taken[0].instructions, func(at counts) bool { return at.instructions > to }); err != nil {
		return nil, err
	}
	if err := d.recordOn(ctx, nil, func() bool { return to < d.head.instructions || to < d.instructions }); err != nil || to >= d.head.instructions {
		return edge(false), err
	}
	d.near = to
	from := point{d.lastWhere(func(snap *snapshot) bool { return snap.instructions <= to }).step, between}
	found, err := d.search(ctx, from, false, nil, func(m *action) *stop {
		return m.stopIf(m.code != nil && m.instructions >= to, m.mask, event.Seek)
	})
	return cmp.Or(found, edge(false)), err
}

func (m *action) stopIf(fits bool, among lanes.Mask, reason event.Move) *stop {
	if !fits {
		return nil
	}
	return &stop{reason: string(reason), among: among}
}

func (m *action) isUsers() bool {
	return m.code.Line != 0 && !m.code.Place.SameLine(m.warp.Block.Grid.LoopLine())
}

// where is a mask if something holds, and else empty.
func where(holds bool, mask lanes.Mask) lanes.Mask {
	if holds {
		return mask
	}
	return 0
}

// fitsOf returns what gives the lanes for which a move ends at an instruction.
func (d *Debugger) fitsOf(move event.Move) func(*action) lanes.Mask {
	return map[event.Move]func(*action) lanes.Mask{
		event.ToInstruction: func(m *action) lanes.Mask { return m.mask },
		event.ToLine:        func(m *action) lanes.Mask { return where(m.entering != 0 && m.isUsers(), m.entering) },
		event.OverCalls: func(m *action) lanes.Mask {
			return where(m.entering != 0 && m.depth <= d.focusDepth && m.isUsers(), m.entering)
		},
		event.ToBarrier: func(m *action) lanes.Mask { return where(m.code.Barrier && m.isUsers(), m.mask) },
		event.Continue:  func(*action) lanes.Mask { return 0 },
	}[move]
}

func (d *Debugger) findWriter(ctx context.Context, of *event.Span) (*stop, error) {
	if of == nil {
		return nil, refusal(`the move %q needs "of"`, event.ToWriter)
	}
	watch, err := d.watchOf(*of)
	if err != nil {
		return nil, err
	}
	breakpoints := breakpoints{watches: []watched{watch}}
	// The host's last write before this point has been made, though it has the same point.
	from := d.here.point
	if from.position == between && d.here.reason != string(event.ToWriter) {
		from.position = 0
	}
	found, err := d.search(ctx, from, true, nil, breakpoints.hit)
	if err == nil && found == nil {
		err = refusal("nothing has written those bytes before this point")
	}
	if err != nil {
		return nil, err
	}
	found.reason = string(event.ToWriter)
	return found, nil
}

// isOutlasted reports whether the run may have steps before or after all of a grid's.
func (d *Debugger) isOutlasted(g *sched.Grid) bool {
	replaces := func(other *sched.Grid) bool {
		return other.ID != g.ID && other.Name == g.Name && other.Instance == g.Instance
	}
	return g.Runtime == nil || slices.ContainsFunc(d.grids, replaces)
}

func (d *Debugger) threadAt(t event.Thread) (thread, error) {
	// Persistent grids of one name may follow each other, so the one that is on the device at this point comes first.
	grids := slices.Concat(d.sched.Active(), d.grids)
	i := slices.IndexFunc(grids, func(g *sched.Grid) bool { return g.Name == t.Program && g.Instance == t.System })
	if i < 0 {
		return thread{}, refusal("nothing named %.20q has run in %s %d", t.Program, d.explain.Words.Instance, t.System)
	}
	g := grids[i]
	if min(t.Node, t.Warp, t.Lane) < 0 || int64(t.Node) >= g.Blocks.Count() || t.Warp >= g.WarpCount() || t.Lane >= lanes.Width {
		return thread{}, refusal("%q has no %s %d, warp %d, lane %d", g.Name, d.explain.Words.Block, t.Node, t.Warp, t.Lane)
	}
	return thread{sched.WarpID{Grid: g.ID, Block: int64(t.Node), Warp: t.Warp}, t.Lane}, nil
}

func (t thread) String() string { return fmt.Sprint("thread ", t.Warp*lanes.Width+t.lane) }
