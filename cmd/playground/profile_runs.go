package main

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"meshplayground/cmd/playground/internal/sweep"
	"meshplayground/internal/compare"
	"meshplayground/internal/event"
	"meshplayground/internal/report"
	"meshplayground/internal/run"
)

// sideRun is a run of which the command shows only a part: a baseline, or one of a sweep.
type sideRun struct {
	*report.Summary
	// profile is nil if the program never ran.
	profile *event.Profile
}

// runAside runs what the flags name. The sink gets its first error, after the words that say whose that is, and its progress.
func (p *player) runAside(ctx context.Context, flags meshFlags, seed uint64, whose string, sink event.Sink) sideRun {
	other := *p
	other.meshFlags, other.request.SASS = &flags, false
	side := sideRun{Summary: report.NewSummary()}
	keep := func(e event.Event) {
		side.Add(withPaths(flags.withReplay(e)))
		side.profile = cmp.Or(e.Profile, side.profile)
		if e.Build != nil {
			sink(e)
		}
	}
	if source := other.reader(ctx)(); source.Err != nil {
		run.Refuse(source.Err, seed, keep)
	} else {
		other.start(ctx, source, seed, keep)
	}
	p.stdin = other.stdin
	if first := side.FirstError(); first != nil {
		finding := *first
		finding.Message = whose + ": " + finding.Message
		sink(event.Event{Finding: &finding})
	}
	return side
}

// compare runs the baseline, and then plays the program. The comparison takes the place of its table.
func (c *profileCommand) compare(ctx context.Context, p *player, source run.Source, play func(event.Sink) event.Status, sink event.Sink) event.Status {
	flags, seed := c.meshFlags, *cmp.Or(c.Seed, &source.Seed)
	flags.Path, flags.Overlay, flags.Define = c.Against, "", slices.Concat(c.Define, c.AgainstDefine)
	baseline := p.runAside(ctx, flags, seed, "in the baseline "+withoutLogin(c.Against), sink)
	if baseline.profile == nil || ctx.Err() != nil {
		status := max(baseline.Status, event.Failed)
		sink(event.Event{End: &event.End{Status: status, Seed: seed}})
		return status
	}
	var status event.Status
	play(func(e event.Event) {
		if e.Profile != nil {
			e.Profile.Against = compare.Profiles(baseline.profile, e.Profile)
			e.Profile.Note = cmp.Or(e.Profile.Note, baseline.profile.Note)
		}
		if e.End != nil {
			e.End.Status = cmp.Or(e.End.Status, baseline.Status)
			status = e.End.Status
		}
		sink(e)
	})
	return status
}

// sweep profiles each variant, whatever becomes of the others. It passes only if all do.
func (p *player) sweep(ctx context.Context, source run.Source, variants []sweep.Variant, sink event.Sink) event.Status {
	end := &event.End{Seed: *cmp.Or(p.Seed, &source.Seed)}
	whole, anyRan := &event.Profile{}, false
	for _, variant := range variants {
		flags := *p.meshFlags
		flags.Define = variant.All
		side := p.runAside(ctx, flags, end.Seed, "with "+strings.Join(variant.Swept, " "), sink)
		row := event.Variant{Defines: variant.Swept, OK: side.OK, Status: side.Status, Output: side.Output, Findings: side.Findings, Kernels: side.Kernels, Lines: side.Lines}
		if side.profile != nil {
			row.Total, whole.Note, anyRan = side.profile.Total(), cmp.Or(whole.Note, side.Note), true
		}
		for _, expect := range side.Expects {
			sink(event.Event{Expect: &expect})
		}
		whole.Sweep, end.Status = append(whole.Sweep, row), cmp.Or(end.Status, side.Status)
		if ctx.Err() != nil {
			end.Status = event.Failed
			break
		}
	}
	if anyRan {
		// The program is valid, if only with some values.
		end.Status = min(end.Status, event.Failed)
	}
	sink(event.Event{Profile: whole})
	sink(event.Event{End: end})
	return end.Status
}
