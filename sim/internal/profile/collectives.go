package profile

import (
	"slices"

	"meshplayground/sim/internal/sched"
	"meshplayground/wasmhost/lanes"
)

// meet gives a collective's results to its threads once the last of them has come.
func (f *flow) meet(t *thread, o *operation) {
	t.pending, t.offer, t.operands = o, t.frame().get(o.offer), f.derive(t, joined)
	if o.name == "matrix" {
		t.offer = t.operands
	}
	if !o.isBarrier() {
		f.exchange(t.block, o, lanes.Mask(f.warp.Mem.Args[sched.ArgMembers][t.index%lanes.Width]))
	}
}

func (o *operation) isBarrier() bool { return o.name == "bar" || o.name == "barrier" }

// exchange carries out a warp's collective, unless one of its members has yet to come.
func (f *flow) exchange(n *block, o *operation, mask lanes.Mask) {
	warp := n.threads[f.warp.Index*lanes.Width:][:lanes.Width]
	members := make([]*thread, 0, lanes.Width)
	for lane := range mask.Lanes() {
		members = append(members, &warp[lane])
	}
	absent := func(member *thread) bool { return member.pending == nil || member.pending.name != o.name }
	if slices.ContainsFunc(members, absent) {
		return
	}
	switch {
	case o.name == "shfl":
		sources, _ := f.warp.ShuffleSources(o.mode, mask)
		for _, member := range members {
			source, r := &warp[sources[member.index%lanes.Width]], fromShuffle
			if source == member {
				r = computed
			}
			f.release(member, source.offer, r)
		}
	case o.multiplies:
		f.combine(members, fromTensor)
	case o.name == "redux", o.name == "matrix":
		f.combine(members, fromShuffle)
	default:
		f.combine(members, fromBallot)
	}
}

// Met finishes a collective whose mask names lanes that have returned, or that the block lacks.
func (p *Profiler) Met(w *sched.Warp, _ *lanes.Site, members lanes.Mask) {
	if p.flow == nil || p.flow.full() {
		return
	}
	p.flow.warp = w
	n := p.flow.blockOf(p.byKernel[w.Code()], w.Block)
	for lane := range members.Lanes() {
		if o := n.threads[w.Index*lanes.Width+lane].pending; o != nil {
			p.flow.exchange(n, o, members)
		}
	}
}

// countVotes gives their results to the threads at a barrier that takes a vote.
func (f *flow) countVotes(p *program, r sched.Release) {
	var voters []*thread
	n := f.blockOf(p, r.Block)
	for _, w := range r.Waiters {
		for lane := range lanes.Width {
			if t := &n.threads[w.Index*lanes.Width+lane]; t.pending != nil && t.pending.isBarrier() {
				voters = append(voters, t)
			}
		}
	}
	f.combine(voters, fromBallot)
}

// combine gives each member a result that depends on the offers of all.
func (f *flow) combine(members []*thread, r role) {
	f.from = append(f.from[:0], 0)
	for _, member := range members {
		f.from = append(f.from, member.offer)
	}
	var all id
	if slices.Max(f.from) != 0 {
		all = f.add(value{role: joined}, f.from)
	}
	for _, member := range members {
		f.release(member, all, r)
	}
}

func (f *flow) release(t *thread, got id, r role) {
	if t.pending == nil {
		return
	}
	// Only what was got has come from another thread, so the thread's own operands join it afterwards.
	f.from = append(f.from[:0], got)
	f.from = append(f.from[:0], f.derive(t, r), t.operands)
	t.frame().set(t.pending.results, f.derive(t, joined))
	t.pending = nil
}
