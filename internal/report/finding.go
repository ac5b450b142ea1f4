package report

import (
	"fmt"
	"strings"

	"meshplayground/internal/event"
)

// Of a long source line, this many characters are shown before the caret, and from it on.
const (
	contextBefore = 100
	contextAfter  = 120
)

var severityStyles = map[event.Severity]string{event.Error: red, event.Warning: yellow, event.Note: cyan}

// finding renders a finding, ending with a newline.
func (p palette) finding(f *event.Finding) string {
	var out strings.Builder
	p.writePlace(&out, f.Severity, event.Related{Message: f.Message, Place: f.Place, Source: f.Source, Threads: f.Threads})
	for _, related := range f.Related {
		p.writePlace(&out, event.Note, related)
	}
	if f.Hint != "" {
		fmt.Fprintf(&out, "%s %s\n", p.paint(green, "hint:"), paragraph(f.Hint))
	}
	return out.String()
}

// repeats renders how often a check saw a finding and how to see it again, unless that is the command last shown.
func (p palette) repeats(f *event.Finding, shown string) string {
	var parts []string
	if f.Count > 1 {
		parts = append(parts, fmt.Sprintf("%d more like it", f.Count-1))
	}
	if f.Replay != "" && f.Replay != shown {
		parts = append(parts, "replay with: "+Harmless(f.Replay))
	}
	if len(parts) == 0 {
		return ""
	}
	return p.paint(faint, strings.Join(parts, "; ")) + "\n"
}

// writePlace writes a message, its source line, and below that a caret and the threads.
func (p palette) writePlace(out *strings.Builder, severity event.Severity, at event.Related) {
	style := severityStyles[severity]
	if at.File != "" {
		out.WriteString(p.paint(bold, Harmless(at.String())+":") + " ")
	}
	fmt.Fprintf(out, "%s %s\n", p.paint(style, Harmless(string(severity))+":"), paragraph(shortenNames(at.Message)))

	threads := Harmless(shortenNames(at.Threads))
	if strings.TrimSpace(at.Source) == "" {
		if threads != "" {
			fmt.Fprintf(out, "      %s\n", threads)
		}
		return
	}
	before, after, exact := split(at.Source, at.Column)
	number := fmt.Sprintf("%5d", at.Line)
	fmt.Fprintf(out, "%s %s%s\n", p.paint(faint, number+" |"), before, after)
	if exact || threads != "" {
		gutter := p.paint(faint, strings.Repeat(" ", len(number))+" |")
		fmt.Fprintf(out, "%s %s%s\n", gutter, strings.Repeat(" ", cells(before)), p.paint(style, strings.TrimSpace("^ "+threads)))
	}
}

// split cuts a source line at a column, which counts bytes, and makes both parts fit to show.
// Without a column in the line, the cut is at the first character that is not blank.
func split(source string, column int) (before, after string, exact bool) {
	at := column - 1
	exact = at >= 0 && at <= len(source)
	if !exact {
		at = len(source) - len(strings.TrimLeft(source, " \t"))
	}
	visible := func(text string) []rune { return []rune(strings.ReplaceAll(Harmless(text), "\t", "    ")) }
	head, tail := visible(source[:at]), visible(source[at:])
	before, after = string(head), string(tail)
	if len(head) > contextBefore {
		before = "..." + string(head[len(head)-contextBefore/2:])
	}
	if len(tail) > contextAfter {
		after = string(tail[:contextAfter]) + "..."
	}
	return before, after, exact
}

// paragraph indents every line but the first, so that none can pass for a finding of its own.
func paragraph(text string) string {
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = Harmless(lines[i])
	}
	return strings.Join(lines, "\n    ")
}
