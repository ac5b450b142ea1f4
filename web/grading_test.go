package web

import (
	"encoding/json"
	"strings"
	"testing"

	"meshplayground/internal/event"
	"meshplayground/internal/wire"
)

const squaring = "week-1/squares"

func withHomework(o *Options) { o.Tutorials = []string{"../cmd/playground/testdata/homework"} }

func TestHiddenTestsNeverReachAClient(t *testing.T) {
	t.Parallel()
	here, far := start(t, withHomework), start(t, withHomework, withToken, func(o *Options) { o.WorkersOnly = true })
	far.attach()
	lesson := here.as(1).get("/api/v1/lessons/" + squaring).body
	var given struct{ Start wire.Files }
	must(t, json.Unmarshal([]byte(lesson), &given))
	// It prints its input, and is right only for one number. The rest asks for all that a run can tell.
	answer := "#include <stdio.h>\n" + strings.Replace(given.Start["squares.c"], "/* TODO */",
		`if (mesh_ctx_leader(c)) { uint32_t v = mesh_ctx_view_u32(c, 0); printf("%u\n", v); mesh_ctx_set_u32(c, 0, v * v); }`, 1)
	asked := wire.Run{
		Grade: squaring, Files: wire.Files{"squares.c": answer}, Args: map[string]string{"case": "many numbers"},
		PTX: true, Profile: true, Record: true, Debug: &wire.Debug{}, State: new(true), Pictures: new(true), Check: &wire.Check{Accesses: true},
	}
	for _, got := range []*outcome{here.as(1).dial().run(1, asked).finish(1), far.as(1).post("/api/v1/runs", asked).outcome()} {
		var points []float64
		for _, m := range got.messages {
			if m.Accesses != nil {
				t.Error("a grade's accesses have come out")
			}
			if m.Case != nil {
				points = append(points, m.Case.Points)
			}
		}
		if spell(t, points) != "[1,0,0]" || got.end.Status != event.Failed {
			t.Errorf("got the points %v and %+v, with %v", points, got.end, got.findings)
		}
		// The seed might have the same digits.
		got.end.Seed = 0
		for _, secret := range []string{"31337", "secret", "from_file", "hidden/"} {
			if strings.Contains(lesson+spell(t, got.messages), secret) {
				t.Errorf("%q has come out", secret)
			}
		}
	}
}

func TestAStopEndsAllOfAGradesCases(t *testing.T) {
	t.Parallel()
	socket := start(t, withHomework).as(1).dial()
	socket.run(1, wire.Run{Grade: squaring, Files: wire.Files{"squares.c": returning("({ for (volatile uint64_t i = 1; i; i++); 0; })")}})
	socket.control(1, event.Control{ID: 1, Do: event.Stop})
	if got := socket.finish(1); !got.end.Stopped || got.end.Status != event.Passed || len(got.findings) > 0 {
		t.Errorf("got %+v, with %v", got.end, got.findings)
	}
}
