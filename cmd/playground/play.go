package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"meshplayground/cmd/playground/internal/remote"
	"meshplayground/cmd/playground/internal/watch"
	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/report"
	"meshplayground/internal/run"
)

// meshFlags are those of every command that runs a mesh or a CUDA program.
type meshFlags struct {
	Path    string            `arg:"" help:"A CUDA program or a mesh: a folder, a .txtar, a lone .cu, .c or .ptx file, the link of a share, or an executable from nvcc -cudart shared."`
	Words   []string          `arg:"" optional:"" name:"argument" sep:"none" help:"After --, the arguments of a CUDA program's main."`
	Server  string            `placeholder:"URL" help:"Run it on this playground server."`
	Seed    *uint64           `placeholder:"N" help:"Seed of the schedule and the script's random numbers."`
	Arg     map[string]string `mapsep:"none" placeholder:"K=V" help:"An entry of the script's args. May be repeated."`
	Overlay string            `type:"folder" placeholder:"DIR" help:"Folder whose files replace the program's."`
	Watch   bool              `help:"Run again whenever a file is saved."`
	JSON    bool              `name:"json" help:"Print one JSON object, whatever the outcome."`
	compilerFlags
	Limits run.Limits `embed:"" group:"Limits"`
}

// saver turns a run's events into files.
type saver interface {
	Add(event.Event)
	Close() (paths []string, err error)
}

// player reads a mesh, runs it and shows the outcome, once or at each change.
type player struct {
	*meshFlags
	screen report.Screen
	// request lacks what the flags and the mesh give.
	request run.Request
	// open gives one run's saver, or nil. isOutput tells its files, which are no change to the mesh.
	open     func(run.Source) (saver, error)
	isOutput func(name string) bool
	// savesFiles says that the saver takes the script's files.
	savesFiles bool
	// review, if set, stands between a run and all that shows or saves its events, and may change the verdict.
	review func(ctx context.Context, source run.Source, play func(event.Sink) event.Status, sink event.Sink) event.Status
	// replayFlags are the command's own flags that a replay repeats, each with its value.
	replayFlags [][2]string
	// stdin is what has been read for a server, which each run of a watch gets again.
	stdin []byte
	// keyboard, if set, gives each run its standard input.
	keyboard func() io.Reader
	// keeps says that a mesh stays up. runHere, if set, takes the place of run.Run.
	keeps   bool
	runHere func(context.Context, run.Request, run.Env, event.Sink) event.Status
}

func (p *player) play(ctx context.Context) event.Status {
	if p.keeps {
		return p.keep(ctx)
	}
	read := p.reader(ctx)
	if !p.Watch {
		return p.once(ctx, read())
	}
	status := event.Failed
	same := func(a, b run.Source) bool { return a.Same(b, p.isOutput) }
	watch.Each(ctx, read, same, func(ctx context.Context, source run.Source) {
		if verdict := p.once(ctx, source); ctx.Err() == nil {
			status = verdict
			report.Remark(p.screen, fmt.Sprintf("watching %s for changes (Ctrl-C stops)\n", p.Path))
		} else if outdated(ctx) {
			report.Remark(p.screen, "a file has changed; starting again\n")
		}
	})
	return status
}

// reader returns what reads the mesh afresh. A share never changes, so it is fetched only once.
func (p *player) reader(ctx context.Context) func() run.Source {
	limits, settings := p.Limits.BuildLimits, p.settings(p.Words)
	if !remote.IsURL(p.Path) {
		return func() run.Source {
			if mesh.IsExecutable(p.Path) {
				return run.ReadExecutable(p.Path, p.Overlay, settings)
			}
			return run.ReadSource(p.Path, limits).Under(p.Overlay, limits).With(settings, limits)
		}
	}
	var share run.Source
	if p.request.On == run.Native {
		share.Err = event.Errorf(event.Usage, event.Place{}, "--on native would run a link's code on this machine, unconfined").
			WithHint("download its files from its page, read them, and run those")
	} else {
		fetched, err := remote.Fetch(ctx, p.Path, limits.Sources())
		share.Files, share.Name, share.Seed, share.Err = fetched.Files, fetched.Name, fetched.Seed, err
	}
	return func() run.Source { return share.Under(p.Overlay, limits).With(settings, limits) }
}

func outdated(ctx context.Context) bool { return errors.Is(context.Cause(ctx), watch.ErrChanged) }

func (p *player) once(ctx context.Context, source run.Source) event.Status {
	files, err := p.open(source)
	if err != nil {
		files = nil
	}
	seed := *cmp.Or(p.Seed, &source.Seed)
	// A replay names the seed that was used, even if no flag gave it.
	flags := *p.meshFlags
	if seed != 0 {
		flags.Seed = &seed
	}
	unsaved := ""
	status := present(p.screen, p.JSON, func(show event.Sink) event.Status {
		sink := func(e event.Event) {
			e = withPaths(flags.withReplay(e, p.replayFlags...))
			// Nobody wants to hear how an outdated run was stopped.
			if !outdated(ctx) {
				show(e)
			}
			if files != nil {
				files.Add(e)
			}
			if e.File != nil && !p.savesFiles {
				unsaved = cmp.Or(unsaved, e.File.Name)
			}
		}
		if err := cmp.Or(err, source.Err); err != nil {
			return run.Refuse(err, seed, sink)
		}
		play := func(sink event.Sink) event.Status { return p.start(ctx, source, seed, sink) }
		if p.review != nil {
			return p.review(ctx, source, play, sink)
		}
		return play(sink)
	})
	if unsaved != "" {
		report.Remark(p.screen, fmt.Sprintf("%s was not saved: give run or check a folder for the script's files, as in --out results", unsaved))
	}
	if files == nil {
		return status
	}
	paths, err := files.Close()
	report.Wrote(p.screen, paths)
	return checkWritten(p.screen, status, err)
}

// start runs a source that has been read, here or on the server.
func (p *player) start(ctx context.Context, source run.Source, seed uint64, sink event.Sink) event.Status {
	request := p.request
	request.Files, request.Name, request.Seed, request.Args, request.Limits = source.Files, source.Name, seed, p.Arg, p.Limits
	request.Settings, request.Dir, request.Prebuilt = source.Settings, source.Dir, source.Prebuilt
	env := run.Env{Isolation: run.OwnProcess, Stdin: p.screen.Keyboard(), OnStdinWait: func() {
		report.Remark(p.screen, "the program is waiting for its standard input (Ctrl-D ends that)")
	}}
	if p.keyboard != nil {
		env.Stdin = p.keyboard()
	}
	switch {
	case p.Server != "" && source.Prebuilt != "":
		return run.Refuse(run.OnlyHere(), seed, sink)
	case p.Server != "":
		return p.onServer(ctx, request, sink)
	case remote.IsURL(p.Path):
		// A share may be a stranger's.
		env.Isolation = run.Confined
	}
	if p.runHere != nil {
		return p.runHere(ctx, request, env, sink)
	}
	return run.Run(ctx, request, env, sink)
}
