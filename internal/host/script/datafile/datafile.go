// Package datafile reads arrays from the bytes of .npy, .safetensors, CSV and PNG files, and writes .npy headers.
// Its errors are findings without a place, which name the file. Where a file holds an array just
// as a device does, the array shares the file's bytes. So neither may be changed.
package datafile

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"

	"meshplayground/internal/event"
)

// Array is little-endian values in row-major order.
type Array struct {
	// Type is a script's name for it, such as "f32".
	Type  string
	Shape Shape
	Data  []byte
}

// Shape has the length of each dimension, the outermost first.
type Shape []int

// MaxDimensions is NumPy's limit.
const MaxDimensions = 64

// tooMany is more values than any file has, and so few that their bytes can be counted.
const tooMany = math.MaxInt / 16

// Count is the number of values, or else more than any file has. No length may be negative.
func (s Shape) Count() int {
	if slices.Contains(s, 0) {
		return 0
	}
	count := 1
	for _, length := range s {
		if length > tooMany/count {
			return tooMany
		}
		count *= length
	}
	return count
}

// String writes it as Python does.
func (s Shape) String() string {
	lengths := make([]string, len(s))
	for i, length := range s {
		lengths[i] = strconv.Itoa(length)
	}
	if len(s) == 1 {
		return "(" + lengths[0] + ",)"
	}
	return "(" + strings.Join(lengths, ", ") + ")"
}

var le = binary.LittleEndian

// sizeOf takes the name of a type, which ends in its bits.
func sizeOf(typeName string) int {
	bits, _ := strconv.Atoi(strings.TrimLeft(typeName, "uibf"))
	return bits / 8
}

func refuse(format string, args ...any) *event.Finding {
	return event.Errorf(event.Script, event.Place{}, format, args...)
}

func cutShort(name, format string, args ...any) *event.Finding {
	return refuse("%s is cut short: "+format, append([]any{name}, args...)...).WithHint("copy, download or save it again")
}

// signatures are how the files start that are most often given another kind's name.
var signatures = []struct{ start, kind, hint string }{
	{npyMagic, "a NumPy array", "name it .npy"},
	{pngMagic, "a PNG image", "name it .png"},
	{"\xff\xd8\xff", "a JPEG image", "convert it to PNG"},
	{"PK\x03\x04", "a ZIP archive, as .npz, .xlsx and PyTorch's files are", "save each array with numpy.save, tensors with safetensors, or a sheet as CSV"},
	{"\x1f\x8b", "compressed with gzip", "unpack it with gunzip"},
	{"version https://git-lfs", "a Git LFS pointer", "fetch the file itself with git lfs pull"},
}

// otherKind refuses a file that is empty or of a known kind, in place of the wanted one. It returns nil for any other.
func otherKind(name string, file []byte, wanted string) *event.Finding {
	if len(file) == 0 {
		return refuse("%s is empty", name).WithHint("copy, download or save it again")
	}
	for _, s := range signatures {
		if startsWith(file, s.start) {
			return refuse("%s is not %s: it is %s", name, wanted, s.kind).WithHint("%s", s.hint)
		}
	}
	return nil
}

func startsWith(file []byte, start string) bool {
	return len(file) >= len(start) && string(file[:len(start)]) == start
}
