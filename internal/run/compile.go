package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"meshplayground/internal/clang"
	"meshplayground/internal/event"
	"meshplayground/internal/host/backend"
	"meshplayground/internal/host/deploy"
	"meshplayground/internal/host/native"
	"meshplayground/internal/host/script"
	"meshplayground/internal/mesh"
	"meshplayground/internal/run/internal/stream"
)

// fittingNodes is what nodes = "fit" means in a simulator. A GPU decides when it is opened.
const fittingNodes = 4

// compiled is a mesh that is ready for a back end.
type compiled struct {
	// cuda is set for a CUDA program, which has no mesh.
	cuda   *compiledCUDA
	mesh   *mesh.Mesh
	script *script.Script
	// programs has the mesh's Images: its programs in slot order, and then its upgrades.
	programs []backend.Program
	open     deploy.Opener
	// unoptimised is the build for a check's last pass.
	unoptimised unoptimised
}

// files are the request's, decoded.
func (c *compiled) files() mesh.Files {
	if c.cuda != nil {
		return c.cuda.Files
	}
	return c.mesh.Files
}

// compileFor is the one place that knows which back end a run is on.
func compileFor(ctx context.Context, req Request, env Env, m *mesh.Mesh) (_ []clang.Result, libraries [][]byte, _ deploy.Opener, _ error) {
	options := compileOptions(req, env)
	switch req.On {
	case "", Wasm:
		results, err := compilePTX(ctx, req, m, options)
		return results, nil, deploy.Simulate, err
	case GPU:
		results, err := compilePTX(ctx, req, m, options)
		return results, nil, deploy.OnCard(env.gpu), err
	case Native:
		if err := native.Available(); err != nil {
			return nil, nil, nil, err
		}
		built, err := clang.CompileNative(ctx, m.Files, m.Images(), options, native.Runner)
		if err != nil {
			return nil, nil, nil, err
		}
		return built.Results, built.Libraries, native.Opener(built.Runner), nil
	}
	return nil, nil, nil, event.Errorf(event.Usage, event.Place{}, "there is no back end named %q", req.On)
}

func compilePTX(ctx context.Context, req Request, m *mesh.Mesh, options clang.Options) ([]clang.Result, error) {
	if req.Modules == nil {
		return clang.Compile(ctx, m.Files, m.Images(), options)
	}
	results := make([]clang.Result, len(m.Images()))
	for i, program := range m.Images() {
		results[i].PTX = req.Modules[program.Name]
		if results[i].PTX == nil {
			return nil, fmt.Errorf("the request has no module for %q", program.Name)
		}
	}
	return results, nil
}

func compileOptions(req Request, env Env) clang.Options {
	return clang.Options{
		Launcher:    env.launcher,
		Level:       req.Level,
		Settings:    req.Settings,
		Callers:     req.PTX || req.Diagnoses(),
		Timeout:     req.Limits.CompileTimeout,
		PTXBytes:    req.Limits.PTXBytes,
		MemoryBytes: req.Limits.CompileMemory,
	}
}

// compile checks the manifests, and compiles the script and the programs.
func compile(ctx context.Context, req Request, env Env, s *stream.Stream) (*compiled, error) {
	if req.Prebuilt != "" {
		return readPrebuilt(ctx, req, env, s)
	}
	m, cuda, findings := mesh.Load(req.Files, req.Name, req.Settings, req.Limits.Sources())
	if check := req.AsCheck(); cuda != nil && check != nil && check.Strict {
		// A learner may have added a main to try the kernels. If it took the script's place, it would pass by doing nothing.
		findings = cuda.LetScriptHost(findings)
	}
	if req.Modules != nil {
		findings = slices.DeleteFunc(findings, func(f *event.Finding) bool { return f.Severity != event.Error })
	}
	if err := s.ReportAll(findings); err != nil {
		return nil, err
	}
	if cuda != nil {
		return compileCUDA(ctx, req, env, cuda, s)
	}
	// The mesh's files are the request's, decoded.
	s.Files = m.Files

	// A script that does not parse is reported together with the compiler's errors.
	hostScript, scriptErr := script.Compile(m)
	waitForUnoptimised := compileUnoptimised(req, slices.ContainsFunc(m.Images(), isC), func(req Request) (modules [][]byte, _ []*event.Finding, _ error) {
		results, err := compilePTX(ctx, req, m, compileOptions(req, env))
		for _, result := range results {
			modules = append(modules, result.PTX)
		}
		return modules, distinct(results), err
	})
	results, libraries, open, err := compileFor(ctx, req, env, m)
	second := waitForUnoptimised()
	if err != nil {
		return nil, err
	}
	findings = distinct(results)
	if req.Diagnoses() && scriptErr == nil {
		findings = append(findings, hostScript.Lint()...)
	}
	err = s.ReportAll(findings)
	if err := cmp.Or(scriptErr, err); err != nil {
		return nil, err
	}

	built := &compiled{mesh: m, script: hostScript, open: open, unoptimised: second}
	if second.failure != nil {
		s.SendFinding(second.failure)
	}
	for i, program := range m.Images() {
		if req.On != GPU {
			program.Nodes = cmp.Or(program.Nodes, fittingNodes)
		}
		code := backend.Program{File: program.Main, PTX: results[i].PTX, Debuggable: req.Level == clang.Debuggable && isC(program)}
		if libraries != nil {
			code.Library = libraries[i]
		}
		built.programs = append(built.programs, code.As(program))
		if !req.Diagnoses() {
			s.Send(event.Event{Build: req.buildEvent(program.Name, i, results[i].PTX, second)})
		}
	}
	return built, nil
}

func (r Request) buildEvent(name string, slot int, ptx []byte, second unoptimised) *event.Build {
	build := &event.Build{Program: name, Slot: slot, PTXBytes: len(ptx)}
	if r.PTX {
		build.PTX = string(ptx)
	}
	if r.buildsOnly() && second.modules != nil {
		build.Unoptimised = string(second.modules[slot])
	}
	return build
}

// distinct gathers the compiler's findings. A header that several programs include is reported once.
func distinct(results []clang.Result) []*event.Finding {
	var findings []*event.Finding
	seen := map[string]bool{}
	for _, result := range results {
		for _, finding := range result.Findings {
			if key := fmt.Sprint(finding.Place, finding.Column, finding.Message); !seen[key] {
				seen[key] = true
				findings = append(findings, finding)
			}
		}
	}
	return findings
}
