// Package stream sends the events of a run, holds them to the limits on output and findings, and keeps the exit status.
package stream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"runtime/debug"
	"strings"
	"time"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/run/internal/limit"
)

const (
	// These are charged against the output limit, so that a flood of small events meets it too.
	expectCost    = 16
	plotCost      = 64
	plotValueCost = 8
	layoutCost    = 256
)

// Text in a finding is cut to these sizes. One line of a generated file can hold megabytes.
const (
	MaxSourceBytes  = 1000
	MaxMessageBytes = 4000
)

// Stream is the events of one run. Only one goroutine may use it at a time.
type Stream struct {
	Sink event.Sink
	// Files are where a finding's lines of source are quoted from.
	Files  mesh.Files
	Seed   uint64
	Limits limit.Limits
	// OnFinding, if set, is given each finding as it was before Send got a shortened copy.
	OnFinding func(*event.Finding)

	// Status is the exit status that the errors so far amount to.
	Status event.Status
	// Running is set once the mesh has been accepted, and CutShort when a time limit or an interrupt has ended the run.
	// Before either, an error means that the mesh is invalid, and not that it has failed.
	Running, CutShort bool
	// Stopped says that a Stop control has ended the run, which is no error.
	Stopped bool
	// TimeNS is the simulated time, and Device the name of the GPU, if any, that the End will give.
	TimeNS uint64
	Device string
	// UncheckedKernels is for the End too.
	UncheckedKernels int
	// Outputs and Plots count the events of those kinds.
	Outputs, Plots int

	throttle    throttle
	outputBytes int64
	findings    int
	abridged    bool

	writtenBytes int64
	writtenNames map[string]bool
}

// Send sends an event that no limit applies to.
func (s *Stream) Send(e event.Event) {
	e.Version = event.Version
	s.Sink(e)
}

// End sends the last event.
func (s *Stream) End() event.Status {
	s.Send(event.Event{End: &event.End{Status: s.Status, Seed: s.Seed, TimeNS: s.TimeNS, Device: s.Device, Stopped: s.Stopped, UncheckedKernels: s.UncheckedKernels}})
	return s.Status
}

// ErrReported ends a run whose errors are in the stream already.
var ErrReported = errors.New("the errors have been reported")

// Carry does the work of a run, and ends the stream however that ends, even by a panic.
// The work's context ends when ctx does, but always with a finding as its cause.
func (s *Stream) Carry(ctx context.Context, work func(context.Context) error) (status event.Status) {
	inner, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancel(nil)
	interrupt := func() {
		finding, _ := errors.AsType[*event.Finding](context.Cause(ctx))
		cancel(cmp.Or(finding, limit.Interrupted()))
	}
	defer context.AfterFunc(ctx, interrupt)()
	if ctx.Err() != nil {
		interrupt()
	}

	defer func() {
		if value := recover(); value != nil {
			s.Fail(&panicError{value: value, stack: debug.Stack()})
		}
		status = s.End()
	}()
	if err := work(inner); err != nil {
		s.CutShort = s.CutShort || ctx.Err() != nil
		s.Fail(err)
	}
	return s.Status
}

// charge counts bytes against the output limit.
func (s *Stream) charge(bytes int) error {
	s.outputBytes += int64(bytes)
	if s.outputBytes > s.Limits.OutputBytes {
		return limit.Errorf("the output passed the limit of %s", limit.Size(s.Limits.OutputBytes)).
			WithHint("print, plot or expect less often, or raise --max-output")
	}
	return nil
}

// Output sends a printed line. The program is empty for the script.
func (s *Stream) Output(program, line string) error {
	return s.Print(event.Output{Program: program, Text: line})
}

// Print is Output for any line, such as one of standard error.
func (s *Stream) Print(line event.Output) error {
	if s.throttle.limiter != nil {
		if !s.throttle.admits(time.Now(), len(line.Text)+1) {
			return nil
		}
	} else if err := s.charge(len(line.Text) + 1); err != nil {
		return err
	}
	s.Outputs++
	s.Send(event.Event{Output: &line})
	return nil
}

// Expect sends the outcome of an expect, and its failure unless that is nil.
func (s *Stream) Expect(checked event.Checked, failure *event.Finding) error {
	if err := s.charge(expectCost + len(checked.What) + len(checked.File)); err != nil {
		return err
	}
	s.Send(event.Event{Expect: &checked})
	if failure == nil {
		return nil
	}
	return s.Report(failure)
}

// Plot sends a plot.
func (s *Stream) Plot(plot *event.Plot) error {
	if err := s.charge(plotCost + len(plot.Title) + plotValueCost*len(plot.Values)); err != nil {
		return err
	}
	s.Plots++
	s.Send(event.Event{Plot: plot})
	return nil
}

// Change sends a change, and before it the layout unless that is nil. A script's count against the output limit.
func (s *Stream) Change(change event.Change, layout *event.Layout) error {
	if s.throttle.limiter == nil {
		cost := len(change.Message)
		if layout != nil {
			cost += layoutCost * len(layout.Programs)
		}
		if err := s.charge(cost); err != nil {
			return err
		}
	}
	if layout != nil {
		s.Send(event.Event{Layout: layout})
	}
	s.Send(event.Event{Change: &change})
	return nil
}

// Report sends a finding that does not end the run. Past the limit, a further error does end it,
// while warnings give way to one note, so that they neither fail a run nor hide its first error.
func (s *Stream) Report(finding *event.Finding) error {
	most := s.Limits.Findings
	isError := finding.Severity == event.Error
	switch {
	case s.findings < most || isError && s.Status == event.Passed:
		s.findings++
		s.SendFinding(finding)
	case isError:
		return event.Errorf(event.Limit, finding.Place, "there are more findings than the limit of %d", most).
			WithHint("fix the first ones, or raise --max-findings")
	default:
		s.abridge()
	}
	return nil
}

func (s *Stream) abridge() {
	if !s.abridged {
		s.abridged = true
		note := limit.Errorf("warnings past the limit of %d findings are left out", s.Limits.Findings).WithHint("raise --max-findings to see them")
		note.Severity = event.Note
		s.SendFinding(note)
	}
}

// ReportAll reports the findings of one stage, and fails if the stream then holds an error.
func (s *Stream) ReportAll(findings []*event.Finding) error {
	for _, finding := range findings {
		if err := s.Report(finding); err != nil {
			return err
		}
	}
	if s.Status != event.Passed {
		return ErrReported
	}
	return nil
}

// Fail sends the finding that ends the run.
func (s *Stream) Fail(err error) {
	if errors.Is(err, ErrReported) {
		return
	}
	finding, ok := errors.AsType[*event.Finding](err)
	if !ok {
		finding = ourFault(err)
	}
	s.send(finding, s.Running && finding.Severity == event.Error)
}

// SendFinding sends a finding with its lines of source, whatever the limit on findings.
func (s *Stream) SendFinding(f *event.Finding) { s.send(f, f.Fatal) }

func (s *Stream) send(original *event.Finding, fatal bool) {
	if s.OnFinding != nil {
		s.OnFinding(original)
	}
	finding := s.Quoted(original)
	finding.Fatal = fatal
	s.Count(finding)
	s.Send(event.Event{Finding: finding})
}

// Quoted returns a copy of a finding as it is sent: shortened, and with its lines of source.
func (s *Stream) Quoted(original *event.Finding) *event.Finding {
	finding := *original
	finding.Message, finding.Hint = Cut(finding.Message, MaxMessageBytes), Cut(finding.Hint, MaxMessageBytes)
	finding.Source = cmp.Or(s.source(finding.Place), Cut(finding.Source, MaxSourceBytes))
	finding.Related = append([]event.Related{}, finding.Related...)
	noteHeaders(&finding)
	s.Quote(finding.Related)
	return &finding
}

// noteHeaders adds the library's line to a finding that is shown at the user's, and to the other side of a race.
func noteHeaders(f *event.Finding) {
	note := func(at event.Place, message string) {
		if at.Header != nil {
			f.Related = append(f.Related, event.Related{Place: at.Header.At, Message: message})
		}
	}
	note(f.Place, "it happens here, in the library's header")
	if f.Conflict != nil && len(f.Related) > 0 {
		note(f.Related[0].Place, "the other access is here, in the library's header")
	}
	f.Header = nil
	for i := range f.Related {
		f.Related[i].Header = nil
	}
}

// Count lets a finding bear on the exit status, without sending it.
func (s *Stream) Count(finding *event.Finding) {
	if finding.Severity == event.Error {
		s.Status = max(s.Status, s.statusOf(finding.Kind))
	}
}

// Quote gives each place its line of source, and shortens its message.
func (s *Stream) Quote(places []event.Related) {
	for i := range places {
		at := &places[i]
		at.Message, at.Source = Cut(at.Message, MaxMessageBytes), s.source(at.Place)
	}
}

func (s *Stream) statusOf(kind event.Kind) event.Status {
	switch kind {
	case event.Machine, event.Internal:
		return event.Lacking
	case event.Compile, event.Manifest, event.Unsupported, event.Usage:
		return event.Invalid
	}
	if s.Running || s.CutShort {
		return event.Failed
	}
	return event.Invalid
}

func (s *Stream) source(at event.Place) string {
	if at.Line == 0 {
		return ""
	}
	return Cut(s.Files.Line(at.File, at.Line), MaxSourceBytes)
}

// Cut shortens a text to so many bytes and an ellipsis.
func Cut(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "..."
}

func ourFault(err error) *event.Finding {
	return event.Errorf(event.Internal, event.Place{}, "the playground itself failed: %v", err).
		WithHint("the fault is ours, not the program's; please report it, with the program and the seed")
}

// panicError is a recovered panic. It names our function that panicked, and spares the user the stack.
type panicError struct {
	value any
	stack []byte
}

var ownFrame = regexp.MustCompile(`(?m)^meshplayground/(.*)\(.*\)\n\t(\S+:\d+)`)

func (p *panicError) Error() string {
	stack := string(p.stack)
	if at := strings.LastIndex(stack, "\npanic("); at >= 0 {
		if frame := ownFrame.FindStringSubmatch(stack[at:]); frame != nil {
			return fmt.Sprintf("%v (in %s, %s)", p.value, frame[1], path.Base(frame[2]))
		}
	}
	return fmt.Sprint(p.value)
}
