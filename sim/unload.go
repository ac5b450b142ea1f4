package sim

import (
	"slices"

	"meshplayground/internal/device"
	"meshplayground/sim/internal/sched"
)

// keptTranslations is how many outlast their modules, so that going back and forth between a few does not translate them again.
const keptTranslations = 8

func (s *simulator) Retire(id device.GridID) {
	g := s.sched.Grids()[id]
	s.sched.Retire(g)
	if s.options.Check == nil {
		// Only a check's findings and a recording come back to it.
		*g = sched.Grid{ID: id}
	}
}

func (s *simulator) Unload(loaded device.Module) error {
	m := loaded.(*module)
	if err := s.Free(m.context, m.Source.Globals.Address); err != nil {
		return err
	}
	return s.release(m.from)
}

// abandon undoes a Load that has failed, with so many modules loaded and these translations left.
func (s *simulator) abandon(loaded []device.Module, left []*translation) {
	// The Load's own error says more than any of these.
	for _, m := range loaded {
		_ = s.Unload(m)
	}
	for _, t := range left {
		_ = s.release(t)
	}
}

// release ends one load of a translation. A check keeps them all, since they are few and a replay needs them.
func (s *simulator) release(t *translation) error {
	t.loads--
	if t.loads > 0 || s.options.Check != nil {
		return nil
	}
	s.unloaded = slices.DeleteFunc(s.unloaded, func(other *translation) bool { return other == t || other.loads > 0 })
	s.unloaded = append(s.unloaded, t)
	if len(s.unloaded) <= keptTranslations {
		return nil
	}
	oldest := s.unloaded[0]
	s.unloaded = slices.Delete(s.unloaded, 0, 1)
	delete(s.modules, oldest.key)
	if parsed, _ := oldest.parse(); parsed != nil {
		return parsed.Close()
	}
	return nil
}
