package run

import (
	"cmp"
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
)

var (
	withNvcc   = flag.Bool("nvcc", false, "also test executables from NVIDIA's compiler")
	keptBuilds = flag.String("nvcc-builds", "", "a folder in which to keep what nvcc builds, for the next time")
)

func needNvcc(t *testing.T) {
	if !*withNvcc {
		t.Skip("make test-toolchains and make test-libraries run this, with -nvcc")
	}
}

// nvcc runs the one that PLAYGROUND_NVCC names, in a folder.
func nvcc(t *testing.T, dir string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), cmp.Or(os.Getenv("PLAYGROUND_NVCC"), "nvcc"), args...)
	cmd.Dir = dir
	if said, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s\nset PLAYGROUND_NVCC to what scripts/nvidia nvcc prints; it needs g++", err, said)
	}
}

func write(t *testing.T, dir string, files mesh.Files) {
	t.Helper()
	for name, data := range files {
		path := filepath.Join(dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func executable(dir, name string, args ...string) setup {
	return setup{Request: Request{Prebuilt: filepath.Join(dir, name), Dir: dir, Settings: mesh.Settings{Args: args}, Limits: CommandLimits}}
}

// byNvcc has nvcc build a request's program, and returns the request for that executable.
func byNvcc(t *testing.T, req setup) setup {
	_, program, findings := mesh.Load(req.Files, req.Name, req.Settings, req.Limits.Sources())
	if program == nil {
		t.Fatal(findings)
	}
	args := append([]string{"-cudart", "shared", "-lineinfo", "-g", "-std=c++17", fmt.Sprint("-arch=compute_", program.Arch), "-I.", "-o", "main"}, program.Sources...)
	for _, define := range program.Defines {
		args = append(args, "-D"+define)
	}
	for _, dir := range program.IncludeDirs {
		args = append(args, "-I"+dir)
	}
	if strings.Contains(t.Name(), "cutlass") {
		args = append(args, "--expt-relaxed-constexpr", "-I"+os.Getenv("PLAYGROUND_CUTLASS"))
	}
	key := sha256.Sum256(fmt.Append(nil, os.Getenv("PLAYGROUND_NVCC"), args, req.Files))
	dir := filepath.Join(cmp.Or(*keptBuilds, t.TempDir()), fmt.Sprintf("%s-%x", req.Name, key[:6]))
	built := executable(dir, "main", program.Args...)
	if _, err := os.Stat(built.Prebuilt); err != nil {
		write(t, dir, program.Files)
		nvcc(t, dir, args...)
	}
	built.Input = program.Files[program.Stdin]
	return built
}

// needOurBuild are the bugs that only the checks in our own build of the sources find. docs/cuda.md lists their kinds.
var needOurBuild = []string{"lane-mask-shift-32", "offsets-one-short"}

// TestNvcc judges the CUDA corpus and testdata/nvcc as TestCUDA does, but as nvcc builds them. It takes minutes.
func TestNvcc(t *testing.T) {
	needNvcc(t)
	for _, root := range []string{"cuda/corpus", "nvcc"} {
		root = filepath.Join(repository, "testdata", root)
		archives, err := fs.Glob(os.DirFS(root), "*/*.txtar")
		if len(archives) == 0 {
			t.Fatal("no programs", err)
		}
		for _, archive := range archives {
			name := strings.TrimSuffix(archive, ".txtar")
			t.Run(name, func(t *testing.T) {
				if slices.Contains(needOurBuild, filepath.Base(name)) {
					t.Skip("only our own build has the check for this")
				}
				t.Parallel()
				judgeBuilt(t, filepath.Join(root, archive), byNvcc)
				if filepath.Dir(name) == "libraries" {
					// Whatever a check finds in a library, its answers must be right.
					wantOK(t, summarise(t, byNvcc(t, read(t, filepath.Join(root, archive)))), nil, nil)
				}
			})
		}
	}
}

// withSample returns a folder that holds sample.cu.
func withSample(t *testing.T) string {
	needNvcc(t)
	text, err := os.ReadFile(filepath.Join(repository, "testdata/nvcc/sample.cu"))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	write(t, dir, mesh.Files{"sample.cu": text})
	return dir
}

// wantFinding holds a run to its status, and to one finding of a kind that has a place, unless that is empty, and says some things.
func wantFinding(t *testing.T, req setup, status event.Status, kind event.Kind, at string, says ...string) {
	t.Helper()
	got := summarise(t, req)
	if got.Status != status || !slices.ContainsFunc(got.Findings, func(f *event.Finding) bool {
		return f.Kind == kind && (at == "" || isAt(f, []string{at})) && saysAll(f, says)
	}) {
		t.Errorf("want exit %d and %s at %q saying %q, got %s", status, kind, at, says, describe(got))
	}
}

func wantSample(t *testing.T, dir, name string) {
	t.Helper()
	wantOK(t, summarise(t, executable(dir, name, "add")), nil, []string{"198"})
	wantFinding(t, checked(executable(dir, name, "race"), 1), event.Failed, event.Race, "sample.cu:7", "`add`")
	wantFinding(t, executable(dir, name, "graph"), event.Invalid, event.Unsupported, "", "graphs", "cudaGraphCreate")
}

// nvidiasLibraries is the folder of the toolkit's own runtime.
func nvidiasLibraries(t *testing.T) string {
	compiler, _ := exec.LookPath(cmp.Or(os.Getenv("PLAYGROUND_NVCC"), "nvcc"))
	compiler, _ = filepath.EvalSymlinks(compiler)
	for _, pattern := range []string{"../targets/*/lib/libcudart.so", "../lib*/libcudart.so", "../lib/*/libcudart.so"} {
		if found, _ := filepath.Glob(filepath.Join(filepath.Dir(compiler), pattern)); found != nil {
			return filepath.Dir(found[0])
		}
	}
	t.Fatalf("there is no libcudart.so beside %s", compiler)
	return ""
}

// TestExecutable is the quick one: it compiles once, with nvcc's own architecture and compression.
func TestExecutable(t *testing.T) {
	dir := withSample(t)
	nvcc(t, dir, "-lineinfo", "-g", "-c", "sample.cu")
	link := func(name string, args ...string) {
		nvcc(t, dir, append(args, "--no-device-link", "sample.o", "-o", name)...)
	}
	// With this RPATH, the loader would take NVIDIA's runtime before any that LD_LIBRARY_PATH names.
	link("shared", "-cudart", "shared", "-Xlinker", "--disable-new-dtags,-rpath,"+nvidiasLibraries(t))
	link("static")

	wantSample(t, dir, "shared")
	wantFinding(t, executable(dir, "shared", "graph"), event.Invalid, event.Unsupported, "sample.cu:21")
	wantFinding(t, executable(dir, "static", "add"), event.Invalid, event.Unsupported, "", "statically", "-cudart shared")

	wantOK(t, summarise(t, checked(executable(dir, "shared", "skip"), 1)), []string{"launched no kernel"}, nil)
	wantOK(t, summarise(t, executable(dir, "shared", "start", "echo plain")), nil, []string{"plain"})
	for _, child := range []string{"./shared race", "./static race"} {
		wantFinding(t, executable(dir, "shared", "start", child), event.Invalid, event.Unsupported, "", "a process that the program has started")
	}
}

// TestExecutableBuilds tries the other ways to build one.
func TestExecutableBuilds(t *testing.T) {
	dir := withSample(t)
	build := func(t *testing.T, name string, args ...string) {
		nvcc(t, dir, append([]string{"-cudart", "shared", "-lineinfo", "sample.cu", "-o", name}, args...)...)
	}
	refused := func(t *testing.T, name string, says ...string) {
		wantFinding(t, executable(dir, name, "add"), event.Invalid, event.Unsupported, "", says...)
	}
	t.Run("in a library", func(t *testing.T) {
		write(t, dir, mesh.Files{
			"linked.c": []byte("int sample(char *);\nint main(int count, char **words) { return sample(words[1]); }\n"),
			"opens.c": []byte("#include <dlfcn.h>\nint cudaFree(void *);\nint main(int count, char **words) {\n" +
				"return cudaFree(0) || ((int (*)(char *))dlsym(dlopen(\"./libsample.so\", RTLD_LAZY), \"sample\"))(words[1]); }\n"),
		})
		build(t, "libsample.so", "-g", "-shared", "-Xcompiler", "-fPIC", "-Xfatbin", "-compress-all")
		nvcc(t, dir, "--no-device-link", "-cudart", "shared", "linked.c", "-L.", "-lsample", "-Xlinker", "-rpath,"+dir, "-o", "linked")
		nvcc(t, dir, "--no-device-link", "-cudart", "shared", "opens.c", "-o", "opens")
		wantSample(t, dir, "linked")
		wantSample(t, dir, "opens")

		nvcc(t, dir, "sample.cu", "-shared", "-Xcompiler", "-fPIC", "-Xlinker", "-Bsymbolic", "-o", "libsample.so")
		refused(t, "linked", "libsample.so", "-cudart shared")
		refused(t, "opens", "-cudart shared")
	})
	t.Run("with LZ4, and without the host's lines", func(t *testing.T) {
		build(t, "fast", "--compress-mode=speed", "-arch=sm_86")
		wantSample(t, dir, "fast")
		wantFinding(t, checked(executable(dir, "fast", "race"), 1), event.Failed, event.Usage, "", "add -g")
	})
	t.Run("for a debugger", func(t *testing.T) {
		build(t, "debug", "-g", "-G")
		wantSample(t, dir, "debug")
	})
	t.Run("without PTX", func(t *testing.T) {
		build(t, "machine", "-gencode", "arch=compute_80,code=sm_80")
		refused(t, "machine", "no PTX", "code=compute_80")
		build(t, "machine", "-gencode", "arch=compute_80,code=sm_80", "-gencode", "arch=compute_80,code=compute_80")
		wantOK(t, summarise(t, executable(dir, "machine", "add")), nil, []string{"198"})
	})
	t.Run("for a newer GPU", func(t *testing.T) {
		build(t, "newer", "-arch=compute_100")
		refused(t, "newer", "compute_100", "code=compute_80")
	})
	t.Run("linked across sources", func(t *testing.T) {
		build(t, "linked-device", "-rdc=true")
		refused(t, "linked-device", "without -rdc=true")
	})
	t.Run("with cuBLAS", func(t *testing.T) {
		write(t, dir, mesh.Files{"empty.c": []byte("int empty;\n")})
		nvcc(t, dir, "--no-device-link", "-cudart", "none", "-shared", "-Xlinker", "-soname,libcublas.so.13", "-o", "libcublas.so", "empty.c")
		build(t, "blas", "-L.", "-Xlinker", "--no-as-needed", "-lcublas")
		refused(t, "blas", "libcublas.so.13")
	})
}
