package wasm

import (
	"bytes"
	"slices"
)

// Module is a binary in the making. Imports come before functions, since they share their numbering.
type Module struct {
	types, imports, funcs, memories, exports, bodies, table [][]byte
	// entries fill an imported table.
	entries  [][]byte
	numFuncs uint32
}

func sized(b []byte) []byte { return append(appendUnsigned(nil, uint32(len(b))), b...) }

func vector(items [][]byte) []byte {
	return append(appendUnsigned(nil, uint32(len(items))), slices.Concat(items...)...)
}

// Signature returns the number of a function type.
func (m *Module) Signature(result Type, params ...Type) uint32 {
	encoded := appendUnsigned([]byte{0x60}, uint32(len(params)))
	for _, t := range params {
		encoded = append(encoded, byte(t))
	}
	encoded = append(encoded, 1, byte(result))
	index := slices.IndexFunc(m.types, func(t []byte) bool { return bytes.Equal(t, encoded) })
	if index < 0 {
		index, m.types = len(m.types), append(m.types, encoded)
	}
	return uint32(index)
}

func (m *Module) addImport(module, name string, what []byte) {
	m.imports = append(m.imports, slices.Concat(sized([]byte(module)), sized([]byte(name)), what))
}

func (m *Module) numberFunc() uint32 {
	m.numFuncs++
	return m.numFuncs - 1
}

// ImportTable makes another module's table the one that CallIndirect uses.
func (m *Module) ImportTable(module, name string) { m.addImport(module, name, []byte{1, 0x70, 0, 0}) }

// Replace has the module put a function into the table that it imports.
func (m *Module) Replace(index, function uint32) {
	m.entries = append(m.entries, slices.Concat([]byte{0}, I32.Int(uint64(index)).code, []byte{0x0b, 1}, appendUnsigned(nil, function)))
}

// ExportTable gives the module's own table a name.
func (m *Module) ExportTable(name string) {
	m.exports = append(m.exports, append(sized([]byte(name)), 1, 0))
}

// ImportFunc returns the number of another module's function.
func (m *Module) ImportFunc(module, name string, signature uint32) uint32 {
	m.addImport(module, name, appendUnsigned([]byte{0}, signature))
	return m.numberFunc()
}

// ExportMemory gives the module a memory, which is empty until it is grown.
func (m *Module) ExportMemory(name string) {
	m.memories = append(m.memories, []byte{0, 0})
	m.exports = append(m.exports, append(sized([]byte(name)), 2, 0))
}

// AddFunc adds a finished function and returns its number.
func (m *Module) AddFunc(result Type, f *Func) uint32 {
	m.funcs = append(m.funcs, appendUnsigned(nil, m.Signature(result, f.locals[:f.params]...)))
	m.bodies = append(m.bodies, f.encode())
	return m.numberFunc()
}

// ExportFunc gives a function a name.
func (m *Module) ExportFunc(name string, function uint32) {
	m.exports = append(m.exports, appendUnsigned(append(sized([]byte(name)), 0), function))
}

// AddToTable appends a function to the table that CallIndirect uses.
func (m *Module) AddToTable(function uint32) {
	m.table = append(m.table, appendUnsigned(nil, function))
}

// Encode returns the binary.
func (m *Module) Encode() []byte {
	var tables [][]byte
	elements := m.entries
	if len(m.table) > 0 {
		tables = [][]byte{appendUnsigned([]byte{0x70, 0}, uint32(len(m.table)))}
		elements = [][]byte{append([]byte{0, 0x41, 0, 0x0b}, vector(m.table)...)}
	}
	out := []byte("\x00asm\x01\x00\x00\x00")
	sections := [][][]byte{1: m.types, 2: m.imports, 3: m.funcs, 4: tables, 5: m.memories, 7: m.exports, 9: elements, 10: m.bodies}
	for id, items := range sections {
		if len(items) > 0 {
			out = append(append(out, byte(id)), sized(vector(items))...)
		}
	}
	return out
}
