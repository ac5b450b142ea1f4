package script

import (
	"cmp"
	"hash/fnv"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
)

// CaseArg is the key of Env.Args that chooses one of a script's cases, so that the others do not run.
const CaseArg = "case"

const (
	caseFunction     = "case"
	maxCases         = 50
	maxCaseNameBytes = 80
	maxPoints        = 1000
	caseExample      = `write case("a name", function, its arguments..., points = 2), at the start of a line`
)

// Case is a named part of a script. Cases are read from its text, so they are known even for a program that does not compile.
type Case struct {
	Name   string
	Points float64
	// Budget says that a lesson's limits on cost apply to it.
	Budget bool
	At     event.Place
}

// Cases are those of the script itself, in order.
func (s *Script) Cases() []Case { return s.cases }

// Instead compiles another script for the same programs. It sees the given files besides those that s sees.
func (s *Script) Instead(name string, more mesh.Files) (*Script, error) {
	other := &Script{files: maps.Clone(s.files), name: name, mesh: s.mesh, modules: map[string]*starlark.Program{}, receivers: receivers{}}
	maps.Copy(other.files, more)
	if err := other.compile([]string{name}); err != nil {
		return nil, err
	}
	return other, nil
}

// readCases notes the cases of a file whose names have been resolved.
func (s *Script) readCases(file *syntax.File) error {
	var cases []Case
	declaring := map[syntax.Node]bool{}
	for _, statement := range file.Stmts {
		call := caseCall(statement)
		if call == nil {
			continue
		}
		declaring[call.Fn] = true
		c, err := readCase(call, cases)
		if err != nil {
			return err
		}
		cases = append(cases, c)
	}
	var stray error
	syntax.Walk(file, func(node syntax.Node) bool {
		if stray == nil && isCaseFunction(node) && (!declaring[node] || path.Base(file.Path) != mesh.ScriptName) {
			stray = badCase(node, "a case stands at the top level of %s, outside any loop, if or function", mesh.ScriptName)
		}
		return true
	})
	if file.Path == s.name {
		s.cases = cases
	}
	return stray
}

// isCaseFunction is false for a script's own variable of that name.
func isCaseFunction(node syntax.Node) bool {
	name, ok := node.(*syntax.Ident)
	if !ok || name.Name != caseFunction {
		return false
	}
	binding, resolved := name.Binding.(*resolve.Binding)
	return resolved && binding.Scope == resolve.Predeclared
}

func caseCall(statement syntax.Stmt) *syntax.CallExpr {
	if alone, ok := statement.(*syntax.ExprStmt); ok {
		if call, ok := alone.X.(*syntax.CallExpr); ok && isCaseFunction(call.Fn) {
			return call
		}
	}
	return nil
}

func badCase(at syntax.Node, format string, args ...any) *event.Finding {
	return event.Errorf(event.Script, place(syntax.Start(at)), format, args...).WithHint(caseExample)
}

// literal is nil for any other expression.
func literal(e syntax.Expr) any {
	switch e := e.(type) {
	case *syntax.Literal:
		return e.Value
	case *syntax.Ident:
		return map[string]any{"True": true, "False": false}[e.Name]
	}
	return nil
}

func readCase(call *syntax.CallExpr, earlier []Case) (Case, error) {
	c := Case{Points: 1, At: place(syntax.Start(call))}
	if len(call.Args) < 2 {
		return c, badCase(call, "a case needs a name and a function")
	}
	c.Name, _ = literal(call.Args[0]).(string)
	switch {
	case strings.TrimSpace(c.Name) == "" || len(c.Name) > maxCaseNameBytes || strings.ContainsFunc(c.Name, unicode.IsControl):
		return c, badCase(call, "a case's name is written out between quotes, on one line of at most %d bytes", maxCaseNameBytes)
	case slices.ContainsFunc(earlier, func(other Case) bool { return other.Name == c.Name }):
		return c, badCase(call, "another case is named %q too", c.Name).WithHint("rename one of them")
	case len(earlier) == maxCases:
		return c, badCase(call, "a script has at most %d cases", maxCases).WithHint("let one case try several inputs")
	}
	for _, arg := range call.Args[1:] {
		if err := c.readOption(arg); err != nil {
			return c, err
		}
	}
	return c, nil
}

// readOption passes over an argument that is for the case's function.
func (c *Case) readOption(arg syntax.Expr) error {
	if spread, ok := arg.(*syntax.UnaryExpr); ok && spread.Op == syntax.STARSTAR {
		return badCase(arg, "a case's keywords are written out, without **")
	}
	named, ok := arg.(*syntax.BinaryExpr)
	if !ok || named.Op != syntax.EQ {
		return nil
	}
	value := literal(named.Y)
	if whole, ok := value.(int64); ok {
		value = float64(whole)
	}
	switch key := named.X.(*syntax.Ident).Name; key {
	case "points":
		c.Points, ok = value.(float64)
		if !ok || c.Points > maxPoints {
			return badCase(arg, "points is a number from 0 to %d, written out", maxPoints)
		}
	case "budget":
		c.Budget, ok = value.(bool)
		if !ok {
			return badCase(arg, "budget is True or False, written out")
		}
	default:
		return badCase(arg, "a case has no keyword %.40s, only points and budget", key)
	}
	return nil
}

// checkChosenCase keeps a misspelt name from passing with nothing tested.
func (r *run) checkChosenCase() error {
	chosen, given := r.env.Args[CaseArg]
	var names []string
	for _, c := range r.cases {
		names = append(names, c.Name)
	}
	if !given || names == nil || slices.Contains(names, chosen) {
		return nil
	}
	return event.Errorf(event.Usage, event.Place{File: r.name}, "the script has no case %.80q", chosen).WithHint("it has %q", names)
}

// runCase is the function case. readCase has checked its arguments.
func (r *run) runCase(c call) (starlark.Value, error) {
	name, _ := starlark.AsString(c.args[0])
	if r.caller().File != r.name || cmp.Or(r.env.Args[CaseArg], name) != name {
		return starlark.None, nil
	}
	if len(c.args) < 2 || !isCallable(c.args[1]) {
		return nil, mistake("the name must be followed by a function, which is not yet called").WithHint(caseExample)
	}
	// With numbers of its own, a case gets the same inputs alone as among the others.
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(name)) // A hash never fails.
	outer := r.random
	defer func() { r.random = outer }()
	r.random = generator(r.env.Seed ^ hash.Sum64())
	_, err := starlark.Call(r.thread, c.args[1], c.args[2:], nil)
	return starlark.None, err
}

func isCallable(value starlark.Value) bool {
	_, ok := value.(starlark.Callable)
	return ok
}
