package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"meshplayground/internal/cuda"
	"meshplayground/internal/cuda/process"
	"meshplayground/internal/device"
	"meshplayground/internal/device/gpu"
	"meshplayground/internal/event"
	"meshplayground/internal/run/internal/limit"
	"meshplayground/internal/run/internal/monitor"
	"meshplayground/sim"
)

// playCUDA is play for a CUDA program.
func (x *execution) playCUDA(ctx context.Context) error {
	s, program, mode := x.stream, x.built.cuda, x.req.AsPlain()
	dev, err := x.openCUDADevice(ctx)
	if err != nil {
		return err
	}
	// A failure to close cannot change the verdict, and at worst leaks memory until the process ends.
	defer func() { _ = dev.Close() }()

	watcher := monitor.New(s, monitor.Wanted{State: mode.State, Pictures: mode.Pictures, Record: mode.Record})
	switch {
	case program.Script != "" && program.Main != "":
		return x.playScriptAroundMain(ctx, dev, watcher)
	case program.Script != "":
		return x.playCUDAScript(ctx, dev, watcher)
	}
	host, err := x.loadForMain(ctx, dev, watcher, s.Print)
	if err != nil {
		return err
	}
	input := x.env.input
	if program.Stdin != "" {
		input = process.InputOf(program.Files[program.Stdin])
	}
	connection, release, err := x.connect(input)
	if err != nil {
		return err
	}
	defer release()
	x.startCUDA(watcher)
	watcher.Follow(connection.Written())

	for _, err := range host.Run(ctx, x.cuda, connection) {
		x.failCUDA(err)
	}
	x.endCUDA(watcher)
	return nil
}

// loadForMain is loadCUDA, and returns what is to serve the host's process.
func (x *execution) loadForMain(ctx context.Context, dev device.Device, watcher *monitor.Monitor, output func(event.Output) error) (*process.Host, error) {
	program := x.built.cuda
	host := process.NewHost(process.Options{Executable: program.lines, Prebuilt: program.prebuilt, Output: output, Warn: x.report, Tick: func() error {
		watcher.Sample()
		return x.obeyStop()
	}})
	return host, x.loadCUDA(ctx, dev, watcher, cuda.Options{Seed: x.req.Seed, Report: x.report, Print: host.Print, Tick: x.obeyStop})
}

func (x *execution) watchesCUDA() bool {
	mode := x.req.AsPlain()
	return mode.State || mode.Pictures || mode.Record
}

// loadCUDA opens CUDA's runtime with the program's modules.
func (x *execution) loadCUDA(ctx context.Context, dev device.Device, watcher *monitor.Monitor, options cuda.Options) (err error) {
	s := x.stream
	if x.watchesCUDA() {
		watcher.Hook(&options)
	}
	if x.cuda, err = cuda.Open(ctx, dev, x.built.cuda.modules, options); err != nil {
		s.CutShort = ctx.Err() != nil
		return x.explainLoad(err)
	}
	x.tools, x.locate = dev.Tools(), func() event.Place { return x.cuda.Site.Place() }
	if x.recording != nil {
		s.Sink, _ = x.recording.Listen(s.Sink)
	}
	return nil
}

func (x *execution) startCUDA(watcher *monitor.Monitor) {
	x.stream.Running = true
	if x.watchesCUDA() {
		watcher.Start(x.cuda)
	}
}

func (x *execution) endCUDA(watcher *monitor.Monitor) {
	x.stream.TimeNS = uint64(x.cuda.Device().Now())
	if x.watchesCUDA() {
		watcher.End()
	}
	if x.profiles {
		x.sendProfile()
	}
}

func (x *execution) openCUDADevice(ctx context.Context) (device.Device, error) {
	limits := x.req.Limits
	if x.req.On == GPU {
		return x.env.gpu.Open(gpu.Options{Words: x.built.cuda.words(), StackBytes: limits.StackBytes, MaxMemory: limits.Memory, Warn: x.report, CUDA: true})
	}
	options := x.simulatorOptions()
	options.CUDA, options.Words = true, x.built.cuda.words()
	var known bool
	if options.Properties, known = cuda.Simulated(x.built.cuda.Arch, limits.Memory); !known {
		return nil, usagef("there is no simulator of sm_%d", x.built.cuda.Arch)
	}
	if x.recording != nil {
		return x.recording.Open(ctx, options)
	}
	return sim.Open(ctx, options)
}

func (x *execution) explainLoad(err error) error {
	if _, full := errors.AsType[*device.OutOfMemory](err); full {
		return limit.Errorf("the program's __device__ variables need more than the device's %s", limit.Size(x.req.Limits.Memory)).
			WithHint("make them smaller, or raise --max-memory")
	}
	return err
}

// connect starts the host's process. A recording starts it once, and gives a run that starts over the calls that it has made.
func (x *execution) connect(input *process.Input) (connection *process.Connection, release func(), err error) {
	program := x.built.cuda
	start := func() (io.Closer, error) {
		name := "./" + strings.TrimSuffix(path.Base(program.Main), path.Ext(program.Main))
		var location string
		if program.prebuilt != nil {
			name, location = program.Main, program.prebuilt.Executable().Path
		}
		started, err := x.env.startHost(process.Program{
			Executable: program.executable, Path: location, Libraries: program.libraries, Args: append([]string{name}, program.Args...),
			Folder: x.req.Dir, Files: program.Files, MemoryBytes: x.req.Limits.HostMemory,
		})
		if err != nil {
			return nil, err
		}
		return process.Connect(started, input, x.recording != nil), nil
	}
	var started io.Closer
	if x.recording != nil {
		started, err = x.recording.Retain(start)
		release = func() { connection.Rewind() }
	} else {
		started, err = start()
		// Closing cannot fail.
		release = func() { _ = started.Close() }
	}
	connection, _ = started.(*process.Connection)
	return connection, release, err
}

// obeyStop answers a control, if one has come. A Stop ends the run.
func (x *execution) obeyStop() error {
	select {
	case control, open := <-x.env.Controls:
		switch {
		case !open:
		case control.Do == event.Stop:
			x.stream.Send(event.Event{Reply: &event.Reply{ID: control.ID}})
			x.stop(limit.Stopped())
		default:
			x.stream.Send(event.Event{Reply: &event.Reply{ID: control.ID, Error: fmt.Sprintf("a CUDA program takes only %q", event.Stop)}})
		}
	default:
	}
	return nil
}

// failCUDA reports what has ended the run, which may be a control.
func (x *execution) failCUDA(err error) {
	if finding, ok := errors.AsType[*event.Finding](err); ok && finding.Severity == event.Note {
		x.stream.Stopped = true
	}
	x.stream.Fail(withThreads(err, x.cuda.Device()))
}
