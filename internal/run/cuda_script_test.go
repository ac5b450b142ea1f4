package run

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/wire"
)

// scripted is a CUDA program whose kernel stores at line 3. The script's own text starts on line 3, and it has the kernel k and 64 bytes, out.
func scripted(script string) setup {
	return setup{Request: Request{Name: "k", Limits: ServerLimits, Files: mesh.Files{
		"k.cu": []byte(`__global__ void fill(unsigned char *out, int from) {
    int value = from + threadIdx.x;
    out[threadIdx.x] = threadIdx.x == 37 ? 0 : value;
}
`),
		mesh.ScriptName: []byte("k = kernel('fill')\nout = buffer([9] * 64, 'u8')\n" + script),
	}}}
}

func TestAConfinedScriptIsWatchedAndProfiled(t *testing.T) {
	t.Parallel()
	req := scripted(`image(out, 4, 2, 2, "gray8")
k.launch(1, 64, [out, 100])
kept = buffer(64, "u8")
k.launch(1, 64, [kept, 0])
out.free()
image(kept, 1, 3, 1, "gray8")
k.launch(1, 64, [kept, 50])
`)
	req.Mode = Plain{State: true, Pictures: true, Profile: true}
	events := record(t.Context(), t, confined, req, nil)
	pictures, profiled := map[string][]byte{}, false
	var allocations []event.Allocation
	for _, e := range events {
		switch {
		case e.Picture != nil:
			pictures[e.Picture.Program] = e.Picture.Pixels
		case e.Device != nil:
			allocations = e.Device.Allocations
		case e.Profile != nil:
			profiled = slices.ContainsFunc(e.Profile.Lines, func(line event.ProfileLine) bool { return line.File == "k.cu" && line.Line == 3 })
		}
	}
	if got := summaryOf(events); !got.OK || len(got.Findings) > 0 || !profiled {
		t.Errorf("got %s, and a profile of the store: %t", describe(got), profiled)
	}
	if !bytes.Equal(pictures["out"], []byte{104, 105, 106, 107}) || !bytes.Equal(pictures["kept"], []byte{51, 52, 53}) {
		t.Errorf("the last pictures are %v", pictures)
	}
	if len(allocations) != 2 || allocations[0].Name != "out" || !allocations[0].Freed || allocations[1].Element != "unsigned char" {
		t.Errorf("the allocations are %+v", allocations)
	}
}

func TestTheDebuggerFindsTheKernelsWriteOfAWrongValue(t *testing.T) {
	t.Parallel()
	req := scripted("k.launch(1, 64, [out, 100])\nexpect(out.read(32), range(132, 164))\n")
	req.Mode = Debug{Find: &wire.Find{Kind: event.Expect, Place: event.Place{File: mesh.ScriptName, Line: 4}}}
	controls := make(chan event.Control, 1)
	req.Controls = controls
	var at *event.Debug
	inProcess(t.Context(), req, func(e event.Event) {
		if e.Debug != nil && at == nil {
			at = e.Debug
			controls <- event.Control{Do: event.Stop}
		}
	})
	if at == nil || at.Place.Line != 3 || at.Focus.Warp != 1 || at.Focus.Lane != 5 || !strings.Contains(at.Message, "the wrong value comes from here") {
		t.Fatalf("it stops at %+v", at)
	}
	if len(at.Spaces) != 1 || at.Spaces[0].Space != "global:out" {
		t.Errorf("it offers the memory of %+v, and the program has only out", at.Spaces)
	}
}

func TestAStopEndsAScriptThatLaunchesForEver(t *testing.T) {
	t.Parallel()
	req := scripted("print('going')\nwhile True:\n    k.launch(1, 64, [out, 0])\n")
	controls := make(chan event.Control, 1)
	req.Controls = controls
	events := record(t.Context(), t, inProcess, req, func(e event.Event) {
		if e.Output != nil {
			controls <- event.Control{Do: event.Stop}
		}
	})
	if end := events[len(events)-1].End; !end.Stopped {
		t.Errorf("got %s", describe(summaryOf(events)))
	}
}
