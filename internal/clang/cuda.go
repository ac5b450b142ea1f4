package clang

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
)

// Goal says how much of a CUDA program to compile.
type Goal int

// The goals.
const (
	// Whole is the modules and, if there is a main, the executable.
	Whole Goal = iota
	// ModulesOnly leaves out the host.
	ModulesOnly
	// Errors reads each source once, and does not link. The device's side has nearly all of a .cu file's errors.
	Errors
)

// CUDAResult is what came of a CUDA program. If a finding is an error, it has nothing else.
type CUDAResult struct {
	// Modules has the PTX of each .cu and .ptx file.
	Modules    map[string][]byte
	Executable []byte
	Findings   []*event.Finding
}

// CompileCUDA compiles the device's and the host's side of each source at the same time. Its errors are Compile's.
func CompileCUDA(ctx context.Context, program *mesh.CUDA, goal Goal, options Options) (CUDAResult, error) {
	result := CUDAResult{Modules: map[string][]byte{}}
	for _, name := range program.PTX {
		result.Modules[name] = program.Files[name]
		if options.PTXBytes > 0 && int64(len(program.Files[name])) > options.PTXBytes {
			return CUDAResult{}, tooMuchPTX(Unit{Program: name, Main: name}, options)
		}
	}
	units := cudaUnits(program, goal, options.Level)
	if len(units) == 0 {
		return result, nil
	}
	if runtime.GOOS != "linux" && program.Main != "" {
		return CUDAResult{}, event.Machinef("a CUDA program with a main function needs Linux").
			WithHint("run it on a server with --server URL, or in the playground's container")
	}
	if err := checkNames(program.Files); err != nil {
		return CUDAResult{}, err
	}
	outputs, err := options.launch(ctx, program.Files, units)
	if err != nil {
		return CUDAResult{}, err
	}
	result.interpret(program, units, outputs)
	if slices.ContainsFunc(result.Findings, isError) {
		return CUDAResult{Findings: result.Findings}, nil
	}
	return result, nil
}

// cudaUnits puts the host's side first, since the link waits for it.
func cudaUnits(program *mesh.CUDA, goal Goal, level Level) (units []Unit) {
	settings := program.Settings
	// The arguments must not cause a new launch.
	settings.Args = nil
	vectors := goal != Errors && mayCopyVectors(program.Files)
	add := func(step Step, name string) {
		optimised := step == DeviceStep && level == Optimised
		units = append(units, Unit{Step: step, Program: name, Dir: ".", Main: name, Settings: settings, Callers: optimised, Vectors: optimised && vectors})
	}
	links := goal == Whole && program.Main != ""
	for _, name := range program.Sources {
		if links || goal == Errors && !mesh.IsCUDASource(name) {
			add(HostStep, name)
		}
	}
	for _, name := range program.Sources {
		if mesh.IsCUDASource(name) {
			add(DeviceStep, name)
		}
	}
	if links {
		add(LinkStep, program.Main)
	}
	return units
}

func (r *CUDAResult) interpret(program *mesh.CUDA, units []Unit, outputs []Output) {
	var linked *Output
	for i, u := range units {
		if u.Step == LinkStep {
			linked = &outputs[i]
			continue
		}
		j := cudaJob{job{files: program.Files, program: &mesh.Program{Name: u.Main, Dir: ".", Main: u.Main}}}
		rest, dumps := cutDumps(outputs[i].Messages)
		r.Findings = append(r.Findings, j.findings(withoutSource(rest), outputs[i])...)
		if u.Step == DeviceStep && !outputs[i].Failed {
			r.Modules[u.Main] = moveLocsToUser(tidyFileNames(noteCallers(outputs[i].Code, dumps)))
		}
	}
	if !slices.ContainsFunc(r.Findings, isError) {
		r.Findings = append(r.Findings, unresolvedOnDevice(program, r.Modules)...)
		r.Findings = append(r.Findings, tooManyConstants(program, r.Modules)...)
	}
	if linked != nil && !slices.ContainsFunc(r.Findings, isError) {
		r.Executable = linked.Code
		if linked.Failed {
			r.Findings = append(r.Findings, explainLink(program, string(linked.Messages))...)
		}
	}
	r.Findings = essential(r.Findings)
}

// essential says each thing once, though two sides and several sources have said it. What the machine or
// the playground lacks is said alone, since the other errors may only follow from it.
func essential(findings []*event.Finding) []*event.Finding {
	for _, kind := range []event.Kind{event.Machine, event.Unsupported} {
		if slices.ContainsFunc(findings, func(f *event.Finding) bool { return f.Kind == kind }) {
			findings = slices.DeleteFunc(findings, func(f *event.Finding) bool { return f.Kind != kind })
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(findings, func(f *event.Finding) bool {
		key := fmt.Sprint(f.Place, f.Column, f.Message)
		if f.Kind != event.Compile {
			// The uses of one feature have one hint.
			key = f.Hint
		}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

func isError(f *event.Finding) bool { return f.Severity == event.Error }
