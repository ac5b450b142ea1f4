package script

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.starlark.net/starlark"

	"meshplayground/internal/host/script/datafile"
	"meshplayground/internal/mesh"
)

// fileRead is one call of read_file.
type fileRead struct {
	*run
	// written is the path as the script has it, and name the file's in the project.
	written, name string
	data          []byte
	// The other arguments are empty if they were left out.
	typeName, tensor string
	shape            datafile.Shape
	csv              tableArguments
}

func (r *run) readFile(c call) (starlark.Value, error) {
	f := fileRead{run: r}
	var shape starlark.Value
	err := c.unpack("path", &f.written, "type??", &f.typeName, "shape??", &shape, "tensor??", &f.tensor,
		"column??", &f.csv.column, "header??", &f.csv.header, "sep??", &f.csv.sep, "decimal??", &f.csv.decimal)
	if err == nil && shape != nil {
		f.shape, err = shapeArgument(shape)
	}
	if err != nil {
		return nil, err
	}
	name, problem := r.locate(f.written, r.caller().File)
	if problem != nil {
		return nil, problem
	}
	f.name, f.data = name, r.files[name]
	return f.read()
}

func (f *fileRead) read() (starlark.Value, error) {
	extension := strings.ToLower(path.Ext(f.name))
	switch {
	case extension == ".safetensors" && (f.tensor != "" || f.typeName != typeU8.name):
		return f.tensors()
	case f.tensor != "":
		return nil, mistake("%s has no tensors, since it is not a .safetensors file", f.name).WithHint("leave tensor out")
	case extension == ".npy" || datafile.IsNPY(f.data):
		return f.deliver(datafile.NPY(f.name, f.data))
	case f.typeName == "text":
		return starlark.String(f.files.Text(f.name)), nil
	case slices.Contains(datafile.PixelFormats, f.typeName):
		pixels, err := datafile.PNG(f.name, f.data, f.typeName, f.fits)
		f.typeName = ""
		return f.deliver(pixels, err)
	case f.csv.given() || (extension == ".csv" || extension == ".tsv") && f.typeName != "" && f.typeName != typeU8.name:
		return f.table()
	}
	return f.bareValues(extension)
}

// tensors gives the one that was asked for, or else a dict of all.
func (f *fileRead) tensors() (starlark.Value, error) {
	tensors, err := datafile.Safetensors(f.name, f.data)
	if err != nil {
		return nil, err
	}
	names, file := tensors.Names(), f.name
	get := func(tensor string) (starlark.Value, error) {
		f.name = "the tensor " + brief(starlark.String(tensor)) + " of " + file
		return f.deliver(tensors.Get(tensor))
	}
	switch {
	case f.tensor == "":
	case len(names) == 0:
		return nil, mistake("%s has no tensors", file)
	case !slices.Contains(names, f.tensor):
		return nil, unknown(file, "tensor", f.tensor, names)
	default:
		return get(f.tensor)
	}
	all := starlark.NewDict(len(names))
	for _, tensor := range names {
		value, err := get(tensor)
		if err != nil {
			return nil, err
		}
		_ = all.SetKey(starlark.String(tensor), value) // a string is hashable
	}
	return all, nil
}

// deliver holds a file's array to the shape that was asked for, and converts it to the type.
func (f *fileRead) deliver(stored datafile.Array, err error) (starlark.Value, error) {
	const hint = "leave the type out, to get the array's own values"
	switch {
	case err != nil:
		return nil, err
	case f.typeName == "text":
		return nil, mistake("%s is an array of %s, not text", f.name, stored.Type).WithHint(hint)
	case f.shape != nil && !slices.Equal(f.shape, stored.Shape):
		return nil, mistake("%s has the shape %.80s, not %.80s", f.name, stored.Shape, f.shape).
			WithHint("save it in that shape; array(values, shape = ...) gives the same values another")
	}
	own, err := findType(stored.Type)
	if err != nil {
		return nil, err
	}
	a := &array{run: f.run, typ: own, shape: stored.Shape, data: stored.Data, borrowed: true}
	t, err := typeFor(a, f.typeName, nil)
	if err != nil || t == own {
		return a, err
	}
	converted, err := f.blankArray(t, int64(a.Len()))
	if err != nil {
		return nil, err
	}
	converted.shape = a.shape
	for i := range a.Len() {
		if !t.store(converted.data[i*t.size:], a.Index(i)) {
			return nil, mistake("%s is an array of %s whose item %d is %s, and %s holds %s", f.name, own.name, i, brief(a.Index(i)), t.name, t.holds).WithHint(hint)
		}
	}
	return converted, nil
}

// bareValues takes the file's bytes for little-endian values.
func (f *fileRead) bareValues(extension string) (starlark.Value, error) {
	t, err := typeU8, error(nil)
	if f.typeName != "" {
		t, err = findType(f.typeName, "text", "and for a PNG image "+strings.Join(datafile.PixelFormats, ", "))
	}
	switch {
	case err != nil:
		return nil, err
	case t == typeU8:
	case datafile.IsPNG(f.data) && (t.isFloat() || len(f.data)%t.size != 0):
		return nil, mistake("%s is a compressed image, not %s values", f.name, t.name).
			WithHint(`the types %s give its pixels, and array(pixels, %q) converts those`, strings.Join(datafile.PixelFormats, ", "), t.name)
	case extension == ".npz":
		return nil, mistake("%s is an archive of arrays, not %s values", f.name, t.name).
			WithHint("save each array to a .npy file of its own, with numpy.save")
	case slices.Contains(textExtensions, extension) || looksLikeText(f.data, t):
		convert := map[bool]string{false: "int", true: "float"}[t.isFloat()]
		return nil, mistake("%s is text, and the type %q would take its characters for binary values", f.name, t.name).
			WithHint(`for the numbers in it, write [%s(x) for x in read_file(%q, "text").replace(",", " ").split()]; `+
				`sep = "," reads it as a table, the type "u8" gives its bytes, and a binary file can be named .bin`, convert, f.written)
	case len(f.data)%t.size != 0:
		return nil, mistake("%s has %d bytes, which is not a whole number of %s values", f.name, len(f.data), t.name).
			WithHint(`if it is not cut short, read it as "u8" or "text", or pad it to a multiple of %d bytes`, t.size)
	}
	shape := datafile.Shape{len(f.data) / t.size}
	if f.shape != nil && f.shape.Count() != shape[0] {
		return nil, mistake("%s has %d values of %s, which do not make the shape %.80s", f.name, shape[0], t.name, f.shape).
			WithHint("check the type and the shape, and that the file is not cut short")
	}
	if f.shape != nil {
		shape = f.shape
	}
	return f.deliver(datafile.Array{Type: t.name, Shape: shape, Data: f.data}, nil)
}

var (
	textExtensions = []string{".txt", ".json"}
	writtenNumbers = regexp.MustCompile(`^[-+.\deE]*\d[.]?[\s,;][-+.\deE\s,;]*$`)
)

// looksLikeText tells a file that no array of that type is likely to be. Words may well hold
// characters, so for them it takes a list of numbers; for floats, any two lines will do.
func looksLikeText(data []byte, t *wordType) bool {
	// The start tells enough, and spares a large file a copy.
	const startBytes = 64 << 10
	text := mesh.Files{"": data[:min(len(data), startBytes)]}.Text("")
	if len(data) > startBytes {
		text = strings.TrimRight(text, string(utf8.RuneError))
	}
	unprintable := func(r rune) bool { return r == utf8.RuneError || unicode.IsControl(r) && r != '\n' && r != '\t' }
	if strings.ContainsFunc(text, unprintable) {
		return false
	}
	return writtenNumbers.MatchString(strings.TrimLeft(text, " \t\n")) || t.isFloat() && strings.Count(text, "\n") >= 2
}
