package main

import (
	"fmt"
	"path"
	"slices"
	"testing"
	"time"

	"meshplayground/internal/event"
	"meshplayground/internal/report"
	"meshplayground/internal/run"
	"meshplayground/tutorials"
)

// BenchmarkGrading grades every exercise's solution as a server would, and gives each track's median and the slowest lesson.
// A lesson's time is the median of its rounds. For one core, run it under taskset -c 0.
func BenchmarkGrading(b *testing.B) {
	course, err := tutorials.Load()
	if err != nil || run.Ready() != nil {
		b.Fatal(err, run.Ready())
	}
	for _, track := range course.Tracks {
		lessons := slices.DeleteFunc(course.LessonsOf(track.ID), func(l *tutorials.Lesson) bool { return l.Solution == nil })
		b.Run(track.ID, func(b *testing.B) { benchmarkGrading(b, lessons) })
	}
}

func benchmarkGrading(b *testing.B, lessons []*tutorials.Lesson) {
	rounds := make([][]time.Duration, len(lessons))
	for b.Loop() {
		for i, lesson := range lessons {
			rounds[i] = append(rounds[i], timeGrading(b, lesson))
		}
	}
	times := make([]float64, len(lessons))
	for i := range lessons {
		times[i] = medianMS(rounds[i])
	}
	sorted := slices.Sorted(slices.Values(times))
	slowest := sorted[len(sorted)-1]
	b.Logf("of %d exercises, the slowest is %s", len(lessons), lessons[slices.Index(times, slowest)].ID)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(sorted[len(sorted)/2], "median-ms")
	b.ReportMetric(slowest, "slowest-ms")
}

func timeGrading(b *testing.B, lesson *tutorials.Lesson) time.Duration {
	start, summary := time.Now(), report.NewSummary()
	req, err := lesson.Grading(lesson.Start.Mesh().Overlay(lesson.Solution.Files.Mesh()), tutorials.FreshSeed(), run.ServerLimits)
	if err != nil {
		b.Fatal(err)
	}
	// No program may come from the compile cache, not even a fixed one.
	for name, data := range req.Files {
		if path.Ext(name) == ".c" || path.Ext(name) == ".cu" {
			req.Files[name] = fmt.Appendf(slices.Clip(data), "\n// %d\n", start.UnixNano())
		}
	}
	if run.Run(b.Context(), req, run.Env{Isolation: run.Confined}, summary.Add) != event.Passed {
		b.Fatalf("%s fails with seed %d: %v", lesson.ID, req.Seed, summary.FirstError())
	}
	return time.Since(start)
}
