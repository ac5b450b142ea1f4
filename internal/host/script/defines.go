package script

import (
	"strings"

	"go.starlark.net/starlark"
)

// definesOf gives the macros' values by their names. As for a compiler, the last of a name counts, and a bare name is 1.
func definesOf(macros []string) *starlark.Dict {
	defines := starlark.NewDict(len(macros))
	for _, macro := range macros {
		name, value, hasValue := strings.Cut(macro, "=")
		if !hasValue {
			value = "1"
		}
		_ = defines.SetKey(starlark.String(name), starlark.String(value)) // a string is hashable
	}
	return defines
}
