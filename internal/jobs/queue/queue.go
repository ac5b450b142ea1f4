// Package queue decides when each of a server's runs begins, and which of them have the cores.
//
// A run waits in line until there is room for it in memory. From then on it is resident, and gets a core for one
// short lease at a time. A run is short at first. It becomes lasting once it has had two seconds on a core, or is
// interactive: paused, slowed down, debugged or staying up. Lasting runs yield to short ones, and may be evicted.
//
// The line, the room and the cores are each shared fairly among owners, however many runs each has. Requests that
// only compile an edit have a line and room of their own. docs/hosting.md gives the rules.
package queue

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"meshplayground/internal/event"
	"meshplayground/internal/run"
	"meshplayground/internal/wire"
)

// The reasons why Join refuses.
var (
	ErrFull   = errors.New("the queue is full")
	ErrClosed = errors.New("the queue is closed")
)

// Limits size a queue. Each but LastingBytes must be above zero.
type Limits struct {
	// Cores is how many runs compute at once.
	Cores int
	// RunsPerCore is how many are resident for each core.
	RunsPerCore int
	// LastingBytes is memory for lasting runs, in which they are resident without taking up one of those places.
	LastingBytes int64
	// Waiting is how many may stand in each line.
	Waiting int
}

const diagnosesPerCore = 2

// Queue is safe for concurrent use.
type Queue struct {
	// TrustsHosts is that of each run.Env. Set it before the first Join.
	TrustsHosts bool

	joined sync.WaitGroup

	mu              sync.Mutex
	runs, diagnoses line
	cores           cores
	nextLease       *time.Timer
	closed          bool
}

// New returns an empty queue.
func New(limits Limits) *Queue {
	q := &Queue{
		runs:      newLine(limits.Cores*limits.RunsPerCore, limits.LastingBytes, limits),
		diagnoses: newLine(limits.Cores*diagnosesPerCore, 0, limits),
		cores:     newCores(limits.Cores, time.Now()),
	}
	q.nextLease = time.AfterFunc(time.Hour, func() { q.update(func() {}) })
	q.nextLease.Stop()
	return q
}

// Join puts a request in line, and the caller must then call the job's Run. The owner names whose it is, and the controls may be nil.
// All of the run's messages but its End go to tell, which must not block or call the queue.
//
// Ending ctx stops the run. If its cause is an *event.Finding, the run gives that as the reason.
// If it is relay.ErrStopped, the run ends as if it had obeyed a Stop control.
func (q *Queue) Join(ctx context.Context, owner string, req run.Request, controls <-chan event.Control, tell func(wire.Message)) (job *Job, err error) {
	q.update(func() {
		line := &q.runs
		if req.CompilesEdit() {
			line = &q.diagnoses
		}
		switch {
		case q.closed:
			err = ErrClosed
		case len(line.waiting) >= line.maxWaiting && !line.displace(owner):
			err = ErrFull
		default:
			job = newJob(ctx, owner, req, controls, tell)
			job.queue, job.line, job.env.TrustsHosts = q, line, q.TrustsHosts
			line.join(job)
			q.joined.Add(1)
		}
	})
	return job, err
}

// Close refuses new runs, and waits for the others to end.
func (q *Queue) Close() {
	q.update(func() { q.closed = true })
	q.joined.Wait()
}

// update makes a change under the lock, and then brings the lines and the cores up to date with it and with the time.
func (q *Queue) update(change func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	now := time.Now()
	q.cores.charge(q.residents(), now)
	change()
	q.runs.measure(now)
	q.runs.advance()
	q.diagnoses.advance()
	q.cores.assign(q.residents())

	switch counts := q.count(); {
	case counts.Suspended+counts.Waiting > 0:
		q.nextLease.Reset(lease)
	case len(q.runs.residents) > q.runs.room:
		q.nextLease.Reset(measurePeriod)
	default:
		q.nextLease.Stop()
	}
}

func (q *Queue) residents() []*Job { return slices.Concat(q.runs.residents, q.diagnoses.residents) }

// Counts says how many runs are in each state.
type Counts struct {
	// Waiting runs are in line. Running ones have a core, Suspended ones want one, and Resting ones need none.
	Waiting, Running, Suspended, Resting int
}

// Counts returns the present counts.
func (q *Queue) Counts() Counts {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.count()
}

func (q *Queue) count() Counts {
	counts := Counts{Waiting: len(q.runs.waiting) + len(q.diagnoses.waiting)}
	for _, job := range q.residents() {
		switch {
		case job.suspended:
			counts.Suspended++
		case job.resting():
			counts.Resting++
		default:
			counts.Running++
		}
	}
	return counts
}
