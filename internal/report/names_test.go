package report

import (
	"strings"
	"testing"

	"meshplayground/internal/event"
)

func TestLongTemplateNamesAreShortened(t *testing.T) {
	t.Parallel()
	shapes := strings.Repeat("Shape<64, 64>, ", 40)
	for name, want := range map[string]string{
		"`sum<Pair<Pair<Pair<Pair<int>>>>>`":     "`sum<Pair<Pair<Pair<Pair<int>>>>>`",
		"`Kernel<Gemm<" + shapes + "3>, true>`":  "`Kernel<Gemm<...>, true>`",
		"`Kernel<Gemm<" + shapes + "Shape<64, `": "`Kernel<Gemm<...`",
	} {
		got := palette(false).finding(&event.Finding{Severity: event.Error, Message: name + " is launched here", Threads: "thread 0 of " + name})
		if want := "error: " + want + " is launched here\n      thread 0 of " + want + "\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
