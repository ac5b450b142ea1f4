package mesh

import (
	"bytes"
	"maps"
	"path"
	"regexp"
	"slices"
)

// Respelled returns the files with the habits that nvcc accepts spelled as clang wants them. All else keeps its line,
// and its column unless something is inserted before it. It takes linear time, so a server may call it.
func (f Files) Respelled() Files {
	files, arrays, hasC := maps.Clone(f), map[string]bool{}, false
	sources := slices.DeleteFunc(f.Names(), func(name string) bool { return !IsSource(name) || path.Ext(name) == ".ptx" })
	for _, name := range sources {
		arrayNames(f[name], arrays)
		hasC = hasC || path.Ext(name) == ".c"
	}
	for _, name := range sources {
		// C has no unary plus for pointers.
		mayBeC := hasC && (path.Ext(name) == ".c" || path.Ext(name) == ".h")
		r := respeller{text: bytes.Clone(f[name]), insertions: map[int]string{}, arrays: arrays, casts: !mayBeC && !isCPlusPlus(name)}
		files[name] = r.respell()
	}
	return files
}

var (
	openingBracket = regexp.MustCompile(`^<[ \t]*<[ \t]*<`)
	closingBracket = regexp.MustCompile(`^(>[ \t]*>[ \t]*>)[\s\\]*\(`)
	// fixedShared matches an extern variable that has a size, which nvcc takes for a definition.
	fixedShared = regexp.MustCompile(`^extern\s+(?:volatile\s+)?__shared__[\w \t*<>:]+(?:\[[ \t]*[^\]\s][^\]\n]*\][ \t]*)*;`)
	// deviceShared matches two qualifiers that together mean the one.
	deviceShared = regexp.MustCompile(`^(__device__)\s+__shared__\b|^__shared__\s+(__device__)\b`)
	unrollHint   = regexp.MustCompile(`^#[ \t]*pragma[ \t]+(?:no)?unroll\b[\w \t()]*`)
	// notLoop matches the rest of a line, and then a statement that can be no loop and no macro for one.
	notLoop = regexp.MustCompile(`^(?:\s|//[^\n]*\n)*(?:[{}]|(?:if|switch|return|const|auto|int|unsigned|float|double|size_t|__syncthreads)\b|\w+[ \t]*(?:\[|[-+*/]?=))`)
	// bareRegister takes the % of a special register, which clang wants doubled.
	bareRegister = regexp.MustCompile(`(?:^|[^%])(%)(?:n?(?:tid|ctaid|warpid|smid)|laneid|gridid|lanemask_\w\w|clock(?:64|_hi)?|globaltimer\w*|(?:total|dynamic)_smem_size)\b`)
	operands     = regexp.MustCompile(`^(?:\s|\\\r?\n|//[^\n]*\n|"(?:[^"\\\n]|\\.)*")*:`)
	// untypedMain matches from the end of what comes before it.
	untypedMain = regexp.MustCompile(`^(?:[;}]|#[^\n]*)(?:\s|//[^\n]*|/\*(?:[^*]|\*+[^*/])*\*+/)*\n(main)\s*\([^;{}]*\)\s*\{`)
)

// respeller changes its text in place, and notes what is to be inserted.
type respeller struct {
	text []byte
	// insertions are by offset.
	insertions map[int]string
	// launch is the opening bracket of one that has not been closed, and launchDepth counts the brackets within that.
	launch      []byte
	launchDepth int
	// previous is the last token but for spaces.
	previous string
	// inAsm says that the statement is inline assembly, and inMacro that the line is a directive.
	inAsm, inMacro bool
	// casts says whether those are respelled, and arrays has the names that the program may declare as arrays.
	casts  bool
	arrays map[string]bool
}

func (r *respeller) respell() []byte {
	text := r.text
	for i := 0; i < len(text); {
		r.cast(i)
		length := r.token(i)
		if text[i] != ' ' {
			r.previous = string(text[i : i+length])
		}
		i += length
	}
	var result []byte
	done := 0
	for _, at := range slices.Sorted(maps.Keys(r.insertions)) {
		result, done = append(append(result, text[done:at]...), r.insertions[at]...), at
	}
	return append(result, text[done:]...)
}

// token respells what begins at an offset, and returns its length.
func (r *respeller) token(at int) int {
	rest := r.text[at:]
	near, length := rest[:min(len(rest), lookAhead)], max(proseLength(rest), 1)
	switch c := rest[0]; {
	case c == '"' && r.inAsm && operands.Match(near):
		for _, match := range bareRegister.FindAllSubmatchIndex(rest[:length], -1) {
			r.insertions[at+match[2]] = "%"
		}
	case length > 1:
	case c == ';':
		r.launch, r.inAsm = nil, false
		r.typeMain(at, near)
	case c == '#':
		r.typeMain(at, near)
		return respellDirective(near)
	case c == '<' && r.previous != "operator" && openingBracket.Match(near):
		r.launch, r.launchDepth = openingBracket.Find(near), 0
		return len(r.launch)
	case r.launch != nil && !isWordByte(c):
		r.inLaunch(at, near)
	case c == '}':
		r.typeMain(at, near)
	case isWordByte(c):
		length = wordLength(rest)
		r.word(string(rest[:length]), near)
	}
	return length
}

func (r *respeller) typeMain(at int, near []byte) {
	if match := untypedMain.FindSubmatchIndex(near); match != nil {
		r.insertions[at+match[2]] = "int "
	}
}

func respellDirective(near []byte) (length int) {
	if include := includeDirective.Find(near); include != nil {
		return copy(include, bytes.ReplaceAll(include, []byte(`\`), []byte("/")))
	}
	if hint := unrollHint.Find(near); hint != nil && notLoop.Match(near[len(hint):]) {
		blank(hint)
	}
	return 1
}

// inLaunch joins Visual Studio's << < and >> >, and gives sizes in braces their type.
func (r *respeller) inLaunch(at int, near []byte) {
	switch near[0] {
	case '{':
		before := bytes.TrimRight(r.text[:at], " \t")
		if r.launchDepth == 0 && bytes.ContainsAny(before[len(before)-1:], "<,") {
			r.insertions[at] = "dim3"
		}
		r.launchDepth++
	case '(':
		r.launchDepth++
	case ')', '}':
		r.launchDepth--
	case '>':
		if match := closingBracket.FindSubmatch(near); match != nil {
			join(r.launch)
			join(match[1])
			r.launch = nil
		}
	}
}

func (r *respeller) word(word string, near []byte) {
	switch word {
	case "asm", "__asm", "__asm__":
		r.inAsm = true
	case "extern":
		if fixedShared.Match(near) {
			blank(near[:len(word)])
		}
	case "__device__", "__shared__":
		if match := deviceShared.FindSubmatch(near); match != nil {
			blank(match[1])
			blank(match[2])
		}
	}
}

func blank(text []byte) { copy(text, bytes.Repeat([]byte(" "), len(text))) }

// join moves a bracket's three characters to its start.
func join(bracket []byte) {
	c := bracket[0]
	blank(bracket)
	copy(bracket, []byte{c, c, c})
}
