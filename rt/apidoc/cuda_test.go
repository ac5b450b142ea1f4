package apidoc_test

import (
	"fmt"
	"strings"
	"testing"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/run"
	"meshplayground/rt/apidoc"
)

// The compiler is asked, since macros make many of the headers' names.
func TestHelpForCUDAHasOnlyNamesOfTheHeaders(t *testing.T) {
	var source strings.Builder
	seen := map[string]bool{}
	for _, item := range apidoc.NewReference(nil).CUDA {
		if seen[item.Name] || item.Kind == "" || item.Help == "" {
			t.Errorf("%+v is incomplete, or there twice", item)
		}
		seen[item.Name] = true
		fmt.Fprintf(&source, "#if !defined(%[1]s) && __is_identifier(%[1]s)\nnamespace named { using ::%[1]s; }\n#endif\n", item.Name)
	}
	for _, name := range []string{"__shared__", "threadIdx", "dim3", "__launch_bounds__", "atomicAdd", "cudaGetErrorString"} {
		if !seen[name] {
			t.Errorf("there is no help on %s", name)
		}
	}
	files := mesh.Files{"main.cu": []byte(source.String() + "int main() {}\n")}
	run.Run(t.Context(), run.Request{Files: files, Mode: run.Diagnose{}, Limits: run.CommandLimits}, run.Env{}, func(e event.Event) {
		if e.Finding != nil {
			t.Error(e.Finding)
		}
	})
}

func TestHelpForSettingsMakesAValidFile(t *testing.T) {
	var settings strings.Builder
	for _, item := range apidoc.NewReference(nil).Settings {
		settings.WriteString(item.Signature + "\n")
	}
	files := mesh.Files{"main.cu": []byte("int main() {}\n"), "input.txt": {}, "common/a.h": {}, mesh.SettingsName: []byte(settings.String())}
	_, program, findings := mesh.Load(files, "main", mesh.Settings{}, mesh.Limits{})
	if program == nil || len(findings) > 0 || program.Stdin == "" || len(program.Args) == 0 || len(program.Defines) == 0 || len(program.IncludeDirs) == 0 {
		t.Errorf("the examples give %+v and %v", program, findings)
	}
}

func TestHelpKnowsWhichNamesACUDAProgramsScriptHas(t *testing.T) {
	for _, item := range apidoc.NewReference(nil).Script {
		if item.Of != "" || item.Name == "load" {
			continue
		}
		files := mesh.Files{"k.ptx": []byte(".version 7.0\n.target sm_80\n.address_size 64\n.entry k() { ret; }\n"), mesh.ScriptName: []byte("x = " + item.Name)}
		if item.Name == "case" {
			// It can only be called.
			files[mesh.ScriptName] = []byte(`case("a", print)`)
		}
		status := run.Run(t.Context(), run.Request{Files: files, Mode: run.Diagnose{}, Limits: run.CommandLimits}, run.Env{}, func(event.Event) {})
		if (status == event.Passed) == (item.Only == "mesh") {
			t.Errorf("%s is for %q, and gives the status %d", item.Name, item.Only, status)
		}
	}
}
