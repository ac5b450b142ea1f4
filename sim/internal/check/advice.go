package check

import (
	"fmt"

	"meshplayground/internal/event"
	"meshplayground/wasmhost/lanes"
)

// barrierFor names the narrowest barrier that two warps of a block share.
func (c *Checker) barrierFor(a, b *Warp) string {
	if a == b {
		return c.words.Calls.WarpBarrier
	}
	return c.words.Calls.BlockBarrier
}

// specialAdvice is for the races that are not for want of a barrier or a flag.
func (c *Checker) specialAdvice(r *race) string {
	a, b, z := r.first.access, r.second.access, r.second.zone
	withHost, part := a.warp.block.grid == nil || b.warp.block.grid == nil, z.partAt(r.second.pointer)
	switch bothStrong := a.site.Strong() && b.site.Strong() && a.is(strong) == b.is(strong); {
	case !bothStrong && c.acrossStreams(a.warp, b.warp):
		return c.words.Hints.AcrossStreams
	case bothStrong && a.site.Bytes != b.site.Bytes:
		return "atomic accesses of different sizes are not atomic with each other: use one size for these bytes"
	case bothStrong:
		return fmt.Sprintf("the scope of each atomic must hold both threads: use %s", c.words.Calls.AtomicScopes[distance(a.warp.block, b.warp.block)])
	case part != nil && part.RaceHint != "" && a.warp != b.warp:
		return part.RaceHint
	case withHost && z.named != nil && z.named.HostHint != "":
		return z.named.HostHint
	case withHost:
		return c.words.Hints.WithHost
	}
	return ""
}

// acrossStreams reports whether two warps, of which neither is the host or persistent, belong to different launches or copies.
func (c *Checker) acrossStreams(a, b *Warp) bool {
	inStream := func(w *Warp) bool { return w != c.host.warp && (w.block.grid == nil || w.block.grid.Runtime == nil) }
	return inStream(a) && inStream(b) && (a.block.grid != b.block.grid || a.block.grid == nil)
}

// flagAdvice says why a flag that the second side has seen, and that the first side's block stored after its access, does not order the two.
func (c *Checker) flagAdvice(r *race) (hint string, notes []event.Related) {
	seen, first := r.sighting, r.first
	if seen.read == nil {
		return "", nil
	}
	store, load, lane := seen.version.write, seen.read, first.lanes.First()
	if first.warp.block.grid == nil || store.site == first.site || load.site == r.second.site {
		return "", nil
	}
	// Within a block, a counter that does not release the access was hardly meant to.
	counts := load.site.Kind == lanes.Atomic && !load.site.Swaps && !load.site.Replaces
	if counts && first.warp.block == r.second.warp.block && !seen.version.message.knows(first.access, lane) {
		return "", nil
	}
	note := func(a *access, message string) []event.Related {
		return []event.Related{{Place: placeOf(a.warp, a.site), Message: message}}
	}
	ownStore := store.warp == first.warp && seen.version.lane == lane
	hints := &c.words.Hints
	switch {
	case !seen.version.message.knows(first.access, lane) && (ownStore || store.site.Order&lanes.Release == 0 && len(seen.version.message) == 0):
		return hints.Release + "; on the other side, " + hints.Acquire,
			note(store, "this write is seen in between, but it does not release what came before it")
	case !seen.version.message.knows(first.access, lane):
		return "call " + c.barrierFor(store.warp, first.warp) + " first" + hints.ThenRelease,
			note(store, "another thread writes a flag here, which releases only what is ordered before that thread's release or fence")
	case c.narrow && !r.acquired && store.warp.block != load.warp.block:
		return fmt.Sprintf("the release and the acquire, and their fences, each need a scope that holds both threads: %s", c.words.Calls.FenceScopes[distance(store.warp.block, load.warp.block)]),
			note(load, "this read sees the other side's flag, but does not acquire it")
	case !r.acquired:
		return hints.Acquire, note(load, "this read sees the other side's flag, but does not acquire it")
	}
	return fmt.Sprintf("call %s after the acquire"+passOrderOn, c.barrierFor(load.warp, r.second.warp)),
		note(load, "another thread acquires a flag here, which orders only that thread")
}

// warpBarrierAdvice and blockBarrierAdvice stand unless the run shows a line for the barrier.
func (c *Checker) warpBarrierAdvice() string {
	return ifShared + "the whole warp must pass " + c.words.Calls.WarpBarrier + " between them, in code that no lane skips: " + notInStep
}

func (c *Checker) blockBarrierAdvice() string {
	return ifShared + "all threads of the " + c.words.Block + " must pass " + c.words.Hints.BlockBarrier + " between them, in code that no thread skips"
}

const (
	passOrderOn = ", to pass the acquire's order on to the other threads"
	ifShared    = "check the indices; if the two are meant to share these bytes, "
	notInStep   = "lanes need not run in step, and neither volatile nor a shuffle orders memory"
)

// spansWarps reports whether a warp's barrier may not be enough. A word remembers only the last of the atomics that many warps may have made.
func spansWarps(a, b *access) bool {
	return a.warp != b.warp || a.warp.block.grid.WarpCount() > 1 && (a.site.Strong() || b.site.Strong())
}

func (c *Checker) orderAdvice(r *race) string {
	a, b := r.first.access, r.second.access
	hints := &c.words.Hints
	switch {
	case a.site.place().SameLine(b.site.place()) && a.is(writes) && b.is(writes):
		return hints.OwnBytes
	case a.site.Place == b.site.Place && a.site.Place.Column > 0:
		// These are the read and the write of one operator, as in x += t.
		return hints.OwnBytes
	case a.site.Spins && b.site.Kind == lanes.Store || b.site.Spins && a.site.Kind == lanes.Store:
		return hints.PlainFlag
	case a.warp.block != b.warp.block && (a.is(strong) || b.is(strong)):
		return hints.HalfAtomic
	case !spansWarps(a, b):
		return c.warpBarrierAdvice()
	case a.warp.block == b.warp.block:
		return c.blockBarrierAdvice()
	}
	return hints.AcrossBlocks
}
