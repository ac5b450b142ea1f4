package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
)

// TestTheHomeworkPageCanBeFollowed makes the page's CUDA lesson, proves it, and runs its script for Gradescope.
func TestTheHomeworkPageCanBeFollowed(t *testing.T) {
	t.Parallel()
	dir, files := t.TempDir(), fstest.MapFS{}
	for _, listing := range regexp.MustCompile("(?s)\n`([\\w./-]+)`:\n\n```\\w+\n(.*?)```").FindAllStringSubmatch(readText(t, "../../docs/homework.md"), -1) {
		files["source/"+listing[1]] = &fstest.MapFile{Data: []byte(listing[2])}
	}
	const lesson = "source/course/01-week-1/01-reverse/"
	files["submission/hw/Reverse-1.cu"] = files[lesson+"wrong/unguarded/reverse.cu"]
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	autograder := strings.NewReplacer("cd /autograder", "", "source/playground", "playground").Replace(string(files["source/run_autograder"].Data))
	for _, script := range []string{"playground learn verify --tutorials source/course", autograder} {
		cmd := exec.Command("sh", "-c", script)
		cmd.Dir = dir
		if said, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", script, err, said)
		}
	}
	results := readText(t, filepath.Join(dir, "results/results.json"))
	if !strings.HasPrefix(results, "{\n  \"score\": 5,") || strings.Count(results, `"error: an access is out of bounds\n"`) != 2 {
		t.Errorf("got %s", results)
	}
}
