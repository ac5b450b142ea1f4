// Package backend says what the host needs to run a mesh on: mailboxes, and a way to launch each program on them.
// Package deploy makes one of any device, and package native is another.
package backend

import "meshplayground/internal/device"

// Program is one of a mesh's, compiled. Its index among them is its slot.
type Program struct {
	Name string
	// File is its main file, relative to the mesh, for findings that have no better place.
	File string
	PTX  []byte
	// Debuggable is device.Source's.
	Debuggable bool

	// Nodes is 0 for as many as fit on a GPU.
	Nodes int
	Warps int
	// SharedBytes is the dynamic shared memory of a node, the runtime's bytes included.
	SharedBytes  int
	ScratchBytes int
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

	device.Runner
}
