package handin

import (
	"maps"
	"slices"
	"testing"

	"meshplayground/internal/mesh"
	"meshplayground/internal/run"
	"meshplayground/tutorials"
)

// The lessons have what the other tests lack: several programs, fixed sources, and names such as copy.c.
func TestEveryLessonsSolutionIsFound(t *testing.T) {
	course, err := tutorials.Load()
	must(t, err)
	for _, lesson := range course.Lessons() {
		if lesson.Solution == nil {
			continue
		}
		task := Task{Lesson: lesson.ID, Start: lesson.Start.Mesh(), Wanted: lesson.LearnersFiles()}
		solved := task.Start.Overlay(lesson.Solution.Files.Mesh())
		want, err := lesson.Grading(solved, 1, run.ServerLimits)
		must(t, err)
		for form, given := range map[string]mesh.Files{"the whole folder": solved, "the changed files": lesson.Solution.Files.Mesh()} {
			h := &HandIn{}
			for name, data := range given {
				h.entries = append(h.entries, inMemory("week 1/"+name, data))
			}
			answer, unread := h.Read(task)
			got, _ := lesson.Grading(answer.Files, 1, run.ServerLimits)
			if !maps.EqualFunc(got.Files, want.Files, slices.Equal) || len(given) == len(solved) && answer.Notes != nil {
				t.Errorf("%s: %s gives %q, with %v and %q", lesson.ID, form, got.Files.Names(), unread, answer.Notes)
			}
		}
	}
}
