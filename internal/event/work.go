package event

// Work says who did the useful work in a program's tickets of one op, or in a CUDA kernel's launches. Its unit is a step:
// one thread's run of one instruction that depends on the input, and on which something that the host read depends.
type Work struct {
	Program string `json:"program,omitempty"`
	Op      uint32 `json:"op"`
	Kernel  string `json:"kernel,omitempty"`
	Steps   int64  `json:"steps"`
	// Thread and Warp are the busiest of each ticket, or of each block of a launch. Block is the busiest of each launch,
	// and Node the busiest among the tickets between two of the host's writes to views.
	Thread Busiest `json:"thread"`
	Warp   Busiest `json:"warp"`
	Node   Busiest `json:"node,omitzero"`
	Block  Busiest `json:"block,omitzero"`
	// Longest is the most steps that one thread took in one ticket or launch, and Place where the busiest threads took most of theirs.
	Longest int64 `json:"longest"`
	Place   Place `json:"place"`
	// Reads are the steps that loaded the host's input, and Bypasses those whose value never went some way.
	Reads    Reads         `json:"reads"`
	Bypasses map[Way]Reads `json:"bypasses"`
	// ReadsPerWord is how often a ticket or a launch read a word of its input. It is the median, so a size that all threads read does not count.
	ReadsPerWord int64 `json:"reads_per_word"`
	// These are the most atomics, useful or not, that one block of a launch made on each kind of memory.
	GlobalAtomics Atomics `json:"global_atomics,omitzero"`
	SharedAtomics Atomics `json:"shared_atomics,omitzero"`
}

// Atomics counts each once for a thread. Place has the most of them.
type Atomics struct {
	Count int64 `json:"count"`
	Place Place `json:"place"`
}

// Busiest adds up the steps of the busiest threads, warps, blocks or nodes. Index is set if that was nearly always the same one.
type Busiest struct {
	Steps int64 `json:"steps"`
	Index *int  `json:"index,omitempty"`
}

// Way is what a value passes through on its way to a result.
type Way string

// The ways. Shared takes a value to another thread or a later ticket, Tensor is a matrix product of the tensor cores, and Async a cp.async.
// Prefetch is a cp.async whose thread reads shared memory before it waits for the copy.
const (
	Shared   Way = "shared"
	Shuffle  Way = "shuffle"
	Ballot   Way = "ballot"
	Atomic   Way = "atomic"
	Tensor   Way = "tensor"
	Async    Way = "async"
	Prefetch Way = "prefetch"
)

// Reads counts loads of input. Place has the most of them.
type Reads struct {
	Count int64 `json:"count"`
	Place Place `json:"place"`
}
