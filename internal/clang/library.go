package clang

import (
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"meshplayground/internal/mesh"
	"meshplayground/rt"
)

// The C library is all headers, which cannot know what the program goes on to define or to use. So the sources are read
// first, and macros tell the headers. rt/libc/mesh/libc/offers.h lists them.

// offered are the functions that the library leaves out for a program that defines them.
var offered = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	// Embedded files cannot fail to be read.
	_ = fs.WalkDir(rt.Files, "libc", func(name string, _ fs.DirEntry, _ error) error {
		text, _ := fs.ReadFile(rt.Files, name)
		for _, after := range strings.Split(string(text), "#if MESH_IMPL_OFFERS(")[1:] {
			function, _, _ := strings.Cut(after, ")")
			names[function] = true
		}
		return nil
	})
	return names
})

// withLibrary adds those macros to the settings.
func withLibrary(files mesh.Files, program *mesh.Program, settings mesh.Settings) mesh.Settings {
	lines := sourceLines(files, program, settings)
	own, mentioned := lines.definitions(), lines.words()
	var macros []string
	basic := true
	for _, name := range slices.Sorted(maps.Keys(offered())) {
		if own[name] {
			macros = append(macros, "MESH_IMPL_OWN_"+name)
		} else if mentioned[name] {
			basic = false
		}
	}
	hasComplex := mentioned["_Complex"] || mentioned["__complex__"] || mentioned["__complex"] || mentioned["complex"] || mentioned["__builtin_complex"]
	if hasComplex {
		macros = append(macros, "MESH_IMPL_COMPLEX")
	}
	if basic && !hasComplex {
		macros = append(macros, "MESH_IMPL_BASIC_LIBC")
	}
	if !lines.usesResultOf("printf") {
		macros = append(macros, "MESH_IMPL_VOID_PRINTF")
	}
	settings.Defines = slices.Concat(settings.Defines, macros)
	return settings
}

// sourceLines reads the settings' macros, the program's main file, and the mesh's files that it includes.
func sourceLines(files mesh.Files, program *mesh.Program, settings mesh.Settings) (all cLines) {
	for _, define := range settings.Defines {
		all = append(all, scanLines([]byte("#define "+strings.Replace(define, "=", " ", 1)))...)
	}
	find := func(header, beside string) string {
		for _, dir := range slices.Concat([]string{beside}, settings.IncludeDirs, includeDirs(program.Dir)) {
			if name := mesh.NameOf(path.Join(mesh.PathOf(dir), header)); files[name] != nil {
				return name
			}
		}
		return ""
	}
	seen := map[string]bool{}
	var read func(name string)
	read = func(name string) {
		if seen[name] {
			return
		}
		seen[name] = true
		for _, line := range scanLines(files[name]) {
			all = append(all, line)
			if header := line.header(); header != "" {
				read(find(header, path.Dir(name)))
			}
		}
	}
	for _, line := range all {
		read(find(line.header(), program.Dir))
	}
	for _, name := range append(slices.Clone(settings.Includes), program.Main) {
		read(name)
	}
	return all
}

// absent are the parts of the C library that a mesh lacks, and what to do instead.
var absent = []struct {
	// values matches types and variables.
	functions, values func() *regexp.Regexp
	hint              string
}{
	{whole(`malloc|calloc|realloc|aligned_alloc|posix_memalign|free|strn?dup|v?asprintf`), nil,
		"a GPU program has no heap: use the view, shared_bytes or scratch_bytes of program.toml"},
	{whole(`v?fprintf|f?putc|fputs|fflush|perror|setv?buf`), whole(`stdout|stderr`),
		"a GPU program has no files or streams, and one output: use printf, puts or putchar, which need no flush"},
	{whole(`f(open|close|read|write|seek|tell|eof|error|getc|gets)|rewind|getc(har)?|getline|v?f?scanf`), whole(`FILE|stdin`),
		"a GPU program has no files or streams: the script reads with read_file, and sends the data with p.write, p.input or p.request"},
	{whole(`v?sscanf`), nil, "there is no sscanf here: use strtol and strtod from <stdlib.h>, and strtok_r from <string.h>"},
	{whole(`getenv|system|atexit|signal|raise`), nil, "a GPU program has no process: pass a setting as param in program.toml, or with -D"},
	{whole(`time|clock`), nil, "use mesh_rt_gtimer(), which counts nanoseconds"},
}

// cannotExist is the hint for one of those, or "".
func cannotExist(name string, isCall bool) string {
	for _, part := range absent {
		if isCall && part.functions().MatchString(name) || !isCall && part.values != nil && part.values().MatchString(name) {
			return part.hint
		}
	}
	return ""
}
