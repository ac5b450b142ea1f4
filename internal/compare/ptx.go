package compare

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"meshplayground/internal/event"
)

// contextLines is how many unchanged lines stand around a change.
const contextLines = 2

// diffModules pairs the modules and their functions as their kernels are paired, or else by name.
func diffModules(before, after map[string]string, kernels []pair[event.KernelProfile], s *sources) []event.Hunk {
	type module struct{ name, presentName string }
	presentModule, presentEntry := map[string]string{}, map[string]string{}
	for _, k := range kernels {
		if k.before != nil && k.after != nil {
			presentModule[k.before.Module], presentEntry[k.before.Entry] = k.after.Module, k.after.Entry
		}
	}
	var old, now []module
	for _, name := range slices.Sorted(maps.Keys(before)) {
		old = append(old, module{name, cmp.Or(presentModule[name], name)})
	}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		now = append(now, module{name, name})
	}
	hunks := []event.Hunk{}
	modules := pairUp(old, now, func(m module) string { return m.name }, func(m module) string { return m.presentName })
	for _, m := range modules {
		var was, is []function
		if m.before != nil {
			was = readFunctions(before[m.before.name])
		}
		if m.after != nil {
			is = readFunctions(after[m.after.name])
		}
		for _, f := range pairFunctions(was, is, presentEntry) {
			title := cmp.Or(plainFunction(cmp.Or(f.after, f.before).name), "declarations")
			if len(modules) > 1 {
				title += " in " + cmp.Or(m.after, m.before).name
			}
			hunks = append(hunks, diffFunction(cut(title), cmp.Or(f.before, &function{}), cmp.Or(f.after, &function{}), s)...)
		}
	}
	return hunks
}

func pairFunctions(before, after []function, presentEntry map[string]string) []pair[function] {
	// A function that both versions have is itself, even if the baseline launches it in place of another.
	return pairUp(before, after,
		func(f function) string { return f.name },
		func(f function) string { return cmp.Or(presentEntry[f.name], f.name) },
		func(f function) string { return plainFunction(f.name) })
}

// code is a function's statements, ready to be compared.
type code struct {
	statements []statement
	// A statement's shape is its text without the numbers of its registers and labels, which are its locals.
	shapes []string
	locals [][]string
}

func prepare(f *function) code {
	c := code{statements: slices.Clone(f.statements)}
	plain := map[string]string{}
	for i, s := range c.statements {
		c.statements[i].text = replaceNames(s.text, func(name string) string {
			if plain[name] == "" {
				plain[name] = plainLocal(name, f.name)
			}
			return plain[name]
		})
		var locals []string
		c.shapes = append(c.shapes, replaceNames(c.statements[i].text, func(name string) string {
			kind := kindOf(name)
			if kind != "" {
				locals = append(locals, name)
			}
			return cmp.Or(kind, name)
		}))
		c.locals = append(c.locals, locals)
	}
	return c
}

func diffFunction(title string, before, after *function, s *sources) []event.Hunk {
	old, now := prepare(before), prepare(after)
	match := alignCode(old, now, s)
	rename := matchLocals(old, now, match)

	var hunks []event.Hunk
	// shown counts the present statements that the hunks have passed.
	shown := 0
	show := func(upTo int) {
		hunk := &hunks[len(hunks)-1]
		for ; shown < upTo; shown++ {
			hunk.Lines = append(hunk.Lines, " "+now.statements[shown].text)
		}
	}
	for _, g := range gaps(match, len(old.statements)) {
		if len(hunks) == 0 || g.j-shown > 2*contextLines {
			if len(hunks) > 0 {
				show(shown + contextLines)
			}
			hunks, shown = append(hunks, event.Hunk{Function: title}), max(g.j-contextLines, 0)
		}
		show(g.j)
		hunk := &hunks[len(hunks)-1]
		for _, gone := range old.statements[g.i:g.endI] {
			hunk.Lines = append(hunk.Lines, "-"+replaceNames(gone.text, rename))
		}
		for _, come := range now.statements[g.j:g.endJ] {
			hunk.Lines = append(hunk.Lines, "+"+come.text)
			if hunk.Place == nil && come.place.Line > 0 {
				hunk.Place = &come.place
			}
		}
		if hunk.Place == nil && g.i < g.endI {
			if at, kept := s.forward[old.statements[g.i].place]; kept {
				hunk.Place = &at
			}
		}
		shown = g.endJ
	}
	if len(hunks) > 0 {
		show(min(shown+contextLines, len(now.statements)))
	}
	return hunks
}

// alignCode aligns the statements' shapes. Many are alike, so it first matches those that also come from the same source line.
func alignCode(old, now code, s *sources) []int {
	if slices.Equal(old.shapes, now.shapes) {
		return align(old.shapes, now.shapes)
	}
	type placed struct {
		shape string
		at    event.Place
	}
	keys := func(c code, present func(event.Place) event.Place) (all []placed) {
		for i, shape := range c.shapes {
			all = append(all, placed{shape, present(c.statements[i].place)})
		}
		return all
	}
	was := keys(old, func(at event.Place) event.Place { return s.forward[at] })
	is := keys(now, func(at event.Place) event.Place {
		if at.Line == 0 {
			return event.Place{}
		}
		return at
	})
	match := align(was, is)
	for _, g := range gaps(match, len(old.shapes)) {
		for j, i := range align(old.shapes[g.i:g.endI], now.shapes[g.j:g.endJ]) {
			if i != unmatched {
				match[g.j+j] = g.i + i
			}
		}
	}
	return match
}

// matchLocals finds which register or label is which, and unmatches the statements that then use different ones.
// So sub a, b differs from sub b, a. It returns what gives the baseline's names the present numbers.
func matchLocals(old, now code, match []int) (rename func(string) string) {
	forward, backward := map[string]string{}, map[string]string{}
	agree := func(was, is string) bool {
		if forward[was] == "" && backward[is] == "" {
			forward[was], backward[is] = is, was
		}
		return forward[was] == is
	}
	// What a statement defines says the most about a name, so that goes first.
	for j, i := range match {
		if i != unmatched && defines(now.shapes[j]) && min(len(old.locals[i]), len(now.locals[j])) > 0 {
			agree(old.locals[i][0], now.locals[j][0])
		}
	}
	for j, i := range match {
		if i != unmatched && !slices.EqualFunc(old.locals[i], now.locals[j], agree) {
			match[j] = unmatched
		}
	}
	inUse := map[string]bool{}
	for _, locals := range now.locals {
		for _, name := range locals {
			inUse[name] = true
		}
	}
	return func(name string) string {
		if forward[name] == "" && inUse[name] {
			return name + "_old"
		}
		return cmp.Or(forward[name], name)
	}
}

// defines reports whether a statement's first local is a label that it places, or a register that it writes.
func defines(shape string) bool {
	opcode, operands, _ := strings.Cut(shape, " ")
	return strings.HasSuffix(opcode, ":") || !strings.HasPrefix(opcode, "@") && strings.HasPrefix(strings.TrimPrefix(operands, "{"), "%")
}
