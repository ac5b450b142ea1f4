package tutorials

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestNumbersAndNamesOutlastANewTrack(t *testing.T) {
	dir := t.TempDir()
	files := small(withKeys(`twin = "first-steps/a-ticket"`))
	for name, file := range files {
		if rest, ok := strings.CutPrefix(name, lessonDir); ok {
			delete(files, name)
			files[chapterDir+"01-a-kernel/"+rest] = file
		}
	}
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	course, err := Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"10.1": "mine/a-kernel", "a-kernel": "mine/a-kernel",
		"C1.1": "cuda-first-kernels/a-kernel", "c2.1": "cuda-host/allocate-and-copy",
	} {
		if got, err := course.Find(name); err != nil || got.ID != want {
			t.Errorf("%s: got %v, %v; want %s", name, got, err, want)
		}
	}
	for one, other := range map[string]string{"mine/a-kernel": "first-steps/a-ticket", "first-steps/a-ticket": "mine/a-kernel"} {
		if twins := course.byID(one).Twins; !slices.Contains(twins, other) {
			t.Errorf("%s has the twins %v, want %s", one, twins, other)
		}
	}
}

// Stored progress is kept under these IDs, and teachers' notes have these numbers.
func TestReleasedLessonsKeepTheirIDsAndNumbers(t *testing.T) {
	released, err := os.ReadFile("testdata/released.txt")
	if err != nil {
		t.Fatal(err)
	}
	course := ours(t)
	for line := range strings.Lines(string(released)) {
		number, id, _ := strings.Cut(strings.TrimSpace(line), " ")
		if l := course.byID(id); l == nil || l.Number != number {
			t.Errorf("%s is no longer lesson %s", id, number)
		}
	}
}

func TestEachOfOurLessonsIsFoundByItsOwnName(t *testing.T) {
	course := ours(t)
	for _, l := range course.Lessons() {
		_, name, _ := strings.Cut(l.ID, "/")
		if _, err := course.Find(name); err != nil {
			t.Error(err)
		}
	}
}
