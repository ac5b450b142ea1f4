package compare

import (
	"cmp"
	"strconv"
	"strings"
)

// plainFunction is a mangled name without its parameters and template arguments.
// The demangler is no use here: it recurses as deep as a name asks, and a server compares in its own process.
func plainFunction(mangled string) string {
	rest, isMangled := strings.CutPrefix(mangled, "_Z")
	isNested := strings.HasPrefix(rest, "N")
	rest = strings.TrimLeft(rest, "NKL")
	var parts []string
	for isMangled && (isNested || parts == nil) {
		var part string
		part, rest = cutIdentifier(rest)
		if part == "" {
			break
		}
		parts = append(parts, part)
	}
	return cmp.Or(strings.Join(parts, "::"), mangled)
}

// cutIdentifier reads one that has its length before it, such as 4tile. It is empty if there is none.
func cutIdentifier(mangled string) (identifier, rest string) {
	rest = strings.TrimLeft(mangled, "0123456789")
	length, err := strconv.Atoi(mangled[:len(mangled)-len(rest)])
	if err != nil || length > len(rest) {
		return "", mangled
	}
	return rest[:length], rest[length:]
}

// plainLocal takes the function's name out of that of its parameter or variable, which a new signature would change.
func plainLocal(name, function string) string {
	if rest, isOwn := strings.CutPrefix(name, function); isOwn && function != "" && strings.HasPrefix(rest, "_param_") {
		return rest[1:]
	}
	rest, isLocal := strings.CutPrefix(name, "_ZZ")
	rest, isOwn := strings.CutPrefix(rest, strings.TrimPrefix(function, "_Z"))
	if variable, number := cutIdentifier(strings.TrimPrefix(rest, "E")); isLocal && isOwn && variable != "" {
		return variable + number
	}
	return name
}

// kindOf is a name without its number, if it is one that a compiler numbers: a register's, a label's or the like. For any other it is empty.
func kindOf(name string) string {
	const longest = 64
	stem := strings.TrimRight(name, "0123456789")
	switch {
	case len(name) > longest:
		return ""
	case strings.HasPrefix(name, "$L"):
		return "$L"
	case stem == name || stem == "%clock" || stem == "%envreg":
		return ""
	case name[0] == '%', stem == "__local_depot", stem == "prototype_":
		return stem + "#"
	}
	return ""
}
