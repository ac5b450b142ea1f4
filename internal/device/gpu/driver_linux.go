package gpu

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"meshplayground/internal/event"
)

const library = "libcuda.so.1"

// symbols has the address of each of the driver's calls, once it is loaded.
// Where a name ends in _v2, the bare one exists too, and takes 32-bit sizes and addresses.
var symbols = map[string]uintptr{
	"cuInit": 0, "cuGetErrorName": 0,
	"cuDeviceGetCount": 0, "cuDeviceGet": 0, "cuDeviceGetName": 0, "cuDeviceGetAttribute": 0, "cuDeviceTotalMem_v2": 0,
	"cuDevicePrimaryCtxRetain": 0, "cuCtxSetCurrent": 0, "cuCtxSetLimit": 0,
	"cuModuleLoadDataEx": 0, "cuModuleUnload": 0, "cuModuleGetFunction": 0, "cuModuleGetGlobal_v2": 0,
	"cuFuncGetAttribute": 0, "cuFuncSetAttribute": 0, "cuOccupancyMaxActiveBlocksPerMultiprocessor": 0,
	"cuMemHostAlloc": 0, "cuMemHostGetDevicePointer_v2": 0, "cuMemAlloc_v2": 0, "cuMemsetD8_v2": 0, "cuMemFree_v2": 0, "cuMemFreeHost": 0,
	"cuMemcpyDtoH_v2": 0, "cuMemcpyHtoD_v2": 0, "cuMemcpyDtoD_v2": 0, "cuMemcpyDtoHAsync_v2": 0, "cuMemcpyHtoDAsync_v2": 0,
	"cuStreamCreate": 0, "cuStreamQuery": 0, "cuStreamSynchronize": 0, "cuLaunchKernel": 0, "cuLaunchCooperativeKernel": 0,
}

// Numbers from cuda.h.
const (
	deviceSMs            = 16
	deviceWatchdog       = 17
	deviceMapsHostMemory = 19
	deviceThreadsPerSM   = 39
	deviceSharedPerSM    = 81
	deviceBlocksPerSM    = 106
	deviceMajor          = 75
	deviceMinor          = 76
	deviceSharedPerBlock = 97

	functionMaxThreads    = 0
	functionStaticShared  = 1
	functionLocalBytes    = 3
	functionRegisters     = 4
	functionDynamicShared = 8
	functionCarveout      = 9

	jitMaxRegisters = 0
	jitErrorLog     = 5
	jitErrorLogSize = 6

	hostPortable, hostMapped = 1, 2
	streamNonBlocking        = 1
	limitStackSize           = 0
	limitPrintSize           = 1
	limitHeapSize            = 2
)

// describingAttributes tell of a card and limit nothing: its clocks, its bus, its L2 cache, its speed in doubles and the shared memory that it reserves.
var describingAttributes = []int{13, 36, 37, 38, 87, 111}

// code is a CUresult.
type code int32

const (
	invalidValue       code = 1
	outOfMemory        code = 2
	stubLibrary        code = 34
	deviceUnavailable  code = 46
	noDevice           code = 100
	invalidImage       code = 200
	noBinaryForGPU     code = 209
	invalidPTX         code = 218
	noCompiler         code = 221
	ptxTooNew          code = 222
	operatingSystem    code = 304
	notFound           code = 500
	notReady           code = 600
	illegalAddress     code = 700
	outOfResources     code = 701
	launchTimeout      code = 702
	assertFailed       code = 710
	stackError         code = 714
	illegalInstruction code = 715
	misalignedAddress  code = 716
	wrongAddressSpace  code = 717
	invalidPC          code = 718
	launchFailed       code = 719
	driverMismatch     code = 803
	compatMismatch     code = 804
)

func (c code) String() string {
	var name *byte
	_, _, _ = purego.SyscallN(symbols["cuGetErrorName"], uintptr(c), uintptr(unsafe.Pointer(&name)))
	if name == nil {
		return fmt.Sprintf("error %d", int32(c))
	}
	return fmt.Sprintf("%s, %d", unix.BytePtrToString(name), int32(c))
}

// refusal is a call that has failed.
type refusal struct {
	symbol string
	code   code
}

func (r *refusal) Error() string { return fmt.Sprintf("%s gave %v", r.symbol, r.code) }

// codeOf is 0 unless err is a refusal.
func codeOf(err error) code {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r.code
	}
	return 0
}

// call keeps in place what its arguments point at, if they are converted in the call itself.
//
//go:uintptrescapes
func call(symbol string, args ...uintptr) error {
	result, _, _ := purego.SyscallN(symbols[symbol], args...)
	if code(result) == 0 {
		return nil
	}
	return &refusal{symbol, code(result)}
}

// get makes a call whose first argument takes its answer. The others are no pointers.
func get[T any](symbol string, args ...uintptr) (T, error) {
	var answer T
	var padded [3]uintptr
	copy(padded[:], args)
	err := call(symbol, uintptr(unsafe.Pointer(&answer)), padded[0], padded[1], padded[2])
	return answer, err
}

// connections is the most queues that the driver opens to a GPU. Streams that share one can wait for each other.
const connections = 32

// loadDriver loads the library and starts it.
var loadDriver = sync.OnceValue(func() error {
	// A kernel that is loaded lazily, at its launch, waits for those that are running. So does a launch that blocks.
	err := errors.Join(
		os.Setenv("CUDA_MODULE_LOADING", "EAGER"), os.Setenv("CUDA_MODULE_DATA_LOADING", "EAGER"),
		os.Setenv("CUDA_DEVICE_MAX_CONNECTIONS", fmt.Sprint(connections)), os.Unsetenv("CUDA_LAUNCH_BLOCKING"))
	if err != nil {
		return err
	}
	handle, err := purego.Dlopen(library, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return event.Machinef("a run on a GPU needs NVIDIA's driver, and its library cannot be loaded: %v", err).
			WithHint("install the driver (no toolkit is needed), or start the container with --gpus all; without a GPU, run with --on wasm")
	}
	for symbol := range symbols {
		if symbols[symbol], err = purego.Dlsym(handle, symbol); err != nil {
			return event.Machinef("this machine's %s lacks %s", library, symbol).WithHint("install a newer NVIDIA driver")
		}
	}
	return driverFailure(call("cuInit", 0))
})

// driverFailure explains an error that is no program's doing. It passes nil on.
func driverFailure(err error) error {
	switch codeOf(err) {
	case 0:
		return err
	case stubLibrary:
		return event.Machinef("the %s that was found is the toolkit's stub, and no driver (%v)", library, err).
			WithHint("install NVIDIA's driver, and take the stubs folder out of LD_LIBRARY_PATH")
	case noDevice:
		return noCards()
	case driverMismatch, compatMismatch:
		return event.Machinef("NVIDIA's library and its kernel module are of different versions (%v)", err).
			WithHint("restart the machine after upgrading the driver; in a container, use the host's library and not one from the image")
	case deviceUnavailable:
		return event.Machinef("the GPU is not available (%v)", err).WithHint("another process may have it to itself; nvidia-smi shows its compute mode")
	case outOfMemory:
		return event.Machinef("the GPU or its driver is out of memory (%v)", err).WithHint("nvidia-smi shows what else is using it")
	case noCompiler:
		return event.Machinef("the driver's PTX compiler is missing (%v)", err).WithHint("install libnvidia-ptxjitcompiler, which is part of the driver")
	case operatingSystem:
		return event.Machinef("the system refused the driver something that it needs (%v)", err).
			WithHint("check the rights to /dev/nvidia*; docs/security.md lists what a confined run may use")
	}
	return event.Machinef("the GPU's driver failed: %v", err).WithHint("see whether nvidia-smi works, and what dmesg says")
}

func noCards() error {
	return event.Machinef("NVIDIA's driver is installed, but shows no GPU").
		WithHint("check nvidia-smi and CUDA_VISIBLE_DEVICES, or start the container with --gpus all")
}
