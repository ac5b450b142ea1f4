package rings

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"sync"
	"time"

	"meshplayground/internal/clang"
	"meshplayground/internal/host"
	"meshplayground/internal/host/backend"
	"meshplayground/internal/host/deploy"
	"meshplayground/internal/host/native"
	"meshplayground/internal/mesh"
	"meshplayground/internal/mesh/abi"
	"meshplayground/sim"
	"meshplayground/wasmhost"
)

//go:embed testdata
var testdata embed.FS

// cast is the programs in slot order. A case uses the first few.
var cast = []struct{ name, source string }{{"hub", "hub.c"}, {"left", "feeder.c"}, {"right", "feeder.c"}}

// parse makes a mesh with a program for each manifest.
func parse(manifests ...string) (*mesh.Mesh, error) {
	files := mesh.Files{}
	sources, err := fs.Glob(testdata, "testdata/*")
	if err != nil {
		return nil, err
	}
	for slot, manifest := range manifests {
		p := cast[slot]
		files[path.Join(p.name, mesh.ManifestName)] = fmt.Appendf(nil, "name = %q\n%s", p.name, manifest)
		for _, source := range sources {
			if name := path.Base(source); name == p.source || path.Ext(name) == ".h" {
				if files[path.Join(p.name, name)], err = testdata.ReadFile(source); err != nil {
					return nil, err
				}
			}
		}
	}
	m, findings := mesh.Parse(files, "rings", mesh.Limits{})
	if len(findings) > 0 {
		return nil, findings[0]
	}
	return m, nil
}

// backEnd is a way to run the cast. Code does not depend on a manifest, so one build serves all shapes.
type backEnd struct {
	name string
	// schedules is how many times each case runs.
	schedules uint64
	// patience is when, on the device's clock, a case counts as hung. The programs count their
	// failed tries, so no simulator can see a deadlock in them.
	patience time.Duration
	// backoff is the time between tries, and crowd bounds the nodes and warps that try at once.
	// A native try wakes 32 threads.
	backoff time.Duration
	crowd   int
	built   *clang.Native
	opener  deploy.Opener
}

var backEnds = sync.OnceValues(func() ([]backEnd, error) {
	m, err := parse(make([]string, len(cast))...)
	if err != nil {
		return nil, err
	}
	built, err := clang.CompileNative(context.Background(), m.Files, m.Programs, clang.Options{}, native.Runner)
	if err != nil {
		return nil, err
	}
	for _, result := range built.Results {
		if len(result.Findings) > 0 {
			return nil, result.Findings[0]
		}
	}
	return []backEnd{
		{name: "wasm", schedules: 3, patience: 200 * time.Millisecond, backoff: 2 * time.Microsecond, crowd: 4, built: built, opener: deploy.Simulate},
		{name: "simd", schedules: 1, patience: 200 * time.Millisecond, backoff: 2 * time.Microsecond, crowd: 4, built: built, opener: openTuned},
		{name: "native", schedules: 1, patience: 5 * time.Minute, backoff: time.Millisecond, crowd: 2, built: built, opener: native.Opener(built.Runner)},
	}, nil
})

func openTuned(ctx context.Context, kernels []backend.Program, options deploy.Options) (backend.Backend, error) {
	options.Tuning = wasmhost.Always
	return deploy.Simulate(ctx, kernels, options)
}

func (b backEnd) open(ctx context.Context, m *mesh.Mesh, schedule uint64) (backend.Backend, error) {
	var kernels []backend.Program
	for slot, p := range m.Programs {
		kernels = append(kernels, backend.Program{
			Name: p.Name, File: p.Main, PTX: b.built.Results[slot].PTX, Library: b.built.Libraries[slot], Nodes: p.Nodes, Warps: p.Warps, SharedBytes: abi.RuntimeSharedBytes,
		})
	}
	return b.opener(ctx, kernels, deploy.Options{
		Systems: 1, Options: sim.Options{Seed: schedule, StackBytes: sim.DefaultStackBytes},
		MaxThreads: 1 << 16, MaxMemory: 1 << 30, Statistics: host.Statistics(m),
	})
}
