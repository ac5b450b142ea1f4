package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"

	"meshplayground/cmd/playground/internal/accepted"
	"meshplayground/cmd/playground/internal/remote"
	"meshplayground/cmd/playground/internal/sarif"
	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/report"
	"meshplayground/internal/run"
)

type checkCommand struct {
	Schedules     int     `xor:"schedule" placeholder:"N" help:"How many schedules to try (default ${schedules})."`
	Schedule      *uint32 `xor:"schedule" placeholder:"K" help:"Try only this schedule, counted from 0, to replay a finding."`
	Kernel        string  `type:"pattern" placeholder:"REGEX" help:"Check only the CUDA kernels whose names match. The others still run."`
	Accepted      string  `type:"file" xor:"accepted" placeholder:"FILE" help:"Let the findings that this file lists pass."`
	WriteAccepted string  `type:"file" xor:"accepted" placeholder:"FILE" help:"Accept all findings, and list them in this file."`
	SARIF         string  `name:"sarif" placeholder:"FILE" help:"Also write the findings as SARIF, for a pull request."`
	JUnit         string  `name:"junit" type:"file" placeholder:"FILE" help:"Also write the findings as a JUnit test report."`
	outFlag
	meshFlags
}

func (c *checkCommand) execute(ctx context.Context) event.Status {
	check := run.Check{Schedules: c.Schedules, Cores: runtime.GOMAXPROCS(0), Kernel: c.Kernel, Accepting: c.Accepted != "" || c.WriteAccepted != ""}
	if c.Schedule != nil {
		check.First, check.Schedules = int(*c.Schedule), 1
	} else if c.Server == "" {
		// A server has its own default, within its own limit.
		check.Schedules = cmp.Or(c.Schedules, min(run.DefaultSchedules, c.Limits.Schedules))
	}
	p := player{
		meshFlags: &c.meshFlags, screen: report.StandardScreen(), request: run.Request{On: run.Wasm, Mode: check},
		open: c.openReports, review: c.review, isOutput: c.isOutput,
		replayFlags: [][2]string{{"kernel", c.Kernel}, {"accepted", c.Accepted}},
	}
	return c.play(ctx, &p)
}

func (c *checkCommand) isOutput(name string) bool {
	return c.isSaved(name) || slices.ContainsFunc([]string{c.SARIF, c.JUnit, c.WriteAccepted}, func(file string) bool { return path.Base(name) == filepath.Base(file) })
}

// review refuses a bad pattern before anything is compiled, and lets the accepted findings pass.
func (c *checkCommand) review(_ context.Context, source run.Source, play func(event.Sink) event.Status, sink event.Sink) event.Status {
	options := accepted.Options{Path: cmp.Or(c.Accepted, c.WriteAccepted), Write: c.WriteAccepted != "", Source: textsOf(source), OneSchedule: c.Schedule != nil}
	var err error
	if c.Kernel != "" {
		options.Kernels, err = run.KernelPattern(c.Kernel)
	}
	switch {
	case err != nil:
		return run.Refuse(err, 0, sink)
	case options.Path == "":
		return play(sink)
	}
	review, err := accepted.Open(options)
	if err != nil {
		return run.Refuse(err, 0, sink)
	}
	status := review.Run(play, sink)
	if review.Wrote {
		report.Wrote(report.StandardScreen(), []string{options.Path})
	}
	return status
}

// textsOf gives the files that findings name. Only the run has read an executable's.
func textsOf(source run.Source) func(name string) string {
	if source.Prebuilt == "" {
		return source.Files.Text
	}
	return func(name string) string {
		// One that is not on this machine has no text.
		file := filepath.Join(source.Root, mesh.PathOf(name))
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
			return ""
		}
		data, _ := os.ReadFile(file)
		return mesh.Files{name: data}.Text(name)
	}
}

func (c *checkCommand) openReports(source run.Source) (saver, error) {
	var files []string
	for _, file := range []string{c.SARIF, c.JUnit, c.Accepted, c.WriteAccepted} {
		absolute, _ := filepath.Abs(file)
		if file != "" && slices.Contains(files, absolute) {
			return nil, event.Errorf(event.Usage, event.Place{}, "two flags name the file %s", file).WithHint("give each a file of its own")
		}
		files = append(files, absolute)
	}
	var reports savers
	if c.SARIF != "" {
		origin := sarif.Origin{Overlay: c.Overlay, Files: source.Files, Prebuilt: source.Prebuilt != ""}
		if !remote.IsURL(c.Path) {
			origin.Path = mesh.Root(c.Path, c.Limits.Sources())
		}
		file, err := sarif.Open(c.SARIF, origin)
		if err != nil {
			return nil, err
		}
		reports = append(reports, file)
	}
	if c.JUnit != "" {
		file, err := report.OpenJUnit(c.JUnit, withoutLogin(c.Path))
		if err != nil {
			return nil, err
		}
		reports = append(reports, file)
	}
	folder, err := c.openFolder(source)
	if folder != nil {
		reports = append(reports, folder)
	}
	return reports, err
}

// savers is several as one.
type savers []saver

func (all savers) Add(e event.Event) {
	for _, s := range all {
		s.Add(e)
	}
}

func (all savers) Close() (paths []string, err error) {
	for _, s := range all {
		wrote, failure := s.Close()
		paths, err = append(paths, wrote...), errors.Join(err, failure)
	}
	return paths, err
}
