package wasmhost

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"meshplayground/internal/event"
	"meshplayground/ptx"
	"meshplayground/wasmhost/internal/emit"
	"meshplayground/wasmhost/internal/flow"
)

const header = ".version 9.1\n.target sm_90\n.address_size 64\n"

// addSeeds reuses the PTX of the other tests, each piece in a kernel that declares its registers.
func addSeeds(f *testing.F) {
	each := func(pattern string, add func(text string)) {
		paths, _ := filepath.Glob(pattern)
		if len(paths) == 0 {
			f.Fatalf("no file matches %s", pattern)
		}
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				f.Fatal(err)
			}
			add(string(data))
		}
	}
	each("internal/flow/testdata/*.txtar", func(text string) { f.Add(string(txtar.Parse([]byte(text)).Files[0].Data)) })
	each("internal/conformance/testdata/kernels/*.ptx", func(text string) {
		f.Add(header + strings.Replace(text, "// body", ".entry k(.param .u64 mailbox) { .reg .pred %p<9>; "+
			".reg .b16 %h<9>; .reg .b32 %r<9>, %lane, %thread; .reg .b64 %d<9>;", 1) + "}")
	})
	each("internal/conformance/testdata/statements.txt", func(text string) {
		for line := range strings.Lines(text) {
			if body, _, ok := strings.Cut(line, " => "); ok && !strings.Contains(body, "##") {
				f.Add(header + ".global .u32 g[4]; .shared .u32 s[4]; .entry k() { .reg .pred p, q; .reg .b16 h; " +
					".reg .b32 r, r2, u, i, f; .reg .b64 d, fd; .local .u32 l[4]; " + body + " }")
			}
		}
	})
}

// FuzzLower wants each kernel that parses to give a finding, or a sound cut and wasm that compiles.
func FuzzLower(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, src string) {
		module, err := ptx.Parse([]byte(src), "k.ptx")
		if err != nil {
			return
		}
		for _, kernel := range module.Funcs {
			if !kernel.Kernel || !kernel.Defined {
				continue
			}
			cut, err := flow.Build(module, Options{Kernel: kernel, DynamicSharedBytes: 512, RecursionBytes: 4096})
			if _, found := errors.AsType[*event.Finding](err); found {
				continue
			}
			check(t, err)
			check(t, cut.Check())
			load(t, emit.Lower(cut))
		}
	})
}
