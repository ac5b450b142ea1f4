package clang

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
)

// Native is a mesh compiled for this machine.
type Native struct {
	// Results are what Compile gives, with an error added where a program is for GPUs only.
	Results []Result
	// Libraries has a shared library for each program, whose line table names the mesh's files.
	Libraries [][]byte
	// Runner is an executable that exports the runtime's threads to those libraries.
	Runner []byte
}

// CompileNative compiles each program for a GPU and for this machine, so that its warnings and errors are
// the same on every back end. The C files of runner are linked with the runtime's. Its errors are Compile's.
// It leaves no file and no compiler behind, even if this process is killed.
func CompileNative(ctx context.Context, files mesh.Files, programs []*mesh.Program, options Options, runner fs.FS) (*Native, error) {
	for _, program := range programs {
		if path.Ext(program.Main) == ".ptx" {
			return nil, event.Errorf(event.Unsupported, event.Place{File: program.Main}, "a program in PTX cannot run natively").
				WithHint("run it with --on wasm, or run the C that it was built from")
		}
	}
	compilers, err := candidates()
	if err != nil {
		return nil, err
	}
	home := homeOf(files, Unit{Settings: options.Settings})
	keeper, err := newWorkspaceWithJanitor(files, home)
	if err != nil {
		return nil, err
	}
	defer keeper.cleanUp()

	native := &Native{Results: make([]Result, len(programs)), Libraries: make([][]byte, len(programs))}
	refusals := make([]*event.Finding, len(programs))
	d := driver{compiler: compilers[0], root: keeper.dir, dir: filepath.Join(keeper.dir, home), group: keeper.cmd.Process.Pid, options: options}
	tasks := []func(context.Context) error{func(ctx context.Context) (err error) {
		native.Runner, err = d.runner(ctx, programs[0].Main, runner)
		return err
	}}
	traps, callers := cudaTraps(files), wantsCallers(files, options)
	for i, program := range programs {
		j := job{files: files, program: program, options: options}
		tasks = append(tasks, func(ctx context.Context) (err error) {
			native.Libraries[i], refusals[i], err = j.library(ctx, d, fmt.Sprintf("%s%d.so", RuntimeDir, i))
			return err
		}, func(ctx context.Context) error {
			output, err := d.compile(ctx, unitOf(program, withLibrary(files, program, options.Settings), traps, callers), nil)
			if err == nil {
				native.Results[i] = j.interpret(output)
			}
			return err
		})
	}
	err = inParallel(ctx, wallClock, options, len(tasks), runtime.GOMAXPROCS(0), func(ctx context.Context, i int) error { return tasks[i](ctx) })
	if err != nil {
		return nil, err
	}
	for i, refusal := range refusals {
		if result := &native.Results[i]; refusal != nil && result.PTX != nil {
			result.PTX, result.Findings = nil, append(result.Findings, refusal)
		}
	}
	return native, nil
}

// build runs clang, and returns the file that it wrote or else its messages. A timeout is reported at the file main.
func (d driver) build(ctx context.Context, main, product string, args []string) (data []byte, messages string, err error) {
	args = append(args, "-fno-crash-diagnostics", "-fno-color-diagnostics", "-o", product)
	file := filepath.Join(d.dir, product)
	out, err := d.launchFit(ctx, args, func(out *outcome) bool {
		_, missing := os.Stat(file)
		return missing != nil && out.blamesCompiler()
	})
	switch {
	case err != nil:
		return nil, "", err
	case ctx.Err() != nil:
		return nil, "", interruption(ctx, main, d.options)
	case out.err != nil:
		if killed := blameMachine(out.messages()); killed != nil {
			return nil, "", killed
		}
		return nil, out.messages(), nil
	}
	// A compiler that succeeds and writes nothing counts as one that has failed in silence.
	data, _ = os.ReadFile(file)
	return data, "", nil
}

// traceable flags let a crash be traced to its line by frame pointers.
var traceable = []string{"-fno-omit-frame-pointer", "-mno-omit-leaf-frame-pointer", "-fno-optimize-sibling-calls"}

func (j job) libraryArguments() []string {
	args := slices.Concat(traceable, []string{
		j.options.Level.flag(), "-ffreestanding", "-w", "-fmacro-backtrace-limit=0",
		// The program's names must not resolve to the C library's.
		"-shared", "-fPIC", "-fno-semantic-interposition", "-Wl,-Bsymbolic", "-ftls-model=initial-exec", "-nostartfiles",
		// As on a GPU.
		"-Xclang", "-no-enable-noundef-analysis", "-fsigned-char", "-fno-strict-float-cast-overflow", "-ffp-contract=off", "-Xclang", "-fdenormal-fp-math-f32=preserve-sign",
		// What the wasm simulator reports should not pass unseen.
		"-fstack-clash-protection", "-fstack-protector-strong", "-mllvm", "-trap-unreachable",
		// Merged instructions lose their lines.
		"-gline-tables-only", "-fdebug-compilation-dir=.", "-mllvm", "-sink-common-insts=false", "-mllvm", "-enable-tail-merge=false",
		// A host takes this attribute in silence, and would give all nodes one array.
		`-Daddress_space(n)=unavailable("address_space")`,
		"-DMESH_IMPL_KERNEL=void mesh_main",
		"-isystem", RuntimeDir + "include", "-isystem", RuntimeDir + "libc", "-include", preludeName,
	})
	if runtime.GOARCH == "amd64" {
		args = append(args, "-mlong-double-64")
	}
	return append(args, unitOf(j.program, withLibrary(j.files, j.program, j.options.Settings), 0, false).arguments()...)
}

// gpuOnly matches what clang says of inline PTX and the like, when it compiles for a host.
var gpuOnly = lazily(`\basm\b|instantiated into assembly|__nvvm_|address_space|mesh_smem`)

// library compiles the program, or says why that cannot be done on the assumption that it compiles for a GPU.
func (j job) library(ctx context.Context, clang driver, product string) ([]byte, *event.Finding, error) {
	data, messages, err := clang.build(ctx, j.program.Main, product, j.libraryArguments())
	if data != nil || err != nil {
		return data, nil, err
	}
	for _, d := range parseDiagnostics(messages) {
		if d.severity != event.Error {
			continue
		}
		finding := j.finding(d)
		if !gpuOnly().MatchString(fmt.Sprint(d.message, d.at.File, d.notes)) {
			finding.Message = "in the native build: " + finding.Message
			return nil, finding, nil
		}
		return nil, event.Errorf(event.Unsupported, finding.Place, "inline PTX, __nvvm_ built-ins and address spaces cannot run natively").
			WithHint("use the runtime's primitives, put this under #ifdef __NVPTX__ with plain C in its #else, or run with --on wasm"), nil
	}
	if strings.Contains(messages, "cannot find") || strings.Contains(messages, "unable to execute") {
		return nil, nil, cannotLink(messages)
	}
	return nil, event.Errorf(event.Compile, event.Place{File: j.program.Main}, "clang could not compile %q for this machine: %s",
		j.program.Name, firstLine(messages)).WithHint("run it with --on wasm"), nil
}

func cannotLink(messages string) *event.Finding {
	return event.Machinef("clang cannot build programs for this machine: %s", firstLine(messages)).
		WithHint("a CUDA program's host and --on native need a linker, and the headers of the C and C++ libraries; on Debian and Ubuntu: sudo apt-get install build-essential, and libstdc++-N-dev for the newest gcc-N")
}

var includeChain = lazily(`(?m)^In file included from .*\n`)

func firstLine(messages string) string {
	line, _, _ := strings.Cut(includeChain().ReplaceAllString(messages, ""), "\n")
	if match := placedPattern().FindStringSubmatch(line); match != nil {
		return match[5]
	}
	return line
}
