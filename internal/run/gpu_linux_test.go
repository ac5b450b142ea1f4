package run

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"meshplayground/internal/dev/standin"
	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/report"
	"meshplayground/internal/sandbox"
)

var wholeCorpus = flag.Bool("gpu-corpus", false, "run the whole corpus on the stand-in for the driver")

const standInName = "stand-in GPU 0"

// useStandIn makes the test's children load the stand-in, and fails the test if one breaks its rules.
func useStandIn(t testing.TB) (dir string) {
	t.Helper()
	dir = t.TempDir()
	if err := standin.Install(dir); err != nil {
		t.Fatal(err)
	}
	// The last two would hang a second launch, if they reached the driver.
	for _, variable := range append(standin.Env(dir), "CUDA_LAUNCH_BLOCKING=1", "CUDA_MODULE_LOADING=LAZY") {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	t.Setenv("CUDA_VISIBLE_DEVICES", "0,1")
	t.Cleanup(func() {
		if violations := standin.Violations(dir); len(violations) > 0 {
			t.Error(violations)
		}
	})
	return dir
}

// onStandIn adds the mesh, and returns its request as a worker would get it.
func onStandIn(t testing.TB, dir string, req setup) setup {
	t.Helper()
	if err := standin.Add(dir, req.Files, req.Name); err != nil {
		t.Fatal(err)
	}
	req.On = GPU
	build, modules := req, map[string][]byte{}
	build.Mode, build.PTX = BuildOnly{For: req.AsCheck()}, true
	confined(t.Context(), build, func(e event.Event) {
		if e.Build != nil {
			modules[e.Build.Program] = []byte(e.Build.PTX)
		}
	})
	req.Modules = modules
	return req
}

func configure(t *testing.T, dir string, settings ...string) {
	t.Helper()
	if err := standin.Configure(dir, settings...); err != nil {
		t.Fatal(err)
	}
}

// gpuToy does what its op says. Line 6 has its one trap, and line 7 its one shuffle.
const gpuToy = `static uint32_t calls; if (op == 3) return c->thread ? 0 : ++calls;
if (op == 4) mesh_rt_trap();
if (op == 5) return mesh_rt_shfl_bfly(arg, 1);
if (op == 6) mesh_rt_wr((uint8_t *)(uintptr_t)arg, 1);
if (op == 7) { mesh_ctx_set_u32(c, 4096, 1); mesh_rt_wr((uint8_t *)(uintptr_t)arg, 1); }
if (op == 8) { if (c->thread == 0) printf("spinning\n"); while (mesh_rt_ld_acquire(c->view.base) == 0) mesh_rt_nanosleep(100000); }
if (op == 9) return mesh_view_u32(mesh_ctx_scratch_view(c), arg);`

// with gives the program p of a request another manifest and script.
func with(req setup, manifest, script string) setup {
	req.Files = maps.Clone(req.Files)
	req.Files["program.toml"], req.Files["host.star"] = []byte(manifest), []byte("p = program('p')\n"+script)
	return req
}

// crowd makes a mesh of copies of the program p, named p0, p1 and so on.
func crowd(req setup, script string, manifests ...string) setup {
	source, module := req.Files["p.c"], req.Modules["p"]
	req.Files, req.Modules = mesh.Files{"host.star": []byte(script)}, map[string][]byte{}
	for i, manifest := range manifests {
		name := fmt.Sprint("p", i)
		req.Files[name+"/p.c"], req.Files[name+"/program.toml"], req.Modules[name] = source, []byte(manifest), module
	}
	return req
}

func deviceOf(events []event.Event) string { return events[len(events)-1].End.Device }

func TestGPU(t *testing.T) {
	dir := useStandIn(t)
	toy := onStandIn(t, dir, request(gpuToy, ""))
	for name, test := range map[string]func(*testing.T, string, setup){
		"failures": testGPUFailures, "shapes": testGPUShapes, "cards": testGPUCards,
		"hangs": testGPUHangs, "controls": testGPUControls, "confinement": testGPUConfinement,
	} {
		t.Run(name, func(t *testing.T) {
			configure(t, dir)
			test(t, dir, toy)
		})
	}
}

func testGPUFailures(t *testing.T, dir string, toy setup) {
	const lacking, invalid, failed = event.Lacking, event.Invalid, event.Failed
	for _, c := range []struct {
		setting, manifest, script string
		status                    event.Status
		kind                      event.Kind
		place, says               string
	}{
		{"devices 0", "", "", lacking, event.Machine, "", "shows no GPU"},
		{"fail cuInit 34", "", "", lacking, event.Machine, "", "the toolkit's stub"},
		{"fail cuInit 803", "", "", lacking, event.Machine, "", "different versions"},
		{"fail cuInit 304", "", "", lacking, event.Machine, "", "/dev/nvidia*"},
		{"fail cuDeviceGetName 999", "", "", lacking, event.Machine, "", "cuDeviceGetName gave error 999"},
		{"fail cuDeviceGetAttribute 1", "", "", lacking, event.Machine, "", "CUDA_ERROR_INVALID_VALUE"},
		{"attribute 75 7", "", "", lacking, event.Machine, "", "compute capability 7.0"},
		{"attribute 19 0", "", "", lacking, event.Machine, "", "cannot map"},
		{"fail cuDevicePrimaryCtxRetain 46", "", "", lacking, event.Machine, "", "not available"},
		{"fail cuMemHostAlloc 2", "", "", lacking, event.Machine, "", "out of memory"},
		{"fail cuStreamCreate 201", "", "", lacking, event.Machine, "", "cuStreamCreate"},

		{"reject shfl.sync.bfly", "", "", invalid, event.Compile, "p.c:7", "Not a name of any known instruction"},
		{"reject .address_size", "", "", invalid, event.Compile, "p.c", "of the PTX)"},
		{"fail cuModuleLoadDataEx 218", "", "", invalid, event.Compile, "p.c", "CUDA_ERROR_INVALID_PTX"},
		{"fail cuModuleLoadDataEx 209", "", "", invalid, event.Unsupported, "p.c", "another kind of GPU"},
		{"fail cuModuleLoadDataEx 221", "", "", lacking, event.Machine, "", "ptxjitcompiler"},
		{"fail cuModuleLoadDataEx 222", "", "", lacking, event.Machine, "p.c", "newer than this driver"},
		{"fail cuModuleLoadDataEx 2", "", "", invalid, event.Limit, "p.c", "no room for the code"},
		{"fail cuModuleGetFunction 500", "", "", invalid, event.Compile, "p.c", "no kernel named mesh_main"},
		{"fail cuModuleGetGlobal_v2 500", "", "", invalid, event.Compile, "p.c", "no uint32_t MESH_RT_ABI"},
		{"abi 6", "", "", invalid, event.Compile, "p.c", "built for MESH_RT_ABI 6, and this runtime is 106"},

		{"attribute 97 65536", "shared_bytes = 65536", "", invalid, event.Limit, "p.c", "66048 bytes of shared memory"},
		{"static 4096", "shared_bytes = 228864", "", invalid, event.Limit, "p.c", "233472 bytes of shared memory"},
		{"attribute 39 512", "warps = 32", "", invalid, event.Limit, "p.c", "cannot hold a node"},
		{"", "nodes = 9\nwarps = 16", "", invalid, event.Limit, "p.c", "9 nodes must all be resident"},
		{"", "nodes = 3\nsystems = 3\nshared_bytes = 200000", "", invalid, event.Limit, "p.c", "9 nodes must all be resident"},
		{"attribute 106 2", "nodes = 17", "", invalid, event.Limit, "p.c", "a multiprocessor holds 2"},
		{"", "scratch_bytes = 0x30000000\nsystems = 2", "", invalid, event.Limit, "", "--max-memory"},
		{"fail cuMemAlloc_v2 2", "scratch_bytes = 64", "", invalid, event.Limit, "p.c", "no room for the 64 bytes"},
		{"local 600000", "", "", invalid, event.Limit, "p.c", "bytes of stack"},
		{"fail cuLaunchKernel 701", "", "", failed, event.Limit, "p.c", "too many threads or registers"},

		{"", "", "p.call(4)", failed, event.Trap, "p.c:6", "the program trapped"},
		{"", "", "p.publish(4, 0)", failed, event.Trap, "p.c:6", "the program trapped"},
		{"", "systems = 2", "program('p', 1).call(6, 8)", failed, event.Bounds, "p.c", "system 1, node 0"},
		{"", "", "p.call(7, 8)", failed, event.Fault, "p.c", "4096"},
		{"fail cuStreamQuery 702", "", "", lacking, event.Machine, "", "watchdog"},
		{"fail cuStreamQuery 710", "", "", failed, event.Trap, "", "assertion"},
		{"fail cuStreamQuery 714", "", "", failed, event.Bounds, "", "--stack-bytes"},
		{"fail cuStreamQuery 715", "", "", failed, event.Trap, "", "trapped"},
		{"fail cuStreamQuery 716", "", "", failed, event.Misaligned, "", "multiple of its size"},
		{"fail cuStreamQuery 717", "", "", failed, event.Bounds, "", "kind of memory"},
		{"fail cuStreamQuery 718", "", "", failed, event.Bounds, "", "no function"},
		{"fail cuStreamQuery 214", "", "", lacking, event.Machine, "", "error 214"},
		{"vanish 1", "", "", failed, event.Trap, "p.c", "was not halted"},
	} {
		t.Run(c.says, func(t *testing.T) {
			configure(t, dir, c.setting)
			lastFinding(t, record(t.Context(), t, confined, with(toy, c.manifest, c.script), nil), c.status, c.kind, c.place, c.says)
		})
	}

	configure(t, dir)
	req := crowd(toy, "", slices.Repeat([]string{"systems = 7"}, 5)...)
	lastFinding(t, record(t.Context(), t, confined, req, nil), invalid, event.Limit, "", "35 kernels")
	req = with(toy, "", "")
	req.Modules = map[string][]byte{"p": []byte("\x7fELF\x00")}
	lastFinding(t, record(t.Context(), t, confined, req, nil), invalid, event.Compile, "p.c", "no text")

	configure(t, dir, "attribute 17 1")
	lastFinding(t, record(t.Context(), t, confined, toy, nil), event.Passed, event.Machine, "", "drives a display")
}

// testGPUShapes relies on the stand-in to refuse, or never to start, what a GPU would not hold.
func testGPUShapes(t *testing.T, dir string, toy setup) {
	const relaunch = `p, q = program("p0"), program("p1")
t = q.publish(8, 0)
p.call(3)
p.halt()
p.launch()
q.write(0, [1])
q.wait(t)
print(p.call(3), p.call(9, 60))`
	for _, c := range []struct {
		name, setting string
		req           setup
		prints        string
	}{
		{"a node whose warps fill the register files unevenly", "", with(toy, "warps = 18", "print(p.call(5, 7))"), "7"},
		{"more than 48 KiB", "", with(toy, "shared_bytes = 228864", "print(p.call(3))"), "1"},
		{"globals of its own in each system", "local 4096", with(toy, "systems = 2", "print(p.call(3), p.call(3), program('p', 1).call(3))"), "1 2 1"},
		{"a relaunch beside a task", "", crowd(toy, relaunch, "scratch_bytes = 64", ""), "spinning\n2 0"},
		{"more than 8 streams", "", crowd(toy, "print(program('p2', 2).call(3))", "systems = 3", "systems = 3", "systems = 3"), "1"},
		{"fit stops at 32", "", with(toy, `nodes = "fit"`, "print(p.nodes)"), "32"},
		{"fit leaves room", "attribute 16 2", crowd(toy, "print(program('p0').nodes)", "nodes = \"fit\"\nshared_bytes = 70000", "nodes = 1"), "5"},
	} {
		t.Run(c.name, func(t *testing.T) {
			configure(t, dir, c.setting)
			wantOK(t, summaryOf(record(t.Context(), t, inProcess, c.req, nil)), nil, strings.Split(c.prints, "\n"))
		})
	}
}

func testGPUCards(t *testing.T, dir string, toy setup) {
	configure(t, dir, "devices 2")
	for _, run := range []runner{inProcess, confined} {
		for card, want := range []string{"stand-in GPU 1", "stand-in GPU 0"} {
			t.Setenv("CUDA_VISIBLE_DEVICES", "1,0")
			toy.Card = card
			if events := record(t.Context(), t, run, toy, nil); deviceOf(events) != want || !summaryOf(events).OK {
				t.Errorf("card %d is %q, with %s", card, deviceOf(events), describe(summaryOf(events)))
			}
		}
	}
	toy.Card = 2
	lastFinding(t, record(t.Context(), t, confined, toy, nil), event.Lacking, event.Machine, "", "no GPU number 2")

	toy.Mode = BuildOnly{}
	if events := record(t.Context(), t, confined, toy, nil); deviceOf(events) != "" || !summaryOf(events).OK {
		t.Errorf("a build used %q, with %s", deviceOf(events), describe(summaryOf(events)))
	}
}

// testGPUHangs also shows that printf arrives while its kernel runs, and that each run leaves the next unharmed.
func testGPUHangs(t *testing.T, _ string, toy setup) {
	req := with(toy, "", "p.call(8)")
	interrupt := func(run runner) []event.Event {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		events := record(ctx, t, run, req, func(e event.Event) {
			if e.Output != nil {
				cancel()
			}
		})
		if deviceOf(events) != standInName {
			t.Errorf("the device is %q", deviceOf(events))
		}
		return events
	}
	lastFinding(t, interrupt(inProcess), event.Failed, event.Limit, "p.c", `interrupted; "p" was in a task`, "node 0", "the script was here")
	lastFinding(t, interrupt(confined), event.Failed, event.Limit, "", "interrupted")

	req.Limits.Timeout = 100 * time.Millisecond
	if got := summarise(t, req); got.Status != event.Failed || !saysAll(got.Findings[0], []string{"longer than the limit of 100ms"}) {
		t.Errorf("got %s", describe(got))
	}
	wantOK(t, summarise(t, with(toy, "", "print(p.call(3))")), nil, []string{"1"})
}

func testGPUControls(t *testing.T, _ string, toy setup) {
	req, controls := keep(with(toy, "", "p.call(3)")), make(chan event.Control, 4)
	req.Mode, req.Controls = Plain{Record: true, Traces: true, Stay: StayAlways}, controls
	events := record(t.Context(), t, confined, req, func(e event.Event) {
		switch {
		case e.Verdict != nil:
			controls <- event.Control{ID: 1, Do: event.SetSpeed, Speed: 0.5}
			controls <- event.Control{ID: 2, Do: event.Pause}
			controls <- event.Control{ID: 3, Do: event.Call, Program: "p", Op: 3}
			controls <- event.Control{ID: 4, Do: event.Resume}
		case e.Reply != nil && e.Reply.ID == 3:
			controls <- event.Control{ID: 5, Do: event.Stop}
		}
	})
	replies := all[event.Reply](events)
	if !strings.Contains(replies[0].Error, "real time") || text(replies[1:]) != `[{"id":2},{"id":4},{"id":3,"ticket":2,"result":2},{"id":5}]` {
		t.Errorf("got the replies %s", text(replies))
	}
	end, tasks := events[len(events)-1].End, all[event.History](events)[0].Trace.Tasks
	if !end.Stopped || end.Status != event.Passed || len(tasks) != 2 {
		t.Fatalf("got %+v after the tasks %+v", end, tasks)
	}
	// The stand-in's timer is decades ahead of the run's.
	for _, task := range tasks {
		if task.StartNS == 0 || task.StartNS > task.EndNS || task.EndNS > end.TimeNS {
			t.Errorf("%+v is not within the run's %d ns", task, end.TimeNS)
		}
	}
}

func testGPUConfinement(t *testing.T, dir string, toy setup) {
	if err := sandbox.Supported(); err != nil {
		t.Skip(err)
	}
	t.Setenv("PLAYGROUND_WORKER_TOKEN", secretText)
	t.Setenv("LD_LIBRARY_PATH", t.TempDir()+"::"+dir)
	req := with(toy, "", "print('up')\np.call(8)")
	req.Gate = &sandbox.Gate{}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var child int
	record(ctx, t, confined, req, func(e event.Event) {
		if e.Output == nil || child != 0 {
			return
		}
		defer cancel()
		child = req.Gate.Pids()[0]
		if env := procFile(child, "environ"); strings.Contains(env, secretText) || !strings.Contains(env, "LD_LIBRARY_PATH="+dir+"\x00") {
			t.Errorf("the environment is %q", env)
		}
		threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", child))
		for _, thread := range threads {
			if status := procFile(child, "task/"+thread.Name()+"/status"); !strings.Contains(status, "Seccomp:\t2") || !strings.Contains(status, "NoNewPrivs:\t1") {
				t.Errorf("thread %s is not confined", thread.Name())
			}
		}
	})
	if child == 0 || stateOf(child) != "" {
		t.Errorf("the process %d was never there, or is left", child)
	}
	lastFinding(t, record(t.Context(), t, confined, with(toy, "", "one = [0]\nx = one * 900000000"), nil), event.Failed, event.Limit, "", "more memory")
}

// TestGPUAgreesWithWasm takes meshes whose result on wasm TestMeshes judges.
func TestGPUAgreesWithWasm(t *testing.T) {
	patterns := []string{"corpus/ok/lockstep-exchange", "corpus/ok/scratch-relaunch", "meshes/script/scratch", "meshes/sim/failed-assert",
		"meshes/runtime/grid-barrier-lacks-tickets", "meshes/runtime/libc-exit"}
	if *wholeCorpus {
		patterns = []string{"corpus/*/*", "meshes/sim/failed-assert", "meshes/sim/endless-recursion"}
	}
	dir := useStandIn(t)
	// A GPU does not know the line of a failure, and the order of expects can follow which node took a ticket.
	compared := func(s *report.Summary) outcome {
		o := outcomeOf(s)
		var expects []string
		for _, checked := range s.Expects {
			expects = append(expects, fmt.Sprint(checked))
		}
		o.Expects = slices.Sorted(slices.Values(expects))
		for i, f := range s.Findings {
			o.Findings[i] = fmt.Sprint(f.Severity, f.Kind, f.File)
		}
		return o
	}
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(filepath.Join(repository, "testdata", pattern+".txtar"))
		if len(paths) == 0 {
			t.Errorf("there is no %s", pattern)
		}
		for _, path := range paths {
			data, _ := os.ReadFile(path)
			if filepath.Base(filepath.Dir(path)) == "bugs" && !strings.Contains(string(data), "want: run fault") && !strings.Contains(string(data), "want: run trap") {
				continue
			}
			t.Run(filepath.Base(path), func(t *testing.T) {
				req := read(t, path)
				req.Limits.Timeout = 5 * time.Minute
				if err := standin.Add(dir, req.Files, req.Name); err != nil {
					t.Fatal(err)
				}
				want := compared(summarise(t, req))
				req.On = GPU
				if gpu := summaryOf(record(t.Context(), t, confined, req, nil)); !reflect.DeepEqual(compared(gpu), want) {
					t.Errorf("on wasm:         %.2000s\non the stand-in: %.2000s\n%s", text(want), text(compared(gpu)), describe(gpu))
				}
			})
		}
	}
}
