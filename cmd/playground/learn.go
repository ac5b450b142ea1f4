package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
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
	Hint   hintCommand   `cmd:"" help:"Give one of a lesson's hints."`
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

// command is another of learn's, for the same course.
func (c *courseFlags) command(words ...string) []string {
	words = append([]string{"playground", "learn"}, words...)
	for _, dir := range c.Tutorials {
		words = append(words, "--tutorials", dir)
	}
	return words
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
	text := lesson.Markdown()
	files["LESSON.md"] = text.Task
	if !lesson.Exercise && text.After != "" {
		// There is nothing to pass first.
		files["LESSON.md"] += "\n" + text.After
	}
	paths, err := starter.WriteFiles(c.Dir, files.Mesh())
	if err != nil {
		return refuse(screen, err)
	}
	report.Wrote(screen, paths)
	next := []string{"playground", "run", c.Dir}
	if lesson.Exercise {
		next = c.command("grade", lesson.ID, c.Dir)
	}
	if len(text.Hints) > 0 {
		report.Remark(screen, "for a hint: "+report.Command(c.command("hint", lesson.ID)...))
	}
	report.Suggest(screen, next...)
	return event.Passed
}

type hintCommand struct {
	Lesson string `arg:"" help:"Its name or number, from the list."`
	Number int    `arg:"" optional:"" default:"1" help:"Which hint to give. The default is the first."`
	courseFlags
}

func (c *hintCommand) execute(context.Context) event.Status {
	screen := report.StandardScreen()
	lesson, err := c.lesson(c.Lesson)
	if err != nil {
		return refuse(screen, err)
	}
	hints := lesson.Markdown().Hints
	switch {
	case len(hints) == 0:
		return refuse(screen, event.Errorf(event.Usage, event.Place{}, "%s has no hints", lesson.ID))
	case c.Number < 1 || c.Number > len(hints):
		return refuse(screen, event.Errorf(event.Usage, event.Place{}, "%s has no hint %d", lesson.ID, c.Number).WithHint("its last is hint %d", len(hints)))
	}
	text := fmt.Sprintf("Hint %d of %d\n\n", c.Number, len(hints))
	for line := range strings.SplitSeq(strings.Trim(hints[c.Number-1], "\n"), "\n") {
		text += report.Harmless(line) + "\n"
	}
	_, err = io.WriteString(screen.Stdout, text)
	if c.Number < len(hints) {
		report.Suggest(screen, c.command("hint", lesson.ID, strconv.Itoa(c.Number+1))...)
	}
	return checkWritten(screen, event.Passed, err)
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
