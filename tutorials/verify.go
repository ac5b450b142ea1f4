package tutorials

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/report"
	"meshplayground/internal/run"
)

// Verify runs all of a lesson's meshes, with the inputs of a seed, and returns what is not as its author means:
// the solution and the other right answers pass, the start compiles and fails, each wrong answer fails for its reason, and each snippet runs.
// Only a wrong answer may draw a warning from the compiler.
func (l *Lesson) Verify(ctx context.Context, seed uint64, env run.Env) (problems []*event.Finding) {
	play := func(req run.Request) *report.Summary {
		got := report.NewSummary()
		run.Run(ctx, req, env, got.Add)
		return got
	}
	want := func(at event.Place, what, reason string, got *report.Summary) {
		problem := judge(got, reason)
		if problem == nil && what != wrongAnswer {
			problem = warned(got)
		}
		if problem != nil {
			problem.Place, problem.Message = at, fmt.Sprintf("with seed %d, %s %s", seed, what, problem.Message)
			problems = append(problems, problem)
		}
	}
	graded := func(f folder, what, reason string, answer mesh.Files) {
		req, refusal := l.Grading(l.start.Overlay(answer), seed, run.ServerLimits)
		if what == "the start" && req.Files != nil {
			// It must compile and fail by itself, even if it lacks what the lesson requires.
			refusal = nil
		}
		got := report.NewSummary()
		switch {
		case refusal != nil:
			run.Refuse(refusal, seed, got.Add)
		case l.Cases != nil:
			problems = append(problems, l.verifyCases(ctx, f, req, env, got.Add)...)
		default:
			got = play(req)
		}
		want(f.place("", 0), what, reason, got)
	}

	if l.Exercise {
		graded(l.folder.sub("start"), "the start", cmp.Or(l.settings.Fails, anyReason), nil)
	} else {
		req := run.Request{Files: l.start, Name: l.Name, Seed: seed, Limits: run.ServerLimits, Mode: run.Check{Schedules: 2}}
		want(l.folder.place("start", 0), "the start", l.settings.Fails, play(req))
	}
	for _, name := range slices.Sorted(maps.Keys(l.answers)) {
		what := wrongAnswer
		if name == "" {
			what = "the solution"
		}
		graded(l.answerFolder(name), what, l.settings.Wrong[name], l.answers[name])
	}
	for _, name := range slices.Sorted(maps.Keys(l.others)) {
		graded(l.otherFolder(name), "this right answer", "", l.others[name])
	}
	for _, s := range l.Snippets {
		req := run.Request{Files: s.Files.Mesh(), Name: s.Name, Limits: run.ServerLimits}
		if s.Check {
			req.Mode = run.Check{Schedules: run.DefaultSchedules}
		}
		want(s.place, "this example", string(s.finds), play(req))
	}
	return problems
}

const (
	anyReason   = "*"
	wrongAnswer = "this answer"
)

// judge compares an outcome with "KIND" or "KIND: TEXT", which the first error must match. Without a reason, there must be no error.
func judge(got *report.Summary, reason string) *event.Finding {
	first := got.FirstError()
	kind, text, _ := strings.Cut(reason, ":")
	switch {
	case reason == "" && first != nil:
		return because(first, "should pass, and fails")
	case reason == "":
		return nil
	case first == nil:
		return broken(event.Place{}, "should fail, and passes")
	case reason == anyReason && got.Status != event.Failed:
		return because(first, "should compile, and does not")
	case reason != anyReason && (string(first.Kind) != kind || !strings.Contains(first.Message, strings.TrimSpace(text))):
		return because(first, "should fail with %q, and fails with %s", reason, first.Kind)
	}
	return nil
}

func warned(got *report.Summary) *event.Finding {
	for _, f := range got.Findings {
		if f.Severity == event.Warning && f.Kind == event.Compile {
			return because(f, "draws a warning")
		}
	}
	return nil
}

// because is a problem that quotes the finding behind it.
func because(f *event.Finding, format string, args ...any) *event.Finding {
	problem := broken(event.Place{}, format, args...)
	problem.Related = []event.Related{{Message: f.Message, Place: f.Place, Source: f.Source, Threads: f.Threads}}
	return problem
}
