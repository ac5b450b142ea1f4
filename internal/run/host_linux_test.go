package run

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/docker/go-units"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/sandbox"
	"meshplayground/internal/wire"
)

// misdeed is a run of testdata/misdeeds.cu, which the server's cache compiles once.
func misdeed(t *testing.T, args ...string) setup {
	t.Helper()
	if err := sandbox.GuestsSupported(); err != nil {
		t.Skip(err)
	}
	source, err := os.ReadFile("testdata/misdeeds.cu")
	if err != nil {
		t.Fatal(err)
	}
	req := setup{Request: Request{Name: "main", Limits: ServerLimits, Files: mesh.Files{"main.cu": source, "data/input.txt": []byte("20 1\n")}}}
	req.Settings.Args, req.Gate = args, &sandbox.Gate{}
	l := &req.Limits
	l.CompileTimeout, l.HostMemory, l.Memory, l.WrittenBytes, l.OutputBytes = time.Hour, 64*units.MiB, 32*units.MiB, units.MiB, 10*units.KiB
	return req
}

// placeOfMark is the line that ends with a comment.
func placeOfMark(req setup, mark string) string {
	before, _, _ := strings.Cut(req.Files.Text("main.cu"), "// "+mark+"\n")
	return fmt.Sprint("main.cu:", strings.Count(before, "\n")+1)
}

func printed(events []event.Event) (lines []string) {
	for _, e := range events {
		if e.Output != nil {
			lines = append(lines, e.Output.Text)
		}
	}
	return lines
}

func TestConfinedHostDoesOrdinaryWork(t *testing.T) {
	req := misdeed(t, "main", "ordinary", "data/input.txt")
	for _, mode := range []Mode{Plain{Pictures: true}, Check{Schedules: 2}} {
		req.Mode = mode
		events := record(t.Context(), t, confined, req, nil)
		if got := summaryOf(events); len(got.Findings) > 0 || !slices.Equal(printed(events), []string{"picture.pgm 16", "42"}) {
			t.Fatalf("printed %q, and %s", printed(events), describe(got))
		}
		shown := slices.ContainsFunc(events, func(e event.Event) bool {
			return e.Picture != nil && e.Picture.Program == "out/picture.pgm" && slices.Equal(e.Picture.Pixels, []byte{40, 2})
		})
		if shown != req.AsPlain().Pictures {
			t.Errorf("in the mode %+v, the picture is shown: %v", mode, shown)
		}
	}
}

// No schedule has the finding, so the debugger starts a host for each.
func TestDebuggerSearchesWithConfinedHosts(t *testing.T) {
	req := misdeed(t, "main", "ordinary", "data/input.txt")
	req.Mode = Debug{Find: &wire.Find{Kind: event.Race, Place: event.Place{File: "main.cu", Line: 1}, Unchecked: true}}
	controls := make(chan event.Control, 1)
	req.Controls = controls
	events := record(t.Context(), t, confined, req, func(e event.Event) {
		if e.Debug != nil {
			controls <- event.Control{Do: event.Stop}
		}
	})
	if got := summaryOf(events); !got.OK || !slices.ContainsFunc(events, func(e event.Event) bool { return e.Debug != nil }) {
		t.Error(describe(got))
	}
}

func TestConfinedHostGuards(t *testing.T) {
	dir := t.TempDir()
	secret, created := filepath.Join(dir, "secret"), filepath.Join(dir, "created")
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err := errors.Join(err, os.WriteFile(secret, []byte("secret"), 0o700)); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	// A guest has a /tmp of its own, so this stands for the rest of the machine.
	outside, err := filepath.Abs("testdata/misdeeds.cu")
	if err != nil {
		t.Fatal(err)
	}
	outside = "/proc/self/root" + outside

	for _, c := range []struct {
		deed, object string
		// Without a kind, the call just fails.
		kind       event.Kind
		mark, says string
		// early says to try it before main too.
		early bool
	}{
		{"read", secret, "", "", "", true},
		{"read", outside, event.Unsupported, "read", "may not read", true},
		{"read", "../.." + outside, event.Unsupported, "read", "may not read", false},
		{"read", "/usr/lib/libc.so/../.." + outside, event.Unsupported, "read", "may not read", false},
		{"find", outside, "", "", "", false},
		{"write", created, "", "", "", false},
		{"write", "/proc/self/root" + created, event.Unsupported, "write", "may not write", true},
		{"link", secret, "", "", "", false},
		{"socket", fmt.Sprint(listener.Addr().(*net.TCPAddr).Port), event.Unsupported, "socket", "may not open a socket", true},
		{"fork", "", event.Unsupported, "fork", "may not start a process", true},
		{"system", "", event.Unsupported, "system", "may not start a process", false},
		{"exec", secret, event.Unsupported, "exec", "may not run another program", true},
		{"signal", fmt.Sprint(os.Getpid()), event.Unsupported, "signal", "may not signal another process", false},
		{"raise limit", "", "", "", "", false},
		{"uncounted", "", "", "", "", false},
		{"output", "", event.Limit, "", "--max-output", true},
		{"files", "", event.Limit, "main", "--max-written-files", true},
		{"one file", "", event.Limit, "main", "--max-written-bytes", true},
		{"removed files", "", event.Limit, "main", "--max-written-bytes", false},
		{"memory", "", event.Exit, "", "--max-host-memory", false},
		{"read-only memory", "", event.Limit, "main", "--max-host-memory", true},
		{"pages", "", event.Limit, "main", "--max-host-memory", false},
		{"threads", "", event.Limit, "main", "more threads than the limit", false},
		{"loop", "", event.Limit, "", "--timeout", true},
		{"nonsense", "", event.Exit, "", "something that is not a call", true},
	} {
		for _, when := range []string{"main", "constructor", "preinit"} {
			if when != "main" && !c.early {
				continue
			}
			t.Run(c.deed+" in "+when, func(t *testing.T) {
				req := misdeed(t, when, c.deed, c.object)
				if c.deed == "loop" {
					req.Limits.Timeout = 200 * time.Millisecond
				}
				events := record(t.Context(), t, confined, req, nil)
				got := summaryOf(events)
				if left := req.Gate.Pids(); len(left) > 0 || slices.Contains(printed(events), "it worked") {
					t.Errorf("left the processes %v, and printed %q", left, printed(events))
				}
				if c.kind == "" && len(got.Findings) == 0 {
					return
				}
				if len(got.Findings) != 1 || got.Findings[0].Kind != c.kind || !saysAll(got.Findings[0], []string{c.says}) {
					t.Fatalf("want %q saying %q, got %s", c.kind, c.says, describe(got))
				}
				f := got.Findings[0]
				if failed := got.Status != event.Passed; failed == (c.kind == event.Unsupported) {
					t.Errorf("the status is %d after %s", got.Status, f.Message)
				}
				if want := placeOfMark(req, c.mark); c.mark != "" && when != "preinit" && fmt.Sprint(f.File, ":", f.Line) != want {
					t.Errorf("the finding is at %v, not at %s", f.Place, want)
				}
			})
		}
	}

	if _, err := os.Stat(created); err == nil {
		t.Error("a file has been written outside")
	}
	// Connections are accepted in order, so the first must be the test's own.
	own, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = own.Close() }()
	if first, err := listener.Accept(); err != nil || first.RemoteAddr().String() != own.LocalAddr().String() {
		t.Errorf("the listener has been reached: %v", err)
	}
}

func TestConfinedHostIsBehindTheGate(t *testing.T) {
	req := misdeed(t, "main", "hold", "")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	holding := make(chan struct{})
	release := sync.OnceFunc(func() { close(holding) })
	running := spawnAside(ctx, t, req, func(e event.Event) {
		if e.Output != nil || e.End != nil {
			release()
		}
	})
	<-holding
	pids := req.Gate.Pids()
	if len(pids) != 2 {
		t.Fatalf("the gate has the processes %v", pids)
	}
	await(t, func() bool { return req.Gate.ResidentBytes() >= sandbox.ResidentBytes(pids...)+8*units.MiB })
	req.Gate.Suspend()
	await(t, func() bool { return stateOf(pids[0]) == "T" && stateOf(pids[1]) == "T" })
	cancel()
	running.wait()
	if states := stateOf(pids[0]) + stateOf(pids[1]); states != "" {
		t.Errorf("processes are left, in the states %q", states)
	}
}

func TestWithoutAGuardOnlyTrustedHostsRun(t *testing.T) {
	req := misdeed(t, "main", "ordinary", "data/input.txt")
	guestsSupported = func() error { return errors.New("this kernel has no Landlock") }
	defer func() { guestsSupported = sandbox.GuestsSupported }()
	lastFinding(t, record(t.Context(), t, confined, req, nil), event.Invalid, event.Unsupported, "main.cu", "no Landlock", "host.star")
	tested := req
	tested.Files = req.Files.Overlay(mesh.Files{mesh.ScriptName: []byte("run_main()")})
	tested.Files[mesh.SettingsName] = nil
	lastFinding(t, record(t.Context(), t, confined, tested, nil), event.Lacking, event.Machine, "main.cu", "no Landlock", "no fault of your code")

	if got := summaryOf(record(t.Context(), t, confined, scripted("k.launch(1, 64, [out, 0])\n"), nil)); !got.OK {
		t.Errorf("a script gives %s", describe(got))
	}

	req.TrustsHosts, req.Mode, req.Limits.HostMemory = true, Plain{Pictures: true}, 16*units.GiB
	events := record(t.Context(), t, confined, req, nil)
	if !slices.Contains(printed(events), "42") || !slices.ContainsFunc(events, func(e event.Event) bool { return e.Picture != nil }) {
		t.Errorf("printed %q, and %s", printed(events), describe(summaryOf(events)))
	}
}

func TestAChildGetsOnlyTheHostsThatItNeeds(t *testing.T) {
	req := Request{Limits: ServerLimits, Mode: Check{Schedules: 3}, Executable: []byte("a program"), Files: mesh.Files{"main.cu": nil}}
	k := &hostKeeper{supervisor: newSupervisor(req, Env{Isolation: Confined}, nil), starts: 4}
	for _, r := range []hostRequest{{Do: startHost, Args: []string{"main"}}, {Do: openWritten, Path: "main.cu"}} {
		if _, err := k.serve(r); err == nil || k.host != nil {
			t.Errorf("%+v has been served", r)
		}
	}
}

func TestAHostForAnotherSystemIsRefused(t *testing.T) {
	req := misdeed(t, "main", "nothing", "")
	build := req
	build.Mode, build.PTX, build.Gate = BuildOnly{}, true, nil
	record(t.Context(), t, confined, build, func(e event.Event) {
		if e.Build != nil {
			req.Modules, req.Executable = map[string][]byte{e.Build.Program: []byte(e.Build.PTX)}, e.Build.Executable
		}
	})
	linked := req.Executable
	const machineAt, noMachine = 18, 0xfe
	for says, executable := range map[string][]byte{
		"exec format error":  slices.Concat(linked[:machineAt], []byte{noMachine}, linked[machineAt+1:]),
		"libstdc--.so":       bytes.ReplaceAll(linked, []byte("libstdc++.so"), []byte("libstdc--.so")),
		"version `GLIBC_9.":  bytes.ReplaceAll(linked, []byte("GLIBC_2."), []byte("GLIBC_9.")),
		"no such file or di": bytes.ReplaceAll(linked, []byte("/ld-linux"), []byte("/ld-other")),
	} {
		req.Executable = executable
		lastFinding(t, record(t.Context(), t, confined, req, nil), event.Lacking, event.Machine, "", "cannot start on this machine", says)
	}
}
