package sim_test

import (
	"fmt"
	"strings"
	"testing"

	"meshplayground/internal/event"
	"meshplayground/internal/report"
	"meshplayground/internal/run"
	"meshplayground/internal/run/budget"
)

// Each line runs once in one warp. Its counts are worked out from the rules, and not from a run.
var costs = []struct {
	line   string
	counts event.Counts
}{
	{"g[t] = 1;", event.Counts{GlobalRequests: 1, GlobalSectors: 4, IdealSectors: 4, GlobalBytes: 128}},
	{"g[t + 1] = 1;", event.Counts{GlobalRequests: 1, GlobalSectors: 5, IdealSectors: 4, GlobalBytes: 128}},
	{"g[2 * t] = 1;", event.Counts{GlobalRequests: 1, GlobalSectors: 8, IdealSectors: 4, GlobalBytes: 128}},
	{"g[32 * t] = 1;", event.Counts{GlobalRequests: 1, GlobalSectors: 32, IdealSectors: 4, GlobalBytes: 128}},
	{"g[31 - t] = 1;", event.Counts{GlobalRequests: 1, GlobalSectors: 4, IdealSectors: 4, GlobalBytes: 128}},
	{"sum += g[7];", event.Counts{GlobalRequests: 1, GlobalSectors: 1, IdealSectors: 1, GlobalBytes: 128}},
	{"if (t < 8) g[t] = 1;", event.Counts{GlobalRequests: 1, GlobalSectors: 1, IdealSectors: 1, GlobalBytes: 32}},
	{"((volatile uint8_t *)g)[t] = 1;", event.Counts{GlobalRequests: 1, GlobalSectors: 1, IdealSectors: 1, GlobalBytes: 32}},
	{"((volatile four *)g)[t] = (four){1, 2, 3, t};", event.Counts{GlobalRequests: 1, GlobalSectors: 16, IdealSectors: 16, GlobalBytes: 512}},
	{"sum += mesh_rt_atom_add(g + 8 * (t % 2), 1);", event.Counts{GlobalRequests: 1, GlobalSectors: 2, IdealSectors: 1, GlobalBytes: 128}},
	{"s[t] = 1;", event.Counts{SharedRequests: 1, SharedWavefronts: 1, SharedBytes: 128}},
	{"s[2 * t] = 1;", event.Counts{SharedRequests: 1, SharedWavefronts: 2, SharedBytes: 128}},
	{"s[3 * t] = 1;", event.Counts{SharedRequests: 1, SharedWavefronts: 1, SharedBytes: 128}},
	{"s[32 * t] = 1;", event.Counts{SharedRequests: 1, SharedWavefronts: 32, SharedBytes: 128}},
	{"sum += s[5];", event.Counts{SharedRequests: 1, SharedWavefronts: 1, SharedBytes: 128}},
	{"sum += s[t / 16 * 32];", event.Counts{SharedRequests: 1, SharedWavefronts: 2, SharedBytes: 128}},
	{"((volatile uint8_t *)s)[t] = 1;", event.Counts{SharedRequests: 1, SharedWavefronts: 1, SharedBytes: 32}},
	{"((volatile uint64_t *)s)[t] = 1;", event.Counts{SharedRequests: 1, SharedWavefronts: 1, SharedBytes: 256}},
	{"((volatile uint64_t *)s)[2 * t] = 1;", event.Counts{SharedRequests: 1, SharedWavefronts: 2, SharedBytes: 256}},
	{"for (uint32_t y = 0; y < n; y++) g[32 * t + y] = g[1024 + 32 * y + t];", event.Counts{GlobalRequests: 64, GlobalSectors: 32*4 + 32*32, IdealSectors: 256, GlobalBytes: 8192}},
	{"for (uint32_t y = 0; y < n; y++) g[32 * y + t] = s[32 * t + y];",
		event.Counts{GlobalRequests: 32, GlobalSectors: 128, IdealSectors: 128, SharedRequests: 32, SharedWavefronts: 32 * 32, GlobalBytes: 4096, SharedBytes: 4096}},
	{"for (uint32_t y = 0; y < n; y++) g[32 * y + t] = s[33 * t + y];",
		event.Counts{GlobalRequests: 32, GlobalSectors: 128, IdealSectors: 128, SharedRequests: 32, SharedWavefronts: 32, GlobalBytes: 4096, SharedBytes: 4096}},
	{"mesh_ctx_block_barrier(c);", event.Counts{Barriers: 1}},
}

// task makes a mesh whose statements begin on line 7.
func task(manifest, statements string) run.Request {
	return written("view_bytes = 8192\n"+manifest, `#include "mesh/rt.h"
typedef uint32_t four __attribute__((vector_size(16)));
static void init(const mesh_ctx *c) {}
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    MESH_SHARED(uint32_t, tile, 33 * 32);
    volatile uint32_t *g = (uint32_t *)mesh_view_ptr(c->view), *s = tile; uint32_t t = c->thread, sum = 0;
`+statements+`
    return sum + (uint32_t)(g == s);
}
MESH_PROGRAM(init, task);
`, "p.call(arg = 32)")
}

func profileOf(t *testing.T, req run.Request) map[int]event.ProfileLine {
	lines := map[int]event.ProfileLine{}
	req.Mode = run.Plain{Profile: true}
	status := run.Run(t.Context(), req, run.Env{}, func(e event.Event) {
		if e.Profile != nil {
			for _, line := range e.Profile.Lines {
				lines[line.Line] = line
			}
		} else if e.Finding != nil {
			t.Log(e.Finding)
		}
	})
	want(t, "the status", status, event.Passed)
	return lines
}

func TestMemoryCounts(t *testing.T) {
	t.Parallel()
	var statements []string
	for _, c := range costs {
		statements = append(statements, c.line)
	}
	lines := profileOf(t, task("", strings.Join(statements, "\n")))
	for i, c := range costs {
		got := lines[7+i].Counts
		// How many instructions a line takes is the compiler's choice.
		got.Instructions, got.ActiveLanes, got.IntegerOperations = 0, 0, 0
		want(t, c.line, got, c.counts)
	}
	want(t, "the addresses of a stride of 2", lines[9].Global.Offsets[:3], []int64{0, 8, 16})
	want(t, "those of 8 lanes", lines[13].Global.Offsets[7:9], []int64{28, -1})
}

func TestInstructionsLanesAndWaits(t *testing.T) {
	t.Parallel()
	const one = `__asm__ volatile("mov.u32 %0, 1;" : "=r"(sum));`
	lines := profileOf(t, task("warps = 2", fmt.Sprintf(`%[1]s
%[1]s
if (t %% 4 == 0) {
%[1]s
}
_Pragma("nounroll") for (uint32_t i = 0; i < 10 * t; i++) {
%[1]s
}
mesh_ctx_block_barrier(c);`, one)))
	counts := func(line int) [2]int64 { return [2]int64{lines[line].Instructions, lines[line].ActiveLanes} }
	want(t, "two whole warps", counts(7), [2]int64{2, 64})
	want(t, "a quarter of each", counts(10), [2]int64{2, 16})
	want(t, "a loop as long as each warp's slowest lane", counts(13), [2]int64{310 + 630, 10 * 63 * 64 / 2})
	if got := lines[15]; got.Barriers != 2 || got.BarrierWait < 320 {
		t.Errorf("warp 0 should wait for 320 turns of warp 1's loop, but: %+v", got)
	}
	want(t, "the node loop", lines[18].Runtime, true)
}

func TestThreadZeroStaysWithItsWarp(t *testing.T) {
	t.Parallel()
	for _, statements := range []string{"g[t] = 1;", "g[t] = 1;\nif (t == 0) g[64] = 1;", "g[t] = 1;\nif (t != 0) return 0;"} {
		want(t, statements, profileOf(t, task("", statements))[7].GlobalRequests, 1)
	}
}

func TestBudget(t *testing.T) {
	t.Parallel()
	for limit, wanted := range map[int64]string{31: "", 30: "p.c:8: 31 bank conflicts, and the budget is 30; this line has 31 of them"} {
		req, summary := task("", "g[t] = 1;\ns[32 * t] = 1;"), report.NewSummary()
		req.Mode = run.Check{Schedules: 2, Profile: true, Budget: &budget.Budget{BankConflicts: &limit, WastedSectors: new(int64)}}
		got := ""
		run.Run(t.Context(), req, run.Env{}, summary.Add)
		if !summary.OK {
			got = summary.FirstError().Error()
		}
		want(t, "the error", got, wanted)
	}
}
