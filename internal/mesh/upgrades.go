package mesh

import (
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"meshplayground/internal/event"
)

// UpgradesDir holds the sources that a script can swap in. In a mesh whose scripts never call upgrade, it is a folder like any other.
const UpgradesDir = "upgrades"

// upgradeCall matches a use of the method, and its path if that is written out.
var upgradeCall = regexp.MustCompile(`\.\s*upgrade\s*\((?:\s*(?:path\s*=\s*)?["']([^"'\\\n]*)["']\s*,?\s*\))?`)

// Images returns all that must be compiled: the programs, and then the upgrades.
func (m *Mesh) Images() []*Program { return slices.Concat(m.Programs, m.Upgrades) }

// Upgrade returns the one that a script means by a path, or nil. In a mesh that has been built, its source is the PTX.
func (m *Mesh) Upgrade(written string) *Program {
	i := slices.IndexFunc(m.Upgrades, func(u *Program) bool { return names(written, u.Name) })
	if i < 0 {
		return nil
	}
	return m.Upgrades[i]
}

func names(written, upgrade string) bool {
	return slices.Contains([]string{upgrade + ".c", upgrade + ".ptx"}, path.Clean(written))
}

// findUpgrades fills in m.Upgrades, and returns their manifests. Unless a script computes a path, it takes only those that one names,
// so that a draft in the folder costs no compile and fails no run.
func (l *loader) findUpgrades(m *Mesh, programs []*manifest) (manifests []*manifest) {
	var paths []string
	for _, name := range l.files.Names() {
		if path.Ext(name) == ".star" {
			for _, call := range upgradeCall.FindAllStringSubmatch(l.files.Text(name), -1) {
				paths = append(paths, call[1])
			}
		}
	}
	for _, main := range l.files.Names() {
		stem := strings.TrimSuffix(main, path.Ext(main))
		wanted := func(written string) bool { return written == "" || names(written, stem) }
		if !strings.HasPrefix(main, UpgradesDir+"/") || !slices.ContainsFunc(paths, wanted) || !l.isImage(main, l.homeOfUpgrade(m, main)) {
			continue
		}
		p := l.readUpgrade(m, main, stem)
		if !p.broken {
			p.checkPolicy()
			p.checkView()
			p.resolveReads(m)
			p.resolveFeeds(m, programs)
		}
		manifests, m.Upgrades = append(manifests, p), append(m.Upgrades, p.Program)
	}
	return manifests
}

// isImage reports whether a file is a whole program. As for any program, C wins over PTX.
func (l *loader) isImage(name, home string) bool {
	if stem, isPTX := strings.CutSuffix(name, ".ptx"); isPTX {
		return !l.files.has(stem + ".c")
	}
	if path.Ext(name) != ".c" {
		return false
	}
	for included := range l.included([]string{name}, home) {
		if l.holdsProgram(included) {
			return true
		}
	}
	return l.holdsProgram(name)
}

// homeOfUpgrade returns the folder in which most of its includes are found: its own, or that of the program that it is a copy of.
func (l *loader) homeOfUpgrade(m *Mesh, main string) string {
	home := path.Dir(main)
	for _, p := range m.Programs {
		if len(l.included([]string{main}, p.Dir)) > len(l.included([]string{main}, home)) {
			home = p.Dir
		}
	}
	return home
}

// readUpgrade reads the manifest beside a source: the one with the same name, or else the folder's.
func (l *loader) readUpgrade(m *Mesh, main, stem string) *manifest {
	name := stem + ".toml"
	if !l.files.has(name) {
		name = path.Join(path.Dir(main), ManifestName)
	}
	l.areText(main)
	p := l.readManifestFile(name, l.homeOfUpgrade(m, main), "")
	p.Replaces, p.Name, p.Main = p.Name, stem, main
	if p.sets("systems") && !p.broken && p.systems != m.Systems {
		p.errorf("systems", "this upgrade asks for %d systems, and the mesh has %d", p.systems, m.Systems).hint("an upgrade cannot change the number of systems")
	}
	return p
}

// upgrades reads the sources and manifests of UpgradesDir and of the folders in it.
func (r *reader) upgrades() error {
	for queue := []string{UpgradesDir}; len(queue) > 0; queue = queue[1:] {
		names, _ := r.list(queue[0]) // a script that names what cannot be listed is told so
		for _, name := range names {
			if info, err := os.Lstat(r.onDisk(name)); err == nil && info.IsDir() {
				queue = append(queue, name)
			} else if isProgramFile(name) || path.Ext(name) == ".toml" {
				if err := r.need(name, queue[0]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// setViewABI takes any value, since revisions are only compared. The default is 0.
func setViewABI(p *manifest, value any) error {
	if value != int64(0) {
		p.ViewABI = fmt.Sprint(value)
	}
	return nil
}

// setSnapBytes only warns of a bad value, since a mesh that is never rolled back runs the same with any.
func setSnapBytes(p *manifest, value any) error {
	if err := whole(&p.SnapBytes, value, 0, maxViewBytes); err != nil {
		p.loader.remarkf(event.Warning, p.at("snap_bytes"), "snap_bytes: %v; a rollback will restore none of the view", err).hint("for example, snap_bytes = 0x1000")
	}
	return nil
}
