package script

import (
	"path"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"meshplayground/internal/event"
	"meshplayground/internal/host/script/datafile"
	"meshplayground/internal/mesh"
)

// otherFormats are those that bare values would be mistaken for.
var otherFormats = []string{".csv", ".tsv", ".txt", ".json", ".png", ".svg", ".npz", ".safetensors"}

func (r *run) writeFile(c call) (starlark.Value, error) {
	var name, typeName string
	var values, shape starlark.Value
	if err := c.unpack("name", &name, "values", &values, "type??", &typeName, "shape??", &shape); err != nil {
		return nil, err
	}
	name = strings.TrimPrefix(name, "./")
	if err := event.CheckFileName(name); err != nil {
		return nil, mistake("the name %.80q %v", name, err).WithHint(`give a plain name, such as "y.npy" or "step1/y.npy"; --out chooses the folder`)
	}
	_, isText := textOf(values)
	if isText && typeName == "text" {
		typeName = ""
	}
	extension := strings.ToLower(path.Ext(name))
	switch {
	case mesh.IsSource(strings.ToLower(name)):
		return nil, mistake("%s could replace a source file", name).WithHint("give it another ending, such as .npy or .bin")
	case !isText && slices.Contains(otherFormats, extension):
		return nil, mistake("values are written as .npy or bare, and not as %s", extension).
			WithHint(`name the file .npy or .bin; a string, such as "\n".join([str(x) for x in values]), is written as it is`)
	}
	a, err := r.arrayOf(values, typeName, shape)
	if err != nil {
		return nil, err
	}
	var header []byte
	if extension == ".npy" {
		header = datafile.NPYHeader(a.typ.name, a.shape)
		if header == nil {
			return nil, mistake("NumPy has no type for %s", a.typ.name).WithHint(`give type = "f32", which holds the same values, or name the file .bin`)
		}
	}
	return starlark.None, outside(r.env.WriteFile(name, header, a.data))
}
