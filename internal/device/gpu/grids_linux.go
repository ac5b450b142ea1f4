package gpu

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"
	"unsafe"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
)

// grid is a prepared launch.
type grid struct {
	device.Grid
	id     device.GridID
	module *module
	*function
	stream uintptr

	// starting says that not all blocks of a persistent grid have begun yet, and waited is how long they have had.
	running, starting bool
	waited            time.Duration
}

const noDisplay = "choose a GPU without a display, with CUDA_VISIBLE_DEVICES"

func (g *gpu) Prepare(_ context.Context, asked ...device.Grid) (ids []device.GridID, err error) {
	var prepared, persistent []*grid
	for _, a := range asked {
		k := &grid{Grid: a, module: a.Module.(*module)}
		if k.function, err = k.module.shape(a.Kernel, int(a.Threads.Count()), a.SharedBytes); err != nil {
			return nil, driverFailure(err)
		}
		if k.stream, err = g.takeStream(); err != nil {
			return nil, driverFailure(err)
		}
		if err := g.sizeHeap(k); err != nil {
			return nil, g.explain(err)
		}
		prepared = append(prepared, k)
		if k.Runtime != nil {
			persistent = append(persistent, k)
		}
	}
	if err := g.keepResident(persistent); err != nil {
		return nil, driverFailure(err)
	}
	for _, k := range persistent {
		if err := g.reserveStack(k.module, k.resources.LocalBytes); err != nil {
			return nil, driverFailure(err)
		}
	}
	if len(persistent) > 0 && g.copyStream == 0 {
		if g.copyStream, err = g.takeStream(); err != nil {
			return nil, driverFailure(err)
		}
	}
	for _, k := range prepared {
		k.id = device.GridID(g.prepared)
		ids, g.grids[k.id] = append(ids, k.id), k
		g.prepared++
	}
	g.persistent = append(g.persistent, persistent...)
	return ids, nil
}

// keepResident lets the blocks of persistent grids share multiprocessors, and warns if the driver may end them.
func (g *gpu) keepResident(grids []*grid) error {
	if len(grids) == 0 {
		return nil
	}
	first := !g.hasPersistent
	if first {
		// The run's clock leaves out the time that the driver took to compile.
		g.opened, g.hasPersistent = time.Now(), true
	}
	if first && g.card.watchdog {
		warning := event.Machinef("the %s drives a display, so its driver may end the %s's kernels after a few seconds", g.card.Name, g.words.Program).WithHint(noDisplay)
		warning.Severity = event.Warning
		g.options.Warn(warning)
	}
	var blocks int64
	all := slices.Concat(g.persistent, grids)
	for _, k := range all {
		blocks += k.Blocks.Count()
	}
	if !g.crowded && blocks > int64(g.card.properties.SMs) {
		g.crowded, grids = true, all
	}
	if !g.crowded {
		return nil
	}
	// A multiprocessor divides its memory between cache and shared memory only while it is idle.
	// Blocks can join others there only if all kernels ask for the same division.
	const allShared = 100
	for _, k := range grids {
		if err := call("cuFuncSetAttribute", k.handle, functionCarveout, allShared); err != nil {
			return err
		}
	}
	return nil
}

// spareStack is the driver's default for a thread, which here takes what its compiler adds to the callees' frames.
const spareStack = 1024

// reserveStack spares the launch of a module's kernel from growing the stacks, which waits for all running kernels.
func (g *gpu) reserveStack(m *module, localBytes int) error {
	bytes := int64(localBytes) + m.source.calleeBytes() + spareStack
	// The driver reserves this for every thread that the GPU can hold, so only those that need it get it.
	if m.source.mayRecurse() {
		bytes += int64(g.options.StackBytes)
	}
	if bytes <= g.stackBytes {
		return nil
	}
	g.stackBytes = (bytes + 15) &^ 15
	err := call("cuCtxSetLimit", limitStackSize, uintptr(g.stackBytes))
	if code := codeOf(err); code == outOfMemory || code == invalidValue {
		return m.errorf(event.Limit, "the %s cannot give each thread the %d bytes of stack that %q needs (%v)", g.card.Name, g.stackBytes, m.Name, err).
			WithHint("%s", g.words.Hints.LargeLocals)
	}
	return err
}

func (g *gpu) Launch(id device.GridID) error {
	k := g.grids[id]
	if k == nil || k.running {
		return fmt.Errorf("grid %d is launched again", id)
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	params := make([]unsafe.Pointer, len(k.Args)+1)
	for i, arg := range k.Args {
		params[i] = unsafe.Pointer(&arg[0])
		pinner.Pin(params[i])
	}
	// The second takes the same arguments, but for the last.
	launch := "cuLaunchKernel"
	if k.Workspace != 0 {
		launch = "cuLaunchCooperativeKernel"
	}
	err := call(launch, k.handle, uintptr(k.Blocks[0]), uintptr(k.Blocks[1]), uintptr(k.Blocks[2]), uintptr(k.Threads[0]), uintptr(k.Threads[1]), uintptr(k.Threads[2]),
		uintptr(k.SharedBytes), k.stream, uintptr(unsafe.Pointer(&params[0])), 0)
	if codeOf(err) == outOfResources {
		return k.module.errorf(event.Limit, "a %s of %q has too many threads or registers for the %s (%v)", g.words.Block, k.Name, g.card.Name, err).
			WithHint("%s", g.words.Hints.TooManyThreads)
	}
	if err != nil {
		return g.explain(err)
	}
	k.running, k.starting, k.waited = true, k.Runtime != nil, 0
	g.running, g.lastNews = append(g.running, k), g.Now()
	return nil
}

// Running stays true after a failure, so that the host goes on to Advance and hears of it.
func (g *gpu) Running(id device.GridID) bool {
	k := g.grids[id]
	if k != nil {
		g.query(k)
	}
	return k != nil && k.running
}

// query also makes the driver hand a launch to the GPU, which only repeated calls promise.
func (g *gpu) query(k *grid) {
	if !k.running || g.failure != nil {
		return
	}
	switch err := g.poll(k); {
	case codeOf(err) == notReady:
	case err != nil:
		g.failure = g.explain(err)
	case k.Runtime != nil && !k.Runtime.Progress.Halting():
		g.failure = g.endedEarly(k)
	default:
		k.running, k.starting, g.lastNews = false, false, g.Now()
		g.running = slices.DeleteFunc(g.running, func(other *grid) bool { return other == k })
		if k.Runtime == nil {
			g.retire(k)
		}
	}
}
