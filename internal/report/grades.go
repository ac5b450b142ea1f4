package report

import (
	"fmt"
	"io"
	"strings"

	"meshplayground/internal/event"
)

// Grades are the verdicts on the answers to one exercise, all with the same inputs.
type Grades struct {
	OK      bool    `json:"ok"`
	Lesson  string  `json:"lesson"`
	Seed    uint64  `json:"seed"`
	Answers []Grade `json:"answers"`
	// InCases is false for a lesson that is passed or failed as a whole, which counts as one case of one point.
	InCases bool `json:"-"`
}

// Grade is the verdict on one answer. Finding is its first error.
type Grade struct {
	Path    string         `json:"path"`
	OK      bool           `json:"ok"`
	Finding *event.Finding `json:"finding,omitempty"`
	// Student is a name from a learning platform, which may also give an ID and say that the answer is late; or else it is the path's.
	Student string `json:"student"`
	ID      string `json:"id,omitempty"`
	Late    bool   `json:"late,omitempty"`
	// Graded is false if the answer could not be read or the machine failed. Its points then mean nothing.
	Graded    bool          `json:"graded"`
	Points    float64       `json:"points"`
	MaxPoints float64       `json:"max_points"`
	Cases     []*event.Case `json:"cases"`
	// Notes say which files were taken, where that is not obvious.
	Notes  []string     `json:"notes,omitempty"`
	Status event.Status `json:"-"`
}

// Verdict is "passed", "failed" or "not graded".
func (g *Grade) Verdict() string {
	switch {
	case g.OK:
		return "passed"
	case g.Graded:
		return "failed"
	}
	return "not graded"
}

// Score is such as "7 of 10 points".
func (g *Grade) Score() string {
	if g.MaxPoints == 1 {
		return Number(g.Points) + " of 1 point"
	}
	return fmt.Sprintf("%s of %s points", Number(g.Points), Number(g.MaxPoints))
}

// Reason is the first error on one line, after the name of its case if the lesson has several.
func (g *Grade) Reason() string {
	if g.Finding == nil {
		return ""
	}
	reason := strings.ReplaceAll(g.Finding.Error(), "\n", " ")
	if !g.Graded && g.Finding.Hint != "" {
		reason += "; " + g.Finding.Hint
	}
	if failed := g.FirstFailed(); failed != nil && len(g.Cases) > 1 {
		return fmt.Sprintf("in %q, %s", failed.Name, reason)
	}
	return reason
}

// FirstFailed is nil if no case has an error of its own, as when the answer does not compile.
func (g *Grade) FirstFailed() *event.Case {
	for _, c := range g.Cases {
		if c.Finding != nil {
			return c
		}
	}
	return nil
}

// Status counts an answer that does not compile as failed, since the call itself was right.
func (g *Grades) Status() event.Status {
	status := event.Passed
	for _, answer := range g.Answers {
		if answer.Status == event.Lacking {
			return event.Lacking
		}
		status = max(status, min(answer.Status, event.Failed))
	}
	return status
}

// Write explains one answer's errors in full, and gives a line to each of several.
func (g *Grades) Write(screen Screen, asJSON bool) error {
	g.OK = g.Status() == event.Passed
	if asJSON {
		return writeJSON(screen.Stdout, g)
	}
	var out strings.Builder
	colours, verdicts := palette(screen.Colour), map[string]int{}
	for i := range g.Answers {
		answer := &g.Answers[i]
		verdicts[answer.Verdict()]++
		if len(g.Answers) == 1 {
			g.writeInFull(&out, colours, answer)
		} else {
			g.writeLine(&out, colours, answer)
		}
	}
	if len(g.Answers) > 1 {
		fmt.Fprintf(&out, "%d of %d passed %s, with --seed %d", verdicts["passed"], len(g.Answers), g.Lesson, g.Seed)
		if left := verdicts["not graded"]; left > 0 {
			fmt.Fprintf(&out, "; %d could not be graded", left)
		}
		out.WriteString("\n")
	}
	_, err := io.WriteString(screen.Stdout, out.String())
	return err
}

func (g *Grades) headline(colours palette, answer *Grade) string {
	style := map[string]string{"passed": green, "failed": red, "not graded": yellow}[answer.Verdict()]
	line := colours.paint(style, answer.Verdict()+":") + " " + Harmless(answer.Path)
	if g.InCases && answer.Graded {
		line += ", " + answer.Score()
	}
	return line
}

func (g *Grades) writeLine(out *strings.Builder, colours palette, answer *Grade) {
	out.WriteString(g.headline(colours, answer))
	if !answer.OK {
		out.WriteString(": " + Harmless(answer.Reason()))
	}
	out.WriteString("\n")
	writeNotes(out, colours, "  ", answer)
}

func writeNotes(out *strings.Builder, colours palette, indent string, answer *Grade) {
	for _, note := range answer.Notes {
		fmt.Fprintf(out, "%s%s %s\n", indent, colours.paint(cyan, "note:"), Harmless(note))
	}
}

func (g *Grades) writeInFull(out *strings.Builder, colours palette, answer *Grade) {
	writeNotes(out, colours, "", answer)
	if g.InCases && (answer.OK || answer.FirstFailed() != nil) {
		for _, c := range answer.Cases {
			writeCase(out, colours, c)
		}
	} else if answer.Finding != nil {
		out.WriteString(colours.finding(answer.Finding))
	}
	out.WriteString(g.headline(colours, answer))
	if answer.Graded && !answer.OK {
		fmt.Fprintf(out, ", with --seed %d", g.Seed)
	}
	out.WriteString("\n")
}

func writeCase(out *strings.Builder, colours palette, c *event.Case) {
	style, about := red, CostsInWords(c.Costs)
	if c.OK {
		style = green
	}
	if c.Hidden {
		about = strings.TrimSuffix("hidden, "+about, ", ")
	}
	fmt.Fprintf(out, "%s %s", colours.paint(style, Number(c.Points)+"/"+Number(c.MaxPoints)), Harmless(c.Name))
	if about != "" {
		out.WriteString(" " + colours.paint(faint, "("+about+")"))
	}
	out.WriteString("\n")
	if c.Finding != nil {
		for line := range strings.Lines(colours.finding(c.Finding)) {
			out.WriteString("    " + line)
		}
	}
}
