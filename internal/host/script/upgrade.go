package script

import (
	"path"
	"strings"

	"go.starlark.net/starlark"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/mesh/abi"
)

// upgrade returns whether the program has kept its view.
func (p *program) upgrade(c call) (starlark.Value, error) {
	var written string
	if err := c.unpack("path", &written); err != nil {
		return nil, err
	}
	r := p.run
	upgrade := r.mesh.Upgrade(written)
	if upgrade == nil {
		return nil, r.noUpgrade(written)
	}
	change, err := p.host.Upgrade(upgrade)
	r.followChanges()
	if err == nil && change.Afresh {
		err = r.noteOnce(change.Message)
	}
	return starlark.Bool(!change.Afresh), outside(err)
}

func (r *run) noUpgrade(written string) *event.Finding {
	name := path.Clean(written)
	if _, problem := r.locate(written, r.name); problem != nil {
		if _, inFolder := r.files[path.Join(mesh.UpgradesDir, name)]; inFolder {
			return problem.WithHint("did you mean %q?", path.Join(mesh.UpgradesDir, name))
		}
		return problem
	}
	if !strings.HasPrefix(name, mesh.UpgradesDir+"/") || path.Ext(name) != ".c" {
		return mistake("an upgrade is a C file under %s/, and %.80q is not", mesh.UpgradesDir, written).WithHint("put the new source there")
	}
	return mistake("%.80q has not been compiled as a program", written).
		WithHint("end it with MESH_PROGRAM(init, task), and write the call as p.upgrade(PATH)")
}

// noteOnce sends a note at the script's line, unless that has had the same.
func (r *run) noteOnce(message string) error {
	note := event.Errorf(event.Script, r.caller(), "%s", message)
	note.Severity = event.Note
	key := r.caller().String() + message
	if r.noted[key] {
		return nil
	}
	if r.noted == nil {
		r.noted = map[string]bool{}
	}
	r.noted[key] = true
	return r.env.Warn(note)
}

func (p *program) rollback() error {
	defer p.run.followChanges()
	return p.host.Rollback()
}

// followChanges brings the handles of all systems up to date with their manifests.
func (r *run) followChanges() {
	for handle, p := range r.programs {
		p.spec = handle.Spec()
		p.attributes["nodes"], p.attributes["warps"] = starlark.MakeInt(p.spec.Nodes), starlark.MakeInt(p.spec.Warps)
		p.attributes["threads"] = starlark.MakeInt(p.spec.Warps * abi.WarpThreads)
	}
}
