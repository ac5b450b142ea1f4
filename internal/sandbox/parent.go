package sandbox

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// Parent is a Child's connection to the process that started it.
type Parent struct {
	// Trusted is that of the ChildOptions. Without it, the child must call Self or SelfWithDriver before it looks into a stranger's input.
	Trusted bool
	// Gate has the same clock as the parent's.
	Gate *Gate
	// Control has what is written to Child.Control.
	Control io.Reader
	// Quota is where a trusted child stores the resident memory past which Child.AwaitOverQuota returns. Zero is no limit.
	Quota *atomic.Int64

	files   *os.File
	input   *bufio.Reader
	sending sync.Mutex
	output  *json.Encoder
}

// FindParent returns nil unless StartChild has started this process. Call it once, before anything is printed.
func FindParent() *Parent {
	kind := os.Getenv(childVariable)
	if kind == "" {
		return nil
	}
	// Undo lateCollection at the first collection.
	runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, 100)

	clock, err := mapWord(os.NewFile(clockDescriptor, "clock"), unix.PROT_READ)
	Must("reading the gate", err)
	p := &Parent{
		Trusted: kind == trustedChild, Gate: &Gate{shared: clock}, Control: os.NewFile(controlDescriptor, "control"),
		files: os.NewFile(filesDescriptor, "files"), input: bufio.NewReader(os.Stdin), output: json.NewEncoder(takeStdout()),
	}
	p.output.SetEscapeHTML(false)
	if p.Trusted {
		quota, err := mapWord(os.NewFile(quotaDescriptor, "quota"), unix.PROT_READ|unix.PROT_WRITE)
		Must("opening the quota", err)
		p.Quota = quota.Int64
		// The processes that the child starts have no use for these.
		for descriptor := clockDescriptor; descriptor <= quotaDescriptor; descriptor++ {
			unix.CloseOnExec(descriptor)
		}
	}
	return p
}

// takeStdout keeps the pipe to the parent for Send, and sends all other output to standard error.
// A GPU's driver, for one, prints there what a kernel gives to vprintf.
func takeStdout() *os.File {
	pipe, err := unix.FcntlInt(os.Stdout.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	Must("taking the output", errors.Join(err, unix.Dup2(unix.Stderr, unix.Stdout)))
	return os.NewFile(uintptr(pipe), "output")
}

// Receive waits for the next value of Child.Send. If the parent has gone, it ends this process.
func (p *Parent) Receive(into any) {
	line, err := p.input.ReadBytes('\n')
	if err == nil {
		err = json.Unmarshal(line, into)
	}
	Must("listening to the parent process", err)
}

// ReceiveBytes is Receive for one of the attachments that follow a value.
func (p *Parent) ReceiveBytes(size int) []byte {
	data := make([]byte, size)
	_, err := io.ReadFull(p.input, data)
	Must("listening to the parent process", err)
	return data
}

// Send writes a line of JSON to Child.Output. If the parent has gone, it ends this process.
func (p *Parent) Send(value any) {
	p.sending.Lock()
	defer p.sending.Unlock()
	Must("writing to the parent process", p.output.Encode(value))
}

// Must ends a child unless err is nil. The parent finds the reason in Exit.Complaint.
func Must(doing string, err error) {
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", doing, err)
		os.Exit(LaunchFailed)
	}
}

// UsersEnvironment is this process's without what StartChild has added, for a person's own program.
func UsersEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, childVariable+"=") || entry == lateCollection })
}
