package wasmhost

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"golang.org/x/sys/unix"

	"meshplayground/wasmhost/internal/emit"
	"meshplayground/wasmhost/internal/soft"
	"meshplayground/wasmhost/lanes"
)

const pageBytes = 1 << 16

// MaxMemory is the size of the largest machine. With one page more, wazero traps on every load.
const MaxMemory = 65535 * pageBytes

// Machine is a linear memory and the programs that run in it. One goroutine or its Workers run them, but several may Load at once.
type Machine struct {
	// Memory starts zeroed, with a lanes.Control at its start. It is valid until Close.
	Memory []byte
	// committed is the end of the last range that is usable.
	committed int64
	runtime   wazero.Runtime
	// loaded counts the programs, to give each a name.
	loaded atomic.Int64
	// workers is nil until NewWorkers.
	workers *Workers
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

// NewMachine makes a machine with addresses for at least so many bytes, up to MaxMemory, none of which can be used before Commit.
// The cache may be nil.
func NewMachine(ctx context.Context, bytes int64, cache *Cache) (*Machine, error) {
	memory, err := unix.Mmap(-1, 0, int(wholePages(bytes)), unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE|unix.MAP_NORESERVE)
	if err != nil {
		return nil, fmt.Errorf("mapping %d bytes for the simulator: %w", bytes, err)
	}
	config := wazero.NewRuntimeConfig()
	if cache != nil {
		config = config.WithCompilationCache(cache.code)
	}
	m := &Machine{Memory: memory, runtime: wazero.NewRuntimeWithConfig(ctx, config)}

	eval := func(_ context.Context, stack []uint64) {
		stack[0] = soft.Eval(uint32(stack[0]), stack[1], stack[2], stack[3])
	}
	bitmap := func(_ context.Context, stack []uint64) {
		stack[0] = uint64(m.workers.newBitmap(uint32(stack[0]), uint32(stack[1]), lanes.Use(stack[2])))
	}
	i32, i64 := api.ValueTypeI32, api.ValueTypeI64
	host := m.runtime.NewHostModuleBuilder(emit.HostModule)
	host.NewFunctionBuilder().WithGoFunction(api.GoFunc(eval), []api.ValueType{i32, i64, i64, i64}, []api.ValueType{i64}).Export(emit.SoftName)
	host.NewFunctionBuilder().WithGoFunction(api.GoFunc(bitmap), []api.ValueType{i32, i32, i32}, []api.ValueType{i32}).Export(emit.BitmapName)
	_, err = host.Instantiate(ctx)
	if err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

func wholePages(bytes int64) int64 { return (bytes + pageBytes - 1) / pageBytes * pageBytes }

// Commit makes a range of the memory usable, from a multiple of 64 KiB on. Only that counts against the process's limit on data.
func (m *Machine) Commit(start, end int64) error {
	end = wholePages(end)
	if err := unix.Mprotect(m.Memory[start:end], unix.PROT_READ|unix.PROT_WRITE); err != nil {
		return fmt.Errorf("taking %d bytes for the simulator: %w", end-start, err)
	}
	m.committed = max(m.committed, end)
	return nil
}

// Close frees the memory and the compiled code.
func (m *Machine) Close() error {
	return errors.Join(m.runtime.Close(context.Background()), unix.Munmap(m.Memory))
}

// instance is a module with its machine code.
type instance struct {
	api.Module
	compiled wazero.CompiledModule
}

// instantiate compiles a module, and gives it the machine's memory as its own.
func (m *Machine) instantiate(ctx context.Context, binary []byte, name string) (*instance, error) {
	compiled, err := m.runtime.CompileModule(experimental.WithCompilationWorkers(ctx, runtime.GOMAXPROCS(0)), binary)
	if err != nil {
		return nil, fmt.Errorf("compiling wasm: %w", err)
	}
	module, err := m.runtime.InstantiateModule(experimental.WithMemoryAllocator(ctx, mapping(m.Memory)), compiled, wazero.NewModuleConfig().WithName(name))
	if err != nil {
		return nil, fmt.Errorf("loading wasm: %w", err)
	}
	if _, grown := module.Memory().Grow(uint32(len(m.Memory) / pageBytes)); !grown {
		return nil, errors.New("a module cannot have the machine's memory")
	}
	return &instance{module, compiled}, nil
}
