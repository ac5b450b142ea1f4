package profile

import (
	"slices"

	"meshplayground/internal/event"
	"meshplayground/sim/internal/sched"
)

// Launching counts a launch.
func (p *Profiler) Launching(g *sched.Grid) {
	counts := p.byKernel[g.Code]
	counts.entry = g.Kernel
	counts.launches = event.Launches{Count: counts.launches.Count + 1, Threads: int(g.Threads.Count()), DynamicSharedBytes: g.SharedBytes}
}

// PTX returns the modules whose kernels have been launched, by their names.
func (p *Profiler) PTX() map[string][]byte {
	modules := map[string][]byte{}
	for _, counts := range p.programs {
		modules[counts.kernel.Module.Name] = counts.kernel.Module.PTX
	}
	return modules
}

// addKernel adds the program's total to its kernel's. A kernel has a program for each shape of block.
func (p *program) addKernel(profile *event.Profile, total event.Counts) {
	if p.launches.Count == 0 {
		return
	}
	module := p.kernel.Module.Name
	at := slices.IndexFunc(profile.Kernels, func(k event.KernelProfile) bool { return k.Module == module && k.Entry == p.entry })
	if at < 0 {
		at = len(profile.Kernels)
		profile.Kernels = append(profile.Kernels, event.KernelProfile{Name: p.name, Module: module, Entry: p.entry})
	}
	kernel := &profile.Kernels[at]
	kernel.Add(total)
	for i, l := range kernel.Launches {
		if l.Threads == p.launches.Threads && l.DynamicSharedBytes == p.launches.DynamicSharedBytes {
			kernel.Launches[i].Count += p.launches.Count
			return
		}
	}
	kernel.Launches = append(kernel.Launches, p.launches)
}
