// Playground runs GPU programs, written in CUDA or as meshes in C, on a simulator or a GPU: from a terminal or in a browser.
// docs/cli.md describes its commands.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"

	"meshplayground/cmd/playground/internal/doctor"
	"meshplayground/cmd/playground/internal/sdk"
	"meshplayground/cmd/playground/internal/starter"
	"meshplayground/internal/event"
	"meshplayground/internal/report"
	"meshplayground/internal/run"
)

type commandLine struct {
	Serve   serveCommand   `cmd:"" default:"withargs" help:"Serve the web playground (the default)."`
	Run     runCommand     `cmd:"" help:"Run a CUDA program or a mesh."`
	Check   checkCommand   `cmd:"" help:"Look for races and other bugs that a GPU hides, under many schedules."`
	Profile profileCommand `cmd:"" help:"Count what each line of a kernel costs."`
	Learn   learnCommand   `cmd:"" help:"Take the course in a terminal, or grade a class."`
	New     newCommand     `cmd:"" help:"Start a mesh or a CUDA program in a new folder."`
	Build   buildCommand   `cmd:"" help:"Compile to PTX, in a folder that runs without clang unless the program has a main."`
	Worker  workerCommand  `cmd:"" help:"Lend this machine's GPUs, or its cores, to a server."`
	SDK     sdkCommand     `cmd:"" name:"sdk" help:"Write the kit for testing programs in C, with gdb and sanitizers."`
	Doctor  doctorCommand  `cmd:"" help:"Say what is installed, what is missing and how to install it."`

	Completion completionCommand `cmd:"" help:"Print what a shell needs to complete playground's commands and flags."`
	Job        jobCommand        `cmd:"" hidden:"" help:"Save or run what a server sends its worker."`
	Help       helpCommand       `cmd:"" help:"Explain a command."`
	Version    kong.VersionFlag  `help:"Print the version."`
}

type command interface {
	execute(ctx context.Context) event.Status
}

func main() {
	run.ServeChild()
	collectLate()
	os.Exit(int(dispatch(os.Args[1:])))
}

// collectLate puts off the first garbage collection to 32 MiB, which a small run never reaches.
func collectLate() {
	if os.Getenv("GOGC") == "" {
		runtime.AddCleanup(new(*int), func(usual int) { debug.SetGCPercent(usual) }, debug.SetGCPercent(800))
	}
}

// newCommandLine holds each command's default limits.
func newCommandLine() *commandLine {
	return &commandLine{
		Serve:   newServeCommand(),
		Run:     runCommand{meshFlags: meshFlags{Limits: run.CommandLimits}},
		Check:   checkCommand{meshFlags: meshFlags{Limits: run.CommandLimits}},
		Profile: profileCommand{meshFlags: meshFlags{Limits: run.CommandLimits}},
		Build:   buildCommand{Limits: run.CommandLimits.BuildLimits},
	}
}

func dispatch(args []string) event.Status {
	parser := newParser(newCommandLine(), onlyNamedCommand(args)...)
	kongplete.Complete(parser)
	chosen, problem := parseCommand(parser, args)
	if problem != nil {
		asJSON := slices.Contains(args, "--json") || slices.Contains(args, "--json=true")
		return present(report.StandardScreen(), asJSON, func(sink event.Sink) event.Status {
			return run.Refuse(problem, 0, sink)
		})
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second Ctrl-C ends the process at once.
	context.AfterFunc(ctx, stop)
	return chosen.execute(ctx)
}

func parseCommand(parser *kong.Kong, args []string) (command, *event.Finding) {
	parsed, err := parser.Parse(args)
	if flags, advice := adviseOnNVCC(args); flags != nil && err != nil && strings.HasPrefix(err.Error(), "unknown flag") {
		return nil, event.Errorf(event.Usage, event.Place{}, "the playground does not take nvcc's %s", strings.Join(flags, ", ")).WithHint("%s", strings.Join(advice, "; "))
	}
	if err != nil {
		return nil, usageError(err)
	}
	chosen := parsed.Selected().Target.Addr().Interface().(command)
	if flags, ok := chosen.(interface{ checkWords([]string) *event.Finding }); ok {
		return chosen, flags.checkWords(args)
	}
	return chosen, nil
}

func usageError(err error) *event.Finding {
	finding := event.Errorf(event.Usage, event.Place{}, "%v", err)
	if parse, ok := errors.AsType[*kong.ParseError](err); ok && parse.Context != nil {
		if node := parse.Context.Selected(); node != nil && slices.Contains(parse.Context.Args, node.Name) {
			return finding.WithHint("see playground %s --help", node.Name)
		}
	}
	return finding.WithHint("a program is run with playground run PATH; see playground --help")
}

// present shows the stream that play gives, as text or as JSON. A stream that is cut short gets no verdict.
func present(screen report.Screen, asJSON bool, play func(event.Sink) event.Status) event.Status {
	terminal, summary, ended := report.NewTerminal(screen), report.NewSummary(), false
	status := play(func(e event.Event) {
		ended = e.End != nil
		if asJSON {
			terminal.Follow(e)
			summary.Add(e)
		} else {
			terminal.Show(e)
		}
	})
	if ended && !asJSON {
		terminal.Conclude(status)
	}
	err := terminal.Close()
	if ended && asJSON {
		err = errors.Join(err, summary.Write(screen.Stdout))
	}
	return checkWritten(screen, status, err)
}

func checkWritten(screen report.Screen, status event.Status, err error) event.Status {
	if err == nil {
		return status
	}
	return refuse(screen, event.Machinef("the output is incomplete: %v", err))
}

func refuse(screen report.Screen, err error) event.Status {
	terminal := report.NewTerminal(screen)
	defer func() { _ = terminal.Close() }()
	return run.Refuse(err, 0, terminal.Show)
}

type newCommand struct {
	Dir  string `arg:"" help:"The folder to make. It gives the program its name."`
	CUDA bool   `name:"cuda" help:"Start a CUDA program, and not a mesh."`
}

func (c *newCommand) execute(context.Context) event.Status {
	screen := report.StandardScreen()
	write := starter.Write
	if c.CUDA {
		write = starter.WriteCUDA
	}
	paths, err := write(c.Dir)
	if err != nil {
		return refuse(screen, err)
	}
	report.Wrote(screen, paths)
	report.Suggest(screen, "playground", "run", "--watch", c.Dir)
	return event.Passed
}

type buildCommand struct {
	Path   string `arg:"" help:"A CUDA program or a mesh: a folder, a .txtar, or a lone .cu, .c or .ptx file."`
	Output string `short:"o" required:"" placeholder:"DIR" help:"Folder to write."`
	compilerFlags
	Limits run.BuildLimits `embed:"" group:"Limits"`
}

func (c *buildCommand) execute(ctx context.Context) event.Status {
	return present(report.StandardScreen(), false, func(sink event.Sink) event.Status {
		return run.Build(ctx, c.Path, c.Output, c.settings(nil), c.Limits, func(e event.Event) { sink(withPaths(e)) })
	})
}

type sdkCommand struct {
	Dir string `arg:"" help:"The folder to write, or a kit to bring up to date."`
}

func (c *sdkCommand) execute(context.Context) event.Status {
	screen := report.StandardScreen()
	wrote, kept, err := sdk.Write(c.Dir)
	if err != nil {
		return refuse(screen, err)
	}
	report.Wrote(screen, wrote)
	if len(kept) > 0 {
		report.Remark(screen, "kept "+strings.Join(kept, ", "))
	}
	report.Suggest(screen, "make", "-C", c.Dir, "test")
	return event.Passed
}

type doctorCommand struct{}

func (*doctorCommand) execute(ctx context.Context) event.Status {
	return doctor.Examine(ctx, os.Stdout)
}
