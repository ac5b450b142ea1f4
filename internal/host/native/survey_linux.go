package native

import (
	"cmp"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/wasmhost/lanes"
)

// surveyPatience is for a machine so busy that a thread is not scheduled. Such a thread is left out.
const surveyPatience = 2 * time.Second

// activity is what threads are doing. The more telling come first.
type activity uint8

const (
	polling activity = iota
	working
	atShuffle
	atVote
	atWarpBarrier
	atBarrier
	// returned threads have left the task, and wait in the node loop.
	returned
)

func activityOf(doing uint32) activity {
	switch doing {
	case doingWork:
		return working
	case doingPoll:
		return polling
	case doingShuffleIndex, doingShuffleButterfly, doingShuffleUp, doingShuffleDown:
		return atShuffle
	case doingBallot:
		return atVote
	case doingWarpBarrier:
		return atWarpBarrier
	case doingNodeBarrier:
		return atBarrier
	}
	return returned
}

// collective names what lanes wait at, or is empty.
func (a activity) collective() string {
	return map[activity]string{atShuffle: "a shuffle", atVote: "a vote", atWarpBarrier: "a warp barrier"}[a]
}

func (a activity) String() string {
	switch a {
	case polling:
		return "threads wait here for a change in memory"
	case working:
		return "threads are here"
	case atBarrier:
		return "threads wait here at a barrier"
	case returned:
		return "threads have returned from the task"
	}
	return "threads wait here for the rest of their warp, at " + a.collective()
}

// spot is threads that do the same at one line.
type spot struct {
	activity activity
	place    event.Place
	threads  threadSet
}

// node is one node of a kernel.
type node struct {
	*kernel
	index int
}

func (m *machine) threadsOf(n node) []threadRecord {
	return m.threads[n.firstThread+n.index*n.nodeThreads():][:n.nodeThreads()]
}

type warp struct {
	node
	index int
}

type threadSet map[warp]lanes.Mask

func (m *machine) describe(t threadSet) string {
	var set []device.Lanes
	for w, mask := range t {
		set = append(set, device.Lanes{Grid: &device.Grid{Name: w.Name, Instance: w.system, Blocks: device.Row(w.Nodes), Threads: device.Row(w.nodeThreads())}, Block: int64(w.node.index), Warp: w.index, Mask: uint32(mask)})
	}
	return m.words.Threads(set)
}

func (t threadSet) add(n node, thread int) {
	t[warp{n, thread / lanes.Width}] |= 1 << (thread % lanes.Width)
}

// survey interrupts the threads of these nodes, and lists where they are. It leaves out the nodes that wait for a ticket.
func (m *machine) survey(nodes ...node) (spots []*spot) {
	m.surveys += 2
	number := m.surveys - 1
	m.control.survey.Store(number)
	defer wake(&m.control.survey)
	defer m.control.survey.Store(m.surveys)

	answered := func(t *threadRecord) bool { return t.survey.Load() == number || t.survey.Load() == stopped }
	var asked []*threadRecord
	for _, n := range nodes {
		threads := m.threadsOf(n)
		for i := range threads {
			id := threads[i].id.Load()
			if id != 0 && m.child.alive() && unix.Tgkill(m.child.cmd.Process.Pid, int(id), unix.SIGUSR1) == nil {
				asked = append(asked, &threads[i])
			}
		}
	}
	for end := time.Now().Add(surveyPatience); len(asked) > 0 && m.child.alive() && time.Now().Before(end); {
		time.Sleep(time.Millisecond)
		asked = slices.DeleteFunc(asked, func(t *threadRecord) bool { return answered(t) || t.id.Load() == 0 })
	}

	for _, n := range nodes {
		threads := m.threadsOf(n)
		var sightings []sighting
		for i := range threads {
			if answered(&threads[i]) {
				sightings = append(sightings, n.sight(i, &threads[i]))
			}
		}
		if slices.ContainsFunc(sightings, func(s sighting) bool { return s.activity != returned }) {
			for _, s := range sightings {
				spots = s.join(spots)
			}
		}
	}
	slices.SortStableFunc(spots, func(a, b *spot) int { return cmp.Compare(a.activity, b.activity) })
	return spots
}

// sighting is one thread's answer to a survey.
type sighting struct {
	node     node
	thread   int
	activity activity
	place    event.Place
}

func (n node) sight(thread int, record *threadRecord) sighting {
	s := sighting{n, thread, activityOf(record.doing), n.trace(record)[0]}
	if loop := n.lines().loop; s.activity == returned || s.place.SameLine(loop) {
		s.activity, s.place = returned, loop
	}
	return s
}

// join adds the thread to its spot. threadSet at a line where some poll are all taken to poll.
func (s sighting) join(spots []*spot) []*spot {
	i := slices.IndexFunc(spots, func(known *spot) bool {
		return known.place.SameLine(s.place) && (known.activity == s.activity || max(known.activity, s.activity) == working)
	})
	if i < 0 {
		i, spots = len(spots), append(spots, &spot{s.activity, s.place, threadSet{}})
	}
	spots[i].activity = min(spots[i].activity, s.activity)
	spots[i].threads.add(s.node, s.thread)
	return spots
}

// maxSpots keeps a finding readable when threads are all over a program.
const maxSpots = 12

func (m *machine) related(spots []*spot) (related []event.Related) {
	for _, sp := range spots[:min(len(spots), maxSpots)] {
		related = append(related, event.Related{Message: sp.activity.String(), Place: sp.place, Threads: m.describe(sp.threads)})
	}
	return related
}

func (m *machine) Where() []event.Related {
	var nodes []node
	for _, k := range m.kernels {
		for index := range k.Nodes {
			nodes = append(nodes, node{k, index})
		}
	}
	return m.related(m.survey(nodes...))
}

// divergence explains a node in which threads wait for others that will never come.
func (m *machine) divergence(n node) *event.Finding {
	spots := m.survey(n)
	if len(spots) == 0 {
		return event.Errorf(event.Divergence, event.Place{File: n.File}, "threads of one node wait at different barriers of the node loop")
	}
	f := event.Errorf(event.Divergence, spots[0].place, "only part of a node reaches a barrier").
		WithHint("every thread of the node must get here: move it out of the branch or loop, and let no thread return before it")
	if what := spots[0].activity.collective(); what != "" {
		f = event.Errorf(event.Divergence, spots[0].place, "only part of a warp reaches %s", what).
			WithHint("every lane must get here: move it out of the branch or loop, and let spare lanes pass a neutral value")
	}
	f.Threads, f.Related = m.describe(spots[0].threads), m.related(spots[1:])
	return f
}
