package profile

import (
	"cmp"
	"maps"
	"slices"

	"meshplayground/internal/event"
	"meshplayground/wasmhost/lanes"
)

var wayNames = map[role]event.Way{
	fromShared: event.Shared, fromShuffle: event.Shuffle, fromBallot: event.Ballot, fromAtomic: event.Atomic,
	fromTensor: event.Tensor, fromAsync: event.Async, fromPrefetch: event.Prefetch,
}

// subject is what is judged by itself. It goes by name, since a kernel is translated anew for each shape of block.
type subject struct {
	name string
	op   uint32
}

func (t *ticket) subject() subject { return subject{t.program.name, t.op} }

// line is one of a program's.
type line struct {
	program *program
	index   int32
}

// work says who did the useful work of each program's tickets, for each op that had any, or of each kernel's launches.
func (f *flow) work(programs []*program) (work []event.Work) {
	f.traceBack()
	steps := make([][]int64, len(f.tickets))
	f.eachStep(func(v *value, t *ticket) {
		if steps[v.ticket] == nil {
			steps[v.ticket] = make([]int64, t.threads)
		}
		steps[v.ticket][v.thread]++
	})

	tallies, tallyOf, busiest := map[subject]*tally{}, make([]*tally, len(f.tickets)), make([]int, len(f.tickets))
	for index, t := range f.tickets {
		if steps[index] == nil {
			continue
		}
		if tallies[t.subject()] == nil {
			tallies[t.subject()] = newTally(t.program)
		}
		tallyOf[index] = tallies[t.subject()]
		busiest[index] = tallyOf[index].addTicket(t, steps[index])
	}
	f.eachStep(func(v *value, t *ticket) {
		if int(v.thread) == busiest[v.ticket] {
			tallyOf[v.ticket].lines[line{t.program, v.line}]++
		}
	})
	for _, r := range f.reads {
		v := f.at(r.value)
		if t := f.ifUseful(v); t != nil {
			tallyOf[v.ticket].addRead(v, t, r.pointer)
		}
	}

	rank := func(s subject) int {
		return slices.IndexFunc(programs, func(p *program) bool { return p.name == s.name })
	}
	for _, s := range slices.SortedFunc(maps.Keys(tallies), func(a, b subject) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a.op, b.op)) }) {
		work = append(work, tallies[s].work(s))
	}
	return work
}

// eachStep visits the steps that have reached the host.
func (f *flow) eachStep(visit func(*value, *ticket)) {
	for i := id(1); i <= f.last; i++ {
		v := f.at(i)
		if t := f.ifUseful(v); t != nil {
			visit(v, t)
		}
	}
}

// ifUseful returns a value's ticket if it is a step that has reached the host, and else nil.
func (f *flow) ifUseful(v *value) *ticket {
	if v.reaches == 0 || v.role == joined {
		return nil
	}
	return f.tickets[v.ticket]
}

// hottest is the line of the user's own with the highest count.
func (t *tally) hottest(counts map[line]int64) event.Place {
	byPlace := map[event.Place]int64{}
	for l, count := range counts {
		kernel, source := l.program.kernel, l.program.lines[l.index]
		if at := (event.Place{File: cmp.Or(source.File, kernel.Module.File), Line: source.Line}); !inRuntime(at, kernel.TaskLoop) {
			byPlace[at] += count
		}
	}
	if len(byPlace) == 0 {
		return event.Place{File: t.program.kernel.Module.File}
	}
	return slices.MaxFunc(slices.Collect(maps.Keys(byPlace)), func(a, b event.Place) int {
		return cmp.Or(cmp.Compare(byPlace[a], byPlace[b]), cmp.Compare(b.File, a.File), b.Line-a.Line)
	})
}

// tally adds up the tickets of one subject.
type tally struct {
	program        *program
	steps, longest int64
	// threads and warps have the steps that each took in the tickets of which it was the busiest.
	threads, warps map[int]int64
	// batches has each block's steps in each batch.
	batches map[int]map[int]int64
	// These go by line: the busiest threads' steps, and the reads of input.
	lines map[line]int64
	reads map[readKind]int64
	// words counts the reads again, by what they read.
	words map[word]int64
	// atomics are those of the blocks that made most.
	atomics atomics
}

// readKind is where a read is, and which ways its value went.
type readKind struct {
	line
	reaches ways
}

// word is a pointer, and the ticket or the launch that read there.
type word struct {
	reader  int
	pointer uint64
}

func newTally(p *program) *tally {
	return &tally{
		program: p, threads: map[int]int64{}, warps: map[int]int64{}, batches: map[int]map[int]int64{},
		lines: map[line]int64{}, reads: map[readKind]int64{}, words: map[word]int64{},
	}
}

// addTicket returns the ticket's busiest thread.
func (t *tally) addTicket(of *ticket, byThread []int64) int {
	if t.batches[of.batch] == nil {
		t.batches[of.batch] = map[int]int64{}
	}
	byWarp := make([]int64, len(byThread)/lanes.Width)
	for thread, steps := range byThread {
		byWarp[thread/lanes.Width] += steps
		t.batches[of.batch][of.index] += steps
		t.steps += steps
	}
	thread, warp := slices.Index(byThread, slices.Max(byThread)), slices.Index(byWarp, slices.Max(byWarp))
	t.threads[thread] += byThread[thread]
	t.warps[warp] += byWarp[warp]
	t.longest = max(t.longest, byThread[thread])
	t.atomics.keepMost(of.atomics)
	return thread
}

func (t *tally) addRead(v *value, in *ticket, pointer uint64) {
	reader := int(v.ticket)
	if t.isOfLaunches() {
		reader = in.batch
	}
	t.words[word{reader, pointer}]++
	t.reads[readKind{line{in.program, v.line}, v.reaches}]++
}

func (t *tally) isOfLaunches() bool { return t.program.heading != "" }

// readsBut counts the reads that went none of those ways.
func (t *tally) readsBut(w ways) event.Reads {
	lines := map[line]int64{}
	for kind, count := range t.reads {
		if kind.reaches&w == 0 {
			lines[kind.line] += count
		}
	}
	return event.Reads{Count: total(lines), Place: t.hottest(lines)}
}

func (t *tally) work(s subject) event.Work {
	blocks := map[int]int64{}
	for _, byBlock := range t.batches {
		block := slices.MaxFunc(slices.Sorted(maps.Keys(byBlock)), func(a, b int) int { return cmp.Compare(byBlock[a], byBlock[b]) })
		blocks[block] += byBlock[block]
	}
	w := event.Work{
		Steps: t.steps, Longest: t.longest, Place: t.hottest(t.lines),
		Reads: t.readsBut(0), Bypasses: map[event.Way]event.Reads{},
		Thread: busiestOf(t.threads), Warp: busiestOf(t.warps),
		GlobalAtomics: t.atomicsOf(t.atomics.global), SharedAtomics: t.atomicsOf(t.atomics.shared),
	}
	if t.isOfLaunches() {
		w.Kernel, w.Block = s.name, busiestOf(blocks)
	} else {
		w.Program, w.Op, w.Node = s.name, s.op, busiestOf(blocks)
	}
	for way, name := range wayNames {
		w.Bypasses[name] = t.readsBut(way.bit())
	}
	if counts := slices.Sorted(maps.Values(t.words)); len(counts) > 0 {
		w.ReadsPerWord = counts[len(counts)/2]
	}
	return w
}

// busiestOf names one only if it stands for nearly all of the steps, since a ticket with little to do may have any as its busiest.
func busiestOf(steps map[int]int64) event.Busiest {
	b := event.Busiest{Steps: total(steps)}
	for index, own := range steps {
		if 100*own >= 95*b.Steps {
			b.Index = &index
		}
	}
	return b
}

func total[K comparable](counts map[K]int64) (sum int64) {
	for _, count := range counts {
		sum += count
	}
	return sum
}
