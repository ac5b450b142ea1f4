package run

import (
	"bytes"
	"context"
	"math"
	"regexp"
	"slices"
	"strings"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/run/internal/explore"
	"meshplayground/internal/run/internal/limit"
	"meshplayground/internal/run/internal/stream"
	"meshplayground/sim"
	"meshplayground/wasmhost"
)

// withinLimits says why the check cannot be made, if it cannot. A nil check can.
func (c *Check) withinLimits(limits Limits) error {
	switch {
	case c == nil:
	case c.Schedules < 1 || c.First < 0 || c.First > math.MaxInt32:
		return usagef("a check needs at least one schedule, and they are numbered from 0 to %d", math.MaxInt32)
	case c.Accesses && c.Schedules > 1:
		return usagef("accesses are those of one schedule, and the check has %d", c.Schedules)
	case c.Schedules > limits.Schedules:
		return limit.Errorf("%d schedules are more than the limit of %d", c.Schedules, limits.Schedules).WithHint("ask for fewer, or raise --max-schedules")
	}
	return nil
}

// parallel reports whether this is a check that runs several schedules at once.
func (c *Check) parallel() bool { return c != nil && min(c.Cores, c.Schedules) > 1 }

// check gives package explore the means to run each schedule of a compiled mesh.
func check(ctx context.Context, req Request, env Env, built *compiled, s *stream.Stream) error {
	if err := s.ReportAll(sharedMemoryNotes(built)); err != nil {
		return err
	}
	mode, cache := req.AsCheck(), wasmhost.NewCache()
	// A failure to close cannot change the verdict.
	defer func() { _ = cache.Close() }()
	kernels, err := selectKernels(mode.Kernel, built)
	if err != nil {
		return err
	}
	r := newScheduleRunner(req, env, built, cache)
	r.kernels = kernels
	options := explore.Options{
		First: mode.First, Schedules: mode.Schedules, Cores: mode.Cores, Budget: mode.Budget, Accepting: mode.Accepting, FirstError: mode.Strict,
		Gate: env.Gate, Controls: env.Controls, ReportOverdue: env.reportOverdue,
		Try: func(ctx context.Context, schedule int) *explore.Trial {
			return r.try(ctx, schedule, &execution{profiles: mode.Profile && schedule == mode.First, recordsAccesses: mode.Accesses})
		},
	}
	if built.cuda != nil {
		// The first schedule may be the only one, and two hosts must not write a user's files at once.
		options.Cores = 1
	}
	if built.unoptimised.modules != nil {
		options.TryUnoptimised = func(ctx context.Context) *explore.Trial { return r.unoptimised().try(ctx, mode.First, &execution{}) }
	}
	err = explore.Run(ctx, options, s)
	s.UncheckedKernels = kernels.unchecked()
	if err != nil || s.Stopped || !s.Running {
		return err
	}
	return kernels.matchedNone()
}

// scheduleRunner runs a compiled mesh under the checkers, for a check or the debugger.
type scheduleRunner struct {
	// req and env are those of a plain run without samples or controls.
	req   Request
	env   Env
	built *compiled
	// cache has the translated programs, which all schedules share.
	cache  *wasmhost.Cache
	strict bool
	// allowed has the lines whose races are meant.
	allowed map[event.Place]bool
	// kernels is nil if all are checked.
	kernels *kernelSelection
}

func newScheduleRunner(req Request, env Env, built *compiled, cache *wasmhost.Cache) scheduleRunner {
	mode, _ := req.Mode.(Check)
	r := scheduleRunner{
		req:   Request{Files: built.files(), Dir: req.Dir, Seed: req.Seed, Args: req.Args, Limits: req.Limits},
		env:   Env{Tuning: env.Tuning, guard: env.guard, startHost: env.startHost, input: env.input},
		built: built, cache: cache, strict: mode.Strict,
	}
	if !r.strict {
		r.allowed = allowedRaces(built.files())
	}
	return r
}

// unoptimised returns a runner of the unoptimised build.
func (r scheduleRunner) unoptimised() scheduleRunner {
	built := *r.built
	r.built = &built
	if built.cuda != nil {
		optimised := built.cuda
		built.cuda = optimised.withUnoptimised(built.unoptimised.modules)
		for i := range built.cuda.modules {
			built.cuda.modules[i].Optimised = optimised.modules[i].PTX
		}
		return r
	}
	built.programs = slices.Clone(built.programs)
	for slot, module := range built.unoptimised.modules {
		built.programs[slot].PTX, built.programs[slot].Debuggable = module, isC(built.mesh.Images()[slot])
	}
	return r
}

// try runs one schedule as x, with a stream of its own. The caller sets x's profiles and recording.
func (r scheduleRunner) try(outer context.Context, schedule int, x *execution) *explore.Trial {
	t := &explore.Trial{Schedule: schedule}
	s := newStream(r.req, func(e event.Event) {
		if recorder := x.tools.Debugger; recorder != nil && e.Finding != nil {
			recorder.Note(e.Finding)
		} else if recorder != nil && e.Output != nil {
			recorder.NoteOutput()
		}
		switch {
		case e.Finding != nil:
			t.Findings = append(t.Findings, e.Finding)
		case e.End == nil:
			t.Events = append(t.Events, e)
		}
	})
	x.req, x.env, x.stream, x.built = r.req, r.env, s, r.built
	x.check = &sim.CheckOptions{
		Schedule: schedule, HostPlace: x.scriptPlace, Cache: r.cache, Strict: r.strict, Skips: r.kernels.skips,
		Allowed: func(at event.Place) bool { return r.allowed[event.Place{File: at.File, Line: at.Line}] },
	}
	var found []*event.Finding
	t.Status = s.Carry(context.WithoutCancel(outer), func(context.Context) error {
		ctx, stop := context.WithCancelCause(outer)
		defer stop(nil)
		x.stop = stop
		err := x.play(ctx)
		if x.tools.Checker != nil {
			found = x.tools.Checker.Findings()
			t.Typical = x.cuda != nil && !x.cuda.Synchronises()
		}
		if x.tools.Accesses != nil {
			s.Send(event.Event{Accesses: x.tools.Accesses.Record(found)})
		}
		return err
	})
	// The checkers' findings come first, since they are often the cause of the others.
	t.Findings, t.TimeNS = slices.Concat(found, t.Findings), s.TimeNS
	for _, f := range t.Findings {
		if s.Running {
			f.Schedule = &schedule
		}
		if f.Severity == event.Error {
			t.Status = max(t.Status, event.Failed)
		}
		r.kernels.note(f)
	}
	return t
}

var allowsRace = regexp.MustCompile(`(//|/\*|#).*\bcheck:\s*allow[ -]race`)

// allowedRaces finds the lines whose comment says that their races are meant.
func allowedRaces(files mesh.Files) map[event.Place]bool {
	allowed := map[event.Place]bool{}
	for name, data := range files {
		if !bytes.Contains(data, []byte("check:")) {
			continue
		}
		for i, line := range linesOf(files, name) {
			if allowsRace.MatchString(line) {
				allowed[event.Place{File: name, Line: i + 1}] = true
			}
		}
	}
	return allowed
}

func linesOf(files mesh.Files, name string) []string { return strings.Split(files.Text(name), "\n") }

func (x *execution) scriptPlace() event.Place {
	if x.locate == nil {
		return event.Place{}
	}
	return x.locate()
}
