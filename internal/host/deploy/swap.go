package deploy

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/internal/host/backend"
	"meshplayground/wasmhost/lanes"
)

// This file is a deployment's backend.Swapper. Only a slot's running image has grids.

func (d *deployment) LoadsAlone() bool { return !d.Properties().Simulated }

func (d *deployment) Stage(ctx context.Context, swaps []backend.Swap) error {
	var fresh []*image
	for _, s := range swaps {
		if s.Program == nil {
			d.staged[s.Slot] = d.previous[s.Slot]
			continue
		}
		running := d.images[s.Slot]
		im := &image{Program: *s.Program, slot: s.Slot, window: d.freeWindow(), scratch: running.scratch}
		d.staged[s.Slot], fresh = im, append(fresh, im)
		if s.Afresh || im.ScratchBytes != running.ScratchBytes {
			im.scratch = &scratch{window: d.freeWindow(), inherits: !s.Afresh}
		}
	}
	if err := d.stage(ctx, fresh); err != nil {
		// The first error says more.
		defer func() { _ = d.Discard() }()
		return d.explainFull(err, fresh)
	}
	return nil
}

func (d *deployment) stage(ctx context.Context, fresh []*image) error {
	if len(fresh) > 0 {
		if err := d.load(ctx, fresh); err != nil {
			return err
		}
	}
	var after []*image
	var programs []backend.Program
	for slot, running := range d.images {
		after = append(after, cmp.Or(d.staged[slot], running))
		programs = append(programs, after[slot].Program)
	}
	if !d.Properties().Simulated {
		if err := fitOnGPU(d.Properties(), after, d.options.Systems); err != nil {
			return err
		}
		return d.allocateScratch(fresh)
	}
	for _, im := range fresh {
		// This finds the code that the simulator cannot run, while the running image has not been halted for it.
		if _, err := im.modules[0].Occupancy(kernelName, im.Warps*lanes.Width, im.SharedBytes); err != nil {
			return err
		}
	}
	if err := CheckThreads(programs, d.options); err != nil {
		return err
	}
	return d.allocateScratch(fresh)
}

// held lists the images that are loaded.
func (d *deployment) held() []*image { return present(slices.Concat(d.images, d.previous, d.staged)) }

func present(images []*image) []*image {
	return slices.DeleteFunc(slices.Clone(images), func(im *image) bool { return im == nil })
}

func (d *deployment) freeWindow() int {
	held, window := d.held(), firstSpareWindow
	for slices.ContainsFunc(held, func(im *image) bool { return im.window == window || im.scratch.window == window }) {
		window++
	}
	return window
}

func (d *deployment) Discard() error {
	dropped := present(d.staged)
	clear(d.staged)
	return d.release(dropped)
}

// release frees those of the images, and their scratch memory, that no slot holds any more.
func (d *deployment) release(images []*image) (err error) {
	held := d.held()
	for _, im := range images {
		if slices.Contains(held, im) {
			continue
		}
		for _, module := range im.modules {
			err = errors.Join(err, d.Unload(module))
		}
		if slices.ContainsFunc(held, func(other *image) bool { return other.scratch == im.scratch }) {
			continue
		}
		for system, address := range im.scratch.addresses {
			err = errors.Join(err, d.Free(system, address))
		}
	}
	return err
}

func (d *deployment) Commit(ctx context.Context, layout *event.Layout, statistics []device.Span) error {
	coming := present(d.staged)
	var going []*image
	for _, im := range coming {
		going = append(going, d.images[im.slot])
		if err := d.inherit(im, d.images[im.slot]); err != nil {
			return cmp.Or(err, d.Discard())
		}
	}
	var described []device.Allocation
	var mailboxes []mailbox
	for system, box := range d.mailboxes {
		described = append(described, mailboxAllocation(system, layout, statistics))
		mailboxes = append(mailboxes, mailbox{Buffer: box.Buffer, zones: described[system].Zones, layout: layout, former: box.layout})
	}

	// The new grids may need the room of the old ones.
	for _, im := range going {
		for _, id := range d.grids[im.slot] {
			d.Retire(id)
		}
	}
	if err := d.prepare(ctx, coming, mailboxes); err != nil {
		return cmp.Or(d.Discard(), d.prepare(ctx, going, d.mailboxes), d.explainFull(err, nil))
	}

	var dropped []*image
	for i, im := range coming {
		if d.previous[im.slot] == im {
			dropped, d.previous[im.slot] = append(dropped, going[i]), nil
		} else {
			dropped, d.previous[im.slot] = append(dropped, d.previous[im.slot]), going[i]
		}
		d.images[im.slot], d.staged[im.slot] = im, nil
	}
	d.mailboxes = mailboxes
	for system, box := range mailboxes {
		grants := map[device.GridID][]device.Grant{}
		for slot := range d.images {
			grants[d.Grid(system, slot)] = box.grants(slot)
		}
		d.Relabel(described[system], grants)
	}
	return d.release(present(dropped))
}

// inherit copies what fits of the running image's scratch memory into that of a new size.
func (d *deployment) inherit(im, running *image) error {
	if !im.scratch.inherits {
		return nil
	}
	im.scratch.inherits = false
	for system := range min(len(im.scratch.addresses), len(running.scratch.addresses)) {
		bytes := int64(min(im.ScratchBytes, running.ScratchBytes))
		if err := d.Copy(device.Copy{Context: system, To: im.scratch.address(system), From: running.scratch.address(system), Bytes: bytes}); err != nil {
			return err
		}
	}
	return nil
}
