package datafile

import (
	"bytes"
	"cmp"
	"errors"
	"image/color"
	"image/png"
	"io"
)

const pngMagic = "\x89PNG\r\n\x1a\n"

// MaxPixels bounds an image, since a small file can stand for a vast one.
const MaxPixels = 1 << 26

// PixelFormats are the forms in which PNG gives pixels.
var PixelFormats = []string{"gray8", "rgb8", "rgba8", "gray16", "rgb16", "rgba16"}

var pixelLayouts = map[string]struct {
	typeName string
	channels int
}{"gray8": {"u8", 1}, "rgb8": {"u8", 3}, "rgba8": {"u8", 4}, "gray16": {"u16", 1}, "rgb16": {"u16", 3}, "rgba16": {"u16", 4}}

// IsPNG tells such an image, whatever its name.
func IsPNG(file []byte) bool { return startsWith(file, pngMagic) }

// PNG converts any kind of PNG image to one of the PixelFormats. The shape is (height, width), and then the channels
// if there are several. Colours are not multiplied by alpha. fits is asked first whether so many bytes may be allocated.
func PNG(name string, file []byte, format string, fits func(bytes float64) error) (Array, error) {
	if !IsPNG(file) {
		return Array{}, cmp.Or(otherKind(name, file, "a PNG image"), refuse("%s does not start as a PNG image does", name).WithHint("save it as PNG"))
	}
	config, err := png.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		return Array{}, damagedPNG(name, file, err)
	}
	layout := pixelLayouts[format]
	a := Array{Type: layout.typeName, Shape: Shape{config.Height, config.Width}}
	pixels, size := a.Shape.Count(), sizeOf(a.Type)
	if pixels > MaxPixels {
		return Array{}, refuse("%s has %d by %d pixels, and the limit is %d in all", name, config.Width, config.Height, MaxPixels).WithHint("scale it down, or cut it into tiles")
	}
	if err := fits(float64(pixels * (decodedBytes(config.ColorModel) + layout.channels*size))); err != nil {
		return Array{}, err
	}
	decoded, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		return Array{}, damagedPNG(name, file, err)
	}
	if layout.channels > 1 {
		a.Shape = append(a.Shape, layout.channels)
	}
	a.Data = make([]byte, 0, a.Shape.Count()*size)
	for y := range config.Height {
		for x := range config.Width {
			a.Data = appendPixel(a.Data, decoded.At(x, y), layout.channels, size)
		}
	}
	return a, nil
}

// decodedBytes is the most that package png takes for a pixel. It gives a grey image four channels if one grey is transparent.
func decodedBytes(model color.Model) int {
	if model == color.Gray16Model || model == color.RGBA64Model || model == color.NRGBA64Model {
		return 8
	}
	return 4
}

func damagedPNG(name string, file []byte, err error) error {
	const lastChunk = "IEND"
	if errors.Is(err, io.ErrUnexpectedEOF) || !bytes.Contains(file, []byte(lastChunk)) {
		return cutShort(name, "it ends before the image does")
	}
	return refuse("%s is damaged: %v", name, err).WithHint("copy, download or save it again")
}

func appendPixel(data []byte, pixel color.Color, channels, size int) []byte {
	const widen = 0x101
	var c color.NRGBA64
	if narrow, ok := pixel.(color.NRGBA); ok {
		// The model would go by way of multiplied colours, and lose those of a transparent pixel.
		c = color.NRGBA64{R: uint16(narrow.R) * widen, G: uint16(narrow.G) * widen, B: uint16(narrow.B) * widen, A: uint16(narrow.A) * widen}
	} else {
		c = color.NRGBA64Model.Convert(pixel).(color.NRGBA64)
	}
	values := [4]uint16{c.R, c.G, c.B, c.A}
	if size == 1 {
		for i := range values {
			values[i] >>= 8
		}
	}
	if channels == 1 {
		// These are the weights of ITU-R BT.601.
		values[0] = uint16((299*uint32(values[0]) + 587*uint32(values[1]) + 114*uint32(values[2]) + 500) / 1000)
	}
	for _, value := range values[:channels] {
		if size == 1 {
			data = append(data, byte(value))
		} else {
			data = le.AppendUint16(data, value)
		}
	}
	return data
}
