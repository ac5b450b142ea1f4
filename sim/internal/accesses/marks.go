package accesses

import (
	"slices"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/ptx/ptxtree"
	"meshplayground/sim/internal/check"
	"meshplayground/sim/internal/sched"
	"meshplayground/wasmhost/lanes"
)

// The kinds of mark that are not a finding's.
const (
	wrong     = "wrong"
	unwritten = "unwritten"
)

// refused is the kind of an access that may have been a read or a write.
const refused = "refused"

// mark is something that went wrong at some bytes.
type mark struct {
	markKey
	area  *area
	bytes int64
	// other is the second side of a race, if that is in the same launch.
	other accessor
	// value is a failed expect's.
	value     event.WrongValue
	withdrawn bool
}

// markKey is what no two marks of a launch share.
type markKey struct {
	kind    string
	pointer uint64
	by      accessor
}

// accessor is nobody if it has no site.
type accessor struct {
	block  int64
	thread int
	site   *site
}

// roomForFaults is kept free, since the access that ends a run comes last.
const roomForFaults = 2 * lanes.Width

func (l *launch) mark(m *mark) {
	most := event.MaxAccessMarks
	if m.kind != string(event.Bounds) && m.kind != string(event.Misaligned) {
		most -= roomForFaults
	}
	switch {
	case m.area == nil || l.marked[m.markKey]:
	case len(l.marks) >= most:
		l.moreMarks = true
	default:
		l.marks, l.marked[m.markKey] = append(l.marks, m), true
	}
}

// Crashed marks the accesses that the simulator has refused.
func (r *Recorder) Crashed(p sched.Position) {
	in := r.slots[p.Warp.Block.Slot]
	switch {
	case in.launch == nil:
	case p.Site.Kind == lanes.BadAccess:
		r.markBadAccess(in, p)
	case p.Site.Kind == lanes.Fault:
		markRefusal(in, p)
	}
}

// markRefusal is for an access that a runtime library has stopped, which tells only where it would have begun.
func markRefusal(in *resident, p sched.Position) {
	l, runtime := in.launch, p.Warp.Block.Grid.Runtime
	if runtime == nil || runtime.Refused == nil {
		return
	}
	at := l.siteAt(refused, 1, p.Site.Place)
	for lane := range p.Mask.Lanes() {
		pointer, known := runtime.Refused(uint32(p.Warp.Mem.Culprit[lane]))
		if known {
			l.mark(&mark{markKey: markKey{string(event.Bounds), pointer, accessor{in.block, p.Warp.Index*lanes.Width + lane, at}}, area: l.ownZone(), bytes: 1})
		}
	}
}

func (r *Recorder) markBadAccess(in *resident, p sched.Position) {
	l, a := in.launch, &lanes.Access{Kind: lanes.Atomic, Bytes: uint32(p.Site.Bytes), Place: p.Site.Place}
	switch p.Site.Op {
	case "ld", "ldu":
		a.Kind = lanes.Load
	case "st":
		a.Kind = lanes.Store
	}
	for lane := range p.Mask.Lanes() {
		pointer := p.Warp.Mem.Culprit[lane]
		if window, _ := lanes.NearestWindow(pointer); window == 0 && p.Site.Space == ptxtree.Shared {
			pointer += lanes.Pointer(lanes.SharedID)
		}
		m := &mark{
			markKey: markKey{string(event.Bounds), pointer, accessor{in.block, p.Warp.Index*lanes.Width + lane, l.siteOf(a)}},
			area:    r.areaOf(l, pointer, p.Warp.Code().Within(p.Site)), bytes: int64(a.Bytes),
		}
		if m.area != nil && m.area.holds(pointer) && pointer%uint64(a.Bytes) != 0 {
			m.kind = string(event.Misaligned)
		}
		l.mark(m)
	}
}

// locate finds the record of a thread that the checker speaks of. It gives nil for the host, and for a launch that has been dropped.
func (r *Recorder) locate(p check.Party) (*launch, accessor) {
	for _, l := range slices.Backward(r.launches) {
		if p.IsHost || l.grid.ID != p.Warp.Grid {
			continue
		}
		block := p.Warp.Block
		if l.grid.Runtime != nil {
			block = int64(slices.Index(l.tickets, event.AccessTicket{Ticket: p.Task, Node: block}))
		}
		if block >= 0 {
			return l, accessor{block, p.Warp.Warp*lanes.Width + p.Lane, l.siteOf(p.Access)}
		}
	}
	return nil, accessor{}
}

// Found marks the access of one of the checker's findings. Races come by way of Raced, which hears of every case.
func (r *Recorder) Found(f *event.Finding, evidence []check.Evidence) {
	if f.Kind != event.Bounds && f.Kind != event.Uninit || len(evidence) == 0 {
		return
	}
	e := evidence[0]
	if e.Access == nil || e.Access.Kind > lanes.Reduction {
		return
	}
	l, by := r.locate(e.Party())
	if l == nil {
		return
	}
	m := &mark{markKey: markKey{string(f.Kind), e.Pointer, by}, area: r.areaOf(l, e.Pointer, e.Access.Within), bytes: int64(e.Access.Bytes)}
	l.mark(m)
	if f.Kind == event.Uninit {
		r.doubtful[f] = m
	}
}

// Raced marks both sides of a race.
func (r *Recorder) Raced(bytes device.Range, first, second check.Party) {
	raceIn := func(l *launch, by, other accessor) {
		if l != nil {
			l.mark(&mark{markKey: markKey{string(event.Race), bytes.Address, by}, area: r.areaOf(l, bytes.Address, nil), bytes: int64(bytes.Bytes), other: other})
		}
	}
	earlier, a := r.locate(first)
	later, b := r.locate(second)
	if earlier == later {
		raceIn(later, b, a)
		return
	}
	raceIn(earlier, a, accessor{})
	raceIn(later, b, accessor{})
}

// Wrong marks a value that an expect has refused: in the launch that wrote it or else, as unwritten, in the last that could have.
func (r *Recorder) Wrong(v event.WrongValue) {
	bytes := device.Range{Address: v.Base + uint64(v.Offset), Bytes: uint64(v.Bytes)}
	first, last := r.launchesBefore(v.Origin, bytes)
	kind := unwritten
	var blamed *launch
	for number := last; number >= first && !v.Returned; number-- {
		i, isKept := slices.BinarySearchFunc(r.launches, number, func(l *launch, number int) int { return l.number - number })
		if !isKept {
			// It may have written the value.
			kind = wrong
			break
		}
		l := r.launches[i]
		if l.grid.Context != v.Context {
			continue
		}
		if l.written.full || l.written.hasAny(bytes.Address, bytes.Bytes) {
			kind, blamed = wrong, l
			break
		}
		if blamed == nil || !blamed.isGiven(bytes.Address) && l.isGiven(bytes.Address) {
			blamed = l
		}
	}
	if blamed != nil {
		blamed.mark(&mark{markKey: markKey{kind: kind, pointer: bytes.Address}, area: r.areaOf(blamed, bytes.Address, nil), bytes: int64(v.Bytes), value: v})
	}
}

// launchesBefore gives the numbers of those that began after the host last wrote a value, and before it read it.
func (r *Recorder) launchesBefore(read event.Origin, bytes device.Range) (first, last int) {
	for _, a := range slices.Backward(r.host) {
		if a.time > read.Step {
			continue
		}
		last = max(last, a.launches)
		if a.writes && a.context == read.Context && a.Overlaps(bytes) {
			return a.launches + 1, last
		}
	}
	return 1, last
}

// isGiven reports whether some memory is an argument of the launch, its own view, or has been touched by it.
func (l *launch) isGiven(pointer uint64) bool {
	return slices.ContainsFunc(l.areas, func(a *area) bool { return a.holds(pointer) }) ||
		slices.ContainsFunc(l.grid.Spaces, func(s device.Space) bool { return !s.Foreign && s.Holds(pointer) })
}
