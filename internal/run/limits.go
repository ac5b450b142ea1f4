package run

import (
	"time"

	"github.com/docker/go-units"

	"meshplayground/internal/run/internal/limit"
	"meshplayground/sim"
)

type (
	// Limits bound a run. Each must be above zero, so start from CommandLimits or ServerLimits.
	Limits = limit.Limits
	// BuildLimits are the limits that apply before a mesh runs.
	BuildLimits = limit.BuildLimits
)

// CommandLimits are the defaults for a person's own meshes.
var CommandLimits = Limits{
	BuildLimits: BuildLimits{
		SourceBytes:    256 * units.MiB,
		SourceFiles:    4096,
		CompileTimeout: 5 * time.Minute,
		CompileMemory:  8 * units.GiB,
		PTXBytes:       512 * units.MiB,
		Findings:       1000,
	},
	Timeout:      60 * time.Second,
	LiveTime:     24 * time.Hour,
	Threads:      262144,
	Memory:       4 * units.GiB,
	StackBytes:   sim.DefaultStackBytes,
	ScriptMemory: 2 * units.GiB,
	HostMemory:   8 * units.GiB,
	OutputBytes:  64 * units.MiB,
	PictureBytes: 256 * units.MiB,
	WrittenBytes: units.GiB,
	WrittenFiles: 1000,
	Schedules:    1_000_000,
	Recorded:     10_000_000,
}

// ServerLimits are the defaults for strangers' meshes.
var ServerLimits = Limits{
	BuildLimits: BuildLimits{
		SourceBytes:    2 * units.MiB,
		SourceFiles:    256,
		CompileTimeout: 20 * time.Second,
		CompileMemory:  units.GiB,
		PTXBytes:       32 * units.MiB,
		Findings:       100,
	},
	Timeout:      30 * time.Second,
	LiveTime:     10 * time.Minute,
	Threads:      32768,
	Memory:       1280 * units.MiB,
	StackBytes:   sim.DefaultStackBytes,
	ScriptMemory: 384 * units.MiB,
	HostMemory:   384 * units.MiB,
	OutputBytes:  units.MiB,
	PictureBytes: 16 * units.MiB,
	WrittenBytes: 64 * units.MiB,
	WrittenFiles: 128,
	Schedules:    64,
	Recorded:     10_000_000,
}
