package tutorials

import (
	"cmp"
	"context"
	"math"
	"strings"

	"meshplayground/internal/event"
	"meshplayground/internal/report"
	"meshplayground/internal/run"
	"meshplayground/internal/run/budget"
)

// Grader runs the checks of a grade.
type Grader struct {
	// Run gives sink the stream of one check. Its error is for a check that the machine could not finish.
	Run func(ctx context.Context, req run.Request, sink event.Sink) error
	// Reveal treats hidden cases like the others. It is for their author.
	Reveal bool
}

// GraderIn runs each check on this machine.
func GraderIn(env run.Env) Grader {
	return Grader{Run: func(ctx context.Context, req run.Request, sink event.Sink) error {
		run.Run(ctx, req, env, sink)
		return nil
	}}
}

// Grade carries out a request that Grading has made. For a lesson without cases, the stream is that check's.
//
// Otherwise each case is a check of its own, and none of their streams is passed on. The grade's has the compiler's events,
// a Case and a Progress for each case, the first error and the End. If the answer does not compile, it has no Case.
func (g Grader) Grade(ctx context.Context, l *Lesson, req run.Request, sink event.Sink) event.Status {
	if l.Cases == nil {
		return g.gradeWhole(ctx, req, sink)
	}
	send := func(e event.Event) {
		e.Version = event.Version
		sink(e)
	}
	status := event.Passed
	for i, c := range l.Cases {
		var got caseRun
		err := g.Run(ctx, l.caseRequest(req, c), got.add)
		secret := c.Hidden && !g.Reveal
		if err == nil && got.end.Status == event.Lacking {
			err = got.failure(secret)
		}
		if err != nil || ctx.Err() != nil {
			return run.CutShort(ctx, err, req.Seed, sink)
		}
		// The first case is a visible one, and all of them compile the same files.
		if i == 0 {
			for _, e := range got.compiling {
				send(e)
			}
		}
		if i == 0 && !got.began {
			send(event.Event{Finding: got.failure(secret)})
			status = got.end.Status
			break
		}
		result := got.result(c, secret)
		if !result.OK && status == event.Passed {
			send(event.Event{Finding: result.Finding})
			status = event.Failed
		}
		send(event.Event{Case: result})
		send(event.Event{Progress: &event.Progress{Done: i + 1, Total: len(l.Cases)}})
	}
	send(event.Event{End: &event.End{Status: status, Seed: req.Seed}})
	return status
}

func (g Grader) gradeWhole(ctx context.Context, req run.Request, sink event.Sink) (status event.Status) {
	err := g.Run(ctx, req, func(e event.Event) {
		if e.End != nil {
			status = e.End.Status
		}
		sink(e)
	})
	if err != nil {
		return run.CutShort(ctx, err, req.Seed, sink)
	}
	return status
}

// caseRequest narrows the request for a whole answer to one case.
func (l *Lesson) caseRequest(req run.Request, c Case) run.Request {
	check, limits := req.AsCheck(), budget.Budget{}
	if c.Budget {
		limits = *check.Budget
	}
	// A check counts the costs only if one of them has a limit.
	limits.Instructions = cmp.Or(limits.Instructions, new(int64(math.MaxInt64)))
	check.Budget, check.Profile = &limits, true
	req.Mode, req.Args = *check, c.Args
	if c.Hidden {
		req.Hidden, req.PTX = l.hidden, false
	}
	return req
}

// caseRun is what is kept of one case's check.
type caseRun struct {
	// compiling has the builds and the compiler's warnings, and began says that the script was then started.
	compiling []event.Event
	began     bool
	first     *event.Finding
	costs     *event.Counts
	end       event.End
}

func (r *caseRun) add(e event.Event) {
	switch {
	case e.Restart != nil:
		*r = caseRun{}
	case e.Finding != nil && e.Finding.Severity == event.Error:
		r.first = cmp.Or(r.first, e.Finding)
	case e.Build != nil, e.Finding != nil && e.Finding.Kind == event.Compile:
		r.compiling = append(r.compiling, e)
	case e.Progress != nil:
		r.began = true
	case e.Profile != nil:
		r.costs = new(e.Profile.Total())
	case e.End != nil:
		r.end = *e.End
	}
}

// result holds all that leaves a case's check. Of a secret one, that is whether it passed, and else one of report's fixed sentences.
func (r *caseRun) result(c Case, secret bool) *event.Case {
	result := &event.Case{Name: c.Name, OK: r.began && r.end.Status == event.Passed && !r.end.Stopped, MaxPoints: c.Points, Hidden: c.Hidden}
	if result.OK {
		result.Points = c.Points
	} else {
		result.Finding = r.failure(secret)
	}
	// What a run had cost by the time that a limit ended it means nothing.
	if !secret && (result.OK || !result.Finding.Fatal) {
		result.Costs = r.costs
	}
	return result
}

func (r *caseRun) failure(secret bool) *event.Finding {
	if secret || r.first == nil {
		kind, words := report.KindOfFailure(cmp.Or(r.first, &event.Finding{}).Kind)
		return &event.Finding{Kind: kind, Severity: event.Error, Message: words, Related: []event.Related{}}
	}
	f := *r.first
	// A learner cannot change the limits of a grade.
	f.Hint, _, _ = strings.Cut(f.Hint, ", or raise --")
	return &f
}
