package run

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"meshplayground/internal/clang"
	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/internal/wire"
	"meshplayground/wasmhost"
)

// recording is a schedule whose device is still open.
type recording struct {
	*trial
	dev device.Device
	// first is the command that goes to where the session begins.
	first   event.DebugCommand
	finding *event.Finding
}

// debugSession records a run, and then moves about in it as the controls say.
func debugSession(ctx context.Context, req Request, s *stream) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer reportDue(ctx)()
	defer req.Gate.afterFunc(req.Limits.LiveTime, func() { stop(outlived(req.Limits)) })()
	heap := watchHeap(req.Limits.checkMemory(), outgrown(req.Limits), stop)
	defer heap.end()
	cache := wasmhost.NewCache()
	// The verdict is in by then.
	defer func() { _ = cache.Close() }()

	optimised, notice := req.Debug.Optimised, ""
	r, err := recordBuild(ctx, req, s, cache, optimised)
	if r == nil && err == nil {
		optimised, notice = true, "the unoptimised build does not show this finding, so this is the optimised one, which has registers and no variables"
		r, err = recordBuild(ctx, req, s, cache, true)
	}
	if err != nil {
		return err
	}
	s.running, s.timeNS = r.status <= event.Failed, r.timeNS
	for _, e := range r.events {
		s.send(e)
	}
	if err := s.reportAll(r.findings); r.dev == nil {
		return err
	}
	defer func() { _ = r.dev.Close() }()
	if req.Debug.Find != nil && r.finding == nil {
		notice = "this run does not show the finding; the files, the seed or the schedule may have changed"
	}

	d := session{stream: s, dev: r.dev.(device.Recorded), optimised: optimised, heap: heap}
	if err := d.show(ctx, r.first, r.finding, notice); err != nil {
		return err
	}
	return d.obey(ctx, req)
}

// recordBuild returns nil if the build is not optimised, and no schedule of it shows the finding that is wanted.
func recordBuild(ctx context.Context, req Request, s *stream, cache *wasmhost.Cache, optimised bool) (*recording, error) {
	if req.Level = clang.Debuggable; optimised {
		req.Level = clang.Optimised
	}
	built, err := compile(ctx, req, s)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer newAllowance(req.Gate, req.Limits.Timeout, func() { stop(timedOut(req.Limits)) }).end()
	c := &checking{req: s.req, built: built, cache: cache, allowed: allowedRaces(s.req.Files)}
	schedules := []int{int(req.Debug.Schedule)}
	for schedule := 0; req.Debug.Find != nil && !optimised && schedule < DefaultSchedules; schedule++ {
		if schedule != schedules[0] {
			schedules = append(schedules, schedule)
		}
	}
	for _, schedule := range schedules {
		r := &recording{first: event.DebugCommand{Move: event.ToLine}}
		r.trial, r.dev = c.record(ctx, schedule)
		if r.find(req.Debug.Find); req.Debug.Find == nil || r.finding != nil || optimised {
			return r, nil
		}
		if r.dev != nil {
			// Nothing of it is used.
			_ = r.dev.Close()
		}
		if r.dev == nil || ctx.Err() != nil {
			break
		}
	}
	return nil, nil
}

func (r *recording) find(wanted *wire.Find) {
	if wanted == nil {
		return
	}
	like := &event.Finding{Kind: wanted.Kind, Place: wanted.Place, Related: []event.Related{{Place: wanted.Other}}}
	// Where threads are stuck depends on the build.
	stuck := slices.Contains([]event.Kind{event.Deadlock, event.Divergence, event.Limit}, wanted.Kind)
	i := slices.IndexFunc(r.findings, func(f *event.Finding) bool {
		return f.Identity() == like.Identity() || f.Kind == wanted.Kind && (stuck || wanted.Line == 0)
	})
	if i < 0 {
		return
	}
	r.finding, r.first = r.findings[i], event.DebugCommand{Move: event.ToFinding}
	if swapped := r.finding.File != wanted.File || r.finding.Line != wanted.Line; wanted.Kind == event.Race && wanted.OtherSide != swapped {
		r.first.Side = 1
	}
}

type session struct {
	*stream
	dev       device.Recorded
	optimised bool
	heap      *heapWatch
}

func (d *session) show(ctx context.Context, command event.DebugCommand, f *event.Finding, notice string) error {
	shown, err := d.dev.Debug(ctx, command, f)
	if err == nil {
		shown.Optimised, shown.Notice = d.optimised, notice
		d.send(event.Event{Debug: shown})
	}
	return err
}

// obey answers each control with a Reply, after a Debug event unless it is refused.
func (d *session) obey(ctx context.Context, req Request) error {
	for req.Controls != nil {
		control, open := d.await(ctx, req)
		if !open {
			break
		}
		reply := event.Reply{ID: control.ID}
		switch command := control.Debug; {
		case control.Do == event.Stop:
			d.stoppedByControl, req.Controls = true, nil
		case control.Do != event.Inspect || command == nil:
			reply.Error = fmt.Sprintf("a debugged run takes only %q, with a command, and %q", event.Inspect, event.Stop)
		default:
			var f *event.Finding
			if command.Move == event.ToFinding && command.Finding >= 0 && command.Finding < len(d.sent) {
				f = d.sent[command.Finding]
			}
			err := d.show(ctx, *command, f, "")
			if refusal, ok := errors.AsType[*event.Finding](err); ok && refusal.Kind == event.Script {
				reply.Error = refusal.Message
			} else if err != nil {
				return err
			}
		}
		d.send(event.Event{Reply: &reply})
	}
	if ended, ok := errors.AsType[*event.Finding](context.Cause(ctx)); ok {
		note := *ended
		note.Severity = event.Note
		d.sendFinding(&note)
	}
	return nil
}

func (d *session) await(ctx context.Context, req Request) (control event.Control, open bool) {
	d.heap.hold()
	defer d.heap.release()
	if req.Nap != nil {
		req.Nap(true)
		defer req.Nap(false)
	}
	select {
	case control, open = <-req.Controls:
	case <-ctx.Done():
	}
	return control, open
}
