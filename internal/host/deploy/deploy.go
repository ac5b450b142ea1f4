// Package deploy puts a mesh on a device. Each system gets a host-visible allocation, its mailbox, and each program
// a persistent grid in each system. All that the device's findings need to know of the mailbox is handed over as data.
package deploy

import (
	"context"
	"encoding/binary"
	"slices"

	"meshplayground/internal/device"
	"meshplayground/internal/device/gpu"
	"meshplayground/internal/event"
	"meshplayground/internal/host/backend"
	"meshplayground/internal/mesh/abi"
	"meshplayground/sim"
	"meshplayground/wasmhost/lanes"
)

// Options say how to run a mesh.
type Options struct {
	// Systems is the number of mailboxes, each with a copy of every program.
	Systems int
	// MaxThreads limits a simulated mesh, and MaxMemory any.
	MaxThreads int
	MaxMemory  int64
	// Layout names the parts of a mailbox. A check needs it.
	Layout *event.Layout
	// Statistics are the bytes of a mailbox whose change is no progress.
	Statistics []device.Span
	// Of these, a GPU takes only StackBytes and Warn. Properties and Words are filled in here.
	sim.Options
	// OpenSimulator, if set, takes the place of sim.Open.
	OpenSimulator func(context.Context, sim.Options) (device.Device, error)
}

// Opener opens a back end.
type Opener = func(context.Context, []backend.Program, Options) (backend.Backend, error)

// Simulate is the Opener of the wasm simulator, which has a multiprocessor for each of a system's nodes.
func Simulate(ctx context.Context, programs []backend.Program, o Options) (backend.Backend, error) {
	if err := CheckThreads(programs, o); err != nil {
		return nil, err
	}
	o.Properties, o.Words = device.Properties{MemoryBytes: o.MaxMemory}, backend.Vocabulary(programs, o.Systems)
	for _, p := range programs {
		o.Properties.SMs += p.Nodes
	}
	if o.OpenSimulator == nil {
		o.OpenSimulator = sim.Open
	}
	dev, err := o.OpenSimulator(ctx, o.Options)
	if err != nil {
		return nil, err
	}
	mesh, err := deployOn(ctx, dev, programs, o)
	if err != nil {
		_ = dev.Close() // The first error says more.
	}
	return mesh, err
}

// OnCard returns the Opener of a GPU. That sets Nodes in the programs where it is 0.
func OnCard(card *gpu.Card) Opener {
	return func(ctx context.Context, programs []backend.Program, o Options) (backend.Backend, error) {
		dev, err := card.Open(gpu.Options{Words: backend.Vocabulary(programs, o.Systems), StackBytes: o.StackBytes, MaxMemory: o.MaxMemory, Warn: o.Warn})
		if err != nil {
			return nil, err
		}
		return deployOn(ctx, dev, programs, o)
	}
}

// In a simulator, each of a mesh's allocations has a window of the address space, the same in every system.
// Those of an upgrade take the lowest that are free, from firstSpareWindow on.
const mailboxWindow, firstScratchWindow, firstGlobalsWindow, firstSpareWindow = 1, 32, 64, 128

func placed(system, window int) device.Placement {
	return device.Placement{Context: system, Address: lanes.WindowStart(window)}
}

// deployment is a backend.Backend.
type deployment struct {
	device.Device
	options   Options
	mailboxes []mailbox
	// These are by slot. previous and staged have nil where there is none.
	images, previous, staged []*image
	// grids has each slot's, by system.
	grids [][]device.GridID
}

func (d *deployment) Mailbox(system int) device.Buffer    { return d.mailboxes[system].Buffer }
func (d *deployment) Scratch(system, slot int) uint64     { return d.images[slot].scratch.address(system) }
func (d *deployment) Grid(system, slot int) device.GridID { return d.grids[slot][system] }
func (d *deployment) SMs() int                            { return d.Properties().SMs }

// deployOn puts a mesh on an empty device. All that could wait for a running kernel is done here, before any is launched.
func deployOn(ctx context.Context, dev device.Device, programs []backend.Program, o Options) (backend.Backend, error) {
	slots := len(programs)
	d := &deployment{Device: dev, options: o, previous: make([]*image, slots), staged: make([]*image, slots), grids: make([][]device.GridID, slots)}
	for slot, p := range programs {
		d.images = append(d.images, &image{Program: p, slot: slot, window: firstGlobalsWindow + slot, scratch: &scratch{window: firstScratchWindow + slot}})
	}
	if err := d.deploy(ctx); err != nil {
		return nil, d.explainFull(err, d.images)
	}
	for slot, im := range d.images {
		programs[slot].Nodes = im.Nodes
	}
	return d, nil
}

func (d *deployment) deploy(ctx context.Context) error {
	if err := checkQueues(d.Properties(), len(d.images), d.options.Systems); err != nil {
		return err
	}
	if err := d.load(ctx, d.images); err != nil {
		return err
	}
	if !d.Properties().Simulated {
		if err := fitOnGPU(d.Properties(), d.images, d.options.Systems); err != nil {
			return err
		}
	}
	for system := range d.options.Systems {
		asked := mailboxAllocation(system, d.options.Layout, d.options.Statistics)
		buffer, err := d.Allocate(asked)
		if err != nil {
			return err
		}
		d.mailboxes = append(d.mailboxes, mailbox{Buffer: buffer, zones: asked.Zones, layout: d.options.Layout})
	}
	if err := d.prepare(ctx, d.images, d.mailboxes); err != nil {
		return err
	}
	return d.allocateScratch(d.images)
}

// prepare gives the images' slots their grids.
func (d *deployment) prepare(ctx context.Context, images []*image, mailboxes []mailbox) error {
	var grids []device.Grid
	for system, box := range mailboxes {
		for _, im := range images {
			grids = append(grids, device.Grid{
				Module: im.modules[system], Kernel: kernelName, Name: im.Name, Instance: system,
				Blocks: device.Row(im.Nodes), Threads: device.Row(im.Warps * lanes.Width), SharedBytes: im.SharedBytes,
				Args:   [][]byte{binary.LittleEndian.AppendUint64(nil, box.Address), binary.LittleEndian.AppendUint32(nil, uint32(im.slot))},
				Grants: box.grants(im.slot), Spaces: box.spaces(im.slot, im.scratch.window), Runtime: box.runtime(im.slot),
			})
		}
	}
	ids, err := d.Prepare(ctx, grids...)
	if err != nil {
		return err
	}
	for i, im := range images {
		d.grids[im.slot] = nil
		for system := range mailboxes {
			d.grids[im.slot] = append(d.grids[im.slot], ids[system*len(images)+i])
		}
	}
	return nil
}

const kernelName, versionName = "mesh_main", "MESH_RT_ABI"

// checkRuntime refuses a module that was not built for this runtime, or for nodes of this size.
func (d *deployment) checkRuntime(module device.Module, p backend.Program) error {
	refuse := func(format string, args ...any) *event.Finding {
		return event.Errorf(event.Compile, event.Place{File: p.File}, format, args...).
			WithHint(`end the program with MESH_PROGRAM(init, task), and build it with this playground's "mesh/rt.h"`)
	}
	entry, found := module.Kernel(kernelName)
	if !found {
		return refuse("the program has no kernel named %s", kernelName)
	}
	variable, _ := module.Global(versionName)
	version := make([]byte, 4)
	if variable.Bytes != uint64(len(version)) {
		return refuse("the program has no uint32_t %s, which says what runtime it was built for", versionName)
	}
	if err := d.Copy(device.Copy{From: variable.Address, Host: version, Bytes: int64(len(version))}); err != nil {
		return err
	}
	switch built, threads := binary.LittleEndian.Uint32(version), int64(p.Warps*lanes.Width); {
	case built != abi.Version:
		return refuse("the program was built for %s %d, and this runtime is %d", versionName, built, abi.Version)
	case entry.ParamsKnown && !slices.Equal(entry.Params, []int64{8, 4}):
		return refuse("%s must take a pointer to the mailbox and a 32-bit slot", kernelName)
	case entry.MaxThreads > 0 && threads > entry.MaxThreads, entry.ExactThreads > 0 && threads != entry.ExactThreads:
		return refuse("%s was built for %d threads, and a node has %d", kernelName, max(entry.MaxThreads, entry.ExactThreads), threads).
			WithHint("change warps in program.toml")
	}
	return nil
}

// Translate returns the wasm module that the simulator runs for a program in that slot.
func Translate(ctx context.Context, p backend.Program, slot int) ([]byte, error) {
	programs := []backend.Program{p}
	dev, err := sim.Open(ctx, sim.Options{Properties: device.Properties{MemoryBytes: 4 << 30}, Words: backend.Vocabulary(programs, 1), StackBytes: sim.DefaultStackBytes})
	if err != nil {
		return nil, err
	}
	defer func() { _ = dev.Close() }()
	modules, err := dev.Load(ctx, sourceOf(p, 0, firstGlobalsWindow+slot))
	if err == nil {
		err = (&deployment{Device: dev}).checkRuntime(modules[0], p)
	}
	if err != nil {
		return nil, err
	}
	return sim.Translate(modules[0], kernelName, p.SharedBytes)
}
