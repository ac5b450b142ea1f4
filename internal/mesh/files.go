package mesh

import (
	"bytes"
	"encoding/base64"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"meshplayground/internal/event"
)

// The files that a mesh knows by name.
const (
	ManifestName = "program.toml"
	ScriptName   = "host.star"
)

const (
	base64Suffix = ".base64"
	maxNameBytes = 240 // a file system's 255, with room for a suffix
)

// Limits bound a mesh's files. A zero field means its default.
type Limits struct {
	Bytes int64 // --max-source-bytes
	Files int   // --max-source-files
}

// The limits on the command line.
const (
	DefaultMaxBytes = 256 << 20
	DefaultMaxFiles = 4096
)

func (l Limits) orDefault() Limits {
	if l.Bytes == 0 {
		l.Bytes = DefaultMaxBytes
	}
	if l.Files == 0 {
		l.Files = DefaultMaxFiles
	}
	return l
}

// check refuses so many files and bytes, blaming the named file, if they are too many.
func (l Limits) check(files int, size int64, name string) *event.Finding {
	switch {
	case files > l.Files:
		return errorAt(event.Place{}, "there are more than %d files", l.Files).
			WithHint("remove some, or raise --max-source-files")
	case size > l.Bytes:
		return errorAt(event.Place{File: name}, "this file takes the sources past their limit of %d bytes", l.Bytes).
			WithHint("make it smaller, or raise --max-source-bytes")
	}
	return nil
}

// Names returns the files' names in order.
func (f Files) Names() []string { return slices.Sorted(maps.Keys(f)) }

func (f Files) has(name string) bool {
	_, ok := f[name]
	return ok
}

func decodedName(name string) string { return path.Clean(strings.TrimSuffix(name, base64Suffix)) }

// Text returns a file with "\n" line ends and no byte-order mark, converted if the mark says UTF-16.
func (f Files) Text(name string) string { return string(plainText(f[name])) }

// Line returns a line of a file, counted from 1 and without its end, or "" if there is none.
func (f Files) Line(name string, line int) string {
	for text := range bytes.Lines(plainText(f[name])) {
		line--
		if line == 0 {
			return string(bytes.TrimSuffix(text, []byte("\n")))
		}
	}
	return ""
}

// CheckText refuses a source with a NUL byte, which some readers take for the file's end and others skip.
func (f Files) CheckText(name string) *event.Finding {
	before, _, found := bytes.Cut(plainText(f[name]), []byte{0})
	if !found {
		return nil
	}
	return errorAt(event.Place{File: name, Line: 1 + bytes.Count(before, []byte("\n"))}, "this line has a NUL byte, so the file is not plain text").
		WithHint("save the whole file as UTF-8, and retype what is garbled; >> in Windows PowerShell appends UTF-16, which has such bytes")
}

func plainText(data []byte) []byte {
	// Decoders replace what they cannot read, so there is no error.
	data, _, _ = transform.Bytes(textunicode.BOMOverride(transform.Nop), data)
	if bytes.IndexByte(data, '\r') < 0 {
		return data
	}
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
}

// IsSource tells the files that are text whatever their bytes.
func IsSource(name string) bool {
	return isCompiled(name) || slices.Contains([]string{".h", ".cuh", ".hpp", ".hh", ".hxx", ".inl", ".ptx", ".star", ".toml"}, path.Ext(name))
}

// ignored tells hidden files and those of a tests folder.
func ignored(name string) bool {
	if isOutside(name) {
		return false
	}
	name = "/" + name
	return strings.Contains(name, "/.") || strings.Contains(name, "/tests/")
}

// checkName refuses a cleaned name that could not be written below a folder, or into an archive.
func checkName(name string) *event.Finding {
	var problem string
	switch {
	case len(name) > maxNameBytes:
		problem = "is too long"
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		problem = "has characters that cannot be printed"
	case name == "." || name != strings.TrimSpace(name):
		problem = "is empty, or starts or ends with a space"
	case strings.Contains(name, `\`):
		problem = "has a backslash"
	case !fs.ValidPath(name):
		problem = "leads out of the mesh"
	default:
		return nil
	}
	return errorAt(event.Place{}, "the file name %.80q %s", name, problem).
		WithHint("name files from the mesh's root, with forward slashes, like src/main.c")
}

// Admit is the first step of Parse, for a caller that only passes files on: it checks their names and
// sizes, and returns those that count, decoded. Its error is an *event.Finding.
func Admit(given Files, limits Limits) (Files, error) {
	files, problem := admit(given, limits.orDefault())
	if problem != nil {
		return nil, problem
	}
	return files, nil
}

// admit returns the files that count, under clean names, decoded, and with sources as plain text.
func admit(given Files, limits Limits) (Files, *event.Finding) {
	files, spelling := Files{}, map[string]string{}
	var size int64
	for _, spelled := range given.Names() {
		name, data := path.Clean(spelled), given[spelled]
		if problem := checkName(name); problem != nil {
			return nil, problem
		}
		if ignored(name) {
			continue
		}
		for strings.HasSuffix(name, base64Suffix) {
			var err error
			if data, err = base64.StdEncoding.AppendDecode(nil, bytes.Join(bytes.Fields(plainText(data)), nil)); err != nil {
				return nil, errorAt(event.Place{File: name}, "this file is not base64: %v", err).
					WithHint("a file NAME.base64 stands for the binary file NAME; encode it again, or rename it")
			}
			name = strings.TrimSuffix(name, base64Suffix)
		}
		name = CanonicalName(name)
		if problem := checkName(name); problem != nil {
			return nil, problem
		}
		if files.has(name) {
			return nil, errorAt(event.Place{File: name}, "%q and %q are the same file", spelling[name], spelled).
				WithHint("remove or rename one of them")
		}
		size += int64(len(data))
		if problem := limits.check(len(files)+1, size, name); problem != nil {
			return nil, problem
		}
		if IsSource(name) {
			data = plainText(data)
		}
		files[name], spelling[name] = data, spelled
	}
	for _, name := range files.Names() {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if files.has(dir) {
				return nil, errorAt(event.Place{File: dir}, "%q is both a file and the folder of %q", dir, name).
					WithHint("rename one of them")
			}
		}
	}
	return files, nil
}
