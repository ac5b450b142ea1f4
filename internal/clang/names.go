package clang

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
)

// An undeclared name lacks its header, or is missing on a GPU, or is misspelt. clang knows none of our headers,
// and suggests neither a macro nor, in most places, a type.

const c99Maths = `a?(sin|cos|tan)h?|atan2|exp(2|m1)?|log(2|10|1p|b)?|ilogb|pow|sqrt|cbrt|hypot|erfc?|[lt]gamma|ceil|floor|trunc|` +
	`l{0,2}(round|rint)|nearbyint|fmod|remainder|remquo|modf|frexp|ldexp|scalbl?n|fabs|fdim|fma|fmin|fmax|copysign|nan|nextafter`

var (
	undeclared = lazily(`^(?:use of undeclared identifier|call to undeclared (?:library )?function|unknown type name) '(\w+)'`)
	inMath     = lazily(`^(` + c99Maths + `)f?$`)
	// otherMaths matches the rest of C's <math.h>, and the functions that CUDA adds.
	otherMaths = lazily(`^(` + c99Maths + `|sincos|(sin|cos)pi|exp10|rsqrt|rcbrt|erfc?inv|nexttoward|fpclassify|isnormal)[fl]?$`)
)

type nameKind int

const (
	constantName nameKind = iota
	functionName
	typeName
	keyword
)

// declaration says what a name is, and which header has it, as an #include spells that. C's own have none.
type declaration struct {
	kind   nameKind
	header string
}

const runtimeHeader = `"mesh/rt.h"`

// unlisted are the names that the reference leaves out.
var unlisted = map[declaration]string{
	{keyword, ""}:                  "char const double enum extern float inline int long return short signed static struct typedef union unsigned void volatile",
	{constantName, ""}:             "break continue",
	{functionName, ""}:             "for return sizeof switch while",
	{typeName, "<stdint.h>"}:       "int8_t int16_t int32_t int64_t intptr_t uint8_t uint16_t uint32_t uint64_t uintptr_t",
	{constantName, "<stdint.h>"}:   "INT8_MIN INT8_MAX INT16_MIN INT16_MAX INT32_MIN INT32_MAX INT64_MIN INT64_MAX UINT8_MAX UINT16_MAX UINT32_MAX UINT64_MAX SIZE_MAX",
	{typeName, "<stdbool.h>"}:      "bool",
	{constantName, "<stdbool.h>"}:  "true false",
	{typeName, "<stddef.h>"}:       "size_t ptrdiff_t",
	{constantName, "<stddef.h>"}:   "NULL",
	{functionName, "<stddef.h>"}:   "offsetof",
	{constantName, "<limits.h>"}:   "CHAR_BIT CHAR_MIN CHAR_MAX UCHAR_MAX SHRT_MIN SHRT_MAX USHRT_MAX INT_MIN INT_MAX UINT_MAX LONG_MIN LONG_MAX ULONG_MAX LLONG_MIN LLONG_MAX ULLONG_MAX",
	{constantName, "<float.h>"}:    "FLT_MIN FLT_MAX FLT_EPSILON DBL_MIN DBL_MAX DBL_EPSILON",
	{typeName, "<stdarg.h>"}:       "va_list",
	{functionName, "<stdarg.h>"}:   "va_start va_arg va_copy va_end",
	{functionName, "<stdalign.h>"}: "alignas alignof",
	{constantName, "<stdio.h>"}:    "EOF",
	{typeName, "<stdlib.h>"}:       "div_t ldiv_t lldiv_t",
	{functionName, "<assert.h>"}:   "static_assert",
}

// declarations has the names that a program can use without declaring them.
var declarations = sync.OnceValue(func() map[string][]declaration {
	all := map[string][]declaration{}
	for d, names := range unlisted {
		for name := range strings.FieldsSeq(names) {
			all[name] = append(all[name], d)
		}
	}
	for title, symbols := range reference() {
		header := runtimeHeader
		if strings.HasPrefix(title, "`<") {
			header = strings.Trim(title, "`")
		}
		for _, symbol := range symbols {
			d := declaration{constantName, header}
			if strings.HasPrefix(symbol.Declaration, "typedef") {
				d.kind = typeName
			} else if strings.Contains(symbol.Declaration, symbol.Name+"(") {
				d.kind = functionName
			}
			all[symbol.Name] = append(all[symbol.Name], d)
		}
	}
	return all
})

// adviseOnName says what to do about an undeclared name. The gist goes in the message, which an editor shows first.
func (j job) adviseOnName(finding *event.Finding, d *diagnostic) {
	match := undeclared().FindStringSubmatch(d.message)
	if match == nil || !j.isUsers(d.at) {
		return
	}
	complaint, name := match[0], match[1]
	isCall := strings.HasPrefix(complaint, "call")
	if hint := cannotExist(name, isCall); hint != "" {
		finding.Message, finding.Related, finding.Hint = complaint, nil, hint
	} else if offered()[name] && sourceLines(j.files, j.program, j.options.Settings).definitions()[name] {
		finding.Message, finding.Related = complaint, nil
		finding.Hint = "the program has its own " + name + ", so the C library's is left out: declare yours before this line and outside any #if, or rename it"
	} else if known := declarations()[name]; known != nil && known[0].header != "" {
		finding.Message, finding.Related = complaint+", which is in "+known[0].header, nil
		finding.Hint = "add #include " + known[0].header
	} else if hint := lackingFunction(name); isCall && hint != "" {
		finding.Message, finding.Related, finding.Hint = complaint, nil, hint
	} else if near := j.nearestName(name, d); near != "" {
		finding.Message = fmt.Sprintf("%s; did you mean '%s'?", complaint, near)
		finding.Hint = fmt.Sprintf("replace '%s' with '%s'", name, near)
	} else if len(d.fixes) == 1 && slices.Contains(declarations()[d.fixes[0].text], declaration{keyword, ""}) {
		// clang 19 offers a keyword for a name that is hardly like it, such as const for count.
		finding.Message, finding.Hint = complaint, ""
	}
}

// lackingFunction is the hint for a function that a C programmer expects and a GPU program lacks, or "".
func lackingFunction(name string) string {
	switch {
	case name == "min" || name == "max":
		return "C has neither min nor max: use fminf and fmaxf from <math.h>, mesh_rt_min_u32 and mesh_rt_max_u32, or ?:"
	case inMath().MatchString(name):
		return "add #include <math.h>"
	case otherMaths().MatchString(name) && declarations()[name+"f"] != nil:
		return fmt.Sprintf("<math.h> here has it for floats only: use %sf", name)
	case otherMaths().MatchString(name):
		return fmt.Sprintf("<math.h> here has C99's common functions of floats and doubles, and rsqrtf: write %s with those", name)
	}
	return ""
}

var (
	// declarator matches what follows the type of a declaration, and takes the variable.
	declarator   = lazily(`^(?:\s+|\s*\*[\s*]*)(\w+)\s*[=;,\[]`)
	nextWord     = lazily(`^\s+\w`)
	endOfCast    = lazily(`^[\s*]*\)`)
	definedMacro = lazily(`#[ \t]*define[ \t]+(\w+)`)
)

// textAfter is the rest of the line after a name, or "" if the name is not at that place, as in a macro's expansion.
func (j job) textAfter(name string, at event.Place) string {
	line := j.files.Line(at.File, at.Line)
	if after, ok := strings.CutPrefix(line[min(max(at.Column-1, 0), len(line)):], name); ok {
		return after
	}
	return ""
}

// nearestName is the name that was most likely meant, of those that can stand in that place, or "".
func (j job) nearestName(name string, d *diagnostic) string {
	kinds := []nameKind{constantName}
	switch after := j.textAfter(name, d.at); {
	case strings.HasPrefix(d.message, "call"):
		kinds = []nameKind{functionName}
	case strings.HasPrefix(d.message, "unknown type") || nextWord().MatchString(after):
		kinds = []nameKind{typeName, keyword}
	case declarator().MatchString(after) || endOfCast().MatchString(after):
		kinds = append(kinds, typeName, keyword)
	}
	var candidates []string
	// clang's own suggestion goes first, and so wins a tie.
	if len(d.fixes) == 1 && d.fixes[0].from != d.fixes[0].to {
		candidates = append(candidates, d.fixes[0].text)
	}
	for _, file := range slices.Compact([]string{d.at.File, j.program.Main}) {
		for _, match := range definedMacro().FindAllSubmatch(j.files[file], maxMacros) {
			candidates = append(candidates, string(match[1]))
		}
	}
	for _, known := range slices.Sorted(maps.Keys(declarations())) {
		if slices.ContainsFunc(declarations()[known], func(d declaration) bool { return slices.Contains(kinds, d.kind) }) {
			candidates = append(candidates, known)
		}
	}
	return nearest(name, candidates)
}

// These bound the search for the nearest name.
const maxMacros, maxNameBytes = 1000, 64

// nearest allows an edit for every four letters. Failing that, it takes a name of the API that has one part more.
func nearest(name string, candidates []string) string {
	const shortest, lettersPerEdit = 3, 4
	candidates = slices.DeleteFunc(candidates, func(c string) bool { return c == name || len(c) > maxNameBytes })
	if len(name) < shortest || len(name) > maxNameBytes || len(candidates) == 0 {
		return ""
	}
	edits := func(c string) int { return mesh.Edits(strings.ToLower(name), strings.ToLower(c)) }
	best := slices.MinFunc(candidates, func(a, b string) int { return cmp.Compare(edits(a), edits(b)) })
	if edits(best) <= max(len(strings.TrimPrefix(name, "mesh_"))/lettersPerEdit, 1) {
		return best
	}
	for _, candidate := range candidates {
		parts := strings.Split(candidate, "_")
		for i := range parts {
			if parts[0] == "mesh" && strings.Join(slices.Concat(parts[:i], parts[i+1:]), "_") == name {
				return candidate
			}
		}
	}
	return ""
}

// withoutFollowOnErrors drops what clang says only because it took an unknown type for a variable: that a
// semicolon must follow, and that the declared variable is unknown wherever it is used.
func (j job) withoutFollowOnErrors(all []*diagnostic) (kept []*diagnostic) {
	declared := map[string]bool{}
	for _, d := range all {
		match := undeclared().FindStringSubmatch(d.message)
		if ofCPlusPlus().MatchString(d.message) || len(kept) > 0 && takesCallForInt(kept[len(kept)-1], d) {
			continue
		}
		if match == nil {
			kept = append(kept, d)
			continue
		}
		name := match[1]
		if declared[name] {
			continue
		}
		end := d.at
		end.Column += len(name)
		after := j.textAfter(name, d.at)
		if n := len(kept) - 1; n >= 0 && kept[n].at == end && strings.HasPrefix(kept[n].message, "expected ';'") && nextWord().MatchString(after) {
			kept = kept[:n]
		}
		if variable := declarator().FindStringSubmatch(after); variable != nil && startsStatement(j.files.Line(d.at.File, d.at.Line), d.at.Column) {
			declared[variable[1]] = true
		}
		kept = append(kept, d)
	}
	return kept
}

// takesCallForInt reports whether d is only about the int that clang takes an undeclared function, such as malloc, to return.
func takesCallForInt(before, d *diagnostic) bool {
	return strings.HasPrefix(before.message, "call to undeclared") && before.at.SameLine(d.at) && strings.HasPrefix(d.message, "incompatible integer to pointer")
}

// ofCPlusPlus matches what clang 19 says of C once it has taken an undeclared name for a keyword.
var ofCPlusPlus = lazily(`^reference to overloaded function could not be resolved|instantiates to an empty pack`)

var beforeStatement = lazily(`(^|[;{}]|\bfor\s*\()\s*$`)

func startsStatement(line string, column int) bool {
	return beforeStatement().MatchString(line[:min(max(column-1, 0), len(line))])
}
