package run

import (
	"cmp"
	"context"

	"meshplayground/internal/cuda"
	"meshplayground/internal/cuda/process"
	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/internal/run/internal/limit"
	"meshplayground/internal/run/internal/monitor"
)

// playCUDAScript is the rest of playCUDA, where a script is the host.
func (x *execution) playCUDAScript(ctx context.Context, dev device.Device, watcher *monitor.Monitor) error {
	s := x.stream
	printFromKernel, endLine := process.Lines(s.Print)
	if err := x.loadCUDA(ctx, dev, watcher, cuda.Options{Seed: x.req.Seed, Print: printFromKernel, Tick: x.obeyStop}); err != nil {
		return err
	}
	x.startCUDA(watcher)
	return x.runCUDAScript(ctx, watcher, endLine, nil)
}

// playScriptAroundMain is the rest of playCUDA, where a script runs the program's main.
func (x *execution) playScriptAroundMain(ctx context.Context, dev device.Device, watcher *monitor.Monitor) error {
	var takes func(line string) string
	var takenBytes int64
	host, err := x.loadForMain(ctx, dev, watcher, func(line event.Output) error {
		if line.Stderr {
			return x.stream.Print(line)
		}
		takenBytes += int64(len(line.Text)) + 1
		if takenBytes > x.req.Limits.OutputBytes {
			return limit.Errorf("main has printed more than %s", limit.Size(x.req.Limits.OutputBytes)).WithHint("print less, or raise --max-output")
		}
		whole := line.Text
		line.Text = takes(whole)
		if line.Text == "" && whole != "" {
			return nil
		}
		return x.stream.Print(line)
	})
	if err != nil {
		return err
	}
	x.startCUDA(watcher)
	locateInMain := x.locate
	return x.runCUDAScript(ctx, watcher, func() error { return nil }, func(stdin []byte, take func(string) string) error {
		connection, release, err := x.connect(process.InputOf(stdin))
		if err != nil {
			return err
		}
		defer release()
		takes, x.locate = take, locateInMain
		watcher.Follow(connection.Written())
		errs := host.Run(ctx, x.cuda, connection)
		for ; len(errs) > 1; errs = errs[1:] {
			x.failCUDA(errs[0])
		}
		return cmp.Or(errs...)
	})
}

// runCUDAScript takes a function that ends the line which a kernel has begun, and script.Env's Main.
func (x *execution) runCUDAScript(ctx context.Context, watcher *monitor.Monitor, endLine func() error, main func([]byte, func(string) string) error) error {
	s := x.stream
	env, endWatch := x.scriptEnv()
	env.Main = main
	env.Print = func(line string) error { return cmp.Or(endLine(), s.Output("", line)) }
	env.Image, env.Warn = watcher.AddImage, s.Report
	env.Tick = func() {
		x.env.guard.Tick()
		if x.watchesCUDA() {
			watcher.Sample()
		}
		// A Stop ends the script by its context.
		_ = x.obeyStop()
	}
	err := x.built.script.RunCUDA(ctx, x.cuda, moduleNames(x.built.cuda.CUDA), env)
	endWatch()
	if err := cmp.Or(err, endLine()); x.heap.Exceeded() && err != nil {
		s.Fail(err)
	} else if err != nil {
		x.failCUDA(err)
	}
	x.endCUDA(watcher)
	return nil
}

// words has a script's advice where that for C++ names a call of the host.
func (c *compiledCUDA) words() *device.Vocabulary {
	if c.Script == "" || c.Main != "" {
		return cuda.Vocabulary
	}
	words := *cuda.Vocabulary
	h := &words.Hints
	h.NullPointer = "None in a launch's args is a null pointer: pass a buffer"
	h.StrayPointer = "a kernel can follow only pointers into buffers: check the order of the launch's args, and put b.address in a struct or a list of pointers"
	h.SharedOverrun = "check the index, and the launch's shared_bytes"
	h.Unwritten = "buffer(n, type) holds anything until it is written: give it values, as in buffer([0] * n, type)"
	h.StaticShared = "for more, declare the array extern __shared__, and give its size as the launch's shared_bytes"
	h.LargeLocals = "keep large arrays in a buffer"
	return &words
}
