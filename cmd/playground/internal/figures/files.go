package figures

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"meshplayground/internal/event"
)

// incoming is a script's file that is not whole yet. It has a hidden name until it is, so a run that is cut short damages no file.
type incoming struct {
	file *os.File
	name string
}

// addPart takes no name on trust, since a server or a stranger's run may have sent it.
func (f *Folder) addPart(part *event.FilePart) error {
	if err := f.parts.Admit(part); err != nil {
		return err
	}
	if err := f.writePart(part); err != nil {
		return fmt.Errorf("cannot write %s in %s: %w", part.Name, f.dir, err)
	}
	return nil
}

func (f *Folder) writePart(part *event.FilePart) error {
	if part.Offset == 0 {
		f.dropIncoming()
		dir := path.Dir(part.Name)
		if err := f.root.MkdirAll(dir, 0o777); err != nil {
			return err
		}
		name := path.Join(dir, "."+rand.Text())
		file, err := f.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return err
		}
		f.incoming = &incoming{file, name}
	}
	if _, err := f.incoming.file.Write(part.Data); err != nil || !part.IsLast() {
		return err
	}
	if err := f.incoming.file.Close(); err != nil {
		return err
	}
	location := filepath.Join(f.dir, part.Name)
	if f.BeforeFile != nil {
		f.BeforeFile(location)
	}
	// A link of that name is replaced, and not followed.
	if err := f.root.Rename(f.incoming.name, part.Name); err != nil {
		// The whole error would give the hidden name.
		return cmp.Or(errors.Unwrap(err), err)
	}
	f.incoming = nil
	if !slices.Contains(f.written, location) {
		f.written = append(f.written, location)
	}
	return nil
}

func (f *Folder) dropIncoming() {
	if f.incoming != nil {
		// At worst a hidden file stays behind.
		_, _ = f.incoming.file.Close(), f.root.Remove(f.incoming.name)
		f.incoming = nil
	}
}
