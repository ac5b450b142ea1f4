package process

import (
	"cmp"
	"context"
	"errors"

	"meshplayground/internal/cuda"
	"meshplayground/internal/cuda/prebuilt"
	"meshplayground/internal/event"
)

// Options say what a Host reports to, and what it knows of the program.
type Options struct {
	Executable *Executable
	// Prebuilt is set if nvcc has built that.
	Prebuilt *Prebuilt
	// Output takes each printed line. An error ends the run.
	Output func(event.Output) error
	// Warn takes the warnings about the process.
	Warn func(*event.Finding)
	// Tick, if set, is called between two calls of the program, and every few milliseconds while it makes none. An error ends the run.
	Tick func() error
}

// Host serves one run of a program.
type Host struct {
	link
	options Options
	cuda    *cuda.Context
	// started says that the library has made its first call, and perThread that all of the program has a default stream for each thread.
	started, perThread bool
	// launched says that it has asked for a kernel.
	launched bool
	// objects has where the executable has been loaded, and each library that has lines. fatBinaries are by their addresses.
	objects     map[*Executable]uint64
	fatBinaries map[uint64]*prebuilt.Module

	// kernels and variables are by the addresses of the host's stand-ins for them.
	kernels    map[uint64]func() (*cuda.Kernel, error)
	variables  map[uint64]func() (*cuda.Allocation, error)
	standIns   []standIn
	registered int
	pager      pager
	mirrors    mirrors
	settings   settings

	// inCallback says that a callback is running, and gone that the process has ended.
	inCallback, gone bool
	// usesCallbacks says that it has queued one, and ticks counts those since the program's last call.
	usesCallbacks bool
	ticks         int
	// exitSite is where it has called exit, and death what it has been told to die of.
	exitSite cuda.Site
	death    *event.Finding
}

// NewHost returns one that has not begun.
func NewHost(o Options) *Host {
	h := &Host{options: o, kernels: map[uint64]func() (*cuda.Kernel, error){}, variables: map[uint64]func() (*cuda.Allocation, error){}}
	h.objects, h.fatBinaries, h.frames = map[*Executable]uint64{}, map[uint64]*prebuilt.Module{}, usualFrames
	if o.Prebuilt != nil {
		h.frames = sharedFrames
	}
	h.output, h.onSilence = &output{send: o.Output}, h.tick
	return h
}

// Print is for cuda.Options. What kernels print shares the lines of the host's standard output.
func (h *Host) Print(text string) error { return h.output.write(false, []byte(text)) }

// Run serves the program's calls until it ends, and then runs the work that it has left. It returns the findings that have ended the run.
func (h *Host) Run(ctx context.Context, c *cuda.Context, connection *Connection) []error {
	h.ctx, h.cuda, h.connection = ctx, c, connection
	h.pager, h.mirrors = newPager(h), mirrors{host: h}
	c.Yield = h.yield
	err := h.serve()
	h.gone = true
	h.reportRefusals(cuda.Site{})
	var verdict error
	switch {
	case h.death != nil:
		err = h.death
	case errors.Is(err, errEnded):
		verdict, err = h.verdict(), nil
		// An end in the middle of a call leaves its work half done.
		if h.exit.Signal == 0 && h.cuda.Site.Call == "" && !h.inCallback {
			err = c.Finish(verdict == nil)
		}
	case ctx.Err() != nil:
		err = h.locate(err)
	}
	if err == nil && verdict == nil {
		h.warnIfNoLaunch()
	}
	err = cmp.Or(err, h.output.endLines())
	c.ReportUnseen()
	var errs []error
	for _, err := range []error{err, verdict} {
		if err != nil {
			errs = append(errs, err)
		}
	}
	return errs
}

func (h *Host) tick() error {
	if h.options.Tick == nil {
		return nil
	}
	return h.options.Tick()
}

// serve returns nil only when a callback has returned.
func (h *Host) serve() error {
	for {
		h.cuda.Site = cuda.Site{}
		c, err := h.receiveCall()
		switch {
		case err != nil:
			return err
		case h.death != nil:
			// Another thread has got a call in.
			return h.death
		case c.name == "returned" && h.inCallback:
			return nil
		}
		result, err := h.handle(c)
		if err == nil {
			err = cmp.Or(h.mirrors.refresh(), h.tick())
		}
		if err != nil {
			return err
		}
		if c.name != "signal" && !h.inCallback {
			h.mirrors.guard(h.cuda.Watchful())
		}
		mayTick := h.usesCallbacks || h.pager.used || len(h.mirrors.all) > 0
		h.request(returnRequest, uint64(result), bit(mayTick && h.cuda.HasWork()), bit(mayTick && c.name != "signal"))
	}
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func (h *Host) handle(c *call) (result int32, err error) {
	const mostThreads = 1 << 20
	if c.thread > mostThreads {
		return 0, nonsense("something that is not a call")
	}
	h.cuda.Site = cuda.Site{Call: c.name, Thread: c.thread, Trace: h.trace(c.frames)}
	h.cuda.PerThreadDefault = h.perThread || c.perThread
	h.mirrors.compared = false
	if c.name == "signal" {
		return h.onSignal(&c.args)
	}
	h.mirrors.guard(false)
	switch c.name {
	case "tick":
		return 0, h.onTick()
	case "cudaGetLastError":
		return int32(h.cuda.GetLastError()), nil
	case "cudaPeekAtLastError":
		return int32(h.cuda.PeekAtLastError()), nil
	}
	h.ticks = 0
	switch handler := handlers[c.name]; {
	case handler == nil:
		return 0, nonsense("something that is not a call")
	case h.inCallback && processCalls[c.name] == nil:
		err = h.cuda.Mistake(cuda.NotPermitted, "let the callback only note that the work is done, and make the call from another thread", "a callback may not call CUDA")
	default:
		err = handler(h, &c.args)
	}
	code, err := cuda.CodeOf(err)
	return int32(code), err
}

// yield gives the device all that the host has written.
func (h *Host) yield() error {
	if h.gone {
		return nil
	}
	if err := h.pager.release(); err != nil {
		return err
	}
	h.pager.commitReads()
	return h.mirrors.compare()
}

// callBack runs a function of the program's, and serves its faults.
func (h *Host) callBack(words ...uint64) error {
	if h.gone {
		return nil
	}
	if err := h.mirrors.refreshNow(); err != nil {
		return err
	}
	h.inCallback = true
	h.request(callBackRequest, words...)
	if err := h.serve(); err != nil {
		return err
	}
	h.inCallback, h.mirrors.compared, h.mirrors.worked = false, false, -1
	return nil
}

// onTick lets work run for a host that seems to wait for it without a call. Any other must not see work that it has not waited for.
func (h *Host) onTick() error {
	const callbackPatience, mirrorPatience, pollsPerTick = 10, 50, 16
	h.ticks++
	waits := h.pager.spins() || h.cuda.HasCallbacks() && h.ticks > callbackPatience || len(h.mirrors.all) > 0 && h.ticks > mirrorPatience
	if h.inCallback || !waits {
		// If it spins, it faults again.
		return h.pager.release()
	}
	for range pollsPerTick {
		if err := h.cuda.Poll(); err != nil {
			return err
		}
	}
	return nil
}
