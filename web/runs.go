package web

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"meshplayground/internal/event"
	"meshplayground/internal/jobs/fleet"
	"meshplayground/internal/jobs/queue"
	"meshplayground/internal/mesh"
	"meshplayground/internal/run"
	"meshplayground/internal/wire"
	"meshplayground/tutorials"
	"meshplayground/web/internal/clients"
)

const (
	maxArgsBytes = 64 << 10
	// coresPerRun is what the queue gives each run, even a check.
	coresPerRun = 1
)

// request is what a client asks for, under the server's limits. samples says whether the run sends samples if the client has not said.
// Even with an error, which is a refusal, the request has its seed and its mode.
func (s *server) request(asked wire.Run, samples bool) (run.Request, error) {
	if asked.Grade != "" {
		// A client that chose the seed would know the inputs.
		asked = wire.Run{Files: asked.Files, Seed: tutorials.FreshSeed(), On: asked.On, TimeoutMS: asked.TimeoutMS, PTX: asked.PTX, Check: &wire.Check{}}
	}
	req := run.Request{
		Files: asked.Files.Mesh(), Name: cmp.Or(asked.Name, "mesh"), Seed: asked.Seed, Args: asked.Args, On: asked.On, Limits: s.limits,
		Settings: asked.Settings, Input: asked.Stdin, PTX: asked.PTX, Listings: asked.Listings, SASS: asked.SASS, Mode: s.mode(asked, samples),
	}
	if asked.Diagnose && asked.On == run.GPU {
		req.On = run.Wasm
	}
	if asked.TimeoutMS > 0 {
		req.Limits.Timeout = min(req.Limits.Timeout, time.Duration(asked.TimeoutMS)*time.Millisecond)
	}
	return req, checkRequest(req, asked)
}

// mode picks one mode from the client's flags, and drops those that do not apply to it.
func (s *server) mode(asked wire.Run, samples bool) run.Mode {
	switch {
	case asked.Diagnose:
		return run.Diagnose{}
	case asked.Debug != nil:
		return run.Debug(*asked.Debug)
	case asked.Check != nil:
		schedules := cmp.Or(int(asked.Check.Schedules), min(run.DefaultSchedules, s.limits.Schedules))
		if asked.Check.Accesses {
			schedules = max(int(asked.Check.Schedules), 1)
		}
		return run.Check{
			First: int(asked.Check.First), Schedules: schedules, Cores: coresPerRun, Profile: asked.Profile,
			Kernel: asked.Check.Kernel, Accepting: asked.Check.Accepting, Accesses: asked.Check.Accesses,
		}
	}
	wanted := func(choice *bool) bool { return *cmp.Or(choice, &samples) }
	return run.Plain{
		State: wanted(asked.State), Traces: wanted(asked.Traces), Pictures: wanted(asked.Pictures),
		Record: asked.Record, Profile: asked.Profile, Stay: run.StayOf(asked.Live, asked.Keep),
	}
}

// checkRequest refuses what the JSON can say and no run can do. It also bounds what a waiting run holds besides its files.
func checkRequest(req run.Request, asked wire.Run) error {
	total := 0
	for key, value := range req.Args {
		total += len(key) + len("=") + len(value)
	}
	invalid := req.Validate()
	switch {
	case req.On != "" && req.On != run.Wasm && req.On != run.GPU:
		return malformed(`"on" is %q or %q, not %.20q`, run.Wasm, run.GPU, req.On)
	case invalid != nil:
		return malformed("%v", invalid)
	case req.Debugs() && (asked.Check != nil || asked.Profile):
		return malformed(`"debug" goes with neither "check" nor "profile"`)
	case len(req.Name) > maxNameBytes:
		return malformed(`"name" is longer than %d bytes`, maxNameBytes)
	case int64(len(req.Input)) > req.Limits.SourceBytes:
		return malformed(`"stdin" is larger than %s, which is --max-source-bytes`, size(req.Limits.SourceBytes))
	case total > maxArgsBytes:
		return malformed(`"args" is larger than %s`, size(maxArgsBytes))
	}
	return nil
}

// job is a run in the server's own queue, or in the workers'.
type job interface {
	Begun() bool
	Run() queue.Outcome
}

// join returns a nil job with any error.
func (s *server) join(ctx context.Context, client clients.ID, req run.Request, controls <-chan event.Control, tell func(wire.Message)) (j job, err error) {
	switch {
	case req.Debugs() && s.fleet != nil && s.fleet.WorkersOnly:
		err = event.Machinef("the debugger runs on the server itself, and this one leaves all runs to its workers").
			WithHint("use a server without --workers-only, such as playground serve on your own machine")
	case s.fleet != nil && s.fleet.Wants(req):
		j, err = s.fleet.Join(ctx, client.String(), req, controls, tell)
	case req.On == run.GPU:
		err = fleet.NoWorker(req.On)
	default:
		j, err = s.queue.Join(ctx, client.String(), req, controls, tell)
	}
	if err != nil {
		return nil, err
	}
	return j, nil
}

// task is a run that a client has been granted.
type task struct {
	// job is nil if the run ended without joining the queue.
	job job
	// done is closed once the End has been told.
	done chan struct{}
}

// startRun gives all of a run's messages to tell, unless it refuses the run. Ending ctx stops it.
// The request is the one that s.request has made of asked, and the controls may be nil.
func (s *server) startRun(ctx context.Context, client clients.ID, req run.Request, asked wire.Run, controls <-chan event.Control, tell func(wire.Message)) (*task, error) {
	if req.On == run.GPU {
		if err := s.checkKey(client, asked.Key); err != nil {
			return nil, err
		}
	}
	release, err := s.quotas.takeRun(client, req.Diagnoses())
	if err != nil {
		return nil, err
	}
	t := &task{done: make(chan struct{})}
	// The queue holds no more of a mesh than its limits allow.
	if asked.Grade != "" {
		req, err = s.course.grading(asked.Grade, req)
	} else {
		req.Files, err = mesh.Admit(req.Files, req.Limits.Sources())
	}
	if err == nil && asked.Grade != "" {
		t.job, err = s.joinGrade(ctx, client, asked.Grade, req, controls, tell)
	} else if err == nil {
		t.job, err = s.join(ctx, client, req, controls, tell)
	}
	if err != nil {
		release()
		if errors.Is(err, queue.ErrFull) || errors.Is(err, queue.ErrClosed) {
			return nil, s.queueRefusal(err)
		}
		status := failRun(err, req.Seed, tell)
		s.ended(client, req.Diagnoses(), queue.Outcome{End: &event.End{Status: status}})
		close(t.done)
		return t, nil
	}
	go func() {
		defer close(t.done)
		outcome := t.job.Run()
		// A client that has seen the End may start another run at once.
		release()
		s.ended(client, req.Diagnoses(), outcome)
		tell(wire.Message{Event: event.Event{End: outcome.End}})
	}()
	return t, nil
}

// queueRefusal words one of the reasons why a queue takes no run.
func (s *server) queueRefusal(err error) error {
	if errors.Is(err, queue.ErrClosed) {
		return stopping
	}
	return busy("max-waiting", "the server is busy, and its queue of %d runs is full", s.capacity.Waiting)
}

// failRun tells the whole stream of a run that cannot begin.
func failRun(err error, seed uint64, tell func(wire.Message)) event.Status {
	return run.Refuse(err, seed, func(e event.Event) { tell(wire.Message{Event: e}) })
}

func (s *server) ended(client clients.ID, diagnose bool, outcome queue.Outcome) {
	kind, level := "run", slog.LevelInfo
	if diagnose {
		kind, level = "diagnose", slog.LevelDebug
	}
	status := int(outcome.End.Status)
	s.metrics.runs.WithLabelValues(kind, strconv.Itoa(status)).Inc()
	s.metrics.waited.WithLabelValues(kind).Observe(outcome.Waited.Seconds())
	s.metrics.used.WithLabelValues(kind).Observe(outcome.Used.Seconds())
	s.metrics.restarts.Add(float64(outcome.Restarts))
	if outcome.Evicted {
		s.metrics.evictions.Inc()
	}
	s.log.Log(context.Background(), level, kind, "client", client.String(), "status", status,
		"wait_ms", outcome.Waited.Milliseconds(), "core_ms", outcome.Used.Milliseconds(), "evicted", outcome.Evicted,
		"device", outcome.End.Device, "restarts", outcome.Restarts)
}

// postRun streams a run as the answer to a request.
func (s *server) postRun(w http.ResponseWriter, r *http.Request, client clients.ID) error {
	var asked wire.Run
	if err := s.receiveBody(r, client, func(body []byte) error { return decode(body, &asked) }); err != nil {
		return err
	}
	req, err := s.request(asked, false)
	if req.StaysUp() || req.Debugs() {
		return malformed(`"live", "keep" and "debug" are for the websocket, where the run can take controls`)
	}
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(r.Context())
	defer stop()
	box := s.newOutbox(client, stop)
	t, err := s.startRun(ctx, client, req, asked, nil, func(m wire.Message) {
		box.Put(m)
		if m.End != nil {
			box.Close(nil)
		}
	})
	if err != nil {
		return err
	}

	w.Header().Set("Content-Type", "application/jsonl")
	// nginx would otherwise hold the stream back.
	w.Header().Set("X-Accel-Buffering", "no")
	response := http.NewResponseController(w)
	s.noteStall(client, box.Drain(keepAlive, func(lines []byte) error {
		if len(lines) == 0 {
			lines = []byte("\n")
		}
		if err := s.sendInPieces(w, response, lines); err != nil {
			return err
		}
		return response.Flush()
	}))
	stop()
	<-t.done
	return nil
}
