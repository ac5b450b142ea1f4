package mesh

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

const kernel, withMain = "__global__ void k() {}\n", "int main(int argc, char **argv) {}\n"

func filesOf(namesAndTexts ...string) Files {
	files := Files{}
	for i := 0; i < len(namesAndTexts); i += 2 {
		files[namesAndTexts[i]] = []byte(namesAndTexts[i+1])
	}
	return files
}

func TestLoadCUDA(t *testing.T) {
	for _, c := range []struct {
		name  string
		files Files
		want  string
	}{
		{"linked", filesOf("a.cu", kernel, "lib/b.cc", "", "c.c", "", "main.cpp", withMain, "old.ptx", ""), "[a.cu c.c lib/b.cc main.cpp] [] main.cpp"},
		{"included", filesOf("a.cu", kernel, "main.cu", "#include \"a.cu\"\n"+withMain), "[main.cu] [] main.cu"},
		{"main in a header", filesOf("a.h", withMain, "b.cu", `#include "a.h"`), "[b.cu] [] b.cu"},
		{"no real main", filesOf("a.cu", "// int main() {}\nauto s = R\"(\nint main() {})\";\nint main();", "b.cu", withMain), "[a.cu b.cu] [] b.cu"},
		{"conditional main", filesOf("a.cu", "#ifdef TEST\n"+withMain+"#endif", "b.cu", withMain), "[a.cu b.cu] [] b.cu"},
		{"CMake's probe", filesOf("a.cu", withMain, "build/CMakeFiles/id.cu", withMain), "[a.cu] [] a.cu"},
		{"script", filesOf("a.cu", kernel, "a.ptx", "", "b.ptx", "", "c.cpp", "", "host.star", ""), "[a.cu] [b.ptx] host.star"},
		{"only PTX", filesOf("b.ptx", ".entry k", "host.star", ""), "[] [b.ptx] host.star"},
		{"a mesh's PTX", filesOf("b.ptx", ".entry mesh_main", "host.star", ""), "mesh"},
		{"a mesh and its original", filesOf("a.c", "MESH_PROGRAM(i, t);", "a.cu", withMain), "mesh"},
		{"two mains", filesOf("a.cu", withMain, "b.cu", "\n"+withMain), "b.cu:2: both a.cu and b.cu have a main"},
		{"named as C", filesOf("main.c", "\n"+kernel+withMain, "program.toml", ""), "main.c:2: this is CUDA"},
		{"misnamed script", filesOf("a.cu", kernel, "hosts.star", ""), "hosts.star:0: this script would not run"},
		{"unknown key", filesOf("a.cu", withMain, "cuda.toml", "\ndefine = []"), `cuda.toml:2: unknown key "define"; did you mean "defines"?`},
		{"unknown arch", filesOf("a.cu", withMain, "cuda.toml", `arch = "sm_52"`), `cuda.toml:1: arch: "sm_52" is not one of sm_75,`},
		{"a flag as a macro", filesOf("a.cu", withMain, "cuda.toml", `defines = ["-DN"]`), "cuda.toml:1: defines: the macro"},
		{"words in one text", filesOf("a.cu", withMain, "cuda.toml", `args = "a b"`), "cuda.toml:1: args: wants a list"},
		{"no input", filesOf("a.cu", withMain, "cuda.toml", `stdin = "in"`), `cuda.toml:1: stdin: the program has no file "in"`},
	} {
		m, program, findings := Load(c.files, "p", Settings{}, Limits{})
		got := "mesh"
		if program != nil {
			got = fmt.Sprint(program.Sources, program.PTX, " ", program.Main+program.Script)
		} else if m == nil {
			got = fmt.Sprintf("%s:%d: %s", findings[0].File, findings[0].Line, findings[0].Message)
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestFlagsGoOnTopOfTheSettingsFile(t *testing.T) {
	files := filesOf("a.cu", withMain, "in.txt", "", "CUDA.toml",
		"\ufeffarch = \"sm_86\"\r\ndefines = [\"N=1\"]\r\ninclude = ['..\\common', \"first.h\"]\r\nargs = [\"a b\", 3]\r\nstdin = \"in.txt\"")
	for _, c := range []struct{ given, want Settings }{
		{Settings{}, Settings{86, []string{"N=1"}, []string{"<up>/common"}, []string{"first.h"}, []string{"a b", "3"}}},
		{
			Settings{Arch: 90, Defines: []string{"N=2"}, IncludeDirs: []string{"x"}, Args: []string{"c"}},
			Settings{90, []string{"N=1", "N=2"}, []string{"x", "<up>/common"}, []string{"first.h"}, []string{"c"}},
		},
	} {
		_, program, findings := Load(files, "p", c.given, Limits{})
		if program == nil || !reflect.DeepEqual(program.Settings, c.want) || program.Stdin != "in.txt" {
			t.Errorf("got %+v and %v, want %+v", program, findings, c.want)
		}
	}
}

func TestGather(t *testing.T) {
	top := t.TempDir()
	for name, data := range filesOf(
		"ch1/a.cu", "#include \"../common/book.h\"\n#include <lib.h>\n#include <vector>\n"+withMain, "ch1/other.cu", withMain, "ch1/vector", "",
		"common/book.h", `#include "inner.h"`, "common/inner.h", "", "common/unused.h", "",
		".deps/lib.h", "", "toolkit/lib.h", "", "toolkit/crt/host_defines.h", "", "first.h", "",
	) {
		name = filepath.Join(top, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, data, 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(top)
	reading, err := ReadAll("ch1/a.cu", Limits{})
	if got := reading.Files.Names(); err != nil || len(got) != 1 || reading.Dir != top {
		t.Fatalf("got %v in %s, and %v", got, reading.Dir, err)
	}
	given := Settings{IncludeDirs: []string{"toolkit", ".deps"}, Includes: []string{"first.h"}}
	files, settings, err := Gather(reading.Files, reading.Root, given, Limits{})
	got := fmt.Sprint(files.Names(), settings.IncludeDirs, settings.Includes, err)
	if want := "[<up>/.deps/lib.h <up>/common/book.h <up>/common/inner.h <up>/first.h a.cu] [<up>/.deps] [<up>/first.h] <nil>"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}

	// An archive or a link reaches nothing but what is below the folders that were named.
	t.Chdir("ch1")
	strangers := filesOf("s.cu", "#include \"inner.h\"\n#include \"../first.h\"\n#include \"other.cu\"\n#include \"../.deps/lib.h\"\n")
	files, _, err = Gather(strangers, "", Settings{IncludeDirs: []string{"../common"}}, Limits{})
	if got, want := fmt.Sprint(files.Names(), err), "[<up>/common/inner.h s.cu] <nil>"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestGatherFollowsAMacroForAHeader(t *testing.T) {
	top := t.TempDir()
	for _, name := range []string{"a.h", "b.h", "unused.h"} {
		if err := os.WriteFile(filepath.Join(top, name), nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	source := filesOf("main.cu", "#define A \"a.h\"\n#include A\n#include B\n"+withMain)
	files, _, err := Gather(source, top, Settings{Defines: []string{`B="b.h"`}}, Limits{})
	if got, want := fmt.Sprint(files.Names(), err), "[a.h b.h main.cu] <nil>"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRespelled(t *testing.T) {
	for source, want := range map[string]string{
		"k << <a, b >> > (x);":                "k <<< a, b >>>  (x);",
		"k<T> < < <n >> 1, f(2) > > >\n(x);":  "k<T> <<<  n >> 1, f(2) >>>  \n(x);",
		`#include "..\common\a.h" // \n`:      `#include "../common/a.h" // \n`,
		`puts("k << <1, 1 >> >()");`:          "",
		"operator<< <A<B<int> > >(out, a);":   "",
		"A<B<C<int> > >(); // k << <1 >> >()": "",

		"k<<<{1, 2}, f(1, {2})>>>({3});":                                               "k<<<dim3{1, 2}, f(1, {2})>>>({3});",
		`asm("mov %0, %laneid; mov %1, %%clock;" : "=r"(a)); puts("%laneid" ? 1 : 0);`: `asm("mov %0, %%laneid; mov %1, %%clock;" : "=r"(a)); puts("%laneid" ? 1 : 0);`,
		`asm("mov r, %laneid;");`:                                                      "",
		"extern __shared__ float a[N][2];":                                             "       __shared__ float a[N][2];",
		"extern __shared__ float a[ ][2]; extern __shared__ int b[], c[];":             "",
		"__device__ __shared__ int a;":                                                 "           __shared__ int a;",
		"#pragma unroll 2 // x\r\nif (a)":                                              "                 // x\r\nif (a)",
		"#pragma unroll\n// if\nfor (;;);\n#pragma unroll\nEACH(i) {}":                 "",
		"#include <a.h>\n\nmain() {}":                                                  "#include <a.h>\n\nint main() {}",

		"*(float4 *)&t[y][x] = *(const float4*)(&g[i]);":           "*(float4 *)+&t[y][x] = *(const float4*)+(&g[i]);",
		"half t[8]; x = ((T *)t)[i] + *(int *)(t + 2);":            "half t[8]; x = ((T *)+t)[i] + *(int *)+(t + 2);",
		"#define V(p) \\\r\n reinterpret_cast<int2*>(p)\n(int *)p": "#define V(p) \\\r\n reinterpret_cast<int2*>(+p)\n(int *)p",
		"reinterpret_cast<int2 &>(t[f(')')]).x":                    "(*reinterpret_cast<int2 *>(+&(t[f(')')]))).x",
		"1/(long &)t[i]":                                           "1/ *(long *)+&t[i]",
		"f((void **)&p, (char *)&x, (float *)malloc(4), sizeof(int *) & n, (a * b) & c, reinterpret_cast<int &>(x));": "",
		"void f(int *), g(int &); struct S { void f(int *) &; };":                                                     "",

		"void f();\nint\nmain() {}": "",
	} {
		got := filesOf("a.cu", source).Respelled()["a.cu"]
		if string(got) != cmp.Or(want, source) {
			t.Errorf("%q becomes %q", source, got)
		}
	}
}
