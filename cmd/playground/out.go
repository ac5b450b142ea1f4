package main

import (
	"context"
	"path/filepath"
	"sync"

	"meshplayground/cmd/playground/internal/figures"
	"meshplayground/internal/event"
	"meshplayground/internal/run"
)

// outFlag is --out, for the commands that save what a script makes.
type outFlag struct {
	Out string `placeholder:"DIR" help:"Folder for the files that the script writes, and for its plots and images as SVG and PNG."`
	// written has the names, in the project, of the script's files. They are no change to watch for.
	written *sync.Map
}

// play runs a player whose saver has the folder of openFolder.
func (o *outFlag) play(ctx context.Context, p *player) event.Status {
	o.written, p.savesFiles = &sync.Map{}, o.Out != ""
	return p.play(ctx)
}

// openFolder gives nil without the flag.
func (o *outFlag) openFolder(source run.Source) (saver, error) {
	if o.Out == "" || source.Err != nil {
		return nil, nil
	}
	folder, err := figures.Open(o.Out)
	if err != nil {
		return nil, err
	}
	folder.BeforeFile = func(location string) {
		// Both are absolute, so there is no error.
		dir, _ := filepath.Rel(realPath(source.Root), realPath(filepath.Dir(location)))
		o.written.Store(filepath.ToSlash(filepath.Join(dir, filepath.Base(location))), true)
	}
	return folder, nil
}

func realPath(dir string) string {
	absolute, _ := filepath.Abs(dir)
	if target, err := filepath.EvalSymlinks(absolute); err == nil {
		return target
	}
	return absolute
}

func (o *outFlag) isSaved(name string) bool {
	_, written := o.written.Load(name)
	return written || figures.IsOutput(name)
}
