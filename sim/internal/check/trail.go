package check

import (
	"math/rand/v2"

	"meshplayground/sim/internal/code"
	"meshplayground/sim/internal/sched"
	"meshplayground/wasmhost/lanes"
)

// explainer follows the threads of unoptimised programs through their source, so that
// a race can name the calls that led to it, and the line at which a barrier cures it.
type explainer struct {
	text     func(file string) string
	files    map[string]*sourceFile
	outlines map[*lanes.Program]*outline
	// gaps counts those that have a number.
	gaps  int
	step  step
	cases map[need]*raceCases
	// random is not the checker's, whose draws shape the run.
	random *rand.Rand
}

// maxPasses is how many passes of a warp a phase keeps. A race that lies wholly beyond them gets no line.
const maxPasses = 1 << 14

// pass is lanes of a warp going through a gap.
type pass struct {
	*point
	call *call
	when moment
	// synced is the warp's last barrier of its own.
	synced tick
	lanes  lanes.Mask
}

// moment orders what one lane does. It is the warp's count of iterations, above the number of a row of the log.
type moment uint64

func momentOf(iteration uint64, row int) moment { return moment(iteration<<24 | uint64(row)) }

// visit is how the lanes of an access came to it.
type visit struct {
	when moment
	// call is their stack, unless they came by different ways and so are apart.
	call  *call
	apart *stacks
	// phase is kept for a release, which another block may find wanting long after.
	phase *phase
}

// phase has the passes of each warp of a block, since its barrier at the tick synced.
type phase struct {
	synced  tick
	passes  [][]pass
	signals map[signal]moment
	// kept says that a visit or a race refers to it, so that its room cannot be used again.
	kept bool
}

// step is the one that is being checked.
type step struct {
	log               []lanes.Row
	width, iterations int
	// first is the warp's count of iterations before it, and iteration the one that the check has come to.
	first     uint64
	iteration int
	call      *call
	apart     *stacks
	phase     *phase
}

// visit is empty for a site that is not followed.
func (s *site) visit() visit {
	if s.step == nil {
		return visit{}
	}
	v := visit{when: s.now(), call: s.step.call, apart: s.step.apart}
	if s.Order&lanes.Release != 0 && s.step.call.depth > 0 {
		v.phase, s.step.phase.kept = s.step.phase, true
	}
	return v
}

func (s *site) now() moment {
	st := s.step
	// The check takes the iterations in order, and clears each row that it is done with.
	for st.iteration+1 < st.iterations && st.log[st.iteration*st.width+s.row].Mask == 0 {
		st.iteration++
	}
	return momentOf(st.first+uint64(st.iteration), s.row)
}

// explain has a debuggable kernel's races name their calls and their cure.
func (c *Checker) explain(k *code.Kernel) {
	if !k.Module.Debuggable || c.options.Source == nil {
		return
	}
	if c.findings.explainer == nil {
		c.findings.explainer = &explainer{
			text: c.options.Source, files: map[string]*sourceFile{}, outlines: map[*lanes.Program]*outline{},
			cases: map[need]*raceCases{}, random: rand.New(rand.NewPCG(0, 0)),
		}
	}
	if e := c.findings.explainer; e.outlines[k.Program] == nil {
		e.outlines[k.Program] = e.outlineOf(k.Program, k.Module.DebugInfo())
	}
}

// follow notes the way that lanes have taken in a step, before its rows are checked.
func (c *Checker) follow(w *Warp, taken *sched.Step, sites []site) {
	e, region, mask, iterations := c.findings.explainer, taken.Region, taken.Mask, taken.Iterations
	if e == nil {
		return
	}
	k := w.block.grid
	o := e.outlines[k.program]
	if o == nil {
		return
	}
	if sites[0].step == nil {
		for row := range sites {
			sites[row].step, sites[row].region, sites[row].row = &e.step, region, row
		}
	}
	ts := trailsOf(w.block, o)
	t := &ts.warps[w.index]
	top, together := o.root, true
	if k.Code.Calls {
		top, together = t.stacks.common(mask)
	}
	e.step = step{log: c.log, width: len(sites), iterations: iterations, first: t.iterations, call: top, phase: ts.phase}
	if !together {
		e.step.apart = new(t.stacks)
	}
	for iteration := range iterations {
		for _, p := range o.points[region] {
			if passed := c.log[iteration*len(sites)+p.block].Mask; passed != 0 {
				ts.add(w.index, pass{p, t.stacks[passed.First()], momentOf(t.iterations, p.rows), w.synced, passed})
			}
		}
		for row := 0; k.Code.Regions[region].Orders && row < len(sites); row++ {
			ts.noteSignals(w, &sites[row], &c.log[iteration*len(sites)+row], momentOf(t.iterations, row))
		}
		t.iterations++
	}
	if k.Code.Calls {
		t.stacks.update(c.memory, w, mask)
	}
}
