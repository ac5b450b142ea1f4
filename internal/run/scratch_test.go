package run

import (
	"strings"
	"testing"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/wire"
)

func TestTheDebuggerFindsTheWriteOfAWrongValueInScratch(t *testing.T) {
	t.Parallel()
	req := request("uint32_t bytes, *words = (uint32_t *)mesh_ctx_scratch_ptr(c, &bytes);\nif (c->thread == 2) words[2] += 1;",
		"p.write_scratch(0, [5, 6, 7])\np.call()\nexpect(p.read_scratch(4, 2), [6, 7])\n")
	req.Files[mesh.ManifestName] = []byte("scratch_bytes = 16")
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
	if at == nil || at.Place.Line != 6 || at.Focus.Lane != 2 || !strings.Contains(at.Message, "the wrong value comes from here") {
		t.Errorf("it stops at %+v", at)
	}
}
