// Package native is a back end whose threads are the system's. It takes programs compiled for this
// machine, and runs them all in one child process that shares the mailboxes with ours.
//
// A crash there is an *event.Finding at the user's line. The child is not confined, but it never
// outlives this process, and no file is made for it. Runs do not repeat: the system schedules the threads.
package native

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"io/fs"

	"meshplayground/internal/event"
	"meshplayground/internal/host/backend"
	"meshplayground/internal/host/deploy"
)

//go:embed runner
var embedded embed.FS

// Runner has the C sources of the child process.
var Runner, _ = fs.Sub(embedded, "runner")

// options configure a machine.
type options struct {
	// Runner is the child's executable.
	Runner []byte
	// Of these, StackBytes is what a thread's stack has beyond a GPU thread's most.
	deploy.Options
}

// Opener returns the one for programs that clang has built with Runner. That back end runs machine
// code unconfined, ignores the seed, and reports a hang only through Where.
func Opener(runner []byte) deploy.Opener {
	return func(ctx context.Context, programs []backend.Program, o deploy.Options) (backend.Backend, error) {
		if err := checkLimits(programs, o); err != nil {
			return nil, err
		}
		return open(ctx, programs, options{runner, o})
	}
}

func checkLimits(programs []backend.Program, o deploy.Options) error {
	return cmp.Or(deploy.CheckThreads(programs, o), checkScratch(programs, o))
}

// explainLoad takes the finding about a library that cannot be loaded. The PTX has the line at which a missing function is used, which the system's loader lacks.
func explainLoad(ctx context.Context, p backend.Program, slot int, err error) error {
	if _, better := deploy.Translate(ctx, p, slot); isCompile(better) {
		return better
	}
	return err
}

func isCompile(err error) bool {
	finding, ok := errors.AsType[*event.Finding](err)
	return ok && finding.Kind == event.Compile
}

func checkScratch(programs []backend.Program, o deploy.Options) error {
	var bytes int64
	for _, p := range programs {
		bytes += int64(o.Systems) * int64(p.ScratchBytes)
	}
	if bytes <= o.MaxMemory {
		return nil
	}
	return event.Errorf(event.Limit, event.Place{}, "the mesh needs %d MiB of scratch memory, and the limit is %d MiB", (bytes+1<<20-1)>>20, o.MaxMemory>>20).
		WithHint("lower scratch_bytes in program.toml, or raise --max-memory")
}
