package profile

import (
	"bytes"
	"slices"

	"meshplayground/sim/internal/sched"
)

// dropEdited forgets the counts of a persistent kernel that a grid replaces with an edit of the same file, since they are by the old lines.
func (p *Profiler) dropEdited(g *sched.Grid) {
	if g.Runtime == nil {
		return
	}
	now := g.Code.Module
	p.programs = slices.DeleteFunc(p.programs, func(counts *program) bool {
		was := counts.kernel.Module
		edited := was.Name == now.Name && was.File == now.File && !bytes.Equal(was.PTX, now.PTX)
		if edited {
			delete(p.byKernel, counts.kernel)
		}
		return edited
	})
}
