package main

import (
	"context"
	"runtime"

	"meshplayground/internal/event"
	"meshplayground/internal/report"
	"meshplayground/internal/run"
)

type runCommand struct {
	On   string `enum:"wasm,native,gpu" default:"wasm" help:"The back end: ${enum}."`
	Keep bool   `help:"Keep a mesh up after its script, until Ctrl-C. With --watch, each save upgrades its programs."`
	outFlag
	meshFlags
}

func (c *runCommand) execute(ctx context.Context) event.Status {
	screen := report.StandardScreen()
	screen.RealClock = c.On != run.Wasm
	p := player{
		meshFlags: &c.meshFlags, screen: screen, keeps: c.Keep, open: c.openFolder, isOutput: c.isSaved,
		request: run.Request{On: c.On, Mode: run.Plain{State: screen.Columns != nil, Pictures: c.Out != "", Cores: runtime.GOMAXPROCS(0)}},
	}
	return c.play(ctx, &p)
}
