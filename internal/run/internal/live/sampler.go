package live

import (
	"bytes"
	"time"

	"meshplayground/internal/event"
	"meshplayground/internal/host"
	"meshplayground/internal/run/internal/stream"
)

// SamplePeriod is the wall time between two samples of one kind.
const SamplePeriod = time.Second / 30

// Samples says which kinds of sample to send.
type Samples struct{ State, Traces, Pictures bool }

// Sampler sends the State, Trace, Picture and Memory events that are asked for.
// It only reads the mailboxes, so a run goes the same way whether or not it is sampled.
type Sampler struct {
	stream *stream.Stream
	host   *host.Host
	wanted Samples
	// halted keeps all but SampleAll from taking samples.
	halted bool
	// changes counts the times that the mesh may have changed.
	changes uint64
	cadence cadence

	state *event.State
	// memory is the range that a Watch control has asked for, as last sent, and memoryOf its program, or nil if there is none.
	memoryOf *host.Program
	memory   event.Patch

	images   []event.Image
	followed ImageSet
	groups   []*pictureGroup
}

// NewSampler returns a sampler of the mesh on h.
func NewSampler(s *stream.Stream, h *host.Host, wanted Samples) *Sampler {
	return &Sampler{stream: s, host: h, wanted: wanted}
}

// Halt ends the periodic samples.
func (s *Sampler) Halt() { s.halted = true }

// Images lists the images that the script has asked for, in order.
func (s *Sampler) Images() []event.Image { return s.images }

// cadence spaces the samples of one kind evenly.
type cadence struct {
	next time.Time
	// changes is the sampler's count at the last sample.
	changes uint64
}

// wait is how long it is until a sample is due, and forever if the mesh has not changed since the last.
func (b *cadence) wait(now time.Time, changes uint64) time.Duration {
	if b.changes == changes {
		return forever
	}
	return max(b.next.Sub(now), 0)
}

// taken notes a sample that was begun at start.
func (b *cadence) taken(start time.Time, changes uint64) {
	b.changes = changes
	// One that was a little late does not delay the next.
	b.next = b.next.Add(SamplePeriod)
	if b.next.Before(start.Add(SamplePeriod / 4)) {
		b.next = start.Add(SamplePeriod)
	}
	// Sampling takes at most half of the wall time.
	if fair := start.Add(2 * time.Since(start)); b.next.Before(fair) {
		b.next = fair
	}
}

// tick takes the samples that are due, and returns how long it is until more are if the mesh stands still.
// If urgent, a picture is sent even while its program is drawing it.
func (s *Sampler) tick(now time.Time, urgent bool) time.Duration {
	if s.halted {
		return forever
	}
	if s.cadence.wait(now, s.changes) == 0 {
		s.sample(false)
		s.cadence.taken(now, s.changes)
	}
	wait := s.cadence.wait(now, s.changes)
	for _, g := range s.groups {
		wait = min(wait, g.tick(now, s.changes, urgent))
	}
	return wait
}

// SampleAll takes every sample now, and sends the state even if it is unchanged.
func (s *Sampler) SampleAll() {
	s.sample(true)
	for _, g := range s.groups {
		g.sample()
	}
}

func (s *Sampler) sample(always bool) {
	if s.wanted.State {
		if state := s.host.Sample(); always || !sameState(state, s.state) {
			s.state = state
			s.stream.Send(event.Event{State: state})
		}
	}
	if s.wanted.Traces {
		if trace := s.host.Trace(); trace != nil {
			s.stream.Send(event.Event{Trace: trace})
		}
	}
	if s.memoryOf != nil && !bytes.Equal(rangeOf(s.memoryOf, s.memory.Offset, len(s.memory.Data)), s.memory.Data) {
		s.watch(s.memoryOf, s.memory.Offset, len(s.memory.Data))
	}
}

func sameState(state, old *event.State) bool {
	if old == nil {
		return false
	}
	for i := range state.Programs {
		if !state.Programs[i].Same(&old.Programs[i]) {
			return false
		}
	}
	return true
}

// watch sends a range that lies in p's view, now and whenever it changes.
func (s *Sampler) watch(p *host.Program, offset uint32, count int) {
	s.memoryOf = p
	s.memory = event.Patch{System: p.System(), Slot: p.Spec().Slot, Offset: offset, Data: bytes.Clone(rangeOf(p, offset, count))}
	s.stream.Send(event.Event{Memory: &event.Memory{TimeNS: uint64(s.host.Now()), Patch: s.memory}})
}

// rangeOf returns bytes of a view, which the caller must not keep. Those that an upgrade has cut off are zeros.
func rangeOf(p *host.Program, offset uint32, count int) []byte {
	if view := p.View(); int(offset)+count <= len(view) {
		return view[offset:][:count]
	}
	padded := make([]byte, count)
	p.Peek(offset, padded)
	return padded
}
