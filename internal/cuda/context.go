package cuda

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
)

// Options connect a Context to its host and its watchers. Any function may be nil.
type Options struct {
	// Seed decides the order of work that is ready at the same time.
	Seed uint64
	// Report takes the findings that do not end the run, and Print what kernels print, which need not be whole lines.
	Report func(*event.Finding)
	Print  func(text string) error
	// Tick is called before each step of the device. An error ends the run.
	Tick func() error
	// Finished hears of each operation that has ended.
	Finished func(Operation)
	// Allocated hears of each allocation, and Freeing of each whose bytes are about to go.
	Allocated, Freeing func(*Allocation)
}

// Context is the state of CUDA's runtime for one program. One goroutine uses it.
//
// Work that it is given waits in a queue, and runs only while the host waits or polls. A method's error is a *Failure,
// from which the program may go on, or else it ends the run.
type Context struct {
	// Site is where the host is. The host sets it before each call.
	Site Site
	// Yield, if set, is called before the device works and before the host's accesses so far are put in order with that work.
	// A host that holds pages of managed or pinned memory gives them back then.
	Yield func() error
	// PerThreadDefault makes Default stand for PerThread, as CUDA_API_PER_THREAD_DEFAULT_STREAM does.
	PerThreadDefault bool
	// Journal, if it is set before any work is queued, lists all of it.
	Journal *Journal

	ctx        context.Context
	dev        device.Device
	properties device.Properties
	// tools has nil for those that the device lacks.
	tools   device.Tools
	options Options
	random  *rand.Rand
	limits  [len(usualLimits)]uint64

	modules map[string]*Module
	// allocations are in the order of their addresses. A freed one stays until another takes its place.
	allocations []*Allocation
	// allocated counts them all, and usedBytes is the size of those that are left.
	allocated int
	usedBytes int64
	handles
	queue

	threads     map[uint64]*thread
	unseen      []unseenLaunch
	lastFailure *event.Finding
	reported    map[reportKey]bool
}

// Open loads modules on an empty device. ctx bounds all that the Context does.
func Open(ctx context.Context, dev device.Device, sources []device.Source, o Options) (*Context, error) {
	c := &Context{
		ctx: ctx, dev: dev, properties: dev.Properties(), tools: dev.Tools(), options: o, random: rand.New(rand.NewPCG(o.Seed, 0)), limits: usualLimits,
		modules: map[string]*Module{}, threads: map[uint64]*thread{}, reported: map[reportKey]bool{},
	}
	c.resetHandles()
	return c, c.Load(sources...)
}

// Properties are the device's.
func (c *Context) Properties() device.Properties { return c.properties }

// Reset is cudaDeviceReset.
func (c *Context) Reset() error {
	if err := c.Synchronize(); err != nil {
		return err
	}
	for _, a := range c.Allocations() {
		undo := c.freeNow
		if a.Kind == Variable {
			undo = c.restore
		}
		if err := undo(a); err != nil {
			return err
		}
	}
	c.limits = usualLimits
	c.resetHandles()
	return nil
}

// Finish is for when the host has ended. It runs the work that is left, so that its faults are found.
// With noteLeaks, a check notes what was never freed.
func (c *Context) Finish(noteLeaks bool) error {
	c.Site = Site{Call: "the end of the program"}
	err := c.Synchronize()
	if err == nil && noteLeaks && c.tools.Checker != nil {
		c.noteLeaks()
	}
	return err
}

func (c *Context) noteLeaks() {
	const mostNamed = 4
	leaked := c.Leaks()
	if len(leaked) == 0 {
		return
	}
	note := event.Errorf(event.API, leaked[0].Place, "%s, is never freed", leaked[0].Description()).WithHint("call %s once it is no longer needed", leaked[0].Kind.freedBy())
	note.Severity = event.Note
	if len(leaked) > 1 {
		note.Message += ", like " + device.Count(int64(len(leaked)-1), "other allocation")
	}
	for _, a := range leaked[1:min(len(leaked), 1+mostNamed)] {
		note.Related = append(note.Related, event.Related{Place: a.Place, Message: a.Name + " is never freed"})
	}
	c.report(note)
}

// Allocations returns those that have not been freed, oldest first.
func (c *Context) Allocations() []*Allocation {
	live := slices.DeleteFunc(slices.Clone(c.allocations), func(a *Allocation) bool { return a.Freed })
	slices.SortFunc(live, func(a, b *Allocation) int { return cmp.Compare(a.Number, b.Number) })
	return live
}

func (c *Context) yield() error {
	if c.Yield == nil {
		return nil
	}
	return c.Yield()
}
