package host

import (
	"cmp"
	"errors"
	"slices"

	"meshplayground/internal/event"
	"meshplayground/internal/host/backend"
	"meshplayground/internal/host/mailbox"
	"meshplayground/internal/mesh"
)

// step is one slot's part of a change. All steps of a change do the same.
type step struct {
	to     Image
	change event.Change
}

// programsOf returns a step's, by system.
func (h *Host) programsOf(s step) (programs []*Program) {
	for _, system := range h.systems {
		programs = append(programs, system.programs[s.to.Spec.Slot])
	}
	return programs
}

// change drains and halts the steps' programs, swaps them and launches them again. Whatever can refuse comes before the swap.
func (h *Host) change(steps []step) error {
	after := h.Mesh()
	var stopped []*Program
	var swaps []backend.Swap
	for _, s := range steps {
		after.Programs[s.to.Spec.Slot], stopped = s.to.Spec, append(stopped, h.programsOf(s)...)
		switch s.change.Do {
		case event.Upgrade:
			swaps = append(swaps, backend.Swap{Slot: s.to.Spec.Slot, Program: &s.to.Code, Afresh: s.change.Afresh})
		case event.Rollback:
			swaps = append(swaps, backend.Swap{Slot: s.to.Spec.Slot})
		}
	}
	if err := h.checkSteps(steps, after); err != nil {
		return err
	}

	stage := func() error { return nil }
	if steps[0].change.Do == event.Upgrade && h.backend.LoadsAlone() {
		stopped, stage = h.programs, func() error { return h.backend.Stage(h.ctx, swaps) }
	} else if len(swaps) > 0 {
		if err := h.backend.Stage(h.ctx, swaps); err != nil {
			return err
		}
	}
	running := slices.DeleteFunc(slices.Clone(stopped), func(p *Program) bool { return !p.running() })
	setChanging(stopped, true)
	defer setChanging(stopped, false)
	defer h.openInboxes(steps)
	if err := h.stop(steps, running); err != nil {
		if h.err == nil {
			_ = h.fail(h.backend.Discard())
		}
		return err
	}

	refusal := stage()
	if refusal == nil {
		refusal = h.swap(steps, after)
	}
	if h.err != nil {
		return h.err
	}
	if refusal != nil {
		return cmp.Or(h.launch(running...), refusal)
	}
	return h.resume(steps, running)
}

func setChanging(programs []*Program, changing bool) {
	for _, p := range programs {
		p.changing = changing
	}
}

// checkSteps refuses what the other programs, or the run so far, rule out.
func (h *Host) checkSteps(steps []step, after *mesh.Mesh) error {
	changes := func(p *mesh.Program) bool { return p != h.images[p.Slot].Spec }
	for _, s := range steps {
		for _, p := range h.programsOf(s) {
			switch {
			case p.checkLoaded() != nil:
				return p.unloaded()
			case s.to.Spec.Lockstep != p.spec.Lockstep:
				return misusef("an upgrade cannot change peer, as this one of %s would", p).WithHint("start the mesh again with the new manifest")
			case s.change.Afresh && !p.running() && p.slot.Ring.InFlight() > 0:
				return p.notRunning("run the tickets that must come before its init")
			}
		}
	}
	for _, producer := range after.Programs {
		for _, consumer := range after.Programs {
			switch was := h.images[consumer.Slot].Spec.Inbox; {
			case producer.FeedsMask>>consumer.Slot&1 == 0:
			case consumer.Inbox == nil:
				return misusef("%q would feed %q, which would have no inbox", producer.Name, consumer.Name).WithHint("change the one that feeds first")
			case !changes(producer) && consumer.Inbox.Type != was.Type:
				return misusef("%q feeds %q with records of type %q, and its inbox_type would be %q", producer.Name, consumer.Name, was.Type, consumer.Inbox.Type).
					WithHint("keep the type, or change both programs at once")
			}
		}
	}
	return nil
}

// swap gives halted programs their new images and contents.
func (h *Host) swap(steps []step, after *mesh.Mesh) error {
	if steps[0].change.Do != event.Reset {
		if err := h.backend.Commit(h.ctx, Layout(after), Statistics(after)); err != nil {
			return h.failUnlessRefusal(err)
		}
	}
	h.upgrades++
	h.wrote = true
	for _, s := range steps {
		if err := h.replace(s); err != nil {
			return h.fail(err)
		}
	}
	now := uint64(h.Now())
	for _, s := range steps {
		s.change.TimeNS = now
		if h.options.Changed != nil {
			_ = h.fail(h.options.Changed(s.change))
		}
	}
	return h.err
}

// failUnlessRefusal ends the run at an error of the back end, unless that only says that an image will not do.
func (h *Host) failUnlessRefusal(err error) error {
	f, ok := errors.AsType[*event.Finding](err)
	if ok && slices.Contains([]event.Kind{event.Compile, event.Unsupported, event.Limit}, f.Kind) {
		return err
	}
	return h.fail(err)
}

func (h *Host) replace(s step) error {
	slot, programs := s.to.Spec.Slot, h.programsOf(s)
	contents := make([]mailbox.Contents, len(programs))
	if s.change.Afresh {
		contents = slices.Repeat([]mailbox.Contents{mailbox.Zeros(s.to.Spec)}, len(programs))
	}
	switch s.change.Do {
	case event.Upgrade:
		h.previous[slot] = h.remember(s)
	case event.Rollback:
		contents, h.previous[slot] = h.previous[slot].contents, nil
	default:
		if err := h.backend.Reset(h.ctx, slot); err != nil {
			return err
		}
	}
	if s.to.Spec.Lockstep && h.exchange != nil && (s.change.Afresh || s.change.Do == event.Rollback) {
		// The program may be back at an earlier round, and must not take the later ones' slots for its own.
		h.exchange.Reset()
	}
	h.images[slot] = s.to
	for i, p := range programs {
		if err := p.slot.Replace(s.to.Spec, h.backend.Scratch(p.system, slot), contents[i], p.watched()); err != nil {
			return p.failf(event.Fault, "a queue of %s has been overwritten: %v", p, err).WithHint("keep other data out of the inbox's and the input queue's bytes")
		}
		p.adopt(s.to.Spec)
	}
	return nil
}

// remember keeps what a rollback of an upgrade needs. A view that starts afresh leaves nothing that the old image could use, so all of it is kept.
func (h *Host) remember(s step) *previous {
	kept := &previous{Image: h.images[s.to.Spec.Slot], upgrade: h.upgrades}
	for _, p := range h.programsOf(s) {
		if s.change.Afresh {
			kept.contents = append(kept.contents, p.slot.WholeSnapshot())
		} else {
			kept.contents = append(kept.contents, p.slot.Snapshot())
		}
	}
	return kept
}

// watched reports whether another program that may read the view, or measure the inbox in it, is running.
func (p *Program) watched() bool {
	return slices.ContainsFunc(p.host.systems[p.system].programs, func(other *Program) bool {
		return other.running() && (other.spec.ReadsMask|other.spec.FeedsMask)>>p.spec.Slot&1 != 0
	})
}

// adopt lets the policy go on under another manifest.
func (p *Program) adopt(spec *mesh.Program) {
	was := p.spec
	p.spec = spec
	if !spec.FreeFlight || spec.Fanout != was.Fanout || spec.Nodes != was.Nodes {
		p.policy.index = 0
	}
	if spec.Policy != was.Policy || spec.Hz != was.Hz {
		p.policy.next = p.host.Now()
	}
	if spec.Autostart && !was.Autostart {
		p.setStarted(true)
	}
}
