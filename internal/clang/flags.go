package clang

import (
	"fmt"
	"slices"

	"meshplayground/internal/mesh"
)

// arguments are the driver's, in a working folder that holds the files and RuntimeDir.
func (r recipe) arguments() []string {
	var args []string
	switch {
	case r.language == "ir":
		args = slices.Concat(deviceFlags, r.targetFlags(r.newerPTX()), []string{
			"-ffp-contract=on", "-Wno-everything",
			// That pass would split a vector load into those of the parts that are used, at the lines that use them.
			"-mllvm", "-disable-vector-combine",
		})
	case r.step == MeshStep:
		args = slices.Concat(r.level.debugFlags(), deviceFlags, r.meshFlags())
	case r.step == DeviceStep:
		args = slices.Concat(r.level.debugFlags(), deviceFlags, r.sourceFlags(), []string{
			"--cuda-device-only", r.level.flag(),
			// As nvcc does. What is not fused here is marked so that a GPU will not fuse it either.
			"-ffp-contract=on",
			// Otherwise complex numbers call a library that the device does not have.
			"-fcomplex-arithmetic=improved",
		})
	default:
		args = slices.Concat(r.sourceFlags(), r.hostFlags())
	}
	return append(args, "-fdebug-compilation-dir=.",
		"-fno-crash-diagnostics", "-fno-color-diagnostics", "-fdiagnostics-parseable-fixits", "-fmacro-backtrace-limit=0",
		"-o", "-", "-x", r.language)
}

func (l Level) flag() string {
	if l == Unoptimised || l == Debuggable {
		return "-O0"
	}
	return "-O2"
}

func (l Level) debugFlags() []string {
	if l != Debuggable {
		return []string{"-gline-directives-only"}
	}
	return []string{
		"-g", "-DMESH_IMPL_SANITIZED",
		// The driver refuses these for a GPU. The simulator stands in for their handlers.
		"-Xclang", "-fsanitize=signed-integer-overflow,shift-exponent,array-bounds,float-cast-overflow",
		// Otherwise any array at the end of a struct counts as having no size.
		"-fstrict-flex-arrays=1",
	}
}

// deviceFlags are for all PTX.
var deviceFlags = []string{
	"-S",
	// Merging the stores in two arms of a branch would lose both their lines.
	"-mllvm", "-sink-common-insts=false",
	// So would moving a division or a load to the branch that uses it.
	"-mllvm", "-disable-machine-sink",
	// An instruction that has been moved says so, and does not take the line of the one before it.
	"-mllvm", "-use-unknown-locations=Enable",
	// These stop loads that the source does not make, which a check would report. Nothing is instrumented.
	"-mllvm", "-force-attribute=sanitize_thread", "-mllvm", "-disable-licm-promotion",
	// A thread may hand a shuffle a variable that only the source lane has set. With this on, LLVM takes every thread to have set it.
	"-Xclang", "-no-enable-noundef-analysis",
}

// newerPTX is the oldest version that has every architecture or, where a GPU has 8-bit floats, their products.
func (r recipe) newerPTX() string {
	if r.arch >= 89 {
		return "+ptx84"
	}
	return "+ptx78"
}

func (r recipe) meshFlags() []string {
	version := r.newerPTX()
	if r.arch == mesh.MeshArch {
		version = "+ptx63"
	}
	return append(r.targetFlags(version),
		// clang 19 crashes on a constant table of strings without the first.
		"-mcmodel=large", "-ffreestanding", "-nostdlibinc",
		// As for CUDA. Without it, LLVM gives thread 0 a copy of the whole task, and its warp never runs together.
		"-fconvergent-functions",
		// Floats give the same bits on every back end.
		"-ffp-contract=off", "-Xclang", "-fdenormal-fp-math-f32=preserve-sign",
		"-Wall", "-Wfloat-conversion", "-Watomic-implicit-seq-cst", "-Werror=ignored-attributes",
		// Many uses of one of CUDA's names make one finding, and must not stop clang before it reaches the next name.
		"-ferror-limit=200",
		"-isystem", RuntimeDir+"include", "-isystem", RuntimeDir+"libc", "-include", preludeName,
	)
}

// targetFlags are for a language that does not imply a GPU. clang 22 crashes without a version.
func (r recipe) targetFlags(version string) []string {
	return []string{"--target=nvptx64-nvidia-cuda", fmt.Sprint("-march=sm_", r.arch), r.level.flag(), "-Xclang", "-target-feature", "-Xclang", version}
}

// cudaWarnings are those that nearly always mean a bug. Turning the rest off also lets through what nvcc
// accepts and clang does not, such as narrowing in braces, register, and a string literal as a char *.
var cudaWarnings = []string{
	"-Wno-everything", "-W#warnings", "-Wuser-defined-warnings", "-Wnon-pod-varargs",
	"-Wformat", "-Wno-format-security", "-Wno-format-zero-length", "-Wreturn-type", "-Wreturn-stack-address",
	"-Wuninitialized", "-Wno-sometimes-uninitialized", "-Wunsequenced", "-Wempty-body", "-Wunused-comparison",
	"-Warray-bounds", "-Wdivision-by-zero", "-Winteger-overflow", "-Wshift-count-overflow", "-Wshift-count-negative",
	"-Wsizeof-pointer-memaccess", "-Wsizeof-array-argument", "-Wsizeof-pointer-div", "-Wimplicit-function-declaration",
}

// sourceFlags are for every source of a CUDA program, on both sides.
func (r recipe) sourceFlags() []string {
	args := slices.Concat(cudaWarnings, []string{
		"-isystem", fixedRuntime + "cuda/include", "-ftemplate-backtrace-limit=0",
		// Programs rely on what nvcc and an unoptimised host let pass: a cast to another pointer, no return, an endless loop.
		"-fno-strict-aliasing", "-fno-strict-return", "-fno-finite-loops",
	})
	if r.language == "c" {
		return append(args, "-std=gnu17")
	}
	args = append(args, "-std=gnu++17")
	if r.language == "cuda" {
		args = append(args, "-nocudainc", "-nocudalib", "--cuda-path="+RuntimeDir, "--no-offload-new-driver", "-fuse-cuid=none",
			fmt.Sprint("--cuda-gpu-arch=sm_", r.arch), "--cuda-feature="+r.newerPTX(),
			// The version decides how a launch calls the runtime.
			"-Xclang", "-target-sdk-version=12.0", "-include", "/"+cudaPreludeName)
	}
	return args
}

// moduleFile stands for the path of a file that holds a module's name, where nvcc would put its fat binary.
// So the host need not wait for the PTX, and one executable serves every build of that.
const moduleFile = RuntimeDir + "module"

func (r recipe) hostFlags() []string {
	args := slices.Concat(traceable, []string{
		"-c", "-O1", "-fPIE", "-fdata-sections", "-pthread", "-ffp-contract=off", "-fwrapv", "-fno-delete-null-pointer-checks",
		"-fstack-clash-protection", "-mllvm", "-trap-unreachable",
		// Older linkers cannot read a later DWARF, to say where a missing function is called. Merged calls lose their lines.
		"-gdwarf-4", "-gline-tables-only", "-mllvm", "-sink-common-insts=false", "-mllvm", "-enable-tail-merge=false",
	})
	if r.language == "cuda" {
		args = append(args, "--cuda-host-only", "-Xclang", "-fcuda-include-gpubinary", "-Xclang", moduleFile)
	}
	return args
}

// withModule returns arguments that have a path in place of moduleFile.
func withModule(args []string, path string) []string {
	args = slices.Clone(args)
	if i := slices.Index(args, moduleFile); i >= 0 {
		args[i] = path
	}
	return args
}

func (u Unit) moduleName() []byte { return append([]byte(u.Main), 0) }

// linkFlags follow the objects. The sorting keeps other data off the pages of the stand-ins for the device's variables.
var linkFlags = []string{"--driver-mode=g++", "-Wl,--sort-section=alignment", "-pie", "-pthread", "-lm", "-ldl", "-lrt"}
