package datafile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const npyMagic = "\x93NUMPY"

// IsNPY tells a file that numpy.save wrote, whatever its name.
func IsNPY(file []byte) bool { return startsWith(file, npyMagic) }

// The header is a Python dict. Python 2 wrote some lengths with an L.
var (
	npyType  = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([^'"]*)['"]|\[)`)
	npyShape = regexp.MustCompile(`['"]shape['"]\s*:\s*\(((?:\s*\d+L?\s*,?)*)\s*\)`)
	npyOrder = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
)

// npyTypes has NumPy's kind and size for each type that it has.
var npyTypes = map[string]string{
	"u8": "u1", "u16": "u2", "u32": "u4", "u64": "u8", "i8": "i1", "i16": "i2", "i32": "i4", "i64": "i8", "f16": "f2", "f32": "f4", "f64": "f8",
}

const saveAgain = "write it again with numpy.save, or name a file of bare values .bin"

// NPY reads versions 1 to 3 of NumPy's format, in either byte order and either order of dimensions. Booleans become u8.
func NPY(name string, file []byte) (Array, error) {
	header, data, err := cutNPYHeader(name, file)
	if err != nil {
		return Array{}, err
	}
	dtype, shape, order := npyType.FindStringSubmatch(header), npyShape.FindStringSubmatch(header), npyOrder.FindStringSubmatch(header)
	if dtype == nil || shape == nil || order == nil {
		return Array{}, refuse("%s has a damaged header, which does not give the array's type, order and shape", name).WithHint(saveAgain)
	}
	a := Array{Shape: Shape{}, Data: data}
	a.Type, err = typeOfDescr(name, dtype[1])
	if err != nil {
		return Array{}, err
	}
	for _, field := range strings.FieldsFunc(shape[1], func(r rune) bool { return r < '0' || r > '9' }) {
		// A number too large to parse gives the largest int.
		length, _ := strconv.Atoi(field)
		a.Shape = append(a.Shape, length)
	}
	size := sizeOf(a.Type)
	switch wanted := a.Shape.Count() * size; {
	case len(a.Shape) > MaxDimensions:
		return Array{}, refuse("%s has %d dimensions, and an array has at most %d", name, len(a.Shape), MaxDimensions).WithHint(saveAgain)
	case len(data) < wanted:
		return Array{}, cutShort(name, "it has %d bytes of values, too few for its shape %.80s of %s", len(data), a.Shape, a.Type)
	case len(data) > wanted:
		return Array{}, refuse("%s has %d bytes of values, and its shape %.80s of %s calls for only %d", name, len(data), a.Shape, a.Type, wanted).
			WithHint("save one array to a file; a file that was copied as text is damaged")
	}
	columnMajor, bigEndian := order[1] == "True" && len(a.Shape) > 1, dtype[1][0] == '>' && size > 1
	switch {
	case columnMajor:
		a.Data = rowMajor(data, a.Shape, size)
	case bigEndian:
		a.Data = slices.Clone(data)
	}
	if bigEndian {
		for value := range slices.Chunk(a.Data, size) {
			slices.Reverse(value)
		}
	}
	return a, nil
}

func cutNPYHeader(name string, file []byte) (header string, data []byte, err error) {
	// Two bytes of version precede the header's length, which has two bytes in version 1 and four since.
	const versionAt, lengthAt, shortest = 6, 8, 12
	switch {
	case !IsNPY(file):
		return "", nil, cmp.Or(otherKind(name, file, "a NumPy array"), refuse("%s does not start with the header of a NumPy array", name).WithHint(saveAgain))
	case len(file) < shortest:
		return "", nil, cutShort(name, "it ends inside its header")
	case file[versionAt] < 1 || file[versionAt] > 3:
		return "", nil, refuse("%s is in version %d of NumPy's format, and only 1 to 3 are known", name, file[versionAt]).WithHint(saveAgain)
	}
	start, length := lengthAt+4, int(le.Uint32(file[lengthAt:]))
	if file[versionAt] == 1 {
		start, length = lengthAt+2, int(le.Uint16(file[lengthAt:]))
	}
	if length > len(file)-start {
		return "", nil, cutShort(name, "it ends inside its header")
	}
	return string(file[start : start+length]), file[start+length:], nil
}

// typeOfDescr takes NumPy's name for a type, such as "<f4": a byte order, a kind and a size. That of records is "".
func typeOfDescr(name, descr string) (string, error) {
	code := strings.TrimLeft(descr, "<>|=")
	for typeName, known := range npyTypes {
		switch {
		case code != known && (code != "b1" || typeName != "u8"):
		case sizeOf(typeName) > 1 && descr[0] != '<' && descr[0] != '>':
			return "", refuse("%s does not give the byte order of its type %q", name, descr).WithHint(saveAgain)
		default:
			return typeName, nil
		}
	}
	holds, hint := fmt.Sprintf("values of type %.20q", descr), "convert it first, as in numpy.save(path, a.astype(numpy.float32))"
	switch {
	case code == "":
		holds, hint = "records", `save each field on its own, as in numpy.save(path, a["x"])`
	case code[0] == 'O':
		holds, hint = "pickled Python objects", "save numbers in rows of one length, as in numpy.save(path, numpy.array(a, dtype=numpy.float32))"
	case code[0] == 'c':
		holds, hint = "complex numbers", "save their parts in pairs, as in numpy.save(path, a.view(a.real.dtype))"
	case code[0] == 'U' || code[0] == 'S':
		holds = "strings"
	}
	return "", refuse("%s is not an array of integers, floats or booleans: it holds %s", name, holds).WithHint("%s", hint)
}

// rowMajor reorders values whose first index changes fastest.
func rowMajor(data []byte, shape Shape, size int) []byte {
	shape = slices.DeleteFunc(slices.Clone(shape), func(length int) bool { return length == 1 })
	ordered := make([]byte, len(data))
	for index := range len(data) / size {
		stored, rest := 0, index
		for _, length := range slices.Backward(shape) {
			stored, rest = stored*length+rest%length, rest/length
		}
		copy(ordered[index*size:][:size], data[stored*size:])
	}
	return ordered
}

// NPYHeader is what comes before the values of a .npy file. It is nil for a type that NumPy lacks.
func NPYHeader(typeName string, shape Shape) []byte {
	const alignment, version = 64, "\x01\x00"
	code, known := npyTypes[typeName]
	if !known {
		return nil
	}
	order := "<"
	if sizeOf(typeName) == 1 {
		order = "|"
	}
	dict := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': %s, }", order+code, shape)
	unpadded := len(npyMagic+version) + 2 + len(dict) + 1
	dict += strings.Repeat(" ", (alignment-unpadded%alignment)%alignment) + "\n"
	return append(le.AppendUint16([]byte(npyMagic+version), uint16(len(dict))), dict...)
}
