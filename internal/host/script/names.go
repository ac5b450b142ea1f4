package script

import (
	"fmt"
	"regexp"
	"slices"
	"sync"

	"go.starlark.net/starlark"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
)

// These have specimens of all that a script of each kind is given, which must not be called.
var (
	meshNames = sync.OnceValue(func() starlark.StringDict { return (&run{Script: &Script{mesh: &mesh.Mesh{}}}).predeclare() })
	cudaNames = sync.OnceValue(func() starlark.StringDict { return (&run{Script: &Script{}}).predeclare() })
)

func (s *Script) names() starlark.StringDict {
	if s.mesh == nil {
		return cudaNames()
	}
	return meshNames()
}

func (s *Script) isPredeclared(name string) bool { return name == operandName || s.names().Has(name) }

// Names returns, in order, the names that a script of either kind has besides Starlark's own.
func Names() []string {
	names := slices.Concat(ownNames(meshNames()), ownNames(cudaNames()))
	slices.Sort(names)
	return slices.Compact(names)
}

func ownNames(all starlark.StringDict) []string {
	return slices.DeleteFunc(all.Keys(), func(name string) bool {
		return name == repeatName || name == wrapperName || starlark.Universe.Has(name)
	})
}

var undefinedName = regexp.MustCompile(`^undefined: (\w+)(?: \(did you mean (\w+)\?\))?$`)

// foreignName explains the resolver's message if that is about a name of the other kind of script.
func (s *Script) foreignName(message string) *event.Finding {
	switch match := undefinedName.FindStringSubmatch(message); {
	case match == nil:
	case meshNames().Has(match[1]):
		return mistake("a CUDA program's script has no %s", match[1]).
			WithHint(`kernel("name").launch(grid, block, args) runs a kernel, and buffer(values, type) holds its data`)
	case cudaNames().Has(match[1]):
		return mistake("a mesh's script has no %s", match[1]).
			WithHint(`program("name") gives a program and its view; kernel and buffer are for .cu and .ptx files without MESH_PROGRAM or mesh_main`)
	}
	return nil
}

// withNearestName adds the built-in names to the resolver's suggestion, which knows only the script's own.
func (s *Script) withNearestName(message string) string {
	match := undefinedName.FindStringSubmatch(message)
	if match == nil || messageHint(message) != "" {
		return message
	}
	name, own := match[1], match[2]
	nearest, slip := mesh.Nearest(name, append(ownNames(s.names()), starlark.Universe.Keys()...))
	// There are so many short built-in names that any short word is within two edits of one.
	const shortName = 6
	edits := mesh.Edits(name, nearest)
	if !slip || len(name) < shortName && edits > 1 || own != "" && mesh.Edits(name, own) <= edits {
		return message
	}
	return fmt.Sprintf("undefined: %s (did you mean %s?)", name, nearest)
}
