package script

import (
	"context"
	"errors"
	"strings"

	"go.starlark.net/starlark"

	"meshplayground/internal/cuda"
	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
)

// gpu is what a CUDA program's script drives.
type gpu struct {
	*cuda.Context
	kernels []*kernel
	// warned has the launches that have drawn a warning.
	warned map[event.Place]bool
}

// CompileCUDA is Compile for a CUDA program that has a script.
func CompileCUDA(program *mesh.CUDA) (*Script, error) {
	s := &Script{files: program.Files, name: program.Script, modules: map[string]*starlark.Program{}, receivers: receivers{}}
	if err := s.compile([]string{s.name}); err != nil {
		return nil, err
	}
	return s, nil
}

// RunCUDA is Run for a CUDA program, whose modules have been loaded under these names. It ends once the work that the script has queued is done.
// A call that CUDA refuses ends the script with its finding, so the runtime needs no Options.Report.
func (s *Script) RunCUDA(ctx context.Context, runtime *cuda.Context, modules []string, env Env) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	r := &run{Script: s, ctx: ctx, env: env, gpu: &gpu{Context: runtime, warned: map[event.Place]bool{}}}
	for _, file := range modules {
		module := runtime.Module(file)
		for _, name := range module.Kernels() {
			r.gpu.kernels = append(r.gpu.kernels, &kernel{run: r, Kernel: module.Kernel(name), file: file})
		}
	}
	if err := r.play(); err != nil {
		return err
	}
	runtime.Site = cuda.Site{Call: "the end of the script"}
	return runtime.Synchronize()
}

func (r *run) predeclareForCUDA(names starlark.StringDict) {
	names["kernel"], names["buffer"] = builtin("kernel", r.withoutMain(r.kernel)), builtin("buffer", r.withoutMain(r.buffer))
	names[mesh.RunMain] = builtin(mesh.RunMain, r.runMain)
	names["len"] = starlark.NewBuiltin("len", length)
}

var starlarkLen = starlark.Universe["len"].(*starlark.Builtin)

// length is len. Starlark's own would have a buffer give its items, in a way that could neither wait nor fail.
func length(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	if len(args) == 1 && len(kwargs) == 0 {
		if b, ok := args[0].(*buffer); ok {
			return starlark.MakeInt64(b.count()), nil
		}
	}
	return starlarkLen.CallInternal(thread, args, kwargs)
}

// runtime returns CUDA's, having told it where the script is.
func (r *run) runtime(c call) *cuda.Context {
	r.gpu.Site = cuda.Site{Call: c.name, Trace: []event.Place{r.caller()}}
	return r.gpu.Context
}

// inScript puts the runtime's advice, which is for C++, in a script's words.
var inScript = strings.NewReplacer(
	"<<<blocks, threads>>>", "launch(grid, block)", "(n + 255) / 256", "(n + 255) // 256",
	"at most cudaOccupancyMaxActiveBlocksPerMultiprocessor times multiProcessorCount blocks", "no more blocks than that",
)

// fromRuntime turns an error of the runtime into the script's. A script has no error codes, so a call that fails ends it.
func (r *run) fromRuntime(err error) error {
	failure, refused := errors.AsType[*cuda.Failure](err)
	if !refused {
		return outside(err)
	}
	// The error has been seen, so it is not reported again when the run ends.
	r.gpu.GetLastError()
	f := event.Errorf(failure.Finding.Kind, event.Place{}, "%s", failure.Finding.Message)
	f.Hint = inScript.Replace(failure.Finding.Hint)
	if failure.Code == cuda.MemoryAllocation {
		f.Kind, f.Hint = event.Limit, "call b.free() on the buffers that are no longer needed, or use smaller ones"
	}
	return outside(f)
}
