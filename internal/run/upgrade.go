package run

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"meshplayground/internal/event"
	"meshplayground/internal/host"
	"meshplayground/internal/host/backend"
	"meshplayground/internal/mesh"
	"meshplayground/internal/run/internal/history"
	"meshplayground/internal/run/internal/live"
	"meshplayground/internal/wire"
)

var errDoesNotCompile = errors.New("the edit does not compile, so the mesh runs on as it was")

const startAgain = "run the mesh again, which starts it from nothing"

// code is for host.Options.
func (c *compiled) code() map[string]backend.Program {
	code := map[string]backend.Program{}
	for _, p := range c.programs {
		code[p.File] = p
	}
	return code
}

// compileEdit compiles the files of an Upgrade control, on a stream of its own. It reads only what a run never changes.
func (x *execution) compileEdit(ctx context.Context, control event.Control) (edit live.Edit) {
	req := x.req
	req.Files, req.Modules, req.PTX = wire.Files(control.Files).Mesh(), control.Modules, false
	s := newStream(req, func(e event.Event) {
		if e.Finding != nil {
			edit.Findings = append(edit.Findings, *e.Finding)
		}
	})
	var built *compiled
	status := s.Carry(ctx, func(ctx context.Context) (err error) {
		if x.env.launcher != nil && req.Modules == nil {
			return errors.New("a confined run has been sent an upgrade without its modules")
		}
		built, err = compile(ctx, req, x.env, s)
		return err
	})
	edit.Images = func(running []host.Image) ([]host.Image, string, error) {
		if status != event.Passed {
			return nil, "", errDoesNotCompile
		}
		return x.editedImages(built, running)
	}
	return edit
}

// editedImages returns the images of an edited mesh that differ from the running ones, and says what it leaves as it is.
func (x *execution) editedImages(built *compiled, running []host.Image) (images []host.Image, note string, err error) {
	if err := sameShape(x.built.mesh, built.mesh); err != nil {
		return nil, "", err
	}
	code := built.code()
	for slot, spec := range built.mesh.Programs {
		image := host.Image{Spec: spec, Code: code[spec.Main], Files: built.mesh.Files}
		// A program that the script has upgraded runs that source, so an edit of it counts.
		if upgrade := built.mesh.Upgrade(running[slot].Spec.Main); upgrade != nil {
			if image, err = x.host.Program(spec.Name, 0).UpgradeImage(upgrade, image.Files, code[upgrade.Main]); err != nil {
				return nil, "", err
			}
		}
		if !sameImage(image, running[slot]) {
			images = append(images, image)
		}
	}
	var notes []string
	if len(images) == 0 {
		notes = append(notes, "no program has changed")
	}
	if !bytes.Equal(built.mesh.Files[mesh.ScriptName], x.built.mesh.Files[mesh.ScriptName]) {
		notes = append(notes, mesh.ScriptName+" has changed, and runs only when the mesh starts")
	}
	return images, strings.Join(notes, "; "), nil
}

// sameShape refuses an edit that would move the slots, whose numbers the running programs have.
func sameShape(was, now *mesh.Mesh) error {
	refuse := func(format string, args ...any) error {
		return event.Errorf(event.Usage, event.Place{}, "an upgrade cannot %s", fmt.Sprintf(format, args...)).WithHint(startAgain)
	}
	if now == nil {
		return refuse("make a CUDA program of a mesh")
	}
	for _, name := range slices.Concat(now.Names(), was.Names()) {
		if was.Program(name) == nil {
			return refuse("add or rename a program, and %q is new", name)
		}
		if now.Program(name) == nil {
			return refuse("remove a program, and %q is gone", name)
		}
	}
	if was.Systems != now.Systems {
		return refuse("change the number of systems, which is %d", was.Systems)
	}
	return nil
}

// inlinedCalls are comments that only some builds have.
var inlinedCalls = regexp.MustCompile(` @\[ .*`)

func sameImage(edited, running host.Image) bool {
	spec := *edited.Spec
	spec.ViewOffset = running.Spec.ViewOffset
	if spec.Nodes == 0 {
		spec.Nodes = running.Spec.Nodes
	}
	return reflect.DeepEqual(&spec, running.Spec) && bytes.Equal(inlinedCalls.ReplaceAll(edited.Code.PTX, nil), inlinedCalls.ReplaceAll(running.Code.PTX, nil))
}

// changed is host.Options.Changed.
func (x *execution) changed(change event.Change) error {
	x.stream.Files = runningFiles(x.host.Images())
	if x.recorder != nil {
		x.recorder.Follow(x.views())
	}
	if x.layout == nil {
		return x.stream.Change(change, nil)
	}
	layout := host.Layout(x.host.Mesh())
	if reflect.DeepEqual(layout, x.layout) {
		return x.stream.Change(change, nil)
	}
	x.layout = layout
	return x.stream.Change(change, layout)
}

// runningFiles are those that findings quote. Each image has its say on the files of its own folder.
func runningFiles(images []host.Image) mesh.Files {
	files := mesh.Files{}
	for _, image := range images {
		maps.Copy(files, image.Files)
	}
	for _, image := range images {
		for name, text := range image.Files {
			if strings.HasPrefix(name, path.Dir(image.Spec.Main)+"/") || strings.HasPrefix(name, image.Spec.Dir+"/") {
				files[name] = text
			}
		}
	}
	return files
}

func (x *execution) views() (views []history.View) {
	for _, p := range x.host.Programs() {
		views = append(views, history.View{System: p.System(), Slot: p.Spec().Slot, Bytes: p.View()})
	}
	return views
}
