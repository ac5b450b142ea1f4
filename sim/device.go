package sim

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/sim/internal/accesses"
	"meshplayground/sim/internal/check"
	"meshplayground/sim/internal/explain"
	"meshplayground/sim/internal/memory"
	"meshplayground/sim/internal/profile"
	"meshplayground/sim/internal/sched"
)

// simulator is a device.Device.
type simulator struct {
	options Options
	memory  *memory.Memory
	sched   *sched.Scheduler
	explain *explain.Explainer
	// modules keeps each translation, for other contexts and for a run that starts over.
	modules map[moduleKey]*translation
	// unloaded are the translations that no context has, oldest first.
	unloaded []*translation
	// These are nil unless the options ask for them. A recorded run's checker is the debugger's.
	checker  *check.Checker
	profiler *profile.Profiler
	accesses *accesses.Recorder
	warned   map[event.Place]bool
}

func (s *simulator) Properties() device.Properties { return s.options.Properties }
func (s *simulator) Printed() string               { return s.sched.Printed() }
func (s *simulator) Wake()                         { s.sched.Wake() }
func (s *simulator) Now() time.Duration            { return s.sched.Now() }
func (s *simulator) Where() []event.Related        { return s.explain.Where(nil) }
func (s *simulator) Close() error                  { return s.memory.Machine.Close() }

func (s *simulator) Allocate(asked device.Allocation) (device.Buffer, error) {
	a, err := s.memory.Allocate(withSortedStatistics(asked), nil)
	if err != nil {
		return device.Buffer{}, err
	}
	buffer := device.Buffer{Address: a.Address}
	if a.HostVisible {
		buffer.Host = s.memory.Bytes(a.Extent)
	}
	return buffer, nil
}

func withSortedStatistics(a device.Allocation) device.Allocation {
	a.Statistics = slices.SortedFunc(slices.Values(a.Statistics), func(a, b device.Span) int { return int(a.Offset - b.Offset) })
	return a
}

func (s *simulator) Relabel(described device.Allocation, grants map[device.GridID][]device.Grant) {
	a := s.memory.Relabel(withSortedStatistics(described))
	for _, o := range s.sched.Observers {
		o.Relabelled(a, grants)
	}
}

func (s *simulator) Free(context int, address uint64) error {
	a := s.memory.Find(context, address)
	if a == nil || a.Freed || a.Address != address {
		return fmt.Errorf("there is no allocation at %#x to free", address)
	}
	s.sched.Free(a)
	return nil
}

func (s *simulator) Copy(c device.Copy) error {
	to, from := device.Range{Address: c.To, Bytes: uint64(c.Bytes)}, device.Range{Address: c.From, Bytes: uint64(c.Bytes)}
	bytesOf := func(r device.Range) []byte {
		if r.Address == 0 {
			return c.Host
		}
		return s.memory.Resolve(c.Context, r)
	}
	target, source := bytesOf(to), bytesOf(from)
	switch {
	case c.Bytes == 0:
		return nil
	case int64(len(target)) < c.Bytes || !c.Fill && int64(len(source)) < c.Bytes:
		return fmt.Errorf("a copy of %d bytes from %#x to %#x is outside the allocations", c.Bytes, c.From, c.To)
	case c.Fill:
		memory.Fill(target, c.Value)
	default:
		copy(target[:c.Bytes], source)
	}
	for _, o := range s.sched.Observers {
		o.Copied(c)
	}
	if c.To != 0 {
		s.Wake()
	}
	return nil
}

func (s *simulator) Launch(id device.GridID) error { return s.sched.Launch(s.sched.Grids()[id]) }

func (s *simulator) Running(id device.GridID) bool {
	g := s.sched.Grids()[id]
	if g.Running() {
		return true
	}
	for _, o := range s.sched.Observers {
		o.Awaited(g)
	}
	return false
}

func (s *simulator) Advance(ctx context.Context, until time.Duration) error {
	err := s.sched.Advance(ctx, until)
	if err == nil {
		return nil
	}
	if stop, stopped := errors.AsType[*sched.Stop](err); stopped {
		return s.explain.Finding(stop)
	}
	return err
}

func (s *simulator) warnOnce(stop *sched.Stop) {
	f := s.explain.Finding(stop)
	if s.options.Warn == nil || s.warned[f.Place] {
		return
	}
	if s.warned == nil {
		s.warned = map[event.Place]bool{}
	}
	s.warned[f.Place] = true
	s.options.Warn(f)
}

func (s *simulator) Tools() device.Tools {
	tools := device.Tools{Stepper: stepperTool{s}}
	if s.options.Check != nil {
		tools.Checker = checkerTool{s}
	}
	if s.profiler != nil {
		tools.Profiler = s.profiler
	}
	if s.accesses != nil {
		tools.Accesses = s.accesses
	}
	return tools
}

type stepperTool struct{ *simulator }

func (s stepperTool) Next() time.Duration { return s.sched.Next() }
func (s stepperTool) Work() int64         { return s.sched.Work() }

func (s stepperTool) WhereIn(id device.GridID) []event.Related {
	return s.explain.Where(s.sched.Grids()[id])
}

func (s stepperTool) Blocks(id device.GridID) (started int64, resident []int64) {
	g := s.sched.Grids()[id]
	if from, to := g.Wave(); from < to {
		for index := from; index < to; index++ {
			resident = append(resident, index)
		}
		return to, resident
	}
	for b := range s.sched.Blocks() {
		if b.Grid == g && b.Live() {
			resident = append(resident, b.Index)
		}
	}
	slices.Sort(resident)
	return g.Started(), resident
}

type checkerTool struct{ *simulator }

func (s checkerTool) Rest(resting bool)                           { s.checker.Rest(resting) }
func (s checkerTool) Mark(stream device.Stream) device.Mark       { return s.checker.Mark(stream) }
func (s checkerTool) Await(stream device.Stream, m device.Mark)   { s.checker.Await(stream, m) }
func (s checkerTool) Synchronises() bool                          { return s.checker.Synchronises() }
func (s checkerTool) Findings() []*event.Finding                  { return s.checker.Findings() }
func (s checkerTool) HostDelay(usual time.Duration) time.Duration { return s.sched.HostDelay(usual) }

func (s checkerTool) Observe(context int, how device.Access, bytes device.Range) {
	for _, o := range s.sched.Observers {
		o.Observe(context, how, bytes)
	}
}
