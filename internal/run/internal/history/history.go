// Package history records a run as frames, each of which holds what differs from the one before.
//
// A frame is taken whenever the run has grown by a small part of itself, and older frames are joined
// to make room. So the frames lie evenly however long the run turns out to be, and their cost grows
// only with its logarithm. Nothing here reads the wall clock: the same run gives the same history.
package history

import (
	"iter"
	"slices"
	"time"

	"meshplayground/internal/event"
)

// Source is the running mesh. None of its calls changes the run.
type Source interface {
	Now() time.Duration
	// Work counts instructions, and TicketSteps the changes of tickets.
	Work() int64
	TicketSteps() uint64
	// Sample has one entry for each View, in the same order.
	Sample() *event.State
}

// Budget bounds a history: its frames, the bytes of their programs and tickets, and those of their memory.
type Budget struct{ Frames, States, Memory int }

// DefaultBudget is the one in docs/events.md.
var DefaultBudget = Budget{Frames: 256, States: 2 << 20, Memory: 4 << 20}

const (
	// A shorter run counts as this long, or its first microseconds would get hundreds of frames.
	leastTime, leastWork = 100 * time.Microsecond, 100_000
	// wholeRun is the distance from a run's start to its end: 1 for its time and 1 for its work.
	wholeRun = 2

	// Costs are counted in bytes compared. Recording may cost a fixed amount, plus a few per cent of the time of each instruction.
	freeCost, costPerWork = 16 << 20, 12
	// sampleCost is that of sampling a program, and changeCost that of keeping a changed byte.
	sampleCost, changeCost = 16 << 10, 8
	// sparseness allows for the scans that are spaced by a part of the run, of which there are more as it grows.
	sparseness = 2
	// ticketSamples bounds the samples of programs that are taken only because a ticket has moved.
	ticketSamples = 2048

	// keptTasks is how many tasks the trace has from either end of the run.
	keptTasks = 2048
)

// moment is how far a run has got.
type moment struct {
	time time.Duration
	work int64
}

// distance measures from a to b, for a run that ends at m.
func (m moment) distance(a, b moment) float64 {
	return float64(b.time-a.time)/float64(max(m.time, leastTime)) + float64(b.work-a.work)/float64(max(m.work, leastWork))
}

// affordable is how many samples of that cost a run of this length may take in all.
func (m moment) affordable(cost int) float64 {
	return (freeCost + costPerWork*float64(m.work)) / float64(cost)
}

type frame struct {
	moment
	shown    event.Shown
	programs changes[*event.ProgramState]
	tickets  changes[event.TicketRow]
	memory   changes[block]
	// unscanned says that it is not yet known whether the frame is stale.
	stale, unscanned bool
	stateBytes       int
	// position is its distance from the start, while frames are thinned.
	position float64
}

// Recorder makes the history of one run.
type Recorder struct {
	source  Source
	budget  Budget
	states  states
	scanner scanner

	frames                  []*frame
	stateBytes, memoryBytes int

	// end is the present, looked the moment of the last sample, and scanned that of the last scan of the views, which cost scanCost.
	end, looked, scanned moment
	// spent is the cost of all scans.
	scanCost, spent int
	ticketSteps     uint64
	ticketFrames    int

	// tasks has the first keptTasks, and behind them a ring of the newest.
	tasks     []event.Task
	taskCount uint64
}

// New begins a history with a frame of the present.
func New(source Source, views []View, budget Budget) *Recorder {
	r := &Recorder{source: source, budget: budget, scanner: newScanner(views, budget.Memory)}
	// A frame is taken at each change of a ticket, until there have been this many.
	r.ticketFrames = min(budget.Frames, ticketSamples/len(views))
	r.end = moment{source.Now(), source.Work()}
	r.look(event.Shown{}, true, false)
	return r
}

// Follow takes the views anew, after one has moved or changed its size.
func (r *Recorder) Follow(views []View) { r.scanner.follow(views) }

// Task adds a finished task to the trace.
func (r *Recorder) Task(task event.Task) {
	if len(r.tasks) < 2*keptTasks {
		r.tasks = append(r.tasks, task)
	} else {
		r.tasks[keptTasks+r.taskCount%keptTasks] = task
	}
	r.taskCount++
}

// Observe takes a frame if the present deserves one. The mesh will stay as it is until next.
func (r *Recorder) Observe(next time.Duration, shown event.Shown) {
	ahead := moment{next, r.source.Work()}
	looks := min(ahead.affordable(len(r.scanner.views)*sampleCost), float64(r.budget.Frames*3/4))
	due := ahead.distance(r.looked, ahead)*looks >= wholeRun
	if r.ticketFrames > 0 {
		if steps := r.source.TicketSteps(); steps != r.ticketSteps {
			r.ticketSteps, due = steps, true
			r.ticketFrames--
		}
	}
	if !due {
		return
	}
	r.end = moment{r.source.Now(), ahead.work}
	// Views are scanned for every frame while the run affords it, and then for a few that lie evenly.
	spaced := ahead.distance(r.scanned, ahead)*ahead.affordable(r.scanCost) >= wholeRun*sparseness
	r.look(shown, spaced || ahead.affordable(r.spent+r.scanner.bytes) >= 1, false)
	// Thinning in bulk costs less than thinning at every frame.
	if len(r.frames) > 2*r.budget.Frames || r.stateBytes > 2*r.budget.States || r.memoryBytes > 2*r.budget.Memory {
		r.thin(r.budget)
	}
}

// look adds a frame, unless nothing has changed and it is not the last.
func (r *Recorder) look(shown event.Shown, scan, last bool) {
	f := &frame{moment: r.end, shown: shown, unscanned: !scan}
	r.looked = r.end
	r.states.update(f, r.source.Sample().Programs, last)
	if scan {
		f.memory = r.scanner.scan(r.end.time)
		r.scanned, r.scanCost = r.end, r.scanner.bytes+changeCost*blockBytes*len(f.memory)
		r.spent += r.scanCost
		for _, earlier := range slices.Backward(r.frames) {
			if !earlier.unscanned {
				break
			}
			earlier.unscanned, earlier.stale = false, len(f.memory) > 0
		}
	}
	if !last && len(f.programs)+len(f.tickets)+len(f.memory) == 0 && shown == r.frames[len(r.frames)-1].shown {
		return
	}
	f.weighStates()
	r.frames = append(r.frames, f)
	r.stateBytes += f.stateBytes
	r.memoryBytes += len(f.memory) * blockBytes
}

// Finish takes the last frame, and returns the history, without its images, and the frames.
// Calling it again adds another, and outdates what it returned before.
func (r *Recorder) Finish(shown event.Shown) (*event.History, iter.Seq[*event.Frame]) {
	r.end = moment{r.source.Now(), r.source.Work()}
	r.look(shown, true, true)
	r.thin(r.budget)
	history := &event.History{Frames: len(r.frames), Trace: r.trace(), MemoryBudget: r.budget.Memory, Lost: r.scanner.lost()}
	return history, func(yield func(*event.Frame) bool) {
		for _, f := range r.frames {
			if !yield(r.export(f)) {
				return
			}
		}
	}
}

func (r *Recorder) trace() event.Trace {
	missed := r.taskCount - uint64(len(r.tasks))
	if missed == 0 {
		return event.Trace{Tasks: append([]event.Task{}, r.tasks...)}
	}
	oldest := keptTasks + r.taskCount%keptTasks
	return event.Trace{Tasks: slices.Concat(r.tasks[:keptTasks], r.tasks[oldest:], r.tasks[keptTasks:oldest]), Missed: missed}
}

func (r *Recorder) export(f *frame) *event.Frame {
	exported := &event.Frame{TimeNS: uint64(f.time), Shown: f.shown, Memory: r.scanner.patches(f.memory), Stale: f.stale}
	for _, p := range f.programs {
		exported.Programs = append(exported.Programs, *p.value)
	}
	for _, row := range f.tickets {
		exported.Tickets = append(exported.Tickets, row.value)
	}
	return exported
}
