// Package backend says what the host needs to run a mesh on: mailboxes, and a way to launch each program on them.
// Package deploy makes one of any device, and package native is another.
package backend

import (
	"context"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/mesh/abi"
)

// Program is one of a mesh's, compiled. Its index among them is its slot.
type Program struct {
	Name string
	// File is its main file, relative to the mesh, for findings that have no better place.
	File string
	PTX  []byte
	// Library is the native back end's build of it.
	Library []byte
	// Debuggable is device.Source's.
	Debuggable bool

	// Nodes is 0 for as many as fit on a GPU.
	Nodes int
	Warps int
	// SharedBytes is the dynamic shared memory of a node, the runtime's bytes included.
	SharedBytes  int
	ScratchBytes int
}

// As returns the program's code with the name and the shape of a manifest.
func (p Program) As(spec *mesh.Program) Program {
	p.Name, p.Nodes, p.Warps = spec.Name, spec.Nodes, spec.Warps
	p.SharedBytes, p.ScratchBytes = abi.RuntimeSharedBytes+int(spec.SharedBytes), int(spec.ScratchBytes)
	return p
}

// Backend runs a mesh's programs in one or more systems. One goroutine uses it.
// An error that is a program's doing is an *event.Finding, and ends the run.
type Backend interface {
	// Mailbox returns a system's, which is zeroed at first and valid until Close.
	Mailbox(system int) device.Buffer
	// Scratch returns the address of a slot's zeroed scratch memory, or 0 without any.
	Scratch(system, slot int) uint64
	// Copy moves bytes between the host and scratch memory.
	Copy(device.Copy) error
	// SMs is the number of multiprocessors.
	SMs() int

	// Grid names a slot's kernel in a system. That system's number is also its context.
	Grid(system, slot int) device.GridID
	// Launch starts a kernel and returns at once, and Running reports whether any thread of its last launch is left.
	Launch(device.GridID) error
	Running(device.GridID) bool

	Swapper
	device.Runner
}

// Swapper replaces the images of slots, in every system. An image is a program's code with its globals and its scratch memory.
// Each slot has the one that it runs, and perhaps the previous one. A call that refuses an image changes nothing, and the mesh can go on.
type Swapper interface {
	// LoadsAlone reports whether every kernel must have ended before a Stage that loads anything.
	LoadsAlone() bool
	// Stage readies some images, and must be followed by Commit or Discard.
	Stage(context.Context, []Swap) error
	Discard() error
	// Commit puts them in their slots, whose kernels must have ended. Grid and Scratch then have other answers.
	// The layout and the statistics are those of the mailbox from now on.
	Commit(ctx context.Context, layout *event.Layout, statistics []device.Span) error
	// Reset zeroes a halted slot's scratch memory, and gives its globals their first values.
	Reset(ctx context.Context, slot int) error
}

// Swap asks for another image in a slot.
type Swap struct {
	Slot int
	// Program is to be loaded, and makes the running image the previous one. Without it, the previous image returns, and the running one is dropped.
	Program *Program
	// Afresh gives a loaded image zeroed scratch memory. Otherwise it has the running image's, as far as that fits.
	Afresh bool
}
