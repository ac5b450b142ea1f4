package native

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// ProcessName is what the child is called in a list of processes.
const ProcessName = "mesh-native"

// child is the runner's process.
type child struct {
	cmd      *exec.Cmd
	commands io.Writer
	// gone is closed once it has been reaped, and only then may its last words be read.
	gone      chan struct{}
	lastWords lastLine
}

// memoryFile makes a file that has no name on any disk.
func memoryFile(data []byte) (*os.File, error) {
	fd, err := unix.MemfdCreate(ProcessName, unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), ProcessName)
	if _, err := file.Write(data); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// startChild hands over the file descriptors that runner/runner.h lists.
func startChild(shared *os.File, controlBytes int, o options) (*child, error) {
	c := &child{gone: make(chan struct{}), cmd: &exec.Cmd{
		Path:        "/proc/self/fd/4",
		Args:        []string{ProcessName, fmt.Sprint(o.Systems), fmt.Sprint(controlBytes)},
		ExtraFiles:  []*os.File{shared},
		SysProcAttr: &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL},
	}}
	c.cmd.Stderr = &c.lastWords
	executable, err := memoryFile(o.Runner)
	if err != nil {
		return nil, err
	}
	defer func() { _ = executable.Close() }()
	c.cmd.ExtraFiles = append(c.cmd.ExtraFiles, executable)
	if c.commands, err = c.cmd.StdinPipe(); err != nil {
		return nil, err
	}

	started := make(chan error)
	go func() {
		// Pdeathsig is sent when the thread that started the child ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := c.cmd.Start()
		started <- err
		if err == nil {
			_ = c.cmd.Wait() // ProcessState has the outcome.
			close(c.gone)
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return c, nil
}

func (c *child) alive() bool {
	select {
	case <-c.gone:
		return false
	default:
		return true
	}
}

func (c *child) kill() {
	_ = c.cmd.Process.Kill() // It fails only if the child has gone.
	<-c.gone
}

// lastLine keeps the start of the last thing written to it.
type lastLine string

func (l *lastLine) Write(p []byte) (int, error) {
	line, _, _ := bytes.Cut(p[:min(len(p), 256)], []byte("\n"))
	*l = lastLine(line)
	return len(p), nil
}
