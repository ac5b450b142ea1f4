package sim

// hangWatch finds the hangs that parking cannot: loops that change memory and change it back, such
// as one that takes a lock to look at a flag. It samples the whole state while the host waits.
//
// A repeat shows only that the usual schedule goes on for ever. That one keeps lanes together and
// gives a lock to the lowest, so it can starve the lane that would end the loop. After a repeat the
// lanes are therefore shaken: they run one by one in a random order. Only a state that outlasts this is a hang.
type hangWatch struct {
	// due is the amount of work at which to sample next, and shakeUntil that at which a shake ends.
	due, shakeUntil int64
	shakes          int
	// threads holds the fingerprints of all threads' states so far. For those that came again, states
	// holds the fingerprint with memory too and memories that of memory alone, each with the number
	// of shakes before it was first seen.
	threads          map[uint64]bool
	states, memories map[uint64]int
}

const (
	// A sample costs little beside the work between two.
	workPerSample, workPerWarp, bytesPerWork = 32 << 10, 256, 128
	workPerShake                             = 4 << 20
	maxRemembered                            = 1 << 16
	// Until memory has been seen in fewMemories different states, a hang is likely, and samples come sooner.
	haste, fewMemories = 8, 8
	// Each shake may leave the lanes in another cycle. After so many with the same memory, that is a hang too.
	vainShakes = 3
)

// hangs reports whether the whole state has come round again, in spite of a shake.
func (s *simulator) hangs() bool {
	h := &s.hang
	if s.work < h.due {
		return false
	}
	fresh := h.due == 0
	h.due = s.work + hurried(workPerSample+workPerWarp*int64(len(s.warps)), h.shakes > 0 && len(h.memories) < fewMemories)
	if fresh {
		return false
	}
	for _, w := range s.warps {
		if w.status == queued && w.readyLanes()&^w.ranInWatch != 0 {
			return false
		}
	}
	for _, w := range s.warps {
		w.ranInWatch = 0
	}
	if h.threads == nil || len(h.threads)+len(h.states) > maxRemembered {
		h.threads, h.states, h.memories = map[uint64]bool{}, map[uint64]int{}, map[uint64]int{}
	}
	threads := s.hashWarps(s.warps)
	if !h.threads[threads] {
		h.threads[threads] = true
		return false
	}
	h.due += hurried(s.meshMemory.bytes/bytesPerWork, len(h.memories) < fewMemories)
	memory := s.hashMemory()
	if _, seen := h.memories[memory]; !seen {
		h.memories[memory] = h.shakes
	}
	state := fold(threads, memory)
	switch shakes, seen := h.states[state]; {
	case !seen:
		h.states[state] = h.shakes
	case shakes < h.shakes, h.shakes-h.memories[memory] >= vainShakes:
		return true
	default:
		h.shakes++
		h.shakeUntil = s.work + workPerShake
		h.due = h.shakeUntil + workPerSample
	}
	return false
}

func hurried(work int64, likely bool) int64 {
	if likely {
		return work / haste
	}
	return work
}

// takeLane is takeGroup during a shake: any one lane takes any one step.
func (s *simulator) takeLane(w *warp) (g group, stopAt uint32) {
	ready := w.readyLanes()
	for range s.below(int64(ready.Count())) {
		ready &= ready - 1
	}
	return w.takeLanes(1 << ready.First()), 0
}
