// Package process runs a CUDA program's host, which is native code in a process of its own, on a cuda.Context.
//
// The process is linked with rt/cuda/runtime, which passes each call over a channel. Nothing that it sends is trusted.
// It shares no memory with the device: managed and pinned memory move by pages, when the process faults.
package process

import (
	"io/fs"
	"os"
	"syscall"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
)

// Program is what to start.
type Program struct {
	Executable []byte
	// Path takes the place of that for one that nvcc has built, which is given the Libraries before all others. Only StartLocal starts one.
	Path      string   `json:"-"`
	Libraries [][]byte `json:"-"`
	// Args begin with the program's name.
	Args []string
	// Folder is where it works. If that is empty, it gets a private one that holds the Files.
	Folder string
	Files  mesh.Files
	// MemoryBytes limits its own memory.
	MemoryBytes int64
}

// ChannelVariable is the environment variable that tells the library its channel's descriptor.
const ChannelVariable = "PLAYGROUND_CUDA_CHANNEL"

// Starter starts a program. An error that a user can act on is an *event.Finding.
type Starter func(Program) (Process, error)

// Process is a program that has been started.
type Process interface {
	Pipes() Pipes
	// State says what it is doing, as far as that can be told.
	State() State
	// Signal may be called after it has ended.
	Signal(syscall.Signal)
	// Wait returns once it has ended.
	Wait() Exit
	// Refusals takes the warnings about calls that its confinement has made fail.
	Refusals() []*event.Finding
	// Written lists the files that it has made or changed so far. It is nil unless its folder is a private one.
	Written() fs.FS
	// Close kills it and all that it has started, and frees the pipes and the folder.
	Close()
}

// Pipes are our ends. The Channel goes both ways.
type Pipes struct{ Channel, Stdin, Stdout, Stderr *os.File }

// Close takes pipes that are nil or closed too.
func (p Pipes) Close() {
	for _, file := range []*os.File{p.Channel, p.Stdin, p.Stdout, p.Stderr} {
		_ = file.Close()
	}
}

// WhereSignal has the library say where the program is.
const WhereSignal = syscall.SIGXCPU

// StraySignal is Linux's unused SIGSTKFLT. A fork of the program, or a program that it starts, ends it with that on calling CUDA.
const StraySignal = syscall.Signal(16)

// State is what a process is doing.
type State uint8

// The states. One that is Asleep may be waiting for its standard input too, in a way that is harder to see.
const (
	Asleep State = iota
	Computing
	ReadingStdin
)

// Exit is how a process has ended: by a Signal, or else with a Status.
type Exit struct {
	Status int
	Signal syscall.Signal
	// Limit is set if it was killed for passing one.
	Limit *event.Finding
}
