package handin

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/docker/go-units"

	"meshplayground/internal/mesh"
)

// The limits on one hand-in. Files that are neither sources nor archives are not read, and do not count.
const (
	// maxBytes counts an archive, and again what is read of its contents.
	maxBytes       = 64 * units.MiB
	maxSourceBytes = 2 * units.MiB
	maxFiles       = 2000
	maxNesting     = 3
)

// A file from the page's Hand in is a .txtar whose comment has a line of this word and a stamp.
const (
	stampWord    = "hand-in "
	stampVersion = 1
)

type stamp struct {
	Version int    `json:"v"`
	Lesson  string `json:"lesson"`
}

type kind int

const (
	otherKind kind = iota
	sourceKind
	zipKind
	tarKind
	txtarKind
	// foreignKind is an archive that cannot be read.
	foreignKind
)

// plainName is a file's name in lower case, without its folder or the .txt that a browser or Notepad has added.
func plainName(name string) string {
	base := strings.ToLower(path.Base(name))
	if rest := strings.TrimSuffix(base, ".txt"); path.Ext(rest) != "" {
		return rest
	}
	return base
}

func kindOf(name string) kind {
	switch path.Ext(plainName(name)) {
	case ".c", ".cu", ".cpp", ".cc", ".h", ".cuh", ".hpp":
		return sourceKind
	case ".zip":
		return zipKind
	case ".tar", ".gz", ".tgz":
		return tarKind
	case ".txtar":
		return txtarKind
	case ".rar", ".7z", ".xz", ".bz2", ".zst":
		return foreignKind
	}
	return otherKind
}

func isHeader(name string) bool {
	return slices.Contains([]string{".h", ".cuh", ".hpp"}, path.Ext(plainName(name)))
}

// source is a file that has been read, as UTF-8 with plain line ends. The name of one in an archive goes on from the archive's.
type source struct {
	entry
	text string
}

// unpacker reads a hand-in's sources, and opens its archives.
type unpacker struct {
	lesson  string
	room    int64
	files   int
	sources []*source
	// stamped are the names of the files from the page's Hand in, and others those of the files that were passed over.
	stamped, others []string
	// troubles say what could not be read.
	troubles []string
}

func (u *unpacker) trouble(name string, err error) {
	u.troubles = append(u.troubles, fmt.Sprintf("cannot use %.200s: %v", name, strings.TrimPrefix(cause(err).Error(), "zip: ")))
}

// unpack takes sources before archives and shallow files before deep ones, so that a limit costs only the least likely.
func (u *unpacker) unpack(entries []entry, nesting int) {
	entries = slices.Clone(entries)
	slices.SortStableFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(kindOf(a.name), kindOf(b.name)), strings.Count(a.name, "/")-strings.Count(b.name, "/"))
	})
	for _, e := range entries {
		kind := kindOf(e.name)
		if len(entries) == 1 && slices.Contains([]string{"", ".txt"}, path.Ext(plainName(e.name))) {
			kind = sourceKind
		}
		if kind == otherKind {
			u.others = append(u.others, e.name)
			continue
		}
		u.files++
		if u.files > maxFiles {
			u.trouble(e.name, fmt.Errorf("the hand-in has more than %d sources and archives", maxFiles))
			return
		}
		if err := u.take(e, kind, nesting); err != nil && !e.beside {
			u.trouble(e.name, err)
		}
	}
}

func (u *unpacker) take(e entry, kind kind, nesting int) error {
	switch {
	case kind == foreignKind:
		return errors.New("of archives, only .zip, .tar.gz and .txtar are read")
	case kind != sourceKind && nesting == maxNesting:
		return fmt.Errorf("it is an archive within %d others", maxNesting)
	}
	file, err := e.open()
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if kind == sourceKind {
		data, err := u.read(io.LimitReader(file, maxSourceBytes+1))
		if len(data) > maxSourceBytes {
			return fmt.Errorf("it is larger than %s", units.BytesSize(maxSourceBytes))
		} else if err == nil {
			u.sources = append(u.sources, &source{e, textOf(data)})
		}
		return err
	}
	data, err := u.read(file)
	if err != nil {
		return err
	}
	inner, err := u.list(e.name, kind, data)
	for i := range inner {
		inner[i].name, inner[i].upload = e.name+"/"+inner[i].name, e.upload
	}
	u.unpack(inner, nesting+1)
	return err
}

func textOf(data []byte) string { return mesh.Files{"": data}.Text("") }

// read believes no size that an archive states.
func (u *unpacker) read(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, u.room+1))
	u.room -= int64(len(data))
	if u.room < 0 {
		return nil, fmt.Errorf("the hand-in's sources and archives take more than %s", units.BytesSize(maxBytes))
	}
	return data, err
}

func (u *unpacker) list(name string, kind kind, data []byte) ([]entry, error) {
	switch kind {
	case zipKind:
		archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			return nil, err
		}
		return listZip(archive), nil
	case tarKind:
		return u.listTar(name, data)
	}
	return u.listTxtar(name, data)
}

func (u *unpacker) listTar(name string, data []byte) (entries []entry, err error) {
	if path.Ext(plainName(name)) != ".tar" {
		unzipped, err := gzip.NewReader(bytes.NewReader(data))
		if err != nil {
			return nil, err
		}
		if data, err = u.read(unzipped); err != nil {
			return nil, err
		}
	}
	for archive := tar.NewReader(bytes.NewReader(data)); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return entries, nil
		} else if err != nil {
			return nil, err
		}
		if name := cleanName(header.Name); header.Typeflag == tar.TypeReg && !isLitter(name) {
			contents, err := u.read(archive)
			if err != nil {
				return nil, err
			}
			entries = append(entries, inMemory(name, contents))
		}
	}
}

func (u *unpacker) listTxtar(name string, data []byte) (entries []entry, err error) {
	files, err := mesh.Unarchive(data)
	if err != nil {
		return nil, err
	}
	if files, err = mesh.Admit(files, mesh.Limits{}); err != nil {
		return nil, err
	}
	if err := u.readStamp(name, textOf(data)); err != nil {
		return nil, err
	}
	for _, inner := range files.Names() {
		entries = append(entries, inMemory(inner, files[inner]))
	}
	return entries, nil
}

func (u *unpacker) readStamp(name, archive string) error {
	comment, _, _ := strings.Cut("\n"+archive, "\n-- ")
	for line := range strings.Lines(comment) {
		line = strings.TrimSpace(line)
		if !strings.HasPrefix(line, stampWord+"{") {
			continue
		}
		var s stamp
		switch err := json.Unmarshal([]byte(line[len(stampWord):]), &s); {
		case s.Version > stampVersion:
			return fmt.Errorf("it is a hand-in of version %d, and this playground reads up to %d", s.Version, stampVersion)
		case err != nil || s.Version != stampVersion:
			return errors.New("its hand-in line is damaged")
		case s.Lesson != u.lesson:
			return fmt.Errorf("it was handed in for the lesson %.80q, and not for %s", s.Lesson, u.lesson)
		}
		u.stamped = append(u.stamped, name)
	}
	return nil
}
