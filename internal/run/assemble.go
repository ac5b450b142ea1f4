package run

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"meshplayground/internal/clang/ptxas"
	"meshplayground/internal/cuda"
	"meshplayground/internal/event"
	"meshplayground/internal/sandbox"
)

// withAssembly returns a request and a sink that add what NVIDIA's assembler says to the profile. The profile waits for
// the End, so that the assembler takes none of the run's time, and starts only once the run's memory is free.
func withAssembly(ctx context.Context, req Request, gate *sandbox.Gate, sink event.Sink) (Request, event.Sink) {
	tools, asked := ptxas.Find(), req
	req.Listings = req.Listings || tools.Assembler != ""
	var held event.Event
	return req, func(e event.Event) {
		if e.Profile != nil {
			held = e
			return
		}
		if profile := held.Profile; e.End != nil && profile != nil {
			if tools.Assembler == "" || asked.SASS {
				profile.Note = cmp.Or(profile.Note, tools.Advice())
			}
			if tools.Assembler != "" && profile.Listings != nil && !e.End.Stopped && ctx.Err() == nil {
				assemble(ctx, tools, gate, asked, profile)
			}
			if !asked.Listings {
				profile.Listings = nil
			}
			sink(held)
		}
		sink(e)
	}
}

// assemble fills in each kernel's Assembly and occupancy. A failure is only a note, since the counts stand without them.
func assemble(ctx context.Context, tools ptxas.Tools, gate *sandbox.Gate, req Request, profile *event.Profile) {
	limits := req.Limits
	ctx, cancel := gate.WithTimeout(ctx, limits.CompileTimeout, fmt.Errorf("took longer than the limit of %v, which is --compile-timeout", limits.CompileTimeout))
	defer cancel()
	byModule := map[string][]*event.KernelProfile{}
	for i, k := range profile.Kernels {
		byModule[k.Module] = append(byModule[k.Module], &profile.Kernels[i])
	}
	for _, module := range slices.Sorted(maps.Keys(byModule)) {
		kernels := byModule[module]
		job := ptxas.Job{PTX: profile.Listings.PTX[module], Arch: kernels[0].Arch, Memory: limits.CompileMemory, CodeBytes: limits.PTXBytes}
		for _, k := range kernels {
			job.Entries = append(job.Entries, k.Entry)
		}
		if first := kernels[0]; first.Name == module && len(first.Launches) > 0 {
			// A program of a mesh has its module's name. A GPU's driver is told the size of its nodes too.
			job.BlockThreads = first.Launches[0].Threads
		}
		if req.SASS {
			job.SASSBytes = max(1, listingBytes(limits)/int64(len(byModule)))
		}
		assembled, err := tools.Assemble(ctx, gate, job)
		if err != nil {
			profile.Note = fmt.Sprintf("For %s, %v.", module, err)
		}
		for _, k := range kernels {
			k.Assembly = assembled[k.Entry]
			for i := 0; k.Assembly != nil && i < len(k.Launches); i++ {
				k.Launches[i].Occupancy = cuda.Occupancy(k.Arch, *k.Assembly, k.Launches[i])
			}
		}
	}
}
