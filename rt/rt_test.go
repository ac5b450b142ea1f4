package rt_test

import (
	"io/fs"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"meshplayground/internal/clang"
	"meshplayground/internal/mesh"
	"meshplayground/rt"
	"meshplayground/rt/apidoc"
)

const allHeaders = "#include <assert.h>\n#include <complex.h>\n#include <ctype.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include \"mesh/rt.h\"\n"

// frontEnd runs clang on source. Unlike a real build, it does not hide the headers' warnings.
func frontEnd(t *testing.T, source string, flags ...string) string {
	t.Helper()
	compiler, err := clang.Find(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), compiler.Path, append(flags,
		"--target=nvptx64-nvidia-cuda", "-march=sm_75", "-Xclang", "-target-feature", "-Xclang", "+ptx63",
		"-ffreestanding", "-nostdlibinc", "-Iinclude", "-Ilibc", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Werror",
		"-xc", "-")...)
	cmd.Stdin = strings.NewReader(source)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s%v\n%s", source, err, out)
	}
	return string(out)
}

func compile(t *testing.T, source string, level clang.Level) string {
	t.Helper()
	programs := []*mesh.Program{{Name: "p", Dir: ".", Main: "p.c"}}
	results, err := clang.Compile(t.Context(), mesh.Files{"p.c": []byte(source)}, programs, clang.Options{Level: level})
	if err != nil {
		t.Fatal(err)
	}
	for _, finding := range results[0].Findings {
		t.Fatal(finding)
	}
	return string(results[0].PTX)
}

func TestEachHeaderStandsAlone(t *testing.T) {
	err := fs.WalkDir(rt.Files, ".", func(path string, entry fs.DirEntry, err error) error {
		if folder, name, _ := strings.Cut(path, "/"); err == nil && !entry.IsDir() && folder != "src" {
			frontEnd(t, strings.Repeat("#include <"+name+">\n", 2), "-fsyntax-only")
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// publicFunctions asks the preprocessor, so that it finds those that macros define too.
func publicFunctions(t *testing.T) []string {
	var names []string
	function := regexp.MustCompile(`\bstatic (?:inline )?(?:__attribute__\(\([^;{]*?\)\) )+[\w\s*]*?(\w+)\(`)
	for _, match := range function.FindAllStringSubmatch(frontEnd(t, allHeaders, "-E", "-P"), -1) {
		// The compiler's own routines start with underscores.
		if !strings.HasPrefix(match[1], "mesh_impl_") && !strings.HasPrefix(match[1], "__") {
			names = append(names, match[1])
		}
	}
	for _, name := range []string{"mesh_ctx_block_scan_f32_op", "mesh_rt_trap", "mesh_view_ptr", "printf"} {
		if !slices.Contains(names, name) {
			t.Fatalf("the search for functions misses %s", name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func TestEveryFunctionSaysWhoCallsIt(t *testing.T) {
	sections, err := apidoc.Read(rt.Files)
	if err != nil {
		t.Fatal(err)
	}
	documented := map[string]bool{}
	for _, section := range sections {
		for _, entry := range section.Entries {
			for _, symbol := range entry.Symbols {
				documented[symbol.Name] = len(entry.Notes) > 0 && entry.Notes[0].Label == "Callers"
			}
		}
	}
	for _, name := range publicFunctions(t) {
		if !documented[name] {
			t.Errorf("%s has no comment with a line of Callers", name)
		}
	}
}

// Taking a function's address makes clang generate its code, whether or not any program calls it.
func TestEveryFunctionCompiles(t *testing.T) {
	names := publicFunctions(t)
	source := allHeaders + "void *functions[] = {" + strings.Join(names, ", ") + "};\n"
	for _, level := range []clang.Level{clang.Optimised, clang.Unoptimised} {
		if ptx := compile(t, source, level); strings.Contains(ptx, ".extern .func") {
			t.Errorf("at level %d, the module needs a function from elsewhere: %s", level, regexp.MustCompile(`\.extern \.func.*`).FindString(ptx))
		}
	}
}

const marked = `#include <assert.h>
#include "mesh/rt.h"
MESH_RT_INLINE void helper(const mesh_ctx *c, uint32_t arg) { mesh_ctx_set_u32(c, arg, 1); }
static void fill(mesh_view rec, void *user) {}
static void init(const mesh_ctx *c) {}
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    if (op == 3) helper(c, arg);
    if (op == 4) mesh_ctx_set_u32(c, arg, 1);
    if (op == 5) mesh_ctx_push_with(c, arg, fill, 0);
    if (op == 6) mesh_rt_trap();
    assert(op != 7);
    mesh_ctx_block_barrier(c);
    return 0;
}
MESH_PROGRAM(init, task);
`

// The simulator finds these instructions by their text, and reports the lines that they carry.
func TestMarkedInstructionsCarryTheUsersLines(t *testing.T) {
	want := map[string][]string{
		"// mesh:fault":     {"3", "8", "9"},
		"// mesh:statistic": {"15", "9"},
		"\ttrap;":           {"10", "11"},
		"barrier.sync 0;":   {"12"},
		"barrier.sync 15;":  {"15"},
	}
	for _, level := range []clang.Level{clang.Optimised, clang.Unoptimised} {
		ptx := compile(t, marked, level)
		for _, declaration := range []string{".visible .entry mesh_main(", ".visible .global .align 4 .u32 MESH_RT_ABI = 106;"} {
			if !strings.Contains(ptx, declaration) {
				t.Errorf("at level %d, the PTX lacks %s", level, declaration)
			}
		}
		for mark, lines := range want {
			if got := linesOf(ptx, mark); !slices.Equal(got, lines) {
				t.Errorf("at level %d, %q is at lines %v, want %v", level, mark, got, lines)
			}
		}
	}
}

func linesOf(ptx, mark string) []string {
	var lines []string
	current := ""
	for text := range strings.Lines(ptx) {
		if fields := strings.Fields(text); len(fields) > 2 && fields[0] == ".loc" {
			current = fields[2]
		} else if strings.Contains(text, mark) {
			lines = append(lines, current)
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}
