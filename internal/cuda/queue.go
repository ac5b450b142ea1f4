package cuda

import (
	"slices"
	"time"

	"meshplayground/internal/device"
)

// op is a piece of a stream's work. It is ready once all that it comes after is done, and begins a delay later.
type op struct {
	Operation
	stream *stream
	delay  time.Duration
	// A kernel has a grid. Other work is all done by run, which may be nil.
	grid *device.Grid
	run  func() error

	// after is what it comes after, of which so many are not done. next is what comes after it.
	after, next []*op
	blockers    int
	due         time.Duration
	// done says that it has ended, and awaited that the host has waited for that, or for something later.
	done, awaited bool
	// mark is, for a checker, the host's past when it was queued, and its own once it is done.
	mark device.Mark
	// entry is nil without a Journal.
	entry *Entry
}

// queue is all the work that the host has not waited for.
type queue struct {
	// busy are the streams that have had work since the host last waited for all, and sinceLegacy the blocking ones that have since the default stream.
	busy, sinceLegacy []*stream
	// ready is by due time. crowded are the kernels that are due, and wait for one of those that are running to end.
	ready, crowded, running []*op
	// These count the ops that are not done, those not awaited, the callbacks not called, all launches, and the times that work has run.
	undone, unawaited, callbacks, launches, worked int
	// staged is the size of the pageable memory that queued copies hold.
	staged int64
	// vainPolls counts the polls since work was last queued or done.
	vainPolls int
	// overlapped says that two streams have had work at once.
	overlapped bool
	waiting    *Operation
}

// maxQueued is how much work may be queued before the host is held up, as it is by a GPU's driver.
const maxQueued = 4096

// before returns what the next work of a stream comes after. The default stream and the blocking ones wait for each other.
func (c *Context) before(s *stream) (ops []*op) {
	add := func(other *stream) {
		if other.last != nil && !other.last.awaited {
			ops = append(ops, other.last)
		}
	}
	add(s)
	switch {
	case s == c.legacy:
		for _, other := range c.sinceLegacy {
			add(other)
		}
	case s.flags&nonBlocking == 0:
		add(c.legacy)
	}
	return ops
}

func (c *Context) enqueue(s *stream, o *op) error {
	if err := c.yield(); err != nil {
		return err
	}
	o.stream, o.Stream, o.Place, o.Queued, o.mark = s, s.number, c.Site.Place(), c.dev.Now(), c.mark(0)
	o.after = append(o.after, c.before(s)...)
	if err := c.Journal.queued(o); err != nil {
		return err
	}
	for _, earlier := range o.after {
		if !earlier.done {
			earlier.next = append(earlier.next, o)
			o.blockers++
		}
	}
	c.noteBusy(s)
	s.last, c.vainPolls = o, 0
	c.undone++
	c.unawaited++
	if o.blockers == 0 {
		c.makeReady(o)
	}
	if c.undone <= maxQueued {
		return nil
	}
	// The program cannot count on this wait, so it orders nothing.
	return c.work(device.Forever, func() bool { return c.undone <= maxQueued/2 })
}

func (c *Context) noteBusy(s *stream) {
	if !s.inBusy {
		c.busy, s.inBusy = append(c.busy, s), true
	}
	switch {
	case s == c.legacy:
		for _, other := range c.sinceLegacy {
			other.inSinceLegacy = false
		}
		c.sinceLegacy = c.sinceLegacy[:0]
	case s.flags&nonBlocking == 0 && !s.inSinceLegacy:
		c.sinceLegacy, s.inSinceLegacy = append(c.sinceLegacy, s), true
	}
}

// makeReady sets the time at which work begins. The seed, and a check's schedule, decide which of several is first.
func (c *Context) makeReady(o *op) {
	const jitter = 256
	c.overlapped = c.overlapped || len(c.ready)+len(c.running) > 0
	o.Start, o.due = c.dev.Now(), c.dev.Now()
	if o.delay > 0 && c.properties.Simulated {
		delay := o.delay + time.Duration(c.random.IntN(jitter))
		if c.tools.Checker != nil {
			delay = c.tools.Checker.HostDelay(delay)
		}
		o.due += delay
	}
	at, _ := slices.BinarySearchFunc(c.ready, o.due, func(other *op, due time.Duration) int { return int(other.due-due)*2 - 1 })
	c.ready = slices.Insert(c.ready, at, o)
}

// Settled reports whether the host has waited for all work, so that none can race with it.
func (c *Context) Settled() bool { return c.unawaited == 0 }

// HasWork reports whether any is not done.
func (c *Context) HasWork() bool { return c.undone > 0 }

// Synchronises reports whether another schedule of a check could go another way than this one.
func (c *Context) Synchronises() bool {
	return c.overlapped || c.tools.Checker != nil && c.tools.Checker.Synchronises()
}

// allDone returns a test of whether all of the ops are, which passes over each only once.
func allDone(ops []*op) func() bool {
	return func() bool {
		for len(ops) > 0 && ops[0].done {
			ops = ops[1:]
		}
		return len(ops) == 0
	}
}

// wait runs work until the ops are done, and puts the host after them.
func (c *Context) wait(ops ...*op) error {
	if !slices.ContainsFunc(ops, func(o *op) bool { return !o.awaited }) {
		return nil
	}
	wait := Operation{Kind: HostWait, Name: c.Site.Call, Place: c.Site.Place(), Queued: c.dev.Now(), Start: c.dev.Now()}
	c.waiting = &wait
	if err := c.work(device.Forever, allDone(ops)); err != nil {
		return err
	}
	c.waiting, wait.End = nil, c.dev.Now()
	if wait.End > wait.Start {
		c.announce(wait)
	}
	c.Journal.waited(ops)
	for _, o := range ops {
		c.order(0, o.mark)
	}
	for ops = slices.Clone(ops); len(ops) > 0; {
		o := ops[len(ops)-1]
		ops = ops[:len(ops)-1]
		if !o.awaited {
			ops, o.after, o.awaited = append(ops, o.after...), nil, true
			c.unawaited--
		}
	}
	return nil
}

// poll is wait, if the ops are done within a short time. That grows with each poll in vain, so that a loop of them is short.
func (c *Context) poll(ops ...*op) error {
	done := allDone(ops)
	if !done() {
		if err := c.Poll(); err != nil {
			return err
		}
	}
	if !done() {
		return errNotReady
	}
	return c.wait(ops...)
}

// Poll lets a little work run, for a host that waits in some way of its own. It orders nothing.
func (c *Context) Poll() error {
	const shortest, doublings, patience = latency / 4, 12, 20_000
	until, polls := c.dev.Now()+shortest<<min(c.vainPolls, doublings), c.vainPolls
	c.vainPolls++
	if polls >= patience && c.tools.Stepper != nil && c.tools.Stepper.Next() == device.Forever {
		// Nothing can run, and the host shows no sign of changing that. The device says why.
		return c.work(device.Forever, func() bool { return c.undone == 0 || c.vainPolls == 0 })
	}
	return c.work(until, func() bool { return c.undone == 0 || c.dev.Now() >= until })
}

func (c *Context) mark(s device.Stream) device.Mark {
	if c.tools.Checker == nil {
		return nil
	}
	return c.tools.Checker.Mark(s)
}

// order puts what a stream does next after a mark.
func (c *Context) order(s device.Stream, m device.Mark) {
	if c.tools.Checker != nil {
		c.tools.Checker.Await(s, m)
	}
}
