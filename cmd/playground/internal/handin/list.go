package handin

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// maxListed bounds the walk of a folder, which may be a whole class.
const maxListed = 200_000

// entry is a file that has not been read. Its name has forward slashes, and never leads upwards.
type entry struct {
	name string
	open func() (io.ReadCloser, error)
	// upload is Canvas's number for the file, which grows with time, or else 0.
	upload int64
	// beside marks the neighbour of a lone file, which counts only if that includes it.
	beside bool
}

func inMemory(name string, data []byte) entry {
	return entry{name: name, open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }}
}

// cleanName takes a name from an archive. One that is not UTF-8 is in the zip format's own code page.
func cleanName(name string) string {
	if !utf8.ValidString(name) {
		name, _ = charmap.CodePage437.NewDecoder().String(name) // It has a character for every byte.
	}
	return path.Clean("/" + strings.ReplaceAll(name, `\`, "/"))[1:]
}

// isLitter tells what editors and systems leave beside a student's files.
func isLitter(name string) bool {
	return name == "" || strings.Contains("/"+name, "/.") || strings.Contains("/"+name+"/", "/__MACOSX/") ||
		slices.Contains([]string{"thumbs.db", "desktop.ini"}, strings.ToLower(path.Base(name)))
}

func listZip(archive *zip.Reader) (entries []entry) {
	const encrypted = 1
	for _, file := range archive.File {
		e := entry{name: cleanName(file.Name), open: file.Open}
		if file.Flags&encrypted != 0 {
			e.open = func() (io.ReadCloser, error) { return nil, errors.New("it needs a password") }
		}
		if file.Mode().IsRegular() && !strings.HasSuffix(file.Name, `\`) && !isLitter(e.name) {
			entries = append(entries, e)
		}
	}
	return entries
}

// onDisk follows a link only within dir, so that a student cannot hand in one to the solution.
func onDisk(dir, name string) entry {
	return entry{name: cleanName(name), open: func() (io.ReadCloser, error) {
		root, err := os.OpenRoot(dir)
		if err != nil {
			return nil, err
		}
		defer func() { _ = root.Close() }()
		info, err := root.Stat(name)
		if err != nil {
			return nil, err
		}
		if !info.Mode().IsRegular() {
			// Opening a pipe may never end.
			return nil, errors.New("it is not a regular file")
		}
		return root.Open(name)
	}}
}

// listFolder returns what it could list, even with an error.
func listFolder(dir string) (entries []entry, err error) {
	// The slash makes the walk enter a folder that is given by a link.
	top := dir + string(filepath.Separator)
	walked := filepath.WalkDir(top, func(location string, found fs.DirEntry, failure error) error {
		name, _ := filepath.Rel(top, location) // The one is below the other.
		switch {
		case failure != nil:
			err = fmt.Errorf("%s: %w", name, cause(failure))
		case name != "." && isLitter(name) && found.IsDir():
			return fs.SkipDir
		case len(entries) == maxListed:
			return fmt.Errorf("it has more than %d files", maxListed)
		case !found.IsDir() && !isLitter(name):
			entries = append(entries, onDisk(dir, name))
		}
		return nil
	})
	return entries, errors.Join(walked, err)
}

// listLone lists a file that the caller has named, and for a source the headers around it.
func listLone(location string) []entry {
	target, err := filepath.EvalSymlinks(location)
	if err != nil {
		target = location // Reading it will say what is wrong.
	}
	lone := onDisk(filepath.Dir(target), filepath.Base(target))
	lone.name = cleanName(filepath.Base(location))
	entries := []entry{lone}
	if kindOf(lone.name) != sourceKind {
		return entries
	}
	dir := filepath.Dir(location)
	neighbours, _ := os.ReadDir(dir) // The compiler will name a header that is missing.
	for _, neighbour := range neighbours {
		if e := onDisk(dir, neighbour.Name()); isHeader(e.name) && e.name != lone.name {
			e.beside = true
			entries = append(entries, e)
		}
	}
	return entries
}
