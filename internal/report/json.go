package report

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"meshplayground/internal/event"
)

// Summary is the one object that --json prints. Its arrays are never null.
type Summary struct {
	OK        bool             `json:"ok"`
	Status    event.Status     `json:"status"`
	Seed      uint64           `json:"seed"`
	TimeNS    uint64           `json:"time_ns"`
	Device    string           `json:"device,omitempty"`
	Schedules *int             `json:"schedules,omitempty"`
	Output    []string         `json:"output"`
	Expects   []event.Checked  `json:"expects"`
	Findings  []*event.Finding `json:"findings"`
	Plots     []*event.Plot    `json:"plots"`
	// Files are the names of those that the script has written.
	Files []string `json:"files,omitempty"`
	// Stderr has what a CUDA program wrote to its standard error.
	Stderr []string `json:"stderr,omitempty"`
	// Accepted counts the findings that are marked so, and UncheckedKernels those that --kernel has left out.
	Accepted         int `json:"accepted,omitempty"`
	UncheckedKernels int `json:"unchecked_kernels,omitempty"`
	// These are a profile's.
	Lines   []event.ProfileLine   `json:"lines,omitzero"`
	Kernels []event.KernelProfile `json:"kernels,omitempty"`
	Against *event.Comparison     `json:"against,omitempty"`
	Sweep   []event.Variant       `json:"sweep,omitempty"`
	Note    string                `json:"note,omitempty"`
	// Cases are a grade's.
	Cases []*event.Case `json:"cases,omitempty"`
}

// NewSummary returns the summary of a run that has not begun.
func NewSummary() *Summary {
	return &Summary{Output: []string{}, Expects: []event.Checked{}, Findings: []*event.Finding{}, Plots: []*event.Plot{}}
}

// Add is an event.Sink.
func (s *Summary) Add(e event.Event) {
	switch {
	case e.Output != nil && e.Output.Stderr:
		s.Stderr = append(s.Stderr, e.Output.Text)
	case e.Output != nil:
		s.Output = append(s.Output, e.Output.Text)
	case e.Expect != nil:
		s.Expects = append(s.Expects, *e.Expect)
	case e.Finding != nil:
		s.Findings = append(s.Findings, e.Finding)
		if e.Finding.Accepted {
			s.Accepted++
		}
	case e.Profile != nil:
		s.Lines, s.Kernels, s.Against, s.Sweep, s.Note = e.Profile.Lines, e.Profile.Kernels, e.Profile.Against, e.Profile.Sweep, e.Profile.Note
	case e.Case != nil:
		s.Cases = append(s.Cases, e.Case)
	case e.Plot != nil:
		s.Plots = append(s.Plots, e.Plot)
	case e.File != nil && e.File.IsLast() && !slices.Contains(s.Files, e.File.Name):
		s.Files = append(s.Files, e.File.Name)
	case e.Progress != nil:
		s.Schedules = &e.Progress.Done
	case e.Restart != nil:
		*s = *NewSummary()
	case e.End != nil:
		s.Device, s.UncheckedKernels = e.End.Device, e.End.UncheckedKernels
		s.OK, s.Status, s.Seed, s.TimeNS = e.End.Status == event.Passed, e.End.Status, e.End.Seed, e.End.TimeNS
	}
}

// rawControl matches the control characters that JSON allows unescaped and a terminal may obey.
var rawControl = regexp.MustCompile(`[\x{7f}-\x{9f}]`)

// Write prints the object, on one line.
func (s *Summary) Write(w io.Writer) error { return writeJSON(w, s) }

// FirstError is nil for a run that passed.
func (s *Summary) FirstError() *event.Finding {
	for _, f := range s.Findings {
		if f.Severity == event.Error && !f.Accepted {
			return f
		}
	}
	return nil
}

func writeJSON(w io.Writer, object any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(object); err != nil {
		return err
	}
	_, err := io.WriteString(w, rawControl.ReplaceAllStringFunc(text.String(), func(control string) string {
		return fmt.Sprintf(`\u%04x`, []rune(control)[0])
	}))
	return err
}
