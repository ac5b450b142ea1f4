package sim_test

import (
	"testing"

	"meshplayground/internal/event"
	"meshplayground/internal/run"
	"meshplayground/internal/wire"
	"meshplayground/sim"
)

// copying has each thread copy a word of the view to every other word of the tile on line 7, and wait for it on line 9.
func copying() run.Request {
	req := task("", `__asm__ volatile("{ .reg .u64 a; cvta.to.shared.u64 a, %0; cp.async.ca.shared.global [a], [%1], 4; }" : : "l"(s + 2 * t), "l"(g + t + 1) : "memory");
_Pragma("nounroll") for (uint32_t i = 0; i < 20 * n; i++) __asm__ volatile("cp.async.commit_group;");
__asm__ volatile("cp.async.wait_group 1;" : : : "memory");
sum = s[2 * t];`)
	req.Files["host.star"], req.Settings.Arch = []byte("p = program(\"p\")\np.write(0, [5, 6, 7])\np.call(arg = 32)"), 80
	return req
}

func TestACopyCountsInBothSpaces(t *testing.T) {
	t.Parallel()
	got := profileOf(t, copying())[7].Counts
	got.Instructions, got.ActiveLanes, got.IntegerOperations = 0, 0, 0
	want(t, "its line", got, event.Counts{GlobalRequests: 1, GlobalSectors: 5, IdealSectors: 4, SharedRequests: 1, SharedWavefronts: 2, GlobalBytes: 128, SharedBytes: 128})
}

func TestSnapshotsKeepPendingCopies(t *testing.T) {
	sim.SpaceSnapshots(t, 200)
	s := open(t, copying(), wire.Debug{Optimised: true})
	cell := event.Span{Space: "shared:tile", Program: "p", Offset: 8, Bytes: 4}
	at := func(line int, back bool) []byte {
		return s.do(event.DebugCommand{Move: event.Continue, Back: back, Breakpoints: breakAt(line, 0), Memory: &cell}).Memory
	}
	for range 2 {
		want(t, "after the wait", at(10, false), []byte{7, 0, 0, 0})
		want(t, "before it", at(9, true), []byte{0, 0, 0, 0})
	}
	at(10, false)
	s.do(event.DebugCommand{Move: event.ToWriter, Of: &cell})
	want(t, "the writer", []any{s.now.Place.Line, s.now.Focus.Lane}, []any{7, 1})
}
