package host

import (
	"cmp"
	"slices"
	"time"

	"meshplayground/internal/device"
	"meshplayground/internal/mesh/abi"
)

// This file has the waits of a change.

func (h *Host) givesUp() bool {
	return h.patience > 0 && (h.stuck || time.Since(h.progressAt) > h.patience)
}

func (p *Program) busy() bool {
	return p.policy.unpublished > 0 || p.slot.Ring.InFlight() > 0 || len(p.submissions) > 0
}

// stop halts the running programs once they are idle, unless a step's queues could not keep what they hold.
func (h *Host) stop(steps []step, running []*Program) error {
	h.progressAt = time.Now()
	if err := h.drain(running); err != nil {
		return err
	}
	for _, s := range steps {
		for _, p := range h.programsOf(s) {
			if err := p.holdInbox(s); err != nil {
				return err
			}
			if err := p.slot.Fits(s.to.Spec); err != nil {
				return misusef("%s cannot take that manifest now: %v", p, err).WithHint("let the program take what is waiting first")
			}
		}
	}
	return h.halt(running...)
}

// drain lets the programs finish their tickets. One may be waiting for another's next batch, as in windDown, so those that are idle get more.
func (h *Host) drain(programs []*Program) error {
	isIdle := func() bool { return !slices.ContainsFunc(programs, (*Program).busy) }
	driven := slices.DeleteFunc(slices.Clone(programs), func(p *Program) bool { return !p.driven() })
	for batches := 0; !isIdle(); batches++ {
		end := device.Forever
		if len(programs) > 1 && len(driven) > 0 && batches < maxExtraBatches {
			end = h.Now() + lastBatchPatience
		}
		var stranded error
		err := h.run(end, func() bool {
			stranded = h.strandedAmong(programs)
			return isIdle() || stranded != nil || h.givesUp() || h.Now() >= end
		})
		err = cmp.Or(err, h.fail(stranded))
		if isIdle() {
			return err
		}
		slow := programs[slices.IndexFunc(programs, (*Program).busy)]
		if err != nil {
			return waitingFor(err, "%s to finish its tickets before the change", slow)
		}
		if h.givesUp() {
			return misusef("%s does not finish its tickets, and a change must come between two", slow).
				WithHint("send it what its task waits for, or start the mesh again")
		}
		for _, p := range driven {
			if !p.busy() {
				p.addBatch()
			}
		}
	}
	return nil
}

// holdInbox keeps pushes away from an inbox that the step moves.
func (p *Program) holdInbox(s step) error {
	if !p.slot.MovesInbox(s.to.Spec) {
		return nil
	}
	h, inbox := p.host, p.slot.Inbox
	inbox.Hold()
	h.wrote = true
	quiet := false
	err := h.wait(func() bool {
		quiet = inbox.Quiet()
		return quiet || h.givesUp()
	})
	if err == nil && !quiet {
		return misusef("a push to %s does not finish, so its inbox cannot be moved", p).WithHint("start the mesh again")
	}
	return waitingFor(err, "a push to %s to finish", p)
}

// openInboxes ends the holds of a change that has not come about.
func (h *Host) openInboxes(steps []step) {
	for _, s := range steps {
		for _, p := range h.programsOf(s) {
			if p.slot.MovesInbox(s.to.Spec) {
				p.slot.Inbox.Open()
				h.wrote = true
			}
		}
	}
}

// resume launches the programs that were running, and runs the inits of those that start afresh. One that was halted is halted again after its init.
func (h *Host) resume(steps []step, running []*Program) error {
	var fresh, halted []*Program
	for _, s := range steps {
		if s.change.Afresh {
			fresh = append(fresh, h.programsOf(s)...)
		}
	}
	for _, p := range fresh {
		if !slices.Contains(running, p) {
			halted = append(halted, p)
		}
	}
	if err := h.launch(slices.Concat(running, halted)...); err != nil {
		return err
	}
	// An init may wait for what another program's policy brings.
	setChanging(running, false)
	h.progressAt = time.Now()
	for _, p := range fresh {
		p.initialising, p.initTicket = true, p.publish(abi.OpInit, 0)
	}
	for _, p := range fresh {
		if err := h.wait(func() bool { return !p.initialising || h.givesUp() }); err != nil {
			return waitingFor(err, "the init of %s", p)
		}
		if err := p.awaitPrints(); err != nil {
			return err
		}
	}
	return h.halt(slices.DeleteFunc(halted, func(p *Program) bool { return p.initialising })...)
}
