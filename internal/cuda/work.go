package cuda

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
)

// work lets all streams run until there is enough, and never takes the clock past until.
func (c *Context) work(until time.Duration, enough func() bool) error {
	if err := c.yield(); err != nil {
		return err
	}
	c.worked++
	for {
		if err := c.beginAndEnd(); err != nil || enough() {
			return err
		}
		next := until
		if len(c.ready) > 0 {
			next = min(next, c.ready[0].due)
		}
		if c.options.Tick != nil {
			if err := c.options.Tick(); err != nil {
				return err
			}
		}
		// What was printed before a fault often explains it.
		if err := cmp.Or(c.dev.Advance(c.ctx, next), c.print()); err != nil {
			return c.explain(err)
		}
	}
}

// Worked is a number that changes whenever the device's memory may have.
func (c *Context) Worked() int { return c.worked }

func (c *Context) print() error {
	text := c.dev.Printed()
	if text == "" || c.options.Print == nil {
		return nil
	}
	return c.options.Print(text)
}

// explain turns a lack of room for threads into a finding.
func (c *Context) explain(err error) error {
	if _, full := errors.AsType[*device.OutOfMemory](err); full {
		return c.Site.Errorf(event.Limit, "the device has no room for a kernel's threads beside the program's allocations").
			WithHint("free some memory first, use smaller local arrays, or raise --max-memory")
	}
	return err
}

// beginAndEnd ends the kernels that are over, and begins all that is due.
func (c *Context) beginAndEnd() error {
	for i := 0; i < len(c.running); {
		o := c.running[i]
		if c.dev.Running(o.Grid) {
			i++
			continue
		}
		c.running = slices.Delete(c.running, i, i+1)
		// A GPU gives what a kernel has printed only now.
		if err := cmp.Or(c.print(), c.end(o)); err != nil {
			return err
		}
	}
	for c.ctx.Err() == nil {
		var o *op
		switch {
		case len(c.crowded) > 0 && len(c.running) < maxGrids:
			o, c.crowded = c.crowded[0], c.crowded[1:]
		case len(c.ready) > 0 && c.ready[0].due <= c.dev.Now():
			o, c.ready = c.ready[0], c.ready[1:]
		default:
			return nil
		}
		if err := c.begin(o); err != nil {
			return c.explain(err)
		}
	}
	return context.Cause(c.ctx)
}

func (c *Context) begin(o *op) error {
	if o.grid != nil && len(c.running) >= maxGrids {
		c.crowded = append(c.crowded, o)
		return nil
	}
	c.order(o.stream.agent, o.mark)
	for _, earlier := range o.after {
		if earlier.stream != o.stream {
			c.order(o.stream.agent, earlier.mark)
		}
	}
	if o.grid == nil {
		return c.end(o)
	}
	if err := c.Journal.keepArguments(c, o); err != nil {
		return err
	}
	o.grid.Stream = o.stream.agent
	ids, err := c.dev.Prepare(c.ctx, *o.grid)
	if err != nil {
		return err
	}
	o.Grid, o.Start, c.running = ids[0], c.dev.Now(), append(c.running, o)
	return c.dev.Launch(o.Grid)
}

func (c *Context) end(o *op) error {
	if o.run != nil {
		if err := o.run(); err != nil {
			return err
		}
	}
	if err := c.Journal.keepArguments(c, o); err != nil {
		return err
	}
	o.done, o.End, o.mark = true, c.dev.Now(), c.mark(o.stream.agent)
	c.undone--
	c.vainPolls = 0
	c.announce(o.Operation)
	for _, later := range o.next {
		later.blockers--
		if later.blockers == 0 {
			c.makeReady(later)
		}
	}
	o.grid, o.run, o.next = nil, nil, nil
	return nil
}
