package tutorials

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"go.starlark.net/syntax"

	"meshplayground/internal/mesh"
)

const number = `-?\d+(?:\.\d+)?`

var (
	kernelName = regexp.MustCompile(`__global__\s+void\s+(\w+)\s*\(`)
	mainName   = regexp.MustCompile(`\bint\s+main\s*\(`)
	sizes      = regexp.MustCompile(`^\d+(,\d+){0,2}$`)
	scalar     = regexp.MustCompile(`^` + number + `$`)
	// An item of a buffer is a number, a range such as 1..8, or a repeat such as 0*8.
	item = regexp.MustCompile(`^(?:(` + number + `)(?:\*(\d+))?|(-?\d+)\.\.(-?\d+))$`)
)

// launch is how the script of a snippet launches its kernel.
type launch struct {
	grid, block, sharedBytes string
	// args are the names of the buffers and the values of the other arguments.
	args []string
	// values are the same, as the script spells them.
	values []string
	// before and after are the script's lines for the buffers.
	before, after string
}

// aroundKernel returns the other files of a CUDA snippet, which is a whole program or a kernel with its launch in the options.
func (s *Snippet) aroundKernel(code string, options []option) (mesh.Files, error) {
	s.File = "example.cu"
	if mainName.MatchString(code) {
		if options != nil {
			return nil, broken(s.place, "a program with a main takes no option %q", options[0].key)
		}
		return mesh.Files{}, nil
	}
	kernels := kernelName.FindAllStringSubmatch(code, -1)
	if len(kernels) != 1 {
		return nil, broken(s.place, "a CUDA example needs a main function, or just one __global__ void function")
	}
	l := launch{grid: "1", block: "1"}
	for _, o := range options {
		if !l.take(o) {
			return nil, broken(s.place, "cannot read the option %.80q", o.key+"="+o.value).
				WithHint("write grid=2 block=4,2 shared_bytes=64, and then the arguments in order, as in n=6 x=f32:1,2.5 y=i32:1..8 out=i32:0*8")
		}
	}
	name, args, shape := kernels[0][1], strings.Join(l.args, ", "), spell(l.grid, "dim3")+", "+spell(l.block, "dim3")
	if l.sharedBytes != "" {
		shape += ", " + l.sharedBytes
	}
	s.Launch = fmt.Sprintf("%s<<<%s>>>(%s);", name, shape, args)
	text := fmt.Sprintf("%skernel(%q).launch(%s, %s, [%s], %s)\n%s", l.before, name, spell(l.grid, ""), spell(l.block, ""),
		strings.Join(l.values, ", "), cmp.Or(l.sharedBytes, "0"), l.after)
	return mesh.Files{mesh.ScriptName: []byte(text)}, nil
}

// spell puts several sizes in brackets.
func spell(sizes, typeName string) string {
	if !strings.Contains(sizes, ",") {
		return sizes
	}
	return typeName + "(" + strings.ReplaceAll(sizes, ",", ", ") + ")"
}

// take reports whether it could read the option.
func (l *launch) take(o option) bool {
	switch o.key {
	case "grid":
		l.grid = o.value
		return sizes.MatchString(o.value)
	case "block":
		l.block = o.value
		return sizes.MatchString(o.value)
	case "shared_bytes":
		l.sharedBytes = o.value
		return scalar.MatchString(o.value)
	}
	elementType, items, isBuffer := strings.Cut(o.value, ":")
	if !isBuffer {
		l.args, l.values = append(l.args, o.value), append(l.values, o.value)
		return scalar.MatchString(o.value)
	}
	var lists []string
	for text := range strings.SplitSeq(items, ",") {
		switch match := item.FindStringSubmatch(text); {
		case match == nil:
			return false
		case match[1] != "":
			lists = append(lists, fmt.Sprintf("[%s] * %s", match[1], cmp.Or(match[2], "1")))
		default:
			lists = append(lists, fmt.Sprintf("list(range(%s, %s + 1))", match[3], match[4]))
		}
	}
	variable := variableFor(o.key)
	l.args, l.values = append(l.args, o.key), append(l.values, variable)
	l.before += fmt.Sprintf("%s = buffer(%s, %q)\n", variable, strings.Join(lists, " + "), elementType)
	l.after += fmt.Sprintf("print(%q, %s.read())\n", o.key+":", variable)
	return true
}

// variableFor keeps a buffer's name, which findings use, unless it is a keyword of the script's language, as "in" is.
func variableFor(name string) string {
	if _, err := new(syntax.FileOptions).ParseExpr("", name, 0); err != nil {
		return name + "_"
	}
	return name
}
