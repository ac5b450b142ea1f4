package deploy

import (
	"cmp"
	"fmt"
	"slices"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/internal/host/backend"
	"meshplayground/internal/mesh/abi"
)

// program is one with the number of its nodes that an empty multiprocessor holds.
type program struct {
	*backend.Program
	perSM int
}

// fitOnGPU makes sure that all nodes can be resident together, and sets Nodes where it is 0.
func fitOnGPU(card device.Properties, images []*image, systems int) error {
	var programs []*program
	for _, im := range images {
		p := &im.Program
		perSM, err := im.modules[0].Occupancy(kernelName, p.Warps*abi.WarpThreads, p.SharedBytes)
		if err != nil {
			return err
		}
		programs = append(programs, &program{p, perSM})
	}
	return fit(card, programs, systems)
}

// resident reports whether all nodes are sure to be on the GPU at once, wherever it puts each and in
// whatever order they are launched. A node that had to wait for another to end would wait for ever.
//
// If a multiprocessor holds n nodes of a program, one of them takes at most 1/n of its registers, of its
// threads, of its shared memory and of its blocks. The largest node is the hardest to place. It finds room
// if the others are too few to fill every multiprocessor, or too small to leave none of them its share.
func resident(programs []*program, systems, sms int) bool {
	fewest, load := largest(programs).perSM, 0.0
	for _, p := range programs {
		load += float64(systems*p.Nodes) / float64(p.perSM)
	}
	share := 1 / float64(fewest)
	return countNodes(programs, systems) <= sms*fewest || load-share < float64(sms)*(1-share)
}

func largest(programs []*program) *program {
	return slices.MinFunc(programs, func(a, b *program) int { return cmp.Compare(a.perSM, b.perSM) })
}

func countNodes(programs []*program, systems int) (nodes int) {
	for _, p := range programs {
		nodes += systems * p.Nodes
	}
	return nodes
}

// fit deals nodes in turn to the programs that have left their number open, for as long as all stay resident.
func fit(card device.Properties, programs []*program, systems int) error {
	open := slices.DeleteFunc(slices.Clone(programs), func(p *program) bool { return p.Nodes > 0 })
	for _, p := range open {
		p.Nodes = 1
	}
	if !resident(programs, systems, card.SMs) {
		return crowded(card, programs, systems)
	}
	for range abi.MaxNodes - 1 {
		for _, p := range open {
			p.Nodes++
			if !resident(programs, systems, card.SMs) {
				p.Nodes--
			}
		}
	}
	return nil
}

func crowded(card device.Properties, programs []*program, systems int) error {
	f := event.Errorf(event.Limit, event.Place{File: largest(programs).File}, "the mesh's %d nodes must all be resident together, and the %d multiprocessors of the %s cannot be sure to hold them",
		countNodes(programs, systems), card.SMs, card.Name)
	for _, p := range programs {
		f.Related = append(f.Related, event.Related{Place: event.Place{File: p.File}, Message: fmt.Sprintf(
			"%q has %d of them, with %d threads and %d bytes of shared memory each; a multiprocessor holds %d",
			p.Name, systems*p.Nodes, p.Warps*abi.WarpThreads, p.SharedBytes, p.perSM)})
	}
	return f.WithHint(`use fewer nodes, warps or systems, less shared memory, or nodes = "fit"`)
}
