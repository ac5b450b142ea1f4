package host

import (
	"slices"
	"time"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/internal/mesh/abi"
)

// The calls of this file are for whoever controls a run from Options.Tick. Unlike the script's, none waits.

// Stay lets the mesh run on until an error or the end of the context. A deadlock is no error
// here: Options.Tick is told, and should not return until it has given the mesh something to do.
// It returns nil well before the clock overflows, which a slow policy at no limit on speed gets to in minutes.
// It also returns nil as soon as interrupted says so, for the caller to make a change and stay again.
func (h *Host) Stay(interrupted func() bool) error {
	h.staying = true
	return h.waitUnless(h.strandedPolicy, func() bool { return interrupted() || h.backend.Now() > device.Forever/2 })
}

// BeginControl goes before the calls below. It moves the clock on to the time at which they are to come,
// unless that has passed or a thread runs before then. It must be no later than Tick's next.
func (h *Host) BeginControl(at time.Duration) error {
	h.controlled = true
	if h.tools.Stepper == nil || at <= h.backend.Now() || at >= h.tools.Stepper.Next() {
		return nil
	}
	return h.fail(h.backend.Advance(h.ctx, at))
}

// OfferInput is Input.
func (p *Program) OfferInput(data []byte) (bool, error) {
	if err := p.checkLoaded(); err != nil {
		return false, err
	}
	if size := int(p.spec.Input.Bytes); size > 0 && len(data) > size {
		return false, misusef("%d bytes can never fit the %d of the input queue of %s", len(data), size, p).
			WithHint("send less at a time, or raise input in program.toml")
	}
	return p.input(data)
}

// OfferRecord is Push.
func (p *Program) OfferRecord(words []uint32) (bool, error) {
	if err := p.checkLoaded(); err != nil {
		return false, err
	}
	return p.push(words)
}

// Switch starts or stops the policy. A batch that has begun is finished.
func (p *Program) Switch(started bool) error {
	if err := p.checkLoaded(); err != nil {
		return err
	}
	p.setStarted(started)
	p.host.wake()
	return nil
}

// Outcome is how a submitted ticket ended. Unless it is Done, it was abandoned.
type Outcome struct {
	Done           bool
	Ticket, Result uint32
	// Response is nil unless the program answered a request.
	Response []byte
}

// submission is a ticket that nobody waits for. Its outcome goes to answer.
type submission struct {
	op, arg   uint32
	isRequest bool
	request   []byte
	answer    func(Outcome)

	// tickets are those published so far, of wanted. Only a request can have more than one.
	tickets []uint32
	wanted  int
}

// Submit publishes a ticket as soon as no batch is partly published, and gives its outcome to
// answer. It returns false if the program has as many unanswered ones as its ring holds.
func (p *Program) Submit(op, arg uint32, answer func(Outcome)) (bool, error) {
	if !p.running() {
		return false, p.notRunning("run a ticket")
	}
	return p.submit(submission{op: op, arg: arg, answer: answer, wanted: 1}), nil
}

// SubmitRequest is Submit for a request. It also returns false while another is unanswered.
func (p *Program) SubmitRequest(data []byte, answer func(Outcome)) (bool, error) {
	if err := p.checkRequest(data); err != nil {
		return false, err
	}
	if slices.ContainsFunc(p.submissions, func(e submission) bool { return e.isRequest }) {
		return false, nil
	}
	return p.submit(submission{op: abi.OpReq, isRequest: true, request: data, answer: answer, wanted: p.ticketsPerRequest()}), nil
}

func (p *Program) submit(e submission) bool {
	if len(p.submissions) == abi.RingCells {
		return false
	}
	p.submissions = append(p.submissions, e)
	p.serveSubmissions()
	p.host.wake()
	return true
}

// serveSubmissions answers those that are done, and publishes those that there is room for.
func (p *Program) serveSubmissions() {
	if len(p.submissions) == 0 {
		return
	}
	p.submissions = slices.DeleteFunc(p.submissions, func(e submission) bool {
		if len(e.tickets) < e.wanted || slices.ContainsFunc(e.tickets, func(t uint32) bool { return !p.results.of(t).done }) {
			return false
		}
		outcome := Outcome{Done: true, Ticket: e.tickets[0], Result: p.results.of(e.tickets[0]).value}
		if e.isRequest {
			outcome.Response, _ = p.slot.Response()
		}
		for _, ticket := range e.tickets {
			p.results.forget(ticket)
		}
		e.answer(outcome)
		return true
	})
	for i := range p.submissions {
		for e := &p.submissions[i]; len(e.tickets) < e.wanted && !p.initialising && p.policy.unpublished == 0 && p.slot.Ring.HasRoom(); {
			if e.isRequest && e.tickets == nil {
				p.slot.PutRequest(e.request)
			}
			e.tickets = append(e.tickets, p.publish(e.op, e.arg+uint32(len(e.tickets))))
		}
	}
}

// HasSubmissions reports whether a submitted ticket is unanswered.
func (h *Host) HasSubmissions() bool {
	return slices.ContainsFunc(h.programs, func(p *Program) bool { return len(p.submissions) > 0 })
}

// Waiting describes the programs that have a submitted ticket unanswered or, in an idle mesh, any ticket unfinished. It is nil if none does.
func (h *Host) Waiting(idle bool) *event.Waiting {
	waiting := &event.Waiting{Threads: []event.Related{}}
	for _, p := range h.programs {
		unfinished := len(p.submissions) > 0 || idle && p.running() && p.slot.Ring.InFlight() > 0
		if !unfinished {
			continue
		}
		if !slices.Contains(waiting.Programs, p.spec.Name) {
			waiting.Programs = append(waiting.Programs, p.spec.Name)
		}
		if h.tools.Stepper != nil {
			waiting.Threads = append(waiting.Threads, h.tools.Stepper.WhereIn(p.grid())...)
		}
	}
	if waiting.Programs == nil {
		return nil
	}
	return waiting
}

// Abandon answers every submitted ticket that is still unanswered. It is for the end of a run.
func (h *Host) Abandon() {
	for _, p := range h.programs {
		for _, e := range p.submissions {
			e.answer(Outcome{})
		}
		p.submissions = nil
	}
}
