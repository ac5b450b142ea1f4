package profile

import (
	"slices"
	"strings"

	"meshplayground/ptx/matrix"
	"meshplayground/ptx/ptxtree"
)

// operation is what a flow needs to know of an instruction. Registers go by their index.
type operation struct {
	// name is the opcode without its modifiers, and mode a shuffle's variant.
	name, mode string
	// multiplies tells the matrix instructions that use the tensor cores.
	multiplies bool
	// results and data have an entry for each element of a vector, which is noRegister for a literal.
	// Only a store has data, and only a collective an offer: the register that other threads get to see.
	results, data []int
	offer         int
	// inputs are the other registers that it reads, with its guard and its address.
	inputs []int
	// params are the parameters that it names, and returns those that take a call's results.
	params, returns []*ptxtree.Var
	// callee is the function that a call names. It is nil for a call through a pointer.
	callee *ptxtree.Func
	// join is the position in the body at which the paths from a branch meet again.
	join int
}

const noRegister = -1

// decode has an operation for each position of the body, and a ret for its end.
func decode(f *ptxtree.Func) []operation {
	code, after := make([]operation, len(f.Body)+1), postDominators(f)
	for at, in := range f.Body {
		code[at] = operationOf(in)
		join := after[at]
		// A lane skips an instruction whose guard is false, and so would never be seen to arrive there.
		for join < len(f.Body) && f.Body[join].Guard != nil && f.Body[join].Op() != "bra" {
			join = after[join]
		}
		code[at].join = join
	}
	code[len(f.Body)].name = "ret"
	return code
}

func operationOf(in *ptxtree.Instr) operation {
	o, args, words := operation{name: in.Op(), offer: noRegister}, in.Args, strings.Split(in.Opcode, ".")
	if in.Matrix != nil {
		o.name, o.multiplies = "matrix", in.Matrix.Kind == matrix.Multiply
	}
	switch o.name {
	case "call":
		if len(args) > 0 && args[0].Kind == ptxtree.List {
			o.read(args[0])
			o.returns, o.params, args = o.params, nil, args[1:]
		}
		if args[0].Kind == ptxtree.Name {
			o.callee = args[0].Sym.Func
		}
	case "st":
		o.data, args = elements(args[1]), args[:1]
	case "shfl", "vote", "match", "redux":
		o.results, o.offer, args = elements(args[0]), elements(args[1])[0], args[2:]
		for _, mode := range []string{"up", "down", "bfly"} {
			if slices.Contains(words, mode) {
				o.mode = mode
			}
		}
	case "bar", "barrier":
		if slices.Contains(words, "red") {
			o.results, o.offer, args = elements(args[0]), elements(args[len(args)-1])[0], nil
		}
	case "bra", "brx", "red", "nanosleep":
	default:
		if len(args) > 0 && args[0].Kind != ptxtree.Address {
			o.results, args = elements(args[0]), args[1:]
		}
	}
	if in.Guard != nil {
		o.read(*in.Guard)
	}
	for _, arg := range args {
		o.read(arg)
	}
	return o
}

func (o *operation) read(arg ptxtree.Operand) {
	switch {
	case arg.Kind == ptxtree.Register:
		o.inputs = append(o.inputs, arg.Reg.Index)
	case arg.Kind == ptxtree.Name && arg.Sym.Var != nil && arg.Sym.Var.Space == ptxtree.Param:
		o.params = append(o.params, arg.Sym.Var)
	}
	for _, item := range arg.Items {
		o.read(item)
	}
}

func elements(arg ptxtree.Operand) (registers []int) {
	switch arg.Kind {
	case ptxtree.Register:
		return []int{arg.Reg.Index}
	case ptxtree.Vector, ptxtree.Pair:
		for _, item := range arg.Items {
			registers = append(registers, elements(item)...)
		}
		return registers
	}
	return []int{noRegister}
}

// successors are the positions that may follow one. The body's end stands for returning, and nothing follows a trap.
func successors(f *ptxtree.Func, at int) (next []int) {
	in := f.Body[at]
	switch in.Op() {
	case "bra", "brx":
		target := in.Args[len(in.Args)-1].Sym
		for _, symbol := range append([]*ptxtree.Symbol{target}, target.Targets...) {
			if symbol.Label != nil {
				next = append(next, symbol.Label.At)
			}
		}
	case "ret", "exit":
		next = []int{len(f.Body)}
	case "trap":
	default:
		return []int{at + 1}
	}
	if in.Guard != nil {
		next = append(next, at+1)
	}
	return next
}

// postDominators gives, for each position, the first one that every path from there to the body's end passes.
// It is the dominator algorithm of Cooper, Harvey and Kennedy, on the reversed graph.
func postDominators(f *ptxtree.Func) []int {
	end := len(f.Body)
	next, previous := make([][]int, end+1), make([][]int, end+1)
	for at := range f.Body {
		next[at] = successors(f, at)
		for _, to := range next[at] {
			previous[to] = append(previous[to], at)
		}
	}
	var postorder []int
	rank, seen := make([]int, end+1), make([]bool, end+1)
	var visit func(int)
	visit = func(at int) {
		seen[at] = true
		for _, from := range previous[at] {
			if !seen[from] {
				visit(from)
			}
		}
		rank[at], postorder = len(postorder), append(postorder, at)
	}
	visit(end)

	after, known := slices.Repeat([]int{end}, end+1), make([]bool, end+1)
	known[end] = true
	for changed := true; changed; {
		changed = false
		for _, at := range slices.Backward(postorder[:len(postorder)-1]) {
			common := -1
			for _, to := range next[at] {
				if !known[to] {
					continue
				}
				for common >= 0 && common != to {
					if rank[common] < rank[to] {
						common = after[common]
					} else {
						to = after[to]
					}
				}
				common = to
			}
			changed = changed || !known[at] || after[at] != common
			after[at], known[at] = common, true
		}
	}
	return after
}
