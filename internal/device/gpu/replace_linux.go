package gpu

import (
	"bytes"
	"slices"

	"meshplayground/internal/device"
	"meshplayground/ptx/ptxtree"
)

// Relabel has nothing to do, since a GPU has no findings about zones.
func (g *gpu) Relabel(device.Allocation, map[device.GridID][]device.Grant) {}

func (g *gpu) Retire(id device.GridID) {
	k := g.grids[id]
	g.persistent = slices.DeleteFunc(g.persistent, func(other *grid) bool { return other == k })
	g.retire(k)
}

// Unload, like Free, leaves the work until no kernel is running.
func (g *gpu) Unload(loaded device.Module) error {
	m := loaded.(*module)
	g.usedBytes -= m.source.globalBytes()
	if m.handle != 0 {
		g.unloaded = append(g.unloaded, m.handle)
	}
	return g.releaseIfIdle()
}

// Variables leaves out those that the driver's compiler has dropped.
func (m *module) Variables() (variables []device.Variable, _ error) {
	for _, v := range m.source.module.Vars {
		if v.Space != ptxtree.Global || v.Extern {
			continue
		}
		r, found := m.Global(v.Name)
		if !found {
			continue
		}
		// Only the driver knows the addresses that a first value may hold.
		initial := make([]byte, min(uint64(len(v.Init)), r.Bytes))
		if err := m.gpu.Copy(device.Copy{From: r.Address, Host: initial, Bytes: int64(len(initial))}); err != nil {
			return nil, err
		}
		variables = append(variables, device.Variable{Range: r, Initial: initial})
	}
	return variables, nil
}

// fillBesideKernels copies from the host, since a memset may wait for a kernel that never ends.
func (g *gpu) fillBesideKernels(c device.Copy) error {
	const pieceBytes = 1 << 20
	piece := bytes.Repeat([]byte{c.Value}, int(min(c.Bytes, pieceBytes)))
	for done := int64(0); done < c.Bytes; done += pieceBytes {
		if err := g.copyBesideKernels(device.Copy{To: c.To + uint64(done), Host: piece, Bytes: min(c.Bytes-done, pieceBytes)}); err != nil {
			return err
		}
	}
	return nil
}
