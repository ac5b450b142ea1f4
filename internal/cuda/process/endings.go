package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"meshplayground/internal/cuda"
	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/internal/sandbox"
)

// The answers to a signal.
const (
	resume = iota
	// step lends a page to one instruction.
	step
	die
)

// access is what an instruction that has faulted was doing, as far as the processor says.
type access uint64

const (
	touching access = iota
	reading
	writing
)

func (a access) String() string { return [...]string{"touches", "reads", "writes"}[min(a, writing)] }

// onSignal gives the host a page that it may have. Anything else ends the run, once the process has flushed its output.
func (h *Host) onSignal(a *args) (int32, error) {
	signal, code, address, how, stack, canStep := syscall.Signal(a.int(0)), a.int(1), a[2], access(a[3]), a[4], a[5] != 0
	const sentByKernel = 128
	site := h.cuda.Site
	// A process that sends a signal, and a fault that has no address, leave other things there.
	hasAddress := signal == syscall.SIGSEGV && code > 0 && code != sentByKernel
	switch {
	case signal == sandbox.RefusalSignal:
		h.reportRefusals(site)
		return resume, nil
	case hasAddress && h.pager.holds(address):
		return h.pager.fault(address, how, canStep)
	case hasAddress && h.mirrors.section.Holds(address):
		return h.mirrors.fault(address, how, canStep), nil
	case hasAddress && h.cuda.Find(address) != nil:
		h.death = h.trespass(address, "the host "+how.String())
	case hasAddress && h.standInAt(address) != nil:
		h.death = h.standInAt(address).misused(site, "the host "+how.String())
	case hasAddress && address < 1<<16:
		h.death = site.Errorf(event.Exit, "the host has crashed: it %s through a null pointer", how).
			WithHint("check that it was allocated, and what malloc or fopen returned; the host's memory is limited by --max-host-memory")
	case hasAddress && address+1<<16-stack < 1<<17:
		h.death = site.Errorf(event.Exit, "the host has crashed: its stack has overflowed").
			WithHint("allocate large arrays with malloc or std::vector, not as local variables, and check that recursion ends")
	case signal == syscall.SIGSEGV || signal == syscall.SIGBUS:
		h.death = site.Errorf(event.Exit, "the host has crashed: it touches memory that is not its own (%v)", signal).
			WithHint("check the index and the pointer, and the size of each copy to the host")
	case signal == syscall.SIGFPE:
		h.death = site.Errorf(event.Exit, "the host has crashed: it divides an integer by zero, or the least one by -1").WithHint("check the divisor first")
	case signal == syscall.SIGABRT:
		h.death = h.aborted()
	case signal == syscall.SIGILL || signal == syscall.SIGTRAP:
		h.death = site.Errorf(event.Exit, "the host has crashed: it has reached a trap").WithHint("the compiler puts one where the program's behaviour is undefined")
	default:
		h.death = site.Errorf(event.Exit, "the host was ended by a signal (%v)", signal)
	}
	h.explainWithFailure(h.death)
	return die, nil
}

// reportRefusals puts the warnings of a confined process at a site, or without one at main.
func (h *Host) reportRefusals(site cuda.Site) {
	for _, refusal := range h.connection.Refusals() {
		f := site.Errorf(refusal.Kind, "%s", refusal.Message)
		f.Severity, f.Hint, f.Place = refusal.Severity, refusal.Hint, cmp.Or(f.Place, h.options.Executable.main())
		h.options.Warn(f)
	}
}

// trespass is the finding for the host's use of an address that belongs to an allocation, and that it may not touch.
func (h *Host) trespass(address uint64, who string) *event.Finding {
	a, site := h.cuda.Find(address), h.cuda.Site
	at := a.At(int64(address - a.Address))
	switch outside := a.Outside(device.Range{Address: address, Bytes: uint64(max(1, a.ElementBytes))}); {
	case a.Freed:
		f := site.Errorf(event.Bounds, "%s %s of %s, which has been freed", who, at, a.Description()).WithHint("free it after its last use")
		f.Related = append(f.Related, a.WhereFreed())
		return f
	case outside != "" && h.pager.mappings[a] != nil:
		return site.Errorf(event.Bounds, "%s %s", who, outside).WithHint("check the index against the number of elements, and that the allocation's size is in bytes")
	}
	return site.Errorf(event.Bounds, "%s %s of %s, which is device memory", who, at, a.Description()).
		WithHint("only kernels can follow a device pointer: copy the data with cudaMemcpy, or allocate it with cudaMallocManaged")
}

func (h *Host) aborted() *event.Finding {
	site, said := h.cuda.Site, strings.Join(h.output.complaints[:], "\n")
	switch {
	case strings.Contains(said, "std::bad_alloc"):
		return site.Errorf(event.Exit, "the host has run out of memory").WithHint("check the size, or raise --max-host-memory")
	case strings.Contains(said, "terminate called after throwing"):
		return site.Errorf(event.Exit, "the host throws an exception that nothing catches").WithHint("its standard error says which")
	case strings.Contains(said, "Assertion"):
		return site.Errorf(event.Exit, "an assert has failed on the host").WithHint("its standard error has the condition")
	case slices.ContainsFunc([]string{"free()", "malloc", "realloc()", "corrupt", "munmap_chunk()"}, func(word string) bool { return strings.Contains(said, word) }):
		return site.Errorf(event.Exit, "the host has aborted, since its heap is damaged").
			WithHint("look for a write or a cudaMemcpy past the end of a host array, or a second free")
	}
	return site.Errorf(event.Exit, "the host has aborted")
}

// cannotLoad matches what the launcher and the dynamic linker say of an executable that was built for another system.
var cannotLoad = regexp.MustCompile("starting the program: .*|error while loading shared libraries: .*|version `.*' not found|undefined symbol: .*")

// verdict is nil for a process that has ended well.
func (h *Host) verdict() error {
	f := h.unserved()
	switch exit := h.exit; {
	case exit.Limit != nil:
		exit.Limit.Place = h.options.Executable.main()
		return exit.Limit
	case f != nil:
		return f
	case exit.Signal == StraySignal:
		return event.Errorf(event.Unsupported, h.options.Executable.main(), "a process that the program has started uses CUDA, and only the first process has a device").
			WithHint("give the playground the program that launches the kernels, and leave out tests that fork, as with GoogleTest's --gtest_filter=-*DeathTest*")
	case exit.Signal != 0:
		f = event.Errorf(event.Exit, h.options.Executable.main(), "the host was ended by a signal (%v)", exit.Signal)
	case exit.Status == 0:
		return nil
	case !h.started && cannotLoad.MatchString(h.output.complaints[1]):
		return event.Machinef("the host cannot start on this machine: %s", strings.TrimPrefix(cannotLoad.FindString(h.output.complaints[1]), "starting the program: ")).
			WithHint("a worker runs what its server has linked, so it needs the same kind of processor, and C and C++ libraries that are no older; the same image has those")
	case len(h.exitSite.Trace) > 0 || h.exitSite.Call == "":
		f = h.exitSite.Errorf(event.Exit, "the program exits with status %d", exit.Status)
		f.Place = cmp.Or(f.Place, h.options.Executable.main())
	default:
		f = event.Errorf(event.Exit, h.options.Executable.main(), "main returns %d", exit.Status)
	}
	f.Hint = "any status but 0 means that a program has failed; its output may say why"
	h.explainWithFailure(f)
	return f
}

// explainWithFailure adds why the last call failed, since a program that checks its calls mostly ends at one that does.
func (h *Host) explainWithFailure(f *event.Finding) {
	if failure := h.cuda.LastFailure(); failure != nil {
		f.Related = append(f.Related, event.Related{Place: failure.Place, Message: "before that, " + failure.Message})
	}
}

// locate adds where the host is to a limit that has ended the run, unless its kernels are to blame.
func (h *Host) locate(err error) error {
	limit, ok := errors.AsType[*event.Finding](err)
	if !ok || limit.Kind != event.Limit || limit.File != "" {
		return err
	}
	site, doing := h.cuda.Site, "the host was in "+h.cuda.Site.Call
	if site.Call == "" {
		doing = "the host was running"
		if h.connection.State() == ReadingStdin {
			doing = "the host was waiting for input"
		}
		site = h.askWhere()
	}
	located := site.Errorf(limit.Kind, "%s", limit.Message)
	located.Severity, located.Hint = limit.Severity, limit.Hint
	if len(h.cuda.Device().Where()) == 0 || h.cuda.Site.Call == "" {
		// No thread is to be named in the host's stead.
		located.Message, located.Threads = fmt.Sprintf("%s; %s", limit.Message, doing), "the host"
	}
	if strings.HasSuffix(doing, "input") {
		located.Hint = "give it its input, as with < FILE, or none with < /dev/null"
	}
	return located
}

// askWhere interrupts the process, which has no further use.
func (h *Host) askWhere() cuda.Site {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second/2)
	defer cancel()
	h.ctx, h.onSilence = ctx, func() error { return nil }
	h.connection.Signal(WhereSignal)
	c, err := h.receiveCall()
	if err != nil {
		return cuda.Site{}
	}
	return cuda.Site{Trace: h.trace(c.frames)}
}
