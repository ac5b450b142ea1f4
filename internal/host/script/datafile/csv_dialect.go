package datafile

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"meshplayground/internal/event"
)

// This file finds a table's separator and decimal mark, which depend on the language of whoever saved it.

var (
	separatorLine = regexp.MustCompile(`^"?(?i:sep)=([,;|\t ])"?[,;\t]*\n`)
	quoted        = regexp.MustCompile(`"[^"]*"`)
	commaFraction = regexp.MustCompile(`^[-+]?\d+(,\d+([eE][-+]?\d+)?)?$`)
)

func (t *Table) findSeparator() error {
	if match := separatorLine.FindStringSubmatch(t.text); match != nil {
		// The newline stays, so that the lines keep their numbers.
		t.text, t.options.Separator = t.text[len(match[0])-1:], cmp.Or(t.options.Separator, rune(match[1][0]))
	}
	if t.options.Separator != 0 {
		return nil
	}
	const sampleBytes = 64 << 10
	sample := quoted.ReplaceAllString(t.text[:min(len(t.text), sampleBytes)], "0")
	lines := slices.DeleteFunc(strings.Split(sample, "\n"), func(line string) bool { return !strings.ContainsFunc(line, isDigit) })
	for _, separator := range ";\t" {
		having := 0
		for _, line := range lines {
			if strings.ContainsRune(line, separator) {
				having++
			}
		}
		if 2*having > len(lines) {
			t.options.Separator = separator
			return nil
		}
	}
	t.options.Separator = ','
	if t.options.Decimal == '.' || !t.options.Floats {
		return nil
	}
	return t.findLoneColumn()
}

// findLoneColumn looks for one column with decimal commas, which has no semicolon to give it away.
func (t *Table) findLoneColumn() error {
	var above, example string
	started := false
	for line := range strings.Lines(t.text) {
		line = strings.TrimSpace(line)
		switch {
		case line == "":
		case commaFraction.MatchString(line):
			started = true
			if example == "" && strings.Contains(line, ",") {
				example = line
			}
		case started || looksLikeValue(line):
			return nil
		default:
			above = quoted.ReplaceAllString(line, "name")
		}
	}
	switch {
	case example == "" || strings.Contains(above, ","):
		return nil
	case above == "" && t.options.Decimal == 0:
		return refuse("%s is ambiguous: %.40q could be two whole numbers, or one with a decimal comma", t.name, example).
			WithHint(`give sep = "," for two columns, or decimal = "," for one`)
	}
	t.options.Separator = ';'
	return nil
}

// cell is one of a table's. Its column counts from 0.
type cell struct {
	file         string
	line, column int
	text         string
}

func (c cell) refuse(format string, args ...any) *event.Finding {
	return refuse("%s:%d has %.40q in column %d, %s", c.file, c.line, c.text, c.column, fmt.Sprintf(format, args...))
}

// findDecimal checks every number, and lets those that can be read in only one way decide for the others.
func (t *Table) findDecimal() error {
	var doubtful, decisive cell
	err := t.eachCell(func(at cell) error {
		withPoint, pointFits := plainNumber(at.text, '.')
		withComma, commaFits := plainNumber(at.text, ',')
		mark := ','
		if pointFits {
			mark = '.'
		}
		switch {
		case !pointFits && !commaFits:
			return t.notANumber(at)
		case pointFits && commaFits:
			if withPoint != withComma && doubtful.text == "" && !t.isUsual(at.text) {
				doubtful = at
			}
		case t.options.Decimal == 0:
			t.options.Decimal, decisive = mark, at
		case t.options.Decimal == mark:
		case decisive.text == "":
			return at.refuse("which is not a number with the decimal mark %q", t.options.Decimal).WithHint("leave decimal out, or change it")
		default:
			return at.refuse("but line %d has %.40q, with the other decimal mark", decisive.line, decisive.text).WithHint("write all of them with a point, or all with a comma")
		}
		return nil
	})
	if err == nil && t.options.Decimal == 0 && doubtful.text != "" {
		return doubtful.refuse("which is ambiguous: its mark could be for decimals or for thousands").WithHint(`give decimal = "." or decimal = ","`)
	}
	t.options.Decimal = cmp.Or(t.options.Decimal, t.usualDecimal())
	return err
}

// usualDecimal is the comma where there are semicolons, since that is why spreadsheets write those.
func (t *Table) usualDecimal() rune {
	if t.options.Separator == ';' {
		return ','
	}
	return '.'
}

func (t *Table) isUsual(number string) bool { return strings.ContainsRune(number, t.usualDecimal()) }

func (t *Table) notANumber(at cell) error {
	hint := `choose the columns of numbers, as in column = [1, 2] or column = "name", and remove any rows of notes or totals`
	switch words := strings.Fields(at.text); {
	case len(words) > 1 && !slices.ContainsFunc(words, func(word string) bool { return !looksLikeValue(word) }):
		hint = `if spaces part the numbers, give sep = " "; if they part thousands, save the numbers without them`
	case strings.Contains(at.text, "|"):
		hint = `give sep = "|"`
	case at.line == t.firstLine && t.header == nil:
		hint = "if that row is a header, give header = True; else " + hint
	case looksLikeValue(at.text):
		hint = "save plain numbers, without units, percentages or dates, and write nan for one that is unknown"
	}
	return at.refuse("which is not a number").WithHint("%s", hint)
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// plainNumber rewrites a number that has this decimal mark, and perhaps marks between its thousands, for strconv.
func plainNumber(text string, decimal rune) (number string, ok bool) {
	whole, fraction, hasFraction := strings.Cut(strings.ReplaceAll(text, "−", "-"), string(decimal))
	if strings.ContainsAny(whole, ".,'’\u00a0\u202f") {
		if !grouped.MatchString(whole) {
			return "", false
		}
		whole = strings.Map(func(r rune) rune {
			if isDigit(r) || r == '-' {
				return r
			}
			return -1
		}, whole)
	}
	if hasFraction {
		whole += "." + fraction
	}
	_, err := strconv.ParseFloat(whole, 64)
	return whole, !errors.Is(err, strconv.ErrSyntax) && !strings.ContainsAny(whole, "xX_")
}

var grouped = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([.,'’\x{a0}\x{202f}]\d{3})+$`)
