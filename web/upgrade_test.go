package web

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"meshplayground/internal/event"
	"meshplayground/internal/wire"
)

// applying is the control that gives the doubling program another result.
func applying(result string) event.Control {
	files := doubling(1).Files
	files["double.c"] = strings.Replace(files["double.c"], "2 * arg", result, 1)
	return event.Control{ID: 2, Do: event.Upgrade, Files: files}
}

func (b *tab) wantResultOfFour(want uint32) {
	b.t.Helper()
	if reply := b.ask(event.Control{ID: 1, Do: event.Call, Program: "mesh", Arg: 4}); reply.Result == nil || *reply.Result != want {
		b.t.Fatalf("want the result %d, got %s", want, spell(b.t, reply))
	}
}

func (b *tab) wantRefused(control event.Control, words string) {
	b.t.Helper()
	if reply := b.ask(control); reply.Error == "" || !strings.Contains(spell(b.t, reply), words) {
		b.t.Errorf("want a refusal saying %q, got %.500s", words, spell(b.t, reply))
	}
}

func TestAnUpgradeReachesAWorker(t *testing.T) {
	t.Parallel()
	s := start(t, withToken)
	s.attach()
	b := s.as(1).dial().keepUp()
	s.await("wasm_places_busy", 1)
	if reply := b.ask(applying("3 * arg\n#warning mind this\n")); reply.Error != "" || len(reply.Findings) != 1 {
		t.Fatalf("want only a warning, got %s", spell(t, reply))
	}
	b.wantResultOfFour(12)
	if reply := b.ask(event.Control{ID: 3, Do: event.Rollback}); reply.Error != "" {
		t.Fatal(reply.Error)
	}
	b.wantResultOfFour(8)
}

func TestAnUpgradeIsCompiledAsARunIs(t *testing.T) {
	t.Parallel()
	s := start(t, func(o *Options) { o.Limits.SourceBytes = 4096 })
	b := s.as(1).dial().keepUp()
	b.wantRefused(applying("nothing"), "undeclared identifier")
	b.wantRefused(applying("2 * arg"+strings.Repeat(" ", 4096)), "max-source-bytes")
	// An unconfined compiler would find this file, and the edit would compile.
	outside := filepath.Join(t.TempDir(), "outside.h")
	must(t, os.WriteFile(outside, []byte("7"), 0o644))
	b.wantRefused(applying("\n#include \""+outside+"\"\n"), "does not compile")
	b.wantResultOfFour(8)

	// The modules are the server's to give.
	forged := applying("5 * arg")
	forged.Modules = map[string][]byte{"mesh": []byte("no PTX")}
	if reply := b.ask(forged); reply.Error != "" {
		t.Fatal(spell(t, reply))
	}
	b.wantResultOfFour(20)
	b.control(1, event.Control{ID: 4, Do: event.Stop})
	if end := b.until(func(m wire.Message) bool { return m.End != nil }).End; end.Status != event.Passed {
		t.Errorf("the refused edits have given the run the status %d", end.Status)
	}
}
