package run

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
)

var floodSeeds = flag.Uint64("flood-seeds", 3, "seeds for which changes come at random under a flood")

// flood is the mesh that testdata/flood.txtar describes. Its script holds each run to a model.
func flood(t *testing.T, seed uint64, steps int) setup {
	req := read(t, "testdata/flood.txtar")
	req.Seed, req.Args = seed, map[string]string{"steps": fmt.Sprint(steps)}
	return req
}

func TestChangesUnderAFloodLoseNothing(t *testing.T) {
	t.Parallel()
	modules := precompiled(t, flood(t, 0, 0)).Modules
	done := map[string]int{}
	for seed := range *floodSeeds {
		req := flood(t, seed, 40)
		req.Modules, req.Mode = modules, Plain{Record: seed == 0}
		events := record(t.Context(), t, inProcess, req, nil)
		wantOK(t, summaryOf(events), nil, nil)
		for _, change := range all[event.Change](events) {
			done[fmt.Sprint(change.Do, " ", change.Afresh)]++
		}
	}
	if len(done) != 4 {
		t.Errorf("the seeds must bring upgrades of both kinds, rollbacks and resets, and bring %v", done)
	}

	req := flood(t, 1, 20)
	req.Modules, req.Mode = modules, Check{Schedules: 3}
	got := summarise(t, req)
	if !got.OK || slices.ContainsFunc(got.Findings, func(f *event.Finding) bool { return f.Kind == event.Race }) {
		t.Errorf("want a clean check, got %s", describe(got))
	}
}

// withUpgrade adds upgrades/next.c, whose task's body is its line 7, and its manifest unless that is empty.
func withUpgrade(req setup, task, manifest string) setup {
	req.Files["upgrades/next.c"] = append([]byte("\n\n"), request(task, "").Files["p.c"]...)
	if manifest != "" {
		req.Files["upgrades/next.toml"] = []byte(manifest)
	}
	return req
}

const upgradeLine = "p.upgrade('upgrades/next.c')\n"

func TestFindingsOfAnUpgrade(t *testing.T) {
	t.Parallel()
	req := withUpgrade(request("", upgradeLine+"p.call()"), "mesh_ctx_set_u32(c, 0, c->thread);", "warps = 2")
	f := lastFinding(t, record(t.Context(), t, inProcess, checked(req, 1), nil), event.Failed, event.Race, "upgrades/next.c:7")
	if !strings.Contains(f.Source, "mesh_ctx_set_u32") || f.Conflict.Sides[0].Warps != 2 {
		t.Errorf("the finding quotes %q, of a node with %d warps", f.Source, f.Conflict.Sides[0].Warps)
	}

	req.Mode = Plain{Profile: true}
	lines := last[event.Profile](record(t.Context(), t, inProcess, req, nil)).Lines
	if !slices.ContainsFunc(lines, func(l event.ProfileLine) bool {
		return l.File == "upgrades/next.c" && l.Line == 7 && l.GlobalRequests == 2
	}) {
		t.Errorf("the profile lacks the upgrade's stores: %s", text(lines))
	}
}

// The table's words are the host's atomics, so a volatile read of one is no race. A plain read still is, and draws a warning.
func TestAPlainReadOfTheTableRacesWithAnUpgrade(t *testing.T) {
	t.Parallel()
	req := withUpgrade(request("", "q = program('q')\nq.publish()\nsleep(0.1)\n"+upgradeLine), "", "view_bytes = 8")
	req.Files["p/p.c"], req.Files["p/program.toml"] = req.Files["p.c"], nil
	req.Files["q/q.c"] = request("while (mesh_ctx_prog_state(c, 0) && *(uint32_t *)(c->mb + mesh_prog_entry(0) + MESH_PT_VIEW_BYTES) != 8) {}", "").Files["p.c"]
	req.Files["q/program.toml"] = []byte("reads = ['*']")
	delete(req.Files, "p.c")
	delete(req.Files, "program.toml")
	got := summarise(t, checked(req, 1))
	if !slices.ContainsFunc(got.Findings, func(f *event.Finding) bool { return f.Kind == event.Race && f.File == "q/q.c" }) {
		t.Errorf("want a race, got %s", describe(got))
	}
}

func TestRefusedChanges(t *testing.T) {
	t.Parallel()
	base := withUpgrade(request("if (op == 9) while (!mesh_rt_ld_acquire(c->view.base)) {}", upgradeLine), "", "")
	base.Files["program.toml"] = []byte("inbox = '0x100:4:4'\ninput = 4")
	base = precompiled(t, base)
	for _, c := range []struct {
		script, manifest string
		kind             event.Kind
		says             string
	}{
		{"p.rollback()", "", event.Script, "no previous image"},
		{upgradeLine + "p.rollback()\np.rollback()", "", event.Script, "no previous image"},
		{"p.upgrade('p.c')", "", event.Script, "under upgrades/"},
		{"p.upgrade('upgrades/nxt.c')", "", event.Script, "has no file"},
		{"p.unload()\n" + upgradeLine, "", event.Script, "unloaded"},
		{"p.halt()\np.publish()\np.reset()", "", event.Script, "is halted"},
		{upgradeLine, "name = 'q'", event.Script, "cannot upgrade"},
		{upgradeLine, "peer = 'lockstep'", event.Script, "cannot change peer"},
		{upgradeLine, "scratch_bytes = 0xffffffff", event.Limit, "simulated memory"},
		{"p.push([1])\n" + upgradeLine, "inbox = '0x100:4:8'", event.Script, "holds 1 record"},
		{"p.push([1])\np.push([2])\n" + upgradeLine, "inbox = '0x100:2:4'", event.Script, "holds 2 records"},
		{"p.input('abc')\n" + upgradeLine, "input = 2", event.Script, "holds 3 bytes"},
		{"p.publish(9)\n" + upgradeLine, "", event.Deadlock, "to finish its tickets before the change"},
	} {
		req := base
		req.Files = maps.Clone(base.Files)
		req.Files["host.star"] = []byte("p = program('p')\n" + c.script)
		if c.manifest != "" {
			req.Files["upgrades/next.toml"] = []byte(c.manifest)
		}
		got := summarise(t, req)
		if got.Status != event.Failed || got.Findings[0].Kind != c.kind || !saysAll(got.Findings[0], []string{c.says}) {
			t.Errorf("%q with %q: want %s saying %q, got %s", c.script, c.manifest, c.kind, c.says, describe(got))
		}
	}
}

// Each image takes 4 MiB of globals and as much scratch memory, so a leak of either soon meets the limit.
func TestUpgradesFreeWhatTheyReplace(t *testing.T) {
	t.Parallel()
	const task = "static volatile uint8_t big[4 << 20]; return c->thread ? 0 : ++big[arg];"
	req := withUpgrade(request(task, `for i in range(24):
    expect(p.upgrade("upgrades/next.c"), False)
    expect(p.call(), 1)
    p.rollback()
    expect(p.upgrade("upgrades/next.c"), False)
    p.rollback()`), task, "view_abi = 1\nscratch_bytes = 0x400000\nwarps = 8")
	req.Limits.Memory = 32 << 20
	wantOK(t, summarise(t, req), nil, nil)
}

// edit is the control that applies a mesh's files, with one text replaced in one of them.
func edit(files mesh.Files, name, old, replacement string) event.Control {
	edited := map[string]string{}
	for each, data := range files {
		edited[each] = string(data)
	}
	edited[name] = string(bytes.Replace(files[name], []byte(old), []byte(replacement), 1))
	return event.Control{Do: event.Upgrade, Files: edited}
}

// The example counts its rounds in a counter, so it goes on from its last after a rollback, and from its first after a reset.
func TestChangesInLockstep(t *testing.T) {
	t.Parallel()
	req := read(t, filepath.Join(repository, "examples/lockstep"))
	req.Files["upgrades/same.c"] = req.Files["rod.c"]
	req.Files["host.star"] = []byte(`pieces = [program("rod", system) for system in range(3)]
def spread():
    for system, piece in enumerate(pieces):
        piece.write(0, [1000 * system] * 32)
    for piece, ticket in [(piece, piece.publish(OP_TASK, 3)) for piece in pieces]:
        piece.wait(ticket)
    return [piece.read(0, 32) for piece in pieces]

first = spread()
pieces[0].upgrade("upgrades/same.c")
expect(spread(), first, "after an upgrade")
pieces[1].rollback()
expect(spread(), first, "after a rollback")
pieces[2].reset()
expect(spread(), first, "after a reset")
expect([piece.counter("rounds") for piece in pieces], [3, 3, 3])`)
	wantOK(t, summarise(t, checked(precompiled(t, req), 2)), nil, nil)
}
