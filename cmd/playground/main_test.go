package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"meshplayground/internal/clang"
	"meshplayground/internal/clang/ptxas"
	"meshplayground/internal/run"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"playground": main})
}

// TestScripts runs each testdata/*.txtar. $EXAMPLES is the folder of examples.
func TestScripts(t *testing.T) {
	examples, err := filepath.Abs("../../examples")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("EXAMPLES", examples)
			for _, name := range []string{clang.Variable, ptxas.Variable, ptxas.DisassemblerVariable} {
				env.Setenv(name, os.Getenv(name))
			}
			// Without the user's cache, each script would build CUDA's runtime library again.
			cache, _ := os.UserCacheDir()
			env.Setenv("XDG_CACHE_HOME", cache)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "json": checkJSON, "windows": saveAsOnWindows, "noclang": hideClang, "await": await, "edit": edit,
			"serve": serve, "share": share, "subst": substitute,
		},
	})
}

// exits STATUS ARG... runs playground, and wants that exit status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	err := ts.Exec("playground", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// json PATH=VALUE... wants stdout to be one object, with no null, and these values at paths such as findings.0.kind.
func checkJSON(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile("stdout")
	var object any
	ts.Check(json.Unmarshal([]byte(text), &object))
	if strings.Contains(text, ":null") {
		ts.Fatalf("the object holds a null")
	}
	for _, arg := range args {
		path, want, _ := strings.Cut(arg, "=")
		value := object
		for key := range strings.SplitSeq(path, ".") {
			if index, err := strconv.Atoi(key); err == nil {
				value = value.([]any)[index]
			} else {
				value = value.(map[string]any)[key]
			}
		}
		got, err := json.Marshal(value)
		ts.Check(err)
		if strings.Trim(string(got), `"`) != want {
			ts.Fatalf("%s is %s, want %s", path, got, want)
		}
	}
}

// windows FILE... gives files a byte-order mark, CRLF line ends and no final newline.
func saveAsOnWindows(ts *testscript.TestScript, _ bool, args []string) {
	for _, name := range args {
		text := "\ufeff" + strings.ReplaceAll(strings.TrimSuffix(ts.ReadFile(name), "\n"), "\n", "\r\n")
		ts.Check(os.WriteFile(ts.MkAbs(name), []byte(text), 0o666))
	}
}

// subst FILE OLD NEW replaces each OLD in a file.
func substitute(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(ts.ReadFile(args[0]), args[1], args[2])), 0o666))
}

// noclang leaves only playground on the PATH.
func hideClang(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Setenv("PATH", filepath.SplitList(ts.Getenv("PATH"))[0])
	ts.Setenv(clang.Variable, "")
}

// await LINE ARG... runs playground, interrupts it once it has printed LINE, and prints what it then says.
func await(ts *testscript.TestScript, _ bool, args []string) {
	converse(ts, args[1:], func(line string) bool { return line == args[0] })
}

func converse(ts *testscript.TestScript, args []string, heard func(line string) (interrupt bool)) {
	cmd := exec.Command("playground", args...)
	cmd.Dir, cmd.Stderr = ts.MkAbs("."), ts.Stderr()
	stdout, err := cmd.StdoutPipe()
	ts.Check(err)
	ts.Check(cmd.Start())
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if heard(lines.Text()) {
			ts.Check(cmd.Process.Signal(os.Interrupt))
		}
	}
	_, _ = fmt.Fprintln(ts.Stdout(), cmd.Wait())
}

// edit 'ARG...' FILE [LINE NEW]... LAST runs playground. Each time that it has printed the next LINE, the
// file NEW is renamed to FILE, as an editor would save it. At the line LAST, playground is interrupted.
func edit(ts *testscript.TestScript, _ bool, args []string) {
	file, steps := ts.MkAbs(args[1]), args[2:]
	converse(ts, strings.Fields(args[0]), func(line string) (interrupt bool) {
		if len(steps) > 1 && line == steps[0] {
			ts.Check(os.Rename(ts.MkAbs(steps[1]), file))
			steps = steps[2:]
			return false
		}
		return len(steps) == 1 && line == steps[0]
	})
}

// TestLimitsAreDocumented holds the table in docs/cli.md to the flags' defaults.
func TestLimitsAreDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/cli.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := regexp.MustCompile("(?m)^\\| `(--[a-z-]+)` \\| ([0-9][^ ]*) \\| ([0-9][^ ]*) \\|").FindAllStringSubmatch(string(page), -1)
	if limits := len(reflect.VisibleFields(reflect.TypeFor[run.Limits]())) - 1; len(rows) != limits {
		t.Errorf("the page has %d limits, want %d", len(rows), limits)
	}
	for column, want := range []run.Limits{run.CommandLimits, run.ServerLimits} {
		args := []string{"run", "."}
		for _, row := range rows {
			args = append(args, row[1], row[2+column])
		}
		cli := commandLine{Serve: newServeCommand()}
		cli.Run.Limits, cli.Check.Limits, cli.Serve.Limits, cli.Build.Limits = want, want, want, want.BuildLimits
		if _, err := newParser(&cli).Parse(args); err != nil || cli.Run.Limits != want {
			t.Errorf("the page gives %+v (%v), want %+v", cli.Run.Limits, err, want)
		}
	}
}
