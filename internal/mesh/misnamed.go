package mesh

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/pelletier/go-toml/v2"

	"meshplayground/internal/event"
)

// CanonicalName returns the name that a mesh knows a file by: a script or a manifest may be named in any letter case.
func CanonicalName(name string) string {
	dir, base := path.Split(name)
	switch {
	case strings.EqualFold(name, ScriptName):
		return ScriptName
	case strings.EqualFold(name, SettingsName):
		return SettingsName
	case strings.EqualFold(base, ManifestName) && strings.Count(dir, "/") <= 1:
		return dir + ManifestName
	}
	return name
}

// otherExtensions are those that people give a script or a manifest by mistake.
var otherExtensions = map[string][]string{
	ScriptName:   {".txt", ".py", ".bzl", ".sky"},
	ManifestName: {".txt", ".yaml", ".yml", ".json", ".ini", ".cfg", ".conf"},
}

// resembles reports whether a file's name, in whatever folder, looks meant to be ScriptName or ManifestName.
func resembles(name, wanted string) bool {
	base := strings.ToLower(path.Base(name))
	stem, extension, _ := strings.Cut(wanted, ".")
	rest, hasStem := strings.CutPrefix(base, stem)
	switch {
	case slices.Contains([]string{".c", ".h", ".ptx", ".wasm"}, path.Ext(base)):
		return false
	case strings.Contains(base, wanted), hasStem && strings.Contains(rest, "."+extension):
		return true
	case hasStem && slices.Contains(otherExtensions[wanted], rest):
		return true
	}
	return levenshtein.ComputeDistance(base, wanted) <= 2
}

func resemblesEither(name string) bool {
	return resembles(name, ScriptName) || resembles(name, ManifestName)
}

// holdsSettings reports whether a file is TOML with one of a manifest's keys. Any TOML file may have a name.
func holdsSettings(name string, data []byte) bool {
	var values map[string]any
	if !strings.EqualFold(path.Ext(name), ".toml") || len(data) > maxManifestBytes || toml.Unmarshal(plainText(data), &values) != nil {
		return false
	}
	return slices.ContainsFunc(slices.Collect(maps.Keys(values)), func(key string) bool { return key != "name" && isKey(key) })
}

func misnamedScript(name string) *event.Finding {
	f := errorAt(event.Place{File: name}, "this script would not run: a mesh's script is %s, at its root", ScriptName)
	if path.Dir(name) != "." {
		return f.WithHint("move it up to the root as %s, or give the path of the folder that holds it", ScriptName)
	}
	return f.WithHint("rename it to %s, or move it out of the mesh if it is not meant to run", ScriptName)
}

func misnamedManifest(name, home string) *event.Finding {
	wanted := path.Join(home, ManifestName)
	return errorAt(event.Place{File: name}, "this manifest would not be read: the program's manifest is %s", wanted).
		WithHint("rename it to %s, or move it out of the mesh if it is not meant to apply", wanted)
}

// refuseMisnamed fails a mesh that lacks a script or a manifest, and has a file that looks meant to be it.
func (l *loader) refuseMisnamed(homes []string) {
	for _, name := range l.files.Names() {
		top, _, nested := strings.Cut(name, "/")
		if nested && top == UpgradesDir && (l.upgrading || l.files.has(ScriptName) && !slices.Contains(homes, top) && path.Ext(name) == ".toml") {
			continue // it is an upgrade's
		}
		if nested && !slices.Contains(homes, top) && l.files.has(top+"/"+ManifestName) && l.hasSources(top) {
			continue // it belongs to another mesh
		}
		home := strings.TrimSuffix(path.Dir(name), "/src")
		inProgram := home == "." || home == "src" || slices.Contains(homes, home)
		if !l.files.has(ScriptName) && (resembles(name, ScriptName) || inProgram && strings.EqualFold(path.Ext(name), ".star")) {
			l.refuse(misnamedScript(name))
			continue
		}
		owner := l.ownerOf(name, homes)
		if owner == "" || l.files.has(path.Join(owner, ManifestName)) {
			continue
		}
		if resembles(name, ManifestName) || path.Dir(name) == owner && holdsSettings(name, l.files[name]) {
			l.refuse(misnamedManifest(name, owner))
		}
	}
}

// ownerOf returns the folder of the program that a file would be the manifest of, or "".
// That may be a folder which only the lack of a manifest keeps out of the mesh.
func (l *loader) ownerOf(name string, homes []string) string {
	top, _, nested := strings.Cut(name, "/")
	switch {
	case homes[0] == ".":
		return "."
	case nested && (slices.Contains(homes, top) || len(l.mains(top)) > 0):
		return top
	case !nested && len(l.holders(".")) > 0:
		return "."
	}
	return ""
}

var almostC = regexp.MustCompile(`\.C$|(?i)\.(c\.txt|cu|cc|cpp)$`)

// misnamedSource returns a file in a program's folder that uses MESH_PROGRAM and is not named as C, or "".
func (l *loader) misnamedSource(home string) string {
	for _, name := range slices.Concat(l.folders[home], l.folders[path.Join(home, "src")]) {
		if almostC.MatchString(name) && l.holdsProgram(name) {
			return name
		}
	}
	return ""
}

func (l *loader) hasSources(dir string) bool {
	built := func(name string) bool { return path.Ext(name) == ".ptx" }
	return len(l.sources(dir, ".c")) > 0 || slices.ContainsFunc(l.folders[dir], built)
}

// brokenMarker is a line that was meant to start a script or a manifest in an archive.
var brokenMarker = regexp.MustCompile(`(?im)^[ \t]*\p{Pd}+\p{Zs}*((?:[\w.-]+/)?(?:host\.star|program\.toml))\p{Zs}*\p{Pd}*\p{Zs}*$`)

// checkMarkers refuses an archive in which such a line has left a file inside the comment or the file before it.
func checkMarkers(text []byte, files Files) *event.Finding {
	present := map[string]bool{}
	for name := range files {
		present[strings.ToLower(decodedName(name))] = true
	}
	for _, match := range brokenMarker.FindAllSubmatch(text, -1) {
		line, name := strings.TrimSpace(string(match[0])), string(match[1])
		// A list in the comment has one dash before each item.
		if !present[strings.ToLower(name)] && line != "- "+name {
			return errorAt(event.Place{}, "the archive's line %.80q does not start a file, so the mesh has no %.80s", match[0], name).
				WithHint("write it from the first column, with plain hyphens and single spaces: -- %.80s --", name)
		}
	}
	return nil
}
