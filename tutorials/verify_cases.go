package tutorials

import (
	"context"
	"path"

	"meshplayground/internal/event"
	"meshplayground/internal/report"
	"meshplayground/internal/run"
)

// verifyCases grades the answer in f case by case, with nothing hidden, and gives the grade's stream to sink.
// It returns what is amiss with the cases themselves: one that tests nothing, or points that are not as [points] says.
func (l *Lesson) verifyCases(ctx context.Context, f folder, req run.Request, env run.Env, sink event.Sink) (problems []*event.Finding) {
	expects, graded := 0, report.NewSummary()
	grader := Grader{Reveal: true, Run: func(ctx context.Context, req run.Request, sink event.Sink) error {
		expects = 0
		run.Run(ctx, req, env, func(e event.Event) {
			if e.Expect != nil {
				expects++
			}
			sink(e)
		})
		return nil
	}}
	grader.Grade(ctx, l, req, func(e event.Event) {
		if e.Case != nil && e.Case.OK && expects == 0 && f.name == l.answerFolder("").name {
			problems = append(problems, broken(l.Cases[len(graded.Cases)].at, "the case %q calls no expect, so any result passes it", e.Case.Name))
		}
		graded.Add(e)
		sink(e)
	})
	name := path.Base(f.name)
	want, stated := l.settings.Points[name]
	isNamed := f.name == l.answerFolder(name).name || f.name == l.folder.sub(startName).name
	if got, _ := report.Points(graded.Cases); stated && isNamed && got != want {
		problems = append(problems, broken(f.place("", 0), "with seed %d, this answer should earn %v points, and earns %v", req.Seed, want, got))
	}
	return problems
}
