package live

import (
	"errors"
	"fmt"
	"time"

	"meshplayground/internal/event"
	"meshplayground/internal/host"
	"meshplayground/internal/run/internal/limit"
)

const minSpeed, maxSpeed = 1e-9, 1e6

// refusal is why a control was not carried out. The run goes on.
type refusal string

func (r refusal) Error() string { return string(r) }

func refusef(format string, args ...any) error { return refusal(fmt.Sprintf(format, args...)) }

var (
	errFull = errors.New("there is no room")
	// errLater says that the reply comes when a ticket is done.
	errLater = errors.New("the reply comes later")
)

func (c *Controller) reply(reply event.Reply) { c.stream.Send(event.Event{Reply: &reply}) }

// handle carries out a control and answers it. An error ends the run.
func (c *Controller) handle(control event.Control) error {
	if control.Do == event.Stop {
		c.reply(event.Reply{ID: control.ID})
		return limit.Stopped()
	}
	err := c.carryOut(control)
	reply := event.Reply{ID: control.ID}
	finding, isFinding := errors.AsType[*event.Finding](err)
	_, refused := errors.AsType[refusal](err)
	switch {
	case errors.Is(err, errLater):
		return nil
	case errors.Is(err, errFull):
		reply.Full, err = true, nil
	case refused:
		reply.Error, err = err.Error(), nil
	case isFinding && finding.Kind == event.Script:
		reply.Error, err = finding.Message, nil
	case err != nil:
		reply.Error = err.Error()
	}
	c.announce()
	c.reply(reply)
	return err
}

func (c *Controller) carryOut(control event.Control) error {
	if c.mustWait(control.Do) {
		if len(c.deferred) == maxDeferred {
			return errFull
		}
		c.deferred = append(c.deferred, control)
		return errLater
	}
	switch control.Do {
	case event.Pause, event.Resume:
		c.mode.Paused = control.Do == event.Pause
		return nil
	case event.SetSpeed:
		if inRange := control.Speed >= minSpeed && control.Speed <= maxSpeed; !inRange && control.Speed != 0 {
			return refusef("a speed is from %g to %g, or 0 for no limit, and this is %g", minSpeed, maxSpeed, control.Speed)
		}
		if !c.host.Stepped() && control.Speed != 0 && control.Speed != 1 {
			return refusef("this back end runs in real time; only the wasm simulator can go at another speed")
		}
		c.speedChosen = true
		c.setSpeed(control.Speed)
		return nil
	case event.Watch:
		return c.watch(control)
	case event.Call, event.Request, event.StartPolicy, event.StopPolicy, event.Upgrade, event.Rollback, event.Reset:
		if !c.mode.Up {
			return refusef("%s is for a mesh that is up, and the script still has this one", control.Do)
		}
		if isChange(control.Do) {
			return c.beginChange(control)
		}
		return c.applyToMesh(control)
	case event.Input, event.Push:
		return c.applyToMesh(control)
	}
	return refusef("there is no control %.40q", control.Do)
}

func (c *Controller) program(control event.Control) (*host.Program, error) {
	if program := c.host.Program(control.Program, control.System); program != nil {
		return program, nil
	}
	if c.host.Program(control.Program, 0) != nil {
		return nil, refusef("the mesh has no system %d", control.System)
	}
	return nil, refusef("the mesh has no program %.40q", control.Program)
}

func (c *Controller) watch(control event.Control) error {
	if control.Bytes == 0 {
		c.samples.memoryOf = nil
		return nil
	}
	program, err := c.program(control)
	switch {
	case err != nil:
		return err
	case control.Bytes > event.MaxControlBytes:
		return refusef("at most %d bytes can be watched, not %d", event.MaxControlBytes, control.Bytes)
	case uint64(control.Offset)+uint64(control.Bytes) > uint64(len(program.View())):
		return refusef("%d bytes at offset %d do not fit in the %d of the view of %s", control.Bytes, control.Offset, len(program.View()), program)
	}
	c.samples.watch(program, control.Offset, int(control.Bytes))
	return nil
}

// touch goes before a control changes the mesh.
func (c *Controller) touch() error {
	// The control takes effect at the simulated time that the user sees, which may be later than the last step.
	arrival := time.Duration(0)
	if c.pacer.speed > 0 {
		arrival = c.pacer.reached()
	}
	if err := c.host.BeginControl(arrival); err != nil {
		return err
	}
	if c.mode.Idle {
		c.mode.Waiting = nil
	}
	c.touched, c.mode.Idle = true, false
	c.samples.changes++
	return nil
}

// applyToMesh carries out a control that changes the mesh.
func (c *Controller) applyToMesh(control event.Control) error {
	program, err := c.program(control)
	if err != nil {
		return err
	}
	if len(control.Data) > event.MaxControlBytes {
		return refusef("a control holds at most %d bytes of data, and this has %d", event.MaxControlBytes, len(control.Data))
	}
	if err := c.touch(); err != nil {
		return err
	}

	var taken bool
	var success error
	switch control.Do {
	case event.Input:
		taken, err = program.OfferInput(control.Data)
	case event.Push:
		taken, err = program.OfferRecord(control.Words)
	case event.Call:
		success = errLater
		taken, err = program.Submit(control.Op, control.Arg, c.answer(control.ID))
	case event.Request:
		success = errLater
		taken, err = program.SubmitRequest(control.Data, c.answer(control.ID))
	default:
		return program.Switch(control.Do == event.StartPolicy)
	}
	switch {
	case err != nil:
		return err
	case !taken:
		return errFull
	}
	return success
}

// answer makes the function that replies when a ticket has ended.
func (c *Controller) answer(id uint64) func(host.Outcome) {
	return func(o host.Outcome) {
		if !o.Done {
			c.reply(event.Reply{ID: id, Error: "the run ended before the ticket was done"})
			return
		}
		c.reply(event.Reply{
			ID: id, Ticket: &o.Ticket, Result: &o.Result,
			Response: o.Response[:min(len(o.Response), event.MaxControlBytes)], ResponseBytes: len(o.Response),
		})
	}
}
