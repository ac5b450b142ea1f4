package clang

import (
	"bytes"
	"context"
	"fmt"
	"strconv"

	"meshplayground/internal/mesh"
)

// nvcc copies a float4, or any struct that is aligned as one, by accesses as wide as its alignment. clang makes it a memcpy, which becomes
// smaller accesses and often a detour through the stack. A profile would then show no gain from vector loads, and a check would miss
// a misaligned one. No flag changes that, so such a source is compiled in two launches, with its LLVM IR rewritten between them.

// widestCopy is the size of the largest struct that is copied by vectors.
const widestCopy = 128

// vectorTypes are LLVM's, by their size in bytes.
var vectorTypes = map[int]string{4: "i32", 8: "<2 x i32>", 16: "<4 x i32>"}

// stage says which part of a compile a launch does.
type stage int

const (
	allStages stage = iota
	toIR
	fromIR
)

var (
	emittingIR = []string{"-emit-llvm", "-disable-llvm-passes"}
	// wideType matches the names by which a source comes by a type that is aligned beyond its members.
	wideType   = lazily(`(?:char|short|int|long|float|double|#)4|(?:long|double)2|__align__|alignas|aligned\s*\(|cuDoubleComplex`)
	structCopy = lazily(`^  call void @llvm\.memcpy\.p0\.p0\.i64\(ptr align (\d+) (.+), ptr align (\d+) (.+), i64 (\d+), i1 false\)(, !dbg !\d+)?`)
)

func mayCopyVectors(files mesh.Files) bool {
	for name, text := range files {
		if mesh.IsSource(name) && wideType().Match(text) {
			return true
		}
	}
	return false
}

// compileVectors compiles in two launches. If the second fails, one launch does it all again, since only that can name the line.
func compileVectors(ctx context.Context, t tools, u Unit) (Output, error) {
	first, second := u, u
	first.stage = toIR
	front, err := compileQuickly(ctx, t, first)
	if err != nil || front.Failed {
		return front, err
	}
	second.stage, second.ir = fromIR, copyByVectors(front.Code)
	output, err := t.compile(ctx, second, nil)
	if err == nil && output.Failed {
		return compileQuickly(ctx, t, u)
	}
	output.Messages, output.Cut = append(bytes.Clone(front.Messages), output.Messages...), front.Cut || output.Cut
	return output, err
}

// copyByVectors rewrites each small copy between places that are aligned for it. It takes linear time, so a server may call it.
func copyByVectors(ir []byte) (result []byte) {
	vectors := 0
	for line := range bytes.Lines(ir) {
		match := structCopy().FindSubmatch(line)
		if match == nil {
			result = append(result, line...)
			continue
		}
		number := func(group int) int {
			// One that is too large becomes the largest.
			n, _ := strconv.Atoi(string(match[group]))
			return n
		}
		to, from, size, location := match[2], match[4], number(5), match[6]
		width := min(size, 16)
		if vectorTypes[width] == "" || min(number(1), number(3)) < width || size%width != 0 || size > widestCopy {
			result = append(result, line...)
			continue
		}
		for offset := 0; offset < size; offset += width {
			vectors++
			result = fmt.Appendf(result, `  %%from.%[1]d = getelementptr inbounds i8, ptr %[2]s, i64 %[4]d%[5]s
  %%to.%[1]d = getelementptr inbounds i8, ptr %[3]s, i64 %[4]d%[5]s
  %%vector.%[1]d = load %[6]s, ptr %%from.%[1]d, align %[7]d%[5]s
  store %[6]s %%vector.%[1]d, ptr %%to.%[1]d, align %[7]d%[5]s
`, vectors, from, to, offset, location, vectorTypes[width], width)
		}
	}
	return result
}
