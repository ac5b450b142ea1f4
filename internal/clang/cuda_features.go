package clang

import (
	"regexp"

	"meshplayground/internal/event"
)

// feature is a part of CUDA, or of a library, that programs cannot use here.
type feature struct {
	name string
	// names match its identifiers, and its headers in angle brackets.
	names    func() *regexp.Regexp
	wayRound string
}

var deviceLaunches = feature{"launches from the device", whole(`cudaLaunchDevice\w*|cudaGetParameterBuffer\w*|cudaStreamTailLaunch|cudaStreamFireAndForget`),
	"launch the second kernel from the host, or make it a __device__ function and call that"}

const buildWithNvcc = "build it with NVIDIA's compiler, as in `nvcc -cudart shared -lineinfo -g main.cu -o main`, and give the playground ./main"

// features are tried in order.
var features = []feature{
	deviceLaunches,
	{"graphics and its interop", whole(`cuda(Graphics|GL|D3D|EGL|VDPAU)\w*|cuda\w*External(Memory|Semaphore)\w*|<cuda_(gl|egl|d3d\d+|vdpau)_interop\.h>|<(GL|GLUT|GLFW|GLES\d?|EGL|SDL\d?|X11|vulkan|glad)/.*>`),
		"copy the picture to the host and write it as a PPM or PGM file"},
	{"textures, surfaces and CUDA arrays", whole(`texture|surface|textureReference|(tex|surf)([123]D|Cubemap)\w*|cuda\w*(Texture|Surface|Array|ChannelDesc|ChannelFormat|ResourceDesc|ResourceType|ResourceView|AddressMode|FilterMode|ReadMode|BoundaryMode)\w*|<(cuda_)?(texture|surface)_\w+\.h>|<channel_descriptor\.h>`),
		"keep the data in memory from cudaMalloc, read it through a const __restrict__ pointer or __ldg, and clamp or interpolate in the kernel"},
	{"graphs", whole(`cuda\w*(Graph|Capture|Capturing|NodeParams|UserObject)\w*`), "launch the kernels and copies on a stream, in the graph's order"},
	{"several GPUs and peer access", whole(`cuda\w*(Peer|P2P|MultiDevice|Ipc)\w*|multi_grid_group|this_multi_grid|<(nccl|nvshmemx?)\.h>`),
		"there is one device: use only device 0, with a stream for each part of the work"},
	{"the driver API and NVRTC", whole(`cu(Init|Ctx|Device|Driver|Module|Library|Mem|Launch|Stream|Event|Func|Link|Get|Pointer|Occupancy)\w*|CU(context|module|function|stream|event|device|result|library|jit)\w*|CU_[A-Z_]+|nvrtc\w+|<(nvrtc|nvJitLink|nvml|cupti\w*|cudaTypedefs)\.h>`),
		"use the runtime API, with cudaMalloc, cudaMemcpy and <<<...>>>; to launch PTX, put it beside a host.star"},
	{"cuRAND", whole(`<curand\w*\.h>`), "make the numbers on the host with <random> and copy them, or write a small generator such as xorshift in the kernel"},
	{"cuBLAS, cuFFT, cuDNN and NVIDIA's other libraries", whole(`<(cublas|cufft|cudnn|cusparse|cusolver|cutensor|cufile|npp|nvjpeg|nvgraph|NvInfer|optix)\w*\.h(pp)?>`),
		"write that step as a kernel or as a loop on the host, or put it under an #ifdef"},
	{"Thrust, CUB and libcu++", whole(`thrust|cub|<(thrust|cub|cuda|nv)/.*>`),
		buildWithNvcc},
	{"CUTLASS", whole(`<(cutlass|cute)/.*>`), buildWithNvcc},
	{"floats of under 8 bits, and their e8m0 scales", whole(`(__)?nv_fp[46]\w*|__nv_\w*e8m0\w*|<cuda_fp[46]\.h(pp)?>`),
		"use __nv_fp8_e4m3 from cuda_fp8.h, or __half, with a float for the scale"},
	{"mbarriers as a class, or before sm_80", whole(`awbarrier|__mbarrier_\w+|__pipeline_arrive_on|<cuda_awbarrier\.h>`),
		"call __mbarrier_init and its kin from cuda_awbarrier_primitives.h, with --arch sm_80 or later"},
	{"clusters", whole(`__cluster_dims__|cluster_group|this_cluster|clusterDim|cudaLaunchAttribute(Preferred)?Cluster\w*`), "share the data through global memory, between two launches or across a grid's sync()"},
	{"NVTX beyond its marks and ranges", whole(`<(nvtx3/.*|nvToolsExt\w*\.h)>`), "use nvtxRangePush and nvtxRangePop from nvtx3/nvToolsExt.h, which do nothing here"},
	{"the DPX intrinsics", whole(`__vi(add|b)?m(ax|in)3?_[su]\w+`), "write it with min and max, or with __vmins2, __vmaxs2 and their kin"},
	{"questions about constant memory", whole(`__is(Grid)?Constant`), "pass a flag that says where the pointer is from"},
	{"a profiler's counters", whole(`__prof_trigger|__pm[0-3]`), "remove the call, and count with `playground profile`"},
	{"OpenMP's threads", whole(`omp_((get|set|in|init|unset|destroy|test)_\w+|lock_t)`), "its pragmas are ignored, so put the omp_ calls under #ifdef _OPENMP, or use std::thread"},
	{"Microsoft's C library", whole(`(s|f)?scanf_s|(s|f)?printf_s|fopen_s|str(cpy|cat)_s|__int64|_getch`),
		"the host runs on Linux: use the standard scanf, snprintf, fopen, strcpy, getchar and long long"},
	{"Windows' headers", whole(`(?i)<(windows|conio|tchar|io|direct|process)\.h>`), "the host runs on Linux: put this under #ifdef _WIN32, and use <chrono> for time and getchar for a key"},
}

func (f feature) finding(name string, at event.Place) *event.Finding {
	return event.Errorf(event.Unsupported, at, "the playground does not support %s, which %s needs", f.name, name).WithHint("%s", f.wayRound)
}

// leftOut returns a finding if a name, or a header in angle brackets, belongs to a feature that is left out.
func leftOut(name string, at event.Place) *event.Finding {
	for _, f := range features {
		if f.names().MatchString(name) {
			return f.finding(name, at)
		}
	}
	return nil
}

// ofRuntime matches the names of CUDA's runtime API.
var ofRuntime = whole(`(make_)?cuda[A-Z]\w+`)

// lacksName is the finding for any other name of CUDA's.
func lacksName(name string, at event.Place) *event.Finding {
	return event.Errorf(event.Unsupported, at, "the playground's CUDA does not have %s", name).
		WithHint("check the spelling of %s, or do without it; docs/cuda.md lists what there is", name)
}

// oldWarpCall matches the calls that lost their meaning when a warp's threads stopped moving in step.
var oldWarpCall = whole(`__(shfl(_up|_down|_xor)?|any|all|ballot)`)
