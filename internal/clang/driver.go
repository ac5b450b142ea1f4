package clang

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	"meshplayground/internal/mesh"
	"meshplayground/internal/sandbox"
)

// wallClock is the Gate for a person's own meshes, whose compilers nobody suspends.
var wallClock *sandbox.Gate

// driver runs clang as a person would: unconfined, by way of any wrapper script, on files in a folder.
// Unlike a Server it needs no probing of the toolchain first, which would slow down every run from a terminal.
type driver struct {
	// compiler is the first candidate, which has not been asked for its version.
	compiler string
	// root is the workspace, and dir the program's folder in it.
	root, dir string
	options   Options
	// group is the process group of the workspace's janitor. If it is 0, each launch gets a janitor of its own.
	group int
}

// launchDriver is the default Launcher.
func launchDriver(ctx context.Context, files mesh.Files, units []Unit, options Options) ([]Output, error) {
	compilers, err := candidates()
	if err != nil {
		return nil, err
	}
	home := homeOf(files, units...)
	root, err := newWorkspace(asCompiled(files, units), units[0].Step.runtime(), home)
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(root) }()

	d := driver{compiler: compilers[0], root: root, dir: filepath.Join(root, home), options: options}
	outputs := make([]Output, len(units))
	return outputs, runUnits(ctx, d, wallClock, runtime.GOMAXPROCS(0), units, options, func(i int, output Output) { outputs[i] = output })
}

func (d driver) compile(ctx context.Context, u Unit, header *Output) (Output, error) {
	args := append(u.recipe(d.options.Level).arguments(), u.arguments()...)
	if u.Step != MeshStep {
		args = append(args, "-ivfsoverlay", overlayName)
	}
	switch u.stage {
	case toIR:
		args = append(args, forFrontEnd(emittingIR)...)
	case fromIR:
		name, err := d.write(u.ir, ".ll")
		if err != nil {
			return Output{}, err
		}
		args[slices.Index(args, operand(u.Main))] = name
	}
	if u.Main == emptySource {
		args = append(args, forFrontEnd(precompiling)...)
	} else if header != nil {
		name, err := d.place(header)
		if err != nil {
			return Output{}, err
		}
		args = append(args, forFrontEnd([]string{"-include-pch", name})...)
	}
	if slices.Contains(args, moduleFile) {
		name, err := d.write(u.moduleName(), ".name")
		if err != nil {
			return Output{}, err
		}
		args = withModule(args, name)
	}
	out, err := d.launchFit(ctx, args, (*outcome).blamesCompiler)
	if err == nil {
		err = out.pastLimit(ctx, u, d.options)
	}
	if err != nil {
		return Output{}, err
	}
	output := out.output()
	output.Messages = bytes.ReplaceAll(output.Messages, []byte(d.dir+"/"), nil)
	return output, nil
}

// write puts data in RuntimeDir, and returns its path from the program's folder.
func (d driver) write(data []byte, extension string) (string, error) {
	name := RuntimeDir + rand.Text() + extension
	if err := os.WriteFile(filepath.Join(d.dir, name), data, 0o600); err != nil {
		return "", workspaceFailure(err)
	}
	return name, nil
}

func (d driver) compileLibrary(ctx context.Context, u Unit) (Output, error) {
	// The limit is for the user's code.
	d.options.PTXBytes = 0
	key := append(u.recipe(d.options.Level).arguments(), u.Main, cudaDigest())
	// An upgrade of the C library changes this folder.
	if info, err := os.Stat("/usr/include"); err == nil {
		key = append(key, fmt.Sprint(info.ModTime().UnixNano()))
	}
	if u.Main == emptySource {
		return d.precompile(ctx, u, cachePath("cuda-header", d.compiler, key))
	}
	cache := cachePath("cuda", d.compiler, key)
	if code := readWithDigest(cache); code != nil {
		return Output{Code: code}, nil
	}
	output, err := d.compile(ctx, u, nil)
	if err == nil && !output.Failed {
		writeWithDigest(cache, output.Code)
	}
	return output, err
}

var cudaDigest = sync.OnceValue(func() string {
	files := cudaRuntime()
	return fmt.Sprintf("%x", outputKey(digest{}, files.Names(), files))
})

func (d driver) link(ctx context.Context, u Unit, objects [][]byte) (Output, error) {
	var args []string
	for _, object := range objects {
		name, err := d.write(object, ".o")
		if err != nil {
			return Output{}, err
		}
		args = append(args, name)
	}
	executable, messages, err := d.build(ctx, u.Main, RuntimeDir+"executable", append(args, linkFlags...))
	if d.options.PTXBytes > 0 && int64(len(executable)) > d.options.PTXBytes {
		return Output{}, tooMuchPTX(u, d.options)
	}
	return Output{Code: executable, Messages: []byte(strings.ReplaceAll(messages, d.dir+"/", "")), Failed: executable == nil}, err
}

// launchFit launches the first candidate. Only if the outcome suggests that it is unfit does it
// ask Find, which checks versions, and launch the compiler that Find gives.
func (d driver) launchFit(ctx context.Context, args []string, seemsUnfit func(*outcome) bool) (*outcome, error) {
	out := d.launch(ctx, d.compiler, args)
	if ctx.Err() != nil || !seemsUnfit(out) {
		return out, nil
	}
	found, err := Find(ctx)
	switch {
	case err != nil && ctx.Err() == nil:
		return nil, err
	case err == nil && found.Path != d.compiler:
		out = d.launch(ctx, found.Path, args)
	}
	return out, nil
}

func (d driver) launch(ctx context.Context, compiler string, args []string) *outcome {
	env, group := environment(), d.group
	if group != 0 {
		env = append(env, "TMPDIR="+RuntimeDir)
	} else {
		keeper, err := startJanitor(d.root)
		if err != nil {
			return &outcome{err: err}
		}
		defer keeper.dismiss()
		group = keeper.cmd.Process.Pid
	}
	command := func(ctx context.Context) *exec.Cmd {
		cmd := exec.CommandContext(ctx, compiler, args...)
		cmd.Dir, cmd.Env, cmd.WaitDelay = d.dir, env, pipeDelay
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
		return cmd
	}
	return launch(ctx, d.options, command, d.start)
}

func (d driver) start(cmd *exec.Cmd) (wait func() error, err error) {
	err = cmd.Start()
	if err == nil && d.options.MemoryBytes > 0 {
		capMemory(cmd.Process.Pid, d.options.MemoryBytes)
	}
	return cmd.Wait, err
}
