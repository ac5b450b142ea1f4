package debug

import (
	"cmp"

	"meshplayground/sim/internal/sched"
	"meshplayground/wasmhost/lanes"
)

// trail is what a recording keeps of a resident warp: how many steps it has taken, and on which source line each lane is.
type trail struct {
	id    sched.WarpID
	steps int64
	// The last source line is line for the lanes that ran together last, and in lines for the others.
	together lanes.Mask
	line     int32
	lines    [lanes.Width]int32
}

// leave notes the last line of a block.
func (tr *trail) leave(code []lanes.Instruction, mask lanes.Mask) {
	for i := len(code) - 1; i >= 0; i-- {
		if code[i].Line != 0 {
			tr.set(code[i].Line, mask)
			return
		}
	}
}

func (tr *trail) set(line int32, mask lanes.Mask) {
	if line != 0 && mask != tr.together {
		for lane := range (tr.together &^ mask).Lanes() {
			tr.lines[lane] = tr.line
		}
		tr.together = mask
	}
	tr.line = cmp.Or(line, tr.line)
}

// enter returns those of the lanes that were on another line.
func (tr *trail) enter(line int32, mask lanes.Mask) (entering lanes.Mask) {
	if line == 0 {
		return 0
	}
	if tr.line != line {
		entering = mask & tr.together
	}
	for lane := range (mask &^ tr.together).Lanes() {
		entering |= where(tr.lines[lane] != line, 1<<lane)
	}
	tr.set(line, mask)
	return entering
}

func (t *recording) trailOf(w *sched.Warp) *trail { return &t.trails[w.Block.Slot][w.Index] }

// hasEnded reports whether the block of a warp is over for good, at the point where the simulator is.
func (t *recording) hasEnded(id sched.WarpID) bool {
	grids := t.sched.Grids()
	if int(id.Grid) >= len(grids) || grids[id.Grid].Turn(id.Block) >= grids[id.Grid].Started() {
		return false
	}
	for b := range t.sched.Blocks() {
		if b.Grid.ID == id.Grid && b.Index == id.Block {
			return false
		}
	}
	return true
}
