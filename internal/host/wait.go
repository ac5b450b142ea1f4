package host

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/internal/mesh/abi"
)

// longestCallDelay bounds how long the device runs before each of the script's calls.
const longestCallDelay = time.Microsecond

// delayCall lets the device run a little, so that a script that polls without sleeping gets on.
func (h *Host) delayCall() error { return h.pass(0, false) }

// delayTicket is delayCall for Publish and Wait. They need no delay, since a loop of them soon waits, for room or for a result.
func (h *Host) delayTicket() error {
	if h.options.DelaysTickets {
		return h.delayCall()
	}
	if h.tools.Checker != nil {
		h.tools.Checker.Rest(false)
	}
	return h.err
}

// rest lets the device run for d, or with 0 for as long as a host's call takes. The checker is told that this orders nothing.
func (h *Host) rest(d time.Duration) error { return h.pass(d, true) }

func (h *Host) pass(d time.Duration, resting bool) error {
	if h.tools.Checker != nil {
		h.tools.Checker.Rest(resting)
	}
	if d <= 0 {
		d = 1 + time.Duration(h.random.Int64N(int64(longestCallDelay)))
		if h.tools.Checker != nil {
			d = h.tools.Checker.HostDelay(d)
		}
	}
	now := h.backend.Now()
	end := now + min(d, device.Forever-1-now)
	return h.run(end, func() bool { return h.backend.Now() >= end })
}

func (h *Host) wait(done func() bool) error { return h.run(device.Forever, done) }

// catchUp polls, and waits for what p's system has begun to print. Another thread's unfinished
// printf can hold back a finished task's, which must still come before the script's next line.
func (h *Host) catchUp(p *Program) error {
	mb := h.systems[p.system].mailbox
	mark := mb.PrintMark()
	return waitingFor(h.wait(func() bool { return mb.Printed(mark) }), "a call of printf to finish")
}

// run is the one loop in which the host waits. It needs to look again by end at the latest.
func (h *Host) run(end time.Duration, done func() bool) error {
	var deadlock error
	for h.err == nil {
		due, err := h.poll()
		if err != nil {
			return h.fail(err)
		}
		wrote := h.wake()
		stuck := deadlock != nil && !wrote && due == device.Forever
		h.stuck = stuck && h.staying
		if done() {
			return nil
		}
		if stuck && !h.staying {
			return h.fail(h.withQueuedTickets(asDeadlock(deadlock)))
		}
		until, err := h.tick(min(due, end), stuck)
		if err != nil {
			return h.fail(err)
		}
		// What the host waits for may have been the device's last step, so after a deadlock it looks once more.
		deadlock = h.backend.Advance(h.ctx, until)
		if deadlock != nil && asDeadlock(deadlock) == nil {
			return h.fail(deadlock)
		}
	}
	return h.err
}

// tick calls Options.Tick ahead of a step that is to end by until, and returns when it is to end now.
func (h *Host) tick(until time.Duration, stuck bool) (time.Duration, error) {
	if h.options.Tick == nil {
		return until, nil
	}
	next := h.backend.Now()
	if stuck {
		next = device.Forever
	} else if h.tools.Stepper != nil {
		if first := min(until, h.tools.Stepper.Next()); first != device.Forever {
			next = max(next, first)
		}
	}
	h.controlled = false
	err := h.options.Tick(next)
	if h.controlled {
		// The host must soon look again, but a flood of controls must not keep the device from running.
		until = min(until, h.backend.Now()+longestCallDelay)
	}
	return until, err
}

// poll does all that the mailboxes ask of the host, and returns when a policy next needs it.
// It runs after nearly every step of a simulator.
func (h *Host) poll() (due time.Duration, err error) {
	// Results first: whatever a task did before it finished is then seen in this same poll.
	for _, p := range h.programs {
		for _, done := range p.slot.Ring.Collect(h.collected[:0]) {
			p.finished(done)
		}
	}
	for _, s := range h.systems {
		wrote, err := s.mailbox.ReadPrints(s.print)
		h.wrote = h.wrote || wrote
		if err != nil {
			return 0, printFailure(err)
		}
	}
	due = device.Forever
	for _, p := range h.programs {
		if fault := p.slot.Fault(); fault != 0 {
			message, hint := abi.DescribeFault(fault)
			return 0, p.failf(event.Fault, "in %s, %s", p, message).WithHint("%s", hint)
		}
		p.serveSubmissions()
		due = min(due, p.runPolicy())
	}
	if h.exchange != nil && h.exchange.Copy() {
		h.wrote = true
	}
	return due, nil
}

// wake tells the device of the host's writes, and reports whether there were any.
func (h *Host) wake() bool {
	if !h.wrote {
		return false
	}
	h.wrote = false
	h.backend.Wake()
	return true
}

// fail ends the run with err, unless that is nil.
func (h *Host) fail(err error) error {
	if h.err == nil {
		h.err = err
	}
	return err
}

func asDeadlock(err error) *event.Finding {
	if f, ok := errors.AsType[*event.Finding](err); ok && f.Kind == event.Deadlock {
		return f
	}
	return nil
}

// withQueuedTickets makes a deadlock say which programs have tickets that no node is free to take.
func (h *Host) withQueuedTickets(deadlock *event.Finding) *event.Finding {
	var queues []string
	for _, p := range h.programs {
		queued := p.slot.Ring.Unclaimed()
		switch {
		case queued == 0 || !p.running():
		case queued == 1:
			queues = append(queues, fmt.Sprintf("1 ticket of %s is waiting for a free node", p))
		default:
			queues = append(queues, fmt.Sprintf("%d tickets of %s are waiting for a free node", queued, p))
		}
	}
	// With no thread in a task, the nodes are not busy but broken.
	if queues == nil || deadlock.Threads == "" {
		return deadlock
	}
	explained := *deadlock
	explained.Message += "; " + strings.Join(queues, ", and ")
	explained.Hint = "a node runs one ticket at a time: if the running tasks wait for a queued one, raise nodes in program.toml, " +
		"or publish that ticket first; otherwise, " + deadlock.Hint
	return &explained
}

// waitingFor makes a deadlock say what the host was waiting for. Other errors pass unchanged.
func waitingFor(err error, format string, args ...any) error {
	if err == nil {
		return nil
	}
	deadlock := asDeadlock(err)
	if deadlock == nil {
		return err
	}
	explained := *deadlock
	explained.Message = "the host waits for " + fmt.Sprintf(format, args...) + ", but " + deadlock.Message
	return &explained
}
