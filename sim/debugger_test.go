package sim_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"meshplayground/internal/event"
	"meshplayground/internal/wire"
	"meshplayground/sim"
)

const mirror = `#include <stdio.h>
#include "mesh/rt.h"
static uint32_t twice(uint32_t x) {
    return 2 * x;
}
static void init(const mesh_ctx *c) {}
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    MESH_SHARED(uint32_t, cells, 64);
    uint32_t t = mesh_ctx_thread(c), mine = 0;
    if (t % 2 == 1)
        mine = twice(t);
    else
        mine = mesh_ctx_view_u32(c, 0);
    cells[t] = mine;
    mesh_ctx_block_barrier(c);
    for (uint32_t i = 0; i < 3; i++)
        mine += cells[63 - t];
    mesh_ctx_set_u32(c, 4 + 4 * t, mine);
    if (t == 0) printf("done\n");
    return mine;
}
MESH_PROGRAM(init, task);
`

func openMirror(t *testing.T, debug wire.Debug) *session {
	return open(t, written("warps = 2", mirror, "p.write(0, [7])\np.call()"), debug)
}

func breakAt(line, warp int) []event.Breakpoint {
	return []event.Breakpoint{{File: "p.c", Line: line, Warp: &warp}}
}

func (s *session) lines(move event.Move, back bool, n int) (lines []int) {
	for range n {
		lines = append(lines, s.do(event.DebugCommand{Move: move, Back: back}).Place.Line)
	}
	return lines
}

func want[T any](t testing.TB, what string, got, wanted T) {
	t.Helper()
	if !reflect.DeepEqual(got, wanted) {
		t.Errorf("%s: got %+v, want %+v", what, got, wanted)
	}
}

func TestStepsByLine(t *testing.T) {
	s := openMirror(t, wire.Debug{})
	s.do(event.DebugCommand{Move: event.Continue, Breakpoints: breakAt(10, 1)})
	want(t, "the stop", []any{s.now.Reason, s.now.Place.Line, s.now.Focus.Warp}, []any{"breakpoint", 10, 1})
	want(t, "t", s.values("t")[:3], []string{"32", "33", "34"})

	forwards := s.lines(event.OverCalls, false, 8)
	if slices.Contains(forwards, 4) || !slices.Contains(forwards, 11) || !slices.Contains(forwards, 13) {
		t.Errorf("stepping over calls visits %v", forwards)
	}
	backwards := s.lines(event.OverCalls, true, 8)
	slices.Reverse(backwards)
	want(t, "the way back", backwards, append([]int{10}, forwards[:7]...))

	s.do(event.DebugCommand{Move: event.Continue, Breakpoints: breakAt(4, 1)})
	want(t, "the stack", fmt.Sprint(s.now.Stack[0].Function, s.now.Stack[0].Line, s.now.Stack[1].Function, s.now.Stack[1].Line), fmt.Sprint("twice", 4, "task", 11))
	want(t, "x", s.values("x")[:4], []string{"", "33", "", "35"})
	for _, g := range s.now.Nodes[0].Warps[1] {
		want(t, "the odd lanes alone run", g.State == "running", g.Mask == 0xaaaaaaaa)
	}
	s.do(event.DebugCommand{Frame: 1})
	want(t, "the caller's t", s.values("t")[:2], []string{"32", "33"})

	want(t, "the barrier", s.do(event.DebugCommand{Move: event.ToBarrier}).Place.Line, 15)
	want(t, "mine", s.values("mine")[:2], []string{"7", "66"})
	want(t, "lines printed", s.now.Outputs, 0)
	s.do(event.DebugCommand{Move: event.Continue})
	want(t, "the end", []any{s.now.Reason, s.now.Outputs, s.now.Instruction}, []any{"end", 1, s.now.Instructions})
	want(t, "the start", s.do(event.DebugCommand{Move: event.Continue, Back: true}).Reason, "start")
}

func TestBreakpointOfOneLane(t *testing.T) {
	s := openMirror(t, wire.Debug{})
	c := event.DebugCommand{Move: event.Continue, Breakpoints: breakAt(17, 0)}
	c.Breakpoints[0].Lane = new(5)
	for i := range 3 {
		s.do(c)
		want(t, "the lane and i", []any{s.now.Focus.Lane, s.values("i")[5]}, []any{5, fmt.Sprint(i)})
	}
	want(t, "after the loop", s.do(c).Reason, "end")
	c.Back = true
	s.do(c)
	want(t, "i on the way back", s.values("i")[5], "2")
}

func TestWatchesAndWriters(t *testing.T) {
	for _, optimised := range []bool{false, true} {
		s := openMirror(t, wire.Debug{Optimised: optimised})
		cell := event.Span{Space: "shared:cells", Program: "p", Offset: 4 * 35, Bytes: 4}
		s.do(event.DebugCommand{Move: event.Continue, Watches: []event.Span{cell}, Memory: &cell, Registers: true})
		want(t, "the write", []any{s.now.Reason, s.now.Place.Line, s.now.Focus.Lane, s.now.Memory}, []any{"watch", 14, 3, []byte{0, 0, 0, 0}})
		if !slices.ContainsFunc(s.now.Registers, func(r event.Variable) bool { return r.Values[3] == "70" && r.Values[2] == "7" }) {
			t.Errorf("no register holds what is to be written: %v", s.now.Registers)
		}
		want(t, "after it", s.do(event.DebugCommand{Move: event.ToInstruction, Memory: &cell}).Memory, []byte{70, 0, 0, 0})
		want(t, "before it again", s.do(event.DebugCommand{Move: event.ToInstruction, Back: true, Memory: &cell}).Memory, []byte{0, 0, 0, 0})

		s.do(event.DebugCommand{Move: event.Continue})
		s.do(event.DebugCommand{Move: event.ToWriter, Of: &event.Span{Space: "view", Program: "p", Offset: 8, Bytes: 4}})
		want(t, "the writer", []any{s.now.Place.Line, s.now.Message}, []any{18, "thread 1 is about to write 23 (0x17) there"})
		first := event.DebugCommand{Move: event.ToWriter, Of: &event.Span{Space: "view", Program: "p", Bytes: 4}}
		want(t, "the host", s.do(first).Message, "the host has just written there, at host.star:2")
		want(t, "before the host", s.try(first), "nothing has written those bytes before this point")
	}
}

func TestBadCommandsChangeNothing(t *testing.T) {
	s := openMirror(t, wire.Debug{})
	before := s.now
	for text, c := range map[string]event.DebugCommand{
		"no move":           {Move: "sideways"},
		`nothing named "q"`: {Focus: &event.Thread{Program: "q"}},
		"no node":           {Move: event.ToLine, Focus: &event.Thread{Program: "p", Lane: -1}},
		"no byte":           {Move: event.ToLine, Memory: &event.Span{Space: "view", Program: "p", Offset: math.MaxUint32}},
		"no place":          {Move: event.ToFinding, Finding: 3},
		`needs "of"`:        {Move: event.ToWriter},
		"at most 256":       {Move: event.Continue, Breakpoints: make([]event.Breakpoint, 257)},
	} {
		if refusal := s.try(c); !strings.Contains(refusal, text) {
			t.Errorf("%+v gives %q, want %q", c, refusal, text)
		}
	}
	want(t, "the state", s.do(event.DebugCommand{}), before)
}

// TestWalksAgreeWithAFreshReplay compares each point of a walk, which goes from snapshot to snapshot,
// with the same point of a recording that has none, and so plays from the start. The walk's own is recorded as it goes.
func TestWalksAgreeWithAFreshReplay(t *testing.T) {
	moves := []event.Move{event.ToLine, event.ToLine, event.OverCalls, event.ToInstruction, event.ToInstruction, event.ToBarrier, event.Seek}
	for seed, c := range []struct {
		name  string
		debug wire.Debug
	}{
		{"ok/node-messages", wire.Debug{Schedule: 2}},
		{"ok/lane-spin-lock", wire.Debug{Schedule: 3, Optimised: true}},
		{"ok/lockstep-exchange", wire.Debug{Optimised: true}},
		{"ok/scratch-relaunch", wire.Debug{Schedule: 5, Optimised: true}},
		{"ok/request-response", wire.Debug{}},
		{"bugs/record-used-after-pop", wire.Debug{Schedule: 7}},
		{"ok/upgrade", wire.Debug{Schedule: 1, Optimised: true}},
	} {
		t.Run(c.name, func(t *testing.T) {
			sim.SpaceSnapshots(t, 2000)
			req := corpus(t, c.name)
			req.Limits.Recorded = 1
			walk := open(t, req, c.debug)
			sim.SpaceSnapshots(t, math.MaxInt64)
			fresh, random := open(t, corpus(t, c.name), c.debug), rand.New(rand.NewPCG(uint64(seed), 0))
			for range 24 {
				look := event.DebugCommand{Registers: true, Open: []string{"c"}, Memory: &walk.now.Spaces[random.IntN(len(walk.now.Spaces))]}
				move := look
				move.Move, move.Back, move.To = moves[random.IntN(len(moves))], random.IntN(2) == 0, random.Int64N(fresh.now.Instructions)
				got := *walk.do(move)
				if got.Reason == "start" || got.Reason == "end" {
					fresh.do(event.DebugCommand{Move: event.Continue, Back: got.Reason == "start"})
				} else {
					fresh.do(event.DebugCommand{Move: event.Seek, To: got.Instruction})
				}
				look.Focus = &got.Focus
				fresh.do(look)
				got.Reason, got.Instructions, got.Unfinished = fresh.now.Reason, fresh.now.Instructions, false
				if !reflect.DeepEqual(&got, fresh.now) {
					t.Fatalf("after %+v the state is\n%+v\nand afresh\n%+v", move, &got, fresh.now)
				}
			}
		})
	}
}

// A replay has no script, so only its own steps can bring the view to what the script has read from it.
func TestReplayEndsAsTheRunDid(t *testing.T) {
	sim.SpaceSnapshots(t, math.MaxInt64)
	const arrivals = `#include "mesh/rt.h"
static void init(const mesh_ctx *c) {}
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint8_t *view = mesh_view_ptr(c->view);
    uint32_t seen = mesh_rt_ld_relaxed(view);
    mesh_ctx_set_u8(c, 4 + mesh_rt_atom_add(view, 1), (uint8_t)(c->thread + 3 * seen));
    return 0;
}
MESH_PROGRAM(init, task);
`
	orders := map[string]bool{}
	for schedule := range uint32(4) {
		req := written("nodes = 2\nwarps = 2", arrivals, "for t in [p.publish() for _ in range(4)]: p.wait(t)\nprint(*p.read(4, 256, \"u8\"))")
		s := open(t, req, wire.Debug{Schedule: schedule, Optimised: true})
		end := s.do(event.DebugCommand{Move: event.Continue, Memory: &event.Span{Space: "view", Program: "p", Offset: 4, Bytes: 256}})
		want(t, "the view", strings.Trim(fmt.Sprintf("%d", end.Memory), "[]"), s.output[0])
		orders[s.output[0]] = true
	}
	want(t, "different orders", len(orders), 4)
}
