package run

import (
	"os"
	"testing"

	"meshplayground/internal/mesh"
)

// Otherwise --watch would run such a program for ever.
func TestWhatAHostWritesIsNoChange(t *testing.T) {
	t.Chdir(t.TempDir())
	readAfter := func(name, text string) Source {
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		return ReadSource(".", CommandLimits.BuildLimits)
	}
	readAfter("main.cu", "int main() {}")
	readAfter("in.txt", "")
	last := readAfter("cuda.toml", `stdin = "in.txt"`)
	for name, matters := range map[string]bool{"out.pgm": false, "new.cuh": true, "in.txt": true} {
		next := readAfter(name, "1")
		if last.Same(next, func(string) bool { return false }) == matters {
			t.Errorf("%s should count as a change: %v", name, matters)
		}
		last = next
	}
}

func TestAnEditorsBackupIsNoChange(t *testing.T) {
	for name, want := range map[string]bool{"p/#p.c#": true, "p/p.c~": true, "p/p.h": false, "p/notes#": false} {
		after := Source{Reading: mesh.Reading{Files: mesh.Files{name: []byte("text")}}}
		if got := (Source{}).Same(after, func(string) bool { return false }); got != want {
			t.Errorf("with %s added, the same: %v", name, got)
		}
	}
}
