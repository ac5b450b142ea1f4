package process

import (
	"cmp"
	"errors"
	"sort"

	"meshplayground/internal/cuda"
	"meshplayground/internal/device"
	"meshplayground/internal/event"
)

var kernelCalls = map[string]handler{
	"__cudaRegisterFunction": registers(registerKernel),
	"__cudaRegisterVar":      registers(registerVariable),

	"the launch":                  onKernel(0, launch),
	"cudaLaunchKernel":            onKernel(0, launch),
	"cudaLaunchCooperativeKernel": onKernel(0, launch),

	"cudaFuncGetAttributes": onKernel(1, kernelAttributes),
	"cudaFuncSetAttribute": onKernel(0, func(h *Host, k *cuda.Kernel, a *args) error {
		const dynamicShared, carveout = 8, 9
		switch a.int(1) {
		case dynamicShared:
			return h.cuda.AllowShared(k, int(a.int(2)))
		case carveout:
			return nil
		}
		return h.cuda.Refuse(cuda.InvalidValue, "there is no attribute with the number %d", a.int(1))
	}),
	"cudaFuncSetCacheConfig":     onKernel(0, func(*Host, *cuda.Kernel, *args) error { return nil }),
	"cudaFuncSetSharedMemConfig": onKernel(0, func(*Host, *cuda.Kernel, *args) error { return nil }),

	"cudaOccupancyMaxActiveBlocksPerMultiprocessor":          onKernel(1, occupancy),
	"cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags": onKernel(1, occupancy),
	"cudaOccupancyAvailableDynamicSMemPerBlock": onKernel(1, func(h *Host, k *cuda.Kernel, a *args) (err error) {
		tooMuch := sort.Search(h.cuda.Properties().SharedPerBlock+1, func(bytes int) bool {
			var blocks int
			if err == nil {
				blocks, err = h.cuda.Occupancy(k, int(a.int(3)), uint64(bytes))
			}
			return blocks < max(1, int(a.int(2)))
		})
		if err != nil {
			return err
		}
		return h.store(a[0], uint64(max(0, tooMuch-1)))
	}),
}

// onKernel is for a call whose arg of an index is a kernel.
func onKernel(index int, then func(*Host, *cuda.Kernel, *args) error) handler {
	return func(h *Host, a *args) error {
		k, err := find(h.kernels, a[index])
		if err != nil {
			return err
		}
		if k == nil {
			return h.cuda.Mistake(cuda.InvalidDeviceFunction, "pass a __global__ function, whose definition and template arguments do not depend on __CUDA_ARCH__",
				"the function is not a kernel that the device has")
		}
		return then(h, k, a)
	}
}

func launch(h *Host, k *cuda.Kernel, a *args) error {
	site := h.cuda.Site
	if !k.ParamsKnown {
		return site.Errorf(event.Unsupported, "the playground cannot read the parameters of `%s`", k.Name)
	}
	dim := func(xy, z uint64) device.Dim { return device.Dim{uint32(xy), uint32(xy >> 32), uint32(z)} }
	l := cuda.Launch{
		Kernel: k, Blocks: dim(a[1], a[2]), Threads: dim(a[3], a[4]), SharedBytes: a[6], Stream: cuda.Stream(a[7]),
		Cooperative: site.Call == "cudaLaunchCooperativeKernel", ResultUsed: site.Call != "the launch" && h.options.Executable.usesResult(site),
	}
	for _, size := range k.Params {
		l.Args = append(l.Args, make([]byte, size))
	}
	if err := h.retrying(func() error { return h.readArgs(a[5], l.Args) }); err != nil {
		return err
	}
	// A __managed__ variable has one address on a GPU, and two here.
	for _, arg := range l.Args {
		for ; len(arg) >= 8 && len(h.mirrors.all) > 0; arg = arg[8:] {
			order.PutUint64(arg, h.mirrors.onDevice(order.Uint64(arg)))
		}
	}
	h.launched = true
	return h.cuda.Launch(l)
}

// readArgs follows an array of pointers. It asks for many at once, but for no more than the channel holds.
func (h *Host) readArgs(array uint64, args [][]byte) (failed error) {
	if h.enclosure.readIndirect(array, args) {
		return nil
	}
	const atOnce = 64
	for i, arg := range args {
		if i%atOnce == 0 {
			for j := i; j < min(len(args), i+atOnce); j++ {
				h.request(indirectRequest, array+8*uint64(j), uint64(len(args[j])))
			}
		}
		err := h.receiveRead(arg)
		if _, bad := errors.AsType[unreadable](err); err != nil && !bad {
			return err
		}
		failed = cmp.Or(failed, err)
	}
	return failed
}

func occupancy(h *Host, k *cuda.Kernel, a *args) error {
	blocks, err := h.cuda.Occupancy(k, int(a.int(2)), a[3])
	if err != nil {
		return err
	}
	return h.store(a[0], int32(blocks))
}

func kernelAttributes(h *Host, k *cuda.Kernel, a *args) error {
	r, err := k.Resources()
	if err != nil {
		return err
	}
	dynamicShared, err := k.MaxDynamicShared()
	if err != nil {
		return err
	}
	arch := int32(h.cuda.Properties().Capability)
	// This is a cudaFuncAttributes.
	return h.store(a[0], struct {
		Shared, Constant, Local                                             int64
		MaxThreads, Registers, PTX, Binary, Caches, DynamicShared, Carveout int32
		Rest                                                                [22]int32
	}{
		Shared: int64(r.SharedBytes), Local: int64(r.LocalBytes), MaxThreads: int32(k.MaxBlockThreads()), Registers: int32(r.Registers),
		PTX: cmp.Or(int32(k.Arch), arch), Binary: arch, DynamicShared: int32(dynamicShared), Carveout: -1,
	})
}
