package datafile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"reflect"
	"slices"
	"strings"
	"testing"

	"meshplayground/internal/event"
)

// CSV is tested as scripts use it, in ../testdata/tables.star, and NumPy judges .npy in cmd/playground/testdata/python.

func wantRefusal(t *testing.T, err error, says string) {
	t.Helper()
	if f, ok := errors.AsType[*event.Finding](err); !ok || !strings.Contains(f.Message, says) || f.Hint == "" {
		t.Errorf("got %v, want a finding with a hint that says %q", err, says)
	}
}

func npyOf(descr, shape, data string) []byte {
	header := "{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + ", }\n"
	return slices.Concat(le.AppendUint32([]byte(npyMagic+"\x03\x00"), uint32(len(header))), []byte(header+data))
}

func tensorsOf(header, data string) []byte {
	return append(le.AppendUint64(nil, uint64(len(header))), header+data...)
}

func pngOf(t *testing.T, picture image.Image) []byte {
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func anySize(float64) error { return nil }

func TestBadNPY(t *testing.T) {
	for says, file := range map[string][]byte{
		"pickled Python objects": npyOf("'|O'", "(1,)", "\x80\x03"),
		"records":                npyOf("[('x', '<f4')]", "(1,)", "abcd"),
		"strings":                npyOf("'<U1'", "(1,)", "abcd"),
		`type "<f16"`:            npyOf("'<f16'", "(0,)", ""),
		"byte order":             npyOf("'=f4'", "(1,)", "abcd"),
		"calls for only 4":       npyOf("'<f4'", "(1,)", "abcde"),
		"too few for its shape":  npyOf("'<f4'", "(4294967296, 4294967296, 99999999999999999999)", ""),
		"damaged header":         npyOf("'<f4'", "(-1,)", "abcd"),
		"version 4":              []byte(npyMagic + "\x04\x00\x00\x00\x00\x00"),
		"it is a ZIP archive":    []byte("PK\x03\x04"),
		"is empty":               nil,
	} {
		_, err := NPY("a.npy", file)
		wantRefusal(t, err, says)
	}
}

const twoTensors = `{"__metadata__":{"format":"pt"},"b":{"dtype":"BF16","shape":[2,1],"data_offsets":[0,4]},"a":{"dtype":"F8_E4M3","shape":[],"data_offsets":[4,5]}}  `

func TestSafetensors(t *testing.T) {
	file := tensorsOf(twoTensors, "abcde")
	tensors, err := Safetensors("m", file)
	if err != nil || !slices.Equal(tensors.Names(), []string{"a", "b"}) {
		t.Fatal(tensors, err)
	}
	b, err := tensors.Get("b")
	if !reflect.DeepEqual(b, Array{"bf16", Shape{2, 1}, []byte("abcd")}) || &b.Data[0] != &file[len(file)-5] {
		t.Errorf("got %v, %v; want the file's own bytes", b, err)
	}
	_, err = tensors.Get("a")
	wantRefusal(t, err, `the type "F8_E4M3"`)

	changed := func(old, replacement string) []byte {
		return tensorsOf(strings.Replace(twoTensors, old, replacement, 1), "abcde")
	}
	for says, file := range map[string][]byte{
		`"a" runs from byte 3 to 5`:  changed("[4,5]", "[3,5]"),
		`"a" runs from byte 4 to 3`:  changed("[4,5]", "[4,3]"),
		`"b" runs from byte -4 to 0`: changed("[0,4]", "[-4,0]"),
		"its shape (2, 2) of bf16":   changed("[2,1]", "[2,2]"),
		`two offsets for "b"`:        changed("[2,1]", "[-2,-1]"),
		"not JSON":                   changed("}}", "}"),
		"1 bytes after":              append(slices.Clone(file), 0),
		"big-endian":                 append(binary.BigEndian.AppendUint64(nil, uint64(len(twoTensors))), file[8:]...),
		"Git LFS":                    []byte("version https://git-lfs.github.com/spec/v1\n"),
	} {
		_, err := Safetensors("m", file)
		wantRefusal(t, err, says)
	}
}

func TestEveryKindOfPNG(t *testing.T) {
	wide := image.Rect(0, 0, 2, 1)
	gray := &image.Gray{Pix: []byte{7, 200}, Stride: 2, Rect: wide}
	deep := &image.Gray16{Pix: []byte{1, 2, 255, 254}, Stride: 4, Rect: wide}
	alpha := &image.NRGBA{Pix: []byte{255, 0, 0, 0, 10, 20, 30, 40}, Stride: 8, Rect: wide}
	deepAlpha := &image.NRGBA64{Pix: []byte{1, 2, 3, 4, 5, 6, 0, 1}, Stride: 8, Rect: image.Rect(0, 0, 1, 1)}
	palette := &image.Paletted{Pix: []byte{1, 0}, Stride: 2, Rect: wide, Palette: color.Palette{color.NRGBA{1, 2, 3, 4}, color.NRGBA{9, 8, 7, 255}}}
	for _, c := range []struct {
		picture image.Image
		format  string
		want    Array
	}{
		{gray, "gray8", Array{"u8", Shape{1, 2}, gray.Pix}},
		{gray, "rgba8", Array{"u8", Shape{1, 2, 4}, []byte{7, 7, 7, 255, 200, 200, 200, 255}}},
		{deep, "gray16", Array{"u16", Shape{1, 2}, []byte{2, 1, 254, 255}}},
		{deep, "gray8", Array{"u8", Shape{1, 2}, []byte{1, 255}}},
		{alpha, "rgba8", Array{"u8", Shape{1, 2, 4}, alpha.Pix}},
		{alpha, "gray8", Array{"u8", Shape{1, 2}, []byte{76, 18}}},
		{deepAlpha, "rgba16", Array{"u16", Shape{1, 1, 4}, []byte{2, 1, 4, 3, 6, 5, 1, 0}}},
		{palette, "rgb8", Array{"u8", Shape{1, 2, 3}, []byte{9, 8, 7, 1, 2, 3}}},
	} {
		if got, err := PNG("a", pngOf(t, c.picture), c.format, anySize); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%T as %s gives %v, %v; want %v", c.picture, c.format, got, err, c.want)
		}
	}
}

func TestAVastPNGIsRefusedUnread(t *testing.T) {
	sized := func(side uint32) []byte {
		file := pngOf(t, image.NewGray(image.Rect(0, 0, 1, 1)))
		binary.BigEndian.PutUint32(file[16:], side)
		binary.BigEndian.PutUint32(file[20:], side)
		binary.BigEndian.PutUint32(file[29:], crc32.ChecksumIEEE(file[12:29]))
		return file
	}
	_, err := PNG("a", sized(100000), "gray8", anySize)
	wantRefusal(t, err, "100000 by 100000 pixels")
	full := errors.New("no room")
	if _, err := PNG("a", sized(8192), "gray8", func(float64) error { return full }); err != full {
		t.Errorf("got %v, want the limit on memory", err)
	}
}

func TestEveryCutIsNamed(t *testing.T) {
	for _, c := range []struct {
		file []byte
		read func([]byte) error
	}{
		{append(NPYHeader("i16", Shape{2}), "abcd"...), func(file []byte) error { _, err := NPY("a", file); return err }},
		{tensorsOf(twoTensors, "abcde"), func(file []byte) error { _, err := Safetensors("a", file); return err }},
		{pngOf(t, image.NewGray(image.Rect(0, 0, 3, 3))), func(file []byte) error { _, err := PNG("a", file, "gray8", anySize); return err }},
	} {
		if err := c.read(c.file); err != nil {
			t.Fatal(err)
		}
		// Any less does not show what kind of file it is.
		for length := 9; length < len(c.file); length++ {
			wantRefusal(t, c.read(c.file[:length]), "cut short")
		}
	}
}
