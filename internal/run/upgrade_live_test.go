package run

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"meshplayground/internal/event"
)

// session is a mesh that is up, in real time: an upgrade starts a compiler, which a synctest bubble cannot wait for.
type session struct {
	t        *testing.T
	controls chan event.Control
	events   chan event.Event
	lastID   uint64
	changes  []*event.Change
}

func stayUp(t *testing.T, req setup) *session {
	s := &session{t: t, controls: make(chan event.Control, 16), events: make(chan event.Event, 1024)}
	req.Controls, req.Mode = s.controls, Plain{Stay: StayAlways}
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { inProcess(ctx, req, func(e event.Event) { s.events <- e }) })
	t.Cleanup(func() {
		cancel()
		running.Wait()
	})
	s.await(func(e event.Event) bool { return e.Mode != nil && e.Mode.Up })
	return s
}

func (s *session) await(wanted func(event.Event) bool) event.Event {
	s.t.Helper()
	for {
		e := <-s.events
		if e.Change != nil {
			s.changes = append(s.changes, e.Change)
		}
		if wanted(e) {
			return e
		}
		if e.End != nil || e.Finding != nil && e.Finding.Severity == event.Error {
			s.t.Fatalf("the run has ended: %s", text(e))
		}
	}
}

func (s *session) send(c event.Control) uint64 {
	s.lastID++
	c.ID = s.lastID
	s.controls <- c
	return c.ID
}

func (s *session) reply(id uint64) *event.Reply {
	s.t.Helper()
	return s.await(func(e event.Event) bool { return e.Reply != nil && e.Reply.ID == id }).Reply
}

// want sends a control, which must be refused with those words or, without any, be carried out.
func (s *session) want(c event.Control, refusal string) *event.Reply {
	s.t.Helper()
	reply := s.reply(s.send(c))
	if !strings.Contains(reply.Error, refusal) || (refusal == "") != (reply.Error == "") {
		s.t.Fatalf("%s: want the error %q, got %s", c.Do, refusal, text(reply))
	}
	return reply
}

func (s *session) wantResult(op, result uint32) {
	s.t.Helper()
	if got := s.want(event.Control{Do: event.Call, Program: "p", Op: op}, ""); *got.Result != result {
		s.t.Fatalf("want the result %d, got %d", result, *got.Result)
	}
}

// counting returns 100 and the number of its tickets so far. An op of 4 waits for input, and one of 5 keeps busy until that comes.
const counting = `uint8_t key;
if (op == 4 || op == 5) { while (!mesh_ctx_input_pop(c, &key)) { if (op == 5) { mesh_rt_red_add(c->view.base + 8, 1); for (int i = 0; i < 100; i++) mesh_rt_nanosleep(1000000); } } return key; }
if (op == 6) mesh_rt_trap();
if (c->thread == 0) return 100 + mesh_rt_atom_add(c->view.base, 1);`

func countingRequest() setup {
	req := request(counting, "")
	req.Files["program.toml"] = []byte("input = 4\nsnap_bytes = 4")
	return req
}

func TestApplyWhileUp(t *testing.T) {
	t.Parallel()
	req := countingRequest()
	s := stayUp(t, req)
	s.want(event.Control{Do: event.Rollback}, "no upgrade to roll back")
	s.wantResult(0, 100)

	broken := s.want(edit(req.Files, "p.c", "100 +", "nothing +"), "does not compile")
	if f := broken.Findings[0]; f.String() != "p.c:8" || !strings.Contains(f.Source, "nothing") {
		t.Errorf("the finding is %s", text(f))
	}
	s.want(edit(req.Files, "program.toml", "input", "name = 'q'\ninput"), "cannot add or rename")
	unlinked := s.want(edit(req.Files, "p.c", "uint8_t key;", "uint8_t key; void absent(void); absent();"), "cannot be loaded")
	if f := unlinked.Findings[0]; !strings.Contains(f.Message, "absent") {
		t.Errorf("the finding is %s", text(f))
	}
	if note := s.want(edit(req.Files, "host.star", "\n", "\nprint(1)"), "").Note; !strings.Contains(note, "no program has changed; host.star has changed") {
		t.Errorf("the note is %q", note)
	}
	s.wantResult(0, 101)
	if len(s.changes) > 0 {
		t.Fatalf("those have changed something: %s", text(s.changes))
	}

	// A paused mesh takes an upgrade, and stays paused.
	s.want(event.Control{Do: event.Pause}, "")
	s.want(edit(req.Files, "p.c", "100 +", "200 +"), "")
	held := s.send(event.Control{Do: event.Call, Program: "p"})
	resume := s.send(event.Control{Do: event.Resume})
	if first := s.await(func(e event.Event) bool { return e.Reply != nil }).Reply; first.ID != resume {
		t.Fatalf("the paused mesh has answered %s", text(first))
	}
	if got := *s.reply(held).Result; got != 202 {
		t.Fatalf("the upgraded program gives %d", got)
	}

	// A ticket that follows a change waits for it.
	s.send(event.Control{Do: event.Rollback})
	s.wantResult(0, 102)
	s.send(event.Control{Do: event.Reset, Program: "p"})
	s.wantResult(0, 100)
	s.want(event.Control{Do: event.Rollback, Program: "p"}, "no previous image")

	s.want(edit(req.Files, "p.c", "if (op == 6)", "\n/* moved */ if (op == 6)"), "")
	s.send(event.Control{Do: event.Call, Program: "p", Op: 6})
	if f := s.await(func(e event.Event) bool { return e.Finding != nil }).Finding; f.String() != "p.c:8" || !strings.Contains(f.Source, "moved") {
		t.Errorf("the trap is %s", text(f))
	}
	var done []event.Action
	for _, change := range s.changes {
		done = append(done, change.Do)
	}
	if !slices.Equal(done, []event.Action{event.Upgrade, event.Rollback, event.Reset, event.Upgrade}) {
		t.Errorf("the changes are %v", done)
	}
}

func TestChangeGivesUpOnAKernelThatDoesNotDrain(t *testing.T) {
	req := keep(countingRequest())
	req.Limits.Timeout = time.Minute
	during(t, req, func(t *testing.T, v *visit) {
		for op := uint32(4); op <= 5; op++ {
			waiting := v.send(event.Control{Do: event.Call, Op: op})
			reset := v.send(event.Control{Do: event.Reset})
			v.after(11 * time.Second)
			if got := v.reply(reset); !strings.Contains(got, "does not finish its tickets") {
				t.Errorf("with op %d, the reset's reply is %s", op, got)
			}
			v.want(event.Control{Do: event.Input, Data: []byte{7}}, "{}")
			v.after(time.Second)
			if got := v.reply(waiting); got != `{"result":7}` {
				t.Errorf("with op %d, the ticket's reply is %s", op, got)
			}
		}
		v.want(event.Control{Do: event.Reset}, "{}")
	})
}
