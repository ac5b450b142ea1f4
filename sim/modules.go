package sim

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"meshplayground/internal/device"
	"meshplayground/ptx/ptxtree"
	"meshplayground/sim/internal/code"
	"meshplayground/sim/internal/sched"
	"meshplayground/wasmhost/lanes"
)

type moduleKey struct {
	name    string
	ptx     string
	globals uint64
}

// translation is a module's code, which the contexts that load it share.
type translation struct {
	key   moduleKey
	parse func() (*code.Module, error)
	loads int
}

// module is a device.Module.
type module struct {
	*code.Module
	from    *translation
	context int
	limits  *device.Properties
}

// inParallel returns the error of the lowest index, so that it does not depend on timing.
func inParallel(n int, do func(int) error) error {
	errs := make([]error, n)
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { errs[i] = do(i) })
	}
	group.Wait()
	return cmp.Or(errs...)
}

func (s *simulator) Load(_ context.Context, sources ...device.Source) (modules []device.Module, err error) {
	translations := make([]*translation, len(sources))
	for i, source := range sources {
		if source.Globals.Address == 0 {
			if source.Globals.Address, err = s.memory.ChooseAddress(source.Globals.Context); err != nil {
				return nil, err
			}
		}
		key := moduleKey{source.Name, string(source.PTX), source.Globals.Address}
		if s.modules[key] == nil {
			s.modules[key] = &translation{key: key, parse: sync.OnceValues(func() (*code.Module, error) { return code.Parse(source, s.options.forCode()) })}
		}
		translations[i] = s.modules[key]
		translations[i].loads++
	}
	parsed := make([]*code.Module, len(sources))
	err = inParallel(len(sources), func(i int) (err error) {
		parsed[i], err = translations[i].parse()
		return err
	})
	for i := 0; err == nil && i < len(parsed); i++ {
		m := &module{parsed[i], translations[i], sources[i].Globals.Context, &s.options.Properties}
		if err = s.allocateGlobals(m); err == nil {
			modules = append(modules, m)
		}
	}
	if err != nil {
		s.abandon(modules, translations[len(modules):])
		return nil, err
	}
	return modules, nil
}

func (s *simulator) allocateGlobals(m *module) error {
	a, err := s.memory.Allocate(device.Allocation{
		Bytes: m.Globals.Bytes, Placement: device.Placement{Context: m.context, Address: m.Source.Globals.Address},
		Label: device.Label{Name: "the global variables", Owner: m.Name, Hint: "check the index into the global array"},
	}, m.Globals.Variables)
	if err != nil {
		return err
	}
	for _, g := range m.Globals.Values {
		copy(s.memory.Bytes(a.Extent)[g.Offset:], g.Init)
	}
	return nil
}

func (m *module) Kernels() []string { return m.Tree.Kernels() }

// usualRegisters stands for a count that only NVIDIA's assembler knows. It is the most at which registers limit no occupancy.
const usualRegisters = 32

func (m *module) Resources(name string) (device.Resources, error) {
	kernel, err := m.Lower(name, device.Row(1), 0)
	if err != nil {
		return device.Resources{}, err
	}
	r := device.Resources{SharedBytes: int(kernel.DeclaredSharedBytes), Registers: usualRegisters}
	for _, v := range m.Entry(name).Vars {
		if v.Space == ptxtree.Local {
			r.LocalBytes += int(v.Size)
		}
	}
	return r, nil
}

func (m *module) Kernel(name string) (device.Signature, bool) {
	entry := m.Entry(name)
	if entry == nil {
		return device.Signature{}, false
	}
	return device.SignatureOf(entry), true
}

func (m *module) Global(name string) (device.Range, bool) {
	i := slices.IndexFunc(m.Globals.Variables, func(v *lanes.Variable) bool { return v.Name == name })
	if i < 0 {
		return device.Range{}, false
	}
	return device.Range{Address: m.Globals.Variables[i].Pointer, Bytes: m.Globals.Variables[i].Bytes}, true
}

func (m *module) Variables() (variables []device.Variable, _ error) {
	for i, v := range m.Globals.Variables {
		if !v.Constant {
			variables = append(variables, device.Variable{Range: device.Range{Address: v.Pointer, Bytes: v.Bytes}, Initial: m.Globals.Values[i].Init})
		}
	}
	return variables, nil
}

func (m *module) Occupancy(name string, threads, sharedBytes int) (int, error) {
	r, err := m.Resources(name)
	warps := max(1, (threads+lanes.Width-1)/lanes.Width)
	return min(m.limits.BlocksPerSM, m.limits.ThreadsPerSM/(warps*lanes.Width), m.limits.SharedPerSM/max(1, r.SharedBytes+sharedBytes)), err
}

func (s *simulator) Prepare(ctx context.Context, asked ...device.Grid) (ids []device.GridID, err error) {
	grids := make([]*sched.Grid, len(asked))
	err = inParallel(len(asked), func(i int) (err error) {
		g, m := asked[i], asked[i].Module.(*module)
		grids[i] = &sched.Grid{Grid: g, Context: m.context}
		if signature, _ := m.Kernel(g.Kernel); !signature.Takes(g.Args) {
			return fmt.Errorf("the arguments do not fit the parameters of %s", g.Kernel)
		}
		from := m.Module
		if c := s.options.Check; c != nil && c.Skips != nil && c.Skips(g.Name) {
			from = from.Unchecked()
		}
		grids[i].Code, err = from.Lower(g.Kernel, g.Threads, g.SharedBytes)
		return err
	})
	if err == nil {
		err = s.sched.Add(grids)
	}
	if err == nil {
		err = inParallel(len(grids), func(i int) error { return grids[i].Code.Compile(ctx, s.memory.Machine) })
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	for _, g := range grids {
		ids = append(ids, g.ID)
	}
	return ids, err
}
