//go:build linux

package run

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/report"
	"meshplayground/internal/run/internal/history/historytest"
)

// outcome is what the back ends agree on. Which thread fails or prints first is the system's choice.
type outcome struct {
	Status   event.Status
	Output   []string
	Expects  any
	Findings []string
}

func outcomeOf(s *report.Summary) outcome {
	o := outcome{Status: s.Status, Output: slices.Sorted(slices.Values(s.Output)), Expects: s.Expects}
	for _, f := range s.Findings {
		o.Findings = append(o.Findings, fmt.Sprintf("%s %s %s:%d", f.Severity, f.Kind, f.File, f.Line))
	}
	return o
}

func wantSameOnNative(t *testing.T, req setup, adjust func(*report.Summary)) {
	t.Helper()
	req.Limits.Timeout = 5 * time.Minute
	wasm := summarise(t, req)
	req.On = Native
	native := summarise(t, req)
	if adjust != nil {
		adjust(wasm)
		adjust(native)
	}
	if want, got := outcomeOf(wasm), outcomeOf(native); !reflect.DeepEqual(got, want) {
		t.Errorf("on wasm:   %+v\non native: %+v\n%s", want, got, describe(native))
	}
}

// TestNativeAgreesWithWasm takes meshes whose result on wasm TestMeshes and TestExamples judge.
func TestNativeAgreesWithWasm(t *testing.T) {
	for _, pattern := range []string{
		"examples/hello", "examples/histogram", "examples/mandelbrot", "examples/reduction", "examples/server", "examples/softmax",
		"testdata/meshes/native/*",
		"testdata/corpus/ok/float-rounding.txtar",
		"testdata/corpus/ok/lockstep-exchange.txtar",
		"testdata/corpus/ok/scratch-relaunch.txtar",
		"testdata/meshes/script/scratch.txtar",
		"testdata/corpus/bugs/halo-off-by-one.txtar",
		"testdata/corpus/bugs/return-before-barrier.txtar",
		"testdata/corpus/bugs/shuffle-in-branch.txtar",
		"testdata/corpus/bugs/tail-not-guarded.txtar",
		"testdata/meshes/runtime/grid-barrier.txtar",
		"testdata/meshes/runtime/grid-barrier-upgrade.txtar",
		"testdata/meshes/runtime/libc-abort.txtar",
		"testdata/meshes/runtime/memcpy-past-scratch.txtar",
		"testdata/meshes/sim/bad-function-pointer.txtar",
		"testdata/meshes/sim/endless-recursion.txtar",
		"testdata/meshes/sim/failed-assert.txtar",
		"testdata/meshes/sim/undefined-function.txtar",
	} {
		paths, _ := filepath.Glob(filepath.Join(repository, pattern))
		if len(paths) == 0 {
			t.Errorf("there is no %s", pattern)
		}
		for _, path := range paths {
			t.Run(filepath.Base(path), func(t *testing.T) {
				t.Parallel()
				wantSameOnNative(t, read(t, path), nil)
			})
		}
	}
	// At its full length it takes millions of context switches, and one of its lines counts waits.
	t.Run("pipeline", func(t *testing.T) {
		t.Parallel()
		req := read(t, filepath.Join(repository, "examples/pipeline"))
		req.Files["host.star"] = bytes.Replace(req.Files["host.star"], []byte("LIMIT = 10000"), []byte("LIMIT = 200"), 1)
		wantSameOnNative(t, req, func(s *report.Summary) {
			s.Output = slices.DeleteFunc(s.Output, func(line string) bool { return strings.Contains(line, "waited") })
		})
	})
}

// nativeRequest is request, with a first line of output that is the id of the threads' process.
func nativeRequest(task string) setup {
	req := request(`if (c->thread == 0) printf("%d\n", getpid()); mesh_rt_bar_sync(); `+task, "p.call()")
	req.On = Native
	req.Files["p.c"] = bytes.Replace(req.Files["p.c"], []byte("<stdio.h>"), []byte(`"process.h"`), 1)
	req.Files["process.h"] = []byte(`#include <stdio.h>
#ifdef __NVPTX__
#define getpid() 0
#define exit(status)
#else
int getpid(void);
void exit(int);
#endif
`)
	return req
}

func wantGone(t *testing.T, events []event.Event) {
	t.Helper()
	output := summaryOf(events).Output
	if len(output) == 0 {
		t.Fatal("the program printed nothing")
	}
	if id, err := strconv.Atoi(output[0]); err != nil || !errors.Is(syscall.Kill(id, 0), syscall.ESRCH) {
		t.Errorf("the process %q is left", output[0])
	}
}

func TestNativeFailures(t *testing.T) {
	for _, c := range []struct {
		name, task string
		kind       event.Kind
		says       string
	}{
		{"wild pointer", `*(volatile int *)(uintptr_t)(0x500000000000 + arg) = 1;`, event.Bounds, "where there is no memory"},
		{"constant", `*(volatile char *)("text" + arg) = 1;`, event.Bounds, "constant"},
		{"trap", `if (c->thread == 7) mesh_rt_trap();`, event.Trap, "lane 7"},
		{"exit", `exit(3);`, event.Trap, "exit(3)"},
		{"fault", `mesh_ctx_set_u32(c, 4096, 1);`, event.Fault, "4096"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			events := record(t.Context(), t, inProcess, nativeRequest(c.task), nil)
			lastFinding(t, events, event.Failed, c.kind, "p.c:5", c.says)
			wantGone(t, events)
		})
	}
}

// The load has no line of its own, so any of the loop's will do.
func TestNativeHoistedLoad(t *testing.T) {
	t.Parallel()
	req := read(t, filepath.Join(repository, "testdata/meshes/sim/hoisted-load.txtar"))
	req.On = Native
	if got := summarise(t, req); len(got.Findings) != 1 || got.Findings[0].Line < 9 || got.Findings[0].Line > 12 {
		t.Errorf("want a finding in the loop, got %s", describe(got))
	}
}

func TestNativeHangs(t *testing.T) {
	const stuck = `if (c->thread == 3) while (!mesh_rt_ld_acquire(c->view.base)) mesh_rt_nanosleep(100); mesh_rt_bar_sync();`
	onOutput := func(act func(line string)) event.Sink {
		return func(e event.Event) {
			if e.Output != nil {
				act(summaryOf([]event.Event{e}).Output[0])
			}
		}
	}
	t.Run("timeout", func(t *testing.T) {
		t.Parallel()
		req := nativeRequest(stuck)
		req.Limits.Timeout = 5 * time.Second
		events := record(t.Context(), t, inProcess, req, nil)
		lastFinding(t, events, event.Failed, event.Limit, "p.c:5", "--timeout", "for a change in memory", "lane 3", "at a barrier", "lanes 0-2, 4-31")
		wantGone(t, events)
	})
	t.Run("interrupt", func(t *testing.T) {
		t.Parallel()
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		events := record(ctx, t, inProcess, nativeRequest(endless), onOutput(func(string) { cancel() }))
		lastFinding(t, events, event.Failed, event.Limit, "p.c:5", "interrupted", "warp 0")
		wantGone(t, events)
	})
	t.Run("killed", func(t *testing.T) {
		t.Parallel()
		events := record(t.Context(), t, inProcess, nativeRequest(stuck), onOutput(func(line string) {
			if id, err := strconv.Atoi(line); err != nil || id <= 0 || syscall.Kill(id, syscall.SIGKILL) != nil {
				t.Errorf("cannot kill the process %q", line)
			}
		}))
		lastFinding(t, events, event.Failed, event.Limit, "host.star:2", "ended from outside")
		wantGone(t, events)
	})
}

func TestNativeRefusesPTX(t *testing.T) {
	t.Parallel()
	req := request(`asm volatile("membar.gl;");`, "")
	req.On = Native
	lastFinding(t, record(t.Context(), t, inProcess, req, nil), event.Invalid, event.Unsupported, "p.c:5", "inline PTX", "--on wasm")
	req.Files = mesh.Files{"p.ptx": []byte(".version 7.0\n")}
	lastFinding(t, record(t.Context(), t, inProcess, req, nil), event.Invalid, event.Unsupported, "p.ptx", "cannot run natively", "--on wasm")
}

func TestNoServerRunsNatively(t *testing.T) {
	req := request("", "")
	if err := json.Unmarshal([]byte(`{"on": "native", "On": "native", "-": "native"}`), &req.Request); err != nil || req.On != "" {
		t.Errorf("JSON chose the back end %q (%v)", req.On, err)
	}
	req.On = Native
	lastFinding(t, record(t.Context(), t, confined, req, nil), event.Invalid, event.Usage, "", "only on wasm or gpu")
}

func TestNativeIsRecordedAndStaysUp(t *testing.T) {
	t.Parallel()
	req, controls := keep(toyRequest("p.call()")), make(chan event.Control, 1)
	req.changePlain(func(p *Plain) { p.Record = true })
	req.On, req.Controls, req.Limits.Timeout = Native, controls, 5*time.Minute
	events := record(t.Context(), t, inProcess, req, func(e event.Event) {
		switch {
		case e.Mode != nil && e.Mode.Up:
			controls <- event.Control{ID: 1, Do: event.Call, Program: "p", Op: opDouble, Arg: 21}
		case e.Reply != nil && e.Reply.ID == 1:
			controls <- event.Control{ID: 2, Do: event.Stop}
		}
	})
	var fold historytest.Fold
	for _, frame := range all[event.Frame](events) {
		fold.Add(frame)
	}
	if got := text(all[event.Reply](events)); got != `[{"id":1,"ticket":2,"result":42},{"id":2}]` || fold.View(0, 0, 1)[0] != 1 || !summaryOf(events).OK {
		t.Errorf("got the replies %s, the count %d and %s", got, fold.View(0, 0, 1)[0], describe(summaryOf(events)))
	}
}
