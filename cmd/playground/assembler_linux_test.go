//go:build ptxas

package main

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"meshplayground/internal/clang"
	"meshplayground/internal/clang/ptxas"
)

// TestAssembler needs NVIDIA's ptxas and nvdisasm, which make test-toolchains gives it.
func TestAssembler(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/assembler",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			for _, name := range []string{clang.Variable, ptxas.Variable, ptxas.DisassemblerVariable} {
				env.Setenv(name, os.Getenv(name))
			}
			cache, _ := os.UserCacheDir()
			env.Setenv("XDG_CACHE_HOME", cache)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "json": checkJSON, "serve": serve},
	})
}
