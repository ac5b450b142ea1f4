package event

import (
	"errors"
	"io/fs"
	"strings"
	"unicode"
	"unicode/utf8"
)

// FilePart is a piece of a file that the script has written. A file's parts come in order, with no other's between.
// One at offset 0 begins the file, which replaces any earlier one of that name.
type FilePart struct {
	// Name is a relative path, with slashes.
	Name string `json:"name"`
	// Size is that of the whole file.
	Size   int64  `json:"size"`
	Offset int64  `json:"offset"`
	Data   []byte `json:"data" nullable:"no"`
}

// MaxPartBytes is the size of each part of a file but the last.
const MaxPartBytes = 256 << 10

// IsLast reports whether the part completes its file.
func (p *FilePart) IsLast() bool { return p.Offset+int64(len(p.Data)) == p.Size }

// CheckFileName says what is wrong with the name of a written file, in words that follow the name.
func CheckFileName(name string) error {
	const maxBytes = 200
	switch {
	case len(name) > maxBytes:
		return errors.New("is too long")
	case !utf8.ValidString(name) || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }):
		return errors.New("has characters that cannot be printed")
	case strings.HasPrefix(name, "/") || strings.Contains("/"+name+"/", "/../"):
		return errors.New("leads out of the output folder")
	case strings.Contains(name, `\`):
		return errors.New("has a backslash")
	case name == "." || !fs.ValidPath(name):
		return errors.New("names no file")
	case strings.Contains("/"+name, "/."):
		// Such files, like .profile and those of .git, tell other programs what to run.
		return errors.New("is hidden")
	}
	return nil
}

// FileParts follows those of a stream that is not trusted. Its zero value is ready.
type FileParts struct {
	// last is a part without its data, whose offset is that of the next.
	last FilePart
}

// Admit refuses a part that has a bad name, or is not the next.
func (f *FileParts) Admit(p *FilePart) error {
	follows := p.Name == f.last.Name && p.Size == f.last.Size && p.Offset == f.last.Offset
	length := int64(len(p.Data))
	switch {
	case CheckFileName(p.Name) != nil:
		return errors.New("a written file has a name that no script can give")
	case p.Offset != 0 && !follows, p.Data == nil, length > MaxPartBytes, p.Offset+length > p.Size, length < MaxPartBytes && !p.IsLast(), length == 0 && p.Size > 0:
		return errors.New("the parts of a written file do not fit together")
	}
	f.last = FilePart{Name: p.Name, Size: p.Size, Offset: p.Offset + length}
	return nil
}
