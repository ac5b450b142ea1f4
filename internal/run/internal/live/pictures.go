package live

import (
	"bytes"
	"slices"
	"time"

	"meshplayground/internal/event"
	"meshplayground/internal/host"
	"meshplayground/internal/host/script"
	"meshplayground/internal/run/internal/limit"
	"meshplayground/internal/run/internal/stream"
)

const (
	// leastPictureBytes is charged for the smallest image, which bounds their number.
	leastPictureBytes = 16 << 10
	// maxPictureWait is how long a picture waits for its program to be between batches.
	maxPictureWait = time.Second / 2
	// Looking at unchanged pictures takes at most one part in lookShare of the time.
	pollShare = 20
)

// pictureGroup is the pictures in one program's view, which are sampled together.
type pictureGroup struct {
	stream   *stream.Stream
	program  *host.Program
	pictures []*picture
	cadence  cadence
	// waiting is since when the program has been found drawing, or zero.
	waiting time.Time
}

// picture is an image that follows a view, and the pixels that were last sent.
type picture struct {
	id     int
	image  script.Image
	pixels []byte
}

// ImageSet holds the images that a script has asked for, within the limit on their size.
type ImageSet struct {
	asked map[script.Image]bool
	bytes int64
}

// Add adds an image. Asking again for the same one adds nothing, so a script may do that in a loop.
func (s *ImageSet) Add(image script.Image, limits limit.Limits) (isNew bool, err error) {
	if s.asked[image] {
		return false, nil
	}
	s.bytes += int64(max(image.Bytes(), leastPictureBytes))
	if s.bytes > limits.PictureBytes {
		return false, limit.Errorf("the images take more than the limit of %s", limit.Size(limits.PictureBytes)).
			WithHint("an image follows its bytes as they change, so one call is enough; or raise --max-picture-bytes")
	}
	if s.asked == nil {
		s.asked = map[script.Image]bool{}
	}
	s.asked[image] = true
	return true, nil
}

// AddImage is for script.Env.
func (s *Sampler) AddImage(image script.Image) error {
	if isNew, err := s.followed.Add(image, s.stream.Limits); !isNew {
		return err
	}
	p := &picture{id: len(s.images), image: image}
	s.images = append(s.images, event.Image{
		ID: p.id, System: image.Program.System(), Slot: image.Program.Spec().Slot,
		Offset: image.Offset, Width: image.Width, Height: image.Height, Format: image.Format,
	})
	if s.wanted.Pictures {
		g := s.groupOf(image.Program)
		g.pictures = append(g.pictures, p)
		g.send(p)
	}
	return nil
}

func (s *Sampler) groupOf(program *host.Program) *pictureGroup {
	if i := slices.IndexFunc(s.groups, func(g *pictureGroup) bool { return g.program == program }); i >= 0 {
		return s.groups[i]
	}
	g := &pictureGroup{stream: s.stream, program: program, cadence: cadence{next: time.Now().Add(SamplePeriod)}}
	s.groups = append(s.groups, g)
	return g
}

// tick is Sampler.tick for these pictures. They wait for their program to finish its batch, but only once for
// each batch, so that a long task can be seen drawing.
func (g *pictureGroup) tick(now time.Time, changes uint64, urgent bool) time.Duration {
	wait := g.cadence.wait(now, changes)
	if wait > 0 && g.waiting.IsZero() {
		return wait
	}
	switch {
	case g.program.Settled():
		g.waiting = time.Time{}
	case urgent:
	case g.waiting.IsZero():
		g.waiting = now
		fallthrough
	default:
		wait = max(wait, maxPictureWait-now.Sub(g.waiting))
	}
	if wait > 0 {
		return wait
	}
	start := time.Now()
	if g.sample() {
		g.cadence.taken(start, changes)
	} else {
		// Nothing has changed, so look again soon: the effect of a key press should not show a whole period late.
		g.cadence = cadence{next: start.Add(max(SamplePeriod/8, pollShare*time.Since(start))), changes: changes}
	}
	return forever
}

func (g *pictureGroup) sample() (sent bool) {
	for _, p := range g.pictures {
		sent = g.send(p) || sent
	}
	return sent
}

// send sends a picture unless it is unchanged.
func (g *pictureGroup) send(p *picture) bool {
	pixels := rangeOf(g.program, p.image.Offset, p.image.Bytes())
	if bytes.Equal(pixels, p.pixels) {
		return false
	}
	p.pixels = bytes.Clone(pixels)
	g.stream.Send(event.Event{Picture: &event.Picture{
		ID: p.id, Program: g.program.Spec().Name, Width: p.image.Width, Height: p.image.Height, Format: p.image.Format, Pixels: p.pixels,
	}})
	return true
}
