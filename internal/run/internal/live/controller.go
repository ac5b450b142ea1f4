// Package live lets a user watch and control a run as it goes. A Sampler sends what the mesh looks like, and a
// Controller carries out controls and holds the simulated clock to a speed. Both work on the run's own goroutine.
package live

import (
	"context"
	"time"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/internal/host"
	"meshplayground/internal/run/internal/stream"
)

const (
	forever = device.Forever
	// controlsPerTick bounds the controls that one Tick handles, so that a flood of them cannot keep the mesh from running.
	controlsPerTick = 64
)

// Controller takes over between two steps of a run. It sends samples, carries out controls, and waits for as
// long as the mesh is paused, idle or ahead of its speed.
type Controller struct {
	// Compile must be set before ScriptEnded. It is called on a goroutine of its own, once at a time.
	Compile func(event.Control) Edit

	ctx     context.Context
	stream  *stream.Stream
	host    *host.Host
	samples *Sampler
	// controls is nil if there are none, or no more.
	controls <-chan event.Control
	// announces says that the run began with controls, whose sender wants to hear of each change of mode.
	announces  bool
	beforeWait func(time.Duration) (afterWait func())

	mode, announced event.Mode
	speedChosen     bool
	pacer           pacer
	// touched says that a control has changed the mesh during this Tick, so that it has a step to take.
	touched bool
	// nextTicketPoll is when to report next on the tickets that controls have published. It is zero while there are none.
	nextTicketPoll time.Time

	// change is nil while there is none. edits brings what Compile gives, and deferred are the controls that wait for the change.
	change   *change
	edits    chan Edit
	deferred []event.Control
}

// NewController returns the controller of a mesh that has been installed. The controls may be nil.
// It calls beforeWait with the longest that it may wait, and afterWait when it has.
func NewController(ctx context.Context, samples *Sampler, controls <-chan event.Control, beforeWait func(time.Duration) (afterWait func())) *Controller {
	c := &Controller{
		ctx: ctx, stream: samples.stream, host: samples.host, samples: samples,
		controls: controls, announces: controls != nil, beforeWait: beforeWait, edits: make(chan Edit, 1),
	}
	if c.announces {
		c.stream.Send(event.Event{Mode: &event.Mode{}})
	}
	return c
}

// announce sends the mode if it has changed.
func (c *Controller) announce() {
	if c.mode != c.announced && c.announces {
		c.announced = c.mode
		c.stream.Send(event.Event{Mode: new(c.mode)})
	}
}

// ScriptEnded says that the mesh now stays up without its script. It then runs in real time, unless a control has set a speed.
func (c *Controller) ScriptEnded() {
	c.mode.Up = true
	if !c.speedChosen {
		c.setSpeed(1)
	}
	c.announce()
}

func (c *Controller) setSpeed(speed float64) {
	c.mode.Speed = speed
	c.pace(speed)
}

func (c *Controller) pace(speed float64) {
	if c.host.Stepped() {
		c.pacer.change(time.Now(), c.host.Now(), speed)
	}
}

// Tick is called before the device steps to the simulated time next, and returns when it may. An error ends the run.
func (c *Controller) Tick(next time.Duration) error {
	c.samples.changes++
	c.touched = false
	for rounds := 0; ; rounds++ {
		now := time.Now()
		wait := c.wait(now, next)
		slowed := c.pacer.speed > 0 && c.pacer.speed < 1
		nextTask := min(c.samples.tick(now, wait == forever || slowed), c.stream.ReportSkippedBy(now))
		// The mesh is announced as idle only once its last change has been sampled.
		c.mode.Idle = next == forever && !c.touched && (c.mode.Idle || nextTask == forever)
		nextTask = min(nextTask, c.followTickets(now))
		c.announce()
		if wait == 0 && rounds >= controlsPerTick {
			return nil
		}
		held := c.changing() && wait > longestChangeWait
		if held {
			wait = longestChangeWait
		}
		act, err := c.receive(min(wait, nextTask))
		ok := act != nil
		if wait == forever {
			c.pacer.skip(time.Now())
		} else if ok && wait > 0 {
			// The time up to the control passed at the old speed.
			c.wait(time.Now(), next)
		}
		if ok {
			err = act()
		} else if held && err == nil {
			err = c.touch()
		}
		if err != nil || !ok && wait == 0 {
			return err
		}
	}
}

// wait is how long the mesh is to stand still before its step to next, unless a control comes.
func (c *Controller) wait(now time.Time, next time.Duration) time.Duration {
	switch {
	case c.mode.Paused && !c.changing():
		return forever
	case c.touched:
		return 0
	case next == forever:
		c.pacer.reset(now, c.host.Now())
		return forever
	}
	return c.pacer.wait(now, next, c.host.Busy())
}

// receive returns what handles the next control or compiled edit, or nil unless one comes within wait.
func (c *Controller) receive(wait time.Duration) (act func() error, err error) {
	var control event.Control
	var open bool
	if wait == 0 {
		// This runs after nearly every step, and a select of one channel costs far less than one of two.
		if len(c.edits) > 0 {
			return func() error { return c.takeEdit(<-c.edits) }, nil
		}
		select {
		case control, open = <-c.controls:
		default:
			return nil, nil
		}
	} else {
		defer c.beforeWait(wait)()
		select {
		case control, open = <-c.controls:
		case edit := <-c.edits:
			return func() error { return c.takeEdit(edit) }, nil
		case <-time.After(wait):
			return nil, nil
		case <-c.ctx.Done():
			return nil, context.Cause(c.ctx)
		}
	}
	if !open {
		// Nobody is left who could resume the run.
		c.controls, c.mode.Paused = nil, false
		return nil, nil
	}
	return c.handler(control), nil
}

// handler is apart from receive, whose control would otherwise be allocated at every call.
func (c *Controller) handler(control event.Control) func() error {
	return func() error { return c.handle(control) }
}

// End answers the controls that the run will not get to.
func (c *Controller) End() {
	c.host.Abandon()
	unanswered := c.deferred
	if c.change != nil {
		unanswered = append(unanswered, event.Control{ID: c.change.id})
	}
	for range len(c.controls) {
		unanswered = append(unanswered, <-c.controls)
	}
	for _, control := range unanswered {
		c.reply(event.Reply{ID: control.ID, Error: "the run has ended"})
	}
}
