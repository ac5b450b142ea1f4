package handin

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
)

const (
	start = "// TODO\n"
	mine  = "// mine\n"
	other = "// another\n"
)

var task = Task{
	Lesson: "week-1/sum", Wanted: []string{"sum.c"},
	Start: mesh.Files{"sum.c": []byte(start), "given.h": []byte("// given\n"), "host.star": nil},
}

type files map[string]string

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// zipped writes to a buffer, which never fails.
func zipped(contents files) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		file, _ := archive.Create(name)
		_, _ = file.Write([]byte(contents[name]))
	}
	_ = archive.Close()
	return out.String()
}

func tarred(name, text string) string {
	var out bytes.Buffer
	packed := gzip.NewWriter(&out)
	archive := tar.NewWriter(packed)
	_ = archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(text))})
	_, _ = archive.Write([]byte(text))
	_, _ = archive.Close(), packed.Close()
	return out.String()
}

func saved(t *testing.T, contents files) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range contents {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	return dir
}

func found(t *testing.T, location string, task Task, isClass bool) []*HandIn {
	t.Helper()
	class, err := Find([]string{location}, task, isClass)
	must(t, err)
	t.Cleanup(class.Close)
	return class.HandIns
}

// wantAnswer wants the files, or with nil a refusal, and these words in the notes or the refusal. Without words, it wants no note.
func wantAnswer(t *testing.T, location string, task Task, want files, says string) {
	t.Helper()
	all := found(t, location, task, false)
	if len(all) != 1 {
		t.Fatalf("there are %d hand-ins", len(all))
	}
	answer, err := all[0].Read(task)
	said := strings.Join(answer.Notes, "\n")
	if err != nil {
		said = err.Error()
	}
	same := maps.EqualFunc(answer.Files, want, func(a []byte, b string) bool { return string(a) == b })
	if !same || (err != nil) != (want == nil) || !strings.Contains(said, says) || says == "" && said != "" {
		t.Errorf("got %q with %q, want %q with %q", answer.Files, said, want, says)
	}
}

func TestTheAnswerIsFound(t *testing.T) {
	page, err := os.ReadFile("testdata/hand-in-v1.txtar")
	must(t, err)
	stamped := func(old, text string) files { return files{"a.txtar": strings.Replace(string(page), old, text, 1)} }
	right := files{"sum.c": mine}
	including := "#include \"lib/a.h\"\n"
	for name, test := range map[string]struct {
		given, want files
		says        string
	}{
		"the starter folder":    {files{"sum.c": mine, "given.h": "// given\n", "host.star": "changed", "LESSON.md": ""}, right, ""},
		"too deep":              {files{"a/b/c/sum.c": mine}, right, ""},
		"litter":                {files{"sum.c": mine, "sum.c~": other, "sum.c.bak": other, ".git/sum.c": other, "__MACOSX/sum.c": other, "._sum.c": other}, right, ""},
		"from Windows":          {files{"SUM.C": "\ufeff// mine\r\n"}, right, "graded SUM.C as sum.c"},
		"UTF-16":                {files{"sum.c": "\xff\xfe/\x00/\x00\r\x00\n\x00"}, files{"sum.c": "//\n"}, ""},
		"from Notepad":          {files{"sum.c.txt": mine}, right, "as sum.c"},
		"another name":          {files{"homework.cpp": mine}, right, "graded homework.cpp as sum.c"},
		"no ending":             {files{"answer": mine}, right, "as sum.c"},
		"beside the start":      {files{"sum.c": start, "sum-1.c": mine}, right, "graded sum-1.c as sum.c"},
		"a backup":              {files{"sum.c": mine, "sum (1).c": other}, right, "and not sum (1).c"},
		"an old folder":         {files{"hw/sum.c": mine, "hw copy/sum.c": other, "old/sum.c": other}, right, "graded hw/sum.c, and not"},
		"an inner folder":       {files{"sum.c": mine, "try/sum.c": other}, right, "and not try/sum.c"},
		"equal copies":          {files{"a/sum.c": mine, "b/sum.c": mine}, right, ""},
		"a stray program":       {files{"sum.c": mine, "hello.c": other}, right, "left out hello.c"},
		"a changed fixed file":  {files{"sum.c": mine, "given.h": other}, right, "the lesson's own given.h"},
		"nothing done":          {files{"sum.c": start}, files{"sum.c": start}, "nothing has been changed"},
		"own headers":           {files{"x/sum.c": including, "x/lib/a.h": `#include "sum_b.h"`, "x/lib/sum_b.h": mine}, files{"sum.c": including, "lib/a.h": `#include "sum_b.h"`, "lib/sum_b.h": mine}, ""},
		"a header above":        {files{"src/sum.c": `#include "../lib/a.h"`, "lib/a.h": mine}, files{"sum.c": `#include "lib/a.h"`, "lib/a.h": mine}, ""},
		"a header by -I":        {files{"src/sum.c": including, "include/lib/a.h": mine}, files{"sum.c": including, "lib/a.h": mine}, ""},
		"a zip in a zip":        {files{"a.zip": zipped(files{"b.zip": zipped(right)})}, right, ""},
		"a tar":                 {files{"a.tar.gz": tarred("./hw/sum.c", mine)}, right, ""},
		"names that climb":      {files{"a.zip": zipped(files{`..\..\sum.c`: mine, "/etc/x": ""})}, right, ""},
		"from the page":         {stamped("", ""), files{"sum.c": mine, "extra.h": "// extra\n"}, ""},
		"a damaged stray":       {files{"sum.c": mine, "data.zip": "PK"}, right, "cannot use data.zip"},
		"two folders":           {files{"v1/sum.c": other, "v2/sum.c": mine}, nil, "v1/sum.c and v2/sum.c differ"},
		"two versions":          {files{"sum-1.c": other, "sum-2.c": mine}, nil, "each could be sum.c"},
		"two other names":       {files{"a.c": other, "b.c": mine}, nil, "each could be sum.c"},
		"only a report":         {files{"report.pdf": ""}, nil, "no sum.c, only report.pdf"},
		"a rar":                 {files{"sum.c": start, "hw.rar": ""}, nil, "only .zip"},
		"another lesson":        {stamped("week-1/sum", "week-2/scan"), nil, `for the lesson "week-2/scan"`},
		"a later version":       {stamped(`"v":1`, `"v":2`), nil, "version 2"},
		"zips without end":      {files{"a.zip": zipped(files{"b.zip": zipped(files{"c.zip": zipped(files{"d.zip": zipped(right)})})})}, nil, "within 3 others"},
		"a vast source":         {files{"a.zip": zipped(files{"sum.c": strings.Repeat(" ", maxSourceBytes+1)})}, nil, "larger than 2MiB"},
		"names like a platform": {files{"sum.c": mine, "sum_2031_1105_old.c": other}, right, "graded sum.c"},
	} {
		t.Run(name, func(t *testing.T) {
			wantAnswer(t, saved(t, test.given), task, test.want, test.says)
			wantAnswer(t, filepath.Join(saved(t, files{"x.zip": zipped(test.given)}), "x.zip"), task, test.want, zipWords(test.says))
		})
	}
}

// zipWords keeps the words that do not depend on the archive's name.
func zipWords(says string) string { return says[strings.LastIndex(says, " ")+1:] }

func TestSeveralFilesComeFromOneAttempt(t *testing.T) {
	two := Task{Wanted: []string{"a/main.c", "b/main.c"}, Start: mesh.Files{"a/main.c": []byte(start), "b/main.c": []byte("// b\n")}}
	dir := saved(t, files{"hw/a/main.c": mine, "hw/b/main.c": "// b\n", "old/b/main.c": other})
	wantAnswer(t, dir, two, files{"a/main.c": mine, "b/main.c": "// b\n"}, "")
	wantAnswer(t, saved(t, files{"b/main.c": mine}), two, files{"a/main.c": start, "b/main.c": mine}, "there is no a/main.c")
}

func TestALoneFileBringsOnlyItsHeaders(t *testing.T) {
	const including = "#include \"a.h\"\n"
	dir := saved(t, files{"first.c": including, "a.h": mine, "sum.c": other, "b.h": other})
	wantAnswer(t, filepath.Join(dir, "first.c"), task, files{"sum.c": including, "a.h": mine}, "as sum.c")
}

func TestALinkCannotLeaveTheHandIn(t *testing.T) {
	dir := saved(t, files{"solution/sum.c": mine, "student/notes.md": ""})
	must(t, os.Symlink("../solution/sum.c", filepath.Join(dir, "student/sum.c")))
	wantAnswer(t, filepath.Join(dir, "student"), task, nil, "cannot use sum.c")
}

func TestAnArchiveCannotFillTheMemory(t *testing.T) {
	inner, contents := zipped(files{"big.c": strings.Repeat(" ", maxSourceBytes)}), files{}
	for i := range 100 {
		contents[fmt.Sprint(i, ".zip")] = inner
	}
	u := unpacker{room: maxBytes}
	u.unpack([]entry{inMemory("bomb.zip", []byte(zipped(contents)))}, 0)
	if len(u.sources) > maxBytes/maxSourceBytes || !strings.Contains(u.troubles[0], "more than 64MiB") {
		t.Errorf("%d sources were read, with %q", len(u.sources), u.troubles[0])
	}
}

func TestAClassIsSplit(t *testing.T) {
	const attempt = "HW_1_%s_attempt_2031-05-0%d-10-00-00%s"
	for name, test := range map[string]struct {
		given   files
		isClass bool
		want    []string
	}{
		"Canvas": {given: files{
			"first_11_901_sum.c": other, "first_11_905_sum-1.c": mine, "second_LATE_12_902_hw.zip": zipped(files{"hw/sum.c": mine}),
			"third_13_903_sum-2.c": "#include \"a.h\"\n", "third_13_904_a-1.h": "", "fourth_14_text.html": "", "marks.csv": "", "pages/first.html": "",
		}, want: []string{"first|11|false|// mine", "fourth|14|false|", "second|12|true|// mine", `third|13|false|#include "a.h"+1`}},
		"Moodle": {given: files{
			"One Name_7_assignsubmission_file_/sum.c": mine, "One Name_7_assignsubmission_onlinetext_/onlinetext.html": "",
			"One Name_8_assignsubmission_file/a/sum.c": other, "Flat_9_assignsubmission_file_sum.c": mine,
		}, want: []string{"Flat|9|false|// mine", "One Name|7|false|// mine", "One Name|8|false|// another"}},
		"Blackboard": {given: files{
			fmt.Sprintf(attempt, "s1", 1, "_sum.c"): other, fmt.Sprintf(attempt, "s1", 2, "_my_sum.c"): mine,
			fmt.Sprintf(attempt, "s1", 2, ".txt"): "Name: Student One (s1)\r\nAssignment: HW_1\r\n", fmt.Sprintf(attempt, "s2", 1, "_sum.c"): other,
		}, want: []string{"Student One|s1|false|// mine", "s2|s2|false|// another"}},
		"Gradescope": {given: files{
			"assignment_5_export/submission_1/sum.c": mine, "assignment_5_export/submission_2/sum.c": other,
			"assignment_5_export/submission_metadata.yml": "---\nsubmission_1:\n  :submitters:\n  - :name: One\n    :sid: '007'\n  - :name: Two\n    :sid: 8\n  :score: 0.0\n",
		}, want: []string{"One, Two|007, 8|false|// mine", "submission_2||false|// another"}},
		"by hand": {isClass: true, given: files{"class/a/sum_1_2031_final.c": mine, "class/b.zip": zipped(files{"sum.c": other}), "class/c.c": mine, "class/marks.csv": ""},
			want: []string{"a||false|// mine", "b||false|// another", "c||false|// mine"}},
	} {
		for form, location := range map[string]string{"folder": saved(t, test.given), "zip": filepath.Join(saved(t, files{"x.zip": zipped(test.given)}), "x.zip")} {
			var got []string
			for _, h := range found(t, location, task, test.isClass) {
				answer, _ := h.Read(task)
				more := map[bool]string{true: "+1"}[len(answer.Files) == 2]
				got = append(got, fmt.Sprintf("%s|%s|%t|%s%s", h.Student, h.ID, h.Late, bytes.TrimSpace(answer.Files["sum.c"]), more))
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("%s as a %s gives %q, want %q", name, form, got, test.want)
			}
		}
	}
}

func TestAMissingPathIsAWrongCall(t *testing.T) {
	_, err := Find([]string{t.TempDir(), filepath.Join(t.TempDir(), "absent")}, task, false)
	if f, ok := errors.AsType[*event.Finding](err); !ok || f.Kind != event.Usage {
		t.Errorf("got %v", err)
	}
}
