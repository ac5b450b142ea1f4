package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Remark says something beside a run's own words, on standard error. A line break in it is kept.
func Remark(screen Screen, text string) {
	if screen.Columns != nil {
		_, _ = fmt.Fprint(screen.Stderr, eraseLine) // A progress line may be showing.
	}
	for line := range strings.SplitSeq(text, "\n") {
		_, _ = fmt.Fprintln(screen.Stderr, palette(screen.Colour).paint(faint, Harmless(line)))
	}
}

// Wrote names the first few of the files that a command has written.
func Wrote(screen Screen, paths []string) {
	const most = 6
	if len(paths) > most {
		paths = append(paths[:most:most], fmt.Sprintf("and %d more", len(paths)-most))
	}
	if len(paths) > 0 {
		Remark(screen, "wrote "+strings.Join(paths, ", "))
	}
}

var plainWord = regexp.MustCompile(`^[\w./-][\w./:=,-]*$`)

// Command quotes words for a shell, where they need it.
func Command(words ...string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// Suggest offers a command to run next.
func Suggest(screen Screen, words ...string) {
	_, _ = fmt.Fprintln(screen.Stderr, "next:", Harmless(Command(words...)))
}
