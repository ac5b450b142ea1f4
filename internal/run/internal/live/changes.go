package live

import (
	"errors"
	"slices"
	"time"

	"meshplayground/internal/event"
	"meshplayground/internal/host"
)

const (
	// changePatience is how long a change waits for a ticket to end.
	changePatience = 10 * time.Second
	// longestChangeWait is how long the pacer may hold a change, which has its patience to keep.
	longestChangeWait = 50 * time.Millisecond
	// maxDeferred bounds the controls that wait for a change.
	maxDeferred = 128
)

// Edit is what has come of compiling the files of an Upgrade control.
type Edit struct {
	Findings []event.Finding
	// Images chooses those to swap in for the running ones. The note is for the reply, and so is an error.
	Images func(running []host.Image) (images []host.Image, note string, err error)
}

// change is an upgrade, a rollback or a reset that has not been answered yet.
type change struct {
	id uint64
	// make is nil while an upgrade is compiled, which the mesh does not wait for.
	make  func() error
	reply event.Reply
}

func isChange(do event.Action) bool {
	return do == event.Upgrade || do == event.Rollback || do == event.Reset
}

// changing reports whether a change is due or under way. The mesh must then run, even if it is paused or slowed down.
func (c *Controller) changing() bool { return c.change != nil && c.change.make != nil }

// mustWait reports whether a control has to come after the present change.
func (c *Controller) mustWait(do event.Action) bool {
	touchesMesh := slices.Contains([]event.Action{event.Call, event.Request, event.Push, event.Input, event.StartPolicy, event.StopPolicy}, do)
	return c.change != nil && isChange(do) || c.changing() && touchesMesh
}

// beginChange leaves the work to Stay, since it has to wait for the mesh.
func (c *Controller) beginChange(control event.Control) error {
	if control.Do == event.Upgrade {
		c.change = &change{id: control.ID}
		go func() { c.edits <- c.Compile(control) }()
		return errLater
	}
	slots, err := c.slotsFor(control)
	if err != nil {
		return err
	}
	do := c.host.Reset
	if control.Do == event.Rollback {
		do = c.host.Rollback
	}
	c.change = &change{id: control.ID}
	if err := c.schedule(func() error { return do(slots...) }); err != nil {
		return err
	}
	return errLater
}

// slotsFor gives the named program's or, without a name, those of the last upgrade for a rollback and all for a reset.
func (c *Controller) slotsFor(control event.Control) (slots []int, err error) {
	switch {
	case control.Program != "":
		program, err := c.program(control)
		if err != nil {
			return nil, err
		}
		return []int{program.Spec().Slot}, nil
	case control.Do == event.Reset:
		for slot := range c.host.Images() {
			slots = append(slots, slot)
		}
	default:
		slots = c.host.LastUpgraded()
	}
	if len(slots) == 0 {
		return nil, refusef("there is no upgrade to roll back")
	}
	return slots, nil
}

// takeEdit goes on with the upgrade that has been compiled.
func (c *Controller) takeEdit(edit Edit) error {
	images, note, err := edit.Images(c.host.Images())
	c.change.reply = event.Reply{Findings: edit.Findings, Note: note}
	if err != nil || len(images) == 0 {
		return c.endChange(err)
	}
	return c.schedule(func() error { return c.host.Upgrade(images) })
}

func (c *Controller) schedule(do func() error) error {
	c.change.make = do
	if c.mode.Speed > 0 {
		c.pace(max(c.mode.Speed, 1))
	}
	return c.touch()
}

// Stay keeps the mesh up, as host.Host's does, and makes the changes that controls ask for.
func (c *Controller) Stay() error {
	c.host.GiveUpAfter(min(changePatience, c.stream.Limits.Timeout))
	for {
		if err := c.host.Stay(c.changing); err != nil || !c.changing() {
			return err
		}
		err := c.change.make()
		if c.host.Err() != nil {
			return err
		}
		c.pace(c.mode.Speed)
		c.samples.SampleAll()
		if err := c.endChange(err); err != nil {
			return err
		}
	}
}

// endChange answers the change, and carries out the controls that have waited for it.
func (c *Controller) endChange(refusal error) error {
	reply := c.change.reply
	reply.ID, c.change = c.change.id, nil
	if finding, ok := errors.AsType[*event.Finding](refusal); ok {
		reply.Error, reply.Note = finding.Message, finding.Hint
		if finding.File != "" {
			reply.Error, reply.Note = "the edit cannot be loaded, so the mesh runs on as it was", ""
			reply.Findings = append(reply.Findings, *c.stream.Quoted(finding))
		}
	} else if refusal != nil {
		reply.Error = refusal.Error()
	}
	c.reply(reply)
	waiting := c.deferred
	c.deferred = nil
	for i, control := range waiting {
		if err := c.handle(control); err != nil {
			c.deferred = append(c.deferred, waiting[i+1:]...)
			return err
		}
	}
	return nil
}
