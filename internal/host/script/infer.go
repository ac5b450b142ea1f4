package script

import (
	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"meshplayground/internal/mesh"
)

// maxAliases is how far a value is followed from one variable to another.
const maxAliases = 16

// inference tells the types of a resolved file's expressions, where every assignment agrees on them.
type inference struct {
	*Script
	// assigned has all that each variable is set to, by its first mention. A value that cannot be told is nil.
	assigned map[*syntax.Ident][]syntax.Expr
	known    map[*syntax.Ident]starlark.HasAttrs
}

func infer(s *Script, file *syntax.File) *inference {
	in := &inference{Script: s, assigned: map[*syntax.Ident][]syntax.Expr{}, known: map[*syntax.Ident]starlark.HasAttrs{}}
	syntax.Walk(file, in.noteAssignments)
	return in
}

// variable gives the first mention of the variable that a name stands for, or nil if the name is built in.
func variable(name *syntax.Ident) *syntax.Ident {
	if binding, ok := name.Binding.(*resolve.Binding); ok {
		return binding.First
	}
	return nil
}

func (in *inference) noteAssignments(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.AssignStmt:
		// Where += works on one of the types that are followed here, it keeps the type.
		if node.Op == syntax.EQ {
			in.assign(node.LHS, node.RHS)
		} else if node.Op != syntax.PLUS_EQ {
			in.assign(node.LHS, nil)
		}
	case *syntax.ForStmt:
		in.assign(node.Vars, nil)
	case *syntax.ForClause:
		in.assign(node.Vars, nil)
	case *syntax.DefStmt:
		in.assign(&syntax.TupleExpr{List: append([]syntax.Expr{node.Name}, node.Params...)}, nil)
	case *syntax.LambdaExpr:
		in.assign(&syntax.TupleExpr{List: node.Params}, nil)
	case *syntax.LoadStmt:
		for _, name := range node.To {
			in.assign(name, nil)
		}
	}
	return true
}

// assign takes a target or a parameter, and its value if that can be told.
func (in *inference) assign(target, value syntax.Expr) {
	switch target := target.(type) {
	case *syntax.Ident:
		in.assigned[variable(target)] = append(in.assigned[variable(target)], value)
	case *syntax.ParenExpr:
		in.assign(target.X, value)
	case *syntax.UnaryExpr: // *args
		in.assign(target.X, nil)
	case *syntax.BinaryExpr: // name = default
		in.assign(target.X, nil)
	case *syntax.ListExpr:
		in.assign(&syntax.TupleExpr{List: target.List}, value)
	case *syntax.TupleExpr:
		values, paired := value.(*syntax.TupleExpr)
		for i, each := range target.List {
			if paired && i < len(values.List) {
				in.assign(each, values.List[i])
			} else {
				in.assign(each, nil)
			}
		}
	}
}

// specimen gives a value with the attributes that an expression is sure to have, or nil.
func (in *inference) specimen(e syntax.Expr, aliases int) starlark.HasAttrs {
	switch e := e.(type) {
	case *syntax.ParenExpr:
		return in.specimen(e.X, aliases)
	case *syntax.ListExpr:
		return starlark.NewList(nil)
	case *syntax.DictExpr:
		return starlark.NewDict(0)
	case *syntax.Comprehension:
		if e.Curly {
			return starlark.NewDict(0)
		}
		return starlark.NewList(nil)
	case *syntax.Literal:
		if e.Token == syntax.STRING {
			return starlark.String("")
		}
	case *syntax.CallExpr:
		return in.result(e)
	case *syntax.Ident:
		if first := variable(e); first != nil {
			return in.specimenOfVariable(first, aliases)
		}
		value, _ := in.names()[e.Name].(starlark.HasAttrs)
		return value
	}
	return nil
}

func (in *inference) specimenOfVariable(first *syntax.Ident, aliases int) (common starlark.HasAttrs) {
	if value, seen := in.known[first]; seen || aliases == maxAliases {
		return value
	}
	in.known[first] = nil
	for _, e := range in.assigned[first] {
		value := in.specimen(e, aliases+1)
		if value == nil || common != nil && common.Type() != value.Type() {
			return nil
		}
		if p, ok := common.(*program); ok && p.spec != value.(*program).spec {
			value = specimenProgram(nil)
		}
		common = value
	}
	in.known[first] = common
	return common
}

func (in *inference) result(call *syntax.CallExpr) starlark.HasAttrs {
	switch builtinName(call.Fn) {
	case "program":
		name, _ := nameArgument(call)
		return specimenProgram(in.mesh.Program(name))
	case "kernel":
		return &kernel{}
	case "buffer":
		return &buffer{}
	case "array":
		return &array{}
	case "list", "sorted", "reversed", "rand_ints", "rand_floats":
		return starlark.NewList(nil)
	case "dict":
		return starlark.NewDict(0)
	case "str", "sprintf":
		return starlark.String("")
	}
	return nil
}

// specimenProgram has a program's attributes, which must not be called. Its spec is nil if it could be any.
func specimenProgram(spec *mesh.Program) *program {
	p := new(run).newProgram(nil, &mesh.Program{})
	p.spec = spec
	return p
}

func builtinName(e syntax.Expr) string {
	if name, ok := e.(*syntax.Ident); ok && variable(name) == nil {
		return name.Name
	}
	return ""
}

// nameArgument gives a call's first argument, and its literal, if that is a string which is written out.
func nameArgument(call *syntax.CallExpr) (string, *syntax.Literal) {
	if len(call.Args) == 0 {
		return "", nil
	}
	first := call.Args[0]
	if named, ok := first.(*syntax.BinaryExpr); ok && named.Op == syntax.EQ && named.X.(*syntax.Ident).Name == "name" {
		first = named.Y
	}
	if literal, ok := first.(*syntax.Literal); ok && literal.Token == syntax.STRING {
		return literal.Value.(string), literal
	}
	return "", nil
}
