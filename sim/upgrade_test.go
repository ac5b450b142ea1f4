package sim_test

import (
	"fmt"
	"slices"
	"testing"

	"meshplayground/internal/event"
	"meshplayground/internal/wire"
)

func TestTheDebuggerCrossesChanges(t *testing.T) {
	t.Parallel()
	source := func(step int) string {
		return fmt.Sprintf(`#include "mesh/rt.h"
static void init(const mesh_ctx *c) {}
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t sum = mesh_ctx_view_u32(c, 0) + %d;
    mesh_ctx_block_barrier(c);
    if (c->thread == 0) mesh_ctx_set_u32(c, 0, sum);
    return sum;
}
MESH_PROGRAM(init, task);`, step)
	}
	req := written("snap_bytes = 4", source(1), "p.call()\np.upgrade('upgrades/ten.c')\np.call()\np.rollback()\np.call()\np.reset()\np.call()")
	req.Files["upgrades/ten.c"], req.Files["upgrades/ten.toml"] = []byte(source(10)), []byte("warps = 2")
	s := open(t, req, wire.Debug{})
	breakpoints := []event.Breakpoint{{File: "p.c", Line: 5, Warp: new(0)}, {File: "upgrades/ten.c", Line: 5, Warp: new(0)}}
	walk := func(back bool) (stops []string) {
		for s.do(event.DebugCommand{Move: event.Continue, Back: back, Breakpoints: breakpoints}).Reason == "breakpoint" {
			// A thread's name means the one of the image at hand.
			at := s.do(event.DebugCommand{Focus: &event.Thread{Program: "p", Lane: 1}})
			stops = append(stops, fmt.Sprint(at.Place.File, " ", len(at.Nodes), "x", len(at.Nodes[0].Warps), " ", s.values("sum")[1]))
		}
		return stops
	}
	stops := []string{"p.c 1x1 1", "upgrades/ten.c 1x2 11", "p.c 1x1 2", "p.c 1x1 1"}
	want(t, "the stops", walk(false), stops)
	back := walk(true)
	slices.Reverse(back)
	want(t, "the stops going back", back, stops)
	want(t, "the stops of the replay", walk(false), stops)
	want(t, "the findings", len(s.findings), 0)
}
