// Package picture draws a lesson's diagrams: rows of labelled cells, with arrows and bars between them.
// It takes the text that docs/teaching.md describes, and gives SVG whose colours the page's style sheet sets.
package picture

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Problem is a mistake in a picture's text. Lines count from 1.
type Problem struct {
	Line    int
	Message string
}

// row is a line of cells, or a bar across the picture.
type row struct {
	label string
	bar   bool
	cells []cell
	// arrows lead to it from the row of cells above, or back.
	arrows []arrow
}

type cell struct {
	text, class  string
	column, span int
}

// arrow joins two cells, by their positions in their rows.
type arrow struct {
	above, below int
	up           bool
	line         int
}

const maxRows, maxColumns = 40, 40

var (
	marks       = map[string]string{"*": "one", "+": "two", "!": "bad", "~": "faint"}
	cellSyntax  = regexp.MustCompile(`^([*+!~]?)(.*?)(?:@([1-9]\d?))?$`)
	arrowSyntax = regexp.MustCompile(`^(\d\d?)([<>])(\d\d?)$`)
)

func parse(text string) (caption string, rows []*row, _ *Problem) {
	var pending []arrow
	straight := 0
	for i, line := range strings.Split(text, "\n") {
		problem := func(format string, args ...any) (string, []*row, *Problem) {
			return "", nil, &Problem{i + 1, fmt.Sprintf(format, args...)}
		}
		word, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch word {
		case "":
		case "#":
			caption = strings.TrimSpace(caption + " " + rest)
		case "==":
			rows = append(rows, &row{label: rest, bar: true})
		case "->":
			if rest == "" {
				straight = i + 1
			}
			for pair := range strings.FieldsSeq(rest) {
				match := arrowSyntax.FindStringSubmatch(pair)
				if match == nil {
					return problem("an arrow is written 0>3, from cell 0 above to cell 3 below, or 0<3 the other way, and not %q", pair)
				}
				// The syntax allows only numbers.
				above, _ := strconv.Atoi(match[1])
				below, _ := strconv.Atoi(match[3])
				pending = append(pending, arrow{above, below, match[2] == "<", i + 1})
			}
		default:
			label, cells, found := strings.Cut(line, ":")
			r := &row{label: strings.TrimSpace(label), cells: parseCells(cells), arrows: pending}
			if !found || len(r.cells) == 0 || r.columns() > maxColumns || len(rows) >= maxRows {
				return problem("a picture has up to %d rows, each a label, a colon and up to %d cells", maxRows, maxColumns)
			}
			if p := r.connect(lastCells(rows), straight); p != nil {
				return "", nil, p
			}
			rows, pending, straight = append(rows, r), nil, 0
		}
	}
	switch {
	case caption == "" || lastCells(rows) == nil:
		return "", nil, &Problem{0, "a picture needs a row of cells, and a line that starts with # and says what it shows"}
	case pending != nil || straight > 0:
		return "", nil, &Problem{0, "the last arrows have no row below them"}
	}
	return caption, rows, nil
}

func parseCells(text string) (cells []cell) {
	words := strings.Fields(text)
	if strings.Contains(text, "|") {
		words = strings.Split(strings.TrimSuffix(strings.TrimSpace(text), "|"), "|")
	}
	column := 0
	for _, word := range words {
		match := cellSyntax.FindStringSubmatch(strings.TrimSpace(word))
		// Without a number, the span is 1.
		span, _ := strconv.Atoi(match[3])
		c := cell{text: match[2], class: marks[match[1]], column: column, span: max(span, 1)}
		switch {
		case c.text == "_" && c.class == "" || c.text == "" && c.class == "":
			c.text, c.class = "", "gap"
		case c.text == "..." || c.text == "…":
			c.text, c.class = "…", "gap"
		case c.text == ".":
			c.text = ""
		}
		cells, column = append(cells, c), column+c.span
	}
	return cells
}

func (r *row) columns() int {
	last := r.cells[len(r.cells)-1]
	return last.column + last.span
}

func lastCells(rows []*row) *row {
	for i := len(rows) - 1; i >= 0; i-- {
		if !rows[i].bar {
			return rows[i]
		}
	}
	return nil
}

// connect checks the arrows from the row above, and adds straight ones if a line has asked for them.
func (r *row) connect(above *row, straight int) *Problem {
	for i, c := range r.cells {
		if straight > 0 && (above == nil || i < len(above.cells) && c.class != "gap" && above.cells[i].class != "gap") {
			r.arrows = append(r.arrows, arrow{above: i, below: i, line: straight})
		}
	}
	for _, a := range r.arrows {
		if above == nil || a.above >= len(above.cells) || a.below >= len(r.cells) {
			return &Problem{a.line, fmt.Sprintf("there is no cell %d in the row above, or no cell %d in the row below; they count from 0", a.above, a.below)}
		}
	}
	return nil
}
