package main

import (
	"context"
	"fmt"

	"meshplayground/cmd/playground/internal/kept"
	"meshplayground/cmd/playground/internal/watch"
	"meshplayground/internal/event"
	"meshplayground/internal/report"
	"meshplayground/internal/run"
)

// keep is play for a mesh that stays up. A save upgrades it or, if it is not up, starts it again.
func (p *player) keep(ctx context.Context) event.Status {
	if p.Server != "" {
		return present(p.screen, p.JSON, func(sink event.Sink) event.Status {
			return run.Refuse(event.Errorf(event.Usage, event.Place{}, "--keep is for a run on this machine").
				WithHint("leave --server out, or open the server's page and use Keep it up"), 0, sink)
		})
	}
	mode := p.request.AsPlain()
	mode.Stay = run.StayAlways
	p.request.Mode = mode
	read := p.reader(ctx)
	if !p.Watch {
		p.runHere = kept.New(p.showKept).Run
		return p.once(ctx, read())
	}

	status := event.Failed
	var mesh *kept.Mesh
	endRun := func() {}
	same := func(a, b run.Source) bool { return a.Same(b, p.isOutput) }
	watch.Each(ctx, read, same, func(_ context.Context, source run.Source) {
		if mesh != nil && mesh.Upgrade(ctx, source) {
			return
		}
		endRun()
		mesh = kept.New(p.showKept)
		p.runHere = mesh.Run
		current, cancel := context.WithCancelCause(ctx)
		ended := make(chan struct{})
		go func() {
			defer close(ended)
			status = p.once(current, source)
			if current.Err() == nil {
				report.Remark(p.screen, fmt.Sprintf("watching %s for changes (Ctrl-C stops)\n", p.Path))
			} else if outdated(current) {
				report.Remark(p.screen, "a file has changed; starting again\n")
			}
		}()
		endRun = func() {
			cancel(watch.ErrChanged)
			<-ended
		}
	})
	endRun()
	return status
}

// showKept tells what becomes of a mesh that stays up, which is no part of the run's own report.
func (p *player) showKept(e event.Event) {
	switch {
	case e.Mode != nil && p.Watch:
		report.Remark(p.screen, fmt.Sprintf("the mesh is up, and each save in %s upgrades it (Ctrl-C stops)", p.Path))
	case e.Mode != nil:
		report.Remark(p.screen, "the mesh is up (Ctrl-C stops)")
	case e.Change != nil:
		report.Remark(p.screen, e.Change.Message)
	case e.Reply != nil:
		terminal := report.NewTerminal(p.screen)
		for _, finding := range e.Reply.Findings {
			terminal.Show(withPaths(event.Event{Finding: &finding}))
		}
		_ = terminal.Close() // Findings go to standard error, which has no buffer to flush.
		if e.Reply.Error != "" {
			report.Remark(p.screen, "not upgraded: "+e.Reply.Error)
		}
		if e.Reply.Note != "" {
			report.Remark(p.screen, e.Reply.Note)
		}
	}
}
