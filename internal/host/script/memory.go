package script

import (
	"math"

	"go.starlark.net/starlark"

	"meshplayground/internal/mesh"
)

// This file reads and writes a program's view and its scratch memory.

// window checks that a range lies in the view, and returns its offset.
func (p *program) window(offsetValue starlark.Value, bytes int64) (uint32, error) {
	return p.rangeIn("view", "view_bytes", p.spec.ViewBytes, offsetValue, bytes)
}

// scratchWindow is window for the scratch memory.
func (p *program) scratchWindow(offsetValue starlark.Value, bytes int64) (uint32, error) {
	return p.rangeIn("scratch memory", "scratch_bytes", p.spec.ScratchBytes, offsetValue, bytes)
}

// rangeIn takes a memory's name, the manifest's key for its size, and that size.
func (p *program) rangeIn(memory, key string, size uint32, offsetValue starlark.Value, bytes int64) (uint32, error) {
	offset, err := integer("the offset", offsetValue, 0, math.MaxUint32)
	if err == nil && offset+bytes > int64(size) {
		err = mistake("%d bytes at offset %d do not fit the %s of %q, which has %d", bytes, offset, memory, p.spec.Name, size).
			WithHint("offsets count bytes; %s in %s sets the %s's size", key, mesh.ManifestName, memory)
	}
	return uint32(offset), err
}

type windowFunc func(offsetValue starlark.Value, bytes int64) (uint32, error)

// typeArgument is "" for a type that was left out.
func typeArgument(value starlark.Value) string {
	if value == nil || value == starlark.None {
		return ""
	}
	return str(value)
}

// readArguments returns where to read, and the array to read into.
func (p *program) readArguments(c call, window windowFunc) (offset uint32, into *array, err error) {
	values, err := c.take("off", "n", "type?")
	if err != nil {
		return 0, nil, err
	}
	t, err := typeFor(nil, typeArgument(values[2]), typeU32)
	if err != nil {
		return 0, nil, err
	}
	count, err := integer("n", values[1], 0, math.MaxUint32)
	if err != nil {
		return 0, nil, err
	}
	offset, err = window(values[0], count*int64(t.size))
	if err != nil {
		return 0, nil, err
	}
	into, err = p.run.blankArray(t, count)
	return offset, into, err
}

func (p *program) read(c call) (starlark.Value, error) {
	offset, a, err := p.readArguments(c, p.window)
	if err != nil {
		return nil, err
	}
	if err := p.host.Read(offset, a.data); err != nil {
		return nil, outside(err)
	}
	p.run.noteRead(p.host.ViewOrigin(offset), a.typ, a.data, a)
	return a, nil
}

func (p *program) readScratch(c call) (starlark.Value, error) {
	offset, a, err := p.readArguments(c, p.scratchWindow)
	if err != nil {
		return nil, err
	}
	if err := p.host.ReadScratch(offset, a.data, p.run.caller()); err != nil {
		return nil, outside(err)
	}
	p.run.noteRead(p.host.ScratchOrigin(offset), a.typ, a.data, a)
	return a, nil
}

// place encodes values, and returns where they go.
func (p *program) place(window windowFunc, offsetValue, values starlark.Value, typeName string) (offset uint32, data []byte, err error) {
	t, err := typeFor(values, typeName, typeU32)
	if err != nil {
		return 0, nil, err
	}
	data, err = p.run.encode(values, t)
	if err != nil {
		return 0, nil, err
	}
	offset, err = window(offsetValue, int64(len(data)))
	return offset, data, err
}

func (p *program) write(c call) (starlark.Value, error) {
	values, err := c.take("off", "values", "type?")
	if err != nil {
		return nil, err
	}
	typeName := typeArgument(values[2])
	if a := packed(values[1]); typeName == "" && a != nil && !a.typ.isFloat() {
		// Whole numbers are words of the view, wherever they are from.
		typeName = typeU32.name
	}
	offset, data, err := p.place(p.window, values[0], values[1], typeName)
	if err != nil {
		return nil, err
	}
	return starlark.None, outside(p.host.Write(offset, data))
}

func (p *program) writeScratch(c call) (starlark.Value, error) {
	values, err := c.take("off", "values", "type?")
	if err != nil {
		return nil, err
	}
	offset, data, err := p.place(p.scratchWindow, values[0], values[1], typeArgument(values[2]))
	if err != nil {
		return nil, err
	}
	return starlark.None, outside(p.host.WriteScratch(offset, data, p.run.caller()))
}
