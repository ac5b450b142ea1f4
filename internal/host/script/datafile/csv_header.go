package datafile

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file finds where a table's numbers begin and end.

func isFilled(cell string) bool { return cell != "" }

// findHeader passes over titles, which have one cell, and a row of names.
func (t *Table) findHeader() error {
	told, named := t.options.Header, slices.IndexFunc(t.options.Columns, func(c Column) bool { return c.Name != "" })
	complete := told != nil && !*told
	err := t.eachRow(0, func(line int, cells []string) error {
		alone := slices.IndexFunc(cells, isFilled) == len(cells)-1
		hasName := named >= 0 && slices.Contains(cells, t.options.Columns[named].Name)
		switch {
		case complete:
		case hasName || !slices.ContainsFunc(cells, looksLikeValue):
			t.stacked = t.header != nil && line == t.headerLine+1
			t.header, t.headerLine, complete = slices.Clone(cells), line, hasName || !alone
			return nil
		case told != nil && t.header == nil:
			t.header, t.headerLine, complete = slices.Clone(cells), line, true
			return nil
		}
		t.firstLine = line
		return errEnough
	})
	if err == nil && t.firstLine == 0 {
		return refuse("%s has no row of numbers", t.name).WithHint(`the type "text" gives the file as it is`)
	}
	return err
}

// looksLikeValue also takes a mistyped number, and a mark for a missing one, so that no row of values is passed over as a header.
func looksLikeValue(cell string) bool {
	unsigned := strings.TrimLeft(cell, "+-−.,($€£")
	isError := strings.HasPrefix(cell, "#") && strings.ContainsAny(cell, "/!?")
	first, _ := utf8.DecodeRuneInString(unsigned)
	return unicode.IsDigit(first) || isError ||
		slices.Contains([]string{"nan", "inf", "infinity", "na", "n/a", "null", "true", "false"}, strings.ToLower(unsigned))
}

// measure counts the rows and columns.
func (t *Table) measure() error {
	rows, numbered, fractions := 0, false, false
	t.margin, t.width = len(t.text), len(t.header)
	if t.header != nil {
		t.margin = slices.IndexFunc(t.header, isFilled)
	}
	err := t.eachRow(t.firstLine, func(_ int, cells []string) error {
		rows++
		if rows == 1 {
			numbered = countsFromZero(cells)
		}
		if rows == 2 {
			fractions = !slices.ContainsFunc(cells, func(cell string) bool { return !strings.ContainsAny(cell, ".,") })
		}
		t.margin, t.width = min(t.margin, slices.IndexFunc(cells, isFilled)), max(t.width, len(cells))
		return nil
	})
	if err == nil && numbered && fractions && t.header == nil && t.options.Header == nil {
		return refuse("%s:%d could be values, or the numbers that pandas gives columns", t.name, t.firstLine).
			WithHint("give header = True to pass over that row, or header = False to keep it")
	}
	if len(t.header) < t.width && slices.IndexFunc(t.header, isFilled) == len(t.header)-1 && len(t.options.Columns) == 0 {
		// That was a title.
		t.header = nil
	}
	t.Shape = Shape{rows, 0}
	return err
}

func countsFromZero(cells []string) bool {
	for i, cell := range cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return len(cells) > 1
}

// checkLoneColumn is for a table of one column, where a missing value looks like an empty row, and a word like a header.
func (t *Table) checkLoneColumn() error {
	if t.width-t.margin > 1 {
		return nil
	}
	if t.stacked && (len(t.options.Columns) == 0 || t.options.Columns[0].Name == "") {
		return refuse("%s:%d has %.40q, which could be the header below a title, or a value that is not a number", t.name, t.headerLine, t.header[len(t.header)-1]).
			WithHint("if it is the header, give column = %.40q", t.header[len(t.header)-1])
	}
	next := t.firstLine
	if t.header != nil && !strings.Contains(t.header[len(t.header)-1], "\n") {
		next = t.headerLine + 1
	}
	return t.eachRow(t.firstLine, func(line int, _ []string) error {
		if line != next {
			return refuse("%s:%d is empty, which in a table of one column could be a missing value", t.name, next).
				WithHint("remove the line, or write nan on it")
		}
		next++
		return nil
	})
}

// checkTotal refuses a last row of totals, whose label would go unseen when only other columns are read.
func (t *Table) checkTotal() error {
	lastLine, label := 0, ""
	if len(t.options.Columns) == 0 {
		return nil
	}
	err := t.eachRow(t.firstLine, func(line int, cells []string) error {
		lastLine, label = line, cells[slices.IndexFunc(cells, isFilled)]
		return nil
	})
	if err == nil && lastLine > t.firstLine && slices.Contains([]string{"total", "totals", "grand total"}, strings.ToLower(strings.TrimSuffix(label, ":"))) {
		return refuse("%s:%d begins with %q, so it may be the sums of the rows above", t.name, lastLine, label).
			WithHint("remove that row or, if it is one of the values, give it another label")
	}
	return err
}
