package compare

import (
	"regexp"
	"strconv"
	"strings"

	"meshplayground/internal/event"
)

// function is the text of one in a module, or with no name of all that stands outside them.
// It is read as text, since the parser's tree spells some instructions as several and keeps no declaration's words.
type function struct {
	name       string
	statements []statement
}

// statement is a line of PTX without its comment, and with single spaces.
type statement struct {
	text  string
	place event.Place
}

var (
	fileDirective = regexp.MustCompile(`(?m)^\s*\.file\s+(\d+)\s+"([^"\n]{0,500})"(?:[ \t]+"([^"\n]{0,500})")?`)
	functionHead  = regexp.MustCompile(`^(?:\.\w+ )*\.(?:entry|func)\b ?(?:\([^)]*\) ?)?([\w$%]+)`)
	blockComment  = regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/`)
)

// readFunctions leaves out what only numbers or describes the code: lines, debug sections, registers' declarations and unused labels.
func readFunctions(ptx string) []function {
	files := map[string]string{}
	for _, match := range fileDirective.FindAllStringSubmatch(ptx, -1) {
		files[match[1]] = match[2]
		if match[3] != "" {
			files[match[1]] = match[3]
		}
	}
	functions := []function{{}}
	var open *function
	var place event.Place
	depth, inSection := 0, false
	for line := range strings.Lines(blockComment.ReplaceAllString(ptx, "")) {
		words := strings.Fields(line)
		switch {
		case len(words) == 0 || words[0] == ".file":
			continue
		case inSection || words[0] == ".section":
			inSection = !strings.Contains(line, "}")
			continue
		case words[0] == ".loc" && len(words) > 2:
			place = event.Place{File: files[words[1]]}
			place.Line, _ = strconv.Atoi(words[2])
			continue
		case words[0] == ".reg" && depth > 0 && strings.Count(line, ";") == 1 && strings.HasSuffix(words[len(words)-1], ";"):
			continue
		}
		text := strings.Join(words, " ")
		if open == nil {
			head := functionHead.FindStringSubmatch(text)
			if head == nil {
				functions[0].statements = append(functions[0].statements, statement{text: text})
				continue
			}
			open, place = &function{name: head[1]}, event.Place{}
		}
		open.statements = append(open.statements, statement{text, place})
		depth += strings.Count(text, "{") - strings.Count(text, "}")
		switch {
		case depth > 0:
		case strings.HasSuffix(text, "}"):
			functions, open, depth = append(functions, open.withoutUnusedLabels()), nil, 0
		case strings.HasSuffix(text, ";"):
			// It was only a prototype.
			functions[0].statements, open, depth = append(functions[0].statements, open.statements...), nil, 0
		}
	}
	if open != nil {
		functions = append(functions, *open)
	}
	return functions
}

func (f function) withoutUnusedLabels() function {
	mentions := map[string]int{}
	for _, s := range f.statements {
		for word := range strings.FieldsFuncSeq(s.text, isNotName) {
			mentions[word]++
		}
	}
	kept := function{name: f.name}
	for _, s := range f.statements {
		if label, isLabel := strings.CutSuffix(s.text, ":"); !isLabel || mentions[label] != 1 {
			kept.statements = append(kept.statements, s)
		}
	}
	return kept
}

func isNotName(r rune) bool {
	isName := r == '%' || r == '$' || r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
	return !isName
}

// replaceNames gives the text with each of its names and numbers replaced.
func replaceNames(text string, replace func(name string) string) string {
	var out strings.Builder
	for text != "" {
		end := strings.IndexFunc(text, isNotName)
		switch {
		case end == 0:
			out.WriteByte(text[0])
			text = text[1:]
			continue
		case end < 0:
			end = len(text)
		}
		out.WriteString(replace(text[:end]))
		text = text[end:]
	}
	return out.String()
}
