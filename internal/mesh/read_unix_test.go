//go:build unix

package mesh

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func wantFiles(t *testing.T, location string, limits Limits, wantName string, want ...string) {
	t.Helper()
	files, name, err := Read(location, limits)
	if err != nil || name != wantName || !slices.Equal(files.Names(), want) {
		t.Errorf("%s gives %q, %q, %v; want %q, %q", location, name, files.Names(), err, wantName, want)
	}
}

func wantRefusal(t *testing.T, location string, limits Limits, want string) {
	t.Helper()
	if m, findings := load(location, limits); m != nil || !strings.Contains(dump(m, findings), want) {
		t.Errorf("%s gives\n%swant %q", location, dump(m, findings), want)
	}
}

func TestWaysToNameAMesh(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "Mon café")
	writeFiles(t, dir, Files{
		ManifestName: nil, ScriptName: nil, "other.h": nil, "notes.md": nil,
		"My Kernel.c": []byte("#include \"near.h\"\n// #include \"other.h\"\n" + program),
		"near.h":      []byte("#include <far.h>\n"), "include/far.h": []byte("#include \"../near.h\"\n"),
	})
	t.Chdir(dir)
	for _, location := range []string{".", dir + "/", "include/..", ManifestName, ScriptName, "My Kernel.c"} {
		wantFiles(t, location, Limits{}, "mon-cafe", "My Kernel.c", ScriptName, "include/far.h", "near.h", "notes.md", "other.h", ManifestName)
	}
	must(t, errors.Join(os.Remove(ManifestName), os.Remove(ScriptName)))
	wantFiles(t, "My Kernel.c", Limits{}, "my-kernel", "My Kernel.c", "include/far.h", "near.h")
	wantRefusal(t, "notes.md", Limits{}, "notes.md is not a mesh")
	writeFiles(t, dir, Files{"test.sh": []byte("#!/bin/sh\nexec ./test\n")})
	wantRefusal(t, "test.sh", Limits{}, "test.sh is a script")
	wantRefusal(t, "missing", Limits{}, "cannot read missing: no such file")
	wantRefusal(t, t.TempDir(), Limits{}, "the mesh has no program")
}

func TestAProgramNamesItsMesh(t *testing.T) {
	t.Chdir(t.TempDir())
	c := []byte(program)
	writeFiles(t, ".", Files{
		"one/HOST.STAR": nil, "one/src/k.c": c, "one/tries/alone.c": c,
		"two/program.toml": nil, "two/a.c": c, "two/b.c": c, "two/old.ptx": nil,
		"many/host.star": nil, "many/a/program.toml": nil, "many/a/a.c": c, "many/b/program.toml": nil, "many/b.ptx": nil,
		"slip/k.c": c, "slip/host.star.txt": nil, "space/k.c": c, "space/host.star ": nil,
	})
	wantFiles(t, "one/src/k.c", Limits{}, "one", "HOST.STAR", "src/k.c", "tries/alone.c")
	wantFiles(t, "one/tries/alone.c", Limits{}, "alone", "alone.c")
	wantFiles(t, "two/b.c", Limits{}, "two", "b.c", "old.ptx", ManifestName)
	wantFiles(t, "two/old.ptx", Limits{}, "two", "old.ptx", ManifestName)
	for _, location := range []string{"many/a/a.c", "many/b.ptx"} {
		wantFiles(t, location, Limits{}, "many", "a/a.c", "a/program.toml", "b.ptx", "b/program.toml", ScriptName)
	}
	wantRefusal(t, "slip/k.c", Limits{}, "host.star.txt: this script would not run")
	wantRefusal(t, "space/k.c", Limits{}, "ends with a space")
}

func TestOverlayTakesEffectOrFails(t *testing.T) {
	student := Files{"K.c": []byte(program), "HOST.STAR": []byte("own"), "data.bin": {1}, ManifestName: nil}
	large := make([]byte, 2*spareBytes)
	for _, c := range []struct {
		over, want Files
		refusal    string
	}{
		{over: Files{"Host.star": {'t'}}, want: Files{ScriptName: {'t'}}},
		{over: Files{"k.c": []byte(program + "\n")}, want: Files{"K.c": []byte(program + "\n")}},
		{over: Files{ManifestName: nil, "Data.bin": large}, want: Files{"data.bin": large, "Data.bin": large}},
		{over: Files{".keep": nil}, refusal: "no file that the mesh would use"},
		{over: Files{"README.md": nil}, refusal: "no file that the mesh would use"},
		{over: Files{"host.star.txt": nil}, refusal: "host.star.txt: this script would not run"},
		{over: Files{"grade.star": nil}, refusal: "grade.star: this script would not run"},
		{over: Files{"week1/host.star": nil}, refusal: "week1/host.star: this script would not run"},
		{over: Files{ScriptName: nil, "week1/program.toml": nil}, refusal: "week1/program.toml: this manifest would not be read"},
	} {
		dir := t.TempDir()
		writeFiles(t, dir, c.over)
		merged, err := student.ReadOverlay(dir, Limits{})
		if err != nil || c.refusal != "" {
			if c.refusal == "" || !strings.Contains(fmt.Sprint(err), c.refusal) {
				t.Errorf("%q gives %v, want %q", c.over.Names(), err, c.refusal)
			}
			continue
		}
		m, findings := Parse(merged, "demo", Limits{})
		for name, want := range c.want {
			if m == nil || !slices.Equal(m.Files[name], want) {
				t.Errorf("%q does not replace %s: %v", c.over.Names(), name, findings)
			}
		}
	}
}

func TestOnlyNamedFilesMustFit(t *testing.T) {
	dir, limits := filepath.Join(t.TempDir(), "demo"), Limits{Bytes: 1000, Files: 8}
	files := Files{"a.c": []byte(program), "video.mp4": make([]byte, 5000), ".git/pack": make([]byte, 5000), "tests/t.c": nil}
	for i := range 20 {
		files[fmt.Sprintf("vendor/lib/%d.js", i)] = make([]byte, 600)
	}
	writeFiles(t, dir, files)
	wantFiles(t, dir, limits, "demo", "a.c")

	writeFiles(t, dir, Files{ScriptName: []byte(`read_file("%d.bin" % 1)`), "1.bin": {1}})
	wantFiles(t, dir, limits, "demo", "1.bin", "a.c", ScriptName)

	writeFiles(t, dir, Files{ScriptName: []byte(`load("lib.star", "x")`), "lib.star": []byte(`x = read_file('video.mp4')`)})
	wantRefusal(t, dir, limits, "video.mp4: this file takes the sources past their limit of 1000 bytes")

	writeFiles(t, dir, Files{"big.txtar": make([]byte, 2*spareBytes)})
	wantRefusal(t, filepath.Join(dir, "big.txtar"), limits, "--max-source-bytes")
}

func TestLinksAndPipes(t *testing.T) {
	outer := t.TempDir()
	dir := filepath.Join(outer, "demo")
	writeFiles(t, outer, Files{
		"shared.c": []byte(program), "private.txt": nil, "demo/data.bin": nil,
		"demo/host.star": []byte(`read_file("out.txt") + read_file("in.bin") + read_file("up/private.txt") + read_file("pipe")`),
	})
	for name, target := range map[string]string{
		"a.c": "../shared.c", "out.txt": "../private.txt", "in.bin": "data.bin", "up": "..", "loop": "loop",
	} {
		must(t, os.Symlink(target, filepath.Join(dir, name)))
	}
	must(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600))
	wantFiles(t, dir, Limits{}, "demo", "a.c", "data.bin", ScriptName, "in.bin")

	for _, name := range []string{"pipe.txtar", "pipe.c"} {
		must(t, syscall.Mkfifo(filepath.Join(dir, name), 0o600))
		wantRefusal(t, filepath.Join(dir, name), Limits{}, name+": this is not a regular file")
	}
	wantRefusal(t, dir, Limits{}, "pipe.c: this is not a regular file")
}
