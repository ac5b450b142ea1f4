// Package apidoc reads the reference of the C API out of the runtime's headers. It gives each
// documented name with its declaration and its text, in Markdown, for a page. An editor gets
// the same as plain text, beside help on the manifest's keys and the script's names.
//
// A comment that opens with "/** # Title" starts a section. Any other "/**" comment describes
// the declarations below it, up to the next blank line. Names of the runtime's own are left out.
package apidoc

import (
	"fmt"
	"io/fs"
	"regexp"
	"strings"
)

// headers are the documented files of rt.Files, in reading order.
var headers = []string{
	"include/mesh/rt/loop.h",
	"include/mesh/rt/ctx_node.h",
	"include/mesh/rt/ctx_grid.h",
	"include/mesh/rt/view.h",
	"include/mesh/rt/ctx_host.h",
	"include/mesh/rt/ctx_pipes.h",
	"include/mesh/rt/ctx_peers.h",
	"include/mesh/rt/block.h",
	"include/mesh/rt/prim.h",
	"include/mesh/rt/inline.h",
	"libc/stdio.h",
	"libc/assert.h",
	"libc/string.h",
	"libc/stdlib.h",
	"libc/ctype.h",
	"libc/errno.h",
	"include/math.h",
	"libc/complex.h",
	"include/mesh/rt/sim.h",
	"include/mesh/rt/sim_mailbox.h",
	"include/mesh/check.h",
	"include/mesh/abi.h",
}

// Section is one header's part of the reference.
type Section struct {
	Title, Intro string
	Entries      []Entry
	// Native says that the header is only for tests that are built for the host.
	Native bool
}

// Entry is one comment and what it describes.
type Entry struct {
	Summary string
	// Notes are the labelled parts: Callers, Result, Memory and Example.
	Notes   []Note
	Symbols []Symbol
}

// Note is a labelled part of a comment.
type Note struct{ Label, Text string }

// Symbol is a function, a type or a macro.
type Symbol struct {
	Name string
	// Declaration is C, without a body. A constant has Value and Meaning instead.
	Declaration    string
	Value, Meaning string
}

var (
	nativeHeader = regexp.MustCompile(`/(sim|sim_mailbox|check)\.h$`)

	comment     = regexp.MustCompile(`(?ms)^/\*\* (.*?) \*/\n`)
	margin      = regexp.MustCompile(`(?m)^ \* ?`)
	label       = regexp.MustCompile(`(?m)^(Callers|Result|Memory|Example): `)
	declaration = regexp.MustCompile(`(?m)` +
		`^MESH_IMPL_(?:FN|PRINTF\(\d\)|EXTERN) (?P<code>[^;{(]*\b(?P<name>\w+)\([^;{]*\))` +
		`|^(?P<code>typedef struct \w+ \{(?s:.*?)\n\} (?P<name>\w+);)` +
		`|^(?P<code>typedef [^;{(]*\(\*(?P<name>\w+)\).*;)` +
		`|^#define (?P<name>\w+) (?P<value>\S+) /\* (?P<meaning>.*) \*/` +
		`|^(?P<code>#define (?P<name>\w+)(?:\([^)]*\))?)`)
)

// Read parses the headers in files, which has the shape of rt.Files.
func Read(files fs.FS) ([]Section, error) {
	sections := make([]Section, len(headers))
	for i, name := range headers {
		text, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		if sections[i], err = parse(string(text)); err != nil {
			return nil, fmt.Errorf("%s:%w", name, err)
		}
		sections[i].Native = nativeHeader.MatchString(name)
	}
	return sections, nil
}

func parse(header string) (Section, error) {
	var section Section
	for _, at := range comment.FindAllStringSubmatchIndex(header, -1) {
		text := margin.ReplaceAllString(header[at[2]:at[3]], "")
		if heading, ok := strings.CutPrefix(text, "# "); ok {
			section.Title, section.Intro, _ = strings.Cut(heading, "\n")
			continue
		}
		code, _, _ := strings.Cut(header[at[1]-1:], "\n\n")
		matches := declaration.FindAllStringSubmatchIndex(code, -1)
		if matches == nil {
			return section, fmt.Errorf("%d: no declaration follows this comment", 1+strings.Count(header[:at[0]], "\n"))
		}
		entry := parseText(text)
		for _, match := range matches {
			if symbol := parseSymbol(code, match); !strings.HasPrefix(strings.ToLower(symbol.Name), "mesh_impl_") {
				entry.Symbols = append(entry.Symbols, symbol)
			}
		}
		if entry.Symbols != nil {
			section.Entries = append(section.Entries, entry)
		}
	}
	return section, nil
}

func parseText(text string) Entry {
	parts := label.Split(text, -1)
	entry := Entry{Summary: oneLine(parts[0])}
	for i, match := range label.FindAllStringSubmatch(text, -1) {
		entry.Notes = append(entry.Notes, Note{Label: match[1], Text: oneLine(parts[i+1])})
	}
	return entry
}

func parseSymbol(code string, match []int) Symbol {
	group := func(name string) string { return string(declaration.ExpandString(nil, "$"+name, code, match)) }
	symbol := Symbol{Name: group("name"), Declaration: group("code"), Value: group("value"), Meaning: group("meaning")}
	if strings.HasPrefix(code[match[0]:], "MESH_IMPL_") {
		symbol.Declaration = oneLine(symbol.Declaration) + ";"
	}
	return symbol
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
