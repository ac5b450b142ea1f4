package sim

import (
	"context"
	"fmt"
	"math"
	"slices"

	"meshplayground/internal/event"
	"meshplayground/internal/lanes"
	"meshplayground/wasmhost"
)

// debugger moves about on a tape.
type debugger struct {
	*tape
	// here is where it is, and last the end, which for a crash is just before that.
	here, last stop
	focus      thread
	// focusDepth counts the focus's callers.
	focusDepth int
	parts      map[partKey]*loadedPart
}

type thread struct {
	warp *warp
	lane int
}

// stop is a point, and why a move has ended there.
type stop struct {
	point
	instructions    int64
	reason, message string
	// warp is nil between steps. among are the lanes that it is about.
	warp  *warp
	among lanes.Mask
}

type partKey struct {
	program *program
	region  uint32
}

type loadedPart struct {
	*lanes.Part
	code *wasmhost.Code
}

func objection(format string, args ...any) error {
	return event.Errorf(event.Script, event.Place{}, format, args...)
}

// endRecording is for the first command.
func (d *debugger) endRecording(ctx context.Context) error {
	s := d.sim
	d.total, d.parts, s.checker = new(d.tally), map[partKey]*loadedPart{}, nil
	d.focus, d.here = thread{s.warps[0], 0}, stop{point: point{0, between}, reason: "start"}
	d.last = stop{point: point{d.step, between}, instructions: d.instructions}
	if crash := s.crashed; crash != nil {
		found, err := d.follow(ctx, *crash)
		if err != nil {
			return err
		}
		d.last = *found
	}
	d.last.reason = "end"
	return nil
}

// Debug carries out a command. The first ends the recording. f is the finding that it names, if it does.
// An error of kind Script says what is wrong with the command, and changes nothing.
func (d *debugger) Debug(ctx context.Context, c event.DebugCommand, f *event.Finding) (*event.Debug, error) {
	if d.total == nil {
		if err := d.endRecording(ctx); err != nil {
			return nil, err
		}
	}
	focus, shown, err := d.focus, region{}, error(nil)
	if c.Focus != nil {
		focus, err = d.threadAt(*c.Focus)
	}
	if c.Memory != nil && err == nil {
		shown, err = d.regionOf(*c.Memory, event.MaxControlBytes)
	}
	if err != nil {
		return nil, err
	}
	to, err := d.move(ctx, c, focus, f)
	if err != nil {
		return nil, err
	}
	if d.focus = focus; to != nil {
		if to.compare(d.last.point) > 0 {
			to = &d.last
		}
		if d.here = *to; to.warp != nil && (to.warp != focus.warp || !to.among.Has(focus.lane)) {
			d.focus = thread{to.warp, to.among.First()}
		}
	}
	scene, err := d.stage(ctx)
	if err != nil {
		return nil, err
	}
	if to != nil && to.warp == nil && f != nil {
		d.focus = scene.threadAtLine(f.Place, d.focus)
	}
	return scene.describe(c, shown), nil
}

// move returns nil to stay.
func (d *debugger) move(ctx context.Context, c event.DebugCommand, focus thread, f *event.Finding) (*stop, error) {
	switch c.Move {
	case "":
		return nil, nil
	case event.ToFinding:
		if c.Side < 0 || c.Side >= len(d.clues[f]) {
			return nil, objection("that finding, or that side of it, has no place in the run")
		}
		return d.follow(ctx, d.clues[f][c.Side])
	case event.Seek:
		i := max(0, slices.IndexFunc(append(d.shots[1:len(d.shots):len(d.shots)], nil), func(s *snapshot) bool { return s == nil || s.instructions > c.To }))
		return d.orEdge(false)(d.search(ctx, point{d.shots[i].step, between}, false, nil, func(m *moment) *stop {
			return m.stopIf(m.code != nil && m.instructions >= c.To, m.mask, event.Seek)
		}))
	case event.ToWriter:
		return d.findWriter(ctx, c.Of)
	}
	traps, err := d.trapsOf(c)
	if err != nil {
		return nil, err
	}
	fits, only := d.fitsOf(c.Move), focus.warp
	if fits == nil {
		return nil, objection("there is no move %.20q", c.Move)
	}
	if c.Move == event.Continue || d.here.reason == "start" && d.here.warp == nil {
		only = nil
	}
	return d.orEdge(c.Back)(d.search(ctx, d.here.point, c.Back, only, func(m *moment) *stop {
		if s := traps.sprung(m); s != nil || m.code == nil {
			return s
		}
		among := fits(m)
		return m.stopIf(among != 0, among, c.Move)
	}))
}

// orEdge goes to the start or the end where a search has found nothing.
func (d *debugger) orEdge(back bool) func(*stop, error) (*stop, error) {
	return func(found *stop, err error) (*stop, error) {
		switch {
		case found != nil || err != nil:
			return found, err
		case back:
			return &stop{point: point{0, between}, reason: "start"}, nil
		}
		return &d.last, nil
	}
}

func (m *moment) stopIf(fits bool, among lanes.Mask, reason event.Move) *stop {
	if !fits {
		return nil
	}
	return &stop{reason: string(reason), among: among}
}

func (m *moment) isUsers() bool {
	return m.code.Line != 0 && !sameLine(m.code.Place, m.warp.node.kernel.loop)
}

// fitsOf returns what gives the lanes for which a move ends at an instruction.
func (d *debugger) fitsOf(move event.Move) func(*moment) lanes.Mask {
	where := func(holds bool, mask lanes.Mask) lanes.Mask { return mask * lanes.Mask(bit(holds)) }
	return map[event.Move]func(*moment) lanes.Mask{
		event.ToInstruction: func(m *moment) lanes.Mask { return m.mask },
		event.ToLine:        func(m *moment) lanes.Mask { return where(m.entering != 0 && m.isUsers(), m.entering) },
		event.OverCalls: func(m *moment) lanes.Mask {
			return where(m.entering != 0 && m.depth <= d.focusDepth && m.isUsers(), m.entering)
		},
		event.ToBarrier: func(m *moment) lanes.Mask { return where(m.code.Barrier && m.isUsers(), m.mask) },
		event.Continue:  func(*moment) lanes.Mask { return 0 },
	}[move]
}

func (d *debugger) findWriter(ctx context.Context, of *event.Span) (*stop, error) {
	if of == nil {
		return nil, objection(`the move %q needs "of"`, event.ToWriter)
	}
	traps, err := d.trapsOf(event.DebugCommand{Watches: []event.Span{*of}})
	if err != nil {
		return nil, err
	}
	// The host's last write before this point has been made, though it has the same point.
	from := d.here.point
	if from.position == between && d.here.reason != string(event.ToWriter) {
		from.position = 0
	}
	found, err := d.search(ctx, from, true, nil, traps.sprung)
	if err == nil && found == nil {
		err = objection("nothing has written those bytes before this point")
	}
	if err != nil {
		return nil, err
	}
	found.reason = string(event.ToWriter)
	return found, nil
}

// follow goes to the instruction that a clue is about, or failing that to its step.
func (d *debugger) follow(ctx context.Context, c clue) (found *stop, err error) {
	if c.warp != nil {
		found, err = d.search(ctx, point{c.before, between}, true, c.warp, func(m *moment) *stop {
			return m.stopIf(m.mask.Has(c.lane) && c.fits(m), 1<<c.lane, event.ToFinding)
		})
	}
	if found != nil || err != nil {
		return found, err
	}
	r := &reel{stopAt: c.before}
	err = d.play(ctx, d.shotBefore(c.before), math.MaxInt, r)
	return &stop{point: point{c.before, between}, instructions: d.instructions, reason: string(event.ToFinding)}, err
}

func (c clue) fits(m *moment) bool {
	if c.site != nil {
		// A frame that does not fit is found before the function's first instruction.
		return m.code.At == c.site.At || c.site.Kind == lanes.Overflow
	}
	for row := m.code.Row; row < m.code.Row+m.code.Rows; row++ {
		if a := &m.region.Accesses[row]; a == c.access && m.rows[row].Mask.Has(c.lane) && (c.pointer == 0 || c.pointer-m.rows[row].Pointer[c.lane] < uint64(a.Bytes)) {
			return true
		}
	}
	return false
}

func (d *debugger) kernelNamed(name string, system int) (*kernel, error) {
	slot := slices.IndexFunc(d.sim.programs, func(p *program) bool { return p.Name == name })
	if slot < 0 || system < 0 || system >= len(d.sim.systems) {
		return nil, objection("the mesh has no program %.20q in system %d", name, system)
	}
	return d.sim.systems[system].kernels[slot], nil
}

func (d *debugger) threadAt(t event.Thread) (thread, error) {
	k, err := d.kernelNamed(t.Program, t.System)
	if err != nil {
		return thread{}, err
	}
	if min(t.Node, t.Warp, t.Lane) < 0 || t.Node >= k.Nodes || t.Warp >= k.Warps || t.Lane >= lanes.Width {
		return thread{}, objection("%q has no node %d, warp %d, lane %d", k.Name, t.Node, t.Warp, t.Lane)
	}
	return thread{k.nodes[t.Node].warps[t.Warp], t.Lane}, nil
}

func (t thread) String() string { return fmt.Sprint("thread ", t.warp.index*lanes.Width+t.lane) }
