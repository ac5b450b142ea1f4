package web

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"meshplayground/internal/event"
	"meshplayground/internal/jobs/worker"
	"meshplayground/internal/run"
	"meshplayground/internal/wire"
	websocket "meshplayground/internal/wire/socket"
)

const token = "a tökén\twith anything in it"

func withToken(o *Options) { o.WorkerToken, o.Capacity.WorkerWait = token, 10*patience }

func (s *testServer) workerOptions(token string) worker.Options {
	root, err := url.Parse(s.url)
	must(s.t, err)
	return worker.Options{Server: root, Token: token, Name: "<box>", On: run.Wasm, Devices: []string{"simulator"}, Log: slog.New(slog.DiscardHandler)}
}

// attach starts a real worker with one place for the simulator, and returns what shuts it down.
func (s *testServer) attach() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	worked := make(chan error, 1)
	go func() { worked <- worker.Work(ctx, s.workerOptions(token)) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if <-worked != nil {
			s.t.Error("the worker was refused")
		}
	})
	s.t.Cleanup(stop)
	s.await("wasm_places", 1)
	return stop
}

// puppet is a connection that claims to be a GPU's, and says what the test has it say.
type puppet struct {
	t     *testing.T
	conn  io.ReadWriteCloser
	lines *json.Decoder
}

const puppetQuery = "?protocol=7.106&on=gpu&device=Puppet&process=p&place=0"

func (s *testServer) puppet() *puppet { return s.puppetAs(puppetQuery) }

func (s *testServer) puppetAs(query string) *puppet {
	s.t.Helper()
	conn, _, err := websocket.Dial(s.t.Context(), s.url+"/"+worker.Route+query, http.Header{"Authorization": {worker.Authorization(token)}})
	must(s.t, err)
	stream := websocket.Stream(conn)
	must(s.t, stream.SetDeadline(time.Now().Add(patience)))
	p := &puppet{t: s.t, conn: stream, lines: json.NewDecoder(bufio.NewReader(stream))}
	s.t.Cleanup(p.die)
	return p
}

func (p *puppet) die() { _ = p.conn.Close() }

func (p *puppet) say(lines ...string) *puppet {
	// The server may hang up in the middle of nonsense.
	_, _ = io.WriteString(p.conn, strings.Join(lines, "\n")+"\n")
	return p
}

// take waits for a job, and begins it.
func (p *puppet) take() (order worker.Order) {
	p.t.Helper()
	must(p.t, p.lines.Decode(&order))
	p.say(`{"v":1,"started":{}}`)
	return order
}

func (p *puppet) awaitHangUp() {
	p.t.Helper()
	if _, err := io.Copy(io.Discard, p.conn); errors.Is(err, context.DeadlineExceeded) {
		p.t.Fatal("the server does not hang up")
	}
}

const passed = `{"v":1,"end":{"status":0}}`

func printed(text string) string { return fmt.Sprintf(`{"v":1,"output":{"text":%q}}`, text) }

// onGPU needs no compiling, and is of use to puppets only.
func onGPU(seed uint64) wire.Run {
	return wire.Run{On: run.GPU, Seed: seed, Files: wire.Files{"k.ptx": "// a module"}}
}

func (b *tab) awaitPlace(place int) {
	b.t.Helper()
	b.until(func(m wire.Message) bool { return m.Waiting != nil && m.Waiting.Place == place })
}

func (b *tab) awaitRestart(words string) {
	b.t.Helper()
	b.until(func(m wire.Message) bool { return m.Restart != nil })
	if note := b.next().Finding; note == nil || note.Severity != event.Note || !strings.Contains(note.Message, words) {
		b.t.Fatalf("after the restart came %v, want a note with %q", note, words)
	}
}

func (s *testServer) workers() (workers wire.Workers) {
	must(s.t, json.Unmarshal([]byte(s.as(0).get("/api/v1/workers").body), &workers))
	return workers
}

func TestOnlyTheTokenAdmitsAWorker(t *testing.T) {
	t.Parallel()
	closed, open := start(t), start(t, withToken)
	elsewhere := open.workerOptions(token)
	elsewhere.Server = elsewhere.Server.JoinPath("elsewhere")
	for words, opts := range map[string]worker.Options{
		"takes no workers": closed.workerOptions(""), "token is wrong": open.workerOptions(token + "!"), "not a playground's answer": elsewhere,
	} {
		if f, _ := errors.AsType[*event.Finding](worker.Work(t.Context(), opts)); f == nil || f.Kind != event.Machine || !strings.Contains(f.Message, words) {
			t.Errorf("got %v, want %q", f, words)
		}
	}
	for words, query := range map[string]string{
		"same release":   strings.Replace(puppetQuery, "protocol=", "protocol=9", 1),
		"not on":         strings.Replace(puppetQuery, "gpu", "native", 1),
		"printable text": puppetQuery + "&name=%1b[2J",
		"its places":     strings.Replace(puppetQuery, "process=p", "process=a.>", 1),
		"Upgrade":        puppetQuery,
	} {
		open.as(1).get("/"+worker.Route+query, "Authorization", worker.Authorization(token)).wantRefusal(http.StatusBadRequest, words)
	}
	if got := closed.workers(); got.Accepted || got.Online == nil || !open.workers().Accepted {
		t.Errorf("the servers say %+v and %+v", got, open.workers())
	}
	for _, s := range []*testServer{closed, open} {
		s.as(1).post("/api/v1/runs", onGPU(0)).outcome().wantFinding(event.Lacking, "no GPU worker online")
	}
	closed.as(1).post("/api/v1/runs", wire.Run{On: run.Native}).wantRefusal(http.StatusBadRequest, `"on" is`)
}

func TestAWorkerGivesTheServersOwnStream(t *testing.T) {
	t.Parallel()
	s := start(t, withToken, func(o *Options) { o.PathPrefix = "/play" })
	// With a warning of each stage, and more than one message of NATS holds both ways.
	asked := scripted("print(p.call(arg = seed), args)\nimage(p, 0, 1024, 512)\nexpect(len(read_file('data', 'text')), 0)")
	asked.Files["double.c"] += "static int unused;"
	asked.Files["program.toml"], asked.Files["data"] = "view_bytes = 0x200000\nreads = ['nobody']", strings.Repeat("é", 600_000)
	asked.Seed, asked.Args, asked.PTX, asked.Pictures = 21, map[string]string{"k": "v"}, true, new(true)

	here := s.as(1).post("/api/v1/runs", asked).outcome()
	s.attach()
	there := s.as(1).post("/api/v1/runs", asked).outcome()
	if got, want := there.messages[0].Started.Worker, (wire.Worker{Name: "<box>", On: "wasm", Device: "simulator"}); got == nil || *got != want {
		t.Errorf("it ran on %v", got)
	}
	if len(here.findings) != 3 || !reflect.DeepEqual(here.messages[1:], there.messages[1:]) {
		t.Errorf("the server says %q and %v, and the worker %q and %v", here.output, here.findings, there.output, there.findings)
	}

	asked.Files["double.c"] = "int x = ; MESH_PROGRAM(a, b);"
	if got := s.as(1).post("/api/v1/runs", asked).outcome(); got.end.Status != event.Invalid || got.findings[len(got.findings)-1].Kind != event.Compile {
		t.Errorf("bad C gives status %d and %v", got.end.Status, got.findings)
	}
}

func TestTextThatIsNotUTF8MayFillTheOutputOnAWorker(t *testing.T) {
	t.Parallel()
	s := start(t, withToken, func(o *Options) { o.WorkersOnly, o.Limits.OutputBytes = true, 300 })
	s.attach()
	for _, call := range []string{"print(text)", "plot([1], text)", "expect(1, 1, text)"} {
		if got := s.as(1).post("/api/v1/runs", scripted("text = 'é'[:1] * 150\n"+call)).outcome(); got.end.Status != event.Passed || len(got.findings) != 0 {
			t.Errorf("%s gives status %d and %v", call, got.end.Status, got.findings)
		}
	}
}

func TestALiveRunIsSteeredOnAWorkerAndOutlastsIt(t *testing.T) {
	t.Parallel()
	s := start(t, withToken)
	shutDown := s.attach()
	b := s.as(1).dial().keepUp()
	call := event.Control{ID: 1, Do: event.Call, Program: "mesh", Arg: 4}
	if reply := b.ask(call); reply.Result == nil || *reply.Result != 8 {
		t.Errorf("a call gives %+v", reply)
	}
	s.await("wasm_places_busy", 1)
	// The worker is full, so this one stays on the server.
	s.servesOthers()

	shutDown()
	b.awaitRestart("its worker was shut down")
	if started := b.until(func(m wire.Message) bool { return m.Started != nil }).Started; started.Worker != nil {
		t.Errorf("it began again on %v", started.Worker)
	}
	b.until(func(m wire.Message) bool { return m.Mode != nil && m.Mode.Up })
	if reply := b.ask(call); reply.Result == nil || *reply.Result != 8 {
		t.Errorf("after the restart a call gives %+v", reply)
	}
}

func TestStopReachesAWorker(t *testing.T) {
	t.Parallel()
	s := start(t, withToken, func(o *Options) { o.WorkersOnly = true })
	s.as(1).post("/api/v1/runs", doubling(1)).outcome().wantFinding(event.Lacking, "no simulator worker")
	s.attach()
	b := s.as(1).dial().runForEver()
	b.control(1, event.Control{ID: 1, Do: event.Stop})
	if got := b.finish(1); !got.end.Stopped || got.end.Status != event.Passed {
		t.Errorf("a stop gives %+v and %v", got.end, got.findings)
	}
	b.runForEver().send(wire.Command{Version: event.Version, Stop: &wire.StopCommand{ID: 1}})
	b.finish(1).wantFinding(event.Failed, "interrupted")
	// The one place must come free after a reader has gone, too.
	b.runForEver().close()
	s.servesOthers()
}

func TestGPURunsWaitInOrder(t *testing.T) {
	t.Parallel()
	s := start(t, withToken, func(o *Options) { o.Capacity.Waiting = 3 })
	gpu := s.puppet()
	first := s.as(1).dial().run(1, onGPU(1))
	if order := gpu.take(); string(order.Request.Modules["mesh"]) != "// a module" || !order.TakesControls {
		t.Errorf("the order is %+v", order)
	}
	first.until(func(m wire.Message) bool { return m.Started != nil })
	var waiting []*tab
	for place := 1; place <= 3; place++ {
		waiting = append(waiting, s.as(1+place).dial().run(1, onGPU(uint64(1+place))))
		waiting[place-1].awaitPlace(place)
	}
	s.as(9).post("/api/v1/runs", onGPU(9)).wantRefusal(http.StatusServiceUnavailable, "--max-waiting")
	want := wire.Workers{Accepted: true, Waiting: 3, Online: []wire.Online{{Worker: wire.Worker{On: "gpu", Device: "Puppet"}, Places: 1, Busy: 1}}}
	if got := s.workers(); !reflect.DeepEqual(got, want) {
		t.Errorf("the server says %+v", got)
	}

	waiting[0].control(1, event.Control{ID: 1, Do: event.Stop})
	if got := waiting[0].finish(1); !got.end.Stopped || got.end.Status != event.Passed {
		t.Errorf("a stop in the queue gives %+v", got.end)
	}
	waiting[2].awaitPlace(2)

	// A run that has lost its worker goes before those that wait.
	gpu.say(printed("void")).die()
	first.awaitRestart("its worker was lost")
	for i, b := range []*tab{first, waiting[1], waiting[2]} {
		gpu, want := s.puppet(), []uint64{1, 3, 4}[i]
		if seed := gpu.take().Request.Seed; seed != want {
			t.Fatalf("run %d came in place of %d", seed, want)
		}
		gpu.say(printed("done"), `{"v":1,"end":{"status":0,"seed":99,"device":"Another"}}`).awaitHangUp()
		got := b.finish(1)
		got.wantOutput("done")
		if got.end.Seed != want || got.end.Device != "Puppet" {
			t.Errorf("it ends with %+v", got.end)
		}
	}
	if got := s.metric("restarts_total"); got != 1 {
		t.Errorf("%d restarts were counted", got)
	}
}

func TestARunMayLoseOneWorkerButNotTwo(t *testing.T) {
	t.Parallel()
	s := start(t, withToken)
	gpu := s.puppet()
	b := s.as(1).dial().run(1, onGPU(0))
	// Workers that leave in good order do not count.
	for range 2 {
		gpu.take()
		gpu.say(`{"v":1,"error":{"message":"leaving"}}`).awaitHangUp()
		b.awaitRestart("shut down")
		gpu = s.puppet()
	}
	gpu.take()
	gpu.die()
	b.awaitRestart("lost")
	gpu = s.puppet()
	gpu.take()
	gpu.die()
	b.finish(1).wantFinding(event.Lacking, "2 workers were lost")

	gpu = s.puppet()
	b.run(2, onGPU(7))
	if seed := gpu.take().Request.Seed; seed != 7 {
		t.Errorf("the next worker got run %d", seed)
	}
	// Nor does a run that was told to stop begin again.
	b.until(func(m wire.Message) bool { return m.Started != nil })
	b.control(2, event.Control{ID: 5, Do: event.Stop})
	must(t, gpu.lines.Decode(new(event.Control)))
	gpu.die()
	if got := b.finish(2); !got.end.Stopped || got.keys()["reply"] == nil || got.keys()["restart"] != nil {
		t.Errorf("a stop gives %v", got.keys())
	}
}

func TestARunDoesNotWaitForEver(t *testing.T) {
	t.Parallel()
	s := start(t, withToken, func(o *Options) { o.Capacity.WorkerWait, o.Limits.Timeout = time.Millisecond, time.Millisecond })
	gpu := s.puppet()
	live := s.as(1).dial().run(1, onGPU(0))
	gpu.take()
	gpu.say(`{"v":1,"mode":{"up":true}}`)
	live.until(func(m wire.Message) bool { return m.Mode != nil })
	next := s.as(2).dial().run(1, onGPU(0))
	live.finish(1).wantFinding(event.Lacking, "others are waiting")
	next.finish(1).wantFinding(event.Lacking, "--worker-wait")
}

func TestTheQueueHoldsOnlySoMuchPTX(t *testing.T) {
	t.Parallel()
	s := start(t, withToken, func(o *Options) {
		o.Limits.SourceBytes, o.Limits.PTXBytes, o.Capacity.BufferBytes = 8<<20, 4<<20, 4<<20
	})
	sized := func(programs, bytes int) wire.Run {
		asked := wire.Run{On: run.GPU, Files: wire.Files{}}
		for i := range programs {
			asked.Files[fmt.Sprint("p", i, "/program.toml")], asked.Files[fmt.Sprint("p", i, "/k.ptx")] = "", strings.Repeat("/", bytes)
		}
		return asked
	}
	gpu := s.puppet()
	// Each is refused or ended in turn, and must give back what it held.
	for range 2 {
		large := s.as(1).dial().run(1, sized(1, 7<<19))
		gpu.take()
		s.as(2).post("/api/v1/runs", sized(3, 1<<20)).outcome().wantFinding(event.Lacking, "--max-buffer-bytes")
		small := s.as(3).dial().run(1, sized(1, 1<<19))
		small.awaitPlace(1)
		small.close()
		s.await("gpu_jobs_waiting", 0)
		gpu.say(passed)
		large.finish(1).wantOutput()
		gpu = s.puppet()
	}

	s = start(t, withToken, func(o *Options) { o.Limits.PTXBytes = 1000 })
	s.puppet()
	s.as(1).post("/api/v1/runs", sized(2, 501)).outcome().wantFinding(event.Invalid, "all programs together")
}

func TestTheKeyGuardsGPURunsOnly(t *testing.T) {
	t.Parallel()
	s := start(t, withToken, func(o *Options) { o.GPUKey = "sesame" })
	gpu, asked := s.puppet(), onGPU(0)
	s.as(1).post("/api/v1/runs", asked).wantRefusal(http.StatusForbidden, "needs an access key")
	asked.Key = "sesam"
	s.as(1).dial().run(1, asked).finish(1).wantFinding(event.Lacking, "access key for GPU runs is wrong")
	asked.Diagnose = true
	s.as(1).post("/api/v1/runs", asked).outcome().wantOutput()

	asked.Key, asked.Diagnose = "sesame", false
	b := s.as(1).dial().run(1, asked)
	if order := gpu.take(); strings.Contains(spell(t, order), "sesame") {
		t.Error("the worker is told the key")
	}
	gpu.say(passed)
	b.finish(1).wantOutput()
	if !s.workers().KeyRequired {
		t.Error("the server does not say that it needs a key")
	}
}

func TestAWorkersNonsenseGoesNoFurther(t *testing.T) {
	t.Parallel()
	s := start(t, withToken, func(o *Options) { o.Limits.OutputBytes, o.Limits.Findings, o.Limits.PictureBytes = 1000, 1, 1000 })
	warning := `{"v":1,"finding":{"severity":"warning"}}`
	for _, c := range []struct {
		words string
		lines []string
	}{
		{"not the JSON", []string{"<html>"}},
		{"several events", []string{`{"v":1,"output":{},"end":{}}`}},
		{"out of turn", []string{`{"v":1,"started":{}}`}},
		{"out of turn", []string{`{"v":1,"restart":{}}`}},
		{"out of turn", []string{`{"v":1,"waiting":{"place":1}}`}},
		{"not that of the check", []string{`{"v":1,"progress":{"total":1}}`}},
		{"no status", []string{`{"v":1,"end":{"status":77}}`}},
		{"no severity", []string{`{"v":1,"finding":{"severity":"x"}}`}},
		{"does not follow", []string{`{"v":1,"finding":{"severity":"error"}}`, passed}},
		{"size is wrong", []string{`{"v":1,"picture":{"format":"gray8","width":9999,"height":9999,"pixels":"AA=="}}`}},
		{"no mesh", []string{`{"v":1,"state":{}}`}},
		{"no mesh", []string{`{"v":1,"layout":{"systems":1000000000}}`}},
		{"limits", []string{printed(strings.Repeat("a", 1000))}},
		{"limits", []string{printed(strings.Repeat("\uFFFD", 1000))}},
		{"limits", slices.Repeat([]string{warning}, 6)},
		{"limits", []string{`{"v":1,"verdict":{}}`, printed(strings.Repeat("a", 1000))}},
		{"no script can give", []string{`{"v":1,"file":{"name":"../x","size":1,"data":"AA=="}}`}},
		{"limits", slices.Repeat([]string{`{"v":1,"file":{"name":"` + strings.Repeat("a", 200) + `","data":""}}`}, 6)},
		{"too many parts", []string{`{"v":1,"state":{"programs":[` + strings.Repeat("{},", 2<<20) + `{}]}}`}},
		{"too long", []string{strings.Repeat("a", 17<<20)}},
	} {
		gpu := s.puppet()
		b := s.as(1).dial().run(1, onGPU(0))
		gpu.take()
		gpu.say(c.lines...).awaitHangUp()
		for m := b.next(); m.Restart == nil; m = b.next() {
			if m.End != nil || m.Output != nil || m.Picture != nil || m.State != nil || m.Layout != nil {
				t.Fatalf("%.60s gave %.200s", c.lines[0], spell(t, m))
			}
		}
		if note := b.next().Finding; !strings.Contains(note.Message, c.words) {
			t.Errorf("%.60s gave %v, want %q", c.lines[0], note, c.words)
		}
		b.close()
		s.await("gpu_jobs_waiting", 0)
		s.await("sockets_open", 0)
	}

	// It cannot speak for another run, or put its own words in the server's mouth.
	gpu := s.puppet()
	b := s.as(1).dial().run(1, onGPU(0))
	gpu.take()
	gpu.say(`{"v":9,"run":2,"output":{"text":"mine","html":"<b>"}}`, `{"v":1,"build":{"program":"forged"}}`, `{"v":1,"later":{}}`, passed)
	got := b.finish(1)
	got.wantOutput("mine")
	if strings.Contains(spell(t, got.messages), "forged") || len(got.messages) != 4 {
		t.Errorf("the client got %s", spell(t, got.messages))
	}
	s.puppet().say("before any job").awaitHangUp()
}
