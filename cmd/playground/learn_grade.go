package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"meshplayground/cmd/playground/internal/handin"
	"meshplayground/cmd/playground/internal/marks"
	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/report"
	"meshplayground/internal/run"
	"meshplayground/tutorials"
)

type gradeCommand struct {
	Lesson     string   `arg:"" help:"Its name or number, from the list."`
	Answers    []string `arg:"" name:"path" help:"Each answer: a folder, a .zip, a .txtar or a lone file. Or a class, as Canvas, Moodle, Blackboard or Gradescope packs it."`
	Class      bool     `help:"Each path is a class, with a folder or a file in it for each student."`
	Seed       *uint64  `placeholder:"N" help:"Seed of the inputs, to repeat a grading. The default is a fresh one."`
	JSON       bool     `name:"json" help:"Print one JSON object, whatever the outcome."`
	CSV        string   `name:"csv" placeholder:"FILE" xor:"csv" help:"Write the marks for a spreadsheet."`
	Feedback   string   `placeholder:"DIR" xor:"feedback" help:"Write a page of feedback for each student."`
	Gradescope string   `placeholder:"FILE" xor:"gradescope" help:"Write Gradescope's results.json, for one answer."`
	Reveal     bool     `xor:"csv,feedback,gradescope" help:"Show why hidden cases fail. This is for their author, so it goes into no file."`
	courseFlags
}

func (c *gradeCommand) execute(ctx context.Context) event.Status {
	screen, seed := report.StandardScreen(), *cmp.Or(c.Seed, new(tutorials.FreshSeed()))
	giveUp := func(err error) event.Status {
		return present(screen, c.JSON, func(sink event.Sink) event.Status { return run.CutShort(ctx, err, seed, sink) })
	}
	lesson, err := c.lesson(c.Lesson)
	if err == nil && !lesson.Exercise {
		_, err = lesson.Grading(nil, seed, run.ServerLimits)
	}
	if err != nil {
		return giveUp(err)
	}
	task := handin.Task{Lesson: lesson.ID, Start: lesson.Start.Mesh(), Wanted: lesson.LearnersFiles()}
	class, err := handin.Find(c.Answers, task, c.Class)
	if err != nil {
		return giveUp(err)
	}
	defer class.Close()
	if err := c.prepareOutputs(len(class.HandIns)); err != nil {
		return giveUp(err)
	}

	grades := report.Grades{Lesson: lesson.ID, Seed: seed, InCases: lesson.Cases != nil, Answers: make([]report.Grade, len(class.HandIns))}
	graded := make([]mesh.Files, len(class.HandIns))
	inParallel(len(class.HandIns), func(i int) {
		if ctx.Err() == nil {
			grades.Answers[i], graded[i] = c.grade(ctx, lesson, task, class.HandIns[i], seed)
		}
	})
	if ctx.Err() != nil {
		// Those who were cut short must not be given zeros.
		return giveUp(ctx.Err())
	}
	err = grades.Write(screen, c.JSON)
	if len(grades.Answers) == 1 && grades.OK && !c.JSON && lesson.After != "" {
		report.Remark(screen, "\n"+strings.TrimSpace(lesson.Markdown().After))
	}
	return checkWritten(screen, grades.Status(), errors.Join(err, c.writeOutputs(screen, lesson.Title, &grades, graded)))
}

// grade also returns the files that it has graded.
func (c *gradeCommand) grade(ctx context.Context, lesson *tutorials.Lesson, task handin.Task, h *handin.HandIn, seed uint64) (report.Grade, mesh.Files) {
	summary := report.NewSummary()
	answer, unread := h.Read(task)
	req, refusal := lesson.Grading(answer.Files, seed, run.ServerLimits)
	if err := cmp.Or(unread, refusal); err != nil {
		run.Refuse(err, seed, summary.Add)
	} else {
		// The answer may be a student's, so it is confined.
		grader := tutorials.GraderIn(run.Env{Isolation: run.Confined})
		grader.Reveal = c.Reveal
		grader.Grade(ctx, lesson, req, summary.Add)
	}
	g := report.Grade{
		Path: h.Path, Student: h.Student, ID: h.ID, Late: h.Late, Notes: answer.Notes,
		OK: summary.OK, Status: summary.Status, Finding: summary.FirstError(), Graded: unread == nil && summary.Status != event.Lacking,
	}
	if g.Graded {
		g.Cases = summary.Cases
	} else if summary.Status == event.Lacking {
		// The machine's failure comes last, and outranks any of the answer's.
		g.Finding = summary.Findings[len(summary.Findings)-1]
	}
	for _, notRun := range lesson.Cases[len(g.Cases):] {
		g.Cases = append(g.Cases, &event.Case{Name: notRun.Name, MaxPoints: notRun.Points, Hidden: notRun.Hidden})
	}
	if lesson.Cases == nil {
		g.Cases = []*event.Case{{Name: lesson.Title, OK: g.OK, MaxPoints: 1}}
		if g.OK {
			g.Cases[0].Points = 1
		} else if g.Graded {
			g.Cases[0].Finding = g.Finding
		}
	}
	g.Points, g.MaxPoints = report.Points(g.Cases)
	return g, answer.Files
}

// prepareOutputs finds a mistake in their names before the class is graded, and keeps them from replacing a hand-in.
func (c *gradeCommand) prepareOutputs(students int) error {
	usage := func(format string, args ...any) *event.Finding {
		return event.Errorf(event.Usage, event.Place{}, format, args...)
	}
	if c.Gradescope != "" && students > 1 {
		return usage("--gradescope is for one answer, and there are %d", students).WithHint("Gradescope grades each student alone; for a class, use --csv")
	}
	folders := []string{c.Feedback}
	for _, output := range [][2]string{{c.CSV, ".csv"}, {c.Gradescope, ".json"}} {
		name, ending := output[0], output[1]
		if name == "" {
			continue
		}
		info, err := os.Stat(name)
		if err == nil && (info.IsDir() || info.Mode().IsRegular() && info.Size() > 0 && !strings.EqualFold(filepath.Ext(name), ending)) {
			return usage("%s is there already, and is no %s file", name, ending).WithHint("name the file to write after the flag, such as marks%s", ending)
		}
		folders = append(folders, filepath.Dir(name))
	}
	for _, dir := range slices.DeleteFunc(folders, func(dir string) bool { return dir == "" }) {
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return usage("cannot make a folder to write to: %v", err)
		}
	}
	return nil
}

func (c *gradeCommand) writeOutputs(screen report.Screen, title string, grades *report.Grades, graded []mesh.Files) (err error) {
	var wrote []string
	write := func(name string, data []byte) {
		failure := os.WriteFile(name, data, 0o666)
		if failure == nil {
			wrote = append(wrote, name)
		}
		err = cmp.Or(err, failure)
	}
	if c.CSV != "" {
		write(c.CSV, marks.CSV(grades))
	}
	// Without the file, Gradescope says that its autograder has failed, and gives no zero.
	if c.Gradescope != "" && grades.Status() != event.Lacking {
		write(c.Gradescope, marks.Gradescope(&grades.Answers[0], grades.Seed))
	}
	if c.Feedback != "" {
		for i, name := range marks.FeedbackNames(grades.Answers) {
			page, failure := marks.Feedback(title, &grades.Answers[i], graded[i], grades.Seed)
			err = cmp.Or(err, failure)
			write(filepath.Join(c.Feedback, name), page)
		}
	}
	report.Wrote(screen, wrote)
	return err
}
