package emit

import (
	"math"

	"meshplayground/ptx/matrix"
	"meshplayground/ptx/ptxtree"
	"meshplayground/wasmhost/internal/isa"
	"meshplayground/wasmhost/internal/wasm"
	"meshplayground/wasmhost/lanes"
)

// This file does the busiest matrix instructions in wasm, for a warp that has come to one undivided.
// It gives the bits that matrix.Op.Apply does. A vector is one register of the four lanes that share a line.

// matrixEmitter writes a function of a warp.
type matrixEmitter struct {
	*emitter
	op *matrix.Op
}

// matrixInPlace goes on through a matrix instruction without the scheduler, if it can.
func (e *emitter) matrixInPlace(in *isa.Inst, site lanes.Site, mask wasm.Expr) {
	op := in.Matrix
	multiplies := op.Kind == matrix.Multiply && op.SumsFloats() && op.A.Type.Bits() >= 16 && op.Copies() == 1 && !op.Sparse
	if !multiplies && op.Kind != matrix.LoadRows {
		return
	}
	if _, known := e.exchangers[in.Text]; !known {
		f, params := wasm.NewFunc(i32)
		m := matrixEmitter{&emitter{lowering: e.lowering, Func: f, warp: params[0], temps: map[wasm.Type]*pool{}}, op}
		f.Reach(m.warp.Expr, e.MatrixOperand(len(in.Src)))
		if multiplies {
			m.multiply(len(in.Src))
		} else {
			m.loadRows()
		}
		f.Return(c32(1))
		e.exchangers[in.Text] = e.module.AddFunc(i32, f)
	}
	e.If(e.next.Eq(c32(e.site(site, in))).And(mask.Eq(c32(lanes.All))))
	e.Set(e.next, wasm.Select(wasm.Call(i32, e.exchangers[in.Text], e.warp.Expr), c32(site.Resume), e.next.Expr))
	e.End()
}

// words gathers four that lie so many bytes apart.
func (m matrixEmitter) words(first, step uint32) wasm.Expr {
	all := wasm.LoadFirst(m.warp.Expr, first)
	for i := 1; i < 4; i++ {
		all = all.LoadWord(i, m.warp.Expr, first+uint32(i)*step)
	}
	return m.temp(all)
}

func (m matrixEmitter) loadRows() {
	for n := range m.op.Count {
		put := func(line int, v wasm.Expr) { m.StoreVector(m.warp.Expr, m.MatrixResult(n)+16*uint32(line), v) }
		for pair := range 4 {
			if !m.op.Transposed {
				put(2*pair, m.words(m.MatrixOperand(0)+4*uint32(8*n+2*pair), 4*lanes.Width))
				put(2*pair+1, m.words(m.MatrixOperand(0)+4*uint32(8*n+2*pair+1), 4*lanes.Width))
				continue
			}
			first := m.MatrixOperand(pair) + 32*uint32(n)
			even, odd := m.words(first, 8), m.words(first+4, 8)
			put(2*pair, wasm.Or.Of(wasm.And.Of(even, each32(0xffff)), wasm.ShlI.Of(odd, c32(16))))
			put(2*pair+1, wasm.Or.Of(wasm.ShrIU.Of(even, c32(16)), wasm.And.Of(odd, each32(0xffff0000))))
		}
		m.freeTemps()
	}
}

// singles widens one of the elements of four registers.
func (m matrixEmitter) singles(f *matrix.Fragment, registers wasm.Expr, element int) wasm.Expr {
	high := element%f.PerRegister() == 1
	switch t := ptxtree.Type(f.Type); {
	case t == ptxtree.F16 && high:
		return m.halvesToSingles(wasm.ShrIU.Of(registers, c32(16)))
	case t == ptxtree.F16:
		return m.halvesToSingles(registers)
	case t == ptxtree.BF16 && high:
		return wasm.And.Of(registers, each32(0xffff0000))
	case t == ptxtree.BF16:
		return wasm.ShlI.Of(registers, c32(16))
	case t == ptxtree.TF32:
		return wasm.And.Of(registers, each32(0xffffe000))
	}
	return registers
}

// atFactorB is where multiply keeps, for a k, the columns of B that go into one element of four lanes' sums: every second from this one.
func (m matrixEmitter) atFactorB(k, column int) uint32 {
	return atSpill + 16*uint32((column/8*2+column%2)*m.op.B.Length+k)
}

// multiply spreads B out, and then takes the quads of lanes in turn, since each holds all of A that its sums need.
func (m matrixEmitter) multiply(operands int) {
	a, b, c := m.op.A, m.op.B, m.op.C
	control, quad := m.NewLocal(i32), m.NewLocal(i32)
	m.Set(control, m.control())
	m.Reach(control.Expr, controlBytes)
	for register := range b.Distinct() {
		for lane := range 8 {
			registers := m.words(m.MatrixOperand(a.Words()+register)+4*uint32(lane), 32)
			for i := register * b.PerRegister(); i < (register+1)*b.PerRegister(); i++ {
				column, k := b.Start(i)
				m.StoreVector(control.Expr, m.atFactorB(k+lane%4*b.Run(), column+lane/4), m.singles(b, registers, i))
			}
			m.freeTemps()
		}
	}

	m.Set(quad, m.warp.Expr)
	again := m.Loop()
	m.Pin(control, quad)
	m.Reach(control.Expr, controlBytes)
	m.Reach(quad.Expr, m.MatrixOperand(operands-1)+16)
	element := func(f *matrix.Fragment, first, i int) wasm.Expr {
		return m.singles(f, wasm.LoadVector(quad.Expr, m.MatrixOperand(first+i/f.PerRegister())), i)
	}
	// These have an element of A in all four lanes, by its row and k. wazero's splat would wait for the one before it.
	factors := map[[2]int]wasm.Expr{}
	for i := range a.Elements() {
		own := m.NewLocal(wasm.V128)
		m.Set(own, element(a, 0, i))
		m.freeTemps()
		for lane := range 4 {
			row, k := a.Start(i)
			factors[[2]int{row, k + lane*a.Run()}] = wasm.Swizzle.Of(own.Expr, wasm.Words(byteIndices([4]int{lane, lane, lane, lane})))
		}
	}
	sums := make([]wasm.Local, c.Elements())
	for i := range sums {
		sums[i] = m.NewLocal(wasm.V128)
		m.Set(sums[i], element(c, a.Words()+b.Words(), i))
	}
	for k := range a.Length {
		m.freeTemps()
		ofRow := map[int]wasm.Expr{}
		for row := 0; row < a.Lines; row += 8 {
			ofRow[row] = m.temp(factors[[2]int{row, k}])
		}
		for i, sum := range sums {
			row, column := c.Start(i)
			m.Set(sum, wasm.AddF.Of(sum.Expr, wasm.MulF.Of(wasm.LoadVector(control.Expr, m.atFactorB(k, column)), ofRow[row])))
		}
	}
	for i := range m.op.D.Words() {
		result := wasm.Blend.Of(each32(math.MaxInt32), sums[i].Expr, wasm.NeF.Of(sums[i].Expr, sums[i].Expr))
		if m.op.D.PerRegister() == 2 {
			result = wasm.Or.Of(m.singlesToHalves(sums[2*i].Expr), wasm.ShlI.Of(m.singlesToHalves(sums[2*i+1].Expr), c32(16)))
		}
		m.StoreVector(quad.Expr, m.MatrixResult(i), result)
	}
	m.Set(quad, quad.Add(c32(16)))
	m.BrIf(quad.Ne(m.warp.Add(c32(4*lanes.Width))), again)
	m.End()
}
