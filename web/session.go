package web

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"sync"
	"sync/atomic"

	"golang.org/x/time/rate"

	"meshplayground/internal/event"
	"meshplayground/internal/run"
	"meshplayground/internal/run/relay"
	"meshplayground/internal/wire"
	"meshplayground/internal/wire/outbox"
	"meshplayground/web/internal/clients"
)

// pendingControls is how many controls wait for a run that is compiling or suspended.
const pendingControls = 128

// session carries out the commands of one websocket. It has one run at a time.
type session struct {
	server      *server
	client      clients.ID
	box         *outbox.Outbox
	controlRate *rate.Limiter
	// checkRate refuses a run that comes too soon after the socket's last ones.
	checkRate func() error
	// current is nil before the first run, and after one that was refused.
	current *sessionRun
}

// sessionRun is a run that a websocket has started, and can control.
type sessionRun struct {
	*task
	id       uint32
	req      run.Request
	ctx      context.Context
	stop     context.CancelCauseFunc
	controls chan event.Control
	// answer tells a reply of the server's own, unless the run has ended.
	answer func(event.Reply)

	// up says that its mesh is, and upgrading that an upgrade has not been answered. sentUpgrade is that one once it has compiled.
	up, upgrading atomic.Bool
	sentUpgrade   atomic.Pointer[run.Precompiled]
	compiles      sync.WaitGroup
}

func newSession(s *server, client clients.ID, box *outbox.Outbox) *session {
	perSecond := s.capacity.Controls
	return &session{server: s, client: client, box: box, controlRate: rate.NewLimiter(rate.Limit(perSecond), perSecond), checkRate: s.quotas.socketRate()}
}

// serveCommands returns when ctx has ended, and the last run with it.
func (s *session) serveCommands(ctx context.Context, commands <-chan wire.Command) {
	defer s.finish()
	for {
		select {
		case <-ctx.Done():
			return
		case c := <-commands:
			switch {
			case c.Run != nil:
				s.finish()
				s.start(ctx, c.Run)
			case s.current == nil:
			case c.Stop != nil && c.Stop.ID == s.current.id:
				s.current.stop(nil)
			case c.Control != nil && c.Control.Run == s.current.id:
				s.control(c.Control.Control)
			}
		}
	}
}

func (s *session) finish() {
	if s.current != nil {
		s.current.stop(nil)
		<-s.current.done
		s.current.compiles.Wait()
		s.current = nil
	}
}

func (s *session) start(ctx context.Context, asked *wire.RunCommand) {
	id := asked.ID
	var (
		mu    sync.Mutex
		ended bool
	)
	current := &sessionRun{id: id, controls: make(chan event.Control, pendingControls)}
	tell := func(m wire.Message) {
		mu.Lock()
		defer mu.Unlock()
		if !ended {
			current.followUpgrades(m)
			m.Run, ended = id, m.End != nil
			s.box.Put(m)
		}
	}
	current.answer = func(reply event.Reply) { tell(wire.Message{Event: event.Event{Reply: &reply}}) }
	req, invalid := s.server.request(asked.Run, true)

	ctx, current.stop = context.WithCancelCause(ctx)
	current.req, current.ctx = req, ctx
	var err error
	var controls <-chan event.Control
	if !req.Diagnoses() {
		controls, err = current.controls, s.checkRate()
	}
	err = cmp.Or(err, invalid)
	if err == nil {
		current.task, err = s.server.startRun(ctx, s.client, req, asked.Run, controls, tell)
	}
	if err != nil {
		current.stop(nil)
		failRun(s.server.refused(s.client, err).finding(), req.Seed, tell)
		return
	}
	s.current = current
}

// control passes a control on to the run, or else answers it.
func (s *session) control(c event.Control) {
	current := s.current
	begun := current.job != nil && current.job.Begun()
	var refusal *refusal
	switch {
	case c.Do == event.Stop && (!begun || len(current.controls) == pendingControls):
		// The run would not hear it soon.
		current.answer(event.Reply{ID: c.ID})
		current.stop(relay.ErrStopped)
		return
	case c.Do != event.Stop && !s.controlRate.Allow():
		refusal = refusef(http.StatusTooManyRequests, "controls-per-second",
			"more than %d controls have come in a second; the server's --controls-per-second raises the limit", s.controlRate.Burst())
	case payloadBytes(c) > event.MaxControlBytes || len(c.Do)+len(c.Program) > maxNameBytes:
		refusal = malformed("a control holds at most %s of data, and a name of %d bytes", size(event.MaxControlBytes), maxNameBytes)
	case payloadBytes(c) > 0 && !begun:
		refusal = malformed("the run is still waiting for its turn")
	}
	if refusal != nil {
		current.answer(event.Reply{ID: c.ID, Error: s.server.refused(s.client, refusal).message})
		return
	}
	if c.Do == event.Upgrade {
		s.upgrade(current, c)
		return
	}

	c.Files, c.Modules = nil, nil
	select {
	case current.controls <- c:
	default:
		current.answer(event.Reply{ID: c.ID, Full: true})
	}
}

// payloadBytes is about what a control holds while it waits to be read.
func payloadBytes(c event.Control) int {
	var command []byte
	if c.Debug != nil {
		// It has come as JSON.
		command, _ = json.Marshal(c.Debug)
	}
	return len(c.Data) + 4*len(c.Words) + len(command)
}
