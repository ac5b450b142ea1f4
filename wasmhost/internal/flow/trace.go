package flow

import (
	"iter"
	"maps"

	"meshplayground/internal/event"
	"meshplayground/ptx/ptxtree"
	"meshplayground/wasmhost/internal/isa"
	"meshplayground/wasmhost/lanes"
)

// Listed yields the block's instructions as the PTX has them, with its branch.
func (b *Block) Listed() iter.Seq[*isa.Inst] {
	return func(yield func(*isa.Inst) bool) {
		for in := range b.all() {
			if !yield(in) {
				return
			}
		}
		if b.Branch != nil {
			yield(b.Branch)
		}
	}
}

// BlockRow returns the row that a traced program marks for a block.
func (p *Program) BlockRow(b *Block) (index int, traced bool) {
	index, traced = p.blockRows[b]
	return index, traced
}

// Unlogged returns the same program without its rows.
func (p *Program) Unlogged() *Program {
	plain := *p
	plain.rows, plain.choices, plain.blockRows = nil, nil, nil
	return &plain
}

// describeTrace gives each region a listing, and a row for each of its blocks.
func (p *Program) describeTrace(module *ptxtree.Module) {
	p.blockRows = map[*Block]int{}
	tracing := &lanes.Tracing{Module: module, Addresses: map[*ptxtree.Var]uint64{}, Offsets: map[*ptxtree.Var]int64{}}
	for v, address := range p.addresses {
		tracing.Addresses[v] = address
		if v.Space == ptxtree.Shared {
			tracing.Addresses[v] += lanes.Pointer(lanes.SharedID)
		}
	}
	for _, f := range p.funcs {
		maps.Copy(tracing.Offsets, f.Offsets)
	}
	p.Info.Tracing = tracing

	lines := map[event.Place]int32{{}: 0}
	listed := func(in *isa.Inst) lanes.Instruction {
		line := event.Place{File: in.Place.File, Line: in.Place.Line}
		if _, known := lines[line]; !known {
			lines[line] = int32(len(lines))
		}
		out := lanes.Instruction{At: in.At, Place: in.Place, Line: lines[line], Barrier: in.Op == "bar" || in.Op == "barrier"}
		out.Copies = in.IsCopy()
		out.FloatOperations, out.IntegerOperations = in.Operations()
		if row, logged := p.rows[in]; logged {
			out.Row, out.Rows = row, in.Width()
		}
		return out
	}
	for _, r := range p.Regions {
		info, listing := &p.Info.Regions[r.ID], &lanes.Listing{Func: r.Func.Src, Live: r.Func.withoutShadows(r.Live)}
		if in := r.Blocks[0].Resumes; in != nil && in.Call != nil {
			listing.Call = new(listed(in))
		}
		written := 0
		r.Registers(func(*ptxtree.Reg) {}, func(*ptxtree.Reg) { written++ })
		for _, b := range r.Blocks {
			block := lanes.Block{Row: len(info.Accesses)}
			for in := range b.Listed() {
				out := listed(in)
				out.Position, listing.Length = listing.Length, listing.Length+1
				block.Code = append(block.Code, out)
			}
			if block.Code != nil {
				p.blockRows[b], listing.Blocks = block.Row, append(listing.Blocks, block)
				info.Accesses = append(info.Accesses, lanes.Access{Kind: lanes.Passage, Scope: lanes.SystemScope})
			}
		}
		info.Listing, p.Info.LogRows = listing, max(p.Info.LogRows, len(info.Accesses)*r.Iterations(), 1+written)
	}
}
