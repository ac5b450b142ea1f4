package host

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"meshplayground/internal/event"
	"meshplayground/internal/host/mailbox"
	"meshplayground/internal/mesh/abi"
)

// Nodes at the grid barrier wait for the others to be given tickets. Only the host knows that it will publish none,
// so it is the host that finds this deadlock, and on every back end.

// wait is Host.wait for something that needs this program's tickets to finish.
func (p *Program) wait(done func() bool) error { return p.host.waitUnless(p.stranded, done) }

// waitUnless is wait, but ends the run as soon as hopeless gives an error.
func (h *Host) waitUnless(hopeless func() error, done func() bool) error {
	var reason error
	err := h.wait(func() bool {
		if done() {
			return true
		}
		reason = hopeless()
		return reason != nil
	})
	return cmp.Or(err, h.fail(reason))
}

// strandedPolicy is for a host that stays. A request may yet fill up a batch, and more tickets may join those that were sent by hand.
func (h *Host) strandedPolicy() error {
	for _, p := range h.programs {
		if p.policy.unfinished == 0 || p.spec.Request.Bytes > 0 {
			continue
		}
		if err := p.stranded(); err != nil {
			return err
		}
	}
	return nil
}

// strandedAmong is for a script's change. A mesh that stays up refuses the change instead, and goes on.
func (h *Host) strandedAmong(programs []*Program) (err error) {
	for i := 0; i < len(programs) && err == nil && !h.staying; i++ {
		err = programs[i].stranded()
	}
	return err
}

// stranded gives a deadlock if nodes wait at the grid barrier for a ticket that the policy will not publish.
func (p *Program) stranded() error {
	waiting := p.slot.Stranded()
	// Another program can start the policy.
	mayRun := p.spec.Policy.Repeats() && p.running() && !p.policy.paused && !p.changing && (p.policy.started || len(p.host.programs) > 1)
	if waiting.Nodes == 0 || mayRun && p.wantsTickets() || p.owesTicket() {
		return nil
	}
	absent := ^waiting.Nodes & (1<<p.spec.Nodes - 1)
	cause, hint := p.whyStranded(waiting)
	f := p.failf(event.Deadlock, "%s of %s will never reach this grid barrier: %s", nameNodes(absent), p, cause).WithHint("%s", hint)
	f.Threads = nameNodes(waiting.Nodes)
	if places := p.where(); len(places) > 0 {
		f.Place = places[0].Place
		f.Related = slices.DeleteFunc(places, func(other event.Related) bool { return other.SameLine(f.Place) })
	}
	return f
}

func (p *Program) whyStranded(waiting mailbox.Stranded) (cause, hint string) {
	nodes, fanout := p.spec.Nodes, p.spec.Fanout
	switch {
	case waiting.Op == abi.OpInit:
		return "only one node runs init", fmt.Sprintf("move this work to a task, and publish %d tickets for it", nodes)
	case waiting.Op == abi.OpReq && !p.spec.RequestToAll:
		return "a request is one ticket, which one node takes", `set request_to = "all" in program.toml, and respond in the ticket whose arg is 0`
	case p.policy.unfinished > 0 && fanout%nodes != 0:
		return fmt.Sprintf("the policy's fanout of %d does not give each of the %d nodes a ticket", fanout, nodes), fmt.Sprintf("set fanout = %d in program.toml", nodes)
	case p.policy.unfinished > 0 || waiting.Op == abi.OpReq:
		return "a task has returned without it", "every node must pass as many grid barriers as the others: move it out of the branch or loop, and let no task return before it"
	}
	return fmt.Sprintf("a task is running on only %d of the %d nodes", bits.OnesCount32(waiting.Nodes), nodes),
		fmt.Sprintf("a ticket goes to one node: publish %d before waiting for any, and let no task return before the barrier", nodes)
}

// where says where the program's threads are, as far as the back end can tell.
func (p *Program) where() []event.Related {
	if stepper := p.host.tools.Stepper; stepper != nil {
		return stepper.WhereIn(p.grid())
	}
	several := len(p.host.systems[p.system].programs) > 1
	return slices.DeleteFunc(p.host.backend.Where(), func(place event.Related) bool {
		return several && !strings.Contains(place.Message+place.Threads, strconv.Quote(p.spec.Name))
	})
}

// nameNodes words a set of nodes as "node 3" or "nodes 0-2, 5".
func nameNodes(set uint32) string {
	noun := "nodes "
	if bits.OnesCount32(set) == 1 {
		noun = "node "
	}
	var runs []string
	for set != 0 {
		first := bits.TrailingZeros32(set)
		end := first + bits.TrailingZeros32(^(set >> first))
		run := strconv.Itoa(first)
		if end > first+1 {
			run += "-" + strconv.Itoa(end-1)
		}
		runs, set = append(runs, run), set>>end<<end
	}
	return noun + strings.Join(runs, ", ")
}
