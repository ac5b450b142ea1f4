package tutorials

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/run/budget"
	"meshplayground/internal/wire"
)

// Heading is what a table of contents shows of a lesson.
type Heading struct {
	// ID is CHAPTER/LESSON, which stays the same when folders are renumbered. Number is such as "3.2" or "C3.2".
	ID     string `json:"id"`
	Number string `json:"number"`
	Title  string `json:"title"`
	// Exercise says that it is graded.
	Exercise bool `json:"exercise"`
	// Twins are the IDs of the lessons that teach the same idea in another track.
	Twins []string `json:"twins,omitempty"`
}

// Lesson is all that the page shows of one. Its HTML has no script, style or link but ours.
type Lesson struct {
	Heading
	HTML string `json:"html"`
	// Hints unfold one at a time, and After shows once the exercise is passed.
	Hints    []string  `json:"hints"`
	After    string    `json:"after,omitempty"`
	Snippets []Snippet `json:"snippets"`

	// Name is the program's, and File the one to open first.
	Name  string     `json:"name"`
	Start wire.Files `json:"start"`
	File  string     `json:"file"`
	// Fixed are the files that grading takes from Start, whatever has become of them.
	Fixed []string `json:"fixed"`
	// Panes are those to open.
	Panes    []string  `json:"panes"`
	Solution *Solution `json:"solution,omitempty"`
	// Budget is what an answer may cost, if that is graded too.
	Budget *budget.Budget `json:"budget,omitempty"`
	// Cases are the visible ones, and then the hidden ones.
	Cases []Case `json:"cases,omitempty"`

	settings settings
	folder   folder
	source   string
	start    mesh.Files
	track    string
	// programs are a mesh's. cuda is nil for one.
	programs []string
	cuda     *mesh.CUDA
	// answers has the files of solution/ under "", and those of each wrong answer under its name.
	answers map[string]mesh.Files
	// others are the right answers under right/, which only Verify looks at.
	others map[string]mesh.Files
	links  []link
	// hidden has the files of hidden/, under that name.
	hidden mesh.Files
}

// Solution is the files that differ from the start, and their unified diff.
type Solution struct {
	Files wire.Files `json:"files"`
	Diff  string     `json:"diff"`
}

// settings are a lesson's front matter.
type settings struct {
	Title, File     string
	Twin            string
	Panes, Teaches  []string
	Fixed           []string
	Forbid, Require []string
	Schedules       int
	HideSolution    *bool `toml:"hide_solution"`
	Budget          *budget.Budget
	Work            []budget.WorkRules
	// Fails and Wrong say why the start and each wrong answer fail, as "KIND" or "KIND: TEXT".
	Fails string
	Wrong map[string]string
	caseSettings
}

const (
	lessonFile = "lesson.md"
	fence      = "+++\n"
)

var panes = []string{"output", "mesh", "pictures", "plots", "send", "tickets", "timeline", "memory", "accesses", "expects", "ptx", "profile", "debug"}

func loadLesson(f folder, heading Heading) (*Lesson, error) {
	l := &Lesson{Heading: heading, Name: mesh.ProgramName(path.Base(heading.ID)), folder: f, Hints: []string{}, Snippets: []Snippet{}}
	var err error
	if l.source, err = f.text(lessonFile); err != nil {
		return nil, err
	}
	rest, opened := strings.CutPrefix(l.source, fence)
	front, body, closed := strings.Cut(rest, "\n"+fence)
	if !opened || !closed {
		return nil, broken(f.place(lessonFile, 1), "a lesson starts with TOML between two lines of +++").WithHint(`the least is title = "..."`)
	}
	if err := decode(front, f.place(lessonFile, 1), &l.settings); err != nil {
		return nil, err
	}
	if err := l.loadMeshes(); err != nil {
		return nil, err
	}
	if err := l.applySettings(); err != nil {
		return nil, err
	}
	if err := l.loadCases(); err != nil {
		return nil, err
	}
	return l, l.render(body, strings.Count(front, "\n")+3)
}

// Text is the lesson as Markdown, for a terminal.
func (l *Lesson) Text() string {
	_, body, _ := strings.Cut(l.source[len(fence):], "\n"+fence)
	return "# " + l.Title + "\n" + body
}

func (l *Lesson) loadMeshes() (err error) {
	f := l.folder
	if l.start, err = f.sub("start").files(); err != nil {
		return err
	}
	if err := l.parse(f.sub("start"), l.start); err != nil {
		return err
	}
	l.Start, l.Exercise, l.answers = wire.FilesOf(l.start), f.has("solution"), map[string]mesh.Files{}
	wrong, _ := fs.ReadDir(f, "wrong") // It may have none.
	switch {
	case !l.Exercise && len(wrong) > 0:
		return broken(f.place("wrong", 0), "a lesson with wrong answers needs a solution/")
	case !l.Exercise:
		return nil
	case l.cuda != nil && l.cuda.Script == "":
		return broken(f.place("start", 0), "an exercise with a main needs a %s that calls %s, and whose expects grade it", mesh.ScriptName, mesh.RunMain)
	case l.start[mesh.ScriptName] == nil:
		return broken(f.place("start", 0), "an exercise needs a %s, whose expects grade it", mesh.ScriptName)
	}
	names := []string{""}
	for _, entry := range wrong {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	for _, name := range names {
		if l.answers[name], err = l.answerFolder(name).files(); err != nil {
			return err
		}
	}
	return l.loadOthers()
}

// parse finds what can be found without a compiler.
func (l *Lesson) parse(f folder, files mesh.Files) error {
	m, cuda, err := parse(files, l.Name)
	switch {
	case err != nil:
		return f.blame(err)
	case cuda != nil:
		l.cuda, l.File = cuda, slices.Concat(cuda.Sources, cuda.PTX)[0]
		return nil
	}
	l.File = m.Programs[0].Main
	for _, p := range m.Programs {
		l.programs = append(l.programs, p.Name)
	}
	return nil
}

// setting is the place of a key of the front matter, or else of its start.
func (l *Lesson) setting(key string) event.Place {
	lines := strings.Split(l.source, "\n")
	return l.folder.place(lessonFile, 1+max(0, slices.IndexFunc(lines, func(line string) bool {
		name, _, _ := strings.Cut(line, "=")
		return strings.Trim(name, ` "`) == key
	})))
}

func (l *Lesson) applySettings() error {
	s := &l.settings
	l.Title, l.Budget, l.File, l.Panes = s.Title, s.Budget, cmp.Or(s.File, l.File), append([]string{}, s.Panes...)
	switch {
	case s.Title == "":
		return broken(l.setting("title"), "the lesson has no title")
	case l.start[l.File] == nil:
		return broken(l.setting("file"), "start/ has no file %q", l.File)
	case s.Schedules < 0 || s.Schedules > maxSchedules:
		return broken(l.setting("schedules"), "schedules is from 1 to %d", maxSchedules)
	}
	for i := range s.Work {
		s.Work[i].CUDA = l.cuda != nil
		if err := l.checkWorkRules(s.Work[i]); err != nil {
			return err
		}
	}
	for _, pane := range s.Panes {
		if !slices.Contains(panes, pane) {
			return unknownPane(l.setting("panes"), pane)
		}
	}
	for _, name := range s.Fixed {
		if l.start[name] == nil {
			return broken(l.setting("fixed"), "start/ has no file %q", name)
		}
	}
	l.Fixed = slices.DeleteFunc(l.start.Names(), func(name string) bool { return l.isLearners(name) || !l.Exercise })
	for _, name := range slices.Sorted(maps.Keys(s.Wrong)) {
		if name == "" || l.answers[name] == nil {
			return broken(l.setting(name), "there is no folder wrong/%s", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.answers)) {
		if err := l.checkAnswer(name); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.others)) {
		if err := l.checkFiles(l.otherFolder(name), l.others[name]); err != nil {
			return err
		}
	}
	if l.Exercise && !l.hidesSolution() {
		l.Solution = &Solution{Files: wire.FilesOf(l.answers[""])}
		for _, name := range l.answers[""].Names() {
			l.Solution.Diff += string(diff.Diff(name, l.start[name], name, l.answers[""][name]))
		}
	}
	return nil
}

func (l *Lesson) checkWorkRules(rules budget.WorkRules) error {
	if key, why := rules.Mistake(); key != "" {
		return broken(l.setting(key), "%s", why)
	}
	if rules.Program != "" && !slices.Contains(l.programs, rules.Program) {
		return broken(l.setting("program"), "start/ has no program %q", rules.Program).WithHint("it has %s", strings.Join(l.programs, ", "))
	}
	return nil
}

func unknownPane(at event.Place, pane string) error {
	return broken(at, "there is no pane %q", pane).WithHint("the panes are %s", strings.Join(panes, ", "))
}
