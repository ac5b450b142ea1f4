package run

import (
	"strings"
	"testing"
	"time"

	"meshplayground/internal/event"
)

// meeting has three nodes, which each write a letter before the one with arg 0 responds.
func meeting(manifest, script string) setup {
	req := request(`if (op == MESH_OP_REQ && c->thread == 0) mesh_view_set_u8(mesh_ctx_response(c), arg, (uint8_t)('a' + arg));
mesh_ctx_grid_barrier(c);
if (op == MESH_OP_REQ && arg == 0) mesh_ctx_respond(c, 3);`, script)
	req.Files["program.toml"] = []byte("nodes = 3\n" + manifest)
	req.Mode = Plain{Stay: StayAlways}
	return req
}

func TestALiveRequestGoesToAllNodes(t *testing.T) {
	during(t, meeting("request = '0:4,16:4'\nrequest_to = 'all'", ""), func(_ *testing.T, v *visit) {
		for range 2 {
			v.want(event.Control{Do: event.Request}, `{"result":0,"response":"YWJj","response_bytes":3}`)
		}
	})
}

func TestAPolicyThatStrandsNodesEndsALiveRun(t *testing.T) {
	during(t, meeting("policy = 'periodic'\nfanout = 2", ""), func(t *testing.T, v *visit) {
		v.send(event.Control{Do: event.StartPolicy})
		v.after(time.Second)
		found := all[event.Finding](v.seen())
		if len(found) != 1 || found[0].Kind != event.Deadlock || !strings.Contains(found[0].Hint, "fanout = 3") {
			t.Errorf("got %s", text(found))
		}
	})
}
