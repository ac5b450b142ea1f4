package flow

import (
	"meshplayground/internal/lanes"
	"meshplayground/internal/ptxtree"
)

// uses says what may become of the value in each of a function's registers.
type uses struct {
	// A value is read if anything takes it, used if that is more than a copy to local memory,
	// steering if it may decide a branch, and compared if it is tested for equality with another.
	read, used, steering, compared map[*ptxtree.Reg]bool
	// varying has the registers that each loop writes.
	varying map[loopRegister]bool
}

type loopRegister struct {
	loop int
	reg  *ptxtree.Reg
}

func (f *Func) findUses() uses {
	type regs = []*ptxtree.Reg
	sources, copies := map[*ptxtree.Reg]regs{}, map[*ptxtree.Reg]regs{}
	var read, used, steering, compared regs
	varying := map[loopRegister]bool{}
	for _, b := range f.Blocks {
		b.Registers(func(reg *ptxtree.Reg) { read = append(read, reg) }, func(reg *ptxtree.Reg) { varying[loopRegister{b.loop, reg}] = true })
		if b.Cond != nil {
			steering = append(steering, b.Cond.Reg)
		}
	}
	for in := range f.insts() {
		var inputs regs
		for _, o := range in.Src {
			if o.Kind == ptxtree.Register {
				inputs = append(inputs, o.Reg)
			}
		}
		if in.Base != nil {
			used = append(used, in.Base.Reg)
		}
		moves := in.Op == "mov" || in.Op == "cvt" || in.Op == "pack" || in.Op == "unpack" || in.Op == "shfl"
		if !moves && (in.Op != "st" || in.Space != ptxtree.Local) {
			used = append(used, inputs...)
		}
		if in.Op == "st" && !in.Has("volatile") && in.Space != ptxtree.Global && in.Space != ptxtree.Shared {
			// By way of a frame it may come to anything.
			steering, compared = append(steering, inputs...), append(compared, inputs...)
		}
		if len(inputs) == 2 && (in.Op == "setp" && in.Which("eq", "ne") != "" || in.Op == "xor") {
			compared = append(compared, inputs...)
		}
		for _, dst := range in.Dst {
			if dst.Reg == nil {
				continue
			}
			if sources[dst.Reg] = append(sources[dst.Reg], inputs...); moves {
				copies[dst.Reg] = append(copies[dst.Reg], inputs...)
			}
		}
	}
	return uses{closure(read, nil), closure(used, copies), closure(steering, sources), closure(compared, copies), varying}
}

// describe notes what becomes of a load's value. The register is nil if that is thrown away.
func (u uses) describe(a *lanes.Access, reg *ptxtree.Reg, fenced, repeated bool) {
	a.Unused, a.Copied, a.Compared = !u.read[reg], reg == nil || !u.used[reg], u.compared[reg]
	decides := a.Order == lanes.Volatile && reg != nil && u.steering[reg]
	a.Flag, a.Spins = decides && fenced, decides && repeated
}
