package mesh

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh/abi"
)

// maxFindings bounds the answer to a mesh that is wrong throughout.
const maxFindings = 50

// loader is the state of one call of Parse.
type loader struct {
	files Files
	// folders holds the names of each folder's files, in order.
	folders map[string][]string
	scanned map[string]cFile
	// includeDirs are those of the settings.
	includeDirs []string
	// upgrading says that a script calls upgrade, which reserves UpgradesDir.
	upgrading bool
	findings  []*event.Finding
	failed    bool
}

func newLoader(admitted Files) *loader {
	l := &loader{files: admitted, folders: map[string][]string{}, scanned: map[string]cFile{}}
	for _, name := range admitted.Names() {
		l.folders[path.Dir(name)] = append(l.folders[path.Dir(name)], name)
		l.upgrading = l.upgrading || path.Ext(name) == ".star" && upgradeCall.Match(admitted[name])
	}
	return l
}

// Parse checks files from any source, and makes a mesh of them. The name is the default for
// a program at the root. The mesh is nil if a finding is an error; errors come first.
func Parse(files Files, name string, limits Limits) (*Mesh, []*event.Finding) {
	l := startLoading(files, Settings{}, limits)
	var m *Mesh
	if !l.failed {
		m = l.load(name)
	}
	if l.failed {
		return nil, l.sortedFindings()
	}
	return m, l.sortedFindings()
}

// Load is Parse for files that may also be a CUDA program. Unless a finding is an error, it returns one of the two.
func Load(files Files, name string, given Settings, limits Limits) (m *Mesh, c *CUDA, findings []*event.Finding) {
	l := startLoading(files, given, limits)
	switch {
	case l.failed:
	case l.isCUDA():
		c = l.loadCUDA(given)
	case len(given.Args) > 0:
		l.refuse(usagef("the words after -- are for a CUDA program's main, and this is a mesh").WithHint("give its script args with --arg K=V"))
	default:
		m = l.load(name)
	}
	if l.failed {
		return nil, nil, l.sortedFindings()
	}
	return m, c, l.sortedFindings()
}

func startLoading(files Files, given Settings, limits Limits) *loader {
	files, problem := admit(files, limits.orDefault())
	l := newLoader(files)
	l.includeDirs = given.IncludeDirs
	if problem != nil {
		l.refuse(problem)
	}
	if err := given.Check(); err != nil {
		l.refuse(usagef("%v", err))
	}
	return l
}

func (l *loader) sortedFindings() []*event.Finding {
	order := []event.Severity{event.Error, event.Warning, event.Note}
	slices.SortStableFunc(l.findings, func(a, b *event.Finding) int {
		return cmp.Compare(slices.Index(order, a.Severity), slices.Index(order, b.Severity))
	})
	if more := len(l.findings) - maxFindings; more > 0 {
		l.findings = l.findings[:maxFindings]
		l.remarkf(event.Note, event.Place{}, "%d more findings about the manifests are left out", more)
	}
	return l.findings
}

func errorAt(at event.Place, format string, args ...any) *event.Finding {
	return event.Errorf(event.Manifest, at, format, args...)
}

func (l *loader) errorf(at event.Place, format string, args ...any) remark {
	l.failed = true
	return l.remarkf(event.Error, at, format, args...)
}

func (l *loader) refuse(f *event.Finding) {
	l.failed, l.findings = true, append(l.findings, f)
}

// areText refuses those of the files that are not plain text, and reports whether all are.
func (l *loader) areText(names ...string) bool {
	before := len(l.findings)
	for _, name := range names {
		if problem := l.files.CheckText(name); problem != nil {
			l.refuse(problem)
		}
	}
	return len(l.findings) == before
}

func (l *loader) remarkf(severity event.Severity, at event.Place, format string, args ...any) remark {
	f := errorAt(at, format, args...)
	f.Severity = severity
	l.findings = append(l.findings, f)
	return remark{f}
}

// remark is a finding that has been recorded, and can still be added to.
type remark struct{ finding *event.Finding }

func (r remark) hint(format string, args ...any) remark {
	return remark{r.finding.WithHint(format, args...)}
}

func (r remark) related(at event.Place, message string) {
	r.finding.Related = append(r.finding.Related, event.Related{Place: at, Message: message})
}

// load stops after a stage with errors, so that one mistake gives one finding.
func (l *loader) load(rootName string) *Mesh {
	homes := l.homes()
	if len(homes) > abi.Slots {
		l.errorf(event.Place{File: path.Join(homes[abi.Slots], ManifestName)},
			"the mesh has %d programs, and a mailbox has slots for %d", len(homes), abi.Slots).
			hint("merge some programs, or split the mesh")
		return nil
	}
	l.refuseMisnamed(homes)
	if l.failed {
		return nil
	}
	var manifests []*manifest
	for _, home := range homes {
		name := home
		if home == "." {
			name = rootName
		}
		if p := l.readManifest(home, ProgramName(name)); !p.broken {
			l.findMain(p)
			p.checkPolicy()
			p.checkView()
			manifests = append(manifests, p)
		}
	}
	if l.failed {
		return nil
	}

	m := l.link(manifests)
	if l.files.has(ScriptName) {
		m.Script = ScriptName
	}
	l.noteIdleKeys(append(manifests, l.findUpgrades(m, manifests)...))
	l.warnOfStrays(m)
	return m
}

func (l *loader) subfolders() []string {
	set := map[string]bool{}
	for dir := range l.folders {
		top, _, _ := strings.Cut(dir, "/")
		set[top] = true
	}
	delete(set, ".")
	delete(set, Up)
	if l.upgrading {
		delete(set, UpgradesDir)
	}
	return slices.Sorted(maps.Keys(set))
}

// homes returns the programs' folders. Manifests decide; without any, the sources do.
func (l *loader) homes() []string {
	root := []string{"."}
	if l.files.has(ManifestName) {
		return root
	}
	homes := slices.DeleteFunc(l.subfolders(), func(dir string) bool { return !l.files.has(path.Join(dir, ManifestName)) })
	hasC := func(dir string) bool { return len(l.sources(dir, ".c")) > 0 }
	if len(l.holders(".")) > 0 && !slices.ContainsFunc(homes, hasC) {
		return root // the subfolders hold what was built from it
	}
	if len(homes) == 0 && len(l.mains("."))+len(l.sources(".", ".ptx")) == 0 {
		homes = slices.DeleteFunc(l.subfolders(), func(dir string) bool {
			return len(l.holders(dir))+len(l.sources(dir, ".ptx")) == 0
		})
	}
	if len(homes) == 0 {
		return root
	}
	return homes
}

// warnOfStrays points at files that look meant to run, and will not.
func (l *loader) warnOfStrays(m *Mesh) {
	if m.Programs[0].Dir == "." {
		return
	}
	for _, p := range m.Programs {
		if name := path.Join(p.Dir, ScriptName); l.files.has(name) && !strings.Contains(l.files.Text(ScriptName), name) {
			l.remarkf(event.Warning, event.Place{File: name}, "this script does not run").
				hint("a mesh's script is the %s at its root, which can load others", ScriptName)
		}
	}
	used := map[string]bool{}
	for _, p := range m.Programs {
		used[p.Main] = true
		maps.Copy(used, l.included([]string{p.Main}, p.Dir))
	}
	for _, dir := range append(l.subfolders(), ".") {
		holders := l.holders(dir)
		if len(holders) > 0 && dir != UpgradesDir && !slices.ContainsFunc(holders, func(name string) bool { return used[name] }) {
			l.remarkf(event.Warning, l.programPlace(holders[0]), "this program is not part of the mesh").
				hint("give it a subfolder with a %s, which may be empty", ManifestName)
		}
	}
}
