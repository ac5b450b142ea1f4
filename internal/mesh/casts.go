package mesh

import (
	"bytes"
	"regexp"
	"slices"
)

// nvcc takes a cast's word for the alignment: *(float4 *)&tile[y][x] is one access of 16 bytes, which faults if it is
// misaligned. clang looks through the cast to the array's declaration, and makes four accesses that never fault.
// It has no flag against that, but it does not look through a unary plus, which leaves a pointer as it is.

const castType = `\s*(?:(?:const|volatile|unsigned|signed|long|struct|typename)\s+)*([\w:]+(?:<[\w\s:,]*>)?)(?:\s+(?:const|volatile))*\s*([*&])\s*`

var (
	plainCast       = regexp.MustCompile(`^\(` + castType + `\)`)
	reinterpretCast = regexp.MustCompile(`^reinterpret_cast\s*<` + castType + `>\s*\(`)
	// addressOperand and namedOperand match the start of what is cast. The latter takes a variable and its last member.
	addressOperand = regexp.MustCompile(`^[\s(]*&\s*[\w(]`)
	namedOperand   = regexp.MustCompile(`^[\s(]*(\w+)(?:\.(\w+))*`)
	elementOperand = regexp.MustCompile(`^[\s(]*[\w.]+\s*\[`)
	declaredArray  = regexp.MustCompile(`[\w>,)][ \t]+(\w+)[ \t]*\[`)
	// bytewise types ask for no alignment, and the words in takesType take a type in brackets that is no cast.
	bytewise  = []string{"void", "char", "int8_t", "uint8_t"}
	takesType = []string{"sizeof", "alignof", "__alignof__", "_Alignof", "typeid"}
)

// arrayNames are those that a text may declare as arrays. One too many does no harm.
func arrayNames(text []byte, into map[string]bool) {
	for _, match := range declaredArray.FindAllSubmatch(text, -1) {
		into[string(match[1])] = true
	}
}

// cast respells the one that begins at an offset, if any does.
func (r *respeller) cast(at int) {
	near := r.text[at:min(len(r.text), at+lookAhead)]
	switch c := near[0]; {
	case c == '#':
		r.inMacro = true
	case c == '\n' && endsMacro(r.text[:at]):
		r.inMacro = false
	case c == '(' && r.casts:
		r.plainCast(at, near)
	case c == 'r' && r.casts:
		r.reinterpretCast(at, near)
	}
}

// plainCast respells (T *)e as (T *)+e, and (T &)e as *(T *)+&e.
func (r *respeller) plainCast(at int, near []byte) {
	match := plainCast.FindSubmatchIndex(near)
	if match == nil || !asksAlignment(near, match) || slices.Contains(takesType, r.previous) {
		return
	}
	sign, end := match[4], match[1]
	switch {
	case near[sign] == '*' && r.mayBeDeclared(near[end:]):
		r.insertions[at+end] += "+"
	case near[sign] == '&' && elementOperand.Match(near[end:]):
		near[sign] = '*'
		r.insertions[at] += " *"
		r.insertions[at+end] += "+&"
	}
}

// reinterpretCast does the same for reinterpret_cast<T *>(e) and reinterpret_cast<T &>(e).
func (r *respeller) reinterpretCast(at int, near []byte) {
	match := reinterpretCast.FindSubmatchIndex(near)
	if match == nil || !asksAlignment(near, match) {
		return
	}
	sign, start := match[4], match[1]
	length := bracketed(near[start:])
	switch {
	case near[sign] == '*' && r.mayBeDeclared(near[start:]):
		r.insertions[at+start] += "+"
	case near[sign] == '&' && length > 0 && (r.inMacro || elementOperand.Match(near[start:])):
		near[sign] = '*'
		r.insertions[at] += "(*"
		r.insertions[at+start] += "+&("
		r.insertions[at+start+length] += "))"
	}
}

func asksAlignment(cast []byte, match []int) bool {
	return !slices.Contains(bytewise, string(cast[match[2]:match[3]]))
}

// mayBeDeclared reports whether a pointer may lead straight to a variable. A macro's argument can be anything.
func (r *respeller) mayBeDeclared(operand []byte) bool {
	if addressOperand.Match(operand) {
		return true
	}
	match := namedOperand.FindSubmatch(operand)
	return match != nil && string(match[1]) != "nullptr" && (r.inMacro || r.arrays[string(match[1])] || r.arrays[string(match[2])])
}

// bracketed is the length of the text up to the bracket that it has not opened, or 0.
func bracketed(text []byte) int {
	for i, depth := 0, 0; i < len(text); i += max(proseLength(text[i:]), 1) {
		switch {
		case text[i] == '(':
			depth++
		case text[i] == ')' && depth == 0:
			return i
		case text[i] == ')':
			depth--
		}
	}
	return 0
}

// endsMacro reports whether a line that ends so is not continued.
func endsMacro(before []byte) bool {
	return !bytes.HasSuffix(bytes.TrimSuffix(before, []byte("\r")), []byte(`\`))
}
