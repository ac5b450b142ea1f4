package gpu

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"meshplayground/internal/event"
)

const findLine = "a GPU does not say which thread or line; --on wasm does"

// explain makes a finding of an error that a running kernel may have caused. It passes nil on.
func (g *gpu) explain(err error) error {
	code := codeOf(err)
	blame := func(kind event.Kind, what string) *event.Finding {
		f := event.Errorf(kind, event.Place{}, "%s (%v)", what, code).WithHint(findLine)
		f.Related = g.Where()
		if len(f.Related) == 1 {
			if g.options.CUDA {
				f.Message += " in " + g.name(g.running[0])
			}
			f.Place, f.Threads, f.Related = f.Related[0].Place, f.Related[0].Threads, nil
		}
		return f
	}
	switch code {
	case launchFailed, illegalInstruction, assertFailed:
		if code == assertFailed && g.options.CUDA {
			return g.placeAssertion(blame(event.Trap, "an assertion failed"))
		}
		if code == assertFailed || slices.ContainsFunc(g.persistent, func(k *grid) bool { return k.Runtime.Asserted() }) {
			return blame(event.Trap, "an assertion failed").WithHint("the output has its line and its condition")
		}
		for _, k := range g.persistent {
			if message, hint := k.Runtime.Stopped(); message != "" {
				return g.placeTrap(blame(event.Trap, message)).WithHint("%s", hint)
			}
		}
		return g.placeTrap(blame(event.Trap, "the program trapped"))
	case illegalAddress:
		return blame(event.Bounds, "an access at an address where the program has no memory")
	case wrongAddressSpace:
		return blame(event.Bounds, "an access to a kind of memory that the instruction cannot use, such as an atomic on a local variable")
	case invalidPC:
		return blame(event.Bounds, "a call or return to an address where there is no function")
	case stackError:
		return blame(event.Bounds, fmt.Sprintf("a thread has overrun or damaged its stack of %d bytes", g.stackBytes)).
			WithHint("check that the recursion ends, or raise --stack-bytes")
	case misalignedAddress:
		return blame(event.Misaligned, "an access at an address that is not a multiple of its size")
	case launchTimeout:
		return event.Machinef("the display's watchdog has ended the %s's kernels (%v)", g.words.Program, code).WithHint(noDisplay)
	}
	return driverFailure(err)
}

// placeTrap adds the lines at which the programs that were in a task can trap. If there is only one, that is the place.
func (g *gpu) placeTrap(f *event.Finding) *event.Finding {
	var places []event.Place
	certain := true
	for _, k := range g.running {
		if k.Runtime != nil && len(k.Runtime.Progress.BusyBlocks()) == 0 {
			continue
		}
		traps, complete := k.module.source.traps()
		// The instances of one program have the same traps.
		traps = slices.DeleteFunc(traps, func(at event.Place) bool { return slices.Contains(places, at) })
		places, certain = append(places, traps...), certain && complete
	}
	if certain && len(places) == 1 {
		f.Place = places[0]
		suspects := "the programs that were in a task"
		if g.options.CUDA {
			suspects = "the files whose kernels were running"
		}
		return f.WithHint("this is the only trap in %s; --on wasm says which thread reaches it", suspects)
	}
	for _, at := range places[:min(len(places), maxRelated)] {
		f.Related = append(f.Related, event.Related{Message: "it may have trapped here", Place: at})
	}
	return f
}

// Where knows only which grids are running, and what the memory of a persistent one shows: which blocks are in a task.
func (g *gpu) Where() (places []event.Related) {
	for _, k := range g.running {
		here := event.Related{Message: g.name(k) + " was running", Place: cmp.Or(k.Place, event.Place{File: k.module.File})}
		if k.Runtime != nil {
			here.Message, here.Threads = g.name(k)+" was in a task", g.busyBlocks(k)
		}
		if k.Runtime == nil || here.Threads != "" {
			places = append(places, here)
		}
	}
	return places
}

func (g *gpu) busyBlocks(k *grid) string {
	var numbers []string
	for _, block := range k.Runtime.Progress.BusyBlocks() {
		numbers = append(numbers, strconv.Itoa(block))
	}
	if len(numbers) == 0 {
		return ""
	}
	blocks := g.words.Block + " " + numbers[0]
	if len(numbers) > 1 {
		blocks = g.words.Block + "s " + strings.Join(numbers, ", ")
	}
	if g.hasInstances() {
		return fmt.Sprintf("%s %d, %s", g.words.Instance, k.Instance, blocks)
	}
	return blocks
}

func (g *gpu) hasInstances() bool {
	return slices.ContainsFunc(g.persistent, func(k *grid) bool { return k.Instance > 0 })
}

func (g *gpu) name(k *grid) string {
	if g.options.CUDA {
		return "`" + k.Name + "`"
	}
	if g.hasInstances() {
		return fmt.Sprintf("%q of %s %d", k.Name, g.words.Instance, k.Instance)
	}
	return strconv.Quote(k.Name)
}

func (g *gpu) endedEarly(k *grid) error {
	return k.module.errorf(event.Trap, "the kernel of %s has ended, though it was not halted", g.name(k)).
		WithHint("look for an exit in inline PTX, or for a write outside the view")
}

func (g *gpu) notStarted(k *grid) error {
	return k.module.errorf(event.Limit, "only %d of the %d %ss of %s have started within %v", k.Runtime.Progress.Started(), k.Blocks.Count(), g.words.Block, g.name(k), startPatience).
		WithHint("all %ss must be resident together: use fewer, and see with nvidia-smi what else is using the GPU", g.words.Block)
}
