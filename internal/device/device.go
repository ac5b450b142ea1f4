// Package device says what a GPU is to the rest of the playground. It loads modules, allocates and copies
// memory, and launches grids. The simulator (package sim) and a real GPU (package gpu) implement it.
//
// A device knows nothing of meshes. What its findings need to say of a program comes to it as data: the names and
// zones of allocations, a Vocabulary and, for a persistent kernel, a Runtime.
package device

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"meshplayground/internal/event"
	"meshplayground/ptx/ptxtree"
)

// Device is a GPU, real or simulated. One goroutine uses it.
// An error that is the program's doing is an *event.Finding, and ends the run.
type Device interface {
	Properties() Properties

	// Load compiles modules, side by side if it can, and gives each its own globals.
	Load(context.Context, ...Source) ([]Module, error)
	// Unload frees a module whose grids have all been retired.
	Unload(Module) error
	// Allocate returns zeroed memory, or an *OutOfMemory.
	Allocate(Allocation) (Buffer, error)
	// Relabel describes anew the allocation at a's place, and gives these grids other Grants. Its bytes stay.
	Relabel(a Allocation, grants map[GridID][]Grant)
	// Free takes the address of an allocation that no grid is using.
	Free(context int, address uint64) error
	// Copy is done when it returns. It waits for no grid, and its ranges must lie within allocations.
	Copy(Copy) error
	// Prepare does all that a launch of each grid could fail at or wait for.
	Prepare(context.Context, ...Grid) ([]GridID, error)
	// Launch starts a prepared grid and returns at once. Only a persistent grid can be launched again, once it has ended.
	Launch(GridID) error
	// Running reports whether any thread of a grid is left. Once it says no, the grid's Stream comes after all that the grid did.
	Running(GridID) bool
	// Retire frees all that a persistent grid holds, once it has ended. It cannot be launched again.
	Retire(GridID)
	// Printed takes what kernels have given to vprintf since the last call.
	Printed() string

	Runner
}

// Runner is the part of a device that lets time pass.
type Runner interface {
	// Wake says that the host has written to host-visible memory.
	Wake()
	// Now is the time since the device was opened.
	Now() time.Duration
	// Advance lets grids run. It returns when the clock reaches until, or sooner if there may
	// be news for the host, so call it in a loop. A simulator answers Forever with a deadlock
	// finding if nothing can progress. It returns context.Cause(ctx) soon after ctx ends.
	Advance(ctx context.Context, until time.Duration) error
	// Where says where the unfinished threads are, as far as the device can tell.
	Where() []event.Related
	Tools() Tools
	Close() error
}

// Forever is the time to Advance to when the host has nothing to do but wait.
const Forever = time.Duration(math.MaxInt64)

// Properties are a device's name and limits.
type Properties struct {
	Name      string
	Simulated bool
	// Capability is the architecture's number, such as 80 for sm_80.
	Capability int
	SMs        int
	// These are what one multiprocessor can hold.
	BlocksPerSM, ThreadsPerSM, SharedPerSM int
	// SharedPerBlock is the most that a block can have, if it asks.
	SharedPerBlock int
	MemoryBytes    int64
	// Queues is how many streams a GPU can run side by side.
	Queues int
	// Attributes are what else a GPU says of itself, by the numbers of enum cudaDeviceAttr.
	Attributes map[int]int32
}

// Source is a module to load.
type Source struct {
	// Name and File are what findings call the module, and where they put one that has no better place.
	Name, File string
	// The names of the PTX's .file directives are relative to the user's project.
	PTX []byte
	// Debuggable says that clang built it unoptimised, with debug information and its checks for undefined behaviour.
	Debuggable bool
	// Optimised, beside Debuggable, may have the usual build's PTX, for the kernels that a check leaves out.
	Optimised []byte
	// BlockThreads, if set, is the size of block for which a GPU's compiler must leave enough registers.
	BlockThreads int
	// Globals says where its global variables go.
	Globals Placement
}

// Module is a loaded one.
type Module interface {
	// Kernels lists the names that Kernel takes, as the PTX has them.
	Kernels() []string
	Kernel(name string) (Signature, bool)
	Global(name string) (Range, bool)
	// Variables lists the globals that a kernel can change. A GPU must be asked before any kernel is launched, since it reads their values then.
	Variables() ([]Variable, error)
	// Occupancy is how many blocks of a kernel an empty multiprocessor holds. sharedBytes is their dynamic shared memory.
	Occupancy(kernel string, threads, sharedBytes int) (int, error)
	// Resources fails if the device cannot run the kernel.
	Resources(kernel string) (Resources, error)
}

// Variable is one of a module's globals. Initial is the start of its first value, whose rest is zero.
type Variable struct {
	Range
	Initial []byte
}

// Resources are what a kernel takes of a multiprocessor, whatever its launch.
type Resources struct {
	// SharedBytes is a block's static shared memory, and LocalBytes a thread's local memory.
	SharedBytes, LocalBytes int
	Registers               int
	// MaxThreads, unless it is 0, is the largest block that its registers allow.
	MaxThreads int
}

// Signature is what a kernel asks of its launch.
type Signature struct {
	// Params has the size of each. Unless ParamsKnown, only the GPU's driver could read the module.
	Params      []int64
	ParamsKnown bool
	// Declared has each as the PTX declares it.
	Declared []*ptxtree.Var
	// MaxThreads and ExactThreads limit a block, unless they are 0.
	MaxThreads, ExactThreads int64
}

// SignatureOf reads a kernel's.
func SignatureOf(kernel *ptxtree.Func) Signature {
	s := Signature{ParamsKnown: true, Declared: kernel.Params, MaxThreads: kernel.MaxThreads, ExactThreads: kernel.ExactThreads}
	for _, p := range kernel.Params {
		s.Params = append(s.Params, p.Size)
	}
	return s
}

// Takes reports whether arguments have the parameters' sizes, as far as those are known.
func (s Signature) Takes(args [][]byte) bool {
	return !s.ParamsKnown || slices.EqualFunc(s.Params, args, func(size int64, arg []byte) bool { return int64(len(arg)) == size })
}

// Placement is where an allocation goes in a simulator. A GPU has one address space, and chooses for itself.
type Placement struct {
	// Context numbers an address space, from 0. A grid sees the allocations of its module's.
	Context int
	// Address is a multiple of 2^32, or 0 for any.
	Address uint64
}

// Range is some bytes of an address space.
type Range struct{ Address, Bytes uint64 }

// End is the address after the last byte.
func (r Range) End() uint64 { return r.Address + r.Bytes }

// Holds reports whether a byte is in the range.
func (r Range) Holds(address uint64) bool { return address-r.Address < r.Bytes }

// Overlaps reports whether the two share a byte.
func (r Range) Overlaps(other Range) bool { return other.Address < r.End() && r.Address < other.End() }

// Buffer is an allocation that has been made.
type Buffer struct {
	Address uint64
	// Host is the bytes of a host-visible one, 4 KiB aligned. Grids may use them at any
	// moment, so words that both sides touch need atomic accesses.
	Host []byte
}

// OutOfMemory says that there is no room for an allocation, a module's globals or a grid's threads.
type OutOfMemory struct {
	// Needed counts what is in use too. Limit is 0 if it is the hardware that is full.
	Needed, Limit int64
	// Allocations is the most that there can be, if it is their number that has run out.
	Allocations int
}

func (e *OutOfMemory) Error() string {
	return fmt.Sprintf("the device has no room for %d bytes", e.Needed)
}

// Copy moves bytes to the device, from it or within it.
type Copy struct {
	Context int
	Stream  Stream
	// Host stands for whichever of To and From is 0. It is nil within the device, where the two may overlap.
	To, From uint64
	Host     []byte
	Bytes    int64
	// Fill says that there is no source, and that each byte becomes Value.
	Fill  bool
	Value byte
	// Place is the line that asked for it.
	Place event.Place
	// Unchecked hides it from a Checker. It is for paging, by a host that tells of its own accesses.
	Unchecked bool
}

// Stream numbers a sequence of grids and copies, each of which the host starts after the last has ended. 0 is the host itself.
type Stream int

// Dim is a size or an index in three dimensions.
type Dim [3]uint32

// Row is a size of one dimension.
func Row(n int) Dim { return Dim{uint32(n), 1, 1} }

// Count is the product of the sizes.
func (d Dim) Count() int64 { return int64(d[0]) * int64(d[1]) * int64(d[2]) }

// At returns the index that has a number, where x goes fastest.
func (d Dim) At(number int64) Dim {
	x, y := int64(d[0]), int64(d[1])
	return Dim{uint32(number % x), uint32(number / x % y), uint32(number / x / y)}
}

// GridID numbers the grids that a device has prepared, from 0.
type GridID int

// Grid is a kernel with all that its launch needs.
type Grid struct {
	Module Module
	Kernel string
	// Name is what findings call it, and Instance tells apart the grids of one name.
	Name     string
	Instance int

	Blocks, Threads Dim
	// SharedBytes is the dynamic shared memory of a block.
	SharedBytes int
	// Args has the bytes of each parameter.
	Args   [][]byte
	Stream Stream
	// Place is the line of its launch, which findings about its threads also give.
	Place event.Place
	// Workspace makes it a cooperative launch, whose blocks the caller has seen to fit. It is the address of 8 bytes for a barrier
	// across the grid, zeroed at first, which a simulator puts in %envreg1 and %envreg2. A GPU's driver has its own.
	Workspace uint64
	// HeapBytes is the most that all kernels together may hold from malloc.
	HeapBytes int64

	// Grants, if there are any, are all that it may touch of the allocation that they lie in.
	Grants []Grant
	// Spaces are what a debugger offers to show, beside the module's variables.
	Spaces []Space
	// Runtime makes it a persistent grid, whose blocks are all resident together.
	Runtime *Runtime
}

// Shape is zero for a persistent grid.
func (g *Grid) Shape() event.Shape {
	if g.Runtime != nil {
		return event.Shape{}
	}
	return event.Shape{Grid: g.Blocks, Block: g.Threads}
}

// Launched is the note that a finding about its threads ends with. There is none without a Place.
func (g *Grid) Launched() []event.Related {
	if g.Place.Line == 0 {
		return nil
	}
	return []event.Related{{Place: g.Place, Message: fmt.Sprintf("`%s` is launched here", g.Name)}}
}
