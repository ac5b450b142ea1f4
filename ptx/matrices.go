package ptx

import (
	"errors"
	"fmt"
	"strconv"

	"meshplayground/internal/event"
	"meshplayground/ptx/matrix"
	"meshplayground/ptx/ptxtree"
)

// A matrix instruction becomes ordinary loads and stores of each lane, and a collective that has only 32-bit operands.
// So the checker and the profiler see its accesses as they see any.

// spelling writes the instructions that stand for one.
type spelling struct {
	fn *ptxtree.Func
	of *ptxtree.Instr
	op *matrix.Op
}

// spellMatrix adds a matrix instruction to the function, and reports false for any other.
func (p *parser) spellMatrix(in *ptxtree.Instr) bool {
	switch in.Op() {
	case "mma", "wmma", "ldmatrix", "stmatrix", "movmatrix":
	default:
		return false
	}
	if p.matrices == nil {
		p.matrices = map[string]*matrix.Op{}
	}
	if p.matrices[in.Opcode] == nil {
		p.matrices[in.Opcode] = matrix.Lookup(in.Opcode)
	}
	s := spelling{p.fn, in, p.matrices[in.Opcode]}
	if s.op == nil {
		return false
	}
	p.require(in.Opcode, level{s.op.Version, s.op.SM}, in.Line)
	if err := s.checkOperands(); err != nil {
		in.Args, in.Refusal = nil, event.Errorf(event.Compile, in.Place, "invalid PTX: %s: %v", in.Opcode, err)
		return false
	}
	s.when(in.Guard, s.spell)
	return true
}

// checkOperands leaves their types to those who check the instructions that stand for it.
func (s spelling) checkOperands() error {
	const address = 0
	op, args := s.op, s.of.Args
	var lengths []int
	switch op.Kind {
	case matrix.Multiply:
		lengths = []int{op.D.Registers, op.A.Registers, op.B.Registers, op.C.Registers}
		if op.Sparse {
			lengths = append(lengths, 1, 1)
		}
	case matrix.Load:
		lengths = []int{op.D.Registers, address, 1}[:max(2, min(len(args), 3))]
	case matrix.Store:
		lengths = []int{address, op.D.Registers, 1}[:max(2, min(len(args), 3))]
	case matrix.LoadRows:
		lengths = []int{op.Count, address}
	case matrix.StoreRows:
		lengths = []int{address, op.Count}
	default:
		lengths = []int{1, 1}
	}
	if len(args) != len(lengths) {
		return fmt.Errorf("it takes %d operands, not %d", len(lengths), len(args))
	}
	for i, length := range lengths {
		if length == address && args[i].Kind != ptxtree.Address {
			return fmt.Errorf("operand %d must be an address in brackets", i+1)
		}
		if length != address && len(items(args[i])) != length {
			return fmt.Errorf("operand %d must be a vector of %d", i+1, length)
		}
	}
	if op.Sparse && (args[5].Kind != ptxtree.Integer || args[5].Bits >= uint64(op.Selectors())) {
		return fmt.Errorf("its sparsity selector must be a constant below %d", op.Selectors())
	}
	if s.of.Guard != nil && s.of.Guard.Reg.Type != ptxtree.Pred {
		return errors.New("its guard must be a predicate")
	}
	return nil
}

func (s spelling) spell() {
	op, args := s.op, s.of.Args
	switch op.Kind {
	case matrix.Multiply:
		s.multiply()
	case matrix.Transpose:
		s.collective(op, items(args[0]), items(args[1]))
	case matrix.LoadRows:
		s.arrive()
		row := s.newRow()
		for _, word := range row {
			if op.Count < 4 {
				s.add("mov.b32", word, number(0))
			}
		}
		s.inLanesWithRows(func() { s.add(access("ld", op.Space, "v4.b32"), vectorOf(row), args[1]) })
		s.collective(op, items(args[0]), row)
	case matrix.StoreRows:
		row := s.newRow()
		s.collective(op, row, items(args[1]))
		s.inLanesWithRows(func() { s.add(access("st", op.Space, "v4.b32"), args[0], vectorOf(row)) })
	case matrix.Load:
		s.loadFragment(items(args[0]), s.locate(args[1]))
	case matrix.Store:
		s.storeFragment(items(args[1]), s.locate(args[0]))
	}
	// As on a GPU, no lane gets ahead of another's part of the access.
	if op.Kind == matrix.Load || op.Kind == matrix.Store || op.Kind == matrix.StoreRows {
		s.arrive()
	}
}

func (s spelling) multiply() {
	var operands []ptxtree.Operand
	for i, f := range []*matrix.Fragment{s.op.A, s.op.B, s.op.C} {
		for _, item := range items(s.of.Args[i+1])[:f.Distinct()] {
			operands = append(operands, item)
			if f.Type == "f64" {
				operands = append(operands[:len(operands)-1], s.register(ptxtree.B32), s.register(ptxtree.B32))
				s.add("mov.b64", vectorOf(operands[len(operands)-2:]), item)
			}
		}
	}
	if s.op.Sparse {
		operands = append(operands, items(s.of.Args[4])[0], s.of.Args[5])
	}
	results := items(s.of.Args[0])
	if s.op.D.Type != "f64" {
		s.collective(s.op, results, operands)
		return
	}
	words := make([]ptxtree.Operand, s.op.D.Words())
	for i := range words {
		words[i] = s.register(ptxtree.B32)
	}
	s.collective(s.op, words, operands)
	for i, result := range results {
		s.add("mov.b64", result, vectorOf(words[2*i:][:2]))
	}
}

// newRow returns registers for 16 bytes.
func (s spelling) newRow() []ptxtree.Operand {
	return []ptxtree.Operand{s.register(ptxtree.B32), s.register(ptxtree.B32), s.register(ptxtree.B32), s.register(ptxtree.B32)}
}

// inLanesWithRows leaves out the lanes whose addresses ldmatrix and stmatrix ignore.
func (s spelling) inLanesWithRows(write func()) {
	if s.op.Count == 4 {
		write()
		return
	}
	s.when(new(s.compute("setp.lt.u32", ptxtree.Pred, s.lane(), number(8*s.op.Count))), write)
}

// when puts a branch around what is written, unless the condition is nil.
func (s spelling) when(condition *ptxtree.Operand, write func()) {
	if condition == nil {
		write()
		return
	}
	after, unless := &ptxtree.Label{}, *condition
	unless.Not = !unless.Not
	s.add("bra", ptxtree.Operand{Kind: ptxtree.Name, Sym: &ptxtree.Symbol{Label: after}}).Guard = &unless
	write()
	after.At = len(s.fn.Body)
}

func (s spelling) arrive() { s.collective(&matrix.Op{Kind: matrix.Arrive, Name: s.op.Name}, nil, nil) }

func (s spelling) collective(op *matrix.Op, results, operands []ptxtree.Operand) {
	s.add(s.of.Opcode, vectorOf(results), vectorOf(operands)).Matrix = op
}

func (s spelling) add(opcode string, args ...ptxtree.Operand) *ptxtree.Instr {
	in := &ptxtree.Instr{Opcode: opcode, Args: args, Line: s.of.Line, Place: s.of.Place}
	s.fn.Body = append(s.fn.Body, in)
	return in
}

// compute adds an instruction whose result is a new register.
func (s spelling) compute(opcode string, t ptxtree.Type, args ...ptxtree.Operand) ptxtree.Operand {
	result := s.register(t)
	s.add(opcode, append([]ptxtree.Operand{result}, args...)...)
	return result
}

func (s spelling) register(t ptxtree.Type) ptxtree.Operand {
	reg := &ptxtree.Reg{Name: "%matrix" + strconv.Itoa(len(s.fn.Regs)), Type: t, Index: len(s.fn.Regs)}
	s.fn.Regs = append(s.fn.Regs, reg)
	return ptxtree.Operand{Kind: ptxtree.Register, Reg: reg}
}

func (s spelling) lane() ptxtree.Operand {
	return s.compute("mov.u32", ptxtree.B32, ptxtree.Operand{Kind: ptxtree.Special, Text: "%laneid"})
}

func access(op, space, what string) string {
	if space == "" {
		return op + "." + what
	}
	return op + "." + space + "." + what
}

func number(n int) ptxtree.Operand { return ptxtree.Operand{Kind: ptxtree.Integer, Bits: uint64(n)} }

func vectorOf(items []ptxtree.Operand) ptxtree.Operand {
	return ptxtree.Operand{Kind: ptxtree.Vector, Items: items}
}

// items takes a lone operand as a vector of one.
func items(o ptxtree.Operand) []ptxtree.Operand {
	if o.Kind == ptxtree.Vector {
		return o.Items
	}
	return []ptxtree.Operand{o}
}
