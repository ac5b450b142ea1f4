package host

import (
	"time"

	"meshplayground/internal/device"
	"meshplayground/internal/mesh"
	"meshplayground/internal/mesh/abi"
)

// policy is the state of a program's run policy. A batch begins only when the last has finished,
// unless the flight is free.
type policy struct {
	started bool
	// paused keeps a new batch from beginning while the script waits for its turn.
	paused bool
	// unpublished and unfinished count tickets of the current batch.
	unpublished, unfinished int
	// base is the arg of the batch's first ticket, and index the place in it of the next one.
	base  uint32
	index int
	// next is when the next batch is due.
	next time.Duration
}

// Start starts the policy.
func (p *Program) Start() error {
	if err := p.begin(); err != nil {
		return err
	}
	p.setStarted(true)
	return nil
}

// Stop stops the policy after its current batch, and waits for every ticket in flight.
func (p *Program) Stop() error {
	if err := p.begin(); err != nil {
		return err
	}
	p.setStarted(false)
	if err := p.waitBetweenBatches(func() bool { return !p.running() || p.slot.Ring.InFlight() == 0 }); err != nil {
		return waitingFor(err, "the last tickets of %s", p)
	}
	return p.host.catchUp(p)
}

// Started reports whether the policy is started, by the script, the manifest or a program.
func (p *Program) Started() (bool, error) {
	err := p.host.delayCall()
	return p.policy.started, err
}

func (p *Program) setStarted(started bool) {
	if p.policy.started == started {
		return
	}
	p.policy.started = started
	p.policy.next = p.host.backend.Now()
	p.slot.SetStarted(started)
	p.host.wrote = true
}

// waitBetweenBatches waits for done at a time when no batch is partly published.
func (p *Program) waitBetweenBatches(done func() bool) error {
	p.policy.paused = true
	err := p.wait(func() bool { return p.policy.unpublished == 0 && done() })
	p.policy.paused = false
	return err
}

// runPolicy publishes what the policy calls for, and returns when it next needs the clock.
func (p *Program) runPolicy() (due time.Duration) {
	if on, asked := p.slot.RunRequest(); asked && !p.host.ending && p.slot.State() != abi.StateEmpty {
		p.setStarted(on)
	}
	due = device.Forever
	if p.policy.started && !p.policy.paused && !p.changing && !p.initialising && p.wantsTickets() && p.running() {
		due = p.beginBatch()
	}
	for p.policy.unpublished > 0 && p.slot.Ring.HasRoom() {
		p.postNext()
		p.policy.unpublished--
	}
	if p.owesTicket() && p.slot.Stranded().Nodes != 0 && p.slot.Ring.HasRoom() {
		p.postNext()
		p.policy.unfinished++
	}
	return due
}

// owesTicket reports whether a free flight has given only some nodes a ticket for their next meeting at the grid barrier, and so cannot stop yet.
func (p *Program) owesTicket() bool {
	withinGroup := p.spec.FreeFlight && p.spec.Fanout%p.spec.Nodes == 0 && p.policy.index%p.spec.Nodes != 0
	return withinGroup && p.policy.unfinished > 0 && p.slot.UsesBarrier()
}

func (p *Program) wantsTickets() bool {
	if p.spec.FreeFlight {
		return p.policy.unpublished == 0 && p.policy.unfinished < p.spec.Fanout && p.slot.Ring.HasRoom()
	}
	return p.policy.unfinished == 0
}

// postNext publishes the policy's next ticket. The ring must have room.
func (p *Program) postNext() {
	ticket := p.post(abi.OpTask, p.policy.base+uint32(p.policy.index))
	// The number may have been the script's, 2^32 tickets ago.
	p.results.forget(ticket)
	p.policy.index = (p.policy.index + 1) % p.spec.Fanout
}

// shortestBatch paces a continuous policy. A simulated host answers in no time, so a
// second of small tasks would otherwise be millions of them, and take minutes.
const shortestBatch = 20 * time.Microsecond

// beginBatch begins a batch if it is time to, and else returns when it will be.
func (p *Program) beginBatch() (due time.Duration) {
	switch now := p.host.backend.Now(); {
	case !p.spec.Policy.Repeats():
		return device.Forever
	case now < p.policy.next:
		return p.policy.next
	case p.spec.Policy == mesh.Continuous:
		p.policy.next = now + shortestBatch
	default:
		period := time.Duration(float64(time.Second) / p.spec.Hz)
		// Periods that a slow batch overran are dropped, not made up in a burst.
		p.policy.next += (now-p.policy.next)/period*period + period
	}
	if p.spec.FreeFlight {
		p.topUp()
	} else {
		p.addBatch()
	}
	return device.Forever
}

// topUp replaces the tickets that have ended. It leaves none unpublished, so the script never waits for the policy's.
func (p *Program) topUp() {
	p.readBase()
	for p.policy.unfinished < p.spec.Fanout && p.slot.Ring.HasRoom() {
		p.postNext()
		p.policy.unfinished++
	}
}

func (p *Program) readBase() {
	if p.spec.ArgFromView {
		p.policy.base = p.slot.Peek(p.spec.ArgOffset)
	}
}

// driven reports whether the policy will go on sending batches.
func (p *Program) driven() bool { return p.running() && p.policy.started && p.spec.Policy.Repeats() }

func (p *Program) addBatch() {
	p.readBase()
	p.policy.unpublished, p.policy.unfinished = p.spec.Fanout, p.spec.Fanout
}

const (
	// lastBatchPatience is how long a policy's last batch may take before the others are run again for its sake.
	lastBatchPatience = 20 * time.Millisecond
	maxExtraBatches   = 256
)

// windDown lets the last batches of stopped policies finish. One may be waiting for another program's
// next batch, as a producer at a full pipe or a system in lockstep does, so those that are idle get more.
func (h *Host) windDown(driven []*Program) error {
	busy := func() (count int) {
		for _, p := range driven {
			count += min(p.policy.unfinished, 1)
		}
		return count
	}
	for batches := 0; batches < maxExtraBatches && len(driven) > 1; batches++ {
		end := h.backend.Now() + lastBatchPatience
		if err := h.run(end, func() bool { return busy() == 0 || h.backend.Now() >= end }); err != nil {
			return err
		}
		if busy() == 0 || busy() == len(driven) {
			break
		}
		for _, p := range driven {
			if p.policy.unfinished == 0 {
				p.addBatch()
			}
		}
	}
	return nil
}
