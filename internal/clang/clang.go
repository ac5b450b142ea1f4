// Package clang compiles a mesh's C programs to PTX, and a CUDA program to PTX and an executable.
//
// It takes files in memory, and gives each program's PTX and clang's diagnostics as findings.
// Every place is in one of the mesh's files, no scratch path reaches the PTX or a message, and
// a crash of the compiler is explained in the user's terms. A good compile launches clang once.
//
// Every compile takes one path: Compile or CompileCUDA lists the units, a Launcher runs clang on them, and the former
// interprets what it wrote. For a person's own mesh, the launcher is clang's driver in a temporary folder (driver.go). For a stranger's,
// Compile runs in a confined process, whose launcher asks a Server in the parent for a confined front end (confined.go).
package clang

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/docker/go-units"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
)

// Level is an optimisation level.
type Level int

// The levels.
const (
	Optimised   Level = iota // -O2
	Unoptimised              // -O0
	Debuggable               // -O0 -g, whose PTX says where the C variables are, and checks for undefined behaviour
)

// Options say how to compile. A limit of zero means none.
type Options struct {
	// Level is that of the PTX.
	Level Level
	// Settings are a mesh's. A CUDA program holds its own.
	Settings mesh.Settings
	// Callers asks that each .loc of optimised PTX lists the calls through which its code was inlined.
	Callers bool
	// Timeout is for all the programs together.
	Timeout time.Duration
	// PTXBytes and MemoryBytes are for each program. Memory is capped on Linux only.
	PTXBytes, MemoryBytes int64
	// Launcher, if set, is used in place of this machine's clang driver.
	Launcher Launcher
}

// Launcher runs clang once for each unit, holds it to the limits, and returns the outputs in order. Its errors are Compile's.
type Launcher func(ctx context.Context, files mesh.Files, units []Unit, options Options) ([]Output, error)

// Result is what came of one program. PTX is nil exactly when a finding is an error.
type Result struct {
	PTX      []byte
	Findings []*event.Finding
}

// Compile compiles programs in parallel, and returns their results in order. A program that is
// a .ptx file is passed through, and needs no clang. An error stands for all the programs: it is
// a finding if the machine lacks something or a limit was passed, or else context.Cause(ctx).
func Compile(ctx context.Context, files mesh.Files, programs []*mesh.Program, options Options) ([]Result, error) {
	results := make([]Result, len(programs))
	var sources []int
	for i, program := range programs {
		if path.Ext(program.Main) != ".ptx" {
			sources = append(sources, i)
			continue
		}
		results[i].PTX = files[program.Main]
		if options.PTXBytes > 0 && int64(len(results[i].PTX)) > options.PTXBytes {
			return nil, tooMuchPTX(Unit{Program: program.Name, Main: program.Main}, options)
		}
	}
	if len(sources) == 0 {
		return results, nil
	}
	if err := checkNames(files); err != nil {
		return nil, err
	}
	var units []Unit
	traps, callers := cudaTraps(files), wantsCallers(files, options)
	for _, i := range sources {
		units = append(units, unitOf(programs[i], withLibrary(files, programs[i], options.Settings), traps, callers))
	}
	outputs, err := options.launch(ctx, files, units)
	if err != nil {
		return nil, err
	}
	for n, i := range sources {
		results[i] = job{files: files, program: programs[i], options: options}.interpret(outputs[n])
	}
	return results, nil
}

func (o Options) launch(ctx context.Context, files mesh.Files, units []Unit) ([]Output, error) {
	if o.Launcher == nil {
		return launchDriver(ctx, files, units, o)
	}
	return o.Launcher(ctx, files, units, o)
}

func unitOf(program *mesh.Program, settings mesh.Settings, traps uint, callers bool) Unit {
	return Unit{Program: program.Name, Dir: program.Dir, Main: program.Main, Settings: settings, Traps: traps, Callers: callers}
}

var errTimeout = errors.New("compiling took too long")

// job reads what clang has said of one program.
type job struct {
	files   mesh.Files
	program *mesh.Program
	options Options
}

// pastLimit says why a launch was cut short, if it was.
func (o *outcome) pastLimit(ctx context.Context, u Unit, options Options) error {
	switch {
	case ctx.Err() != nil:
		return interruption(ctx, u.Main, options)
	case o.stdout.overflowed:
		return tooMuchPTX(u, options)
	case o.err != nil && options.MemoryBytes > 0 && outOfMemory().Match(o.stderr.data):
		return event.Errorf(event.Limit, event.Place{File: u.Main}, "compiling needs more memory than the limit of %s", size(options.MemoryBytes)).
			WithHint("look for a macro that multiplies itself or a huge initialised array, or raise --max-compile-memory")
	}
	return nil
}

func (j job) interpret(out Output) Result {
	rest, dumps := cutDumps(out.Messages)
	messages := withoutSource(rest)
	findings := j.diagnose(messages)
	failed := slices.ContainsFunc(findings, func(f *event.Finding) bool { return f.Severity == event.Error })
	if out.Failed && !failed {
		findings, failed = append(findings, j.explainCrash(messages, out)), true
	}
	if failed {
		return Result{Findings: findings}
	}
	return Result{PTX: tidyFileNames(noteCallers(out.Code, dumps)), Findings: findings}
}

// interruption says why ctx has ended.
func interruption(ctx context.Context, main string, options Options) error {
	if cause := context.Cause(ctx); !errors.Is(cause, errTimeout) {
		return cause
	}
	return event.Errorf(event.Limit, event.Place{File: main}, "compiling took longer than the limit of %v", options.Timeout).
		WithHint("look for a macro or an #include that multiplies itself, or raise --compile-timeout")
}

// fileDirective starts with plain text, and not with ^, which makes the search many times faster.
var fileDirective = lazily(`(?m)\n\t\.file\t(\d+) "(.*)"$`)

// tidyFileNames makes the name in each .file directive a key of the mesh's files, or puts it in RuntimeDir.
func tidyFileNames(ptx []byte) []byte {
	return fileDirective().ReplaceAllFunc(ptx, func(line []byte) []byte {
		match := fileDirective().FindSubmatch(line)
		return fmt.Appendf(nil, "\n\t.file\t%s \"%s\"", match[1], tidyName(string(match[2])))
	})
}

func tidyName(location string) string {
	name := nameOf(location)
	if path.IsAbs(name) {
		return RuntimeDir + "clang/" + path.Base(name)
	}
	return name
}

func tooMuchPTX(u Unit, options Options) error {
	code := "PTX"
	if u.Step == HostStep || u.Step == LinkStep {
		code = "host code"
	}
	return event.Errorf(event.Limit, event.Place{File: u.Main},
		"the %s of %q is larger than the limit of %s", code, u.Program, size(options.PTXBytes)).
		WithHint("look for a huge initialised array or unrolled loop, or raise --max-ptx-bytes")
}

func size(bytes int64) string { return units.BytesSize(float64(bytes)) }
