// Package cuda is CUDA's runtime on a device: allocations, streams, events and launches, with their errors and findings.
package cuda

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"meshplayground/internal/device"
)

// Vocabulary is how a device's findings speak to the author of a CUDA program.
var Vocabulary = &device.Vocabulary{
	Program: "program", Block: "block", Instance: "launch", Threads: nameThreads,
	Thread: func(t device.Lanes, _ uint32) string { return nameThreads([]device.Lanes{t}) },
	Calls: device.Calls{
		WarpBarrier: "__syncwarp()", BlockBarrier: "__syncthreads()", Fence: "__threadfence()", Releasing: "with an atomic after __threadfence()",
		BlockBarrierIn: func(string) string { return "__syncthreads()" },
		AtomicScopes:   [3]string{"the _block form", "the plain form, without _block", "the _system form"},
		FenceScopes:    [3]string{"__threadfence_block()", "__threadfence()", "__threadfence_system()"},
	},
	Hints: device.Hints{
		NullPointer:    "check that the pointer was allocated, and that cudaMalloc was given its address",
		StrayPointer:   "a kernel can follow only pointers from cudaMalloc, cudaMallocManaged or cudaMallocHost, and so must those inside a struct be: copy the data to the device, and pass that pointer; for a __device__ array, pass what cudaGetSymbolAddress gives",
		SharedOverrun:  "check the index, and the bytes of shared memory in the launch: <<<blocks, threads, bytes>>>",
		Trap:           "__trap() was called here, or the compiler put a trap where the program's behaviour is undefined",
		Assertion:      "on a GPU, a failed assert ends the kernel, and every later call fails",
		AsyncWait:      " (that is __pipeline_commit and __pipeline_wait_prior)",
		AlignedBarrier: "all threads of the block must come to the same __syncthreads(): move it out of the branch or loop",
		PartialBarrier: "every thread of the block that has not returned must get here: move it out of the branch or loop",
		Unprovided:     "the thread that should write it has ended, is waiting too, or has not started: check that every path releases what it has taken",
		NoTask:         "the host waits for work that nothing can start",
		AtomicOnLocal:  "each thread has its own copy of a local variable: keep one that threads share in __shared__ or global memory",
		Unwritten:      "fresh device memory holds anything: copy data there, or clear it with cudaMemset, whose size is in bytes",

		WithHost: "a launch and an asynchronous copy return before they are done: call cudaDeviceSynchronize(), cudaStreamSynchronize() or cudaEventSynchronize() before the host touches these bytes",
		AcrossStreams: "work in different streams may run in any order: put both in one stream, " +
			"or call cudaEventRecord() after the first and cudaStreamWaitEvent() before the second",
		AcrossBlocks: "__syncthreads() does not reach another block, and blocks run in any order: give each block its own elements, " +
			"write to a second array, use an atomic such as atomicAdd, or split the kernel in two launches",
		HalfAtomic:   "make both accesses atomic, or move the plain one to an earlier or a later launch",
		PlainFlag:    "if this word is a flag, write it with atomicExch after __threadfence(), and wait for it with an atomic or a volatile read",
		OwnBytes:     "give each thread an element of its own, let one thread write, or combine the values with an atomic such as atomicAdd",
		SameValue:    "give each thread an element of its own, let one thread do the write, or use atomicExch",
		Acquire:      "call __threadfence() after seeing the flag",
		Release:      "call __threadfence() between writing the data and writing the flag",
		ThenRelease:  ", and then __threadfence() in the thread that writes the flag",
		BlockBarrier: "__syncthreads()",

		StaticShared:   "for more, declare the array extern __shared__, give its size in the launch, and raise cudaFuncAttributeMaxDynamicSharedMemorySize",
		DriverShared:   "__shared__ arrays can take 48 KiB; for more, declare one extern and give its size in the launch",
		TooMuchShared:  "shrink the kernel's shared arrays, or the bytes in its launch",
		TooManyThreads: "launch fewer threads in a block, or give the kernel __launch_bounds__",
		LargeLocals:    "keep large arrays in memory from cudaMalloc",
		Undefined:      "each .cu file is compiled by itself, as by nvcc without -rdc: define it in this file, or in a header that it includes",
	},
}

// maxParts keeps the description of a ragged set readable.
const maxParts = 4

// nameThreads takes warps in order, and gives such as "block (3,1,0) thread (17,0,0) of `blur`".
func nameThreads(set []device.Lanes) string {
	var parts []string
	for len(set) > 0 {
		own := prefix(set, func(t device.Lanes) bool { return t.Grid == set[0].Grid })
		parts, set = append(parts, fmt.Sprintf("%s of `%s`", nameBlocks(own), own[0].Grid.Name)), set[len(own):]
	}
	return abridge(parts, "; ")
}

func prefix(set []device.Lanes, holds func(device.Lanes) bool) []device.Lanes {
	if end := slices.IndexFunc(set, func(t device.Lanes) bool { return !holds(t) }); end >= 0 {
		return set[:end]
	}
	return set
}

func abridge(parts []string, separator string) string {
	if len(parts) > maxParts {
		parts = append(parts[:maxParts:maxParts], "and more")
	}
	return strings.Join(parts, separator)
}

// nameBlocks joins the blocks of one grid that have the same threads in the set.
func nameBlocks(set []device.Lanes) string {
	grid := set[0].Grid
	var order []string
	blocks := map[string][]int64{}
	for len(set) > 0 {
		own := prefix(set, func(t device.Lanes) bool { return t.Block == set[0].Block })
		var threads []int64
		for _, t := range own {
			for left := t.Mask; left != 0; left &= left - 1 {
				threads = append(threads, int64(32*t.Warp+bits.TrailingZeros32(left)))
			}
		}
		text := nameIndices("thread", grid.Threads, threads)
		if blocks[text] == nil {
			order = append(order, text)
		}
		blocks[text], set = append(blocks[text], own[0].Block), set[len(own):]
	}
	for i, text := range order {
		order[i] = nameIndices("block", grid.Blocks, blocks[text]) + " " + text
	}
	return abridge(order, "; ")
}

// nameIndices gives "thread (3,0,0)" or "threads (0,0,0) to (15,1,0)" for rising numbers.
func nameIndices(noun string, size device.Dim, numbers []int64) string {
	index := func(number int64) string {
		at := size.At(number)
		return fmt.Sprintf("(%d,%d,%d)", at[0], at[1], at[2])
	}
	if len(numbers) > 1 {
		noun += "s"
	}
	var runs []string
	for len(numbers) > 0 {
		n := 1
		for n < len(numbers) && numbers[n] == numbers[0]+int64(n) {
			n++
		}
		run := index(numbers[0])
		if n > 1 {
			run += " to " + index(numbers[n-1])
		}
		runs, numbers = append(runs, run), numbers[n:]
	}
	return noun + " " + abridge(runs, ", ")
}
