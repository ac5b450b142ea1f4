package script

import (
	"maps"
	"slices"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
)

const maxLintFindings = 20

// Lint finds the names that are sure to be unknown if their line runs: those of programs, fields, counters
// and methods. It is for an editor. A run does not stop for them, since it may never reach that line.
func (s *Script) Lint() []*event.Finding {
	var l linter
	for _, name := range slices.Sorted(maps.Keys(s.modules)) {
		file, err := dialect.Parse(name, s.files.Text(name), 0)
		if err != nil || resolve.File(file, s.isPredeclared, starlark.Universe.Has) != nil {
			continue // Compile has refused such a file
		}
		l.inference = infer(s, file)
		syntax.Walk(file, l.check)
	}
	return l.findings
}

type linter struct {
	*inference
	findings []*event.Finding
}

func (l *linter) check(node syntax.Node) bool {
	if len(l.findings) >= maxLintFindings {
		return false
	}
	switch node := node.(type) {
	case *syntax.DotExpr:
		l.checkAttribute(node)
	case *syntax.CallExpr:
		l.checkName(node)
	}
	return true
}

func (l *linter) checkAttribute(dot *syntax.DotExpr) {
	value, name := l.specimen(dot.X, 0), dot.Name.Name
	if value == nil || slices.Contains(value.AttrNames(), name) {
		return
	}
	f := mistake("%s has no .%.40s field or method", value.Type(), name)
	f.Hint = messageHint(f.Message)
	if nearest, slip := mesh.Nearest(name, value.AttrNames()); slip && f.Hint == "" {
		f.Message += " (did you mean ." + nearest + "?)"
	}
	l.report(f, dot.Name.NamePos)
}

// checkName checks the argument of program, p.field and p.counter.
func (l *linter) checkName(call *syntax.CallExpr) {
	name, literal := nameArgument(call)
	if literal == nil {
		return
	}
	owner, thing, known := l.namesTakenBy(call.Fn)
	if thing != "" && !slices.Contains(known, name) {
		// The mark goes under the name, and not its quote.
		at := literal.TokenPos
		at.Col++
		l.report(unknown(owner, thing, name, known), at)
	}
}

// namesTakenBy says whose things a function looks up, and their names. The thing is "" if that cannot be told.
func (l *linter) namesTakenBy(function syntax.Expr) (owner, thing string, known []string) {
	if builtinName(function) == "program" {
		return "the mesh", "program", l.mesh.Names()
	}
	dot, isMethod := function.(*syntax.DotExpr)
	if !isMethod {
		return "", "", nil
	}
	p, _ := l.specimen(dot.X, 0).(*program)
	switch {
	case p == nil || p.spec == nil:
	case slices.ContainsFunc(l.mesh.Upgrades, func(u *mesh.Program) bool { return u.Manifest != "" }):
		// An upgrade may bring other names.
	case dot.Name.Name == "field":
		return p.spec.Name, "field", p.fieldNames()
	case dot.Name.Name == "counter":
		return p.spec.Name, "counter", p.counterNames()
	}
	return "", "", nil
}

func (l *linter) report(f *event.Finding, at syntax.Position) {
	f.Place = place(at)
	l.findings = append(l.findings, f)
}
