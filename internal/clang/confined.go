package clang

import (
	"bytes"
	"context"
	"errors"
	"os/exec"
	"path"
	"runtime"
	"slices"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/sandbox"
)

// maxLaunches bounds the compilers of one stranger's mesh, each of which may take the limit on memory.
const maxLaunches = 4

// Server launches a confined clang and linker for strangers' programs. It parses neither their sources nor clang's output.
type Server struct {
	Cache *Cache
	// Gate starts each compiler, and is the clock for Options.Timeout.
	Gate Gate
}

// Compile does the work of a Launcher, for the files that mesh.Admit gives. It hands each unit's
// output to deliver, from any goroutine, and holds on to none. Its errors are those of the function Compile.
func (s Server) Compile(ctx context.Context, files mesh.Files, units []Unit, options Options, deliver func(int, Output)) error {
	t, err := currentToolchain(ctx)
	if err != nil {
		return err
	}
	for _, u := range units {
		if err := u.check(files); err != nil {
			return err
		}
	}
	return runUnits(ctx, confined{s, t, asCompiled(files, units), options}, s.Gate, min(runtime.GOMAXPROCS(0), maxLaunches), units, options, deliver)
}

// confined are a Server's tools.
type confined struct {
	Server
	*toolchain
	files   mesh.Files
	options Options
}

// compileLibrary leaves out the files and their limit, so that all programs share the cache's entry.
func (s confined) compileLibrary(ctx context.Context, u Unit) (Output, error) {
	s.files, s.options.PTXBytes = nil, 0
	if u.Main == emptySource && s.Cache.limit/largestShare < precompiledBytes {
		// It would not pay for one use.
		return Output{Failed: true}, nil
	}
	return s.compile(ctx, u, nil)
}

func (s confined) compile(ctx context.Context, u Unit, header *Output) (Output, error) {
	t, files, options := s.toolchain, s.files, s.options
	f, err := t.frontEnd(ctx, u.recipe(options.Level))
	if ctx.Err() != nil {
		return Output{}, interruption(ctx, u.Main, options)
	}
	if err != nil {
		return Output{}, err
	}
	u.Callers = u.Callers && !t.notesCallers
	args := slices.Concat(f.flags, u.arguments())
	args[slices.Index(args, "-main-file-name")+1] = operand(path.Base(u.Main))
	if u.Main == emptySource {
		args = append(args, precompiling...)
	}
	switch u.stage {
	case toIR:
		args = append(args, emittingIR...)
	case fromIR:
		files = mesh.Files{u.Main: u.ir}
	}
	key := launchKey(t, args, u, options, files)
	if output, ok := s.Cache.find(key, files); ok {
		return output, nil
	}

	var v view
	defer v.inputs.Close()
	if err := v.fill(t, files, u, f.systemHeaders, header); err != nil {
		return Output{}, cannotLaunch(reason(err))
	}
	program := sandbox.Program{
		Path:     t.binary,
		Args:     append(withModule(args, v.module), v.arguments()...),
		Env:      t.env,
		Readable: slices.Concat([]string{t.headers, kernelHeaders}, f.systemHeaders, t.libraries),
		Inputs:   &v.inputs,
	}
	out := s.launch(ctx, program)
	exit, err := s.exitOf(ctx, u, out)
	if err != nil {
		return Output{}, err
	}
	exited := exit != nil
	output := out.output()
	if exited && exit.ExitCode() == backEndFailed {
		// Without its driver, clang does not say which function it was working on.
		program.Args = append(program.Args, "-mllvm", "-debug-pass=Executions")
		passes := s.launch(ctx, program).stderr
		if last := bytes.LastIndex(passes.data, []byte("Executing Pass")); last >= 0 && !passes.overflowed {
			line, _, _ := bytes.Cut(passes.data[last:], []byte("\n"))
			output.Messages = append(output.Messages, line...)
		}
	}
	// A crash or a fatal error may be the machine's doing, such as a file that could not be opened just then.
	if !exited || exit.ExitCode() == 1 && !bytes.Contains(output.Messages, []byte("fatal error")) {
		s.Cache.keep(key, v.used(files), files, output)
	}
	return output, nil
}

// The exit status of clang when it cannot turn valid C into PTX, and when its libraries cannot be loaded.
const backEndFailed, loaderFailed = 70, 127

func cannotLaunch(err error) error {
	return event.Machinef("the server cannot start its compiler: %v", err).
		WithHint("try again; if this lasts, run playground doctor on the server")
}

// kernelHeaders is where, on recent Debian, links among the system's headers lead.
const kernelHeaders = "/usr/lib/linux/uapi"

func (s confined) launch(ctx context.Context, program sandbox.Program) *outcome {
	program.Memory = s.options.MemoryBytes
	return launch(ctx, s.options, func(ctx context.Context) *exec.Cmd { return sandbox.Command(ctx, program) }, s.Gate.Start)
}

// exitOf returns how a tool failed, or nil. Its error is for one that passed a limit or did not start.
func (s confined) exitOf(ctx context.Context, u Unit, out *outcome) (*exec.ExitError, error) {
	if err := out.pastLimit(ctx, u, s.options); err != nil {
		return nil, err
	}
	exit, exited := errors.AsType[*exec.ExitError](out.err)
	switch {
	case out.err != nil && !exited:
		return nil, cannotLaunch(reason(out.err))
	case exited && (exit.ExitCode() == sandbox.LaunchFailed || exit.ExitCode() == loaderFailed):
		return nil, cannotLaunch(errors.New(firstLine(string(out.stderr.data))))
	}
	return exit, nil
}
