package report

import (
	"regexp"
	"strings"
)

// longestName is in bytes. A kernel of CUTLASS's has a name of thousands.
const longestName = 200

var quoted = regexp.MustCompile("`[^`]*`?")

// shortenNames drops the inner template arguments of each long name in backquotes, as deep down as lets it fit.
func shortenNames(text string) string {
	return quoted.ReplaceAllStringFunc(text, func(name string) string {
		for depth := 3; depth >= 0 && len(name) > longestName; depth-- {
			name = toDepth(name, depth)
		}
		return name
	})
}

// toDepth puts "..." for what lies within more than so many angle brackets. It takes a name that has been cut off inside them.
func toDepth(name string, most int) string {
	var kept strings.Builder
	depth := 0
	for _, c := range name {
		if c == '>' {
			depth--
		}
		if depth <= most || c == '`' {
			kept.WriteRune(c)
		}
		if c == '<' {
			if depth == most {
				kept.WriteString("...")
			}
			depth++
		}
	}
	return kept.String()
}
