package script

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"meshplayground/internal/event"
	"meshplayground/internal/host"
	"meshplayground/internal/mesh"
	"meshplayground/internal/mesh/abi"
)

// program is the script's handle on one program of one system.
type program struct {
	run  *run
	host *host.Program
	spec *mesh.Program
	// attributes has the methods already bound, so that a call allocates nothing for them.
	attributes starlark.StringDict
}

func (p *program) Type() string          { return "program" }
func (p *program) Freeze()               {}
func (p *program) Truth() starlark.Bool  { return true }
func (p *program) Hash() (uint32, error) { return uint32(p.host.System()*abi.Slots + p.spec.Slot), nil }
func (p *program) AttrNames() []string   { return slices.Sorted(maps.Keys(p.attributes)) }

func (p *program) Attr(name string) (starlark.Value, error) { return p.attributes[name], nil }

func (p *program) String() string {
	if system := p.host.System(); system != 0 {
		return fmt.Sprintf("program(%q, system=%d)", p.spec.Name, system)
	}
	return fmt.Sprintf("program(%q)", p.spec.Name)
}

func (r *run) program(c call) (starlark.Value, error) {
	var name string
	var systemValue starlark.Value = zero
	if err := c.unpack("name", &name, "system?", &systemValue); err != nil {
		return nil, err
	}
	if r.mesh.Program(name) == nil {
		return nil, unknown("the mesh", "program", name, r.mesh.Names())
	}
	system, err := integer("system", systemValue, 0, int64(r.mesh.Systems-1))
	if err != nil {
		return nil, err
	}
	handle := r.host.Program(name, int(system))
	if r.programs[handle] == nil {
		r.programs[handle] = r.newProgram(handle, handle.Spec())
	}
	return r.programs[handle], nil
}

func (r *run) newProgram(handle *host.Program, spec *mesh.Program) *program {
	p := &program{run: r, host: handle, spec: spec, attributes: starlark.StringDict{
		"name":    starlark.String(spec.Name),
		"slot":    starlark.MakeInt(spec.Slot),
		"nodes":   starlark.MakeInt(spec.Nodes),
		"warps":   starlark.MakeInt(spec.Warps),
		"threads": starlark.MakeInt(spec.Warps * abi.WarpThreads),
	}}
	for name, f := range map[string]function{
		"call": p.call, "publish": p.publish, "wait": p.wait, "request": p.request,
		"input": p.input, "push": p.push, "pop": p.pop,
		"read": p.read, "write": p.write, "field": p.field, "counter": p.counter,
		"read_scratch": p.readScratch, "write_scratch": p.writeScratch,
		"start": action(handle.Start), "stop": action(handle.Stop), "started": p.started,
		"halt": action(handle.Halt), "launch": action(handle.Launch), "unload": action(handle.Unload),
		"upgrade": p.upgrade, "rollback": action(p.rollback), "reset": action(handle.Reset),
	} {
		p.attributes[name] = builtin(name, f)
	}
	return p
}

// unknown says that an owner has no thing of that name, and what it has.
func unknown(owner, thing, name string, known []string) *event.Finding {
	f := mistake("%s has no %s named %.40q", owner, thing, name)
	switch nearest, slip := mesh.Nearest(name, known); {
	case slip:
		return f.WithHint("did you mean %q?", nearest)
	case len(known) == 0:
		return f.WithHint("name it under %ss in %s", thing, mesh.ManifestName)
	}
	return f.WithHint("it has %s", shorten(strings.Join(known, ", "), maxMessageBytes))
}

func action(do func() error) function {
	return func(c call) (starlark.Value, error) {
		if err := c.unpack(); err != nil {
			return nil, err
		}
		return starlark.None, outside(do())
	}
}

func word(n uint32, err error) (starlark.Value, error) {
	return starlark.MakeUint64(uint64(n)), outside(err)
}

func truth(b bool, err error) (starlark.Value, error) { return starlark.Bool(b), outside(err) }

func ticketArguments(c call) (op, arg uint32, err error) {
	values, err := c.take("op?", "arg?")
	wideOp, wideArg := int64(abi.OpTask), int64(0)
	if err == nil && values[0] != nil {
		wideOp, err = integer("op", values[0], 0, math.MaxUint32)
	}
	if err == nil && values[1] != nil {
		wideArg, err = integer("arg", values[1], -math.MaxUint32, math.MaxUint32)
	}
	return uint32(wideOp), uint32(wideArg), err
}

func (p *program) publish(c call) (starlark.Value, error) {
	op, arg, err := ticketArguments(c)
	if err != nil {
		return nil, err
	}
	return word(p.host.Publish(op, arg))
}

func (p *program) call(c call) (starlark.Value, error) {
	op, arg, err := ticketArguments(c)
	if err != nil {
		return nil, err
	}
	ticket, err := p.host.Publish(op, arg)
	if err != nil {
		return nil, outside(err)
	}
	return p.result(ticket)
}

func (p *program) result(ticket uint32) (starlark.Value, error) {
	value, err := p.host.Wait(ticket)
	p.run.noteWord(p.host.ResultOrigin(ticket), value)
	return word(value, err)
}

func (p *program) wait(c call) (starlark.Value, error) {
	values, err := c.take("t")
	if err != nil {
		return nil, err
	}
	ticket, err := integer("the ticket", values[0], 0, math.MaxUint32)
	if err != nil {
		return nil, err
	}
	return p.result(uint32(ticket))
}

func dataArgument(c call) ([]byte, error) {
	var value starlark.Value
	if err := c.unpack("data", &value); err != nil {
		return nil, err
	}
	data, ok := textOf(value)
	if !ok {
		return nil, mistake("data must be a string or bytes, and is %s", brief(value)).
			WithHint("bytes([1, 2, 3]) makes bytes of numbers")
	}
	return []byte(data), nil
}

func (p *program) request(c call) (starlark.Value, error) {
	data, err := dataArgument(c)
	if err != nil {
		return nil, err
	}
	response, responded, err := p.host.Request(data)
	if !responded {
		return starlark.None, outside(err)
	}
	p.run.noteRead(p.host.ViewOrigin(p.spec.Response.Offset), typeU8, response, nil)
	return starlark.String(response), outside(err)
}

func (p *program) input(c call) (starlark.Value, error) {
	data, err := dataArgument(c)
	if err != nil {
		return nil, err
	}
	return truth(p.host.Input(data))
}

func (p *program) push(c call) (starlark.Value, error) {
	var value starlark.Value
	if err := c.unpack("words", &value); err != nil {
		return nil, err
	}
	items, err := sequence("words", value)
	if err != nil {
		return nil, err
	}
	words := make([]uint32, items.Len())
	for i := range words {
		bits, ok := typeU32.encode(items.Index(i))
		if !ok {
			return nil, typeU32.misfit(i, items.Index(i)).WithHint("x & 0xffffffff wraps an int, and f32_bits(x) gives a float's bits")
		}
		words[i] = uint32(bits)
	}
	return truth(p.host.Push(words))
}

func (p *program) pop(c call) (starlark.Value, error) {
	if err := c.unpack(); err != nil {
		return nil, err
	}
	words, err := p.host.Pop()
	if words == nil {
		return starlark.None, outside(err)
	}
	items := make([]starlark.Value, len(words))
	for i, w := range words {
		items[i] = starlark.MakeUint64(uint64(w))
	}
	return starlark.NewList(items), outside(err)
}

func (p *program) fieldNames() (names []string) {
	for _, f := range p.spec.Fields {
		names = append(names, f.Name)
	}
	return names
}

func (p *program) counterNames() []string {
	return slices.DeleteFunc(slices.Clone(p.spec.Counters[:]), func(name string) bool { return name == "" })
}

func (p *program) field(c call) (starlark.Value, error) {
	var name string
	if err := c.unpack("name", &name); err != nil {
		return nil, err
	}
	i := slices.IndexFunc(p.spec.Fields, func(f mesh.Field) bool { return f.Name == name })
	if i < 0 {
		return nil, unknown(p.spec.Name, "field", name, p.fieldNames())
	}
	t, err := findType(p.spec.Fields[i].Type)
	if err != nil {
		return nil, err
	}
	data := make([]byte, t.size)
	err = p.host.Read(p.spec.Fields[i].Offset, data)
	p.run.noteRead(p.host.ViewOrigin(p.spec.Fields[i].Offset), t, data, nil)
	return t.decode(data), outside(err)
}

func (p *program) counter(c call) (starlark.Value, error) {
	var which starlark.Value
	if err := c.unpack("name", &which); err != nil {
		return nil, err
	}
	if name, ok := starlark.AsString(which); ok {
		if i := slices.Index(p.spec.Counters[:], name); i >= 0 && name != "" {
			return p.readCounter(i)
		}
		return nil, unknown(p.spec.Name, "counter", name, p.counterNames())
	}
	i, err := integer("a counter's index", which, 0, abi.Counters-1)
	if err != nil {
		return nil, err
	}
	return p.readCounter(int(i))
}

func (p *program) readCounter(i int) (starlark.Value, error) {
	value, err := p.host.Counter(i)
	p.run.noteWord(p.host.CounterOrigin(i), value)
	return word(value, err)
}

func (p *program) started(c call) (starlark.Value, error) {
	if err := c.unpack(); err != nil {
		return nil, err
	}
	return truth(p.host.Started())
}
