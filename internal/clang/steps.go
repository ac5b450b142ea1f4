package clang

import (
	"context"
	"errors"
	"io/fs"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/rt"
)

// tools launch the compiler and the linker on one program's files, confined or not.
type tools interface {
	// compile starts from a precompiled header, if it is given one.
	compile(ctx context.Context, u Unit, header *Output) (Output, error)
	// compileLibrary compiles a source of the runtime library, or precompiles emptySource, unless a cache has the result.
	compileLibrary(context.Context, Unit) (Output, error)
	link(ctx context.Context, u Unit, objects [][]byte) (Output, error)
}

// asCompiled gives the files as clang is to read them.
func asCompiled(files mesh.Files, units []Unit) mesh.Files {
	if len(units) == 0 || units[0].Step == MeshStep {
		return files
	}
	return files.Respelled()
}

// runUnits launches the units in order, atOnce at a time. It hands each output to deliver, from any goroutine.
func runUnits(ctx context.Context, t tools, gate Gate, atOnce int, units []Unit, options Options, deliver func(int, Output)) error {
	objects := make([]chan Output, len(units))
	for i, u := range units {
		if u.Step == HostStep {
			objects[i] = make(chan Output, 1)
		}
	}
	return inParallel(ctx, gate, options, len(units), atOnce, func(ctx context.Context, i int) (err error) {
		var output Output
		switch u := units[i]; {
		case u.Step == LinkStep:
			output, err = linkWhenReady(ctx, t, u, objects[:i], options)
		case u.Step == DeviceStep && u.Vectors:
			output, err = compileVectors(ctx, t, u)
		default:
			output, err = compileQuickly(ctx, t, u)
		}
		if err != nil {
			return err
		}
		if objects[i] != nil {
			objects[i] <- output
			output.Code = nil
		}
		deliver(i, output)
		return nil
	})
}

// linkWhenReady fails without a message if a source has failed to compile.
func linkWhenReady(ctx context.Context, t tools, u Unit, compiled []chan Output, options Options) (Output, error) {
	var objects [][]byte
	// The pattern is valid.
	sources, _ := fs.Glob(rt.CUDA, "cuda/runtime/*.c")
	for _, source := range sources {
		output, err := t.compileLibrary(ctx, Unit{Step: HostStep, Program: u.Program, Dir: ".", Main: RuntimeDir + source})
		if finding, ok := errors.AsType[*event.Finding](err); ok && finding.File == RuntimeDir+source {
			finding.File = u.Main
		}
		if err != nil {
			return Output{}, err
		}
		if output.Failed {
			return Output{}, cannotLink(withoutSource(output.Messages))
		}
		objects = append(objects, output.Code)
	}
	for _, done := range compiled {
		if done == nil {
			continue
		}
		select {
		case <-ctx.Done():
			return Output{}, interruption(ctx, u.Main, options)
		case output := <-done:
			if output.Failed {
				return Output{Failed: true}, nil
			}
			objects = append(objects, output.Code)
		}
	}
	// The library goes first, so that its constructors run before the program's.
	return t.link(ctx, u, objects)
}
