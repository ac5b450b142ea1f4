package libctest

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/run"
)

var cases = flag.Int("cases", 1500, "how many cases each back end runs")

func TestMain(m *testing.M) {
	run.ServeChild()
	m.Run()
}

func request(t *testing.T, count int) run.Request {
	t.Helper()
	files := mesh.Files{}
	for _, name := range []string{"cases.h", "device.c", mesh.ManifestName, mesh.ScriptName} {
		text, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		files[name] = text
	}
	return run.Request{Files: files, Args: map[string]string{"count": strconv.Itoa(count)}, Limits: run.CommandLimits}
}

func execute(t *testing.T, command string, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), command, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, out)
	}
	return string(out)
}

func TestAgainstGlibc(t *testing.T) {
	oracle := filepath.Join(t.TempDir(), "hosted")
	execute(t, "cc", "-ffp-contract=off", "-o", oracle, "testdata/hosted.c", "-lm")
	want := strings.Split(execute(t, oracle, strconv.Itoa(*cases)), "\n")[:*cases]

	for _, on := range []string{run.Wasm, run.Native} {
		t.Run(on, func(t *testing.T) {
			t.Parallel()
			req := request(t, *cases)
			req.On = on
			var got []string
			status := run.Run(t.Context(), req, run.Env{}, func(e event.Event) {
				if e.Finding != nil {
					t.Error(e.Finding)
				}
				if e.Output != nil {
					got = append(got, e.Output.Text)
				}
			})
			if status != event.Passed || len(got) != len(want) {
				t.Fatalf("status %d, with %d lines of %d", status, len(got), len(want))
			}
			slices.Sort(got)
			for i, wrong := 0, 0; i < len(got) && wrong < 10; i++ {
				if got[i] != want[i] {
					t.Errorf("\ngot  %s\nwant %s", got[i], want[i])
					wrong++
				}
			}
		})
	}
}
