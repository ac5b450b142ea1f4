package clang

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"meshplayground/internal/mesh"
)

// Step says what a unit makes.
type Step int

// The steps. All but the first are a CUDA program's.
const (
	MeshStep   Step = iota // the PTX of a mesh's program
	DeviceStep             // the PTX of a .cu file
	HostStep               // an object, which stays with the launcher
	LinkStep               // the executable, from the runtime library and the objects of the units before it
)

// Unit is what is particular to one launch. It comes from a confined process, which an attacker may
// control, so it holds no flags, and nothing in it reaches outside the files.
type Unit struct {
	Step               Step
	Program, Dir, Main string
	Settings           mesh.Settings
	// Traps has a bit for each of trapped that is to be an error.
	Traps uint
	// Callers asks for the dump from which noteCallers reads.
	Callers bool
	// Vectors asks for compileVectors, which sets stage, and ir as the second launch's input.
	Vectors bool
	stage   stage
	ir      []byte
}

// Output is what a launch that kept to its limits wrote.
type Output struct {
	// Code is PTX, an object or an executable.
	Code, Messages []byte
	// Failed says that the tool did, and Cut that there were more messages.
	Failed, Cut bool
	// file takes the place of Code for a precompiled header that is in the driver's workspace already.
	file string
}

// check refuses a unit that is not of the files.
func (u Unit) check(files mesh.Files) error {
	if _, ok := files[u.Main]; !ok || !fs.ValidPath(u.Dir) || isAbove(mesh.PathOf(u.Dir)) || u.Step < MeshStep || u.Step > LinkStep {
		return fmt.Errorf("%.80q in %.80q is no program of the files", u.Main, u.Dir)
	}
	return u.Settings.Check()
}

// recipe chooses the driver's flags. There are few, so a Server can remember what the driver makes of each.
type recipe struct {
	step     Step
	level    Level
	arch     int
	language string
}

func (u Unit) recipe(level Level) recipe {
	if level != Unoptimised && level != Debuggable {
		// A request may hold any number.
		level = Optimised
	}
	switch {
	case u.Step == MeshStep:
		return recipe{MeshStep, level, cmp.Or(u.Settings.Arch, mesh.MeshArch), "c"}
	case u.stage == fromIR:
		return recipe{DeviceStep, level, cmp.Or(u.Settings.Arch, mesh.CUDAArch), "ir"}
	case u.Step == DeviceStep:
		return recipe{DeviceStep, level, cmp.Or(u.Settings.Arch, mesh.CUDAArch), "cuda"}
	case mesh.IsCUDASource(u.Main):
		return recipe{HostStep, Optimised, cmp.Or(u.Settings.Arch, mesh.CUDAArch), "cuda"}
	case path.Ext(u.Main) == ".c":
		return recipe{step: HostStep, language: "c"}
	}
	return recipe{step: HostStep, language: "c++"}
}

// arguments follow a recipe's. The driver and the front end read them alike.
func (u Unit) arguments() []string {
	if u.Main == emptySource {
		return []string{"-"}
	}
	args := trapFlags(u.Traps)
	if u.Callers {
		args = append(args, "-mllvm", dumpFlag)
	}
	if u.stage != fromIR {
		args = append(args, u.preprocessing()...)
	}
	return append(args, operand(u.Main))
}

func (u Unit) preprocessing() (args []string) {
	for _, define := range u.Settings.Defines {
		args = append(args, "-D"+define)
	}
	for _, dir := range u.Settings.IncludeDirs {
		args = append(args, "-I", operand(dir))
	}
	for _, dir := range includeDirs(u.Dir) {
		if u.Step == MeshStep {
			args = append(args, "-I", operand(dir))
		} else if !strings.HasPrefix(u.Main, RuntimeDir) {
			// A file of the project must not hide the system's, such as an executable named vector.
			args = append(args, "-iquote", operand(dir), "-idirafter", operand(dir))
		}
	}
	for _, header := range u.Settings.Includes {
		args = append(args, "-include", operand(header))
	}
	return args
}

func includeDirs(dir string) []string {
	dirs := []string{dir, path.Join(dir, "src"), path.Join(dir, "include")}
	if dir != "." {
		dirs = append(dirs, ".", "include")
	}
	return dirs
}

// operand is a name's path. It keeps clang from reading one as a flag, a file of flags or a path in the system's root.
func operand(name string) string {
	if strings.IndexAny(name, "-@=$") == 0 {
		return "./" + name
	}
	return mesh.PathOf(name)
}

func isAbove(location string) bool { return strings.HasPrefix(location+"/", "../") }
