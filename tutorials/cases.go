package tutorials

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"time"

	"meshplayground/internal/event"
	"meshplayground/internal/host/script"
	"meshplayground/internal/mesh"
	"meshplayground/internal/run"
)

// Case is a part of an exercise that is graded by itself. All of this is told to learners, even of a hidden one.
type Case struct {
	Name   string  `json:"name"`
	Points float64 `json:"points"`
	Hidden bool    `json:"hidden,omitempty"`
	// Budget says that the lesson's budget and its rules for the work apply.
	Budget bool `json:"budget,omitempty"`
	// Args make its script run this case alone. A script that is one case as a whole needs none.
	Args map[string]string `json:"args,omitempty"`

	at event.Place
}

// caseSettings are the keys of the front matter that homework adds.
type caseSettings struct {
	// Seconds is the limit on time for each case.
	Seconds int
	// Points are what the start and each wrong answer must earn.
	Points map[string]float64
}

const (
	hiddenFolder = "hidden"
	maxSeconds   = 30
	// startName stands for the start among the names of wrong answers.
	startName = "start"
)

func (l *Lesson) timeLimit() time.Duration {
	return cmp.Or(time.Duration(l.settings.Seconds)*time.Second, gradingTime)
}

// hidesSolution is true by default beside hidden tests, which a solution on show would make pointless.
func (l *Lesson) hidesSolution() bool {
	return *cmp.Or(l.settings.HideSolution, new(l.folder.has(hiddenFolder)))
}

// loadCases leaves Cases empty for a lesson that is passed or failed as a whole.
func (l *Lesson) loadCases() error {
	hasHidden := l.folder.has(hiddenFolder)
	if hasHidden && !l.Exercise {
		return broken(l.folder.place(hiddenFolder, 0), "a lesson with hidden tests needs a solution/")
	}
	// Most lessons have no cases, and are spared a second compiling of their script.
	if l.Exercise && (hasHidden || bytes.Contains(l.start[mesh.ScriptName], []byte("case"))) {
		if err := l.readCases(hasHidden); err != nil {
			return err
		}
	}
	return l.checkCaseSettings()
}

func (l *Lesson) readCases(hasHidden bool) error {
	visible, err := l.compileScript()
	if err != nil {
		return err
	}
	if visible.Cases() == nil && !hasHidden {
		return nil
	}
	start := l.folder.sub("start")
	l.addCases(start, visible.Cases(), Case{Name: "visible tests", Budget: l.budget() != nil, at: start.place(mesh.ScriptName, 0)})
	if !hasHidden {
		return nil
	}
	files, err := l.folder.sub(hiddenFolder).files()
	if err != nil {
		return err
	}
	l.hidden = mesh.Files{}
	for name, data := range files {
		l.hidden[path.Join(hiddenFolder, name)] = data
	}
	if l.hidden[run.HiddenScript] == nil {
		return broken(l.folder.place(hiddenFolder, 0), "hidden tests are a %s in this folder, with its data beside it", mesh.ScriptName)
	}
	hidden, err := visible.Instead(run.HiddenScript, l.hidden)
	if err != nil {
		return l.folder.blame(err)
	}
	l.addCases(l.folder, hidden.Cases(), Case{Name: "hidden tests", Hidden: true, at: l.folder.place(run.HiddenScript, 0)})
	return nil
}

func (l *Lesson) compileScript() (*script.Script, error) {
	m, cuda, err := parse(l.start, l.Name)
	switch {
	case err != nil:
		return nil, err
	case m != nil:
		return script.Compile(m)
	}
	return script.CompileCUDA(cuda)
}

// addCases adds those of a script in f. If it has none, the whole script is one.
func (l *Lesson) addCases(f folder, cases []script.Case, whole Case) {
	if cases == nil {
		whole.Points = 1
		l.Cases = append(l.Cases, whole)
	}
	for _, c := range cases {
		l.Cases = append(l.Cases, Case{
			Name: c.Name, Points: c.Points, Hidden: whole.Hidden, Budget: c.Budget,
			Args: map[string]string{script.CaseArg: c.Name}, at: f.place(c.At.File, c.At.Line),
		})
	}
}

func (l *Lesson) checkCaseSettings() error {
	s := l.settings
	if s.Seconds < 0 || s.Seconds > maxSeconds {
		return broken(l.setting("seconds"), "seconds is from 1 to %d", maxSeconds)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Points)) {
		switch {
		case l.Cases == nil:
			return broken(l.setting("[points]"), "[points] is for a lesson with cases").WithHint("a case gets its points in %s", mesh.ScriptName)
		case name != startName && s.Wrong[name] == "":
			return broken(l.setting("[points]"), "[points] has %q, which is neither %s nor a wrong answer", name, startName)
		}
	}
	budgeted := false
	for i, c := range l.Cases {
		switch {
		case slices.ContainsFunc(l.Cases[:i], func(other Case) bool { return other.Name == c.Name }):
			return broken(c.at, "a visible case is named %q too", c.Name).WithHint("rename one of them")
		case c.Budget && l.budget() == nil:
			return broken(c.at, "this case has budget = True, and %s has no [budget] or [[work]]", lessonFile)
		}
		budgeted = budgeted || c.Budget
	}
	if l.Cases != nil && l.budget() != nil && !budgeted {
		return broken(l.Cases[0].at, "no case is held to the lesson's [budget] or [[work]]").WithHint("add budget = True to a case with a large input")
	}
	return nil
}

// LearnersFiles are those of the start that grading takes from an answer, with the one to open first.
func (l *Lesson) LearnersFiles() []string {
	others := slices.DeleteFunc(l.start.Names(), func(name string) bool { return name == l.File })
	names := slices.DeleteFunc(slices.Insert(others, 0, l.File), func(name string) bool { return !l.isLearners(name) })
	if len(names) == 0 {
		// The learner has to add them.
		return l.answers[""].Names()
	}
	return names
}
