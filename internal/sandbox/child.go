package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"time"
)

const (
	// childVariable is set in the environment of a Child. Any value but trustedChild means that it is to confine itself.
	childVariable               = "PLAYGROUND_CHILD"
	confinedChild, trustedChild = "confined", "trusted"
	// lateCollection puts off a child's first garbage collection to 32 MiB, which a short job never reaches.
	lateCollection = "GOGC=800"
	// childCores bounds a confined child's threads, whose stacks count against its memory.
	childCores = 4
	// quotaPeriod is how often AwaitOverQuota measures.
	quotaPeriod = 20 * time.Millisecond
)

// A child's descriptors, after standard input, output and error.
const (
	clockDescriptor = 3 + iota
	controlDescriptor
	filesDescriptor
	// quotaDescriptor is only a trusted child's.
	quotaDescriptor
)

// ChildOptions say how to start a Child.
type ChildOptions struct {
	// Trusted leaves the child this process's environment, folder and rights.
	Trusted bool
	// Driver, if set, are the files of a GPU's driver that are left to a confined child, and DriverEnv is the environment that it needs.
	Driver    *Files
	DriverEnv []string
	// Gate may be nil.
	Gate *Gate
	// Stderr, if set, gets a copy of the child's standard error.
	Stderr io.Writer
}

// Child is this binary running in another process, where FindParent gives the other end of the pipes.
type Child struct {
	// Output has a line of JSON for each Parent.Send.
	Output io.Reader
	// Control leads to Parent.Control. It is a pipe of its own, so that what the child has yet to read there never delays Send.
	Control io.WriteCloser

	cmd    *exec.Cmd
	gate   *Gate
	wait   func() error
	stderr head
	// clock tells the child how long it has been suspended. With quota, a trusted child says how much memory it may have.
	clock, quota *word
	// files is the socket for SendFiles.
	files *os.File

	sending sync.Mutex
	input   io.Writer
}

// StartChild starts a process that is killed when ctx ends. The caller must call Close.
func StartChild(ctx context.Context, o ChildOptions) (*Child, error) {
	childsEnd, control, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = childsEnd.Close() }()
	c := &Child{Control: control, cmd: o.command(ctx), gate: cmp.Or(o.Gate, &Gate{})}
	if err := c.start(o, childsEnd); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (o ChildOptions) command(ctx context.Context) *exec.Cmd {
	args := []string{"playground", "child"}
	if o.Trusted {
		binary, err := ownBinary()
		cmd := exec.CommandContext(ctx, binary)
		cmd.Args, cmd.Env, cmd.Err = args, append(os.Environ(), childVariable+"="+trustedChild, lateCollection), err
		return cmd
	}
	env := []string{childVariable + "=" + confinedChild, lateCollection, fmt.Sprint("GOMAXPROCS=", min(runtime.GOMAXPROCS(0), childCores))}
	return selfCommand(ctx, args, append(env, o.DriverEnv...), o.Driver)
}

func (c *Child) start(o ChildOptions, control *os.File) (err error) {
	if c.clock, err = newWord(); err != nil {
		return err
	}
	c.gate.share(c.clock)
	var files *os.File
	if c.files, files, err = socketPair(); err != nil {
		return err
	}
	defer func() { _ = files.Close() }()
	c.cmd.ExtraFiles = []*os.File{c.clock.File, control, files}
	if o.Trusted {
		if c.quota, err = newWord(); err != nil {
			return err
		}
		c.cmd.ExtraFiles = append(c.cmd.ExtraFiles, c.quota.File)
	}
	c.cmd.Stderr = &c.stderr
	if o.Stderr != nil {
		c.cmd.Stderr = io.MultiWriter(&c.stderr, o.Stderr)
	}
	if c.input, err = c.cmd.StdinPipe(); err != nil {
		return err
	}
	if c.Output, err = c.cmd.StdoutPipe(); err != nil {
		return err
	}
	c.wait, err = c.gate.Start(c.cmd)
	return err
}

// Send gives a value to the child's Parent.Receive, and then attachments as they are, which costs no copy.
// It fails only for a child that has died, which Kill will tell.
func (c *Child) Send(value any, attachments ...[]byte) {
	c.sending.Lock()
	defer c.sending.Unlock()
	_ = json.NewEncoder(c.input).Encode(value)
	for _, data := range attachments {
		_, _ = c.input.Write(data)
	}
}

// AwaitOverQuota returns true once a trusted child has more resident memory than its Parent.Quota, or false when ctx ends.
// The child cannot see to that itself, since a goroutine that copies gigabytes can keep all its others from running.
func (c *Child) AwaitOverQuota(ctx context.Context) bool {
	ticker := time.NewTicker(quotaPeriod)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return false
		case <-ticker.C:
		}
		resident := ResidentBytes(c.cmd.Process.Pid)
		if allowed := c.quota.Load(); allowed > 0 && resident > allowed {
			return true
		}
	}
}

// Exit is how a child has ended.
type Exit struct {
	State *os.ProcessState
	// OutOfMemory says that Go's runtime gave up for lack of memory.
	OutOfMemory bool
	// Complaint is the first line of its standard error.
	Complaint string
}

var outOfMemory = regexp.MustCompile(`out of memory|cannot allocate memory|failed to allocate|stack exceeds|pthread_create failed`)

// Kill ends the child if it is still there, and waits for that.
func (c *Child) Kill() Exit {
	_ = c.cmd.Process.Kill()
	_ = c.Control.Close()
	// The state says all that the error would.
	_ = c.wait()
	complaint, _, _ := strings.Cut(string(c.stderr), "\n")
	return Exit{State: c.cmd.ProcessState, OutOfMemory: outOfMemory.Match(c.stderr), Complaint: complaint}
}

// Close frees what the two processes shared. Call it after Kill, once no other method is running.
func (c *Child) Close() {
	_ = c.Control.Close()
	_ = c.files.Close()
	c.gate.share(nil)
	for _, w := range []*word{c.clock, c.quota} {
		if w != nil {
			w.Close()
		}
	}
}

// head keeps the start of what is written to it, where Go's runtime gives its reason for dying.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	const keep = 2048
	*h = append(*h, p[:min(len(p), keep-len(*h))]...)
	return len(p), nil
}
