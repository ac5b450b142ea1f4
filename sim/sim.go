// Package sim is a simulated GPU: a device.Device that runs kernels as independent lanes, under a seeded scheduler and a virtual clock.
//
// The same modules, seed and host calls give the same run. What a GPU would answer with a crash
// or a hang is an *event.Finding at the user's line. Threads that only wait cost no work.
//
// This package only puts the parts together: code translates, memory allocates, sched runs, explain words
// what has gone wrong, and check, profile, accesses and debug observe.
package sim

import (
	"context"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/sim/internal/accesses"
	"meshplayground/sim/internal/check"
	"meshplayground/sim/internal/code"
	"meshplayground/sim/internal/debug"
	"meshplayground/sim/internal/explain"
	"meshplayground/sim/internal/memory"
	"meshplayground/sim/internal/profile"
	"meshplayground/sim/internal/sched"
	"meshplayground/wasmhost"
)

// DefaultStackBytes is the usual Options.StackBytes. It is more than a GPU's, since frames here also hold the arguments that a GPU passes in registers.
const DefaultStackBytes = 8 << 10

// RecordingBytes is about the most that a recorded run holds beyond a check.
const RecordingBytes = 256 << 20

// Options configure a simulator.
type Options struct {
	// Properties are those of the GPU to simulate. Its MemoryBytes hold the allocations and the resident threads.
	Properties device.Properties
	Words      *device.Vocabulary
	Seed       uint64
	// StackBytes is what a thread's stack has beyond its deepest chain of calls, if the kernel is recursive.
	StackBytes int
	// Warn takes the findings that do not end the run. It may be nil.
	Warn func(*event.Finding)
	// Source gives the text of a source file, in which a check finds the line for a barrier and the name of an array. It may be nil.
	Source func(file string) string
	// CUDA says that the kernels are ordinary ones, which may call vprintf, malloc, free and __assertfail, and copy what nobody has written.
	CUDA bool
	// Tuning says when regions get SIMD code. It changes no run that has no race.
	Tuning wasmhost.Tuning
	// Cores is how many a plain run may use. It changes no run.
	Cores int

	// Check, if set, gives the device a Checker.
	Check *CheckOptions
	// Profile gives it a Profiler. With FollowWork, which needs Check, that also says who did the work that reached the host.
	Profile, FollowWork bool
	// Accesses, which needs Check and Source, gives it an AccessRecorder.
	Accesses bool
	// Record, which needs Check, gives it a Debugger.
	Record bool
}

// CheckOptions configure the checker.
type CheckOptions struct {
	// Schedule 0 is a plain run's. The others are made to find bugs.
	Schedule int
	// Allowed reports whether a race at a place is meant, and HostPlace where the host's program is now.
	Allowed   func(event.Place) bool
	HostPlace func() event.Place
	// Strict makes every race an error.
	Strict bool
	// Skips is asked at each launch whether to leave that kernel unchecked. It may be nil.
	Skips func(kernel string) bool
	// Cache may be shared with the other schedules of a check.
	Cache *wasmhost.Cache
}

func (o Options) forCode() code.Options {
	traced := o.Profile || o.Record
	return code.Options{StackBytes: o.StackBytes, Logged: traced || o.Check != nil, Traced: traced, Checked: o.Check != nil, Tuning: o.Tuning, Words: o.Words, CUDA: o.CUDA, Source: o.Source}
}

// Open returns an empty simulator.
func Open(ctx context.Context, o Options) (device.Device, error) {
	var cache *wasmhost.Cache
	if o.Check != nil {
		cache = o.Check.Cache
	}
	m, err := memory.New(ctx, o.Properties.MemoryBytes, cache)
	if err != nil {
		return nil, err
	}
	o.Properties.Simulated, o.Properties.MemoryBytes = true, m.Limit()
	s := &simulator{options: o, memory: m, sched: sched.New(m, o.Properties, o.Seed, o.forCode().Logged, o.Cores), modules: map[moduleKey]*translation{}}
	s.explain = &explain.Explainer{Sched: s.sched, Words: o.Words, Source: o.Source, StackBytes: o.StackBytes}
	s.sched.Warn = s.warnOnce
	if o.Record {
		recorded := debug.Record(s, s.explain)
		Restart(recorded, o)
		return recorded, nil
	}
	if o.Profile {
		s.profiler = profile.New(m, o.FollowWork)
		s.sched.Observers = append(s.sched.Observers, s.profiler)
	}
	if o.Accesses {
		s.accesses = accesses.New(m, o.Source, o.Check.HostPlace)
		s.sched.Observers = append(s.sched.Observers, s.accesses)
	}
	if o.Check != nil {
		s.checker = s.newChecker(nil)
		s.sched.Observers = append(s.sched.Observers, s.checker)
	}
	return s, nil
}

// Restart empties a device that was opened with Record, for a host that starts over. Only the options' functions may differ.
func Restart(dev device.Device, o Options) {
	recorded := dev.(*debug.Device)
	s := recorded.Device.(*simulator)
	s.options.Check, s.options.Warn, s.warned = o.Check, o.Warn, nil
	recorded.Debugger.Restart(o.Check.HostPlace, func() *check.Checker { return s.newChecker(recorded.Debugger.Found) })
}

// newChecker also sets the schedule.
func (s *simulator) newChecker(found func(*event.Finding, []check.Evidence)) *check.Checker {
	o := s.options.Check
	options := check.Options{Words: s.options.Words, Allowed: o.Allowed, Strict: o.Strict, Skips: o.Skips, HostPlace: o.HostPlace, Source: s.options.Source, Found: found}
	if s.accesses != nil {
		options.Found, options.Raced = s.accesses.Found, s.accesses.Raced
	}
	if o.Schedule > 0 {
		options.Staleness, options.Seed = s.sched.Prioritise(s.options.Seed, o.Schedule)
	}
	return check.New(s.memory, options)
}

// Translate returns the wasm that a simulator runs for a kernel of one of its modules, in blocks of one row.
func Translate(loaded device.Module, kernel string, sharedBytes int) ([]byte, error) {
	lowered, err := loaded.(*module).Lower(kernel, device.Row(1), sharedBytes)
	if err != nil {
		return nil, err
	}
	return lowered.Wasm, nil
}
