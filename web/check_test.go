package web

import (
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"meshplayground/internal/event"
	"meshplayground/internal/run"
	"meshplayground/internal/wire"
)

// racy has every thread write one global.
func racy(check wire.Check) wire.Run {
	asked := doubling(1)
	asked.Files["double.c"] = `#include "mesh/rt.h"
uint32_t last;
static void init(const mesh_ctx *c) {}
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) { last = mesh_ctx_thread(c); return 0; }
MESH_PROGRAM(init, task);
`
	asked.Check = &check
	return asked
}

func (o *outcome) wantSchedules(n int) {
	o.t.Helper()
	var last event.Progress
	for _, m := range o.messages {
		if m.Progress != nil {
			last = *m.Progress
		}
	}
	if last != (event.Progress{Done: n, Total: n}) {
		o.t.Errorf("the progress ends at %+v, want %d schedules", last, n)
	}
}

func TestACheckFindsARaceOnBothRoutes(t *testing.T) {
	t.Parallel()
	c, asked := start(t).as(1), racy(wire.Check{Schedules: 2, First: 3})
	asked.State, asked.Traces, asked.Record, asked.Keep = new(true), new(true), true, true
	for _, got := range []*outcome{c.post("/api/v1/runs", asked).outcome(), c.dial().run(1, asked).finish(1)} {
		got.wantSchedules(2)
		if got.end.Status != event.Failed || len(got.findings) == 0 {
			t.Fatalf("got status %d and %v", got.end.Status, got.findings)
		}
		if f := got.findings[0]; f.Kind != event.Race || f.Line != 4 || f.Schedule == nil || *f.Schedule != 3 || f.Conflict == nil {
			t.Errorf("got %s", spell(t, f))
		}
		for _, key := range []string{"state", "trace", "history", "verdict"} {
			if got.keys()[key] != nil {
				t.Errorf("a check sends %s", key)
			}
		}
	}
	asked.Diagnose, asked.Keep = true, false
	c.post("/api/v1/runs", asked).outcome().wantOutput()
}

func TestTheServerBoundsAChecksSchedules(t *testing.T) {
	t.Parallel()
	asked := doubling(2)
	asked.Check = &wire.Check{}
	start(t).as(1).post("/api/v1/runs", asked).outcome().wantSchedules(run.DefaultSchedules)
	c := start(t, func(o *Options) { o.Limits.Schedules = 3 }).as(1)
	got := c.post("/api/v1/runs", asked).outcome()
	got.wantSchedules(3)
	got.wantOutput("4")
	asked.Check.Schedules = 4
	c.post("/api/v1/runs", asked).outcome().wantFinding(event.Invalid, "--max-schedules")
}

func TestBadChecksAreRefused(t *testing.T) {
	t.Parallel()
	c := start(t).as(1)
	for want, body := range map[string]string{
		"check cannot be":           `{"check":true}`,
		"check.schedules cannot be": `{"check":{"schedules":-1}}`,
		"check.first cannot be":     `{"check":{"first":9223372036854775807}}`,
		`unknown field "cores"`:     `{"check":{"cores":64}}`,
		"needs the simulator":       `{"check":{},"on":"gpu"}`,
	} {
		c.post("/api/v1/runs", body).wantRefusal(http.StatusBadRequest, want)
	}
	c.dial().run(1, wire.Run{On: run.GPU, Check: &wire.Check{}}).finish(1).wantFinding(event.Invalid, "needs the simulator")
}

func TestAWorkerChecksAsTheServerDoes(t *testing.T) {
	t.Parallel()
	s, asked := start(t, withToken, func(o *Options) { o.WorkersOnly = true }), racy(wire.Check{Schedules: 2, First: 1})
	s.attach()
	here, there := start(t).as(1).post("/api/v1/runs", asked).outcome(), s.as(1).post("/api/v1/runs", asked).outcome()
	there.wantSchedules(2)
	if len(here.findings) == 0 || !reflect.DeepEqual(here.findings, there.findings) {
		t.Errorf("the server finds %v, and the worker %v", here.findings, there.findings)
	}
	drawn := s.as(1).post("/api/v1/runs", racy(wire.Check{Accesses: true})).outcome()
	if !slices.ContainsFunc(drawn.messages, func(m wire.Message) bool { return m.Accesses != nil && len(m.Accesses.Launches[0].Marks) > 0 }) {
		t.Errorf("the worker sends no accesses with the race marked, but %v", drawn.findings)
	}
	clean := doubling(2)
	clean.Check = asked.Check
	s.as(1).post("/api/v1/runs", clean).outcome().wantOutput("4")

	asked = endless
	asked.Check = &wire.Check{}
	b := s.as(1).dial().run(1, asked)
	b.until(func(m wire.Message) bool { return m.Progress != nil })
	b.control(1, event.Control{ID: 1, Do: event.Stop})
	if got := b.finish(1); !got.end.Stopped || got.end.Status != event.Passed || got.keys()["restart"] != nil {
		t.Errorf("a stop gives %+v and %v", got.end, got.findings)
	}
}

func TestAWorkerIsHeldToTheCheck(t *testing.T) {
	t.Parallel()
	s := start(t, withToken, func(o *Options) { o.WorkersOnly = true })
	query := strings.Replace(puppetQuery, "on=gpu", "on=wasm", 1)
	asked := onGPU(0)
	asked.On, asked.Check = run.Wasm, &wire.Check{Schedules: 2, First: 4}
	answer := func(lines ...string) *tab {
		worker := s.puppetAs(query)
		s.await("wasm_places", 1)
		b := s.as(1).dial().run(1, asked)
		if got, want := worker.take().Request.Mode, (run.Check{First: 4, Schedules: 2, Cores: 1}); got != want {
			t.Fatalf("the order has %+v", got)
		}
		worker.say(lines...).awaitHangUp()
		return b
	}
	progress := func(done, total int) string {
		return fmt.Sprintf(`{"v":1,"progress":{"done":%d,"total":%d}}`, done, total)
	}
	warning := func(fields string) string { return `{"v":1,"finding":{"severity":"warning",` + fields + `}}` }
	conflict := func(side string) string {
		return warning(`"conflict":{"sides":[{"access":"read","host":true},{` + side + `}]}`)
	}
	for _, c := range []struct {
		words string
		lines []string
	}{
		{"no progress of", []string{progress(3, 2)}},
		{"not that of the check", []string{progress(0, 1000)}},
		{"not that of the check", slices.Repeat([]string{progress(1, 2)}, 2)},
		{"has not finished", []string{passed}},
		{"has not finished", []string{progress(1, 2), passed}},
		{"not asked for", []string{warning(`"schedule":3`)}},
		{"not asked for", []string{warning(`"schedule":6`)}},
		{"negative", []string{warning(`"count":-1`)}},
		{"no access", []string{conflict(`"access":"<b>"`)}},
		{"no mesh", []string{conflict(`"access":"write","nodes":1000000000`)}},
		{"no mesh", []string{conflict(`"access":"write","warps":2,"warp":2`)}},
	} {
		b := answer(c.lines...)
		b.awaitRestart(c.words)
		b.close()
		s.await("sockets_open", 0)
		s.await("wasm_places", 0)
	}

	got := answer(progress(2, 2), warning(`"schedule":5,"replay":"the worker's words"`), passed).finish(1)
	got.wantOutput()
	if len(got.findings) != 1 || got.findings[0].Replay != "" {
		t.Errorf("the client got %s", spell(t, got.messages))
	}
}
