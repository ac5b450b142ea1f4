package device

import (
	"context"
	"time"

	"meshplayground/internal/event"
)

// Tools are what a device can do beyond running grids. Each is nil where it cannot.
type Tools struct {
	Stepper  Stepper
	Checker  Checker
	Profiler Profiler
	Debugger Debugger
	Accesses AccessRecorder
	// TranslateTimes puts two readings of the threads' timer, the later of which has just been made, on the clock of Now.
	// It is nil if the two clocks are one.
	TranslateTimes func(start, end uint64) (uint64, uint64)
}

// Steps gives the time for an event.Origin. It reports false unless some tool traces values to their origins.
func (t Tools) Steps() (steps int64, traced bool) {
	switch {
	case t.Debugger != nil:
		return t.Debugger.Steps(), true
	case t.Accesses != nil:
		return t.Accesses.Steps(), true
	}
	return 0, false
}

// Stepper is for a device that moves only inside Advance, on a clock of its own. Asking changes nothing.
type Stepper interface {
	// Next is when a thread will next run, or Forever if none can until the host acts.
	Next() time.Duration
	// Work counts the instructions that warps have run.
	Work() int64
	// WhereIn is Where for one grid.
	WhereIn(GridID) []event.Related
	// Blocks says how many of a grid's have started, which are those of the lowest numbers, and which of those are resident, in order.
	Blocks(GridID) (started int64, resident []int64)
}

// Access is a way for the host to touch host-visible memory.
type Access uint8

// A word of a protocol is Loaded and Stored atomically. Read and Wrote are for other bytes.
const (
	Loaded Access = iota
	Stored
	Read
	Wrote
)

// Writes reports whether the access is one of the two that change memory.
func (a Access) Writes() bool { return a == Stored || a == Wrote }

// Checker looks for races, and so must hear of all that the host does.
type Checker interface {
	// Observe is called with each access to host-visible memory, after it if it writes.
	Observe(context int, how Access, bytes Range)
	// Mark returns all that comes before the next work of a stream, or the host's next access. Await puts those after a mark.
	// Nothing else orders two streams, or the host and a stream other than 0.
	Mark(Stream) Mark
	Await(Stream, Mark)
	// Synchronises reports whether the run has met an atomic, a volatile access or two grids at once. If not, every schedule is like this one.
	Synchronises() bool
	// Rest says whether the host is in a call that waits for nothing, and so learns nothing.
	Rest(resting bool)
	// HostDelay is how long the device runs before the host's next call, given the usual time.
	HostDelay(usual time.Duration) time.Duration
	// Findings are those so far that do not end a run.
	Findings() []*event.Finding
}

// Mark is a point in a stream, as a Checker knows it. Nil is the start.
type Mark any

// Profiler counts what source lines cost.
type Profiler interface {
	Profile() *event.Profile
	// PTX returns the modules of the profile's kernels, by their names.
	PTX() map[string][]byte
}

// AccessRecorder notes which thread read and wrote which element.
type AccessRecorder interface {
	// Steps gives the time for an event.Origin, and Wrong takes a value that an expect has refused.
	Steps() int64
	Wrong(event.WrongValue)
	// Record takes the Checker's Findings.
	Record([]*event.Finding) *event.Accesses
}

// Debugger records a run, and steps through it in both directions. The run may pause before any Advance, to be debugged and go on later.
type Debugger interface {
	// NoteOutput and Note tie a line of output, and a finding that is not the Checker's, to the present.
	NoteOutput()
	Note(*event.Finding)
	// Steps counts the steps so far, for an event.Origin.
	Steps() int64
	// Instructions counts the warp instructions that the run has taken.
	Instructions() int64
	// MemoryBytes is the size of the simulated memory.
	MemoryBytes() int64
	// Keep returns a copy of a finding, for Debug to go to. The Checker may still put another case in the original's place.
	Keep(*event.Finding) *event.Finding
	// SkipChecks turns the Checker off and frees its records, so that the run goes on as a plain run does.
	SkipChecks()

	// Attach must come before the first Debug.
	Attach(Driver)
	// Debug carries out a command, which may be about a finding. An error of kind Script refuses it, and changes nothing.
	Debug(context.Context, event.DebugCommand, *event.Finding) (*event.Debug, error)
}

// Driver is whoever makes the host's calls of a recorded run.
type Driver interface {
	// Resume lets the run go on. It pauses before an Advance once enough says so or, unless it is patient, when the user would rather not wait.
	Resume(patient bool, enough func() bool)
	// Ended reports whether the run cannot be resumed.
	Ended() bool
	// Rewind drops the run, so that the next Resume begins it again on the emptied device.
	Rewind()
}
