package mesh

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"meshplayground/internal/event"
)

// CUDA is a CUDA program: sources with a main, or kernels that a script launches.
type CUDA struct {
	// Files has no hidden files, and its sources are plain text.
	Files Files
	// Sources are the files to compile: the .cu ones and, with a Main, the .cpp, .cc and .c ones. PTX are the modules that need no compiler.
	Sources, PTX []string
	// Main is the source that holds main, and Script the host script. One is set, unless CheckHost fails, or both if the script calls RunMain.
	Main, Script string
	// Settings always have an Arch.
	Settings
	// Stdin is the name of the file that the program reads, or empty.
	Stdin string
}

// RunMain is the function with which a script runs the program's main, in order to test it.
const RunMain = "run_main"

var callsMain = regexp.MustCompile(`(?m)^[^#\n]*\b` + RunMain + `\s*\(`)

// CheckHost refuses kernels that nothing launches, which can be built but not run.
func (c *CUDA) CheckHost() error {
	if c.Main != "" || c.Script != "" {
		return nil
	}
	first := slices.Concat(c.Sources, c.PTX)[0]
	return errorAt(event.Place{File: first}, "the program has no main function and no %s, so nothing launches its kernels", ScriptName).
		WithHint("add an int main(), or a %s that calls kernel(\"name\").launch(...); if main is in another file, give the path of their folder", ScriptName)
}

// LetScriptHost has the script launch the kernels even if there is a main, which is then never built for the host.
// It returns the findings of Load without the warning that the script does not run.
func (c *CUDA) LetScriptHost(findings []*event.Finding) []*event.Finding {
	if c.Script != "" || !c.Files.has(ScriptName) || !slices.ContainsFunc(c.Sources, IsCUDASource) {
		return findings
	}
	c.Main, c.Script = "", ScriptName
	c.Sources = slices.DeleteFunc(c.Sources, func(name string) bool { return !IsCUDASource(name) })
	return slices.DeleteFunc(findings, func(f *event.Finding) bool { return f.Severity == event.Warning && f.File == ScriptName })
}

// IsCUDASource tells a file that has a device side.
func IsCUDASource(name string) bool { return path.Ext(name) == ".cu" }

func isCPlusPlus(name string) bool {
	return slices.Contains([]string{".cpp", ".cc", ".cxx"}, path.Ext(name))
}

// isCompiled tells the files that a CUDA program with a main is linked from.
func isCompiled(name string) bool {
	return IsCUDASource(name) || isCPlusPlus(name) || path.Ext(name) == ".c"
}

// holdsMesh reports whether any source has the mark of a mesh's program.
func (l *loader) holdsMesh() bool {
	for name, text := range l.files {
		switch ext := path.Ext(name); {
		case ext == ".ptx" && bytes.Contains(plainText(text), []byte("mesh_main")):
			return true
		case ext == ".ptx", ext == ".star", ext == ".toml":
		case (IsSource(name) || ext == ".inc") && (l.holdsProgram(name) || l.scan(name).meshMain):
			return true
		}
	}
	return false
}

// isCUDA gives the benefit of the doubt to a mesh, whose MESH_PROGRAM may be still to come.
func (l *loader) isCUDA() bool {
	if l.holdsMesh() {
		return false
	}
	names := l.files.Names()
	hasC := slices.ContainsFunc(names, func(name string) bool { return path.Ext(name) == ".c" })
	hasManifest := slices.ContainsFunc(names, isManifest)
	return l.files.has(SettingsName) || slices.ContainsFunc(names, func(name string) bool {
		switch {
		case path.Ext(name) == ".c":
			file := l.scan(name)
			return file.commentLine == 0 && (file.kernelLine > 0 || file.mainLine > 0 && slices.Contains(file.includes, "cuda_runtime.h"))
		case path.Ext(name) == ".ptx":
			return !hasManifest && !hasC && l.files.has(ScriptName) && bytes.Contains(l.files[name], []byte(".entry"))
		}
		return (!hasManifest || !hasC) && (IsCUDASource(name) || isCPlusPlus(name) && l.scan(name).mainLine > 0)
	})
}

// belongs tells the program's own files from headers elsewhere, CMake's probes, and other programs in its subfolders.
func belongs(name string, has func(string) bool) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if path.Base(dir) == "CMakeFiles" || dir == Up || has(dir+"/"+ScriptName) || has(dir+"/"+SettingsName) {
			return false
		}
	}
	return true
}

func (l *loader) loadCUDA(given Settings) *CUDA {
	own, stdin := l.readSettings()
	c := &CUDA{Files: l.files, Settings: given.over(own), Stdin: stdin}
	c.Arch, l.includeDirs = cmp.Or(c.Arch, CUDAArch), c.IncludeDirs
	names := slices.DeleteFunc(l.files.Names(), func(name string) bool { return !belongs(name, l.files.has) })
	c.Sources = l.outermost(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isCompiled(name) }), c.Includes)
	l.checkSources(c.Sources)
	if l.failed {
		return nil
	}
	l.findHost(c)
	if c.Main == "" {
		c.Sources = slices.DeleteFunc(c.Sources, func(name string) bool { return !IsCUDASource(name) })
		c.PTX = slices.DeleteFunc(names, func(name string) bool { return path.Ext(name) != ".ptx" || isBuiltFrom(name, c.Sources) })
		for _, name := range c.PTX {
			// NVRTC counts the NUL at the end of its text, so that is often saved too.
			l.files[name] = bytes.TrimSuffix(l.files[name], []byte{0})
		}
		l.areText(c.PTX...)
	}
	switch {
	case l.failed:
	case len(c.Sources)+len(c.PTX) == 0:
		l.errorf(event.Place{}, "the program has no .cu or .ptx file").hint("add one, with a name that ends in a lower-case .cu")
	case c.Script != "" && c.Main != "" && c.Stdin != "":
		l.errorf(event.Place{File: SettingsName}, "the script gives main its standard input, so stdin is not read").hint("delete that line, and call %s(read_file(%q, \"text\"))", RunMain, c.Stdin)
	case c.Script != "" && c.Main == "" && (len(c.Args) > 0 || c.Stdin != ""):
		l.refuse(usagef("arguments and standard input are for a program with a main function").WithHint("give a script its args with --arg K=V"))
	case l.files.has(ManifestName):
		l.remarkf(event.Warning, event.Place{File: ManifestName}, "a CUDA program does not read this file").hint("delete it; the settings are in %s", SettingsName)
	}
	return c
}

// isBuiltFrom tells PTX that may have been built from an older version of one of the sources.
func isBuiltFrom(module string, sources []string) bool {
	wanted := strings.TrimSuffix(path.Base(module), ".ptx") + ".cu"
	return slices.ContainsFunc(sources, func(name string) bool { return path.Base(name) == wanted })
}

// outermost drops the sources that are compiled as part of another.
func (l *loader) outermost(sources, includedFirst []string) []string {
	included := l.included(slices.Concat(sources, includedFirst), ".")
	outer := slices.DeleteFunc(slices.Clone(sources), func(name string) bool { return included[name] || slices.Contains(includedFirst, name) })
	if len(outer) == 0 {
		return sources
	}
	return outer
}

// checkSources refuses what is not text, and kernels in a program that has no .cu file for them.
func (l *loader) checkSources(sources []string) {
	headers := slices.DeleteFunc(slices.Sorted(maps.Keys(l.included(sources, "."))), func(name string) bool { return !IsSource(name) })
	if !l.areText(slices.Concat(sources, headers)...) || slices.ContainsFunc(sources, IsCUDASource) {
		return
	}
	for _, name := range sources {
		if line := l.scan(name).kernelLine; line > 0 {
			l.errorf(event.Place{File: name, Line: line}, "this is CUDA, and kernels are compiled and launched only in files whose names end in .cu").
				hint("rename it to %s.cu", strings.TrimSuffix(name, path.Ext(name)))
		}
	}
}

// findHost sets Main or Script. Whether a main under an #if is compiled is left for the linker to find.
func (l *loader) findHost(c *CUDA) {
	var certain []event.Place
	for _, source := range c.Sources {
		for _, name := range append([]string{source}, slices.Sorted(maps.Keys(l.included([]string{source}, ".")))...) {
			file := l.scan(name)
			if file.mainLine == 0 {
				continue
			}
			c.Main = cmp.Or(c.Main, source)
			if !file.mainIsConditional && name == source {
				c.Main, certain = source, append(certain, event.Place{File: name, Line: file.mainLine})
			}
			break
		}
	}
	switch {
	case len(certain) > 1:
		l.errorf(certain[1], "both %s and %s have a main function", certain[0].File, certain[1].File).
			hint("%s", TwoMainsHint).related(certain[0], "the other one")
	case c.Main != "" && callsMain.MatchString(l.files.Text(ScriptName)):
		c.Script = ScriptName
	case len(certain) == 1 && l.files.has(ScriptName):
		l.remarkf(event.Warning, event.Place{File: ScriptName}, "this script does not run, since %s has a main function", c.Main).
			hint("delete one of the two, or let the script call %s()", RunMain)
	case l.files.has(ScriptName):
		c.Main, c.Script = "", ScriptName
	case c.Main == "":
		l.refuseMisnamedScript()
	}
}

// TwoMainsHint is the advice for sources that cannot be one program.
const TwoMainsHint = "all the sources of a folder make one program: run one .cu file by its own path, or give each program a folder"

func (l *loader) refuseMisnamedScript() {
	for _, name := range l.folders["."] {
		if resembles(name, ScriptName) && !isCompiled(name) || path.Ext(name) == ".star" {
			l.errorf(event.Place{File: name}, "this script would not run, since its name is not %s", ScriptName).hint("rename it")
		}
	}
}
