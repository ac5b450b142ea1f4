package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"golang.org/x/term"

	"meshplayground/cmd/playground/internal/remote"
	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/report"
	"meshplayground/internal/run"
	"meshplayground/internal/wire"
)

// onServer is run.Run on the server. Of the limits, only a shorter --timeout reaches it.
func (p *player) onServer(ctx context.Context, request run.Request, sink event.Sink) event.Status {
	if request.On == run.Native {
		return run.Refuse(event.Errorf(event.Usage, event.Place{}, "a server runs programs only on %s and %s", run.Wasm, run.GPU), request.Seed, sink)
	}
	files, err := mesh.Admit(request.Files, p.Limits.Sources())
	if err != nil {
		return run.Refuse(err, request.Seed, sink)
	}
	plain := request.AsPlain()
	asked := wire.Run{
		Name: request.Name, Files: wire.FilesOf(files), Seed: request.Seed, Args: request.Args, Settings: request.Settings, Profile: request.Profiles(),
		TimeoutMS: uint32(min(max(p.Limits.Timeout.Milliseconds(), 1), math.MaxUint32)),
		Listings:  request.Listings, SASS: request.SASS,
		State: &plain.State, Pictures: &plain.Pictures,
	}
	if asked.Stdin, err = p.stdinFor(files, request); err != nil {
		return run.Refuse(err, request.Seed, sink)
	}
	for _, name := range p.unsentData(files, request) {
		report.Remark(p.screen, fmt.Sprintf("the server does not get %s, so the program cannot read it there\n"+
			"give the path of a folder that holds the sources and at most 1 MiB of data, or leave --server out", name))
	}
	if request.On == run.GPU {
		asked.On, asked.Key = request.On, secret(keyVariable)
	}
	if check := request.AsCheck(); check != nil {
		asked.Check = &wire.Check{First: uint32(check.First), Schedules: uint32(min(check.Schedules, math.MaxUint32)), Kernel: check.Kernel, Accepting: check.Accepting}
	}
	status, err := remote.Run(ctx, p.Server, asked, func(place int) {
		if p.screen.Columns != nil {
			report.Remark(p.screen, fmt.Sprintf("waiting, at place %d in the server's queue", place))
		}
	}, sink)
	if err != nil {
		return run.CutShort(ctx, err, request.Seed, sink)
	}
	return status
}

var readsStdin = regexp.MustCompile(`\b(scanf(_s)?|w?cin|stdin|getchar|STDIN_FILENO|read\s*\(\s*0)\b`)

// stdinFor reads all of a file or a pipe, to send with a program that may read it. A server cannot ask for it as the program goes.
func (p *player) stdinFor(files mesh.Files, request run.Request) ([]byte, error) {
	info, err := os.Stdin.Stat()
	isTerminal := term.IsTerminal(int(os.Stdin.Fd()))
	if p.stdin != nil || err != nil || info.Mode()&os.ModeCharDevice != 0 && !isTerminal {
		return p.stdin, nil
	}
	_, program, _ := mesh.Load(files, request.Name, request.Settings, p.Limits.Sources())
	mayRead := func(name string) bool { return mesh.IsSource(name) && readsStdin.Match(program.Files[name]) }
	if program == nil || program.Main == "" || program.Script != "" || program.Stdin != "" || !slices.ContainsFunc(program.Files.Names(), mayRead) {
		return nil, nil
	}
	if isTerminal {
		return nil, event.Errorf(event.Usage, event.Place{}, "the program may read its standard input, and a server cannot read this terminal").
			WithHint("give the input with < FILE or a pipe, or none with < /dev/null")
	}
	data, err := io.ReadAll(io.LimitReader(os.Stdin, p.Limits.SourceBytes+1))
	switch {
	case err != nil:
		return nil, event.Machinef("cannot read the standard input: %v", err)
	case int64(len(data)) > p.Limits.SourceBytes:
		return nil, event.Errorf(event.Limit, event.Place{}, "the standard input is too long to send to a server").WithHint("give less, or raise --max-source-bytes, there too")
	}
	p.stdin = data
	return data, nil
}

var (
	readsFile = regexp.MustCompile(`\b(i?fstream|O_RDONLY|O_RDWR)\b|"r[bt+]*"`)
	fileName  = regexp.MustCompile(`"([\w ./-]+)"`)
)

// unsentData lists the files of this machine that a program names, in its text or its arguments, and that are not among its own.
func (p *player) unsentData(files mesh.Files, request run.Request) (unsent []string) {
	_, program, _ := mesh.Load(files, request.Name, request.Settings, p.Limits.Sources())
	if program == nil || program.Main == "" || request.Dir == "" {
		return nil
	}
	named, reads := slices.Clone(program.Args), false
	for name, text := range program.Files {
		if !mesh.IsSource(name) {
			continue
		}
		reads = reads || readsFile.Match(text)
		for _, match := range fileName.FindAllSubmatch(text, -1) {
			named = append(named, string(match[1]))
		}
	}
	slices.Sort(named)
	for _, name := range slices.Compact(named) {
		location := name
		if !filepath.IsAbs(name) {
			location = filepath.Join(request.Dir, name)
		}
		info, err := os.Stat(location)
		if _, sent := files[path.Clean(name)]; reads && !sent && !mesh.IsSource(name) && err == nil && info.Mode().IsRegular() {
			unsent = append(unsent, name)
		}
	}
	return unsent
}
