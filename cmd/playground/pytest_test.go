package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"meshplayground/internal/clang"
)

// TestPytestRecipe runs the files of docs/script.md as they stand there, with the Python that PLAYGROUND_PYTHON names.
func TestPytestRecipe(t *testing.T) {
	python := os.Getenv("PLAYGROUND_PYTHON")
	if python == "" {
		t.Skip("make test-go sets PLAYGROUND_PYTHON to a Python with NumPy and pytest")
	}
	page, err := os.ReadFile("../../docs/script.md")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/python",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			cache, _ := os.UserCacheDir()
			env.Setenv("XDG_CACHE_HOME", cache)
			env.Setenv(clang.Variable, os.Getenv(clang.Variable))
			env.Setenv("PYTHON", python)
			// A block whose first line is a comment with a path is that file.
			for _, block := range regexp.MustCompile("(?s)```\\w+\n((?:#|//) ([\\w/]+\\.\\w+)\n.*?)```").FindAllSubmatch(page, -1) {
				name := filepath.Join(env.WorkDir, string(block[2]))
				if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
					return err
				}
				if err := os.WriteFile(name, block[1], 0o666); err != nil {
					return err
				}
			}
			return nil
		},
	})
}
