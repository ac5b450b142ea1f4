package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"meshplayground/internal/event"
)

const (
	shownLines  = 40
	sourceWidth = 60
)

// profileText shows a profile, a comparison or a sweep.
func profileText(p *event.Profile, diffLines int) string {
	var text string
	switch {
	case p.Sweep != nil:
		text = sweepText(p.Sweep)
	case p.Against != nil:
		text = comparisonText(p.Against, diffLines)
	default:
		text = linesText(p) + kernelsText(p.Kernels)
	}
	text += codeText(p.Code) + "\nThese are counts of PTX under NVIDIA's rules, and not a GPU's time. A wait is in simulated instructions.\n"
	if p.Note != "" {
		text += Harmless(p.Note) + "\n"
	}
	return text
}

// linesText shows the user's lines in order: all of them, or else the costliest.
func linesText(p *event.Profile) string {
	own := slices.DeleteFunc(slices.Clone(p.Lines), func(line event.ProfileLine) bool { return line.Runtime })
	weight := func(line event.ProfileLine) int64 {
		return line.Instructions + line.GlobalSectors + line.SharedWavefronts
	}
	slices.SortStableFunc(own, func(a, b event.ProfileLine) int { return cmp.Compare(weight(b), weight(a)) })
	shown := own[:min(len(own), shownLines)]
	slices.SortFunc(shown, func(a, b event.ProfileLine) int {
		return cmp.Or(cmp.Compare(a.Kernel, b.Kernel), cmp.Compare(a.File, b.File), a.Line-b.Line)
	})

	t := newTable()
	row := func(name string, c event.Counts, source string) {
		cells := []string{name, fmt.Sprint(c.Instructions), lanesActive(c), "", "", ""}
		if requests := float64(c.GlobalRequests); requests > 0 {
			cells[3] = fmt.Sprintf("%.1f (%.1f)", float64(c.GlobalSectors)/requests, float64(c.IdealSectors)/requests)
		}
		if c.SharedRequests > 0 {
			cells[4] = fmt.Sprint(c.SharedWavefronts - c.SharedRequests)
		}
		if c.Barriers > 0 {
			cells[5] = fmt.Sprint(c.BarrierWait)
		}
		t.row(cells, source)
	}
	t.row([]string{"", "warp", "lanes", "sectors a", "bank", "barrier"}, "")
	t.row([]string{"line", "instructions", "active", "request (ideal)", "conflicts", "wait"}, "")
	for i, line := range shown {
		if line.Kernel != "" && (i == 0 || shown[i-1].Kernel != line.Kernel) {
			var whole event.Counts
			for _, other := range own {
				if other.Kernel == line.Kernel {
					whole.Add(other.Counts)
				}
			}
			row("kernel", whole, cell(line.Kernel))
		}
		row(cell(event.Place{File: line.File, Line: line.Line}.String()), line.Counts, excerpt(line.Source, sourceWidth))
	}
	total := p.Total()
	row("total", total, "")
	text := t.String() + fmt.Sprintf("In all, %s and %s.\n", count(int(total.GlobalSectors), "sector"), count(int(total.Barriers), "barrier"))
	if left := len(own) - len(shown); left > 0 {
		text += fmt.Sprintf("%s with less cost left out; --json has them all\n", count(left, "line"))
	}
	return text
}

func lanesActive(c event.Counts) string {
	return fmt.Sprintf("%d%%", 100*c.ActiveLanes/max(32*c.Instructions, 1))
}

// codeText shows PTX on the left and SASS on the right, under their source lines.
func codeText(code []event.LineCode) string {
	const ptxWidth = 56
	var text strings.Builder
	row := func(left, right string) {
		text.WriteString(strings.TrimRight(fmt.Sprintf("  %-*s  %s", ptxWidth, left, right), " ") + "\n")
	}
	for i, line := range code {
		if i == 0 || code[i-1].Kernel != line.Kernel {
			fmt.Fprintf(&text, "\n%s, by source line\n", cell(line.Kernel))
			row("PTX", "SASS, with its addresses")
		}
		if line.Line == 0 {
			text.WriteString("no source line\n")
		} else {
			fmt.Fprintf(&text, "%s  %s\n", cell(line.String()), excerpt(line.Source, 2*ptxWidth))
		}
		for n := range max(len(line.PTX), len(line.SASS)) {
			row(at(line.PTX, n), at(line.SASS, n))
		}
	}
	return text.String()
}

func at(lines []string, n int) string {
	if n >= len(lines) {
		return ""
	}
	return cell(lines[n])
}
