package marks

import (
	"encoding/json"
	"fmt"
	"strings"

	"meshplayground/internal/report"
)

// results is the file that Gradescope's autograder reads. Its format "text" shows a text as it is, and never as HTML.
type results struct {
	Score        float64 `json:"score"`
	Output       string  `json:"output"`
	OutputFormat string  `json:"output_format"`
	Tests        []test  `json:"tests"`
}

type test struct {
	Name         string  `json:"name"`
	NameFormat   string  `json:"name_format"`
	Score        float64 `json:"score"`
	MaxScore     float64 `json:"max_score"`
	Status       string  `json:"status"`
	Output       string  `json:"output"`
	OutputFormat string  `json:"output_format"`
}

// Gradescope is the results.json for one answer.
func Gradescope(g *report.Grade, seed uint64) []byte {
	var output strings.Builder
	for _, note := range g.Notes {
		fmt.Fprintf(&output, "note: %s\n", report.Harmless(note))
	}
	if g.Finding != nil && g.FirstFailed() == nil {
		output.WriteString(report.PlainFinding(g.Finding))
	}
	fmt.Fprintf(&output, "%s, with seed %d\n", g.Score(), seed)
	r := results{Score: g.Points, Output: output.String(), OutputFormat: "text"}
	for _, c := range g.Cases {
		t := test{Name: c.Name, NameFormat: "text", Score: c.Points, MaxScore: c.MaxPoints, Status: "failed", OutputFormat: "text"}
		switch {
		case c.OK:
			t.Status = "passed"
		case c.Finding != nil:
			t.Output = report.PlainFinding(c.Finding)
		default:
			t.Output = "not run"
		}
		t.Output += report.CostsInWords(c.Costs)
		r.Tests = append(r.Tests, t)
	}
	// Strings and finite numbers always have JSON.
	data, _ := json.MarshalIndent(r, "", "  ")
	return append(data, '\n')
}
