package check

import (
	"fmt"

	"meshplayground/internal/event"
	"meshplayground/wasmhost/lanes"
)

// asyncVerb says what a cp.async or an mbarrier's instruction does to the bytes, and is "" for any other access.
func (a *access) asyncVerb() string {
	if a.site.Stop == nil {
		return ""
	}
	switch op := a.site.Stop.Async.Op; {
	case op == lanes.StartCopy && a.is(writes):
		return "starts an asynchronous copy to"
	case op == lanes.StartCopy:
		return "starts an asynchronous copy from"
	case op == lanes.InitBarrier:
		return "initialises an mbarrier in"
	case op == lanes.InvalBarrier:
		return "invalidates an mbarrier in"
	}
	return "uses an mbarrier in"
}

// explainAsync names the wait or the barrier that a race with a copy or with an mbarrier's init lacks.
func (c *Checker) explainAsync(r *race, f *event.Finding) {
	first, second := r.first.access, r.second.access
	if first.site.Stop == nil && second.site.Stop == nil || first.warp.block != second.warp.block && first.time != unfinished {
		return
	}
	ownThread := first.warp.block == second.warp.block && first.warp.index == second.warp.index && r.first.lanes == 1<<r.second.lane
	barrier := c.words.Calls.BlockBarrier
	switch {
	case first.is(copying) && first.site == second.site && !ownThread && first.time == unfinished:
		f.Hint = "check the indices: two threads copy to these bytes, and neither copy has been waited for"
	case first.time == unfinished:
		f.Message += ", before the wait for an asynchronous copy"
		f.Related[0].Message += ": nothing has waited for that copy"
		f.Hint = "the thread that starts a copy must first wait for it, with cp.async.wait_all, or with a commit_group and then a wait_group " +
			"that leaves only newer groups pending" + c.words.Hints.AsyncWait + ", or else through an mbarrier"
		if first.warp.block != second.warp.block {
			f.Hint += "; then it must be ordered before this access"
		} else if !ownThread {
			f.Hint += fmt.Sprintf("; %s does not wait for copies, and belongs after that wait. "+
				"If this access is meant to come first, the copy starts too early: call %[1]s before the cp.async", barrier)
		}
	case first.is(copying):
		f.Hint = fmt.Sprintf("a wait covers only its own thread's copies: call %s after the wait, or have this thread wait at the copy's mbarrier", barrier)
	case second.is(copying):
		f.Hint = fmt.Sprintf("a copy may touch these bytes as soon as it starts: call %s, or wait at an mbarrier, between their last use and the cp.async", barrier)
	case first.site.Stop != nil && first.is(writes) || second.site.Stop != nil && second.is(writes):
		f.Hint = fmt.Sprintf("one thread initialises an mbarrier, and all pass %s before they use it, and again before it is invalidated or initialised anew", barrier)
	}
}
