package rt_test

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"meshplayground/internal/clang"
)

// kit is the native runtime, compiled one way.
type kit struct {
	command, objects []string
}

func newKit(t *testing.T, command ...string) kit {
	t.Helper()
	if command[0] == "clang" {
		compiler, err := clang.Find(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		command[0] = compiler.Path
	}
	root, _ := filepath.Abs(".")
	k := kit{command: append(command, "-I"+root+"/include", "-pthread", "-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Werror")}
	sources, _ := filepath.Glob(root + "/src/*.c")
	dir := t.TempDir()
	k.compile(t, dir, append(sources, "-c", "-Wpedantic")...)
	k.objects, _ = filepath.Glob(dir + "/*.o")
	return k
}

func (k kit) compile(t *testing.T, dir string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), k.command[0], slices.Concat(k.command[1:], args)...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

// build links the files of testdata/native whose names start with name.
func (k kit) build(t *testing.T, name string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), name)
	sources, _ := filepath.Glob("testdata/native/" + name + "*.c")
	k.compile(t, ".", slices.Concat(sources, k.objects, []string{"-o", program})...)
	return program
}

// execute runs a program at fixed addresses where that is allowed. Older sanitizers need it on newer kernels.
func execute(t *testing.T, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	if exec.CommandContext(ctx, "setarch", "-R", "true").Run() == nil {
		program, args = "setarch", append([]string{"-R", program}, args...)
	}
	out, err := exec.CommandContext(ctx, program, args...).CombinedOutput()
	return string(out), err
}

func TestNativeBuilds(t *testing.T) {
	messages := map[string]string{
		"trap":         "slot 0, node 0, thread 33: the program trapped",
		"barrier":      "only some have reached a barrier",
		"two-shuffles": "only some have reached a barrier, shuffle",
		"slot":         "there is no slot 32",
		"inbox":        "512 bytes at 4000, is outside its view",
		"outside":      "called outside a kernel",
		"checks": `mistakes.c:46: 1 + 1 == 3 is false
testdata/native/mistakes.c:47: 1ull << 32 is 4294967296 (0x100000000), want 0 (0x0)
testdata/native/mistakes.c:48: -2 is -2, want 2
testdata/native/mistakes.c:49: "a" is "a", want NULL
testdata/native/mistakes.c:50: -0.0f is -0 (0x80000000), want 0 (0x00000000)
5 of 6 checks failed`,
	}
	races := map[string]string{"shuffle-as-barrier": "data race", "relaxed-flag": "data race"}
	overflows := map[string]string{"past-shared": "AddressSanitizer: heap-buffer-overflow"}
	for _, c := range []struct {
		command, programs string
		mistakes          map[string]string
	}{
		{"cc -std=gnu17 -O2 -march=native", "host lanes names spin", messages},
		{"cc -std=c11 -DMESH_SIM_PORTABLE", "host", nil},
		{"cc -Og -fsanitize=thread", "host lanes", races},
		{"clang -std=c11 -O1 -march=native", "lanes names", nil},
		{"clang -fsanitize=thread", "host lanes", races},
		{"clang -fsanitize=address,undefined -fno-sanitize-recover=all", "host lanes", overflows},
	} {
		t.Run(c.command, func(t *testing.T) {
			t.Parallel()
			k := newKit(t, strings.Fields(c.command)...)
			for _, name := range strings.Fields(c.programs) {
				if out, err := execute(t, k.build(t, name)); err != nil {
					t.Errorf("%s: %v\n%s", name, err, out)
				}
			}
			if c.mistakes == nil {
				return
			}
			program := k.build(t, "mistakes")
			for mistake, want := range c.mistakes {
				if out, err := execute(t, program, mistake); err == nil || !strings.Contains(out, want) {
					t.Errorf("%s: want a failure that says %q, got %v\n%s", mistake, want, err, out)
				}
			}
		})
	}
}
