package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"text/tabwriter"

	"golang.org/x/sync/errgroup"

	"meshplayground/cmd/playground/internal/starter"
	"meshplayground/internal/event"
	"meshplayground/internal/report"
	"meshplayground/internal/run"
	"meshplayground/tutorials"
)

type learnCommand struct {
	List   listCommand   `cmd:"" default:"withargs" help:"List the lessons."`
	Start  startCommand  `cmd:"" help:"Write a lesson and its mesh to a folder."`
	Grade  gradeCommand  `cmd:"" help:"Grade one answer to an exercise, or a whole class's."`
	Verify verifyCommand `cmd:"" help:"Prove a course: solutions pass, and starts and wrong answers fail."`
}

type courseFlags struct {
	Tutorials []string `placeholder:"DIR" sep:"none" help:"A folder of further chapters. May be repeated."`
}

func (c *courseFlags) lesson(name string) (*tutorials.Lesson, error) {
	course, err := tutorials.Load(c.Tutorials...)
	if err != nil {
		return nil, err
	}
	return course.Find(name)
}

type listCommand struct{ courseFlags }

func (c *listCommand) execute(context.Context) event.Status {
	screen := report.StandardScreen()
	course, err := tutorials.Load(c.Tutorials...)
	if err != nil {
		return refuse(screen, err)
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	// The writer keeps its first error.
	for i, track := range course.Tracks {
		if i > 0 {
			_, _ = fmt.Fprintln(out)
		}
		_, _ = fmt.Fprintf(out, "%s: %s\n", track.Title, track.Summary)
		for _, chapter := range course.ChaptersOf(track.ID) {
			_, _ = fmt.Fprintf(out, "\t\t%s\n", report.Harmless(chapter.Title))
			for _, lesson := range chapter.Contents {
				note := map[bool]string{false: " (not graded)"}[lesson.Exercise]
				_, _ = fmt.Fprintf(out, "%s\t%s\t  %s%s\n", lesson.Number, lesson.ID, report.Harmless(lesson.Title), note)
			}
		}
	}
	return checkWritten(screen, event.Passed, out.Flush())
}

type startCommand struct {
	Lesson string `arg:"" help:"Its name or number, from the list."`
	Dir    string `arg:"" help:"The folder to make."`
	courseFlags
}

func (c *startCommand) execute(context.Context) event.Status {
	screen := report.StandardScreen()
	lesson, err := c.lesson(c.Lesson)
	if err != nil {
		return refuse(screen, err)
	}
	files := maps.Clone(lesson.Start)
	files["LESSON.md"] = lesson.Text()
	paths, err := starter.WriteFiles(c.Dir, files.Mesh())
	if err != nil {
		return refuse(screen, err)
	}
	report.Wrote(screen, paths)
	next := []string{"playground", "run", c.Dir}
	if lesson.Exercise {
		next = []string{"playground", "learn", "grade", lesson.ID, c.Dir}
		for _, dir := range c.Tutorials {
			next = append(next, "--tutorials", dir)
		}
	}
	report.Suggest(screen, next...)
	return event.Passed
}

type gradeCommand struct {
	Lesson  string   `arg:"" help:"Its name or number, from the list."`
	Answers []string `arg:"" name:"dir" help:"Each answer: a folder, a .txtar or a lone .c file."`
	Seed    *uint64  `placeholder:"N" help:"Seed of the inputs, to repeat a grading. The default is a fresh one."`
	JSON    bool     `name:"json" help:"Print one JSON object, whatever the outcome."`
	courseFlags
}

func (c *gradeCommand) execute(ctx context.Context) event.Status {
	screen, seed := report.StandardScreen(), *cmp.Or(c.Seed, new(tutorials.FreshSeed()))
	lesson, err := c.lesson(c.Lesson)
	if err == nil && !lesson.Exercise {
		_, err = lesson.Grading(nil, seed, run.ServerLimits)
	}
	if err != nil {
		return present(screen, c.JSON, func(sink event.Sink) event.Status { return run.Refuse(err, seed, sink) })
	}
	grades := report.Grades{Lesson: lesson.ID, Seed: seed, Answers: make([]report.Grade, len(c.Answers))}
	inParallel(len(c.Answers), func(i int) {
		summary := report.NewSummary()
		source := run.ReadSource(c.Answers[i], run.ServerLimits.BuildLimits)
		req, err := lesson.Grading(source.Files, seed, run.ServerLimits)
		if err := cmp.Or(source.Err, err); err != nil {
			run.Refuse(err, seed, summary.Add)
		} else {
			// The answer may be a student's, so it is confined.
			run.Run(ctx, req, run.Env{Isolation: run.Confined}, summary.Add)
		}
		grades.Answers[i] = report.GradeOf(c.Answers[i], summary)
	})
	return checkWritten(screen, grades.Status(), grades.Write(screen, c.JSON))
}

func inParallel(n int, do func(i int)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() error {
			do(i)
			return nil
		})
	}
	// No call fails.
	_ = group.Wait()
}

type verifyCommand struct {
	Lessons []string `arg:"" optional:"" name:"lesson" help:"Lessons or chapters to prove. The default is those of --tutorials, or else all."`
	Seeds   int      `default:"1" placeholder:"N" help:"How many fresh seeds to try."`
	courseFlags
}

func (c *verifyCommand) execute(ctx context.Context) event.Status {
	screen := report.StandardScreen()
	course, err := tutorials.Load(c.Tutorials...)
	var lessons []*tutorials.Lesson
	if err == nil {
		lessons, err = course.Select(c.Lessons)
	}
	if err != nil {
		return refuse(screen, err)
	}
	problems := make([][]*event.Finding, len(lessons))
	inParallel(len(lessons), func(i int) {
		for range c.Seeds {
			if problems[i] == nil && ctx.Err() == nil {
				problems[i] = lessons[i].Verify(ctx, tutorials.FreshSeed(), run.Env{Isolation: run.OwnProcess})
			}
		}
	})
	all := slices.Concat(problems...)
	terminal := report.NewTerminal(screen)
	for _, problem := range all {
		terminal.Show(event.Event{Finding: problem})
	}
	err = terminal.Close()
	report.Remark(screen, fmt.Sprintf("lessons: %d, problems: %d", len(lessons), len(all)))
	if len(all) > 0 || ctx.Err() != nil {
		return checkWritten(screen, event.Failed, err)
	}
	return checkWritten(screen, event.Passed, err)
}
