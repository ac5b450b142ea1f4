package host

import (
	"cmp"
	"fmt"
	"time"

	"meshplayground/internal/event"
	"meshplayground/internal/host/mailbox"
	"meshplayground/internal/mesh"
	"meshplayground/internal/mesh/abi"
)

// Program is one program of one system.
type Program struct {
	host   *Host
	spec   *mesh.Program
	system int
	slot   *mailbox.Slot

	// results has every ticket but the policy's.
	results       results
	resultOrigins map[uint32]*event.Origin
	// published counts all tickets, without wrapping.
	published uint64
	policy    policy
	// changing keeps the policy from beginning a batch during a change, and initialising until initTicket, which follows one, is done.
	changing, initialising bool
	initTicket             uint32
	// submissions are the unanswered tickets of Submit and SubmitRequest, oldest first.
	submissions []submission
	// line is what the program has printed since its last newline.
	line []byte
}

// Spec is the program's manifest.
func (p *Program) Spec() *mesh.Program { return p.spec }

// System is the number of the program's system.
func (p *Program) System() int { return p.system }

// String names the program for a message.
func (p *Program) String() string {
	if len(p.host.systems) > 1 {
		return fmt.Sprintf("%q of system %d", p.spec.Name, p.system)
	}
	return fmt.Sprintf("%q", p.spec.Name)
}

// Publish adds a ticket and returns its number. It waits while the ring is full.
// A halted program runs the ticket when it is launched again.
func (p *Program) Publish(op, arg uint32) (uint32, error) {
	if err := cmp.Or(p.host.delayTicket(), p.checkLoaded()); err != nil {
		return 0, err
	}
	if err := p.awaitRoom(); err != nil {
		return 0, err
	}
	ticket := p.publish(op, arg)
	p.host.wake()
	return ticket, nil
}

// Wait returns the result of a ticket that Publish gave, however long ago.
func (p *Program) Wait(ticket uint32) (uint32, error) {
	if err := p.host.delayTicket(); err != nil {
		return 0, err
	}
	r := p.results.of(ticket)
	switch {
	case !r.kept && uint64(p.slot.Ring.Next()-1-ticket) < p.published:
		return 0, misusef("ticket %d of %s belongs to its policy, whose results are not kept", ticket, p).
			WithHint("wait for a ticket that publish returned, or call stop to wait for the policy's")
	case !r.kept:
		return 0, misusef("ticket %d of %s has not been published", ticket, p).
			WithHint("wait for a ticket that publish returned for this same program")
	case !r.done && !p.running():
		return 0, p.notRunning(fmt.Sprintf("finish ticket %d", ticket))
	case r.done:
		return r.value, p.awaitPrints()
	}
	return p.awaitTicket(ticket)
}

// Request writes data to the request window, runs abi.OpReq and returns the response, if any.
func (p *Program) Request(data []byte) (resp []byte, responded bool, err error) {
	if err := p.begin(); err != nil {
		return nil, false, err
	}
	if err := p.checkRequest(data); err != nil {
		return nil, false, err
	}
	tickets := make([]uint32, p.ticketsPerRequest())
	for i := range tickets {
		if err := p.awaitRoom(); err != nil {
			return nil, false, err
		}
		if i == 0 {
			p.slot.PutRequest(data)
		}
		tickets[i] = p.publish(abi.OpReq, uint32(i))
	}
	for _, ticket := range tickets {
		if _, err := p.awaitTicket(ticket); err != nil {
			return nil, false, err
		}
	}
	resp, responded = p.slot.Response()
	return resp, responded, nil
}

func (p *Program) ticketsPerRequest() int {
	if p.spec.RequestToAll {
		return p.spec.Nodes
	}
	return 1
}

func (p *Program) checkRequest(data []byte) error {
	switch window := p.spec.Request; {
	case window.Bytes == 0 && p.spec.Response.Bytes == 0:
		return p.lacks("request window", `request = "0x100:256,0x200:256"`)
	case len(data) > int(window.Bytes):
		return misusef("a request of %d bytes does not fit the %d of the request window of %s", len(data), window.Bytes, p).
			WithHint("send less, or enlarge the first window of request in program.toml")
	case !p.running():
		return p.notRunning("answer a request")
	}
	return nil
}

// Halt ends the program's kernel once its published tickets have run. It does nothing to a
// halted program. A started policy rests until the next launch.
func (p *Program) Halt() error {
	if err := p.begin(); err != nil || !p.running() {
		return err
	}
	return p.host.halt(p)
}

// Launch starts a halted program's kernel again, without its init.
func (p *Program) Launch() error {
	if err := p.begin(); err != nil {
		return err
	}
	if p.running() {
		return misusef("%s is already running", p).WithHint("programs are launched before the script starts; launch is for after halt")
	}
	return p.host.launch(p)
}

// Unload halts the program and empties its slot for good. Only its results stay available.
func (p *Program) Unload() error {
	if err := p.Halt(); err != nil {
		return err
	}
	p.setStarted(false)
	if inbox := p.slot.Inbox; inbox != nil {
		inbox.Hold()
		p.host.wrote = true
		if err := p.host.wait(inbox.Quiet); err != nil {
			return waitingFor(err, "a push to %s to finish", p)
		}
	}
	p.slot.Unload()
	p.host.wrote = true
	return nil
}

// begin opens a call that needs the program loaded.
func (p *Program) begin() error {
	if err := p.host.delayCall(); err != nil {
		return err
	}
	return p.checkLoaded()
}

func (p *Program) checkLoaded() error {
	if p.slot.State() == abi.StateEmpty {
		return p.unloaded()
	}
	return nil
}

func (p *Program) running() bool { return p.slot.State() == abi.StateRunning }

func (p *Program) awaitRoom() error {
	switch room := p.slot.Ring.HasRoom(); {
	case room && p.policy.unpublished == 0:
		return nil
	case !room && !p.running():
		return p.notRunning(fmt.Sprintf("make room for more than %d tickets", abi.ResultCells))
	}
	return waitingFor(p.waitBetweenBatches(p.slot.Ring.HasRoom), "room in the ticket ring of %s", p)
}

// publish adds a ticket whose result is kept. The ring must have room.
func (p *Program) publish(op, arg uint32) uint32 {
	ticket := p.post(op, arg)
	p.results.keep(ticket)
	return ticket
}

func (p *Program) post(op, arg uint32) uint32 {
	p.published++
	p.host.wrote = true
	return p.slot.Ring.Publish(op, arg)
}

func (p *Program) finished(done mailbox.Done) {
	if !p.results.finish(done.Ticket, done.Result) {
		p.policy.unfinished--
	}
	if p.changing {
		p.host.progressAt = time.Now()
	}
	if p.initialising && done.Ticket == p.initTicket {
		p.initialising = false
		p.results.forget(done.Ticket)
	}
	p.noteResult(done.Ticket, done.Cell)
	task := event.Task{
		System: p.system, Slot: p.spec.Slot, Node: done.Node, Op: done.Op, Ticket: done.Ticket,
		StartNS: done.StartNS, EndNS: done.EndNS,
	}
	if translate := p.host.tools.TranslateTimes; translate != nil {
		task.StartNS, task.EndNS = translate(task.StartNS, task.EndNS)
	}
	p.host.traces.add(task)
	if p.host.options.Finished != nil {
		p.host.options.Finished(task)
	}
}

func (p *Program) awaitTicket(ticket uint32) (uint32, error) {
	return p.await(ticket, func() string { return fmt.Sprintf("ticket %d", ticket) })
}

// await waits for a ticket of p.results. what names it, should it never finish.
func (p *Program) await(ticket uint32, what func() string) (uint32, error) {
	page := p.results.page(ticket)
	if err := p.wait(func() bool { return page.done&ticketBit(ticket) != 0 }); err != nil {
		return 0, waitingFor(err, "%s of %s", what(), p)
	}
	return page.values[ticket%pageTickets], p.awaitPrints()
}

// awaitPrints is catchUp for a result that a poll has collected already.
func (p *Program) awaitPrints() error {
	if mb := p.host.systems[p.system].mailbox; mb.Printed(mb.PrintMark()) {
		return nil
	}
	return p.host.catchUp(p)
}

func misusef(format string, args ...any) *event.Finding {
	return event.Errorf(event.Script, event.Place{}, format, args...)
}

// failf is for what the program did. The host cannot know the line.
func (p *Program) failf(kind event.Kind, format string, args ...any) *event.Finding {
	return event.Errorf(kind, event.Place{File: p.spec.Main}, format, args...)
}

func (p *Program) unloaded() error {
	return misusef("%s has been unloaded", p).WithHint("unload is final; use halt to stop a program that you still need")
}

func (p *Program) notRunning(to string) error {
	if p.slot.State() == abi.StateEmpty {
		return p.unloaded()
	}
	return misusef("%s is halted, so it cannot %s", p, to).WithHint("call launch first")
}

func (p *Program) lacks(what, example string) error {
	return misusef("%s has no %s", p, what).WithHint("give it one in program.toml, such as %s", example)
}
