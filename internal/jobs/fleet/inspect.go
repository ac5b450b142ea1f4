package fleet

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/docker/go-units"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh/abi"
	"meshplayground/internal/run"
	"meshplayground/internal/wire"
)

const (
	// frameBytes is more than any sample but a picture takes, or a frame of the history.
	frameBytes = 16 * units.MiB
	// findingBytes has room for the places of many threads.
	findingBytes = units.MiB
	// lastFindings are those that a run may add past its limit, to say so and to end.
	lastFindings      = 4
	leastPictureBytes = 256
	maxPrograms       = abi.Slots * abi.MaxSystems
)

// inspector holds a worker's messages to the protocol and to the run's limits. It cannot tell a wrong result from a right one.
type inspector struct {
	req run.Request
	// cuda says that the run is of a CUDA program, whose check ends early if all schedules would go alike.
	cuda    bool
	started bool
	// up says that the mesh may be staying up, where the output has a rate and no total.
	up       bool
	failed   bool
	output   int64
	findings int
	pictures map[int]int
	pixels   int64
	// written counts the bytes of the files that have these names.
	written int64
	names   map[string]bool
	parts   event.FileParts
	// progress is the last that a check has told.
	progress               *event.Progress
	profiled, sentAccesses bool
}

func (in *inspector) longestLine() int {
	// JSON spends six bytes on a byte of text at worst, and less than two on one of a picture.
	return int(max(6*in.req.Limits.OutputBytes, 2*in.req.Limits.PictureBytes) + frameBytes)
}

// admit decodes a line. Only what the types hold goes any further.
func (in *inspector) admit(line []byte) (m wire.Message, err error) {
	// Three bytes of JSON can stand for an element of hundreds.
	if int64(bytes.Count(line, []byte(","))) > max(in.req.Limits.OutputBytes, units.MiB)+1024 {
		return m, errors.New("it has too many parts")
	}
	if json.Unmarshal(line, &m) != nil {
		return m, errors.New("it is not the JSON of a message")
	}
	if err := m.Check(); err != nil {
		return m, err
	}
	first := !in.started
	in.started = true
	switch {
	case first != (m.Started != nil), m.Waiting != nil, m.Restart != nil, m.Debug != nil, m.Case != nil:
		return m, errors.New("it is out of turn")
	case !drawable(m.Event):
		return m, errors.New("it describes no mesh")
	case m.Finding != nil && len(line) > findingBytes, m.Picture == nil && m.Output == nil && m.Plot == nil && m.Expect == nil && len(line) > frameBytes:
		return m, errors.New("it is too long")
	}
	if err := in.followCheck(m.Event); err != nil {
		return m, err
	}
	if err := in.followProfile(m.Event); err != nil {
		return m, err
	}
	if err := in.followAccesses(m.Event); err != nil {
		return m, err
	}
	return m, in.count(m.Event)
}

// followProfile holds a stream to one profile if that was asked for, and else to none.
func (in *inspector) followProfile(e event.Event) error {
	switch {
	case e.Profile != nil && (in.profiled || !in.req.Profiles()):
		return errors.New("it is a profile that was not asked for")
	case e.Profile != nil:
		in.profiled = true
		e.Profile.Lines = append([]event.ProfileLine{}, e.Profile.Lines...)
	case e.End != nil && in.req.Profiles() && !in.profiled && e.End.Status == event.Passed && !e.End.Stopped:
		return errors.New("it passes a run without its profile")
	}
	return nil
}

// followAccesses holds a stream to at most one such event, and to none unless that was asked for.
func (in *inspector) followAccesses(e event.Event) error {
	if e.Accesses == nil {
		return nil
	}
	asked, _ := in.req.Mode.(run.Check)
	if in.sentAccesses || !asked.Accesses {
		return errors.New("it has accesses that were not asked for")
	}
	in.sentAccesses = true
	return nil
}

// followCheck holds a stream to the schedules that were asked for. Progress must grow, so it cannot flood.
func (in *inspector) followCheck(e event.Event) error {
	asked, isCheck := in.req.Mode.(run.Check)
	switch {
	case e.Progress != nil:
		isShorter := in.cuda && e.Progress.Total < asked.Schedules
		if e.Progress.Total != asked.Schedules && !isShorter || asked.Schedules > in.req.Limits.Schedules || in.progress != nil && e.Progress.Done <= in.progress.Done {
			return errors.New("its progress is not that of the check")
		}
		in.progress = e.Progress
	case e.Finding != nil:
		if schedule := e.Finding.Schedule; schedule != nil && (*schedule < asked.First || *schedule-asked.First >= asked.Schedules) {
			return errors.New("it names a schedule that was not asked for")
		}
		// A user may paste this into a shell, so it is not the worker's to say.
		e.Finding.Replay = ""
	case e.End != nil && isCheck && e.End.Status == event.Passed && !e.End.Stopped:
		if in.progress == nil || in.progress.Done < in.progress.Total {
			return errors.New("it passes a check that has not finished")
		}
	}
	return nil
}

// count charges an event no more than the run itself did.
func (in *inspector) count(e event.Event) error {
	switch {
	case e.Output != nil && !in.up:
		in.output += leastBytes(e.Output.Text) + 1
	case e.Expect != nil:
		in.output += leastBytes(e.Expect.What) + leastBytes(e.Expect.File) + 1
	case e.Plot != nil:
		in.output += leastBytes(e.Plot.Title) + int64(len(e.Plot.Values)) + 1
	case e.File != nil:
		if err := in.countFile(e.File); err != nil {
			return err
		}
	case e.Picture != nil:
		if in.pictures == nil {
			in.pictures = map[int]int{}
		}
		cost := max(len(e.Picture.Pixels), leastPictureBytes)
		in.pixels += int64(cost - in.pictures[e.Picture.ID])
		in.pictures[e.Picture.ID] = cost
	case e.Finding != nil:
		in.findings++
		in.failed = in.failed || e.Finding.Severity == event.Error
		e.Finding.Related = append([]event.Related{}, e.Finding.Related...)
	case e.Verdict != nil:
		in.up = in.req.StaysUp()
	case e.End != nil && in.failed != (e.End.Status != event.Passed):
		return errors.New("its status does not follow from the findings")
	}
	if limits := in.req.Limits; in.output > limits.OutputBytes || in.pixels > limits.PictureBytes || in.findings > limits.Findings+lastFindings {
		return errors.New("it is past the run's limits")
	}
	return nil
}

func (in *inspector) countFile(part *event.FilePart) error {
	if err := in.parts.Admit(part); err != nil || part.Offset > 0 {
		return err
	}
	if in.names == nil {
		in.names = map[string]bool{}
	}
	in.names[part.Name] = true
	if limits := in.req.Limits; part.Size > limits.WrittenBytes-in.written || len(in.names) > limits.WrittenFiles {
		return errors.New("it is past the run's limits")
	}
	in.written += part.Size
	in.output += int64(len(part.Name))
	return nil
}

// leastBytes is the size that a text may have had in the run. JSON turns each byte that is not UTF-8 into a character of three.
func leastBytes(text string) int64 {
	return int64(len(text) - 2*strings.Count(text, "\uFFFD"))
}

// drawable bounds the numbers by which the views size themselves.
func drawable(e event.Event) bool {
	within := func(n, low, high int) bool { return low <= n && n <= high }
	states := func(programs []event.ProgramState) bool {
		return len(programs) <= maxPrograms && !slices.ContainsFunc(programs, func(p event.ProgramState) bool {
			return !within(p.System, 0, abi.MaxSystems-1) || !within(p.Slot, 0, abi.Slots-1) || !within(p.Warps, 0, abi.MaxWarps) ||
				len(p.Nodes) > abi.MaxNodes || len(p.Ring.Tickets) > abi.RingCells
		})
	}
	switch {
	case e.State != nil:
		return e.State.Programs != nil && states(e.State.Programs)
	case e.Frame != nil:
		return states(e.Frame.Programs) && len(e.Frame.Grids) <= event.MaxGrids
	case e.Contents != nil:
		return e.Contents.Data != nil && len(e.Contents.Data) <= event.MaxKeptBytes
	case e.Finding != nil && e.Finding.Conflict != nil:
		return !slices.ContainsFunc(e.Finding.Conflict.Sides[:], func(s event.Side) bool {
			systems, nodes := abi.MaxSystems, abi.MaxNodes
			if s.Shape != (event.Shape{}) {
				// They are a CUDA program's launch and blocks, and the page draws only those near the thread.
				systems, nodes = math.MaxInt, math.MaxInt
			}
			return !within(s.System, 0, systems-1) || !within(s.Nodes, 0, nodes) || !within(s.Warps, 0, abi.MaxWarps) ||
				!within(s.Node, 0, max(s.Nodes-1, 0)) || !within(s.Warp, 0, max(s.Warps-1, 0)) || !within(s.Lane, 0, abi.WarpThreads-1)
		})
	case e.Trace != nil:
		return len(e.Trace.Tasks) <= event.MaxTraceTasks
	case e.Plot != nil:
		return e.Plot.Values != nil
	case e.Layout != nil:
		return within(e.Layout.Systems, 1, abi.MaxSystems) && within(len(e.Layout.Programs), 1, abi.Slots) && e.Layout.MailboxBytes == abi.MailboxBytes &&
			!slices.ContainsFunc(e.Layout.Programs, func(p event.ProgramLayout) bool {
				return !within(p.Nodes, 1, abi.MaxNodes) || !within(p.Warps, 1, abi.MaxWarps) || p.View.Bytes > abi.MailboxBytes
			})
	}
	return true
}
