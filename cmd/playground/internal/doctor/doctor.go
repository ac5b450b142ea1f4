// Package doctor tells what this machine has of the things that the playground needs,
// and for each that is missing, the command that installs it. It proves that they work
// together by compiling and running a small program.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"

	"meshplayground/internal/clang"
	"meshplayground/internal/clang/ptxas"
	"meshplayground/internal/device/gpu"
	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/report"
	"meshplayground/internal/run"
	"meshplayground/internal/sandbox"
)

const (
	trialProgram = `#include "mesh/rt.h"
static void init(const mesh_ctx *c) { (void)c; }
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    return mesh_ctx_block_sum_u32(c, mesh_ctx_thread(c) + op + arg);
}
MESH_PROGRAM(init, task);
`
	trialScript = `expect(program("trial").call(), 496, "the sum of 0 to 31")`
	trialCUDA   = "#include <cstddef>\nint main() { delete new std::size_t; }\n"
)

// Examine writes a line for each check, and returns Lacking if one fails.
func Examine(ctx context.Context, w io.Writer) event.Status {
	line := func(verdict, subject, detail string) {
		_, _ = fmt.Fprintf(w, "%-8s %-11s %s\n", verdict, subject, report.Harmless(detail))
	}
	fail := func(verdict, subject string, finding *event.Finding) event.Status {
		line(verdict, subject, finding.Message)
		if finding.Hint != "" {
			line("", "", finding.Hint)
		}
		return event.Lacking
	}
	line("ok", "playground", Version())

	compiler, err := clang.Find(ctx)
	if finding, ok := errors.AsType[*event.Finding](err); ok {
		status := fail("missing", "clang", finding)
		line("", "", "without it, only programs that are .ptx files run")
		examineGPUs(line)
		return status
	}
	line("ok", "clang", fmt.Sprintf("%s at %s, with the nvptx64 target", compiler.Version, compiler.Path))

	if err := sandbox.Supported(); err != nil {
		line("warning", "confinement", "a server's runs are not fully confined: "+err.Error())
		line("", "", "serve only people whom you trust; docs/security.md says what is missing")
	} else {
		line("ok", "confinement", "a server's runs and compilers are confined by Landlock and seccomp")
	}

	examineGPUs(line)
	examineAssembler(line)

	meshFiles := mesh.Files{"trial.c": []byte(trialProgram), "host.star": []byte(trialScript), "program.toml": nil}
	if finding := trial(ctx, meshFiles, run.Plain{}); finding != nil {
		return fail("failed", "simulator", finding)
	}
	line("ok", "simulator", "a test program compiled, ran and gave the right answer")

	if runtime.GOOS != "linux" {
		line("absent", "cuda", "a CUDA program with a main function needs Linux")
		return event.Passed
	}
	if finding := trial(ctx, mesh.Files{"trial.cpp": []byte(trialCUDA)}, run.Plain{}); finding != nil {
		return fail("missing", "cuda", finding)
	}
	line("ok", "cuda", "a test program compiled, linked and ran, with the C++ library and the system's linker")
	if err := sandbox.GuestsSupported(); err != nil {
		line("warning", "cuda hosts", "a main function cannot be confined: "+err.Error())
		line("", "", "links, workers and a server that others can reach refuse programs that have one; your own files and scripts run")
	} else {
		line("ok", "cuda hosts", "a stranger's main function is confined by Landlock and seccomp")
	}
	return event.Passed
}

// examineGPUs never fails, since only --on gpu needs one.
func examineGPUs(line func(verdict, subject, detail string)) {
	names, err := gpu.Cards()
	for index, name := range names {
		line("ok", "gpu", fmt.Sprintf("%d: %s", index, name))
	}
	if err != nil {
		line("absent", "gpu", err.Error())
	}
	if finding, ok := errors.AsType[*event.Finding](err); ok {
		line("", "", finding.Hint)
	}
}

// examineAssembler never fails, since a profile can do without it.
func examineAssembler(line func(verdict, subject, detail string)) {
	tools := ptxas.Find()
	if advice := tools.Advice(); advice != "" {
		line("absent", "assembler", advice)
	} else {
		line("ok", "assembler", fmt.Sprintf("a profile uses %s and %s", tools.Assembler, tools.Disassembler))
	}
}

// release is set by scripts/binary, for a build that is given a VERSION.
var release string

// Version names this build, with its Go and its platform.
func Version() string {
	name := release
	if info, ok := debug.ReadBuildInfo(); ok {
		name = cmp.Or(name, info.Main.Version)
	}
	return fmt.Sprintf("%s, %s, %s/%s", cmp.Or(name, "(devel)"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

// trial does with files what the server would, and returns its first error.
func trial(ctx context.Context, files mesh.Files, mode run.Mode) (failure *event.Finding) {
	run.Run(ctx, run.Request{Name: "trial", Files: files, Mode: mode, Limits: run.ServerLimits}, run.Env{Isolation: run.Confined, TrustsHosts: true}, func(e event.Event) {
		if failure == nil && e.Finding != nil && e.Finding.Severity == event.Error {
			failure = e.Finding
		}
	})
	return failure
}
