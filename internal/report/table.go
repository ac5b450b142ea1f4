package report

import (
	"strings"
	"text/tabwriter"
)

// table has columns that are aligned to the right, and after them any text.
type table struct {
	text   strings.Builder
	writer *tabwriter.Writer
}

func newTable() *table {
	t := &table{}
	t.writer = tabwriter.NewWriter(&t.text, 0, 0, 2, ' ', tabwriter.AlignRight)
	return t
}

func (t *table) row(cells []string, rest string) {
	// A Builder takes every write.
	_, _ = t.writer.Write([]byte(strings.Join(cells, "\t") + "\t  " + rest + "\n"))
}

// heading takes two rows. Each title is broken at its last space.
func (t *table) heading(titles ...string) {
	upper, lower := make([]string, len(titles)), make([]string, len(titles))
	for i, title := range titles {
		at := strings.LastIndex(title, " ")
		upper[i], lower[i] = title[:max(at, 0)], title[at+1:]
	}
	if strings.Join(upper, "") != "" {
		t.row(upper, "")
	}
	t.row(lower, "")
}

func (t *table) String() string {
	_ = t.writer.Flush()
	var tidy strings.Builder
	for line := range strings.Lines(t.text.String()) {
		tidy.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return tidy.String()
}

// cell makes a user's text fit for a table.
func cell(text string) string { return strings.ReplaceAll(Harmless(text), "\t", " ") }

// excerpt is the start of a line of code, with single spaces.
func excerpt(text string, width int) string {
	runes := []rune(strings.Join(strings.Fields(Harmless(text)), " "))
	if len(runes) > width {
		return string(runes[:width]) + "..."
	}
	return string(runes)
}
