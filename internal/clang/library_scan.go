package clang

import (
	"bytes"
	"slices"
	"strings"
	"text/scanner"
	"unicode"
)

// cLine is the tokens of a line of C, which a backslash may have continued. Nothing in this file expands a macro.
type cLine []string

type cLines []cLine

// scanLines leaves out comments, and what stands under #if 0.
func scanLines(text []byte) (lines cLines) {
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\\\n"), nil)
	var s scanner.Scanner
	s.Init(bytes.NewReader(text))
	s.Mode = scanner.ScanIdents | scanner.ScanInts | scanner.ScanChars | scanner.ScanStrings | scanner.ScanComments | scanner.SkipComments
	s.Whitespace = 1<<' ' | 1<<'\t' | 1<<'\r' | 1<<'\f' | 1<<'\v'
	// What is not C is for clang to report.
	s.Error = func(*scanner.Scanner, string) {}

	var line cLine
	skipped := 0
	for token := rune(0); token != scanner.EOF; {
		token = s.Scan()
		// A lone apostrophe, as in an #error, takes the rest of its line.
		if token != '\n' && token != scanner.EOF && !strings.HasSuffix(s.TokenText(), "\n") {
			line = append(line, s.TokenText())
			continue
		}
		switch directive := line.directive(); {
		case slices.Equal(line, cLine{"#", "if", "0"}), skipped > 0 && strings.HasPrefix(directive, "if"):
			skipped++
		case skipped > 0 && directive == "endif", skipped == 1 && strings.HasPrefix(directive, "el"):
			skipped--
		case skipped == 0 && line != nil:
			lines = append(lines, line)
		}
		line = nil
	}
	return lines
}

func (l cLine) at(i int) string {
	if i < 0 || i >= len(l) {
		return ""
	}
	return l[i]
}

func (l cLine) directive() string {
	if l.at(0) != "#" {
		return ""
	}
	return l.at(1)
}

// header is the file that the line includes, or that it names as `#include NAME` needs.
func (l cLine) header() string {
	switch {
	case l.directive() == "include" && len(l) > 2:
		return strings.Trim(strings.Join(l[2:], ""), `"<>`)
	case l.directive() == "define" && len(l) == 4 && l[3][0] == '"':
		return strings.Trim(l[3], `"`)
	}
	return ""
}

// closing is the index of the bracket that closes the one at i, or the line's length.
func (l cLine) closing(i int) int {
	for depth := 0; i < len(l); i++ {
		switch l[i] {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		}
		if depth == 0 {
			break
		}
	}
	return i
}

func isWord(token string) bool {
	return token != "" && (token[0] == '_' || unicode.IsLetter(rune(token[0])))
}

func (lines cLines) words() map[string]bool {
	words := map[string]bool{}
	for _, line := range lines {
		for _, token := range line {
			if isWord(token) {
				words[token] = true
			}
		}
	}
	return words
}

// code joins the lines that are no directives. Where the branches of an #if leave different brackets open, the first one counts.
func (lines cLines) code() (code cLine) {
	type conditional struct {
		// start is where the current branch begins in code.
		start int
		later bool
	}
	var open []conditional
	for _, line := range lines {
		switch directive := line.directive(); {
		case line[0] != "#":
			code = append(code, line...)
		case strings.HasPrefix(directive, "if"):
			open = append(open, conditional{start: len(code)})
		case len(open) > 0 && (strings.HasPrefix(directive, "el") || directive == "endif"):
			last := open[len(open)-1]
			if last.later && !code[last.start:].isBalanced() {
				code = code[:last.start+len(slices.DeleteFunc(code[last.start:], isBrace))]
			}
			open = open[:len(open)-1]
			if directive != "endif" {
				open = append(open, conditional{start: len(code), later: true})
			}
		}
	}
	return code
}

func isBrace(token string) bool { return token == "{" || token == "}" }

func (l cLine) isBalanced() bool {
	depth := 0
	for _, token := range l {
		depth += strings.Count(token[:1], "{") - strings.Count(token[:1], "}")
	}
	return depth == 0
}

// definitions has the names that are defined outside any function, among others. A prototype defines nothing.
func (lines cLines) definitions() map[string]bool {
	macros, defined := lines.macros()
	code := lines.code()
	for i := 0; i < len(code); i++ {
		switch token, next := code[i], code.at(i+1); {
		case token == "=":
			for i+1 < len(code) && code[i+1] != "," && code[i+1] != ";" {
				i = code.closing(i + 1)
			}
		case token == "sizeof" || strings.Contains(token, "typeof"):
			i = code.closing(i + 1)
		case token == "{" && (code.at(i-1) == "enum" || code.at(i-2) == "enum"), token == "(" && (next == "*" || code.at(i+2) == ")" || macros[code.at(i-1)]):
			// These brackets hold constants, or a declarator's name, or names that a macro may define.
		case token == "(" || token == "[" || token == "{":
			i = code.closing(i)
		case isWord(token) && code.at(i-1) != "struct" && code.at(i-1) != "union":
			defined[token] = defined[token] || next != "(" || code.at(code.closing(i+1)+1) != ";"
		}
	}
	return defined
}

// macros gives their names, and those of the functions whose definitions stand in their bodies.
func (lines cLines) macros() (names, functions map[string]bool) {
	names, functions = map[string]bool{}, map[string]bool{}
	for _, line := range lines {
		if line.directive() != "define" {
			continue
		}
		names[line.at(2)] = true
		for i := 3; i < len(line); i++ {
			if line[i] == "(" {
				name := line[i-1]
				i = line.closing(i)
				functions[name] = functions[name] || line.at(i+1) == "{"
			}
		}
	}
	return names, functions
}

// usesResultOf is false only if each mention of a function, or of a macro that stands for its call, is a whole statement.
func (lines cLines) usesResultOf(function string) bool {
	bodies := []cLine{lines.code()}
	// aliases has, by the name that they call, the macros whose whole body is one call.
	aliases := map[string][]string{}
	for _, line := range lines {
		if line.directive() != "define" || len(line) < 4 {
			continue
		}
		body := line[3:]
		if body[0] == "(" && body.closing(0) < len(body)-1 {
			body = body[body.closing(0)+1:]
		}
		if body.at(1) == "(" && body.closing(1) == len(body)-1 {
			aliases[body[0]] = append(aliases[body[0]], line[2])
			body = append(slices.Clone(body), ";")
		}
		bodies = append(bodies, body)
	}
	names := map[string]bool{}
	for queue := []string{function}; len(queue) > 0; queue = queue[1:] {
		if !names[queue[0]] {
			names[queue[0]], queue = true, append(queue, aliases[queue[0]]...)
		}
	}
	return slices.ContainsFunc(bodies, func(code cLine) bool { return code.usesResults(names) })
}

func (l cLine) usesResults(names map[string]bool) bool {
	// heads has the token before each open parenthesis.
	var heads []string
	starts, choosing := true, false
	for i, token := range l {
		if names[token] && (!starts || len(heads) > 0 || l.at(i+1) != "(" || l.at(l.closing(i+1)+1) != ";") {
			return true
		}
		starts = slices.Contains([]string{";", "{", "}", "else", "do"}, token) || token == ":" && !choosing
		choosing = token == "?" || choosing && token != ";"
		if token == "(" {
			heads = append(heads, l.at(i-1))
		} else if token == ")" && len(heads) > 0 {
			head := heads[len(heads)-1]
			heads = heads[:len(heads)-1]
			// The head of an if or a loop ends here, or a cast to void.
			starts = isWord(head) && head != "return" || l.at(i-1) == "void"
		}
	}
	return false
}
