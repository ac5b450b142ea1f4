package conformance

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"meshplayground/internal/host/backend"
	"meshplayground/ptx/matrix"
)

// operandMatrix is A, B, C or D of a product, with its elements' bits row by row.
type operandMatrix struct {
	name          byte
	t             string
	rows, columns int
	bits          []uint64
	// at is its place in the mailbox.
	at int
}

func widthOf(t string) int {
	if t[0] == 'e' {
		return 8
	}
	return kind(t).bits()
}

func (x *operandMatrix) value(i int) float64 {
	switch k := kind(x.t); {
	case k[0] == 'e':
		return byteFloat(k, x.bits[i])
	case k == "tf32":
		return float64(math.Float32frombits(uint32(x.bits[i]) &^ 0x1fff))
	case k.float():
		v, _ := formats[k].decode(x.bits[i], false).Float64()
		return v
	default:
		return float64(k.integer(x.bits[i]).Int64())
	}
}

// fill picks floats near 1, whose products add up exactly in an f64, and sums of integers that can overflow.
func (x *operandMatrix) fill(r *rand.Rand) {
	for i := range x.bits {
		x.bits[i] = r.Uint64() >> (64 - widthOf(x.t))
		switch f, float := formats[kind(x.t)]; {
		case float:
			x.bits[i] = x.bits[i]&(f.sign()|(f.smallest()-1)) | f.one() + uint64(r.IntN(3))*f.smallest() - f.smallest()
		case x.t[0] == 'e':
			x.bits[i] = x.bits[i]&0x8f | 0x30
		case x.t == "s32":
			x.bits[i] = uint64(uint32(pick(r, 0, math.MaxInt32) + r.IntN(200) - 100))
		}
	}
}

// product is an mma, or a wmma.mma with its loads and its store.
type product struct {
	wmma             bool
	shape, modifiers string
	layouts          [4]string
	m, n, k, copies  int
	a, b, c, d       *operandMatrix
	// sparse is nil unless a has only the stored half.
	sparse *sparsity
}

// place is the PTX ISA's table of the row and column of each lane's elements, for each shape of mma.
// The four products of an m8n8k4 of f16 are stacked.
func (p *product) place(x *operandMatrix, lane, i int) (row, column int) {
	group, thread, width := lane>>2, lane%4, widthOf(x.t)
	unless := func(low bool, n int) int { return n * int(truth(!low)) }
	if p.copies > 1 {
		high := unless(lane < 16, 4)
		switch {
		case x.name == 'a' && p.layouts[0] == "col":
			row, column = i+high, thread
		case x.name == 'b' && p.layouts[1] == "row":
			row, column = thread, i+high
		case x.name == 'b':
			row, column = i, thread+high
		case x.t == "f32":
			row, column = lane&1+i&2+high, i&4+lane&2+i&1
		default:
			row, column = thread+high, i
		}
		return row + group%4*x.rows, column
	}
	switch {
	case x.name == 'c' || x.name == 'd':
		return group + unless(i < 2, 8), thread*2 + i&1
	case x.name == 'b' && width >= 32:
		return thread + 4*i, group
	case x.name == 'b' && width == 16:
		return thread*2 + i&1 + i/2*8, group
	case x.name == 'b' && width == 8:
		return thread*4 + i&3 + i/4*16, group
	case x.name == 'b' && width == 4:
		return thread*8 + i&7 + i/8*32, group
	case x.name == 'b':
		return thread*32 + i&31 + unless(i < 32, 128), group
	case width >= 32:
		return group + unless(i%2 == 0, 8), thread + i/2*4
	case width == 16:
		return group + unless(i < 2 || 4 <= i && i < 6, 8), thread*2 + i&1 + unless(i < 4, 8)
	case width == 8:
		return group + unless(i < 4 || 8 <= i && i < 12, 8), thread*4 + i&3 + unless(i < 8, 16)
	case width == 4:
		return group + unless(i < 8 || 16 <= i && i < 24, 8), thread*8 + i&7 + unless(i < 16, 32)
	}
	return group + unless(i < 32 || 64 <= i && i < 96, 8), thread*32 + i&31 + unless(i < 64, 128)
}

const laneBytes, gapBits = 64, 128

// each visits a matrix's elements with their places in the mailbox, in bits. For mma, a lane's lie together.
func (p *product) each(x *operandMatrix, visit func(element, bit int)) {
	width := widthOf(x.t)
	for i := range x.bits {
		row, column := i/x.columns, i%x.columns
		switch {
		case !p.wmma:
			row, column = p.place(x, i%32, i/32)
			visit(row*x.columns+column, 8*(x.at+i%32*laneBytes)+i/32*width)
		case p.layouts[x.name-'a'] == "row":
			visit(i, 8*x.at+(row*p.stride(x)+column)*width)
		default:
			visit(i, 8*x.at+(column*p.stride(x)+row)*width)
		}
	}
}

// stride leaves a gap after each line, but in B, which has the default.
func (p *product) stride(x *operandMatrix) int {
	return map[string]int{"row": x.columns, "col": x.rows}[p.layouts[x.name-'a']] + int(truth(x.name != 'b'))*gapBits/widthOf(x.t)
}

func (p *product) opcode() string {
	name, types := "mma", []string{p.d.t, p.a.t, p.b.t, p.c.t}
	if p.sparse != nil {
		name = p.sparse.name
	}
	if p.wmma {
		name = "wmma.mma"
		if p.a.t == "f16" {
			types = []string{p.d.t, p.c.t}
		}
	}
	return fmt.Sprintf("%s.sync.aligned.%s.%s.%s.%s%s", name, p.shape, p.layouts[0], p.layouts[1], strings.Join(types, "."), p.modifiers)
}

func (p *product) ptx() string {
	var before, after string
	var vectors []string
	for _, x := range []*operandMatrix{p.d, p.a, p.b, p.c} {
		size := max(widthOf(x.t), 32)
		registers := make([]string, len(x.bits)*widthOf(x.t)/32/size)
		if p.wmma && x.t == "f16" && x.name < 'c' {
			registers = make([]string, 8)
		}
		for i := range registers {
			registers[i] = fmt.Sprintf("%%%c%d_%d", x.name, size, i)
			switch address := fmt.Sprintf("[%%own+%d]", x.at+i*size/8); {
			case p.wmma:
			case x == p.d:
				after += fmt.Sprintf("st.b%d %s, %s;\n", size, address, registers[i])
			default:
				before += fmt.Sprintf("ld.b%d %s, %s;\n", size, registers[i], address)
			}
		}
		vector, modifiers := "{"+strings.Join(registers, ", ")+"}", fmt.Sprintf("%c.sync.aligned.%s.%s.%s", x.name, p.layouts[x.name-'a'], p.shape, x.t)
		vectors = append(vectors, vector)
		switch {
		case !p.wmma:
		case x == p.d:
			after += fmt.Sprintf("wmma.store.%s [%%all+%d], %s, %d;\n", modifiers, x.at, vector, p.stride(x))
		case x == p.b:
			before += fmt.Sprintf("wmma.load.%s %s, [%%all+%d];\n", modifiers, vector, x.at)
		default:
			before += fmt.Sprintf("wmma.load.%s %s, [%%all+%d], %d;\n", modifiers, vector, x.at, p.stride(x))
		}
	}
	if p.sparse != nil {
		before += fmt.Sprintf("ld.b32 %%metadata, [%%own+%d];\n", p.atMetadata())
		vectors = append(vectors, "%metadata", fmt.Sprint(p.sparse.selector))
	}
	return before + p.opcode() + " " + strings.Join(vectors, ", ") + ";\n" + after
}

func (p *product) want(element int) uint64 {
	row, column, sum := element/p.n, element%p.n, p.c.value(element)
	for i := range p.a.columns {
		k := i
		if p.sparse != nil {
			k = p.sparse.columns[row][i]
		}
		a, b := p.a.value(row*p.a.columns+i), p.b.value((row/p.m*p.k+k)*p.n+column)
		if strings.Contains(p.modifiers, "xor") {
			a, b = float64(truth(a != b)), 1
		}
		if mode, directed := directedModes[p.modifiers]; directed {
			exact := new(big.Float).SetPrec(106).Mul(big.NewFloat(a), big.NewFloat(b))
			sum, _ = new(big.Float).SetPrec(53).SetMode(mode).Add(exact, big.NewFloat(sum)).Float64()
			continue
		}
		sum = math.FMA(a, b, sum)
		if p.d.t == "f16" || p.d.t == "f32" {
			sum = float64(float32(sum))
		}
	}
	switch {
	case p.d.t != "s32":
		return formats[kind(p.d.t)].encode(big.NewFloat(sum), 'n', false)
	case p.modifiers == ".satfinite":
		sum = max(math.MinInt32, min(sum, math.MaxInt32))
	}
	return uint64(uint32(int64(sum)))
}

var directedModes = map[string]big.RoundingMode{".rz": big.ToZero, ".rm": big.ToNegativeInf, ".rp": big.ToPositiveInf}

const matrixBytes = 32 * laneBytes

// products has each shape with each type of A and of D, and picks the rest.
func products(r *rand.Rand) (all []*product) {
	for _, family := range matrix.Products {
		factors, sums := strings.Fields(family.Factors), strings.Fields(family.Sums)
		for shape := range strings.FieldsSeq(family.Shapes) {
			for i := range 2 * len(factors) * len(sums) {
				p := &product{wmma: family.Name == "wmma.mma", shape: shape, copies: 1, layouts: [4]string{"row", "col", "row", "row"}}
				_, _ = fmt.Sscanf(shape, "m%dn%dk%d", &p.m, &p.n, &p.k)
				a, d := factors[i/2%len(factors)], sums[i/2/len(factors)]
				b, c := pick(r, factors...), d
				if shape == "m8n8k4" && a == "f16" {
					p.copies, c = 4, pick(r, "f16", d)
				}
				if p.wmma {
					b, c = a, pick(r, sums...)
				}
				if (p.wmma || p.copies > 1) && widthOf(a) >= 8 {
					own, other := []string{"row", "col"}[i%2], []string{"col", "row"}[i%2]
					p.layouts = [4]string{own, other, pick(r, own, other), own}
				}
				if a == "b1" {
					p.modifiers = []string{".xor.popc", ".and.popc"}[i%2]
				} else if d == "s32" && i%2 == 1 {
					p.modifiers = ".satfinite"
				} else if d == "f64" && i%2 == 1 {
					p.modifiers = []string{".rz", ".rm", ".rp"}[len(all)/2%3]
				}
				operand := func(name byte, t string, rows, columns int) *operandMatrix {
					x := &operandMatrix{name, t, rows, columns, make([]uint64, p.copies*rows*columns), (4*len(all) + int(name-'a')) * matrixBytes}
					x.fill(r)
					return x
				}
				p.a, p.b, p.c, p.d = operand('a', a, p.m, p.k), operand('b', b, p.k, p.n), operand('c', c, p.m, p.n), operand('d', d, p.m, p.n)
				if family.Name == "mma.sp" {
					p.a = operand('a', a, p.m, p.k/2)
					p.sparse = p.pickSparsity(r, i%2 == 1)
				}
				all = append(all, p)
			}
		}
	}
	return all
}

func productsKernel(all []*product) []byte {
	text := header + `.visible .entry mesh_main(.param .u64 mailbox, .param .u32 slot) {
.reg .b32 %lane, %metadata, %a32_<8>, %b32_<8>, %c32_<8>, %d32_<8>; .reg .b64 %all, %own, %a64_<8>, %b64_<8>, %c64_<8>, %d64_<8>;
ld.param.u64 %all, [mailbox]; mov.u32 %lane, %laneid; mad.wide.u32 %own, %lane, 64, %all;
`
	for _, p := range all {
		text += p.ptx()
	}
	return []byte(text + "}\n")
}

func TestMatrixProducts(t *testing.T) {
	t.Parallel()
	all := products(rand.New(rand.NewPCG(*seed, 3)))
	mailbox := make([]byte, 4*len(all)*matrixBytes)
	le := binary.LittleEndian
	for _, p := range all {
		for _, x := range []*operandMatrix{p.a, p.b, p.c} {
			p.each(x, func(i, bit int) { le.PutUint64(mailbox[bit/8:], le.Uint64(mailbox[bit/8:])|x.bits[i]<<(bit%8)) })
		}
		if p.sparse != nil {
			for lane, word := range p.sparse.metadata {
				le.PutUint32(mailbox[p.atMetadata()+lane*laneBytes:], word)
			}
		}
	}
	mailbox, err := launch(t, backend.Program{File: "products.ptx", PTX: productsKernel(all), Nodes: 1, Warps: 1}, mailbox)
	check(t, err)
	for _, p := range all {
		p.verify(t, "in a kernel", mailbox)
		if !p.wmma {
			p.applyInGo(mailbox)
			p.verify(t, "in Go", mailbox)
		}
	}
}

func (p *product) verify(t *testing.T, where string, mailbox []byte) {
	wrong := 0
	p.each(p.d, func(i, bit int) {
		wrong += int(truth(binary.LittleEndian.Uint64(mailbox[bit/8:])&kind(p.d.t).mask() != p.want(i)))
	})
	if wrong > 0 {
		t.Errorf("%s gives %d wrong elements %s, with the layouts %v", p.opcode(), wrong, where, p.layouts)
	}
}

// applyInGo computes an mma as the scheduler does for a warp whose lanes come to it one by one.
func (p *product) applyInGo(mailbox []byte) {
	word := func(x *operandMatrix, i, lane int) []byte { return mailbox[x.at+lane*laneBytes+4*i:] }
	var operands []matrix.Row
	for _, x := range []*operandMatrix{p.a, p.b, p.c} {
		for i := range len(x.bits) * widthOf(x.t) / 32 / 32 {
			operands = append(operands, matrix.Row{})
			for lane := range 32 {
				operands[len(operands)-1][lane] = binary.LittleEndian.Uint32(word(x, i, lane))
			}
		}
	}
	if p.sparse != nil {
		operands = append(operands, p.sparse.metadata, matrix.Row{uint32(p.sparse.selector)})
	}
	results := make([]matrix.Row, matrix.MaxResults)
	matrix.Lookup(p.opcode()).Apply(results, operands)
	for i, row := range results {
		for lane, value := range row {
			binary.LittleEndian.PutUint32(word(p.d, i, lane), value)
		}
	}
}
