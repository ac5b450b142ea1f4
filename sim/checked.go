package sim

import (
	"time"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/internal/lanes"
	"meshplayground/sim/internal/check"
	"meshplayground/wasmhost"
)

// CheckOptions configure the checkers.
type CheckOptions struct {
	// Schedule 0 is a plain run's. The others hunt.
	Schedule int
	Layout   *event.Layout
	// Allowed reports whether a race at a place is meant, and ScriptPlace where the host script is now.
	Allowed     func(event.Place) bool
	ScriptPlace func() event.Place
	// Cache may be shared with the other schedules of a check.
	Cache *wasmhost.Cache
}

func (o *CheckOptions) cache() *wasmhost.Cache {
	if o == nil {
		return nil
	}
	return o.Cache
}

// checkedSimulator is a device.Checked.
type checkedSimulator struct{ *simulator }

func (s *simulator) withCheckers() checkedSimulator {
	o := s.options.Check
	options := check.Options{Layout: o.Layout, Allowed: o.Allowed, ScriptPlace: o.ScriptPlace}
	if o.Schedule > 0 {
		s.random.Seed(s.options.Seed, uint64(o.Schedule))
		s.hunt = newHunt(o.Schedule)
		options.Staleness, options.Seed = s.hunt.staleness, s.random.Uint64()
	}
	var programs []*lanes.Program
	for _, p := range s.programs {
		programs = append(programs, p.Program)
	}
	s.checker = check.New(programs, s.machine.Memory, options)
	for _, sys := range s.systems {
		s.checker.Place(sys.index, sys.mailbox.start)
	}
	return checkedSimulator{s}
}

func (s checkedSimulator) Observe(system int, how device.Access, offset, bytes uint32) {
	s.checker.Observe(system, how, offset, bytes)
}

func (s checkedSimulator) Rest(resting bool)          { s.checker.Rest(resting) }
func (s checkedSimulator) Findings() []*event.Finding { return s.checker.Findings() }

func (s checkedSimulator) Moment(usual time.Duration) time.Duration {
	if s.hunt == nil {
		return usual
	}
	return s.huntingMoment(usual)
}

func (s checkedSimulator) Launch(system, slot int) error {
	if err := s.simulator.Launch(system, slot); err != nil {
		return err
	}
	for _, n := range s.systems[system].kernels[slot].nodes {
		var blocks []int64
		for _, w := range n.warps {
			blocks = append(blocks, w.block.start)
		}
		for i, checked := range s.checker.Launch(system, slot, n.index, blocks) {
			n.warps[i].checked = checked
		}
		if s.hunt != nil {
			s.rankAfresh(n)
		}
	}
	return nil
}

func (s checkedSimulator) Running(system, slot int) bool {
	running := s.simulator.Running(system, slot)
	if !running {
		s.checker.Ended(system, slot)
	}
	return running
}

// checkedStep does in Go what the wasm's own step does, so that it can empty the log after each region.
func (s *simulator) checkedStep(w *warp, t *turn, g group, stopAt uint32) (next lanes.Next, err error) {
	regions := w.node.kernel.Regions
	var earlier lanes.Effects
	if w.polling == g {
		s.control.Effects, w.polling = lanes.Polled, group{}
	}
	for {
		if s.hunt != nil && regions[g.region].Orders {
			next, err = s.runShuffled(w, g)
			t.preempted = s.lingers(t, &regions[g.region]) || s.preempts()
		} else {
			next, err = s.runLogged(w, g)
		}
		if err != nil || next&lanes.Stop != 0 || s.control.Effects&lanes.Idled != 0 {
			break
		}
		if next&lanes.Back != 0 {
			earlier, s.control.Effects = earlier|s.control.Effects, 0
		}
		if g.region = next.Index(); g.region >= stopAt || s.control.Fuel <= 0 || t.preempted {
			if t.preempted && s.control.Effects == lanes.Polled {
				w.polling = g
			}
			break
		}
	}
	s.control.Effects |= earlier
	return next, err
}

// runLogged runs one region and checks it.
func (s *simulator) runLogged(w *warp, g group) (lanes.Next, error) {
	region, fuel := &w.node.kernel.Regions[g.region], s.control.Fuel
	next, err := w.run(g, 0)
	if err != nil || len(region.Accesses) == 0 {
		return next, err
	}
	stale, err := s.checker.Step(w.checked, g.region, int((fuel-s.control.Fuel)/region.Cost))
	if stale {
		// Memory has news for this warp already, so it is not going round in vain.
		w.probe, w.node.probe, s.hang = probe{}, probe{}, hangWatch{}
	}
	return next, err
}

func (s *simulator) checkBarrier(n *node, id int) {
	waiters := n.barriers[id].waiters
	s.waiters = s.waiters[:0]
	for _, w := range waiters {
		s.waiters = append(s.waiters, w.checked)
	}
	s.checker.Release(s.waiters, id, len(waiters) == n.liveWarps, id == loopBarrier)
	if s.hunt != nil && id == loopBarrier {
		s.rankAfresh(n)
	}
}
