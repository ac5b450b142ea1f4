package tutorials

import (
	"flag"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var seeds = flag.Uint64("seeds", 1, "seeds with which to prove each lesson")

func ours(t testing.TB) *Course {
	t.Helper()
	course, err := Load()
	if err != nil {
		t.Fatal(err)
	}
	return course
}

func TestEveryLessonIsProved(t *testing.T) {
	for _, lesson := range ours(t).Lessons() {
		t.Run(lesson.ID, func(t *testing.T) {
			t.Parallel()
			if lesson.Exercise && (len(lesson.answers) < 2 || len(lesson.Hints) == 0 || lesson.settings.Fails == "") {
				t.Error("an exercise needs a wrong answer, a hint and the reason why its start fails")
			}
			for seed := range *seeds {
				for _, problem := range lesson.Verify(t.Context(), 1+seed) {
					t.Error(problem, problem.Related)
				}
			}
		})
	}
}

var (
	markup  = regexp.MustCompile(`\]\([^)]*\)|(?m)^` + "```.*$")
	comment = regexp.MustCompile(`(?s)/\*.*?\*/|(//|# )[^\n]*`)
)

// prose is all the words that a lesson shows a learner.
func prose(l *Lesson) string {
	words := markup.ReplaceAllString(l.Text(), "")
	for _, text := range l.Start {
		words += strings.Join(comment.FindAllString(text, -1), "\n")
	}
	return words
}

func TestNoTermIsUsedBeforeItIsTaught(t *testing.T) {
	lessons := ours(t).Lessons()
	for i, teacher := range lessons {
		for _, term := range teacher.settings.Teaches {
			used := regexp.MustCompile(`(?i)\b` + strings.ReplaceAll(regexp.QuoteMeta(term), " ", `\s+`) + `(e?s)?\b`)
			if !used.MatchString(prose(teacher)) {
				t.Errorf("%s does not use %q, which it teaches", teacher.ID, term)
			}
			if early := slices.IndexFunc(lessons[:i], func(l *Lesson) bool { return used.MatchString(prose(l)) }); early >= 0 {
				t.Errorf("%s uses %q before %s teaches it", lessons[early].ID, term, teacher.ID)
			}
		}
	}
}
