package deploy

import (
	"errors"

	"github.com/docker/go-units"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/internal/host/backend"
	"meshplayground/internal/mesh/abi"
	"meshplayground/wasmhost/lanes"
)

// CheckThreads refuses a mesh that has too many for a simulator.
func CheckThreads(programs []backend.Program, o Options) error {
	threads := 0
	for _, p := range programs {
		threads += o.Systems * p.Nodes * p.Warps * lanes.Width
	}
	if threads <= o.MaxThreads {
		return nil
	}
	return event.Errorf(event.Limit, event.Place{}, "the mesh has %d threads, and the limit is %d", threads, o.MaxThreads).
		WithHint("use fewer nodes, warps or systems, or raise --max-threads")
}

func checkQueues(limits device.Properties, programs, systems int) error {
	kernels := systems * programs
	if limits.Simulated || kernels <= limits.Queues {
		return nil
	}
	return event.Errorf(event.Limit, event.Place{}, "the mesh has %d kernels (%d programs in each of %d systems), and a GPU has queues for %d to run side by side",
		kernels, programs, systems, limits.Queues).WithHint("use fewer programs or systems")
}

// explainFull words a refusal at the limit on memory, and passes any other error on.
// It adds the images' scratch memory that had not been asked for yet.
func (d *deployment) explainFull(err error, images []*image) error {
	full, ok := errors.AsType[*device.OutOfMemory](err)
	if !ok || full.Limit == 0 {
		return err
	}
	needed := full.Needed
	for _, im := range images {
		needed += int64(max(0, d.options.Systems-im.scratch.asked)) * int64(im.ScratchBytes)
	}
	if !d.Properties().Simulated {
		return event.Errorf(event.Limit, event.Place{}, "the mesh needs %s of scratch memory and globals, and the limit is %s", units.BytesSize(float64(needed)), units.BytesSize(float64(full.Limit))).
			WithHint("lower scratch_bytes in program.toml, or raise --max-memory")
	}
	needed += int64(max(0, d.options.Systems-len(d.mailboxes)-1)) * abi.MailboxBytes
	return event.Errorf(event.Limit, event.Place{}, "the mesh needs %d MiB of simulated memory, and the limit is %d MiB", (needed+1<<20-1)>>20, full.Limit>>20).
		WithHint("scratch, globals and every thread's local arrays count; shrink those, use fewer threads, or raise --max-memory (to 4 GiB at most)")
}
