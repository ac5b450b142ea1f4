package clang

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"syscall"

	"meshplayground/internal/sandbox"
)

// RunTool runs another program of a toolchain as a Server runs clang: confined to its inputs and its own libraries, and
// within p.Memory. It may print so many bytes. An error is worded to follow the program's name.
func RunTool(ctx context.Context, gate Gate, p sandbox.Program, printedBytes int64) (stdout, stderr []byte, err error) {
	p.Readable, p.Env = librariesOf(ctx, p.Path)
	out := launch(ctx, Options{PTXBytes: printedBytes}, func(ctx context.Context) *exec.Cmd { return sandbox.Command(ctx, p) }, gate.Start)
	switch {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case out.stdout.overflowed:
		err = fmt.Errorf("printed more than the limit of %s", size(printedBytes))
	case out.killer() == syscall.SIGXFSZ:
		err = fmt.Errorf("wrote more than the limit of %s", size(p.OutputBytes))
	case out.err != nil:
		err = errors.New("failed: " + reason(out.err).Error())
	}
	return out.stdout.data, out.stderr.data, err
}
