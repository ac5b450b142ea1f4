// Package marks writes grades for others to read: a spreadsheet, Gradescope, and each student.
// All that it knows of a hidden case is in the grade, so it has nothing to hold back.
package marks

import (
	"bytes"
	"encoding/csv"
	"regexp"
	"strconv"
	"strings"

	"meshplayground/internal/report"
)

// CSV has a row for each answer. One that was not graded has no points, so that it is not taken for a zero.
func CSV(grades *report.Grades) []byte {
	// Without the byte-order mark, Excel takes the text for its own code page.
	out := bytes.NewBufferString("\ufeff")
	table := csv.NewWriter(out)
	table.UseCRLF = true
	text := newTextCell()

	cases := grades.Answers[0].Cases
	if !grades.InCases {
		cases = nil
	}
	header := []string{"student", "id", "result", "points", "max_points", "late"}
	for _, c := range cases {
		header = append(header, text(c.Name+" ("+report.Number(c.MaxPoints)+")"))
	}
	header = append(header, "first_error", "notes", "path", "seed")
	for _, c := range cases {
		for _, cost := range report.Costs {
			if !c.Hidden {
				header = append(header, text(c.Name+": "+cost.Key))
			}
		}
	}
	rows := [][]string{header}
	for _, g := range grades.Answers {
		points := func(points float64) string { return map[bool]string{true: report.Number(points)}[g.Graded] }
		row := []string{text(g.Student), text(g.ID), g.Verdict(), points(g.Points), report.Number(g.MaxPoints), map[bool]string{true: "late"}[g.Late]}
		for _, c := range g.Cases[:len(cases)] {
			row = append(row, points(c.Points))
		}
		row = append(row, text(g.Reason()), text(strings.Join(g.Notes, "; ")), text(g.Path), text(strconv.FormatUint(grades.Seed, 10)))
		for _, c := range g.Cases[:len(cases)] {
			for _, cost := range report.Costs {
				if !c.Hidden && c.Costs == nil {
					row = append(row, "")
				} else if !c.Hidden {
					row = append(row, strconv.FormatInt(cost.Of(c.Costs), 10))
				}
			}
		}
		rows = append(rows, row)
	}
	_ = table.WriteAll(rows) // A buffer never fails.
	return out.Bytes()
}

// newTextCell returns a function that keeps a spreadsheet from running a text or changing it, by an apostrophe.
func newTextCell() func(string) string {
	// Where lists are parted by semicolons, a spreadsheet starts a cell at each of those, whatever the quotes say.
	formula := regexp.MustCompile(`(^|;)([\s\pZ"]*[-=+@＝＋－＠])`)
	// These would lose their zeros or their last digits, or become dates.
	number := regexp.MustCompile(`^(0\d+|\d{12,}|\d+([-/.,:eE]\d+)+)$`)
	return func(text string) string {
		text = report.Harmless(strings.NewReplacer("\t", " ", "\r", " ", "\n", " ").Replace(text))
		return number.ReplaceAllString(formula.ReplaceAllString(text, "$1'$2"), "'$1")
	}
}
