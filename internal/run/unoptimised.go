package run

import (
	"errors"
	"path"
	"slices"

	"meshplayground/internal/clang"
	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/run/internal/explore"
)

// unoptimised is the build for a check's last pass.
type unoptimised struct {
	// modules are by slot, or in the order of a CUDA program's. If they are nil, failure says why, unless a worker's server has reported that already.
	modules [][]byte
	failure *event.Finding
}

func isC(program *mesh.Program) bool { return path.Ext(program.Main) != ".ptx" }

// compileUnoptimised starts that build in the background, if the request needs one, and returns a function that waits for it.
func compileUnoptimised(req Request, hasSources bool, build func(Request) ([][]byte, []*event.Finding, error)) (wait func() unoptimised) {
	if req.AsCheck() == nil || req.AsCheck().Accesses || req.Level == clang.Debuggable || !hasSources || req.Modules != nil && len(req.Unoptimised) == 0 {
		return func() unoptimised { return unoptimised{} }
	}
	req.Level, req.Modules = clang.Debuggable, req.Unoptimised
	done := make(chan unoptimised, 1)
	go func() {
		modules, findings, err := build(req)
		built := unoptimised{modules: modules}
		if i := slices.IndexFunc(findings, isError); i >= 0 {
			err = findings[i]
		}
		if err != nil {
			built = unoptimised{failure: asFinding(err)}
			if !explore.IsOurFault(built.failure) {
				built.failure = explore.PassIncomplete("could not be compiled", built.failure)
			}
		}
		done <- built
	}()
	return func() unoptimised { return <-done }
}

func isError(f *event.Finding) bool { return f.Severity == event.Error }

func asFinding(err error) *event.Finding {
	if f, ok := errors.AsType[*event.Finding](err); ok {
		return f
	}
	return event.Errorf(event.Internal, event.Place{}, "%v", err)
}
