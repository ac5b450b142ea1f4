package clang

import (
	"bytes"
	"context"
	"debug/elf"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/rt"
)

// driverEntries are the calls through which a program comes to NVIDIA's driver, if it opens that itself.
var driverEntries = []string{"cuInit", "cuDriverGetVersion", "cuGetProcAddress", "cuGetProcAddress_v2", "cuGetExportTable"}

// stubsPrologue has what each stub calls. A program that the host has started lacks our runtime, and sends it process.StraySignal.
const stubsPrologue = `#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
__attribute__((weak)) void __cuda_lacks(const char *);
static void lacks(const char *name) {
    if (__cuda_lacks) __cuda_lacks(name);
    const char *host = getenv("PLAYGROUND_CUDA_HOST");
    if (host && atoi(host) > 0) kill(atoi(host), 16);
    _exit(EXIT_FAILURE);
}
`

// SharedRuntime builds the two shared libraries that take the place of NVIDIA's in an executable from a major version of nvcc.
// The first is the runtime. The second has the driver's name, and a stub that ends the run for each of the calls that the first lacks.
func SharedRuntime(ctx context.Context, major int, driverName string, calls []string, options Options) ([][]byte, error) {
	name := fmt.Sprint("libcudart.so.", major)
	// The patterns are valid.
	common, _ := fs.Glob(rt.CUDA, "cuda/runtime/*.c")
	own, _ := fs.Glob(rt.CUDA, "cuda/runtime/shared/*.c")
	args := []string{fmt.Sprint("-DSHARED_FOR_CUDA=", major), "-isystem", RuntimeDir + "cuda/include", "-Wl,--version-script=versions", "-pthread", "-ldl"}
	for _, source := range slices.Concat(common, own) {
		args = append(args, RuntimeDir+source)
	}
	library, err := sharedLibrary(ctx, name, mesh.Files{"versions": []byte(name + " { global: cuda*; __cuda*; };\n")}, args, options)
	if err != nil {
		return nil, err
	}
	file, err := elf.NewFile(bytes.NewReader(library))
	if err != nil {
		return nil, err
	}
	symbols, err := file.DynamicSymbols()
	if err != nil {
		return nil, err
	}
	stubs := map[string]bool{}
	for _, call := range slices.Concat(calls, driverEntries) {
		stubs[call] = true
	}
	for _, s := range symbols {
		delete(stubs, s.Name)
	}
	source := []byte(stubsPrologue)
	for _, call := range slices.Sorted(maps.Keys(stubs)) {
		source = fmt.Appendf(source, "void %s(void) { lacks(%[1]q); }\n", call)
	}
	standIn, err := sharedLibrary(ctx, driverName, mesh.Files{"stubs.c": source}, []string{"stubs.c"}, options)
	return [][]byte{library, standIn}, err
}

// sharedLibrary builds one from the files and the runtime's, unless the user's cache has it.
func sharedLibrary(ctx context.Context, name string, files mesh.Files, args []string, options Options) ([]byte, error) {
	compilers, err := candidates()
	if err != nil {
		return nil, err
	}
	// A signal handler uses the threads' variables, and must not allocate them.
	args = slices.Concat([]string{"-shared", "-fPIC", "-O1", "-w", "-std=gnu17", "-fno-strict-aliasing", "-ftls-model=initial-exec", "-Wl,-soname," + name}, args)
	cache := cachePath("cuda-shared", compilers[0], append([]string{cudaDigest(), fmt.Sprintf("%q", files)}, args...))
	if library := readWithDigest(cache); library != nil {
		return library, nil
	}
	root, err := newWorkspace(files, cudaRuntime(), ".")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(root) }()
	library, messages, err := driver{compiler: compilers[0], root: root, dir: root, options: options}.build(ctx, "", name, args)
	switch {
	case err != nil:
		return nil, err
	case library == nil:
		return nil, cannotLink(messages)
	}
	writeWithDigest(cache, library)
	return library, nil
}

// Lacks is the finding for a call of CUDA's that an executable makes, and we do not have.
func Lacks(name string) *event.Finding {
	if f := leftOut(name, event.Place{}); f != nil {
		return f
	}
	return lacksName(name, event.Place{}).WithHint("do without it, or put it under an #ifdef; docs/cuda.md lists what there is")
}
