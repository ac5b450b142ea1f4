package gpu

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
)

// allocation has a host if it is host-visible. Only the others count against the limit.
type allocation struct {
	host  *byte
	bytes int64
}

// charge counts device memory against the limit.
func (g *gpu) charge(bytes int64) error {
	if bytes > g.options.MaxMemory-g.usedBytes {
		return &device.OutOfMemory{Needed: g.usedBytes + bytes, Limit: g.options.MaxMemory}
	}
	g.usedBytes += bytes
	return nil
}

func (g *gpu) Allocate(a device.Allocation) (device.Buffer, error) {
	if a.HostVisible {
		buffer, err := g.allocateOnHost(a.Bytes)
		return buffer, driverFailure(err)
	}
	buffer, err := g.allocate(max(a.Bytes, 1))
	if _, full := errors.AsType[*device.OutOfMemory](err); !full || len(g.freed) == 0 {
		return buffer, err
	}
	if err := g.releaseFreed(); err != nil {
		return buffer, err
	}
	return g.Allocate(a)
}

func (g *gpu) allocate(bytes int64) (device.Buffer, error) {
	if err := g.charge(bytes); err != nil {
		return device.Buffer{}, err
	}
	address, err := get[uint64]("cuMemAlloc_v2", uintptr(bytes))
	if codeOf(err) == outOfMemory {
		g.usedBytes -= bytes
		return device.Buffer{}, &device.OutOfMemory{Needed: g.usedBytes + bytes}
	}
	if err == nil {
		g.allocations[address] = allocation{bytes: bytes}
		err = finish(call("cuMemsetD8_v2", uintptr(address), 0, uintptr(bytes)))
	}
	return device.Buffer{Address: address}, g.explain(err)
}

// finish waits for a memset or a copy, which may return before it is done. Our own streams do not wait for the one that those use.
func finish(err error) error {
	if err != nil {
		return err
	}
	return call("cuStreamSynchronize", 0)
}

func (g *gpu) allocateOnHost(bytes int64) (device.Buffer, error) {
	start, err := get[*byte]("cuMemHostAlloc", uintptr(bytes), hostPortable|hostMapped)
	if err != nil {
		return device.Buffer{}, err
	}
	buffer := device.Buffer{Host: unsafe.Slice(start, bytes)}
	clear(buffer.Host)
	buffer.Address, err = get[uint64]("cuMemHostGetDevicePointer_v2", uintptr(unsafe.Pointer(start)), 0)
	g.allocations[buffer.Address] = allocation{host: start}
	return buffer, err
}

// Free leaves the work until no kernel is running, since the driver would wait for that.
func (g *gpu) Free(_ int, address uint64) error {
	g.freed = append(g.freed, address)
	return g.releaseIfIdle()
}

func (g *gpu) releaseIfIdle() error {
	if len(g.running) > 0 {
		return nil
	}
	return g.releaseFreed()
}

func (g *gpu) releaseFreed() (err error) {
	for _, address := range g.freed {
		err = cmp.Or(err, g.release(address))
	}
	for _, handle := range g.unloaded {
		err = cmp.Or(err, g.explain(call("cuModuleUnload", handle)))
	}
	g.freed, g.unloaded = nil, nil
	return err
}

func (g *gpu) release(address uint64) error {
	a, found := g.allocations[address]
	if !found {
		return fmt.Errorf("there is no allocation at %#x to free", address)
	}
	delete(g.allocations, address)
	g.usedBytes -= a.bytes
	if a.host != nil {
		return g.explain(call("cuMemFreeHost", uintptr(unsafe.Pointer(a.host))))
	}
	return g.explain(call("cuMemFree_v2", uintptr(address)))
}

// Copy may be the first to learn that a kernel in another stream has failed.
func (g *gpu) Copy(c device.Copy) error {
	switch beside := g.copyStream != 0 && len(g.running) > 0 && c.Bytes > 0; {
	case beside && c.Fill:
		return g.fillBesideKernels(c)
	case beside && len(c.Host) > 0:
		return g.copyBesideKernels(c)
	}
	return g.explain(g.printed.during(func() error { return transfer(c) }))
}

// copyBesideKernels copies to or from the host in a stream of its own, since the default one may wait for a kernel that never ends.
func (g *gpu) copyBesideKernels(c device.Copy) error {
	if len(g.persistent) >= g.card.properties.Queues {
		return event.Errorf(event.Limit, event.Place{}, "the %s's kernels take all %d queues of the GPU, and leave none for a copy", g.words.Program, g.card.properties.Queues).
			WithHint("halt them all first, or use fewer")
	}
	// The driver may use the bytes until the stream is done.
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&c.Host[0])
	host := uintptr(unsafe.Pointer(&c.Host[:c.Bytes][0]))
	symbol, to, from := "cuMemcpyHtoDAsync_v2", uintptr(c.To), host
	if c.To == 0 {
		symbol, to, from = "cuMemcpyDtoHAsync_v2", host, uintptr(c.From)
	}
	if err := call(symbol, to, from, uintptr(c.Bytes), g.copyStream); err != nil {
		return g.explain(err)
	}
	return g.explain(call("cuStreamSynchronize", g.copyStream))
}

func transfer(c device.Copy) error {
	switch {
	case c.Bytes == 0:
		return nil
	case c.Fill:
		return finish(call("cuMemsetD8_v2", uintptr(c.To), uintptr(c.Value), uintptr(c.Bytes)))
	case c.To != 0 && c.From != 0:
		return finish(call("cuMemcpyDtoD_v2", uintptr(c.To), uintptr(c.From), uintptr(c.Bytes)))
	case int64(len(c.Host)) < c.Bytes:
		return errors.New("a copy is longer than the host's bytes")
	case c.To != 0:
		return finish(call("cuMemcpyHtoD_v2", uintptr(c.To), uintptr(unsafe.Pointer(&c.Host[0])), uintptr(c.Bytes)))
	}
	return call("cuMemcpyDtoH_v2", uintptr(unsafe.Pointer(&c.Host[0])), uintptr(c.From), uintptr(c.Bytes))
}
