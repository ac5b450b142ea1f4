package cuda

import (
	"fmt"
	"testing"

	"meshplayground/internal/event"
)

func TestOccupancyNamesItsLimit(t *testing.T) {
	for _, c := range []struct {
		arch, threads, dynamic int
		kernel                 event.Assembly
		want                   string
	}{
		{80, 256, 0, event.Assembly{Registers: 16}, "&{8 64 64 [warps]}"},
		{80, 256, 0, event.Assembly{Registers: 33}, "&{6 48 64 [registers]}"},
		{80, 1024, 0, event.Assembly{Registers: 65}, "&{0 0 64 [registers]}"},
		{86, 1, 0, event.Assembly{Registers: 16}, "&{16 16 48 [blocks]}"},
		{86, 128, 1024, event.Assembly{Registers: 16, SharedBytes: 24 << 10}, "&{3 12 48 [shared memory]}"},
		{75, 128, 0, event.Assembly{Registers: 16, SharedBytes: 16 << 10}, "&{4 16 32 [shared memory]}"},
		{90, 64, 0, event.Assembly{Registers: 16, Barriers: 16}, "&{4 8 64 [barriers]}"},
		{100, 64, 0, event.Assembly{}, "<nil>"},
	} {
		if got := fmt.Sprint(Occupancy(c.arch, c.kernel, event.Launches{Threads: c.threads, DynamicSharedBytes: c.dynamic})); got != c.want {
			t.Errorf("%+v gives %s", c, got)
		}
	}
}
