package script

import (
	"fmt"
	"math"

	"go.starlark.net/starlark"

	"meshplayground/internal/cuda"
	"meshplayground/internal/device"
	"meshplayground/internal/event"
)

// maxElements is far more than a device holds, and keeps sizes from overflowing.
const maxElements = 1 << 48

// buffer is the script's handle on an allocation of device memory.
type buffer struct {
	run *run
	*cuda.Allocation
	typ *wordType
}

func (b *buffer) Type() string          { return "buffer" }
func (b *buffer) Freeze()               {}
func (b *buffer) Truth() starlark.Bool  { return true }
func (b *buffer) Hash() (uint32, error) { return uint32(b.Number), nil }
func (b *buffer) String() string        { return fmt.Sprintf("buffer(%d, %q)", b.count(), b.typ.name) }
func (b *buffer) AttrNames() []string   { return []string{"address", "free", "read", "type", "write"} }

func (b *buffer) Attr(name string) (starlark.Value, error) {
	switch name {
	case "address":
		return starlark.MakeUint64(b.Address), nil
	case "free":
		return builtin(name, b.free), nil
	case "read":
		return builtin(name, b.read), nil
	case "type":
		return starlark.String(b.typ.name), nil
	case "write":
		return builtin(name, b.write), nil
	}
	return nil, nil
}

func (b *buffer) count() int64 { return b.Bytes / int64(b.typ.size) }

func (r *run) buffer(c call) (starlark.Value, error) {
	var values starlark.Value
	var typeName string
	if err := c.unpack("values", &values, "type??", &typeName); err != nil {
		return nil, err
	}
	t, err := typeFor(values, typeName, typeU32)
	if err != nil {
		return nil, err
	}
	var data []byte
	var count int64
	if _, isCount := starlark.AsFloat(values); isCount {
		count, err = integer("a count", values, 0, maxElements)
	} else {
		data, err = r.encode(values, t)
		count = int64(len(data) / t.size)
	}
	if err != nil {
		return nil, err
	}

	label := device.Label{
		Name: "the buffer", Element: t.inC, ElementBytes: int64(t.size),
		Hint: "check the index against the number of elements, as in if (i < n), and the buffer's length and type",
	}
	variable, at := r.receiver()
	if variable != "" {
		label.Name = "`" + variable + "`"
	}
	r.gpu.Site = cuda.Site{Call: c.name, Trace: []event.Place{at}}
	a, err := r.gpu.Allocate(cuda.DeviceMemory, uint64(count)*uint64(t.size), label)
	if err == nil {
		err = r.runtime(c).Write(a, 0, data)
	}
	return &buffer{r, a, t}, r.fromRuntime(err)
}

// checkLive refuses a buffer that has been freed.
func (b *buffer) checkLive() error {
	if !b.Freed {
		return nil
	}
	f := mistake("%s, has been freed", b.Description()).WithHint("free it after its last use")
	f.Related = append(f.Related, b.WhereFreed())
	return f
}

// locate checks that so many elements lie in the buffer from a start, and returns the offset of that.
func (b *buffer) locate(start, count int64) (offset int64, err error) {
	if start+count > b.count() {
		return 0, mistake("%s from element %d would not fit %s", device.Count(count, "value"), start, b.Description())
	}
	return start * int64(b.typ.size), b.checkLive()
}

// window checks that a range of bytes lies in the buffer, and returns its offset.
func (b *buffer) window(offsetValue starlark.Value, bytes int64) (uint32, error) {
	offset, err := integer("the offset", offsetValue, 0, math.MaxUint32)
	switch {
	case err != nil:
		return 0, err
	case offset+bytes > b.Bytes:
		return 0, mistake("%d bytes at offset %d do not fit %s", bytes, offset, b.Description()).WithHint("the offset counts bytes, and a pixel has 4 unless it is gray8")
	}
	return uint32(offset), b.checkLive()
}

func (b *buffer) read(c call) (starlark.Value, error) {
	var startValue, countValue starlark.Value = zero, nil
	if err := c.unpack("start?", &startValue, "n??", &countValue); err != nil {
		return nil, err
	}
	start, err := integer("start", startValue, 0, b.count())
	count := b.count() - start
	if err == nil && countValue != nil {
		count, err = integer("n", countValue, 0, maxElements)
	}
	if err != nil {
		return nil, err
	}
	r := b.run
	offset, err := b.locate(start, count)
	if err != nil {
		return nil, err
	}
	a, err := r.blankArray(b.typ, count)
	if err != nil {
		return nil, err
	}
	if err := r.runtime(c).Read(b.Allocation, offset, a.data); err != nil {
		return nil, r.fromRuntime(err)
	}
	if steps, traced := r.gpu.Device().Tools().Steps(); traced {
		r.noteRead(&event.Origin{Base: b.Address, Offset: uint32(offset), Step: steps}, b.typ, a.data, a)
	}
	return a, nil
}

func (b *buffer) write(c call) (starlark.Value, error) {
	var values, startValue starlark.Value = nil, zero
	if err := c.unpack("values", &values, "start?", &startValue); err != nil {
		return nil, err
	}
	data, err := b.run.encode(values, b.typ)
	if err != nil {
		return nil, err
	}
	start, err := integer("start", startValue, 0, b.count())
	if err != nil {
		return nil, err
	}
	offset, err := b.locate(start, int64(len(data)/b.typ.size))
	if err != nil {
		return nil, err
	}
	return starlark.None, b.run.fromRuntime(b.run.runtime(c).Write(b.Allocation, offset, data))
}

func (b *buffer) free(c call) (starlark.Value, error) {
	if err := c.unpack(); err != nil {
		return nil, err
	}
	if err := b.checkLive(); err != nil {
		return nil, err
	}
	return starlark.None, b.run.fromRuntime(b.run.runtime(c).Free(b.Address, cuda.DeviceMemory))
}
