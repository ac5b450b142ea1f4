package tutorials

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"meshplayground/internal/event"
	"meshplayground/internal/host/script"
	"meshplayground/internal/mesh"
	"meshplayground/internal/run"
)

// limits are a server's, since one must be able to run each lesson.
var limits = run.ServerLimits.Sources()

func cause(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

func (f folder) bytes(name string) ([]byte, error) {
	if info, err := fs.Stat(f, name); err == nil && (info.Size() > limits.Bytes || !info.Mode().IsRegular()) {
		return nil, broken(f.place(name, 0), "a lesson's file must be a plain file of at most %d bytes", limits.Bytes)
	}
	data, err := fs.ReadFile(f, name)
	if err != nil {
		return nil, broken(f.place(name, 0), "cannot read it: %v", cause(err))
	}
	return data, nil
}

func (f folder) text(name string) (string, error) {
	data, err := f.bytes(name)
	return mesh.Files{name: data}.Text(name), err
}

func (f folder) decode(name string, into any) error {
	text, err := f.text(name)
	if err != nil {
		return err
	}
	return decode(text, f.place(name, 0), into)
}

// decode reads TOML that begins on the line after a place.
func decode(text string, after event.Place, into any) error {
	err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(into)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		after.Line += line
		return broken(after, "unknown key %q", strings.Join(unknown.Errors[0].Key(), "."))
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		after.Line += line
	}
	if err != nil {
		return broken(after, "%s", strings.TrimPrefix(err.Error(), "toml: "))
	}
	return nil
}

func (f folder) has(name string) bool {
	_, err := fs.Stat(f, name)
	return err == nil
}

// files reads a folder as a mesh's files.
func (f folder) files() (mesh.Files, error) {
	files := mesh.Files{}
	err := fs.WalkDir(f, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return broken(f.place(name, 0), "cannot read it: %v", cause(err))
		case !entry.IsDir():
			files[name], err = f.bytes(name)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if files, err = mesh.Admit(files, limits); err != nil {
		return nil, f.blame(err)
	}
	return files, nil
}

// parse returns a mesh or a CUDA program, whose script compiles.
func parse(files mesh.Files, name string) (m *mesh.Mesh, cuda *mesh.CUDA, err error) {
	m, cuda, findings := mesh.Load(files, name, mesh.Settings{}, limits)
	switch {
	case m != nil:
		_, err = script.Compile(m)
	case cuda == nil:
		err = findings[0]
	case cuda.Script != "":
		_, err = script.CompileCUDA(cuda)
	default:
		err = cuda.CheckHost()
	}
	return m, cuda, err
}

// blame moves a finding about a mesh to the folder that holds it.
func (f folder) blame(err error) error {
	finding, ok := errors.AsType[*event.Finding](err)
	if !ok {
		return err
	}
	return broken(f.place(finding.File, finding.Line), "%s", finding.Message).WithHint("%s", finding.Hint)
}
