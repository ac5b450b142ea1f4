package main

import (
	"context"
	"slices"

	"meshplayground/cmd/playground/internal/sweep"
	"meshplayground/internal/compare"
	"meshplayground/internal/event"
	"meshplayground/internal/report"
	"meshplayground/internal/run"
)

type profileCommand struct {
	meshFlags
	Against       string   `type:"file" placeholder:"PATH" help:"Show what differs from this baseline, which runs with the same flags but --overlay."`
	AgainstDefine []string `sep:"none" placeholder:"NAME[=VALUE]" help:"A macro for the baseline alone. May be repeated."`
	DiffLines     int      `default:"100" placeholder:"N" help:"How many lines of the PTX's diff to show."`
	SASS          bool     `name:"sass" help:"Show each line's SASS beside its PTX. It needs NVIDIA's ptxas and nvdisasm."`
}

func (*profileCommand) Help() string {
	return `With -D TILE=8,16,32 it profiles each value, and prints one table. Write \, for a comma that is part of a value.`
}

func (c *profileCommand) execute(ctx context.Context) event.Status {
	p := &player{
		meshFlags: &c.meshFlags, screen: report.StandardScreen(),
		request: run.Request{On: run.Wasm, Mode: run.Plain{Profile: true}, Listings: c.Against != "" || c.SASS, SASS: c.SASS},
		open:    func(run.Source) (saver, error) { return nil, nil }, isOutput: func(string) bool { return false },
	}
	p.screen.DiffLines = c.DiffLines
	variants, err := c.variants()
	if err != nil {
		return present(p.screen, c.JSON, func(sink event.Sink) event.Status { return run.Refuse(err, 0, sink) })
	}
	if c.Against != "" || len(variants) > 0 {
		p.keyboard = newRecordedInput(p.screen.Keyboard()).fromStart
	}
	if len(variants) > 0 {
		c.Define = variants[0].All
	}
	p.review = func(ctx context.Context, source run.Source, play func(event.Sink) event.Status, sink event.Sink) event.Status {
		if c.SASS {
			sink = withCode(sink)
		}
		switch {
		case len(variants) > 0:
			return p.sweep(ctx, source, variants, sink)
		case c.Against != "":
			return c.compare(ctx, p, source, play, sink)
		}
		return play(sink)
	}
	return p.play(ctx)
}

// variants is empty unless a macro has several values.
func (c *profileCommand) variants() ([]sweep.Variant, error) {
	variants, err := sweep.Expand(c.Define)
	usage := func(message string) *event.Finding { return event.Errorf(event.Usage, event.Place{}, "%s", message) }
	switch {
	case err != nil:
		return nil, err
	case len(c.AgainstDefine) > 0 && c.Against == "":
		return nil, usage("--against-define needs a baseline").WithHint("add --against PATH, which may be the same path")
	case slices.ContainsFunc(c.AgainstDefine, sweep.HasSeveral), len(variants) > 0 && c.Against != "":
		return nil, usage("--against compares two runs, so each macro has one value").
			WithHint(`compare two values with -D NAME=2 --against-define NAME=1; write \, for a comma that is part of a value`)
	case len(variants) > 0 && c.SASS:
		return nil, usage("--sass shows one build, so each macro has one value").WithHint(`choose a value; write \, for a comma that is part of one`)
	}
	return variants, nil
}

// withCode sets a profile's SASS beside its PTX.
func withCode(sink event.Sink) event.Sink {
	return func(e event.Event) {
		if e.Profile != nil {
			e.Profile.Code = compare.SideBySide(e.Profile)
		}
		sink(e)
	}
}
