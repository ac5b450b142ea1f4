package tutorials

import (
	"strings"
	"testing"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/report"
	"meshplayground/internal/run"
)

func TestAMainCannotPassWithoutTheWork(t *testing.T) {
	const (
		kernels, host = "cuda-first-kernels/a-kernel", "cuda-host/allocate-and-copy"
		idleMain      = "#include \"cuda_runtime.h\"\nint main() { return 0; }\n"
		function      = "void square_all(int *numbers, int n) { "
	)
	course := ours(t)
	for name, test := range map[string]struct{ lesson, file, text, want string }{
		"in place of a kernel": {kernels, "table.cu", idleMain, "no kernel named"},
		"in place of a mesh":   {"first-steps/a-ticket", "square.c", idleMain, "has a main function"},
		"by exiting":           {host, "squares.cu", function + "exit(0); }", "got 0 items, want 3"},
		"by never launching":   {host, "squares.cu", function + "while (n--) numbers[n] *= numbers[n]; }", "the kernel did not make them"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			req, err := course.byID(test.lesson).Grading(mesh.Files{test.file: []byte(test.text)}, 1, run.ServerLimits)
			if err != nil {
				t.Fatal(err)
			}
			got := report.NewSummary()
			run.Run(t.Context(), req, run.Env{}, got.Add)
			if f := got.FirstError(); got.Status == event.Passed || !strings.Contains(f.Message, test.want) {
				t.Errorf("got %v, want %q", f, test.want)
			}
		})
	}
}
