package run

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/docker/go-units"

	"meshplayground/internal/device/gpu"
	"meshplayground/internal/event"
	"meshplayground/internal/run/internal/limit"
	"meshplayground/internal/run/internal/stream"
	"meshplayground/internal/run/relay"
	"meshplayground/internal/sandbox"
)

// grace is how long a child may overstay a limit or a Stop, so that it can say for itself where its threads were.
const grace = 3 * time.Second

// runInChild has a child do the run, and passes its events on to s. If the child fails to end the stream, it does so itself.
func runInChild(ctx context.Context, req Request, env Env, s *stream.Stream) event.Status {
	env.Gate = cmp.Or(env.Gate, &sandbox.Gate{})
	if check := req.AsCheck(); check != nil && check.Strict {
		// A grade must not depend on how busy the machine is.
		defer env.Gate.CountWork()()
	}
	v := newSupervisor(req, env, s)
	end, err := v.supervise(ctx)
	if check, _ := req.Mode.(Check); v.outOfMemory.Load() && check.parallel() {
		// The verdict must not depend on how many cores the machine has, so try again with one schedule at a time.
		check.Cores = 1
		req.Mode = check
		repeats := v.relayed
		v = newSupervisor(req, env, s)
		v.repeats = repeats
		end, err = v.supervise(ctx)
	}
	switch {
	case errors.Is(err, relay.ErrStopped):
		s.Stopped = v.relay.AnswerStop()
		return s.End()
	case err != nil:
		// As in this process, a mesh that is past the compiler's limits is invalid, and has not failed.
		_, invalid := errors.AsType[compileError](err)
		s.CutShort = !invalid
		s.Fail(err)
		return s.End()
	}
	s.Send(event.Event{End: end})
	return end.Status
}

// compileError is an error from launching clang for a child.
type compileError struct{ error }

func (e compileError) Unwrap() error { return e.error }

// supervisor is the parent's side of a run in a child. It compiles for the child, passes on its events,
// and kills it if it overstays a limit. It takes nothing that a confined child says on trust.
type supervisor struct {
	req     Request
	env     Env
	trusted bool
	stream  *stream.Stream
	child   *sandbox.Child
	relay   relay.Relay
	// kill ends the child and the compilers, for a reason.
	kill    context.CancelCauseFunc
	helpers sync.WaitGroup

	// executable is a confined CUDA program's host, once it has been linked. The child has only a copy.
	executable atomic.Pointer[[]byte]

	// hostRequests has room for the one that a child may have under way.
	hostRequests chan hostRequest

	// readingStdin says that a read of standard input is under way.
	readingStdin atomic.Bool
	// outOfMemory says that the child was ended for passing a limit on memory.
	outOfMemory atomic.Bool
	// relayed counts the events other than Progress, and repeats those of them that an earlier child has sent already.
	relayed, repeats int
}

func newSupervisor(req Request, env Env, s *stream.Stream) *supervisor {
	v := &supervisor{req: req, env: env, trusted: env.Isolation != Confined, stream: s, hostRequests: make(chan hostRequest, 1)}
	if req.Executable != nil {
		v.executable.Store(&req.Executable)
	}
	v.relay = relay.Relay{Controls: env.Controls, Sink: v.deliver, OnStop: func() func() {
		env.Gate.KeepOpen()
		return v.killAfter(0, relay.ErrStopped)
	}}
	return v
}

// killAfter kills the child once it has had d and the grace, unless cancel is called first.
func (v *supervisor) killAfter(d time.Duration, cause error) (cancel func()) {
	return v.env.Gate.AfterFunc(d+grace, func() { v.kill(cause) })
}

// supervise returns the child's End, or why there is none, once all of the run's processes have gone.
func (v *supervisor) supervise(outer context.Context) (*event.End, error) {
	lifetime := outer
	if v.trusted {
		// As in this process, an interrupted run gets to say where it was.
		lifetime = context.WithoutCancel(outer)
	}
	ctx, kill := context.WithCancelCause(lifetime)
	defer kill(nil)
	v.kill = kill

	var log driverLog
	var err error
	v.child, err = sandbox.StartChild(ctx, v.childOptions(&log))
	switch {
	case err != nil && outer.Err() != nil:
		return nil, limit.Interrupted()
	case err != nil:
		return nil, event.Machinef("cannot start a process for the run: %v", reason(err)).
			WithHint("try again; if this lasts, run playground doctor on the machine that runs it")
	}
	defer v.child.Close()

	v.startHelpers(ctx, outer)
	end := v.receive(ctx)
	cause := context.Cause(ctx)
	kill(nil)
	exit := v.child.Kill()
	v.helpers.Wait()
	if note := log.note(); note != nil {
		v.stream.SendFinding(note)
	}

	switch {
	case end != nil:
		return end, nil
	case outer.Err() != nil:
		return nil, limit.Interrupted()
	case cause != nil:
		return nil, cause
	}
	return nil, v.causeOfDeath(exit)
}

func (v *supervisor) childOptions(log *driverLog) sandbox.ChildOptions {
	options := sandbox.ChildOptions{Trusted: v.trusted, Gate: v.env.Gate}
	if v.req.needsGPU() && !v.trusted {
		env, files := gpu.DriverNeeds()
		options.DriverEnv, options.Driver = env, &files
	}
	if v.req.needsGPU() && gpu.Logs() {
		options.Stderr = log
	}
	return options
}

// startHelpers starts all that goes on beside receive, until ctx ends. outer is the caller's context.
func (v *supervisor) startHelpers(ctx, outer context.Context) {
	v.helpers.Go(func() {
		o := order{
			Request: v.req, On: v.req.On, Dir: v.req.Dir, Prebuilt: v.req.Prebuilt, Card: v.env.Card,
			TakesControls: v.env.Controls != nil, HasStdin: v.env.Stdin != nil, HostRefusal: v.hostRefusal(),
		}
		attachments := o.detachFiles()
		v.child.Send(o, attachments...)
		if v.trusted {
			v.passInterrupt(ctx, outer)
		}
	})
	v.helpers.Go(func() {
		v.relay.Forward(ctx, v.child.Control)
		if ctx.Err() == nil {
			// The child must learn that nobody is left to resume it.
			_ = v.child.Control.Close()
		}
	})
	if v.trusted {
		v.helpers.Go(func() {
			if v.child.AwaitOverQuota(ctx) {
				v.outOfMemory.Store(true)
				v.kill(v.req.Limits.ScriptOutOfMemory())
			}
		})
	} else {
		v.helpers.Go(func() { v.serveHosts(ctx) })
	}
}

// passInterrupt tells the child if outer ends before the run does.
func (v *supervisor) passInterrupt(ctx, outer context.Context) {
	select {
	case <-ctx.Done():
	case <-outer.Done():
		context.AfterFunc(ctx, v.killAfter(0, limit.Interrupted()))
		v.child.Send(answer{Interrupt: true})
	}
}

// startTimeLimit is killAfter, except that a simulator which runs a person's own mesh is left to keep its own time.
func (v *supervisor) startTimeLimit(d time.Duration, finding *event.Finding) (cancel func()) {
	if v.trusted && !v.req.needsGPU() {
		return func() {}
	}
	return v.killAfter(d, finding)
}

// receive handles the child's messages up to the End, which it returns if there is one.
func (v *supervisor) receive(ctx context.Context) *event.End {
	s, limits := v.stream, v.req.Limits
	// This is the time limit of the compiling until the first program is built, and then that of the run.
	cancelTimeLimit := v.startTimeLimit(limits.CompileTimeout,
		limit.Errorf("compiling took longer than the limit of %v", limits.CompileTimeout).WithHint("raise --compile-timeout"))
	// Once the run is overdue, the child may be silent for no longer than the grace.
	var overdue *event.Finding
	cancelSilenceLimit := func() {}
	defer func() {
		cancelTimeLimit()
		cancelSilenceLimit()
	}()

	buildsLeft := 1
	if v.hasTwoBuilds() {
		buildsLeft++
	}
	// JSON spends six bytes on a byte of text at worst. The rest is for a frame of the history.
	longest := 6*max(limits.PTXBytes, limits.OutputBytes, limits.PictureBytes) + 32*units.MiB
	for line, err := range relay.Lines(v.child.Output, int(longest)) {
		cancelSilenceLimit()
		var m message
		if err == nil {
			err = json.Unmarshal(line, &m)
		}
		if m.Units != nil && (buildsLeft == 0 || len(m.Units) > v.mostUnits()) {
			err = errors.New("it asked for more compiling than a program needs")
		}
		if m.Build != nil && !s.Running {
			s.Running = true
			cancelTimeLimit()
			cancelTimeLimit = v.startTimeLimit(v.req.TimeLimit(v.env.Controls != nil))
		}
		switch {
		case err != nil:
			v.kill(fmt.Errorf("reading from the run's process: %w", err))
			return nil
		case m.End != nil:
			return m.End
		case m.Units != nil:
			buildsLeft--
			v.helpers.Go(func() { v.compile(ctx, m.Units, m.Level) })
		case m.Card != "":
			s.Device = m.Card
		case m.OutOfMemory != nil && v.trusted:
			v.outOfMemory.Store(true)
			v.kill(m.OutOfMemory)
			return nil
		case m.Overdue != nil:
			overdue = m.Overdue
		case m.WantsStdin || m.AwaitsStdin:
			v.serveStdin(m)
		case m.Host != nil:
			select {
			case v.hostRequests <- *m.Host:
			case <-ctx.Done():
			}
		case m.Asleep != nil:
			if v.env.OnSleep != nil {
				v.env.OnSleep(*m.Asleep)
			}
		case m.Batch != nil && v.trusted:
			for e := range m.Batch.events {
				v.pass(e)
			}
		default:
			v.pass(m.Event)
		}
		if overdue != nil {
			cancelSilenceLimit = v.killAfter(0, overdue)
		}
	}
	return nil
}

// pass relays an event, unless an earlier child has sent the same.
func (v *supervisor) pass(e event.Event) {
	if e.Progress == nil {
		v.relayed++
		if v.relayed <= v.repeats {
			return
		}
	}
	v.relay.Pass(e)
}

// deliver sends a child's event, and keeps what is needed to end the stream in the child's stead.
func (v *supervisor) deliver(e event.Event) {
	switch {
	case e.State != nil:
		v.stream.TimeNS = e.State.TimeNS
	case e.Verdict != nil:
		v.stream.TimeNS = e.Verdict.TimeNS
	case e.Finding != nil:
		v.stream.Count(e.Finding)
	}
	v.stream.Send(e)
}

// causeOfDeath explains an exit without an End.
func (v *supervisor) causeOfDeath(exit sandbox.Exit) error {
	switch {
	case exit.OutOfMemory && v.trusted:
		return limit.Errorf("the run needs more memory than this machine would give it").
			WithHint("use shorter lists or less device memory; --max-script-memory and --max-memory stop a run sooner")
	case exit.OutOfMemory:
		return limit.Errorf("the run needs more memory than the limit of %s", limit.Size(v.req.Limits.ProcessMemory())).
			WithHint("make the script's lists shorter, or raise --max-script-memory and --max-memory")
	case exit.Complaint != "":
		return fmt.Errorf("the run's process died: %s", exit.Complaint)
	case exit.State != nil && !exit.State.Exited():
		return limit.Errorf("the run's process was ended from outside (%v)", exit.State).
			WithHint("the machine may have run out of memory; try again, or with smaller inputs")
	}
	return fmt.Errorf("the run's process ended without a verdict (%v)", exit.State)
}

// reason drops the path from a file error.
func reason(err error) error {
	if pathError, ok := errors.AsType[*os.PathError](err); ok {
		return pathError.Err
	}
	return err
}
