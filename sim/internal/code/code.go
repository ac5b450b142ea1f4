// Package code turns the PTX of a module into kernels that a simulator can run, and keeps each translation for reuse.
package code

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"sync"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/ptx"
	"meshplayground/ptx/ptxtree"
	"meshplayground/sim/internal/memory"
	"meshplayground/sim/internal/source"
	"meshplayground/sim/internal/ubsan"
	"meshplayground/wasmhost"
	"meshplayground/wasmhost/lanes"
)

// Options are the same for all of a simulator's kernels.
type Options struct {
	// StackBytes is what a thread's stack has beyond its deepest chain of calls, if the kernel is recursive.
	StackBytes int
	// Logged code notes its accesses. Traced code notes its instructions too, as a debuggable module's does if it is Checked.
	Logged, Traced, Checked bool
	Tuning                  wasmhost.Tuning
	Words                   *device.Vocabulary
	CUDA                    bool
	// Source gives the text of a file of the project. It may be nil.
	Source func(file string) string
}

func (o Options) hints() wasmhost.Hints {
	return wasmhost.Hints{Shared: o.Words.Hints.StaticShared, Locals: o.Words.Hints.LargeLocals, Undefined: o.Words.Hints.Undefined}
}

// Module is a parsed module, with its globals at one address. The contexts that load it there share it.
type Module struct {
	device.Source
	Tree    *ptxtree.Module
	Globals *lanes.Globals

	options      Options
	declarations *lanes.Declarations
	// DebugInfo is empty if the module has none that can be read.
	DebugInfo func() *source.Info

	// Unchecked is the module from which to take a kernel that a check leaves out. borrowed is set in that one.
	Unchecked func() *Module
	borrowed  map[*ptxtree.Var]uint64

	mu      sync.Mutex
	kernels map[variant]func() (*Kernel, error)
}

// variant is all of a launch that a kernel's code depends on.
type variant struct {
	name        string
	shape       wasmhost.BlockShape
	sharedBytes int
}

// Kernel is a translated one.
type Kernel struct {
	*lanes.Program
	Module *Module
	// Code is nil until Compile.
	Code      *wasmhost.Code
	compiling sync.Mutex
	// TaskLoop is the line of a persistent kernel's loop over tasks, once a thread has reached its barrier.
	TaskLoop event.Place
	// NeedsCaller says that some of its logged accesses are in functions that are all a library's.
	NeedsCaller bool
}

// Parse reads a module, whose globals must have an Address.
func Parse(s device.Source, o Options) (*Module, error) {
	var has func(string) bool
	if o.CUDA && path.Ext(s.File) == ".ptx" {
		has = func(file string) bool { return o.Source != nil && o.Source(file) != "" }
	}
	tree, err := ptx.ParseForeign(s.PTX, s.File, has)
	if err != nil {
		return nil, err
	}
	m := &Module{Source: s, Tree: tree, options: o, kernels: map[variant]func() (*Kernel, error){}}
	m.Unchecked = sync.OnceValue(m.optimised)
	read := sync.OnceValues(func() (*source.Info, error) { return source.Read(tree, o.Source) })
	m.DebugInfo = func() *source.Info {
		if info, err := read(); err == nil {
			return info
		}
		return &source.Info{}
	}
	if s.Debuggable {
		info, err := read()
		if err != nil {
			return nil, event.Errorf(event.Compile, event.Place{File: s.File}, "%v", err)
		}
		m.declarations = info.Declarations()
		m.declarations.Subscripts = ubsan.Subscripts(tree)
	}
	m.Globals, err = wasmhost.Globals(tree, wasmhost.Options{Globals: s.Globals.Address, Declarations: m.declarations, CUDA: o.CUDA, Hints: o.hints()})
	return m, m.placed(err)
}

// placed gives the module's file to a finding that has none.
func (m *Module) placed(err error) error {
	if finding, ok := errors.AsType[*event.Finding](err); ok && finding.File == "" {
		finding.File = m.File
	}
	return err
}

// Entry returns the kernel of that name, or nil.
func (m *Module) Entry(name string) *ptxtree.Func {
	i := slices.IndexFunc(m.Tree.Funcs, func(f *ptxtree.Func) bool { return f.Name == name && f.Kernel && f.Defined })
	if i < 0 {
		return nil
	}
	return m.Tree.Funcs[i]
}

// Lower translates a kernel for blocks of a size. Several goroutines may call it.
func (m *Module) Lower(name string, threads device.Dim, sharedBytes int) (*Kernel, error) {
	v := variant{name: name, sharedBytes: sharedBytes}
	if threads[1] > 1 || threads[2] > 1 {
		v.shape = wasmhost.BlockShape{X: threads[0], Y: threads[1]}
	}
	m.mu.Lock()
	if m.kernels[v] == nil {
		m.kernels[v] = sync.OnceValues(func() (*Kernel, error) { return m.lower(v) })
	}
	kernel := m.kernels[v]
	m.mu.Unlock()
	return kernel()
}

const (
	// maxShared is the shared memory of a block on the largest GPUs.
	maxShared = 227 << 10
	// unoptimisedFrames is about how much larger a frame is at -O0.
	unoptimisedFrames = 8
)

func (m *Module) lower(v variant) (*Kernel, error) {
	entry, o := m.Entry(v.name), m.options
	if entry == nil {
		return nil, fmt.Errorf("%s has no kernel named %s", m.Name, v.name)
	}
	options := wasmhost.Options{
		Kernel: entry, Globals: m.Source.Globals.Address, Borrowed: m.borrowed, Shape: v.shape, DynamicSharedBytes: int64(v.sharedBytes), RecursionBytes: int64(o.StackBytes),
		Logged: o.Logged, Traced: o.Traced || o.Checked && m.Debuggable, Declarations: m.declarations, CUDA: o.CUDA, Hints: o.hints(),
	}
	if m.Debuggable {
		options.RecursionBytes, options.Promoted = options.RecursionBytes*unoptimisedFrames, !o.Traced
	}
	program, err := wasmhost.Lower(m.Tree, options)
	switch {
	case err != nil:
		return nil, m.placed(err)
	case program.LogRows > memory.LogRows:
		return nil, fmt.Errorf("%s would log %d rows at once", v.name, program.LogRows)
	case program.SharedBytes > maxShared && !program.Sanitized:
		// A sanitized program has wide gaps between its shared arrays.
		return nil, event.Errorf(event.Limit, event.Place{File: m.File}, "a %s needs %d bytes of shared memory, and no GPU has more than %d", o.Words.Block, program.SharedBytes, maxShared).
			WithHint("%s", o.Words.Hints.TooMuchShared)
	}
	needsCaller := slices.ContainsFunc(program.Regions, func(r lanes.Region) bool {
		return slices.ContainsFunc(r.Accesses, func(a lanes.Access) bool { return a.Place.NeedsCaller() })
	})
	return &Kernel{Program: program, Module: m, NeedsCaller: needsCaller}, nil
}

// Compile makes a kernel ready to run on a machine, unless it is. Several goroutines may call it.
func (k *Kernel) Compile(ctx context.Context, machine *wasmhost.Machine) (err error) {
	k.compiling.Lock()
	defer k.compiling.Unlock()
	if k.Code == nil {
		k.Code, err = machine.Load(ctx, k.Program, k.Module.options.Tuning)
	}
	return err
}

// Close frees the machine code of the module's kernels, none of which may run again.
func (m *Module) Close() (err error) {
	for _, lowered := range m.kernels {
		if k, _ := lowered(); k != nil && k.Code != nil {
			err, k.Code = errors.Join(err, k.Code.Close()), nil
		}
	}
	return err
}

// StacksBytes is the size of a warp's stacks, with their shadows.
func (k *Kernel) StacksBytes() int64 {
	if k.Sanitized {
		return 2 * lanes.Width * k.StackBytes
	}
	return lanes.Width * k.StackBytes
}
