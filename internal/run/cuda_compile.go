package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"meshplayground/internal/clang"
	"meshplayground/internal/cuda/process"
	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/internal/host/script"
	"meshplayground/internal/mesh"
	"meshplayground/internal/run/internal/stream"
)

// compiledCUDA is a CUDA program that is ready for a device.
type compiledCUDA struct {
	*mesh.CUDA
	// modules has one for each .cu and .ptx file, whose name is its Name and its File.
	modules []device.Source
	// executable is the host's, or nil if a script is the host. In place of a fat binary, it registers each module's name.
	executable []byte
	// lines has what has been read of that, for all schedules.
	lines *process.Executable
	// prebuilt takes the place of the modules and the executable if nvcc has built them. It runs on the libraries.
	prebuilt  *process.Prebuilt
	libraries [][]byte
}

// compileCUDA is the rest of compile, for a CUDA program.
func compileCUDA(ctx context.Context, req Request, env Env, program *mesh.CUDA, s *stream.Stream) (*compiled, error) {
	s.Files = program.Files
	goal := clang.Whole
	switch {
	case req.On == Native:
		return nil, event.Errorf(event.Usage, event.Place{}, "--on native cannot run a CUDA program").WithHint("leave the flag out, or use --on gpu")
	case program.Script == "" && req.AsCheck() != nil && req.AsCheck().Strict && program.Files[mesh.ScriptName] != nil:
		// Such a main would pass a grading by doing nothing.
		return nil, event.Errorf(event.Lesson, event.Place{File: program.Main}, "this answer has a main function, so %s cannot test it", mesh.ScriptName).
			WithHint("delete main: in this exercise, the script is the host")
	case program.Main != "" && env.hostRefusal != nil:
		refusal := *env.hostRefusal
		refusal.File = program.Main
		if program.Script != "" {
			// The kind keeps a grading from counting this against the answer.
			refusal.Kind = event.Machine
			refusal.Hint = "this is no fault of your code, and programs that are only kernels still run here; " +
				"to test this one, download it, and give it to playground check on a Linux machine"
		}
		return nil, &refusal
	case req.Diagnoses():
		goal = clang.Errors
	case env.wantsOnlyPTX:
		goal = clang.ModulesOnly
	default:
		if err := program.CheckHost(); err != nil {
			return nil, err
		}
	}
	hostScript, scriptErr := compileCUDAScript(program)
	waitForUnoptimised := compileUnoptimised(req, slices.ContainsFunc(program.Sources, mesh.IsCUDASource), func(req Request) ([][]byte, []*event.Finding, error) {
		result, err := compileCUDAFor(ctx, req, env, program, clang.ModulesOnly)
		var modules [][]byte
		for _, name := range moduleNames(program) {
			modules = append(modules, result.Modules[name])
		}
		return modules, result.Findings, err
	})
	result, err := compileCUDAFor(ctx, req, env, program, goal)
	second := waitForUnoptimised()
	if err != nil {
		return nil, err
	}
	if req.Diagnoses() && hostScript != nil {
		result.Findings = append(result.Findings, hostScript.Lint()...)
	}
	err = s.ReportAll(result.Findings)
	if err := cmp.Or(scriptErr, err); err != nil {
		return nil, err
	}
	if second.failure != nil {
		s.SendFinding(second.failure)
	}

	built := &compiled{cuda: &compiledCUDA{CUDA: program, executable: result.Executable, lines: process.ReadExecutable(result.Executable, program.Files)}, script: hostScript, unoptimised: second}
	for _, name := range moduleNames(program) {
		built.cuda.modules = append(built.cuda.modules, device.Source{
			Name: name, File: name, PTX: result.Modules[name], Debuggable: req.Level == clang.Debuggable && mesh.IsCUDASource(name),
		})
	}
	if !req.Diagnoses() {
		sendCUDABuilds(req, built, s)
	}
	return built, nil
}

func compileCUDAScript(program *mesh.CUDA) (*script.Script, error) {
	if program.Script == "" {
		return nil, nil
	}
	return script.CompileCUDA(program)
}

func moduleNames(program *mesh.CUDA) []string {
	return append(slices.DeleteFunc(slices.Clone(program.Sources), func(name string) bool { return !mesh.IsCUDASource(name) }), program.PTX...)
}

// compileCUDAFor has clang do the work, unless a server has done it for its worker.
func compileCUDAFor(ctx context.Context, req Request, env Env, program *mesh.CUDA, goal clang.Goal) (clang.CUDAResult, error) {
	if req.Modules == nil {
		return clang.CompileCUDA(ctx, program, goal, compileOptions(req, env))
	}
	for _, name := range moduleNames(program) {
		if req.Modules[name] == nil {
			return clang.CUDAResult{}, fmt.Errorf("the request has no module for %q", name)
		}
	}
	if program.Main != "" && req.Executable == nil {
		return clang.CUDAResult{}, errors.New("the request has no executable")
	}
	return clang.CUDAResult{Modules: req.Modules, Executable: req.Executable}, nil
}

// sendCUDABuilds sends an event for each module. A program with none gets an empty one, since the first also says that the run has begun.
func sendCUDABuilds(req Request, built *compiled, s *stream.Stream) {
	modules := built.cuda.modules
	if len(modules) == 0 {
		modules = []device.Source{{Name: built.cuda.Main}}
	}
	for i, module := range modules {
		build := req.buildEvent(module.Name, i, module.PTX, built.unoptimised)
		if req.buildsOnly() && i == 0 {
			build.Executable = built.cuda.executable
		}
		s.Send(event.Event{Build: build})
	}
}

// withUnoptimised returns the program with those modules in place of its own.
func (c compiledCUDA) withUnoptimised(modules [][]byte) *compiledCUDA {
	c.modules = slices.Clone(c.modules)
	for i, module := range modules {
		c.modules[i].PTX, c.modules[i].Debuggable = module, mesh.IsCUDASource(c.modules[i].File)
	}
	return &c
}
