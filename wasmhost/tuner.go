package wasmhost

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"maps"
	"math/bits"
	"slices"

	"meshplayground/wasmhost/internal/emit"
	"meshplayground/wasmhost/lanes"
)

// Tuning says when regions get SIMD code, which takes longer to compile than most runs take.
type Tuning uint8

// The tunings.
const (
	// WhenBusy tunes a region once it has run for about as long as that takes.
	WhenBusy Tuning = iota
	Never
	// Always tunes each region before it runs, whatever its lanes, and again whenever its shapes change. It is slow, and for tests.
	Always
)

// Work is counted as Control.Untuned is: an instruction for four lanes is one.
const (
	firstPeriod, longestPeriod = 400_000, 100_000_000
	lookLength                 = 100_000
	// A look also ends after so many regions, in case the untuned work has stopped.
	lookRegions = 4000
	// samples is how often one look takes a region's shapes. A shape that was missed only costs another tuning.
	samples = 64
	// worthwhile is how many iterations of a region, for four lanes each, take as long as its tuning.
	worthwhile = 16_000
	// With so many times fewer, a region still joins in another's tuning, which it would otherwise have repeated.
	nearlyWorthwhile = 8
	// maxInline bounds the instructions that a tuning compiles again.
	maxInline = 400
	// Code becomes cautious if one run in so many goes to scalar code.
	tooManyMisfits = 8
)

// tuner watches a program now and then, region by region, to learn which are busy and what shapes their registers have.
// It counts work and never time, so a seed still gives one run.
type tuner struct {
	*Code
	always, held bool
	// applied has the sketches of all tunings, so that the code for workers can follow.
	applied []lanes.Sketch
	// inline are the regions in the function that takes steps, and inlineCost their instructions.
	inline     []*regionStats
	inlineCost int32
	// A look begins when work passes period, and lasts for regionsToSample more, or until seen passes lookLength.
	work, period, seen int64
	regionsToSample    int
	regions            map[uint32]*regionStats
}

type regionStats struct {
	lanes.Sketch
	// iterations are those of this look, and lost an estimate of all that ran as scalar code.
	iterations, lost int64
	// tuned is the shapes that its SIMD code counts on, if isTuned.
	tuned   []lanes.Shape
	isTuned bool
	// tunedCautious is what Cautious was then.
	tunedCautious bool
	// sampled counts this look's samples. None is taken while the region fits, which is to say runs as SIMD.
	sampled int
	fits    bool
	// runs and misfits count those since it was tuned.
	runs, misfits int
}

// outdated reports whether the region lacks SIMD code for the shapes seen.
func (w *regionStats) outdated() bool {
	return !w.isTuned || !slices.Equal(w.tuned, w.Live) || w.Cautious != w.tunedCautious
}

// ranScalar is told of scalar work. If the shapes do not explain that, what the code counts on may.
func (w *regionStats) ranScalar() {
	w.Cautious = w.Cautious || !w.outdated() && w.misfits*tooManyMisfits >= w.runs
}

func (w *regionStats) sketch() lanes.Sketch {
	return lanes.Sketch{Region: w.Region, Live: w.tuned, Cautious: w.tunedCautious, Inline: w.Inline}
}

func newTuner(c *Code, tuning Tuning) *tuner {
	t := &tuner{Code: c, always: tuning == Always, period: firstPeriod, regions: map[uint32]*regionStats{}}
	if t.always {
		t.regionsToSample = lookRegions
	}
	return t
}

func (t *tuner) count(work int64) {
	t.work += work
	if t.work > t.period && !t.held && t.regionsToSample <= 0 {
		t.regionsToSample, t.seen = lookRegions, 0
	}
}

// step is Code.Step, with a look at each region.
func (t *tuner) step(warp uint32, mask lanes.Mask, region, stopAt uint32) (lanes.Next, error) {
	next, err := Chain(t.control, region, stopAt, func(region uint32) (lanes.Next, bool, error) {
		r := t.look(warp, mask, region)
		if t.always && r.outdated() {
			if err := t.tune([]*regionStats{r}); err != nil {
				return 0, false, err
			}
		}
		t.control.Untuned = 0
		next, err := t.call(warp, mask, region, 0)
		r.iterations += int64(t.control.Untuned) / int64(t.program.Regions[region].Cost)
		r.fits, r.runs = t.control.Untuned == 0, r.runs+1
		if !r.fits {
			r.misfits++
		}
		if t.always && !r.fits {
			r.ranScalar()
		}
		t.untuned += int64(t.control.Untuned)
		t.seen, t.regionsToSample = t.seen+int64(t.control.Untuned), t.regionsToSample-1
		return next, true, err
	})
	if t.always {
		t.regionsToSample = lookRegions
	} else if err == nil && (t.regionsToSample <= 0 || t.seen > lookLength) {
		err = t.endLook()
	}
	return next, err
}

// look notes the shapes of a region's live registers.
func (t *tuner) look(warp uint32, mask lanes.Mask, region uint32) *regionStats {
	live, w := t.program.Regions[region].Live, t.regions[region]
	if w == nil {
		w = &regionStats{Sketch: lanes.Sketch{Region: region, Live: make([]lanes.Shape, len(live))}}
		t.regions[region] = w
	}
	if !t.always && (w.fits || w.sampled == samples) {
		return w
	}
	w.sampled++
	for first := 0; first < lanes.Width; first += lanes.Group {
		group := mask & ((1<<lanes.Group - 1) << first)
		if group.Count() < 2 {
			continue
		}
		for i, slot := range live {
			if !w.Live[i].Varies {
				w.Live[i] = w.Live[i].Or(shapeOf(t.machine.Memory[warp+slot.Offset:], slot.Bytes, group))
			}
		}
	}
	return w
}

// shapeOf takes a register's lanes, and at least two of them.
func shapeOf(values []byte, size uint32, group lanes.Mask) lanes.Shape {
	first, second := group.First(), (group & (group - 1)).First()
	// Most registers are the same in all lanes, which one comparison with the next lane's bytes shows.
	if span := values[size*uint32(first) : size*uint32(bits.Len32(uint32(group)))]; bytes.Equal(span[size:], span[:len(span)-int(size)]) {
		return lanes.Shape{Known: true}
	}
	above := func(lane int) int64 {
		if size == 4 {
			return int64(int32(binary.LittleEndian.Uint32(values[4*lane:]) - binary.LittleEndian.Uint32(values[4*first:])))
		}
		return int64(binary.LittleEndian.Uint64(values[8*lane:]) - binary.LittleEndian.Uint64(values[8*first:]))
	}
	stride := above(second) / int64(second-first)
	for lane := range group.Lanes() {
		if above(lane) != stride*int64(lane-first) {
			return lanes.Shape{Known: true, Varies: true}
		}
	}
	return lanes.Shape{Known: true, Stride: stride}
}

// endLook tunes the regions that have come to be worth it. Without any, the next look is longer in coming.
func (t *tuner) endLook() error {
	var due []*regionStats
	var worth bool
	for _, region := range slices.Sorted(maps.Keys(t.regions)) {
		w := t.regions[region]
		w.lost, w.iterations, w.sampled = w.lost+w.iterations*(t.work+t.seen)/max(t.seen, lookLength), 0, 0
		if w.lost <= worthwhile/nearlyWorthwhile {
			continue
		}
		w.ranScalar()
		if w.outdated() {
			due, worth = append(due, w), worth || w.lost > worthwhile
		}
	}
	t.work, t.regionsToSample = 0, 0
	if !worth {
		t.period = min(2*t.period, longestPeriod)
		return nil
	}
	t.period = max(t.period/2, firstPeriod)
	return t.tune(due)
}

func (t *tuner) tune(regions []*regionStats) error {
	var sketches []lanes.Sketch
	// The busiest have the first claim to be inline.
	slices.SortStableFunc(regions, func(a, b *regionStats) int { return cmp.Compare(b.lost, a.lost) })
	for _, w := range regions {
		w.lost, w.tuned, w.isTuned, w.tunedCautious, w.runs, w.misfits = 0, slices.Clone(w.Live), true, w.Cautious, 0, 0
		if cost := t.inlineCost + t.program.Regions[w.Region].Cost; !t.always && !w.Inline && cost <= maxInline {
			w.Inline, t.inline, t.inlineCost = true, append(t.inline, w), cost
		}
		if !w.Inline {
			sketches = append(sketches, w.sketch())
		}
	}
	if len(sketches) < len(regions) {
		for _, w := range t.inline {
			sketches = append(sketches, w.sketch())
		}
	}
	t.applied = append(t.applied, sketches...)
	return t.apply(sketches, t.always)
}

// apply compiles the last sketch of each region.
func (c *Code) apply(sketches []lanes.Sketch, evenSparse bool) error {
	last := map[uint32]lanes.Sketch{}
	for _, sketch := range sketches {
		last[sketch.Region] = sketch
	}
	sketches = slices.SortedFunc(maps.Values(last), func(a, b lanes.Sketch) int { return cmp.Compare(a.Region, b.Region) })
	code := c.program.Tune(c.name, sketches, evenSparse)
	if code == nil {
		return nil
	}
	module, err := c.machine.instantiate(context.Background(), code, "")
	if err != nil {
		return err
	}
	c.instances = append(c.instances, module)
	if step := module.ExportedFunction(emit.StepName); step != nil {
		c.stepper, c.step = module, step
	}
	return nil
}
