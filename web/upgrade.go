package web

import (
	"cmp"
	"context"
	"errors"

	"meshplayground/internal/event"
	"meshplayground/internal/jobs/queue"
	"meshplayground/internal/mesh"
	"meshplayground/internal/run"
	"meshplayground/internal/wire"
	"meshplayground/web/internal/clients"
)

// upgrade has a control's files compiled, confined and within the limits as a run's are, and then passes it on with the modules.
// So the run need start no compiler, wherever it is. It has one upgrade at a time.
func (s *session) upgrade(current *sessionRun, c event.Control) {
	refuse := func(err error) {
		reply := event.Reply{ID: c.ID, Error: err.Error()}
		if finding, ok := errors.AsType[*event.Finding](err); ok {
			reply.Error, reply.Note = finding.Message, finding.Hint
		} else if _, ok := errors.AsType[*refusal](err); ok {
			finding := s.server.refused(s.client, err).finding()
			reply.Error, reply.Note = finding.Message, finding.Hint
		}
		current.answer(reply)
	}
	if !current.up.Load() {
		refuse(errors.New("upgrade is for a mesh that is up"))
		return
	}
	if current.upgrading.Load() {
		current.answer(event.Reply{ID: c.ID, Full: true})
		return
	}
	req, compiled := run.Precompile(current.req, c)
	files, err := mesh.Admit(req.Files, req.Limits.Sources())
	if err := cmp.Or(s.checkRate(), err); err != nil {
		refuse(err)
		return
	}
	req.Files = files
	job, release, err := s.server.joinCompile(current.ctx, s.client, req, compiled.Add)
	if err != nil {
		refuse(err)
		return
	}
	current.upgrading.Store(true)
	current.compiles.Go(func() {
		outcome := job.Run()
		release()
		s.server.ended(s.client, true, outcome)
		compiled.Add(event.Event{End: outcome.End})
		control, reply := compiled.Result()
		if reply != nil {
			current.upgrading.Store(false)
			current.answer(*reply)
			return
		}
		current.sentUpgrade.Store(compiled)
		select {
		case current.controls <- control:
		case <-current.ctx.Done():
		}
	})
}

// joinCompile queues a request among the diagnoses, where it cannot come to wait for the very run that it is for.
func (s *server) joinCompile(ctx context.Context, client clients.ID, req run.Request, sink event.Sink) (_ *queue.Job, release func(), err error) {
	if release, err = s.quotas.takeRun(client, true); err != nil {
		return nil, nil, err
	}
	job, err := s.queue.Join(ctx, client.String(), req, nil, func(m wire.Message) { sink(m.Event) })
	if err != nil {
		release()
		return nil, nil, s.queueRefusal(err)
	}
	return job, release, nil
}

// followUpgrades sees each of the run's messages before the client does.
func (r *sessionRun) followUpgrades(m wire.Message) {
	if m.Mode != nil {
		r.up.Store(m.Mode.Up)
	}
	if m.Restart != nil || m.End != nil {
		r.up.Store(false)
	}
	sent := r.sentUpgrade.Load()
	// A run that restarts answers none of its earlier controls.
	if sent != nil && (m.Restart != nil || m.Reply != nil && sent.Complete(m.Reply)) {
		r.sentUpgrade.Store(nil)
		r.upgrading.Store(false)
	}
}
