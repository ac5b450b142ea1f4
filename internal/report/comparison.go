package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"meshplayground/internal/event"
)

// comparisonText shows what has changed since the baseline, with so many lines of the PTX's diff.
func comparisonText(c *event.Comparison, diffLines int) string {
	var parts []string
	if len(c.Lines) > 0 {
		parts = append(parts, changedLines(c))
	}
	// A lone kernel's table would repeat the total's.
	repeats := len(c.Kernels) == 1 && slices.Equal(c.Total, c.Kernels[0].Changes[:min(len(c.Total), len(c.Kernels[0].Changes))])
	if len(c.Total) > 0 && !repeats {
		parts = append(parts, changedCounts("in all", c.Total))
	}
	for _, k := range c.Kernels[:min(len(c.Kernels), shownKernels)] {
		parts = append(parts, changedCounts(kernelTitle(k), k.Changes))
	}
	if left := len(c.Kernels) - shownKernels; left > 0 {
		parts = append(parts, fmt.Sprintf("%s left out; --json has them all\n", count(left, "more kernel")))
	}
	if len(parts) == 0 {
		parts = append(parts, "No count differs from the baseline's.\n")
	}
	switch {
	case c.Unlisted:
	case len(c.PTX) == 0:
		parts = append(parts, "The PTX is the same, but for its numbering.\n")
	default:
		parts = append(parts, diffText(c.PTX, diffLines))
	}
	return strings.Join(parts, "\n")
}

func kernelTitle(k event.KernelChange) string {
	switch {
	case k.Before == "":
		return cell(k.After) + ", which the baseline does not run"
	case k.After == "":
		return cell(k.Before) + ", which only the baseline runs"
	case k.Before != k.After:
		return fmt.Sprintf("%s, against %s", cell(k.After), cell(k.Before))
	}
	return cell(k.After)
}

func changedCounts(title string, changes []event.CountChange) string {
	t := newTable()
	t.heading("", "baseline", "now", "change")
	for _, c := range changes {
		share := ""
		if percent := 100 * (c.After - c.Before) / c.Before; c.Before != 0 {
			share = fmt.Sprintf("%+.1f%%", percent)
			if math.Abs(percent) < 0.05 {
				share = "under 0.1%"
			}
		}
		t.row([]string{cell(c.Title), number(c.Before), number(c.After), difference(c)}, share)
	}
	return title + "\n" + t.String()
}

func difference(c event.CountChange) string {
	if c.After > c.Before {
		return "+" + number(c.After-c.Before)
	}
	return number(c.After - c.Before)
}

// changedLines shows the lines with the largest changes, in order.
func changedLines(c *event.Comparison) string {
	shown := slices.Clone(c.Lines[:min(len(c.Lines), shownLines)])
	slices.SortStableFunc(shown, func(a, b event.LineChange) int {
		here, there := cmp.Or(a.After, a.Before), cmp.Or(b.After, b.Before)
		return cmp.Or(cmp.Compare(a.Kernel, b.Kernel), cmp.Compare(here.File, there.File), here.Line-there.Line)
	})
	t := newTable()
	titles := []string{"baseline", "now"}
	for _, column := range c.Columns {
		titles = append(titles, column.Title)
	}
	t.heading(titles...)
	row := func(before, after string, changes []event.CountChange, rest string) {
		cells := append([]string{before, after}, make([]string, len(c.Columns))...)
		for _, change := range changes {
			if column := slices.Index(c.Columns, change.CountName); column >= 0 {
				cells[2+column] = difference(change)
			}
		}
		t.row(cells, rest)
	}
	for i, line := range shown {
		if line.Kernel != "" && (i == 0 || shown[i-1].Kernel != line.Kernel) {
			row("", "kernel", nil, cell(line.Kernel))
		}
		before, after, source := "added", "removed", excerpt(line.Source, sourceWidth)
		if line.Before != nil {
			before = cell(line.Before.String())
		}
		if line.After != nil {
			after = cell(line.After.String())
		}
		if line.Edit == "edited" {
			source += "  (edited)"
		}
		row(before, after, line.Changes, source)
	}
	row("", "total", c.Total, "")
	if left := len(c.Lines) - len(shown); left > 0 {
		return t.String() + fmt.Sprintf("%s with less change left out; --json has them all\n", count(left, "line"))
	}
	return t.String()
}

func diffText(hunks []event.Hunk, most int) string {
	var text strings.Builder
	text.WriteString("PTX, with - for the baseline's lines, in the present numbering\n")
	lines := 0
	for _, hunk := range hunks {
		if lines < most {
			title := cell(hunk.Function)
			if hunk.Place != nil {
				title += ", " + cell(hunk.Place.String())
			}
			text.WriteString("@@ " + title + "\n")
			for _, line := range hunk.Lines[:min(len(hunk.Lines), most-lines)] {
				text.WriteString(cell(line) + "\n")
			}
		}
		lines += len(hunk.Lines)
	}
	if lines > most {
		fmt.Fprintf(&text, "%s left out; --diff-lines %d shows them\n", count(lines-most, "more line"), lines)
	}
	return text.String()
}
