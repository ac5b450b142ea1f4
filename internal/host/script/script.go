// Package script runs a host script, which is Starlark: a mesh's against its host, or a CUDA program's against CUDA's runtime.
// Compile finds what can be found before anything is built. Run gives the script's output
// to an Env, and stops at the first error. A script reaches nothing outside its project.
package script

import (
	"context"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"meshplayground/internal/event"
	"meshplayground/internal/host"
	"meshplayground/internal/mesh"
)

// Env is what a run gives a script. An error from a function ends the script.
type Env struct {
	Seed uint64
	Args map[string]string
	// Defines are the compiler's macros, each NAME or NAME=VALUE.
	Defines []string
	// Print takes one line, without its newline.
	Print func(line string) error
	// Expect takes the outcome of each expect, and its finding unless it held.
	Expect func(event.Checked, *event.Finding) error
	Plot   func(*event.Plot) error
	Image  func(Image) error
	// WriteFile takes a file that is a header and then data, and must keep neither.
	WriteFile func(name string, header, data []byte) error
	// Warn takes a finding that does not end the script.
	Warn func(*event.Finding) error
	// Main is set if a CUDA program has a main function, and runs that. take gets each line of its standard output, and returns what is left to show.
	Main func(stdin []byte, take func(line string) string) error
	// Tick, if set, is called every so many steps of the interpreter. It stops the script by ending the context.
	Tick func()
	// Fits, if set, is asked before a repetition such as [0] * n makes so many bytes.
	Fits func(bytes float64) error
	// Finish, if set, is called at the script's end, while its globals still take their memory.
	Finish func() error
	// Locate, if set, is given a function that says where the script is during one of its calls.
	Locate func(func() event.Place)
	// Wrong, if set, hears of each value of a failed expect that can be traced to memory.
	Wrong func(event.WrongValue)
}

// Script is a compiled host script. It may be run any number of times.
type Script struct {
	files mesh.Files
	name  string
	// mesh is nil if the script is a CUDA program's.
	mesh *mesh.Mesh
	// modules holds the script and all that it loads, by file name.
	modules map[string]*starlark.Program
	// receivers say what becomes of each call's result, so that a buffer can be named after its variable.
	receivers receivers
	// additions are the places of +=.
	additions []event.Place
	cases     []Case
}

var dialect = &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true, Recursion: true}

// Compile parses and resolves a mesh's script and the files that it loads.
// Its error is an *event.Finding. A mesh without a script gets the default one.
func Compile(m *mesh.Mesh) (*Script, error) {
	s := &Script{files: m.Files, name: m.Script, mesh: m, modules: map[string]*starlark.Program{}}
	if m.Script != "" {
		if err := s.compile([]string{m.Script}); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// compile compiles the last of a chain of files, each of which loads the next.
func (s *Script) compile(chain []string) error {
	name := chain[len(chain)-1]
	if problem := s.files.CheckText(name); problem != nil {
		problem.Kind = event.Script
		return problem
	}
	file, err := dialect.Parse(name, s.files.Text(name), 0)
	if err != nil {
		return s.compileFinding(name, err)
	}
	if s.mesh == nil {
		s.receivers.note(file)
	}
	s.noteAdditions(file)
	wrapComparisons(file)
	guardRepeats(file)
	noteOperands(file)
	module, err := starlark.FileProgram(file, s.isPredeclared)
	if err != nil {
		return s.compileFinding(name, err)
	}
	if err := s.readCases(file); err != nil {
		return err
	}
	s.modules[name] = module
	for i := range module.NumLoads() {
		written, position := module.Load(i)
		switch loaded, problem := s.locate(written, name); {
		case problem != nil:
			problem.Place = place(position)
			return problem
		case path.Ext(loaded) != ".star":
			return event.Errorf(event.Script, place(position), "load takes a .star file, not %q", written).
				WithHint("read_file reads data")
		case slices.Contains(chain, loaded):
			return event.Errorf(event.Script, place(position), "files load each other: %s -> %s", strings.Join(chain, " -> "), loaded).
				WithHint("move what they share into a file of its own")
		case s.modules[loaded] == nil:
			if err := s.compile(append(chain, loaded)); err != nil {
				return err
			}
		}
	}
	return nil
}

// locate finds the file that a script means: beside that script, or else at the project's root.
func (s *Script) locate(written, from string) (string, *event.Finding) {
	beside := path.Join(path.Dir(from), written)
	if path.IsAbs(written) || strings.HasPrefix(beside, "../") {
		return "", mistake("%.80q is outside the %s", written, s.owner()).
			WithHint("a script sees only its %[1]s's files; copy the file into the %[1]s", s.owner())
	}
	for _, name := range []string{beside, path.Clean(written)} {
		if _, ok := s.files[name]; ok {
			return name, nil
		}
	}
	f := mistake("the %s has no file %.80q", s.owner(), written).
		WithHint("hidden files, tests/, links that lead outside and files that do not fit --max-source-bytes are not part of a %s", s.owner())
	if nearest, slip := mesh.Nearest(written, s.files.Names()); slip {
		f.Hint = fmt.Sprintf("did you mean %q?", nearest)
	}
	return "", f
}

// owner is what the script belongs to.
func (s *Script) owner() string {
	if s.mesh == nil {
		return "program"
	}
	return "mesh"
}

// run is the state of one call of Run.
type run struct {
	*Script
	ctx    context.Context
	env    Env
	thread *starlark.Thread
	// A mesh has a host, and a CUDA program a GPU.
	host *host.Host
	gpu  *gpu

	predeclared starlark.StringDict
	loaded      map[string]starlark.StringDict
	programs    map[*host.Program]*program
	random      generator
	readings    readings
	// noted has the notes that have been sent.
	noted map[string]bool
}

// Run runs a mesh's script to its end. Its error is an *event.Finding with the script's line, unless
// the host or env failed with another error. When ctx ends, Run returns its cause.
func (s *Script) Run(ctx context.Context, h *host.Host, env Env) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if s.name == "" {
		return runDefault(s.mesh, h, env)
	}
	r := &run{Script: s, ctx: ctx, env: env, host: h, programs: map[*host.Program]*program{}}
	return r.play()
}

func (r *run) play() error {
	if err := r.checkChosenCase(); err != nil {
		return err
	}
	s, ctx, env := r.Script, r.ctx, r.env
	r.random, r.loaded = generator(env.Seed), map[string]starlark.StringDict{}
	r.predeclared = r.predeclare()
	r.predeclared[operandName] = starlark.NewBuiltin(operandName, r.readings.noteOperand)
	r.thread = &starlark.Thread{Name: s.name, Load: r.load, OnMaxSteps: r.tick}
	checkDepth(r.thread)
	if env.Locate != nil {
		env.Locate(r.caller)
	}
	stop := context.AfterFunc(ctx, func() { r.thread.Cancel(cancelReason) })
	defer stop()
	globals, err := s.modules[s.name].Init(r.thread, r.predeclared)
	if err != nil {
		return r.explain(err)
	}
	if env.Finish != nil {
		err = env.Finish()
		runtime.KeepAlive(globals)
		runtime.KeepAlive(r)
	}
	return err
}

// caller is the line that has called the built-in function now running.
func (r *run) caller() event.Place {
	for depth := range r.thread.CallStackDepth() {
		if at := place(r.thread.CallFrame(depth).Pos); at.Line > 0 {
			return at
		}
	}
	return event.Place{}
}

func (r *run) tick(thread *starlark.Thread) {
	if r.env.Tick != nil {
		r.env.Tick()
	}
	if r.ctx.Err() != nil {
		thread.Cancel(cancelReason)
	}
	checkDepth(thread)
}

// checkDepth stops a runaway recursion long before Starlark would, at far less cost.
func checkDepth(thread *starlark.Thread) {
	const stepsBetweenChecks = 1000
	if thread.CallStackDepth() > maxDepth {
		thread.Cancel(tooDeep)
	}
	thread.SetMaxExecutionSteps(thread.ExecutionSteps() + stepsBetweenChecks)
}

// load runs a module once. Its values are not frozen, since only one thread sees them.
func (r *run) load(thread *starlark.Thread, written string) (starlark.StringDict, error) {
	name, problem := r.locate(written, thread.CallFrame(0).Pos.Filename())
	if problem != nil {
		return nil, problem
	}
	if globals, ok := r.loaded[name]; ok {
		return globals, nil
	}
	globals, err := r.modules[name].Init(thread, r.predeclared)
	r.loaded[name] = globals
	return globals, err
}
