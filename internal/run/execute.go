package run

import (
	"context"
	"errors"
	"iter"
	"path"
	"time"

	"meshplayground/internal/cuda"
	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/internal/host"
	"meshplayground/internal/host/backend"
	"meshplayground/internal/host/deploy"
	"meshplayground/internal/host/script"
	"meshplayground/internal/run/internal/debugger"
	"meshplayground/internal/run/internal/history"
	"meshplayground/internal/run/internal/limit"
	"meshplayground/internal/run/internal/live"
	"meshplayground/internal/run/internal/memory"
	"meshplayground/internal/run/internal/stream"
	"meshplayground/sim"
)

// execution is one run of the script, with a compiled mesh on its device.
type execution struct {
	req    Request
	env    Env
	stream *stream.Stream
	built  *compiled
	// stop ends the run's context.
	stop context.CancelCauseFunc
	// timeout and heap are the script's limits. outlived is the cause that stop is given when the live time is up.
	timeout  *limit.Timer
	heap     *memory.Watch
	outlived *event.Finding

	// check is nil unless this is a schedule of a check or of the debugger, which keep the limits on time and heap themselves.
	check *sim.CheckOptions
	// locate gives the line that the script is at.
	locate func() event.Place
	// recording is set for the debugger, which keeps the device and hears of each finished task.
	recording debugger.Recording
	onTask    func(event.Task)
	profiles  bool
	// recordsAccesses needs a check.
	recordsAccesses bool

	dev        backend.Backend
	tools      device.Tools
	host       *host.Host
	samples    *live.Sampler
	controller *live.Controller
	// layout is the last that was sent, if any.
	layout *event.Layout
	// cuda takes the place of those for a CUDA program.
	cuda *cuda.Context

	// recorder is nil unless a history is still to be sent, and history while that is being recorded.
	recorder *history.Recorder
	history  *event.History
	frames   iter.Seq[*event.Frame]
}

// execute loads the programs and runs the script. Then it halts them, or lets them stay up.
func execute(ctx context.Context, req Request, env Env, built *compiled, s *stream.Stream) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer env.reportOverdue(ctx)()
	x := &execution{req: req, env: env, stream: s, built: built, stop: stop, profiles: req.Profiles(), outlived: req.Limits.Outlived()}
	x.timeout = limit.StartTimer(env.Gate, req.Limits.Timeout, func() { stop(req.Limits.TimedOut()) })
	defer x.timeout.End()
	if x.interactive() {
		defer env.Gate.AfterFunc(req.Limits.LiveTime, func() { stop(x.outlived) })()
	}
	return x.play(ctx)
}

func (x *execution) interactive() bool { return x.req.interactive(x.env.Controls != nil) }

// needsTicks reports whether anything has to be done between two steps of the device.
func (x *execution) needsTicks() bool {
	mode := x.req.AsPlain()
	return mode.State || mode.Traces || mode.Pictures || mode.Record || x.interactive()
}

// play returns an error only if the mesh could not be loaded. Any later one is in the stream.
func (x *execution) play(ctx context.Context) error {
	if x.built.cuda != nil {
		return x.playCUDA(ctx)
	}
	s, mode := x.stream, x.req.AsPlain()
	if err := x.open(ctx); err != nil {
		s.CutShort = ctx.Err() != nil
		return err
	}
	// A failure to close cannot change the verdict, and at worst leaks memory until the process ends.
	defer func() { _ = x.dev.Close() }()
	s.Running = true
	defer func() { s.TimeNS = uint64(x.dev.Now()) }()
	if err := x.install(ctx); err != nil {
		return err
	}
	defer x.controller.End()
	if x.profiles {
		defer x.sendProfile()
	}

	err := x.runScript(ctx)
	if err == nil {
		x.samples.SampleAll()
		x.endRecording()
		if mode.Stay == StayAlways || mode.Stay == StayIfDriven && x.host.Driven() {
			x.stayUp()
			return nil
		}
		err = x.shutDown()
	}
	if err != nil {
		x.fail(err)
		x.endRecording()
	}
	if mode.Record {
		x.sendVerdict()
	}
	return nil
}

func (x *execution) simulatorOptions() sim.Options {
	return sim.Options{
		Seed: x.req.Seed, StackBytes: x.req.Limits.StackBytes, Tuning: x.env.Tuning, Source: x.built.files().Text,
		Check: x.check, Profile: x.profiles, Record: x.recording != nil, Warn: x.report, Cores: x.req.AsPlain().Cores,
		FollowWork: x.profiles && x.check != nil && x.check.Strict, Accesses: x.recordsAccesses,
	}
}

// report sends a finding that does not end the run, unless it is one too many.
func (x *execution) report(f *event.Finding) {
	if err := x.stream.Report(f); err != nil {
		x.stop(err)
	}
}

func (x *execution) open(ctx context.Context) (err error) {
	req := &x.req
	options := deploy.Options{
		Systems: x.built.mesh.Systems, MaxThreads: req.Limits.Threads, MaxMemory: req.Limits.Memory,
		Layout: host.Layout(x.built.mesh), Statistics: host.Statistics(x.built.mesh),
		Options: x.simulatorOptions(),
	}
	if x.recording != nil {
		options.OpenSimulator = x.recording.Open
	}
	if x.dev, err = x.built.open(ctx, x.built.programs[:len(x.built.mesh.Programs)], options); err != nil {
		return err
	}
	x.tools = x.dev.Tools()
	if x.recording != nil {
		x.stream.Sink, x.onTask = x.recording.Listen(x.stream.Sink)
	}
	for slot, program := range x.built.mesh.Programs {
		// Only a GPU chooses the number of nodes this late. A check's schedules share the mesh, so otherwise it must not be written.
		if program.Nodes == 0 {
			program.Nodes = x.built.programs[slot].Nodes
		}
	}
	return nil
}

// install makes the host, which launches the programs, and then the history recorder, the sampler and the controller.
func (x *execution) install(ctx context.Context) (err error) {
	req, mode := &x.req, x.req.AsPlain()
	options := host.Options{Seed: req.Seed, Output: x.stream.Output, Finished: x.finished, DelaysTickets: x.check != nil && x.check.Schedule != 0}
	options.Code, options.Changed = x.built.code(), x.changed
	if x.needsTicks() {
		options.Tick = x.tick
	}
	if x.host, err = host.Install(ctx, x.built.mesh, x.dev, options); err != nil {
		return err
	}
	if mode.State || mode.Record {
		x.layout = host.Layout(x.built.mesh)
		x.stream.Send(event.Event{Layout: x.layout})
	}
	if mode.Record {
		x.recorder = history.New(x.host, x.views(), history.DefaultBudget)
	}
	x.samples = live.NewSampler(x.stream, x.host, live.Samples{State: mode.State, Traces: mode.Traces, Pictures: mode.Pictures})
	x.controller = live.NewController(ctx, x.samples, x.env.Controls, x.beforeWait)
	x.controller.Compile = func(control event.Control) live.Edit { return x.compileEdit(ctx, control) }
	return nil
}

func (x *execution) tick(next time.Duration) error {
	if x.recorder != nil && x.history == nil {
		x.recorder.Observe(next, x.shown())
	}
	return x.controller.Tick(next)
}

func (x *execution) finished(task event.Task) {
	if x.recorder != nil {
		x.recorder.Task(task)
	}
	if x.onTask != nil {
		x.onTask(task)
	}
}

// shortestSleep is the shortest wait for which it pays to hand over the core.
const shortestSleep = 4 * time.Millisecond

// beforeWait pauses the script's limits while the run is paused or slowed down.
func (x *execution) beforeWait(wait time.Duration) (afterWait func()) {
	x.timeout.Pause()
	x.heap.Pause()
	wake := func() {}
	if wait >= shortestSleep {
		wake = x.env.sleep()
	}
	return func() {
		wake()
		x.timeout.Resume()
		x.heap.Resume()
	}
}

func (x *execution) runScript(ctx context.Context) error {
	if err := x.host.Boot(); err != nil {
		return err
	}
	env, endWatch := x.scriptEnv()
	defer endWatch()
	env.Image, env.Warn = x.samples.AddImage, x.stream.Report
	if x.needsTicks() {
		env.Tick = func() {
			x.env.guard.Tick()
			if err := x.controller.Tick(x.dev.Now()); err != nil {
				x.stop(err)
			}
		}
	}
	return x.built.script.Run(ctx, x.host, env)
}

// scriptEnv has what a script of either kind is given. The script's memory is watched from now until endWatch.
func (x *execution) scriptEnv() (env script.Env, endWatch func()) {
	s, guard := x.stream, x.env.guard
	guard.Start()
	env = script.Env{
		Seed:      s.Seed,
		Args:      x.req.Args,
		Defines:   x.settings().Defines,
		Print:     func(line string) error { return s.Output("", line) },
		Expect:    s.Expect,
		Plot:      s.Plot,
		WriteFile: s.WriteFile,
		Fits:      func(bytes float64) error { return memory.MakeRoom(s.Limits, bytes) },
		Tick:      guard.Tick,
		Finish:    guard.Finish,
	}
	if x.tools.Accesses != nil {
		env.Wrong = x.tools.Accesses.Wrong
	}
	if x.check != nil {
		env.Locate = func(locate func() event.Place) { x.locate = locate }
		return env, func() {}
	}
	x.heap = memory.StartWatch(s.Limits.ScriptMemory, s.Limits.ScriptOutOfMemory(), x.stop)
	return env, x.heap.End
}

// shutDown halts the programs without sampling them, so that the last sample shows the mesh as the script left it.
func (x *execution) shutDown() error {
	x.samples.Halt()
	return x.host.Shutdown()
}

// stayUp runs the mesh on until something ends it.
func (x *execution) stayUp() {
	x.timeout.End()
	x.sendVerdict()
	x.stream.ThrottleOutput()
	x.controller.ScriptEnded()
	note := *x.outlived
	switch err := x.controller.Stay(); {
	case err == nil:
		note = *limit.Errorf("the simulated clock has reached its end, after more than a century").WithHint("run it again at a lower speed")
	case !errors.Is(err, x.outlived):
		x.fail(err)
		return
	}
	x.sampleAtEnd()
	note.Severity = event.Note
	x.stream.SendFinding(&note)
}

// sampleAtEnd sends the last output and samples of a mesh that has been cut short. What was printed just before a failure often explains it.
func (x *execution) sampleAtEnd() {
	// What ended the run outranks any other failure.
	_ = x.host.Flush()
	x.stream.ReportSkipped()
	x.samples.SampleAll()
}

// fail reports what has ended the run, which may be a control.
func (x *execution) fail(err error) {
	x.sampleAtEnd()
	if !x.heap.Exceeded() {
		err = withThreads(err, x.dev)
	}
	if finding, ok := errors.AsType[*event.Finding](err); ok && finding.Severity == event.Note {
		x.stream.Stopped = true
		if finding.File == "" {
			// Nothing was under way.
			return
		}
	}
	x.stream.Fail(err)
}

func (x *execution) shown() event.Shown {
	return event.Shown{Outputs: x.stream.Outputs, Plots: x.stream.Plots, Images: len(x.samples.Images())}
}

// endRecording completes the history. A failure while the programs are halted adds one more frame to it.
func (x *execution) endRecording() {
	if x.recorder != nil {
		x.history, x.frames = x.recorder.Finish(x.shown())
		x.history.Images = append([]event.Image{}, x.samples.Images()...)
	}
}

// sendVerdict says how the script has ended, and sends the history if one was recorded.
func (x *execution) sendVerdict() {
	s := x.stream
	s.Send(event.Event{Verdict: &event.Verdict{Status: s.Status, TimeNS: uint64(x.dev.Now()), Stopped: s.Stopped}})
	if x.history == nil {
		return
	}
	s.Send(event.Event{History: x.history})
	for frame := range x.frames {
		s.Send(event.Event{Frame: frame})
	}
	x.recorder, x.history, x.frames = nil, nil, nil
}

// withThreads makes a finding about a limit say where the threads were. The first of
// them becomes its place, and the place that it had, the script's, a related one.
func withThreads(err error, dev device.Runner) error {
	original, ok := errors.AsType[*event.Finding](err)
	if !ok || original.Kind != event.Limit || original.Threads != "" {
		return err
	}
	places := dev.Where()
	if len(places) == 0 {
		return err
	}
	finding := *original
	finding.Message += "; " + places[0].Message
	finding.Place, finding.Threads = places[0].Place, places[0].Threads
	finding.Related = append(places[1:], original.Related...)
	if path.Ext(original.File) == ".star" {
		finding.Related = append(finding.Related, event.Related{Message: "the script was here", Place: original.Place})
	}
	return &finding
}
