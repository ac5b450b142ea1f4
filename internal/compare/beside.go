package compare

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"meshplayground/internal/event"
)

// SideBySide sets each kernel's SASS beside its PTX, source line by source line. It needs the profile's Listings.
func SideBySide(p *event.Profile) (all []event.LineCode) {
	if p.Listings == nil {
		return nil
	}
	_, texts := filesOf(p)
	modules := map[string]map[string]function{}
	for name, ptx := range p.Listings.PTX {
		modules[name] = map[string]function{}
		for _, f := range readFunctions(ptx) {
			modules[name][f.name] = f
		}
	}
	for _, k := range p.Kernels {
		if k.Assembly == nil || k.Assembly.SASS == nil {
			continue
		}
		lines := map[event.Place]*event.LineCode{}
		of := func(at event.Place) *event.LineCode {
			if at.Line == 0 {
				at = event.Place{}
			}
			if lines[at] == nil {
				lines[at] = &event.LineCode{Kernel: k.Name, Place: at, Source: texts[at]}
			}
			return lines[at]
		}
		for _, f := range withCallees(modules[k.Module], k.Entry) {
			for _, s := range prepare(&f).statements {
				if isCode(s.text) {
					of(s.place).PTX = append(of(s.place).PTX, s.text)
				}
			}
		}
		for _, s := range k.Assembly.SASS {
			line := of(event.Place{File: s.File, Line: s.Line})
			line.SASS = append(line.SASS, s.Text)
		}
		for _, at := range slices.SortedFunc(maps.Keys(lines), func(a, b event.Place) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) }) {
			all = append(all, *lines[at])
		}
	}
	return all
}

// isCode is false for a declaration, and for a bracket.
func isCode(text string) bool {
	return !strings.HasPrefix(text, ".") && strings.Trim(text, "(){};") != ""
}

// withCallees lists a function and all that it names, since a kernel's SASS has those too.
func withCallees(module map[string]function, name string) []function {
	found, seen := []function{module[name]}, map[string]bool{name: true}
	for next := 0; next < len(found); next++ {
		for _, s := range found[next].statements {
			for word := range strings.FieldsFuncSeq(s.text, isNotName) {
				if callee, known := module[word]; known && !seen[word] {
					found, seen[word] = append(found, callee), true
				}
			}
		}
	}
	return found
}
