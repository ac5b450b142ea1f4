package web

import (
	"context"
	"errors"
	"sync/atomic"

	"meshplayground/internal/event"
	"meshplayground/internal/jobs/queue"
	"meshplayground/internal/run"
	"meshplayground/internal/run/relay"
	"meshplayground/internal/wire"
	"meshplayground/tutorials"
	"meshplayground/web/internal/clients"
)

// gradeJob grades an answer to a lesson with cases. Each case takes its own turn in the queue.
type gradeJob struct {
	ctx      context.Context
	server   *server
	client   clients.ID
	lesson   *tutorials.Lesson
	request  run.Request
	controls <-chan event.Control
	tell     func(wire.Message)

	// started says that the client has been told that the first case has left the queue.
	started atomic.Bool
	outcome queue.Outcome
}

// joinGrade is join for a request that grades a lesson.
func (s *server) joinGrade(ctx context.Context, client clients.ID, id string, req run.Request, controls <-chan event.Control, tell func(wire.Message)) (job, error) {
	lesson := s.course.lessons[id].Lesson
	if lesson.Cases == nil {
		return s.join(ctx, client, req, controls, tell)
	}
	return &gradeJob{ctx: ctx, server: s, client: client, lesson: lesson, request: req, controls: controls, tell: tell}, nil
}

// Begun is always false, so that a Stop ends the whole grade by its context, and not only one case.
func (j *gradeJob) Begun() bool { return false }

func (j *gradeJob) Run() queue.Outcome {
	stopped := func() bool { return errors.Is(context.Cause(j.ctx), relay.ErrStopped) }
	failed := false
	tutorials.Grader{Run: j.runCase}.Grade(j.ctx, j.lesson, j.request, func(e event.Event) {
		switch {
		case e.End != nil:
			j.outcome.End = e.End
		case e.Finding == nil || !stopped():
			failed = failed || e.Finding != nil && e.Finding.Severity == event.Error
			j.tell(wire.Message{Event: e})
		}
	})
	if stopped() {
		j.outcome.End.Stopped = true
		if !failed {
			j.outcome.End.Status = event.Passed
		}
	}
	return j.outcome
}

// runCase tells the client only of the queue. All that the check says is for the grader, which knows what is hidden.
func (j *gradeJob) runCase(ctx context.Context, req run.Request, sink event.Sink) error {
	check, err := j.server.join(ctx, j.client, req, j.controls, func(m wire.Message) {
		switch {
		case m.Waiting == nil && m.Started == nil && m.Reply == nil:
			sink(m.Event)
		case m.Reply != nil:
			j.tell(wire.Message{Event: event.Event{Version: event.Version, Reply: &event.Reply{ID: m.Reply.ID, Error: "a grade can only be stopped"}}})
		case !j.started.Load():
			j.started.Store(m.Started != nil)
			j.tell(wire.Message{Waiting: m.Waiting, Started: m.Started})
		}
	})
	if errors.Is(err, queue.ErrFull) || errors.Is(err, queue.ErrClosed) {
		return tooBusyToGrade()
	} else if err != nil {
		return err
	}
	outcome := check.Run()
	j.outcome.Waited += outcome.Waited
	j.outcome.Used += outcome.Used
	j.outcome.Restarts += outcome.Restarts
	j.outcome.Evicted = outcome.Evicted
	if outcome.Evicted {
		return tooBusyToGrade()
	}
	sink(event.Event{End: outcome.End})
	return nil
}

func tooBusyToGrade() error {
	return event.Machinef("the server is too busy to finish the grade").WithHint("try again in a moment")
}
