// Package figures saves a run's plots as SVG, its images as PNG, and the files that its script writes.
package figures

import (
	"errors"
	"fmt"
	"image/png"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"meshplayground/internal/event"
)

// Folder takes a run's events and writes plot-1.svg, image-1.png and so on, numbered in the order of
// the script's calls. It replaces files of those names and of the script's own, and leaves all others. No path or link leads it out of the folder.
type Folder struct {
	// BeforeFile, if set, is told the path of each of the script's files just before that appears.
	BeforeFile func(location string)

	dir      string
	root     *os.Root
	parts    event.FileParts
	incoming *incoming
	plots    int
	pictures map[int]*event.Picture
	written  []string
	err      error
}

var outputName = regexp.MustCompile(`(^|/)(plot-\d+\.svg|image-\d+\.png)$`)

// IsOutput reports whether a slash-separated path has a name that a Folder writes.
func IsOutput(path string) bool { return outputName.MatchString(path) }

// Open makes the folder if it is not there.
func Open(dir string) (*Folder, error) {
	var root *os.Root
	err := os.MkdirAll(dir, 0o777)
	if err == nil {
		root, err = os.OpenRoot(dir)
	}
	if err != nil {
		return nil, event.Errorf(event.Usage, event.Place{}, "cannot use the folder of --out: %v", err).
			WithHint("give --out a folder that you can write to")
	}
	return &Folder{dir: dir, root: root, pictures: map[int]*event.Picture{}}, nil
}

// Add is an event.Sink.
func (f *Folder) Add(e event.Event) {
	switch {
	case e.Plot != nil:
		f.plots++
		f.write(fmt.Sprintf("plot-%d.svg", f.plots), func(w io.Writer) error { return writeChart(w, e.Plot) })
	case e.File != nil && f.err == nil:
		f.err = f.addPart(e.File)
	case e.Picture != nil:
		f.pictures[e.Picture.ID] = e.Picture
	}
}

// Close writes the last frame of each image, and returns the paths of all the files.
func (f *Folder) Close() ([]string, error) {
	for _, id := range slices.Sorted(maps.Keys(f.pictures)) {
		f.write(fmt.Sprintf("image-%d.png", id+1), func(w io.Writer) error { return png.Encode(w, imageOf(f.pictures[id])) })
	}
	f.dropIncoming()
	return f.written, errors.Join(f.err, f.root.Close())
}

func (f *Folder) write(name string, encode func(io.Writer) error) {
	if f.err != nil {
		return
	}
	path := filepath.Join(f.dir, name)
	file, err := f.root.Create(name)
	if err == nil {
		err = errors.Join(encode(file), file.Close())
	}
	f.err = err
	if err == nil {
		f.written = append(f.written, path)
	}
}
