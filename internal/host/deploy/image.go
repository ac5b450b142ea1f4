package deploy

import (
	"context"
	"errors"
	"slices"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/internal/host/backend"
	"meshplayground/wasmhost/lanes"
)

// image is a program that has been loaded for a slot.
type image struct {
	backend.Program
	slot int
	// window is that of its globals. modules and globals are by system.
	window  int
	modules []device.Module
	globals [][]device.Variable
	// scratch may be another image's too.
	scratch *scratch
}

// scratch is a program's scratch memory. It has an address for each system, or none without any bytes.
type scratch struct {
	window    int
	addresses []uint64
	// asked counts the systems for which it has been asked for, granted or not.
	asked int
	// inherits says that it is yet to get the bytes of the memory that it replaces.
	inherits bool
}

func (s *scratch) address(system int) uint64 {
	if system >= len(s.addresses) {
		return 0
	}
	return s.addresses[system]
}

func sourceOf(p backend.Program, system, window int) device.Source {
	return device.Source{Name: p.Name, File: p.File, PTX: p.PTX, Debuggable: p.Debuggable, BlockThreads: p.Warps * lanes.Width, Globals: placed(system, window)}
}

// load gives each image its modules.
func (d *deployment) load(ctx context.Context, images []*image) error {
	var sources []device.Source
	for system := range d.options.Systems {
		for _, im := range images {
			sources = append(sources, sourceOf(im.Program, system, im.window))
		}
	}
	modules, err := d.Load(ctx, sources...)
	if err != nil {
		return err
	}
	for i, module := range modules {
		im := images[i%len(images)]
		im.modules = append(im.modules, module)
	}
	for _, im := range images {
		if err := d.checkRuntime(im.modules[0], im.Program); err != nil {
			return err
		}
		for _, module := range im.modules {
			variables, err := module.Variables()
			if err != nil {
				return err
			}
			version, _ := module.Global(versionName)
			im.globals = append(im.globals, slices.DeleteFunc(variables, func(v device.Variable) bool { return v.Address == version.Address }))
		}
	}
	return nil
}

// allocateScratch gives the images the scratch memory that they do not have yet.
func (d *deployment) allocateScratch(images []*image) error {
	for system := range d.options.Systems {
		for _, im := range images {
			bytes := int64(im.ScratchBytes)
			if bytes == 0 || im.scratch.address(system) != 0 {
				continue
			}
			im.scratch.asked++
			buffer, err := d.Allocate(device.Allocation{
				Bytes: bytes, Placement: placed(system, im.scratch.window), Label: device.Label{Name: "the scratch memory", Owner: im.Name, Hint: backend.ScratchHint},
				Zones: []*device.Zone{{Span: device.Span{Bytes: bytes}, Label: device.Label{Name: "scratch memory"}}},
			})
			if full, ok := errors.AsType[*device.OutOfMemory](err); ok && full.Limit == 0 {
				return event.Errorf(event.Limit, event.Place{File: im.File}, "the GPU has no room for the %d bytes of scratch memory of %q", im.ScratchBytes, im.Name).
					WithHint("lower scratch_bytes in program.toml; nvidia-smi shows what else is using the GPU")
			}
			if err != nil {
				return err
			}
			im.scratch.addresses = append(im.scratch.addresses, buffer.Address)
		}
	}
	return nil
}

// Reset is backend.Swapper's.
func (d *deployment) Reset(_ context.Context, slot int) error {
	im := d.images[slot]
	for system, globals := range im.globals {
		scratch := device.Variable{Range: device.Range{Address: im.scratch.address(system), Bytes: uint64(im.ScratchBytes)}}
		for _, v := range append([]device.Variable{scratch}, globals...) {
			if err := d.initialise(system, v); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *deployment) initialise(system int, v device.Variable) error {
	set := uint64(len(v.Initial))
	if set > 0 {
		if err := d.Copy(device.Copy{Context: system, To: v.Address, Host: v.Initial, Bytes: int64(set)}); err != nil {
			return err
		}
	}
	if set == v.Bytes {
		return nil
	}
	return d.Copy(device.Copy{Context: system, To: v.Address + set, Fill: true, Bytes: int64(v.Bytes - set)})
}
