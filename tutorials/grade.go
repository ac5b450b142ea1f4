package tutorials

import (
	"cmp"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/run"
	"meshplayground/internal/run/budget"
)

const (
	usualSchedules, maxSchedules = 6, 64
	// gradingTime is far more than any right answer needs, and short enough to wait for.
	gradingTime = 10 * time.Second
)

// FreshSeed gives inputs that an answer cannot have seen, by a number that is short enough to type.
func FreshSeed() uint64 { return rand.Uint64N(1e9) }

// isLearners reports whether grading takes a file from the answer.
func (l *Lesson) isLearners(name string) bool {
	endings := []string{".c", ".h"}
	if l.cuda != nil {
		endings = []string{".cu", ".cuh", ".h"}
	}
	return slices.Contains(endings, path.Ext(name)) && !slices.Contains(l.settings.Fixed, name)
}

func (l *Lesson) language() string {
	if l.cuda != nil {
		return "CUDA"
	}
	return "C"
}

// Grading returns the check that grades an answer: its C under the lesson's own script and manifests.
// The answer passes if the check does. An error is an *event.Finding, and says why it fails without one.
func (l *Lesson) Grading(answer mesh.Files, seed uint64, within run.Limits) (run.Request, error) {
	if !l.Exercise {
		return run.Request{}, event.Errorf(event.Usage, event.Place{}, "%s has nothing to grade", l.ID)
	}
	answer, err := mesh.Admit(answer, within.Sources())
	if err != nil {
		return run.Request{}, err
	}
	own, files := mesh.Files{}, mesh.Files{}
	for name, data := range answer {
		if l.isLearners(name) {
			own[name] = data
		}
	}
	for _, name := range l.Fixed {
		files[name] = l.start[name]
	}
	if len(own) == 0 {
		return run.Request{}, broken(event.Place{}, "the answer has no %s file, such as %s", l.language(), l.File)
	}
	within.Timeout = min(within.Timeout, l.timeLimit())
	check := run.Check{Schedules: min(cmp.Or(l.settings.Schedules, usualSchedules), within.Schedules), Strict: true}
	check.Budget = l.budget()
	check.Profile = check.Budget != nil
	req := run.Request{Files: files.Overlay(own), Name: l.Name, Seed: seed, Limits: within, Mode: check}
	return req, l.keepsRules(own)
}

// budget holds both the costs and the rules for sharing out the work. It is nil if there are neither.
func (l *Lesson) budget() *budget.Budget {
	if l.settings.Work == nil {
		return l.Budget
	}
	both := *cmp.Or(l.Budget, &budget.Budget{})
	both.Work = l.settings.Work
	return &both
}

// token matches a name, and whatever may look like one without being one.
var token = regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+`)

// keepsRules holds an answer to the names that the lesson forbids and requires. One with an underscore may be the start of a name.
func (l *Lesson) keepsRules(own mesh.Files) error {
	missing := slices.Clone(l.settings.Require)
	for _, name := range own.Names() {
		text := own.Text(name)
		for _, span := range token.FindAllStringIndex(text, -1) {
			word := text[span[0]:span[1]]
			starts := func(prefix string) bool {
				return word == prefix || strings.Contains(prefix, "_") && strings.HasPrefix(word, prefix)
			}
			if slices.ContainsFunc(l.settings.Forbid, starts) {
				at := event.Place{File: name, Line: 1 + strings.Count(text[:span[0]], "\n"), Column: span[0] - strings.LastIndex(text[:span[0]], "\n")}
				f := broken(at, "this exercise is to be solved without %s", word)
				f.Source = own.Line(name, at.Line)
				return f
			}
			missing = slices.DeleteFunc(missing, starts)
		}
	}
	if len(missing) > 0 {
		name := missing[0]
		if strings.HasSuffix(name, "_") {
			name = "a name that starts with " + name
		}
		return broken(event.Place{File: l.File}, "this exercise is to be solved with %s", name)
	}
	return nil
}
