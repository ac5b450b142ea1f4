// Package kept controls a run whose mesh stays up: it sends that upgrades, and ends it in order when its context does.
package kept

import (
	"context"
	"errors"
	"sync/atomic"

	"meshplayground/internal/event"
	"meshplayground/internal/run"
	"meshplayground/internal/wire"
)

const upgradeID, stopID = 1, 2

// Mesh serves one run.
type Mesh struct {
	show     event.Sink
	controls chan event.Control
	replies  chan *event.Reply
	// ended is closed once the run has.
	ended chan struct{}
	up    atomic.Bool
	// These are the run's, and may be read once it is up.
	request   run.Request
	isolation run.Isolation
}

// New returns a mesh that is not up yet. show gets the Mode with which it comes up, each Change from then on, and the Reply to each upgrade.
func New(show event.Sink) *Mesh {
	return &Mesh{show: show, controls: make(chan event.Control, 2), replies: make(chan *event.Reply, 1), ended: make(chan struct{})}
}

// Run is run.Run. Ending ctx stops a mesh that is up, which is no failure.
func (m *Mesh) Run(ctx context.Context, request run.Request, env run.Env, sink event.Sink) event.Status {
	defer close(m.ended)
	defer m.up.Store(false)
	m.request, m.isolation, env.Controls = request, env.Isolation, m.controls
	own, interrupt := context.WithCancelCause(context.WithoutCancel(ctx))
	defer interrupt(nil)
	defer context.AfterFunc(ctx, func() {
		if m.up.Load() {
			m.controls <- event.Control{ID: stopID, Do: event.Stop}
		} else {
			interrupt(context.Cause(ctx))
		}
	})()
	return run.Run(own, request, env, func(e event.Event) {
		sink(e)
		switch {
		case e.Mode != nil && e.Mode.Up && !m.up.Swap(true), e.Change != nil && m.up.Load():
			m.show(e)
		case e.Reply != nil && e.Reply.ID == upgradeID:
			m.replies <- e.Reply
		}
	})
}

// Upgrade gives the mesh a new reading of its files, and waits for the outcome. It returns false if the mesh is not up.
func (m *Mesh) Upgrade(ctx context.Context, source run.Source) bool {
	if !m.up.Load() {
		return false
	}
	reply := m.send(ctx, source)
	if reply != nil {
		m.show(event.Event{Reply: reply})
	}
	return reply != nil || ctx.Err() != nil
}

// send returns nil if the run or ctx ends first.
func (m *Mesh) send(ctx context.Context, source run.Source) *event.Reply {
	if finding, ok := errors.AsType[*event.Finding](source.Err); ok {
		return &event.Reply{Error: "the files cannot be read, so the mesh runs on as it was", Findings: []event.Finding{*finding}}
	}
	control := event.Control{ID: upgradeID, Do: event.Upgrade, Files: wire.FilesOf(source.Files)}
	request, compiled := run.Precompile(m.request, control)
	if m.isolation == run.Confined {
		run.Run(ctx, request, run.Env{Isolation: run.Confined}, compiled.Add)
		var refusal *event.Reply
		if control, refusal = compiled.Result(); refusal != nil {
			return refusal
		}
	}
	m.controls <- control
	select {
	case reply := <-m.replies:
		compiled.Complete(reply)
		return reply
	case <-m.ended:
	case <-ctx.Done():
	}
	return nil
}
