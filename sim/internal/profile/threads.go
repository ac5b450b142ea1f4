package profile

import (
	"meshplayground/ptx/ptxtree"
	"meshplayground/wasmhost/lanes"
)

type thread struct {
	block  *block
	index  int
	local  shadow
	frames []frame
	// line is that of the instruction at hand. pending is a call that it is about to enter, or a collective at which it waits.
	line    int32
	pending *operation
	// offer is what it brings to that collective for the others, and operands what else its result depends on.
	offer, operands id
	// copies are its latest by cp.async, which it has neither waited for nor worked beside.
	copies []copiedWords
}

type frame struct {
	registers []id
	params    map[*ptxtree.Var]id
	// branches are those that have led here, and whose paths have not met again.
	branches []branch
	// call is the one that made the frame, and results are the parameters that the function returns.
	call    *operation
	results []*ptxtree.Var
}

type branch struct {
	decision id
	join     int
}

func (t *thread) frame() *frame { return &t.frames[len(t.frames)-1] }

func (fr *frame) get(register int) id {
	if register == noRegister {
		return 0
	}
	return fr.registers[register]
}

func (fr *frame) set(registers []int, v id) {
	for _, register := range registers {
		if register != noRegister {
			fr.registers[register] = v
		}
	}
}

func (fr *frame) decision() id {
	if len(fr.branches) == 0 {
		return 0
	}
	return fr.branches[len(fr.branches)-1].decision
}

// enters tells whether a region is the start of a pending call. If the callee has no body, as printf has none, the thread is back in the caller.
func enters(pending *operation, l *lanes.Listing) bool {
	return pending != nil && pending.name == "call" && l.Call == nil && (pending.callee == nil || pending.callee.Name == l.Func.Name)
}

// resume gives a thread a frame if it has come to the start of the kernel or of a function that it called.
func (f *flow) resume(t *thread, l *lanes.Listing) {
	call := t.pending
	t.pending = nil
	if len(t.frames) > 0 && !enters(call, l) {
		return
	}
	callee := frame{registers: make([]id, len(l.Func.Regs)), params: map[*ptxtree.Var]id{}, call: call, results: l.Func.Results}
	f.bytes += 4 * len(callee.registers)
	if call != nil {
		caller := t.frame()
		callee.branches = []branch{{caller.decision(), -1}}
		for i, param := range call.params[:min(len(call.params), len(l.Func.Params))] {
			callee.params[l.Func.Params[i]] = caller.params[param]
			delete(caller.params, param)
		}
	} else {
		for _, param := range l.Func.Params {
			callee.params[param] = t.block.arguments
		}
	}
	t.frames = append(t.frames, callee)
}

func (f *flow) leave(t *thread) {
	callee := *t.frame()
	t.frames = t.frames[:len(t.frames)-1]
	f.bytes -= 4 * len(callee.registers)
	if callee.call != nil {
		for i, result := range callee.call.returns {
			t.frame().params[result] = callee.params[callee.results[i]]
		}
	}
}
