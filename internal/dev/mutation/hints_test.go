package mutation

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"meshplayground/internal/clang"
	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/run"
	"meshplayground/tutorials"
)

var (
	barrierCall    = regexp.MustCompile(`\b(mesh_ctx_block_barrier\(\w+\)|mesh_rt_warp_sync\(\)|mesh_rt_bar_sync\(\))`)
	asksForBarrier = regexp.MustCompile(`barrier|warp_sync|bar_sync`)
	hintedStep     = regexp.MustCompile(`(\w+\(\w*\)) after line (\d+)(?: of ([\w./-]+))?`)
)

// insertion is a statement that a hint asks for.
type insertion struct {
	call, file string
	after      int
}

func insertionsOf(f *event.Finding) (steps []insertion) {
	for _, m := range hintedStep.FindAllStringSubmatch(f.Hint, -1) {
		line, _ := strconv.Atoi(m[2])
		steps = append(steps, insertion{m[1], cmp.Or(m[3], f.File), line})
	}
	return steps
}

// follow gives each call a line of its own, and then has the compiler number the others as before.
func follow(req run.Request, steps []insertion) run.Request {
	req.Files = maps.Clone(req.Files)
	for _, step := range slices.Backward(steps) {
		lines := strings.SplitAfter(req.Files.Text(step.file), "\n")
		lines = slices.Insert(lines, step.after, fmt.Sprintf("%s;\n#line %d\n", step.call, step.after+1))
		req.Files[step.file] = []byte(strings.Join(lines, ""))
	}
	return req
}

// checkAt gives what the first schedule finds in a build of that level.
func checkAt(t *testing.T, req run.Request, level clang.Level) []*event.Finding {
	t.Helper()
	req.Level = level
	found, err := check(t.Context(), req, 0, 1)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// followHints does what each race's hint says, and requires that race to go and nothing else to break.
func followHints(t *testing.T, req run.Request, found []*event.Finding) {
	t.Helper()
	outcomes := map[string][]*event.Finding{}
	for _, f := range found {
		steps := insertionsOf(f)
		if steps == nil {
			continue
		}
		key := fmt.Sprint(steps)
		if _, tried := outcomes[key]; !tried {
			outcomes[key] = checkAt(t, follow(req, steps), clang.Debuggable)
		}
		for _, left := range outcomes[key] {
			if left.Identity() == f.Identity() || left.Kind == event.Divergence || left.Kind == event.Deadlock {
				t.Errorf("the hint of %v is %q, and leaves%s", f, f.Hint, describe([]*event.Finding{left}))
			}
		}
	}
}

// barrierMutant is a mesh that lacks one of its barriers.
type barrierMutant struct {
	name    string
	request run.Request
}

func withoutEachBarrier(name string, req run.Request, in mesh.Files) (mutants []barrierMutant) {
	for _, file := range slices.Sorted(maps.Keys(in)) {
		if path.Ext(file) != ".c" && path.Ext(file) != ".h" {
			continue
		}
		source := in.Text(file)
		for _, at := range barrierCall.FindAllStringIndex(source, -1) {
			mutant := req
			mutant.Files = req.Files.Overlay(mesh.Files{file: []byte(source[:at[0]] + source[at[1]+len(";"):])})
			mutants = append(mutants, barrierMutant{fmt.Sprintf("%s/%s:%d", name, file, 1+strings.Count(source[:at[0]], "\n")), mutant})
		}
	}
	return mutants
}

func barrierMutants(t *testing.T) (mutants []barrierMutant) {
	t.Helper()
	for name, s := range readSubjects(t) {
		// Each of the transformer's many builds takes a second, and its barriers are like matmul's.
		if strings.HasPrefix(name, "examples/") && name != "examples/transformer" {
			mutants = append(mutants, withoutEachBarrier(name, s.request, s.request.Files)...)
		}
	}
	course, err := tutorials.Load()
	if err != nil {
		t.Fatal(err)
	}
	for _, lesson := range course.Lessons() {
		if lesson.Solution == nil {
			continue
		}
		solution := lesson.Solution.Files.Mesh()
		req, err := lesson.Grading(lesson.Start.Mesh().Overlay(solution), 1, run.CommandLimits)
		if err != nil {
			t.Fatal(err)
		}
		plain := run.Request{Files: req.Files, Name: req.Name, Seed: req.Seed, Limits: run.CommandLimits}
		mutants = append(mutants, withoutEachBarrier(lesson.ID, plain, solution)...)
	}
	return mutants
}

func TestHintsCureMissingBarriers(t *testing.T) {
	t.Parallel()
	var races, withLine atomic.Int32
	t.Cleanup(func() {
		t.Logf("%d of %d races name a line", withLine.Load(), races.Load())
		if withLine.Load() == 0 || 10*withLine.Load() < 9*races.Load() {
			t.Error("too few races name a line")
		}
	})
	for _, m := range barrierMutants(t) {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			found := checkAt(t, m.request, clang.Debuggable)
			for i, f := range found {
				t.Logf("%v: %s", f, f.Hint)
				switch {
				case f.Kind == event.Uninit && i == 0:
					t.Errorf("the first finding is no race:%s", describe(found))
				// Other races follow from wrong data, such as an index that was read too early.
				case f.Kind == event.Race && (i == 0 || asksForBarrier.MatchString(f.Hint)):
					races.Add(1)
					if insertionsOf(f) != nil {
						withLine.Add(1)
					}
				}
			}
			followHints(t, m.request, found)
		})
	}
}
