package main

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

type upload map[string]string

// zipped writes to a buffer, which never fails.
func (u upload) zipped() string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(u)) {
		file, _ := archive.Create(name)
		_, _ = file.Write([]byte(u[name]))
	}
	_ = archive.Close()
	return out.String()
}

// student has the points of the three cases, which are none if the hand-in cannot be graded, and words of the first error or the notes.
type student struct {
	name, points, says string
	files              upload
}

const homework = "testdata/homework"

func readText(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func untidyClass(t *testing.T) []student {
	lesson := func(name string) string { return readText(t, homework, "01-week-1/01-squares", name) }
	start, right, half := lesson("start/squares.c"), lesson("solution/squares.c"), lesson("wrong/one-pass/squares.c")
	edited := func(old, text string) string { return strings.Replace(right, old, text, 1) }
	lone := func(text string) upload { return upload{"squares.c": text} }
	inZip := func(u upload) upload { return upload{"homework.zip": u.zipped()} }
	fromPage := func(lesson string) upload {
		return upload{"squares-hand-in.txtar": `hand-in {"v":1,"lesson":"` + lesson + "\"}\n-- squares.c --\n" + right}
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(half)
	const all, visible, none = "1 3 6", "1 3 0", "0 0 0"
	return []student{
		{"tidy", all, "", lone(right)},
		{"from-the-page", all, "", fromPage("week-1/squares")},
		{"archive", visible, "a result is wrong", upload{"mine.txtar": "-- squares.c --\n" + half}},
		{"deep", all, "", inZip(upload{"Desktop/gpu/week 1/squares.c": right})},
		{"mac", all, "", inZip(upload{"hw/squares.c": right, "__MACOSX/hw/._squares.c": "\x00\x05", "hw/.DS_Store": ""})},
		{"backups", visible, "and not", inZip(upload{"squares.c": half, "squares.c~": right, "squares.c.bak": right, "squares_old.c": right})},
		{"own-script", visible, "", inZip(upload{"squares.c": half, "host.star": "pass\n", "hidden/host.star": "pass\n", "LESSON.md": ""})},
		{"renamed", all, "as squares.c", upload{"Homework 1.c.txt": right}},
		{"resubmitted", all, "graded squares-1.c", upload{"squares.c": half, "squares-1.c": "\ufeff" + strings.ReplaceAll(right, "\n", "\r\n")}},
		{"utf16", visible, "", lone(wide)},
		{"zip-in-zip", all, "", inZip(inZip(upload{`hw\squares.c`: right}))},
		{"caf\x82", all, "", inZip(upload{"r\x82sum\x82/squares.c": right})},
		{"climber", visible, "", inZip(upload{"../../squares.c": half})},
		{"header", all, "", upload{"squares.c": "#include \"square.h\"\n" + edited("v * v", "SQUARE(v)"), "square-1.h": "#define SQUARE(v) ((v) * (v))\n"}},
		{"=HYPERLINK(1)", none, "nothing has been changed", lone(start)},
		{"typo", none, "expected ';'", lone(edited("return 0;", "return 0"))},
		// One case's loop, fault or race costs only that case.
		{"endless", "0 3 6", "longer than the limit", lone(strings.Replace(edited("i += 64", "i += n == 1 ? 0 : 64"), "v * v", "n == 1 ? v + 1 : v * v", 1))},
		{"crash", "1 0 6", `in "two warps", squares.c`, lone(edited("4 * i, v", "4 * i + (n == 64), v"))},
		{"race", visible, "there is a race", lone(edited("i += 64", "i += 64, mesh_ctx_set_u32(c, n > 64 ? 800 : 800 + 4 * i, i)"))},
		// These would like to see the hidden test.
		{"printer", visible, "a result is wrong", lone("#include <stdio.h>\n" + strings.Replace(half, "v * v);", "v * v); printf(\"%u\\n\", v);", 1))},
		{"includer", none, "not found", lone("static const char secret[] = {\n#embed \"hidden/secret.txt\"\n};\n" + right)},
		{"prober", all, "", lone(edited("    return 0;", "#if __has_include(\"hidden/host.star\") || __has_include(\"hidden/secret.txt\")\n#error\n#endif\nreturn 0;"))},
		{"two-folders", "", "each could be squares.c", inZip(upload{"v1/squares.c": half, "v2/squares.c": right})},
		{"two-files", "", "each could be squares.c", upload{"a.c": half, "b.c": right}},
		{"wrong-lesson", "", "week-2/scan", fromPage("week-2/scan")},
		{"report", "", "only report.pdf", upload{"report.pdf": "%PDF"}},
		{"damaged", "", "not a valid zip", upload{"homework.zip": "PK\x03\x04"}},
		{"empty", "", "no files", inZip(nil)},
		{"rar", "", "only .zip", upload{"homework.rar": "Rar!"}},
		{"bomb", "", "larger than 2MiB", inZip(lone(strings.Repeat(" ", 8<<20)))},
	}
}

func TestAClassOfThirtyGetsEveryMarkRight(t *testing.T) {
	t.Parallel()
	class, packed, dir := untidyClass(t), upload{}, t.TempDir()
	for i, s := range class {
		// Canvas numbers its students and their files. Of the resubmitted ones, the later sorts first.
		for n, name := range slices.Sorted(maps.Keys(s.files)) {
			packed[fmt.Sprintf("%s_%d_%d_%s", s.name, 100+i, 9000-n, name)] = s.files[name]
		}
	}
	if err := os.WriteFile(filepath.Join(dir, "submissions.zip"), []byte(packed.zipped()), 0o666); err != nil {
		t.Fatal(err)
	}
	course, _ := filepath.Abs(homework)
	cmd := exec.Command("playground", "learn", "grade", "week-1/squares", "submissions.zip", "--tutorials", course, "--seed=1", "--csv=marks.csv", "--feedback=pages", "--json")
	cmd.Dir = dir
	said, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != 1 {
		t.Fatalf("%v: %s", cmd.ProcessState, said)
	}

	table, hasMark := strings.CutPrefix(readText(t, dir, "marks.csv"), "\ufeff")
	rows, err := csv.NewReader(strings.NewReader(table)).ReadAll()
	if err != nil || !hasMark || len(class) != 30 || len(rows) != 1+len(class) {
		t.Fatalf("got %v and\n%s", err, table)
	}
	totals := map[string]string{"1 3 6": "passed 10", "1 3 0": "failed 4", "0 3 6": "failed 9", "1 0 6": "failed 7", "0 0 0": "failed 0", "": "not graded "}
	for i, s := range class {
		row := rows[slices.IndexFunc(rows, func(row []string) bool { return row[1] == fmt.Sprint(100+i) })]
		name := strings.NewReplacer("\x82", "é", "=", "'=").Replace(s.name)
		points := strings.TrimSpace(strings.Join(row[6:9], " "))
		if row[0] != name || points != s.points || row[2]+" "+row[3] != totals[s.points] || !strings.Contains(row[9]+row[10], s.says) {
			t.Errorf("%s should have %q and %q, and has %q", name, s.points, s.says, row)
		}
	}

	pages, _ := filepath.Glob(filepath.Join(dir, "pages/*"))
	written, _ := os.ReadDir(dir)
	if len(pages) != len(class) || len(written) != 3 {
		t.Errorf("there are %d pages, and the folder has %v", len(pages), written)
	}
	everything := string(said) + table
	for _, page := range pages {
		everything += readText(t, page)
	}
	if leak := regexp.MustCompile(`31337|27182|982007569|secret script|from_file|squares of 100`).FindString(everything); leak != "" {
		t.Errorf("%q of the hidden test has come out", leak)
	}
}
