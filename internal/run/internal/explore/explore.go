// Package explore is the plan of a check: it has the mesh run under many schedules, and once more unoptimised,
// and merges what they find into one report. It knows nothing of devices, and is given a function that runs a schedule.
package explore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"meshplayground/internal/event"
	"meshplayground/internal/run/budget"
	"meshplayground/internal/run/internal/limit"
	"meshplayground/internal/run/internal/memory"
	"meshplayground/internal/run/internal/stream"
	"meshplayground/internal/sandbox"
)

// Options describe a check.
type Options struct {
	// First is the number of the first of the Schedules. Cores of them run at once, and at least one.
	First, Schedules, Cores int
	// Try runs one schedule. It is called from several goroutines.
	Try func(ctx context.Context, schedule int) *Trial
	// TryUnoptimised runs the first schedule on the unoptimised build. It is nil if there is none.
	TryUnoptimised func(context.Context) *Trial
	// Budget, if set, is what the profile of a mesh that is right must keep to.
	Budget *budget.Budget
	// Accepting is Merged's.
	Accepting bool
	// FirstError says that no other is wanted, so no schedule need begin once that is known. The unoptimised pass may still find its cause.
	FirstError bool

	// Gate is the clock for the limit on time. Of the Controls only Stop is obeyed. Both may be nil.
	Gate     *sandbox.Gate
	Controls <-chan event.Control
	// ReportOverdue is given the context of the schedules, which a limit may end, and its result is called once they have ended.
	ReportOverdue func(context.Context) (stop func() bool)
}

// Trial is the outcome of one schedule.
type Trial struct {
	Schedule int
	Status   event.Status
	TimeNS   uint64
	Findings []*event.Finding
	// Events are all the others but the End.
	Events []event.Event
	// Typical says that every schedule would go as this one has, so that no other need begin.
	Typical bool
}

// settlesFirstError is false for a read of unwritten memory, which a later schedule may show to be a race.
func (t *Trial) settlesFirstError() bool {
	i := slices.IndexFunc(t.Findings, isError)
	return i >= 0 && t.Findings[i].Kind != event.Uninit
}

// explorer is a check under way.
type explorer struct {
	Options
	stream *stream.Stream

	mutex sync.Mutex
	// next is the first schedule that has not begun, and done counts those that have run to their end.
	next, done int
	// total is how many are to be run.
	total  int
	merged Merged
}

// Run runs the schedules and the unoptimised pass, and then sends what they found. That does not depend on how many ran at once.
func Run(ctx context.Context, o Options, s *stream.Stream) error {
	c := &explorer{Options: o, stream: s, next: o.First, total: o.Schedules, merged: Merged{Accepting: o.Accepting}}
	s.Send(event.Event{Progress: &event.Progress{Total: o.Schedules}})
	deadline := o.Gate.Now().Add(s.Limits.Timeout)
	cause := c.limited(ctx, s.Limits.Timeout, s.Limits.TimedOut(), func(ctx context.Context, ended chan<- struct{}) {
		defer o.ReportOverdue(ctx)()
		var workers sync.WaitGroup
		for range min(max(o.Cores, 1), o.Schedules) {
			workers.Go(func() { c.work(ctx, ended) })
		}
		workers.Wait()
	})
	if c.done < c.total {
		return c.conclude(cause)
	}
	if o.TryUnoptimised == nil || c.merged.shown.Status > event.Failed {
		return c.conclude(nil)
	}

	// With half of the time that is left, the pass never takes the check past its limit.
	share := (deadline.Sub(o.Gate.Now()) / 2).Truncate(time.Millisecond)
	var pass *Trial
	cause = c.limited(ctx, share, passTimedOut(share), func(ctx context.Context, _ chan<- struct{}) { pass = o.TryUnoptimised(ctx) })
	if ctx.Err() == nil && !isStop(cause) {
		// Only a person's interrupt or Stop cuts the check short. The pass's own limits make a note.
		cause = nil
		c.merged.AddUnoptimised(pass)
	}
	return c.conclude(cause)
}

// isStop reports whether the cause is a Stop control, which alone ends a run with a note.
func isStop(cause error) bool {
	finding, ok := errors.AsType[*event.Finding](cause)
	return ok && finding.Severity == event.Note
}

// limited does some work under a limit on time and the one on memory, and returns what cut it short, if anything.
func (c *explorer) limited(ctx context.Context, d time.Duration, late *event.Finding, work func(context.Context, chan<- struct{})) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer limit.StartTimer(c.Gate, d, func() { stop(late) }).End()
	defer memory.StartWatch(c.stream.Limits.CheckMemory(), c.stream.Limits.CheckOutOfMemory(), stop).End()
	ended := make(chan struct{})
	go func() {
		work(ctx, ended)
		close(ended)
	}()
	c.follow(ended, stop)
	return context.Cause(ctx)
}

// follow sends progress, and obeys a stop, until the workers are done.
func (c *explorer) follow(ended <-chan struct{}, stop context.CancelCauseFunc) {
	s := c.stream
	progress, controls := event.Progress{Total: c.Schedules}, c.Controls
	for {
		select {
		case _, open := <-ended:
			if !open {
				return
			}
			c.mutex.Lock()
			progress.Done, progress.Total = progress.Done+1, c.total
			c.mutex.Unlock()
			s.Send(event.Event{Progress: new(progress)})
		case control, open := <-controls:
			switch {
			case !open:
				controls = nil
			case control.Do == event.Stop:
				s.Send(event.Event{Reply: &event.Reply{ID: control.ID}})
				stop(limit.Stopped())
			default:
				s.Send(event.Event{Reply: &event.Reply{ID: control.ID, Error: "a check can only be stopped"}})
			}
		}
	}
}

// work runs one schedule after another, and sends on ended for each that ran to its end.
func (c *explorer) work(ctx context.Context, ended chan<- struct{}) {
	for {
		c.mutex.Lock()
		schedule := c.next
		c.next++
		// A mesh that cannot be loaded fares the same under every schedule.
		over := schedule >= c.First+c.total || c.merged.shown != nil && c.merged.shown.Status > event.Failed
		c.mutex.Unlock()
		if over || ctx.Err() != nil && schedule > c.First {
			return
		}
		trial := c.Try(ctx, schedule)
		cause := context.Cause(ctx)
		c.mutex.Lock()
		c.merged.Add(trial, cause)
		if cause == nil {
			c.done++
		}
		if cause == nil && (trial.Typical || c.FirstError && trial.settlesFirstError()) {
			c.total = min(c.total, c.next-c.First)
		}
		c.mutex.Unlock()
		if cause == nil {
			ended <- struct{}{}
		}
	}
}

// conclude sends one schedule's output and the findings of all. It returns the finding for the cause, if one cut the check short.
func (c *explorer) conclude(cause error) error {
	s := c.stream
	s.Running, s.CutShort, s.TimeNS = c.merged.shown.Status <= event.Failed, cause != nil, c.merged.shown.TimeNS
	for _, e := range c.merged.shown.Events {
		if e.Profile != nil && c.Budget.OnlyWork() {
			// Nobody asked for the costs, and a page would draw them beside a beginner's code.
			e.Profile = &event.Profile{Lines: []event.ProfileLine{}, Work: e.Profile.Work, TooLong: e.Profile.TooLong}
		}
		s.Send(e)
	}
	for _, f := range c.merged.Findings() {
		if err := s.Report(f); err != nil {
			return err
		}
	}
	if c.merged.Incomplete != nil {
		s.SendFinding(c.merged.Incomplete)
	}
	if cause == nil {
		return c.holdToBudget()
	}
	s.Stopped = isStop(cause)
	if s.Stopped {
		return nil
	}
	original, ok := errors.AsType[*event.Finding](cause)
	if !ok {
		return cause
	}
	cut := *original
	if c.merged.interruption != nil {
		cut = *c.merged.interruption
	}
	if c.done > 0 {
		cut.Message = fmt.Sprintf("after %d of %d schedules, %s", c.done, c.Schedules, cut.Message)
		if cut.Hint == c.stream.Limits.TimedOut().Hint {
			cut.Hint = "try fewer --schedules, or raise --timeout; if one schedule alone does not end, it has found a hang"
		}
	}
	return &cut
}

// holdToBudget reports what passes the budget, but only for a mesh that is right under every schedule.
func (c *explorer) holdToBudget() error {
	s := c.stream
	for _, e := range c.merged.shown.Events {
		if e.Profile != nil && c.Budget != nil && s.Status == event.Passed {
			return s.ReportAll(c.Budget.Overspent(e.Profile))
		}
	}
	return nil
}
