// Package standin builds a stand-in for NVIDIA's libcuda.so.1, with which tests reach the GPU back end
// on a machine that has no GPU. It is for tests only: the product never imports it.
//
// The library has the driver's names and signatures. In place of a module's PTX it runs a native build
// of the same program, on the threads of rt/src, so it proves nothing about a GPU's results or speed.
// It is as strict as the driver's documentation, and ends its process at a call that would wait for a
// running kernel. With AddSimulator it also runs the kernels of CUDA programs, on our simulator. It needs Linux.
package standin

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"meshplayground/internal/clang"
	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/rt"
)

//go:embed testdata/driver testdata/runner
var sources embed.FS

// The files beside the library, which testdata/driver knows too.
const (
	settingsName = "settings"
	logName      = "violations"
	// A confined process cannot write the log. It reads this file instead, which sets its time of access.
	markerName = "violated"
)

// Install makes dir a folder with the library, which shows one GPU and knows no program yet.
func Install(dir string) error {
	library, err := build()
	if err != nil {
		return err
	}
	marker := filepath.Join(dir, markerName)
	return errors.Join(
		os.MkdirAll(dir, 0o755),
		replace(filepath.Join(dir, "libcuda.so.1"), library),
		replace(filepath.Join(dir, logName), nil),
		replace(marker, []byte{0}),
		os.Chtimes(marker, time.Unix(0, 0), time.Unix(1, 0)),
		Configure(dir))
}

var build = sync.OnceValues(func() ([]byte, error) {
	compiler, err := clang.Find(context.Background())
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "standin-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := errors.Join(os.CopyFS(dir, rt.Files), os.CopyFS(dir, sources)); err != nil {
		return nil, err
	}
	own, _ := fs.Glob(sources, "testdata/driver/*.c")
	cmd := exec.Command(compiler.Path, append(own, "src/sim_launch.c", "src/sim_meet.c", "src/sim_memory.c", "src/sim_slice.c",
		"-O1", "-Wall", "-Wextra", "-Werror", "-Iinclude", "-Isrc", "-shared", "-fPIC", "-ftls-model=initial-exec", "-pthread",
		"-Wl,-soname,libcuda.so.1", "-ldl", "-Wl,--no-as-needed", "-lm", "-o", "library")...)
	cmd.Dir = dir
	if messages, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building the stand-in: %w\n%s", err, messages)
	}
	return os.ReadFile(filepath.Join(dir, "library"))
})

// Add builds the programs of a mesh for this machine, so that the library in dir can run their PTX.
func Add(dir string, files mesh.Files, name string) error {
	m, findings := mesh.Parse(files, name, mesh.Limits{Bytes: 1 << 30, Files: 1 << 20})
	if m == nil {
		return findings[0]
	}
	runner, _ := fs.Sub(sources, "testdata/runner")
	built, err := clang.CompileNative(context.Background(), m.Files, m.Images(), clang.Options{}, runner)
	if err != nil {
		return err
	}
	// A server asks for the inlined calls too, which some clangs add as comments.
	annotated, err := clang.Compile(context.Background(), m.Files, m.Images(), clang.Options{Callers: true})
	if err != nil {
		return err
	}
	for i, result := range built.Results {
		for _, finding := range result.Findings {
			if finding.Severity == event.Error {
				return finding
			}
		}
		for _, ptx := range [][]byte{result.PTX, annotated[i].PTX} {
			hash := fnv.New64a()
			_, _ = hash.Write(ptx)
			if err := replace(filepath.Join(dir, fmt.Sprintf("%016x.so", hash.Sum64())), built.Libraries[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// Configure replaces the library's settings, for processes that start from now on. Each is a line of the file "settings":
//
//	devices N            it shows N GPUs, before CUDA_VISIBLE_DEVICES chooses among them
//	attribute A N        device attribute number A is N, such as 16 for the multiprocessors
//	registers N          a kernel takes N registers a thread, unless it is capped (default 128)
//	ordinary N           the same for a kernel on the simulator (default 32)
//	local N              a kernel takes N bytes of stack
//	static N             a kernel takes N bytes of static shared memory
//	abi N                a module's MESH_RT_ABI is N
//	modules N            to have more than N loaded at once breaks a rule
//	fail SYMBOL CODE     that call fails with that code, and logs so under CUDA_LOG_FILE=stderr
//	reject TEXT          the compiler refuses each line of PTX that holds TEXT
//	open PATH            making a stream fails unless that file can be read
//	socket 1             making a stream fails unless a socket can be made
//	stall 1              no launch ever starts
//	vanish 1             each launch ends without having run
func Configure(dir string, settings ...string) error {
	return replace(filepath.Join(dir, settingsName), []byte(strings.Join(settings, "\n")+"\n"))
}

// Env has the variables that make a process, and those that it starts, use the library in dir.
func Env(dir string) []string {
	dir, _ = filepath.Abs(dir)
	return []string{"LD_LIBRARY_PATH=" + dir}
}

// Violations lists the rules of the driver that processes have broken. Each also ended its process, and so failed its run.
func Violations(dir string) []string {
	log, err := os.ReadFile(filepath.Join(dir, logName))
	var marker unix.Stat_t
	if err := errors.Join(err, unix.Stat(filepath.Join(dir, markerName), &marker)); err != nil {
		return []string{err.Error()}
	}
	violations := strings.FieldsFunc(string(log), func(r rune) bool { return r == '\n' })
	if marker.Atim.Sec != 0 {
		violations = append(violations, "a confined process broke a rule, which the finding of its run names")
	}
	return violations
}

// replace never lets a process that is running see half of a file.
func replace(path string, data []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".new-")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err := errors.Join(err, file.Chmod(0o644), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
