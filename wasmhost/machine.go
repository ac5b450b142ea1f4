package wasmhost

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"golang.org/x/sys/unix"

	"meshplayground/internal/lanes"
	"meshplayground/wasmhost/internal/scalar"
	"meshplayground/wasmhost/internal/soft"
	"meshplayground/wasmhost/internal/wasm"
)

const pageBytes = 1 << 16

// MaxMemory is the size of the largest machine. With one page more, wazero traps on every load.
const MaxMemory = 65535 * pageBytes

// Machine is a linear memory and the programs that run in it. One goroutine uses it.
type Machine struct {
	// Memory starts zeroed, with a lanes.Control at its start. It is valid until Close.
	Memory  []byte
	runtime wazero.Runtime
}

// mapping gives wazero memory that is fresh from the kernel, and so costs nothing until it is touched.
type mapping []byte

func (m mapping) Allocate(_, _ uint64) experimental.LinearMemory { return m }
func (m mapping) Reallocate(size uint64) []byte                  { return m[:size] }
func (m mapping) Free()                                          {}

// Cache holds machine code, so that machines which load the same program compile it once.
type Cache struct{ code wazero.CompilationCache }

// NewCache returns an empty cache.
func NewCache() *Cache { return &Cache{wazero.NewCompilationCache()} }

// Close frees the code, once its machines are closed.
func (c *Cache) Close() error { return c.code.Close(context.Background()) }

// NewMachine makes a machine with at least so many bytes, up to MaxMemory. The cache may be nil.
func NewMachine(ctx context.Context, bytes int64, cache *Cache) (*Machine, error) {
	pages := (bytes + pageBytes - 1) / pageBytes
	memory, err := unix.Mmap(-1, 0, int(pages*pageBytes), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE|unix.MAP_NORESERVE)
	if err != nil {
		return nil, fmt.Errorf("mapping %d bytes for the simulator: %w", bytes, err)
	}
	config := wazero.NewRuntimeConfig()
	if cache != nil {
		config = config.WithCompilationCache(cache.code)
	}
	m := &Machine{Memory: memory, runtime: wazero.NewRuntimeWithConfig(ctx, config)}

	var owner wasm.Module
	owner.ExportMemory(scalar.MemoryName, uint32(pages))
	_, memoryErr := m.runtime.InstantiateWithConfig(experimental.WithMemoryAllocator(ctx, mapping(memory)),
		owner.Encode(), wazero.NewModuleConfig().WithName(scalar.MemoryModule))

	eval := func(_ context.Context, stack []uint64) {
		stack[0] = soft.Eval(uint32(stack[0]), stack[1], stack[2], stack[3])
	}
	i32, i64 := api.ValueTypeI32, api.ValueTypeI64
	_, softErr := m.runtime.NewHostModuleBuilder(scalar.SoftModule).NewFunctionBuilder().
		WithGoFunction(api.GoFunc(eval), []api.ValueType{i32, i64, i64, i64}, []api.ValueType{i64}).
		Export(scalar.SoftName).Instantiate(ctx)
	if err := errors.Join(memoryErr, softErr); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

// Close frees the memory and the compiled code.
func (m *Machine) Close() error {
	return errors.Join(m.runtime.Close(context.Background()), unix.Munmap(m.Memory))
}

// Code is a program compiled for a machine.
type Code struct {
	step  api.Function
	stack []uint64
}

// Load compiles a lowered program.
func (m *Machine) Load(ctx context.Context, p *lanes.Program) (*Code, error) {
	ctx = experimental.WithCompilationWorkers(ctx, runtime.GOMAXPROCS(0))
	compiled, err := m.runtime.CompileModule(ctx, p.Wasm)
	if err != nil {
		return nil, fmt.Errorf("compiling wasm: %w", err)
	}
	module, err := m.runtime.InstantiateModule(ctx, compiled, wazero.NewModuleConfig().WithName(""))
	if err != nil {
		return nil, fmt.Errorf("loading wasm: %w", err)
	}
	return &Code{step: module.ExportedFunction(scalar.StepName), stack: make([]uint64, 4)}, nil
}

// Step runs a mask's lanes of the warp at that address through a region, and on through more while
// they stay together, have fuel, and are below the region stopAt. It returns where they go next.
func (c *Code) Step(warp uint32, mask lanes.Mask, region, stopAt uint32) (lanes.Next, error) {
	s := c.stack
	s[0], s[1], s[2], s[3] = uint64(warp), uint64(mask), uint64(region), uint64(stopAt)
	err := c.step.CallWithStack(context.Background(), s)
	return lanes.Next(s[0]), err
}
