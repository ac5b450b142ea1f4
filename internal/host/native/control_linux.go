package native

import (
	"math"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"meshplayground/internal/mesh/abi"
)

// These are the structures of runner/runner.h, which explains them. A program can overwrite
// them, so no number from them is used as an index unchecked.

type controlBlock struct {
	bell, ready, survey atomic.Uint32
	programs            uint32
	stackBytes, epoch   uint64
	stop                stopRecord
	answer              answerRecord
	kernels             [abi.MaxSystems * abi.Slots]kernelRecord
}

type kernelRecord struct {
	nodes, warps, sharedBytes, firstThread, firstSM uint32
	running                                         atomic.Uint32
	scratchBytes, scratch, entry                    uint64
}

type command struct {
	Do, Kernel     uint32
	Address, Bytes uint64
}

// Values of command.Do.
const (
	doLaunch = iota
	doLoad
	doUnload
	doMap
	doUnmap
)

type answerRecord struct {
	count                atomic.Uint64
	address, base, entry uint64
	text                 [256]byte
}

type threadRecord struct {
	id, survey   atomic.Uint32
	doing, depth uint32
	pc, leaf     uint64
	returns      [8]uint64
}

type stopRecord struct {
	reason               atomic.Uint32
	kernel, thread, near uint32
	signal, code         int32
	detail               uint64
	offset, bytes        int64
}

// Values of stopRecord.reason.
const (
	stopFault = 1 + iota
	stopTrap
	stopDivergence
	stopSignal
	stopExit
	stopSmashed
	stopThreads
)

// Values of stopRecord.near.
const (
	nearStack = 1 + iota
	nearMailbox
	nearScratch
	nearShared
	nearArray
)

// Values of threadRecord.doing, from rt/src/sim_internal.h.
const (
	doingWork = iota
	doingPoll
	doingIdle
	doingShuffleIndex
	doingShuffleButterfly
	doingShuffleUp
	doingShuffleDown
	doingBallot
	doingWarpBarrier
	doingNodeBarrier
)

// stopped is the survey number of a thread that has failed, and answers no more.
const stopped = math.MaxUint32

const futexWait, futexWake = 0, 1

// sleepOn may return early, so its error says nothing.
func sleepOn(word *atomic.Uint32, seen uint32, most time.Duration) {
	timeout := unix.NsecToTimespec(int64(most))
	_, _, _ = unix.Syscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWait, uintptr(seen), uintptr(unsafe.Pointer(&timeout)), 0, 0)
}

func wake(word *atomic.Uint32) {
	_, _, _ = unix.Syscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWake, math.MaxInt32)
}
