package tutorials

import (
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"meshplayground/internal/event"
)

const (
	chapterDir = "01-mine/"
	lessonDir  = chapterDir + "01-double/"
	// plainFront takes 5 lines, so the text after it starts at line 6.
	plainFront = "+++\ntitle = \"Double\"\n[wrong]\ntriple = \"expect: the result\"\n+++\n"
	// gone, as a file's text, removes it and all below it.
	gone = "\x00"
)

func program(result string) string {
	return `#include "mesh/rt.h"
static void init(const mesh_ctx *c) {}
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    return ` + result + `;
}
MESH_PROGRAM(init, task);
`
}

// edits are files by their names in the lesson's folder. A name that starts with a slash is from the course's root.
type edits map[string]string

// small is a course of one exercise.
func small(changes edits) fstest.MapFS {
	files := edits{
		"/" + chapterDir + "chapter.toml": "title = \"Mine\"\n",
		"lesson.md":                       plainFront + "Double it.\n",
		"start/program.toml":              "name = \"double\"\n",
		"start/host.star":                 "n = rand_ints(1, 1, 1000)[0]\nexpect(program(\"double\").call(arg = n), 2 * n, \"the result\")\n",
		"start/double.c":                  program("0"),
		"solution/double.c":               program("2 * arg"),
		"wrong/triple/double.c":           program("3 * arg"),
	}
	for name, text := range changes {
		files[name] = text
		if text == gone {
			maps.DeleteFunc(files, func(other, _ string) bool { return other == name || strings.HasPrefix(other, name+"/") })
		}
	}
	course := fstest.MapFS{}
	for name, text := range files {
		name, rooted := strings.CutPrefix(name, "/")
		if !rooted {
			name = lessonDir + name
		}
		course[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return course
}

func withText(text string) edits { return edits{"lesson.md": plainFront + text} }

// withKeys puts lines into the front matter, from line 3 on.
func withKeys(lines string) edits {
	return edits{"lesson.md": strings.Replace(plainFront, "[wrong]", lines+"\n[wrong]", 1)}
}

func only(t *testing.T, files fstest.MapFS) *Lesson {
	t.Helper()
	course, err := load(part{folder{files, "class"}, addedTrack})
	if err != nil {
		t.Fatal(err)
	}
	return course.Lessons()[0]
}

func TestABrokenCourseIsRefusedWithItsPlace(t *testing.T) {
	const md = lessonDir + "lesson.md"
	for name, test := range map[string]struct {
		changes edits
		file    string
		line    int
		says    string
	}{
		"no lesson.md":         {edits{"lesson.md": gone}, md, 0, "cannot read"},
		"no front matter":      {edits{"lesson.md": "# Double\n"}, md, 1, "+++"},
		"open front matter":    {edits{"lesson.md": "+++\ntitle = \"Double\"\n"}, md, 1, "+++"},
		"bad TOML":             {withKeys("\npanes = output"), md, 4, ""},
		"wrong type":           {withKeys(`schedules = "many"`), md, 3, "string"},
		"unknown key":          {withKeys("\ncolour = 1"), md, 4, `unknown key "colour"`},
		"unknown budget":       {withKeys("[budget]\nseconds = 1"), md, 4, `unknown key "budget.seconds"`},
		"share over 100":       {withKeys("[[work]]\nwarp_share = 101"), md, 4, "a percentage"},
		"unknown way":          {withKeys("[[work]]\nthrough = \"global\""), md, 4, `through is "shared"`},
		"work of no program":   {withKeys("[[work]]\nprogram = \"treble\""), md, 4, `no program "treble"`},
		"a launch's rule":      {withKeys("[[work]]\nblock_share = 50"), md, 4, "the key is node_share"},
		"a ticket's rule":      {inCUDA("[[work]]\nops = [0]", "pass", "__global__ void k() {}"), md, 4, "kernel chooses"},
		"untested main":        {inCUDA("", "pass", "int main() {}"), lessonDir + "start", 0, "calls run_main"},
		"no such twin":         {withKeys(`twin = "mine/treble"`), md, 3, "no other lesson"},
		"nothing to launch":    {withText("```cuda run\nint x;\n```"), md, 6, "just one __global__"},
		"bad buffer":           {withText("```cuda run x=i32:a\n__global__ void k(int *x) {}\n```"), md, 6, `"x=i32:a"`},
		"option of a main":     {withText("```cuda run block=2\nint main() {}\n```"), md, 6, "no option"},
		"right like start":     {edits{"right/same/double.c": program("0")}, lessonDir + "right/same/double.c", 0, "same as in start/"},
		"no title":             {edits{"lesson.md": "+++\n\ntitle = \"\"\n+++\n"}, md, 3, "no title"},
		"no such file":         {withKeys(`file = "other.c"`), md, 3, `no file "other.c"`},
		"no such fixed file":   {withKeys(`fixed = ["other.h"]`), md, 3, `no file "other.h"`},
		"too many schedules":   {withKeys("schedules = 65"), md, 3, "from 1 to 64"},
		"unknown pane":         {withKeys(`panes = ["outptu"]`), md, 3, `no pane "outptu"`},
		"link to no pane":      {withText("One.\nSee [it](pane:outptu)."), md, 7, `no pane "outptu"`},
		"link to no lesson":    {withText("\n\nSee [it](lesson:mine/treble)."), md, 8, "names no lesson"},
		"link to a file":       {withText("[it](start/double.c)"), md, 6, "leads nowhere"},
		"link in a hint":       {withText("## Hint\n\n- [it](nowhere)"), md, 8, "leads nowhere"},
		"HTML block":           {withText("One.\n\n<div>two</div>"), md, 8, "HTML"},
		"HTML in a line":       {withText("One,\nand <name>."), md, 7, "HTML"},
		"missing image":        {withText("![a](a.png)"), md, 6, `"a.png"`},
		"image outside":        {edits{"lesson.md": plainFront + "![a](../a.png)", "/" + chapterDir + "a.png": "x"}, md, 6, "../a.png"},
		"SVG image":            {edits{"lesson.md": plainFront + "![a](a.svg)", "a.svg": "<svg/>"}, md, 6, "a.svg"},
		"bad arrow":            {withText("\n```picture\n# A.\na: 1\n-> 0-0\nb: 1\n```"), md, 10, "an arrow"},
		"no caption":           {withText("\n```picture\na: 1\n```"), md, 7, "starts with #"},
		"unknown mark":         {withText("\n```c walk\n```"), md, 7, "run or check"},
		"unknown language":     {withText("```sh run\n```"), md, 6, "c or python"},
		"unknown option":       {withText("```c run wraps=2\n```"), md, 6, "wraps"},
		"bad option":           {withText("```c run warps=99\n```"), md, 6, "warps"},
		"bad tickets":          {withText("```c run tickets=few\n```"), md, 6, "tickets"},
		"no tickets":           {withText("```c run tickets=0\n```"), md, 6, "tickets"},
		"option of a script":   {withText("```python run warps=2\n```"), md, 6, "no option"},
		"bad script in text":   {withText("```python run\nx = 1\ny = = 2\n```"), md, 8, ""},
		"chapter's name":       {edits{"/2-More/chapter.toml": ""}, "2-More", 0, "two digits"},
		"lesson's name":        {edits{"/01-mine/02-Big_One/lesson.md": ""}, "01-mine/02-Big_One", 0, "two digits"},
		"lesson's name again":  {edits{"/01-mine/02-double/lesson.md": ""}, "01-mine/02-double", 0, "named double too"},
		"empty chapter":        {edits{"/02-more/chapter.toml": `title = "More"`}, "02-more", 0, "no lesson"},
		"no chapter.toml":      {edits{"/01-mine/chapter.toml": gone}, "01-mine/chapter.toml", 0, "cannot read"},
		"chapter's key":        {edits{"/01-mine/chapter.toml": "title = \"Mine\"\nblurb = \"\""}, "01-mine/chapter.toml", 2, `"blurb"`},
		"chapter's title":      {edits{"/01-mine/chapter.toml": ""}, "01-mine/chapter.toml", 1, "no title"},
		"no start":             {edits{"start": gone}, lessonDir + "start", 0, "cannot read"},
		"bad manifest":         {edits{"start/program.toml": "name = \"double\"\nwarps = 99\n"}, lessonDir + "start/program.toml", 2, "warps"},
		"bad script":           {edits{"start/host.star": "x = 1\nprint(y)\n"}, lessonDir + "start/host.star", 2, "y"},
		"no script":            {edits{"start/host.star": gone}, lessonDir + "start", 0, "needs a host.star"},
		"no solution":          {edits{"solution": gone}, lessonDir + "wrong", 0, "needs a solution/"},
		"no wrong folder":      {edits{"wrong": gone}, md, 4, "no folder wrong/triple"},
		"no reason":            {edits{"wrong/half/double.c": program("arg / 2")}, lessonDir + "wrong/half", 0, "does not say why"},
		"answer like start":    {edits{"solution/double.c": program("0")}, lessonDir + "solution/double.c", 0, "same as in start/"},
		"answer with a script": {edits{"solution/host.star": "pass"}, lessonDir + "solution/host.star", 0, "cannot change it"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := load(part{folder{small(test.changes), "class"}, addedTrack})
			f, ok := errors.AsType[*event.Finding](err)
			if !ok || f.Kind != event.Lesson || f.File != "class/"+test.file || f.Line != test.line || !strings.Contains(f.Message, test.says) {
				t.Errorf("got %v, want %q at class/%s:%d", err, test.says, test.file, test.line)
			}
		})
	}
}

const fullText = "```picture\n# Twice.\nin: *1 2\n->\nout: +2 4\n```\n\n| a | b |\n|--:|---|\n| 1 | 2 |\n\n" +
	"See [this](lesson:mine/double) and [that](pane:output).\n\n```c run warps=2\nreturn 1;\n```\n\n" +
	"## Hint\n\nFirst.\n\n## Hint\n\nSecond.\n\n## Afterwards\n\nLast.\n"

func TestALessonIsCutIntoItsParts(t *testing.T) {
	l := only(t, small(withText(fullText)))
	for _, part := range []string{"<figcaption>Twice.", `<td align="right">1`, `data-lesson="mine/double"`, `data-pane="output"`, `data-snippet="0"`} {
		if !strings.Contains(l.HTML, part) {
			t.Errorf("the text lacks %s", part)
		}
	}
	if !slices.Equal(l.Hints, []string{"<p>First.</p>\n", "<p>Second.</p>\n"}) || l.After != "<p>Last.</p>\n" || strings.Contains(l.HTML, "First") {
		t.Errorf("got the hints %q and the ending %q", l.Hints, l.After)
	}
	if len(l.Snippets) != 1 || l.Snippets[0].Files["program.toml"] != "warps = 2\n" {
		t.Errorf("got the snippets %v", l.Snippets)
	}
	if !strings.Contains(l.Solution.Diff, "-    return 0;\n+    return 2 * arg;\n") {
		t.Errorf("got the diff %s", l.Solution.Diff)
	}
}

func asSent(t *testing.T, l *Lesson) string {
	t.Helper()
	data, err := json.Marshal(l)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestAHiddenSolutionIsNotSent(t *testing.T) {
	if sent := asSent(t, only(t, small(withKeys("hide_solution = true")))); strings.Contains(sent, "* arg") {
		t.Errorf("the page would get %s", sent)
	}
}

func TestFilesSavedOnWindowsLoadAlike(t *testing.T) {
	clean, saved := only(t, small(withText(fullText))), small(withText(fullText))
	for _, file := range saved {
		file.Data = []byte("\ufeff" + strings.ReplaceAll(string(file.Data), "\n", "\r\n"))
	}
	l := only(t, saved)
	if got, want := asSent(t, l), asSent(t, clean); got != want || l.Text() != clean.Text() {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestALessonCannotInjectMarkup(t *testing.T) {
	for _, text := range []string{
		"<script>alert(1)</script>",
		"a <img src=x onerror=alert(1)> b",
		"| a |\n|---|\n| <b>c</b> |",
		"[a](javascript:alert(1))",
		"[a](JavaScript:alert(1))",
		"[a](&#106;avascript:alert(1))",
		"[a][b]\n\n[b]: javascript:alert(1)",
		"<javascript:alert(1)>",
		"[a](data:text/html,b)",
		"[a](//example.org)",
		"![a](https://example.org/a.png)",
		"[a](<pane:output\" onclick=\"alert(1)>)",
		"[a](<lesson:mine/double\" onclick=\"alert(1)>)",
	} {
		if _, err := load(part{folder{small(withText(text)), "class"}, addedTrack}); err == nil {
			t.Errorf("%q is not refused", text)
		}
	}

	// These are shown as words.
	live := regexp.MustCompile(`<script|" ?onclick`)
	for _, text := range []string{
		"`<script>` &lt;script&gt; \\<script>",
		"    <script>",
		"```\n</code></pre><script>\n```",
		"```\u00a0\n<script>\n```",
		"```c\"onclick=\"alert(1)\"><script>\n```",
		"```c run\n</code></pre><script>\n```",
		"```picture\n# <script>\n<script>: *<script> \"onclick\n== <script>\n```",
		"[a](<https://example.org/\" onclick=\"alert(1)> '\" onclick=\"alert(1)')",
	} {
		if l := only(t, small(withText(text))); l.HTML == "" || live.MatchString(l.HTML) {
			t.Errorf("%q gives %q", text, l.HTML)
		}
	}
}

func TestLinksToTheWebLeaveTheLessonOpen(t *testing.T) {
	for _, text := range []string{"[a](https://example.org)", "<https://example.org>"} {
		if l := only(t, small(withText(text))); !strings.Contains(l.HTML, `href="https://example.org" target="_blank" rel="noreferrer"`) {
			t.Errorf("%q gives %q", text, l.HTML)
		}
	}
}
