package sim

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sort"

	"meshplayground/internal/event"
	"meshplayground/internal/lanes"
)

// point is a place on a tape: just before the instruction at a position of a step, which counts those of earlier turns too.
type point struct {
	step     int64
	position int
}

// between is the position before a step has begun.
const between = -1

func (p point) compare(other point) int {
	return cmp.Or(cmp.Compare(p.step, other.step), p.position-other.position)
}

// trail is what a tape keeps of a warp.
type trail struct {
	steps int64
	// lines has each lane's last source line.
	lines [lanes.Width]int32
}

// moment is what happens at a point: a warp's instruction, or else a write of the host.
type moment struct {
	point
	instructions int64
	write        *call

	warp   *warp
	region *lanes.Region
	code   *lanes.Instruction
	// rows are the log's for this turn.
	rows []lanes.Row
	// entering are those of the lanes for which it begins a line.
	mask, entering lanes.Mask
	depth          int
}

// reel is a replay under way.
type reel struct {
	// It stops before the step stopAt, with pending taken for that, or when see returns false. see may be nil.
	stopAt  int64
	pending group
	see     func(*moment) bool
	// only, if set, is the one warp whose instructions are seen.
	only *warp
}

var errStopped = errors.New("the replay has come to its point")

func (t *tape) before(w *warp, g group) error {
	if t.reel == nil {
		return nil
	}
	if t.step == t.reel.stopAt {
		t.reel.pending = g
		return errStopped
	}
	t.depth = 0
	t.sim.callers(w, g.mask.First(), g.region, func(*lanes.Region) { t.depth++ })
	return nil
}

// after reads the log of a step.
func (t *tape) after(w *warp, g group, turns int) error {
	r := &w.node.kernel.Regions[g.region]
	m := moment{point: point{step: t.step}, warp: w, region: r, mask: g.mask, depth: t.depth}
	t.step++
	w.trail.steps++
	var see func(*moment) bool
	if t.reel != nil && (t.reel.only == nil || t.reel.only == w) {
		see = t.reel.see
	}
	follows := see != nil || t.reel == nil
	if call := r.Listing.Call; call != nil && follows {
		// To come back from a call is not to begin its line again.
		w.trail.enter(call.Line, m.mask)
	}
	for turn := range turns {
		m.rows = t.sim.log[turn*len(r.Accesses):]
		for _, block := range r.Listing.Blocks {
			if m.mask = m.rows[block.Row].Mask; m.mask == 0 {
				continue
			}
			for i := 0; follows && i < len(block.Code); i++ {
				if m.code, m.entering = &block.Code[i], 0; i == 0 || m.code.Line != block.Code[i-1].Line {
					m.entering = w.trail.enter(m.code.Line, m.mask)
				}
				m.position, m.instructions = turn*r.Listing.Length+m.code.Position, t.instructions+int64(i)
				if see != nil && !see(&m) {
					return errStopped
				}
			}
			t.instructions += int64(len(block.Code))
		}
	}
	return nil
}

func (tr *trail) enter(line int32, mask lanes.Mask) (entering lanes.Mask) {
	if line == 0 {
		return 0
	}
	for lane := range mask.Lanes() {
		if tr.lines[lane] != line {
			tr.lines[lane], entering = line, entering|1<<lane
		}
	}
	return entering
}

// play restores a snapshot, and plays the host's calls from there up to a later one's, or to the end.
func (t *tape) play(ctx context.Context, from, to int, r *reel) error {
	s, shot, end := t.sim, t.shots[from], len(t.calls)
	if to < len(t.shots) {
		end = t.shots[to].call
	}
	s.restore(shot)
	t.tally, t.reel = shot.tally, r
	for i := shot.call; i < end; i++ {
		switch c := &t.calls[i]; c.kind {
		case woke:
			s.Wake()
		case launched:
			if err := s.Launch(int(c.system), int(c.slot)); err != nil {
				return err
			}
		case wrote:
			copy(s.Mailbox(int(c.system))[c.offset:], c.data)
			if r.see != nil && r.only == nil && !r.see(&moment{point: point{t.step, between}, instructions: t.instructions, write: c}) {
				return nil
			}
		case advanced:
			for range c.repeats {
				err := s.Advance(ctx, c.until)
				// A finding was the recording's too.
				if _, found := errors.AsType[*event.Finding](err); errors.Is(err, errStopped) {
					return nil
				} else if err != nil && (!found || ctx.Err() != nil) {
					return err
				}
			}
		}
	}
	s.taken = taken{}
	return nil
}

// shotBefore returns the index of the last snapshot from which a step can be played.
func (t *tape) shotBefore(step int64) int {
	return max(0, sort.Search(len(t.shots), func(i int) bool { return t.shots[i].step > step })-1)
}

// search returns the nearest moment after a point, or before it, that fits: of one warp, unless that is nil.
// The moment's rows are gone by then, so fits says in words what it has seen.
func (t *tape) search(ctx context.Context, from point, back bool, only *warp, fits func(*moment) *stop) (found *stop, err error) {
	r := &reel{stopAt: t.total.step, only: only, see: func(m *moment) bool {
		order := m.compare(from)
		if order != 0 && order < 0 == back {
			if s := fits(m); s != nil {
				s.point, s.instructions, s.warp, found = m.point, m.instructions, m.warp, s
			}
		}
		return back && order < 0 || !back && found == nil
	}}
	direction, index := 1, slices.Index(t.sim.warps, only)
	if back {
		direction = -1
	}
	for i := t.shotBefore(from.step); i >= 0 && i < len(t.shots) && found == nil && err == nil; i += direction {
		if only == nil || i+1 == len(t.shots) || t.shots[i].warps[index].steps != t.shots[i+1].warps[index].steps {
			err = t.play(ctx, i, i+1, r)
		}
	}
	return found, err
}
