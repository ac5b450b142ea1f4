package web

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"meshplayground/internal/event"
	"meshplayground/internal/wire"
	"meshplayground/tutorials"
)

const tripling = "class/triple"

func returning(expression string) string {
	return `#include "mesh/rt.h"
static void init(const mesh_ctx *c) {}
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) { return ` + expression + `; }
MESH_PROGRAM(init, task);
`
}

// withClass adds a chapter of one exercise, whose front matter ends with settings.
func withClass(t *testing.T, settings string) func(*Options) {
	files := fstest.MapFS{"01-class/chapter.toml": {Data: []byte(`title = "Our class"`)}}
	for name, text := range map[string]string{
		"lesson.md":          "+++\ntitle = \"Triple it\"\n" + settings + "\n+++\nTriple *arg*.\n\n## Hint\n\nMultiply.\n",
		"start/program.toml": `name = "triple"`,
		"start/host.star":    "n = rand_ints(1, 1, 1000000)[0]\nprint(n)\nexpect(program(\"triple\").call(arg = n), 3 * n)\n",
		"start/triple.c":     returning("0"),
		"solution/triple.c":  returning("3 * arg"),
	} {
		files["01-class/01-triple/"+name] = &fstest.MapFile{Data: []byte(text)}
	}
	dir := t.TempDir()
	must(t, os.CopyFS(dir, files))
	return func(o *Options) { o.Tutorials = []string{dir} }
}

func answering(expression string) wire.Run {
	return wire.Run{Grade: tripling, Files: wire.Files{"triple.c": returning(expression)}}
}

func TestCourseListsOurLessonsAndThenATeachers(t *testing.T) {
	t.Parallel()
	c := start(t, withClass(t, "hide_solution = true")).as(1)
	var course tutorials.Course
	must(t, json.Unmarshal([]byte(c.get("/api/v1/course").body), &course))
	if first, last := course.Chapters[0], course.Chapters[len(course.Chapters)-1]; first.ID != "first-steps" || last.Title != "Our class" {
		t.Errorf("the chapters run from %+v to %+v", first, last)
	}
	var lesson tutorials.Lesson
	for _, chapter := range course.Chapters {
		for _, heading := range chapter.Contents {
			lesson = tutorials.Lesson{}
			must(t, json.Unmarshal([]byte(c.get("/api/v1/lessons/"+heading.ID).body), &lesson))
			if spell(t, lesson.Heading) != spell(t, heading) || lesson.Start[lesson.File] == "" {
				t.Errorf("%+v is served as %+v", heading, lesson)
			}
		}
	}
	if !strings.Contains(lesson.HTML, "<em>arg</em>") || len(lesson.Hints) != 1 || lesson.Solution != nil {
		t.Errorf("the teacher's lesson is %s", spell(t, lesson))
	}
	c.get("/api/v1/lessons/class/absent").wantRefusal(http.StatusNotFound, `no lesson "class/absent"`)
}

func TestABrokenCourseIsNotServed(t *testing.T) {
	opts := Options{Addr: "127.0.0.1:0"}
	withClass(t, `pains = ["output"]`)(&opts)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	opts.Listening = func(string) { cancel() }
	err := Serve(ctx, opts)
	finding, ok := errors.AsType[*event.Finding](err)
	if !ok || finding.File != filepath.Join(opts.Tutorials[0], "01-class/01-triple/lesson.md") || finding.Line != 3 {
		t.Errorf("got %v", err)
	}
}

func TestCoursePagesFindTheRootUnderAnyPrefix(t *testing.T) {
	t.Parallel()
	for _, prefix := range []string{"", "/learn/gpu"} {
		s := start(t, withClass(t, ""), func(o *Options) { o.PathPrefix = prefix })
		for route, status := range map[string]int{
			"/learn": 200, "/learn/": 200, "/learn/class": 200, "/learn/class/triple": 200, "/learn/class/triple/": 200, "/learn?embed": 200,
			"/learn/class/absent": 404, "/learn/a/b/c": 404, "/learn/a%2Fb": 404,
		} {
			page := s.as(1).get(route)
			address, err := url.Parse(s.url + route)
			must(t, err)
			base, err := address.Parse(regexp.MustCompile(`<base href="(.*?)">`).FindStringSubmatch(page.body)[1])
			must(t, err)
			policy := page.header.Get("Content-Security-Policy")
			if page.status != status || base.String() != s.url+"/" || !strings.Contains(policy, "frame-ancestors 'none'") {
				t.Errorf("%s has status %d, the base %s and the policy %s", address, page.status, base, policy)
			}
		}
	}
}

func TestGradingChoosesItsOwnSeed(t *testing.T) {
	t.Parallel()
	c, asked := start(t, withClass(t, "schedules = 3")).as(1), answering("arg + 2 * arg")
	asked.Seed, asked.Check, asked.Diagnose = 7, &wire.Check{Schedules: 1}, true
	seeds := map[uint64]bool{asked.Seed: true}
	for _, got := range []*outcome{c.post("/api/v1/runs", asked).outcome(), c.dial().run(1, asked).finish(1)} {
		got.wantSchedules(3)
		if got.end.Status != event.Passed || seeds[got.end.Seed] {
			t.Errorf("after the seeds %v came %+v, with %v", seeds, got.end, got.findings)
		}
		seeds[got.end.Seed] = true
	}
}

func TestGradingIgnoresTheLearnersScript(t *testing.T) {
	t.Parallel()
	c, asked := start(t, withClass(t, "")).as(1), answering("2 * arg")
	asked.Files["host.star"] = "expect(1, 1)"
	graded := c.post("/api/v1/runs", asked).outcome()
	if graded.end.Status != event.Failed || graded.findings[0].Kind != event.Expect {
		t.Fatalf("got %+v, with %v", graded.end, graded.findings)
	}

	// The seed that it reports gives a plain run the same input.
	var lesson tutorials.Lesson
	must(t, json.Unmarshal([]byte(c.get("/api/v1/lessons/"+tripling).body), &lesson))
	lesson.Start["triple.c"] = asked.Files["triple.c"]
	c.post("/api/v1/runs", wire.Run{Files: lesson.Start, Seed: graded.end.Seed}).outcome().wantFinding(event.Failed, graded.findings[0].Message)
}

func TestWhatCannotBeGraded(t *testing.T) {
	t.Parallel()
	s := start(t, withClass(t, `forbid = ["sizeof"]`), func(o *Options) { o.Capacity.ClientRunRate = 3 })
	c := s.as(1)
	c.post("/api/v1/runs", answering("sizeof(char[3]) * arg")).outcome().wantFinding(event.Invalid, "without sizeof")
	c.post("/api/v1/runs", wire.Run{Grade: tripling, Files: wire.Files{"host.star": ""}}).outcome().wantFinding(event.Invalid, "no C file")
	asked := answering("0")
	asked.Grade = "class/absent"
	c.dial().run(1, asked).finish(1).wantFinding(event.Invalid, `no lesson "class/absent"`)
	c.post("/api/v1/runs", answering("0")).wantRefusal(http.StatusTooManyRequests, "3 runs")
	asked.Grade, asked.On = tripling, "gpu"
	s.as(2).post("/api/v1/runs", asked).wantRefusal(http.StatusBadRequest, "needs the simulator")
}

func TestWorkIsGradedOnAWorkerToo(t *testing.T) {
	t.Parallel()
	far := start(t, withToken, func(o *Options) { o.WorkersOnly = true })
	far.attach()
	const id = "first-steps/floats-and-bytes"
	var lesson struct{ Solution struct{ Files wire.Files } }
	must(t, json.Unmarshal([]byte(far.as(1).get("/api/v1/lessons/"+id).body), &lesson))
	grade := func() *outcome {
		return far.as(1).post("/api/v1/runs", wire.Run{Files: lesson.Solution.Files, Grade: id}).outcome()
	}
	if got := grade().profiles(); len(got) != 1 || len(got[0].Work) == 0 {
		t.Errorf("the solution has the profiles %v", got)
	}
	lesson.Solution.Files["mix.c"] = strings.Replace(lesson.Solution.Files["mix.c"],
		"MESH_CTX_FOR_STRIDED(c, n, i)", "for (uint32_t i = 0; mesh_ctx_leader(c) && i < n; i++)", 1)
	grade().wantFinding(event.Failed, "thread 0 did 100% of the work")
}
