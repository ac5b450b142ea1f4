package examples

import (
	"os"
	"regexp"
	"runtime"
	"slices"
	"testing"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/run"
)

func TestEveryFolderIsOffered(t *testing.T) {
	entries, err := os.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if entry.IsDir() && !slices.ContainsFunc(catalogue, func(e Example) bool { return e.Name == entry.Name() }) {
			t.Errorf("%s is not in the catalogue", entry.Name())
		}
	}
}

// A newcomer's first run must be clean: something printed, something checked, and not even a note.
func TestExamplesPassUnderTheServersLimits(t *testing.T) {
	all, err := All()
	if err != nil {
		t.Fatal(err)
	}
	for _, example := range all {
		t.Run(example.Name, func(t *testing.T) {
			t.Parallel()
			files := mesh.Files{}
			for name, text := range example.Files {
				files[name] = []byte(text)
			}
			// A CUDA program checks itself, and says so by its exit status.
			hasMain, seeds := files["main.cu"] != nil, uint64(2)
			if hasMain {
				needLinux(t)
				seeds = 1
			}
			for seed := range seeds {
				printed, checked := false, hasMain
				request := run.Request{Files: files, Name: example.Name, Seed: seed, Limits: run.ServerLimits}
				status := run.Run(t.Context(), request, run.Env{}, func(e event.Event) {
					printed, checked = printed || e.Output != nil, checked || e.Expect != nil
					if e.Finding != nil {
						t.Errorf("seed %d: %v", seed, e.Finding)
					}
				})
				if status != event.Passed || !printed || !checked {
					t.Errorf("seed %d: status %d, printed %t, checked %t", seed, status, printed, checked)
				}
			}
		})
	}
}

func needLinux(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("a CUDA program's host needs Linux")
	}
}

func TestInvitedMistakesAreRaces(t *testing.T) {
	needLinux(t)
	invitation := regexp.MustCompile(`.*// Delete this line, and press Check\.`)
	for _, name := range []string{"cuda-reduction", "cuda-streams", "transformer"} {
		texts, err := readFolder(name)
		if err != nil {
			t.Fatal(err)
		}
		files, found := mesh.Files{}, false
		for file, text := range texts {
			files[file] = []byte(invitation.ReplaceAllString(text, ""))
		}
		run.Run(t.Context(), run.Request{Files: files, Limits: run.ServerLimits, Mode: run.Check{Schedules: 1}}, run.Env{}, func(e event.Event) {
			found = found || e.Finding != nil && e.Finding.Kind == event.Race
		})
		if !found {
			t.Errorf("%s has no race without that line", name)
		}
	}
}
