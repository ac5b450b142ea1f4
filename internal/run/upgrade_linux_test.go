package run

import (
	"path/filepath"
	"testing"

	"meshplayground/internal/event"
)

func TestFloodOnNative(t *testing.T) {
	t.Parallel()
	req := flood(t, 4, 30)
	req.On = Native
	wantOK(t, summarise(t, req), nil, nil)
}

// The stand-in ends the run if a module is loaded or freed beside a running kernel, or if more are loaded than the slots can hold.
func TestChangesOnTheStandIn(t *testing.T) {
	dir := useStandIn(t)
	meshes := []setup{read(t, filepath.Join(repository, "testdata/corpus/ok/upgrade.txtar"))}
	if *wholeCorpus {
		meshes = append(meshes, flood(t, 5, 30))
	}
	for i, req := range meshes {
		// Each program has an image, all but one may have a previous one, and one more is being loaded.
		configure(t, dir, []string{"modules 4", "modules 6"}[i])
		wantOK(t, summaryOf(record(t.Context(), t, confined, onStandIn(t, dir, req), nil)), nil, nil)
	}

	// A reset and a rollback leave the others running, and so get past one that cannot halt.
	req := withUpgrade(request("if (op == 9) while (!mesh_rt_ld_acquire(c->view.base)) mesh_rt_nanosleep(100000);", upgradeLine+`other = program("q")
ticket = other.publish(9)
p.rollback()
p.reset()
other.write(0, [1])
other.wait(ticket)`), "", "")
	req.Files["p/p.c"], req.Files["q/q.c"] = req.Files["p.c"], req.Files["p.c"]
	req.Files["p/program.toml"], req.Files["q/program.toml"] = []byte("scratch_bytes = 64"), nil
	delete(req.Files, "p.c")
	events := record(t.Context(), t, confined, onStandIn(t, dir, req), nil)
	wantOK(t, summaryOf(events), nil, nil)
	if changes := all[event.Change](events); len(changes) != 3 {
		t.Errorf("the changes are %s", text(changes))
	}
}
