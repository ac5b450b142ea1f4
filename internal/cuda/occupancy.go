package cuda

import (
	"math"

	"meshplayground/internal/event"
)

const (
	// A multiprocessor has four parts, each with a quarter of the registers. A warp takes its own from one part, in units.
	partitions   = 4
	registerUnit = 256
)

// Occupancy applies an architecture's documented limits to a kernel's blocks, with all the shared memory that a
// multiprocessor can be given. It returns nil for an architecture that we lack.
func Occupancy(arch int, kernel event.Assembly, launch event.Launches) *event.Occupancy {
	p, known := architectures[arch]
	if !known || launch.Threads < 1 {
		return nil
	}
	sharedUnit, barriers := 128, math.MaxInt
	if arch < 80 {
		sharedUnit = 256
	}
	if arch >= 90 {
		barriers = 2 * p.BlocksPerSM
	}
	warps := roundUp(launch.Threads, warpSize) / warpSize
	// What a block may not ask for is kept by the driver, once for each block.
	reserved := p.SharedPerSM - p.SharedPerBlock
	o := &event.Occupancy{Blocks: math.MaxInt, MostWarps: p.ThreadsPerSM / warpSize}
	for _, limit := range []struct {
		name   string
		blocks int
	}{
		{"warps", o.MostWarps / warps},
		{"blocks", p.BlocksPerSM},
		{"registers", partitions * fitting(registersPerSM/partitions, roundUp(kernel.Registers*warpSize, registerUnit)) / warps},
		{"shared memory", fitting(p.SharedPerSM, roundUp(kernel.SharedBytes+launch.DynamicSharedBytes+reserved, sharedUnit))},
		{"barriers", fitting(barriers, kernel.Barriers)},
	} {
		if limit.blocks < o.Blocks {
			o.Blocks, o.LimitedBy = limit.blocks, nil
		}
		if limit.blocks == o.Blocks {
			o.LimitedBy = append(o.LimitedBy, limit.name)
		}
	}
	o.Warps = o.Blocks * warps
	return o
}

func fitting(room, each int) int { return room / max(each, 1) }

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }
