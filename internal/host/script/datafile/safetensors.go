package datafile

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"maps"
	"slices"
)

// Tensors are those of a .safetensors file: the length of a JSON header, the header, and then the values.
type Tensors struct {
	name    string
	entries map[string]tensorEntry
	data    []byte
}

type tensorEntry struct {
	Type    string `json:"dtype"`
	Shape   Shape  `json:"shape"`
	Offsets []int  `json:"data_offsets"`
}

var tensorTypes = map[string]string{
	"BOOL": "u8", "U8": "u8", "U16": "u16", "U32": "u32", "U64": "u64", "I8": "i8", "I16": "i16", "I32": "i32", "I64": "i64",
	"F16": "f16", "BF16": "bf16", "F32": "f32", "F64": "f64",
}

const saveTensorsAgain = "write it again with the safetensors library's save_file"

// Safetensors checks that the tensors lie one after another, and fill the file.
func Safetensors(name string, file []byte) (*Tensors, error) {
	header, data, err := cutTensorsHeader(name, file)
	if err != nil {
		return nil, err
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(header, &fields); err != nil {
		return nil, refuse("%s has a damaged header, which is not JSON: %v", name, err).WithHint(saveTensorsAgain)
	}
	delete(fields, "__metadata__")
	t := &Tensors{name: name, entries: map[string]tensorEntry{}, data: data}
	for _, tensor := range slices.Sorted(maps.Keys(fields)) {
		var e tensorEntry
		err := json.Unmarshal(fields[tensor], &e)
		negative := func(n int) bool { return n < 0 }
		if err != nil || e.Shape == nil || len(e.Shape) > MaxDimensions || len(e.Offsets) != 2 || slices.ContainsFunc(e.Shape, negative) {
			return nil, refuse("%s has a damaged header, which does not give a type, a shape and two offsets for %.80q", name, tensor).WithHint(saveTensorsAgain)
		}
		t.entries[tensor] = e
	}
	return t, t.checkOffsets()
}

func cutTensorsHeader(name string, file []byte) (header, data []byte, err error) {
	const lengthBytes = 8
	if len(file) <= lengthBytes || file[lengthBytes] != '{' {
		return nil, nil, cmp.Or(otherKind(name, file, "a safetensors file"), refuse("%s does not start with the header of a safetensors file", name).WithHint(saveTensorsAgain))
	}
	rest := file[lengthBytes:]
	switch length := le.Uint64(file); {
	case length <= uint64(len(rest)):
		return rest[:length], rest[length:], nil
	case binary.BigEndian.Uint64(file) <= uint64(len(rest)):
		return nil, nil, refuse("%s has the wrong byte order: it is big-endian, and the format is little-endian", name).WithHint(saveTensorsAgain)
	}
	return nil, nil, cutShort(name, "it ends inside its header")
}

func (t *Tensors) checkOffsets() error {
	names := t.Names()
	slices.SortStableFunc(names, func(a, b string) int { return slices.Compare(t.entries[a].Offsets, t.entries[b].Offsets) })
	next := 0
	for _, tensor := range names {
		e := t.entries[tensor]
		start, end := e.Offsets[0], e.Offsets[1]
		switch typeName, known := tensorTypes[e.Type]; {
		case start != next || end < start:
			return refuse("%s has bad offsets: %.80q runs from byte %d to %d, where the next tensor must start at %d", t.name, tensor, start, end, next).WithHint(saveTensorsAgain)
		case known && end-start != e.Shape.Count()*sizeOf(typeName):
			return refuse("%s has bad offsets: %.80q has %d bytes, which is not what its shape %.80s of %s calls for", t.name, tensor, end-start, e.Shape, typeName).WithHint(saveTensorsAgain)
		case end > len(t.data):
			return cutShort(t.name, "it has %d bytes of values, and %.80q ends at %d", len(t.data), tensor, end)
		}
		next = end
	}
	if next < len(t.data) {
		return refuse("%s has %d bytes after its last tensor", t.name, len(t.data)-next).WithHint(saveTensorsAgain)
	}
	return nil
}

// Names returns the tensors' in order.
func (t *Tensors) Names() []string { return slices.Sorted(maps.Keys(t.entries)) }

// Get returns the tensor that has one of those names. Booleans become u8.
func (t *Tensors) Get(tensor string) (Array, error) {
	e := t.entries[tensor]
	typeName, known := tensorTypes[e.Type]
	if !known {
		return Array{}, refuse("%.80q in %s has the type %.20q, which scripts lack", tensor, t.name, e.Type).
			WithHint(`save it as F16, or its bits as U8; read_file(path, tensor = "name") reads one of the others`)
	}
	return Array{typeName, e.Shape, t.data[e.Offsets[0]:e.Offsets[1]]}, nil
}
