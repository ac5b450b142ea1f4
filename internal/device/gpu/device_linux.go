package gpu

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"meshplayground/internal/device"
)

const (
	// startPatience is how long the host looks on while a persistent grid's blocks fail to start.
	startPatience = 5 * time.Second
	// queryPeriod is how often the driver is asked for errors. Tasks need no call of it.
	queryPeriod = time.Millisecond

	// The host spins for so long after the last news: while the GPU owes it an answer, and otherwise.
	busySpin, idleSpin = 2 * time.Millisecond, 100 * time.Microsecond
	// politeAfter is when a spinning host begins to offer its core to other threads.
	politeAfter = 20 * time.Microsecond
	// shortestSleep is about the least that the system can sleep. longestSleep bounds how late an idle host sees a control.
	shortestSleep, longestSleep = 60 * time.Microsecond, 4 * time.Millisecond
)

// gpu is a device.Device.
type gpu struct {
	card    *Card
	options Options
	words   *device.Vocabulary

	allocations map[uint64]allocation
	usedBytes   int64
	stackBytes  int64
	// freed are the allocations that the driver has yet to be told of.
	freed []uint64
	// unloaded are the modules likewise.
	unloaded []uintptr
	// heapBytes is the size of malloc's heap, and heapAsked what the last grid wanted it to be.
	heapBytes, heapAsked int64
	// printed is nil unless an ordinary kernel can print.
	printed *printed

	// grids has those that can still be launched or are running. prepared counts all.
	grids               map[device.GridID]*grid
	prepared            int
	persistent, running []*grid
	idleStreams         []uintptr
	// copyStream is for copies beside persistent grids, and 0 without any of those.
	copyStream uintptr

	opened time.Time
	// hasPersistent says that such a grid has been prepared, and crowded that they have had more blocks than there are multiprocessors.
	hasPersistent, crowded bool
	clock                  clock
	// done is the sum of the tasks that were finished at the last look.
	done                          uint32
	lastNews, lastLook, lastQuery time.Duration
	// queried is the running grid whose stream was last asked for errors.
	queried int
	// failure is what has ended the run, which the next Advance returns.
	failure error
}

func (g *gpu) Now() time.Duration { return time.Since(g.opened) }

func (g *gpu) Tools() device.Tools {
	return device.Tools{TranslateTimes: func(start, end uint64) (uint64, uint64) { return g.clock.translate(g.Now(), start, end) }}
}

// Wake has nothing to tell the kernels, which poll.
func (g *gpu) Wake() { g.lastNews = g.Now() }

// Close calls nothing: a free would wait for kernels that may never end, and the end of the process frees all.
func (g *gpu) Close() error { return nil }

// Advance returns a failure only at the call after the one that found it. In between the host
// reads what the kernels left in its memory, such as the fault that led to a bad address.
func (g *gpu) Advance(ctx context.Context, until time.Duration) error {
	switch {
	case g.failure != nil:
		return g.failure
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	now := g.Now()
	busy := g.look(now)
	quiet, left := now-g.lastNews, until-now
	spin, sleep := idleSpin, quiet
	if busy {
		// A long task is seen to end late by a sixteenth of its time at most.
		spin, sleep = busySpin, quiet/16
	}
	switch {
	case quiet < politeAfter || left < politeAfter:
	case quiet < spin || left < 2*shortestSleep:
		_, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0)
	default:
		// Go's own timers are too coarse.
		_ = unix.Nanosleep(new(unix.NsecToTimespec(int64(min(sleep, longestSleep, left-shortestSleep)))), nil)
	}
	return nil
}

// look watches over the kernels, and reports whether any of them owes the host an answer.
func (g *gpu) look(now time.Duration) (busy bool) {
	// Time in which the host was paused or suspended, and so not calling the driver, is no launch's fault.
	elapsed := min(now-g.lastLook, 2*longestSleep)
	g.lastLook = now
	var done uint32
	for _, k := range g.persistent {
		if k.starting {
			g.watchStart(k, elapsed)
		}
		progress := k.Runtime.Progress
		done += progress.Finished()
		busy = busy || k.starting || k.running && (progress.Pending() || progress.Halting())
	}
	busy = busy || slices.ContainsFunc(g.running, func(k *grid) bool { return k.Runtime == nil })
	if done != g.done {
		g.done, g.lastNews = done, now
	}
	if now-g.lastQuery >= queryPeriod {
		g.lastQuery = now
		g.queryNext()
	}
	return busy
}

// queryNext asks after one running kernel. An error is the whole context's, so any of them tells it.
func (g *gpu) queryNext() {
	if len(g.running) > 0 {
		g.queried = (g.queried + 1) % len(g.running)
		g.query(g.running[g.queried])
	}
}

func (g *gpu) watchStart(k *grid, elapsed time.Duration) {
	if int64(k.Runtime.Progress.Started()) >= k.Blocks.Count() {
		k.starting = false
		return
	}
	g.query(k)
	k.waited += elapsed
	if k.waited > startPatience && g.failure == nil {
		g.failure = g.notStarted(k)
	}
}
