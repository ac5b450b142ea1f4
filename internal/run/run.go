// Package run takes a mesh from its sources to a stream of events: it compiles the programs,
// opens a back end, runs the host script and holds them all to their limits.
//
// A Request says what to run, and an Env where and with which controls. Run either does the work itself, or
// starts a child (supervisor.go) that does the same (child.go). The work is compile.go and then, by mode:
//
//	Plain  execute.go opens the device and runs the script, and internal/live samples and controls it
//	Check  internal/explore has one such execution made for each schedule, and merges their findings
//	Debug  internal/debugger records one such execution, and moves about in the recording
//
// Whatever happens, a stream ends with exactly one End, whose status is 0 only if no finding was
// an error. Apart from the samples (State, Trace and Picture), which follow the wall clock, the
// same request gives the same stream on Wasm.
package run

import (
	"context"
	"errors"
	"io"

	"meshplayground/internal/clang"
	"meshplayground/internal/cuda/process"
	"meshplayground/internal/device/gpu"
	"meshplayground/internal/event"
	"meshplayground/internal/run/internal/limit"
	"meshplayground/internal/run/internal/memory"
	"meshplayground/internal/run/internal/stream"
	"meshplayground/internal/sandbox"
	"meshplayground/wasmhost"
)

// Isolation says which process a run takes place in. A binary that uses a child must call ServeChild.
type Isolation int

const (
	// InProcess is the caller's process, except that a run on a GPU is OwnProcess.
	InProcess Isolation = iota
	// OwnProcess is a child with all of the caller's rights, for a person's own mesh.
	// Unlike InProcess, it keeps the limits on memory against a script that asks for too much at once.
	OwnProcess
	// Confined is for a stranger's mesh, and refuses Native. All that reads the mesh is a confined process:
	// the child, and the compilers, which the caller launches for it unless their output is in the cache.
	Confined
)

// Env is what a run is connected to. The zero Env runs in this process, without controls.
type Env struct {
	Isolation Isolation
	// Controls are read once the mesh has compiled. The channel may be nil, or be closed.
	Controls <-chan event.Control
	// Gate, if set, lets the caller suspend and resume a child and its compilers, and is the clock for the limits on time.
	// It serves one run. A Stop control opens it for good, so that the run can end in order.
	Gate *sandbox.Gate
	// OnSleep, if set, hears when the run begins and ends a wait, for a control or to keep its speed, in which it needs no core.
	OnSleep func(asleep bool)
	// Card is the number of the device that a run on GPU uses, among those that the driver shows.
	Card int
	// Tuning says when the simulator uses SIMD. It is for tests and benchmarks, and does not reach a child.
	Tuning wasmhost.Tuning

	// Stdin, if set, is the standard input of a CUDA program whose cuda.toml names none. It is read only once the program waits
	// for it, and a read may outlast the run. OnStdinWait, if set, is called once if the program has waited for a while.
	Stdin       io.Reader
	OnStdinWait func()

	// TrustsHosts lets a Confined run start a CUDA program's host with the caller's rights, where it cannot be confined.
	TrustsHosts bool

	// input is made of Stdin and OnStdinWait.
	input *process.Input
	// startHost starts a CUDA program's host. hostRefusal, if set, is why none may even be compiled.
	startHost   process.Starter
	hostRefusal *event.Finding
	// wantsOnlyPTX is Build's, which has no use for a CUDA program's host.
	wantsOnlyPTX bool

	// ServeChild fills in the rest.

	// launcher, if set, has the parent run clang.
	launcher clang.Launcher
	// gpu is the device that the child has taken.
	gpu *gpu.Card
	// guard is nil but in an unconfined child.
	guard *memory.Guard
	// onOverdue tells the parent that a limit has been passed, so that it can kill a child which fails to stop.
	onOverdue func(*event.Finding)
}

// Run runs a mesh, and gives its events to sink on the caller's goroutine. A sink that blocks holds the run up,
// and the wait counts as the run's time. Ending ctx interrupts the run, with a finding that says where the
// threads were, unless it is Confined, and so is killed at once. None of its processes is left on return.
func Run(ctx context.Context, req Request, env Env, sink event.Sink) event.Status {
	if req.AsPlain().Profile {
		req, sink = withAssembly(ctx, req, env.Gate, sink)
	}
	s := newStream(req, sink)
	switch {
	case req.Prebuilt != "" && (env.Isolation == Confined || req.On != "" && req.On != Wasm || req.Debugs()):
		return Refuse(OnlyHere(), req.Seed, sink)
	case env.Isolation == Confined && req.On != "" && req.On != Wasm && req.On != GPU:
		return Refuse(usagef("a server runs programs only on %s or %s", Wasm, GPU), req.Seed, sink)
	case env.Isolation != InProcess || req.needsGPU():
		return runInChild(ctx, req, env, s)
	}
	env.startHost = process.StartLocal
	return runHere(ctx, req, env, s)
}

func newStream(req Request, sink event.Sink) *stream.Stream {
	return &stream.Stream{Sink: sink, Files: req.Files, Seed: req.Seed, Limits: req.Limits}
}

// runHere does the work of a run in this process.
func runHere(ctx context.Context, req Request, env Env, s *stream.Stream) event.Status {
	env.input = process.NewInput(env.Stdin, req.AsCheck() != nil || req.Debugs(), env.OnStdinWait)
	if req.Input != nil {
		env.input = process.InputOf(req.Input)
	}
	return s.Carry(ctx, func(ctx context.Context) error {
		if err := req.Validate(); err != nil {
			return err
		}
		if err := req.AsCheck().withinLimits(req.Limits); err != nil {
			return err
		}
		if req.Debugs() {
			// The debugger decides which builds it needs.
			return debugSession(ctx, req, env, s)
		}
		built, err := compile(ctx, req, env, s)
		if err != nil {
			return err
		}
		if err := built.useHidden(req.Hidden, s); err != nil {
			return err
		}
		defer adviseOnLines(req, built, s)
		switch req.Mode.(type) {
		case Diagnose, BuildOnly:
			return nil
		case Check:
			return check(ctx, req, env, built, s)
		}
		return execute(ctx, req, env, built, s)
	})
}

// reportOverdue calls onOverdue if an error ends ctx before stop is called.
func (env Env) reportOverdue(ctx context.Context) (stop func() bool) {
	return context.AfterFunc(ctx, func() {
		finding, ok := errors.AsType[*event.Finding](context.Cause(ctx))
		if ok && finding.Severity == event.Error && env.onOverdue != nil {
			env.onOverdue(finding)
		}
	})
}

// sleep tells OnSleep of a wait, which lasts until wake is called.
func (env Env) sleep() (wake func()) {
	if env.OnSleep == nil {
		return func() {}
	}
	env.OnSleep(true)
	return func() { env.OnSleep(false) }
}

// Ready returns nil if this machine can run programs, or else a finding that says what it lacks.
// It launches clang until it has found one, which then saves the first run the time.
func Ready() error { return clang.Prepare(context.Background()) }

// Refuse gives the stream of a run that could not begin: err as a finding, and the End.
func Refuse(err error, seed uint64, sink event.Sink) event.Status {
	s := &stream.Stream{Sink: sink, Seed: seed}
	s.Fail(err)
	return s.End()
}

// CutShort ends the stream of a run elsewhere that has failed with err, or been interrupted by ctx.
func CutShort(ctx context.Context, err error, seed uint64, sink event.Sink) event.Status {
	s := &stream.Stream{Sink: sink, Seed: seed, CutShort: ctx.Err() != nil}
	if s.CutShort {
		err = limit.Interrupted()
	}
	s.Fail(err)
	return s.End()
}
