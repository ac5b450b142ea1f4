package explain

import (
	"meshplayground/internal/event"
	"meshplayground/sim/internal/sched"
	"meshplayground/wasmhost/lanes"
)

// crash explains why lanes cannot go on. The values that it gives are the first lane's.
func (e *Explainer) crash(p sched.Position) *event.Finding {
	runtime := p.Warp.Block.Grid.Runtime
	culprit := p.Warp.Mem.Culprit[p.Mask.First()]
	switch p.Site.Kind {
	case lanes.Fault:
		if runtime == nil {
			break
		}
		message, hint := runtime.Fault(uint32(culprit))
		return e.findingAt(p, event.Fault, "%s", message).WithHint("%s", hint)
	case lanes.BadAccess:
		return e.badAccess(p, culprit)
	case lanes.BadCall:
		what := "points to no function of that type"
		if culprit == 0 {
			what = "is null"
		}
		return e.findingAt(p, event.Bounds, "a call through a pointer that %s", what).
			WithHint("check the index into the table of functions, and that the pointer's type is the function's")
	case lanes.BadJump:
		return e.findingAt(p, event.Bounds, "a jump to entry %d of a shorter table", culprit).
			WithHint("a switch got a value that the compiler was told cannot occur")
	case lanes.UnsetUse:
		return e.unsetUse(p)
	case lanes.PastEndUse:
		return e.pastEndUse(p)
	case lanes.Undefined:
		return e.undefined(p)
	case lanes.Overflow:
		if p.Site.Op == "alloca" {
			return e.findingAt(p, event.Bounds, "stack overflow: alloca asks for %d bytes, and its function may take %d in all", culprit, e.StackBytes).
				WithHint("check the size; a GPU thread's stack is small too. --stack-bytes raises the limit")
		}
		if p.Warp.Code().Sanitized {
			// Its frames are many times those that a GPU would have.
			return e.findingAt(p, event.Limit, "the recursion is too deep for the unoptimised build").WithHint("raise --stack-bytes")
		}
		return e.findingAt(p, event.Bounds, "stack overflow: the recursion needs more than the %d bytes kept for it", e.StackBytes).
			WithHint("check that the recursion ends; a GPU thread's stack is small too, so prefer a loop. --stack-bytes raises the limit")
	}
	if runtime != nil && runtime.Asserted() {
		return e.findingAt(p, event.Trap, "an assertion failed").WithHint("%s", e.Words.Hints.Assertion)
	}
	if runtime != nil {
		if message, hint := runtime.Stopped(); message != "" {
			return e.findingAt(p, event.Trap, "%s", message).WithHint("%s", hint)
		}
	}
	return e.findingAt(p, event.Trap, "the program trapped").WithHint("%s", e.Words.Hints.Trap)
}
