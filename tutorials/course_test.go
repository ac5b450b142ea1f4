package tutorials

import (
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"unicode/utf8"

	"meshplayground/internal/run"

	"meshplayground/internal/mesh"
)

var (
	seeds = flag.Uint64("seeds", 1, "seeds with which to prove each lesson")
	from  = flag.String("from", "", "a folder to read the tracks from, so that an edited lesson needs no new test binary")
)

func ours(t testing.TB) *Course {
	t.Helper()
	root := folder{builtIn, "tutorials"}
	if *from != "" {
		root.FS = os.DirFS(*from)
	}
	course, err := loadTracks(root)
	if err != nil {
		t.Fatal(err)
	}
	return course
}

func TestTheCourseIsLongEnough(t *testing.T) {
	all := ours(t).Lessons()
	cuda := slices.DeleteFunc(slices.Clone(all), func(l *Lesson) bool { return !strings.HasPrefix(l.Number, "C") })
	exercises := slices.DeleteFunc(slices.Clone(cuda), func(l *Lesson) bool { return !l.Exercise })
	if len(all) < 100 || len(cuda) < 42 || len(exercises) < 38 {
		t.Errorf("%d lessons, %d of them on CUDA with %d exercises; want at least 100, 42 and 38", len(all), len(cuda), len(exercises))
	}
}

var listing = regexp.MustCompile("(?ms)^```(?:c|cuda|python|sh|toml|yaml)\\b[^\n]*\n(.*?)^```")

// The widths are those of a window of 1280 pixels.
func TestCodeFitsThePage(t *testing.T) {
	fits := func(where, text string, columns int) {
		for line := range strings.SplitSeq(text, "\n") {
			if utf8.RuneCountInString(line) > columns {
				t.Errorf("%s has a line of more than %d columns: %s", where, columns, line)
			}
		}
	}
	for _, l := range ours(t).Lessons() {
		for _, match := range listing.FindAllStringSubmatch(l.Text(), -1) {
			fits(l.ID, match[1], 56)
		}
		for _, files := range []mesh.Files{l.start, l.answers[""]} {
			for _, name := range files.Names() {
				fits(l.ID+"/"+name, files.Text(name), 87)
			}
		}
	}
}

func TestEveryLessonIsProved(t *testing.T) {
	for _, lesson := range ours(t).Lessons() {
		t.Run(lesson.ID, func(t *testing.T) {
			t.Parallel()
			if lesson.Exercise && (len(lesson.answers) < 2 || len(lesson.Hints) == 0 || lesson.settings.Fails == "") {
				t.Error("an exercise needs a wrong answer, a hint and the reason why its start fails")
			}
			if lesson.Exercise && lesson.cuda != nil && (len(lesson.others) == 0 || lesson.answers["one-thread"] != nil && len(lesson.answers) < 3) {
				t.Error("a CUDA exercise needs a second answer under right/, and a mistake under wrong/ besides one-thread")
			}
			for seed := range *seeds {
				for _, problem := range lesson.Verify(t.Context(), 1+seed, run.Env{}) {
					t.Error(problem, problem.Related)
				}
			}
		})
	}
}

// oneThreadEach are the exercises in which an answer has no work to share out.
var oneThreadEach = map[string]string{
	"first-steps/a-ticket":           "it comes before threads",
	"many-nodes/release-and-acquire": "a fixed file shares the work out",
	"many-nodes/spin-lock":           "a fixed file calls the lock from each leader",
	"many-nodes/seqlock":             "a fixed file calls the reader",
	"the-host/the-ring":              "one thread runs each side",
	"the-host/input":                 "keys are pressed in order",
	"meshes/back-pressure":           "a record is one number",
	"meshes/lockstep":                "one thread speaks for a system",
	"speed/struct-of-arrays":         "a fixed file shares the work out",
	"cuda-host/checking-errors":      "the kernel and its launch are given",
	"cuda-host/managed-memory":       "the kernel and its launch are given",
	"cuda-host/streams":              "the kernel and its launch are given",
	"cuda-host/events":               "the kernel and its launch are given",
}

func TestOneThreadCannotPassAnExercise(t *testing.T) {
	for _, l := range ours(t).Lessons() {
		if !l.Exercise || oneThreadEach[l.ID] != "" {
			continue
		}
		kind, _, _ := strings.Cut(l.settings.Wrong["one-thread"], ":")
		if len(l.settings.Work) == 0 || kind != "work" && kind != "budget" {
			t.Errorf("%s needs [[work]], and a wrong/one-thread that is right but for that or its budget", l.ID)
		}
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
	course := ours(t)
	for _, track := range course.Tracks {
		checkTerms(t, course.LessonsOf(track.ID))
	}
}

func checkTerms(t *testing.T, lessons []*Lesson) {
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
