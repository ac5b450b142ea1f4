// Package report shows a run's events to a person, or gathers them into the object of --json.
//
// It only renders: all that it says is in the events. No text of a user's can move the
// cursor or change a terminal's state.
package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"meshplayground/internal/event"
)

const (
	// refreshPeriod is the longest that a printed line stays buffered.
	refreshPeriod = 100 * time.Millisecond
	// quietStart is how long a run goes before it gets a progress line.
	quietStart = time.Second
	barCells   = 24
	eraseLine  = "\r\x1b[K"
)

// Screen is where a Terminal writes.
type Screen struct {
	Stdout, Stderr io.Writer
	Colour         bool
	// Columns gives the width of Stderr. It is nil where there is to be no progress line.
	Columns func() int
	// RealClock says that the device's time is not simulated, and so not worth showing.
	RealClock bool
	// DiffLines is how much of a comparison's diff of the PTX is shown.
	DiffLines int
	// typing counts the reads of the Keyboard that are under way. It may be nil.
	typing *atomic.Int32
}

// Keyboard returns standard input. While that is being read there is no progress line, which would erase what is typed.
func (s Screen) Keyboard() io.Reader { return keyboard{cmp.Or(s.typing, new(atomic.Int32))} }

type keyboard struct{ typing *atomic.Int32 }

func (k keyboard) Read(into []byte) (int, error) {
	k.typing.Add(1)
	defer k.typing.Add(-1)
	return os.Stdin.Read(into)
}

// StandardScreen describes this process's standard output and error.
func StandardScreen() Screen {
	screen := Screen{Stdout: os.Stdout, Stderr: os.Stderr, typing: new(atomic.Int32)}
	if fd := int(os.Stderr.Fd()); term.IsTerminal(fd) && os.Getenv("TERM") != "dumb" {
		screen.Colour = os.Getenv("NO_COLOR") == ""
		screen.Columns = func() int {
			columns, _, _ := term.GetSize(fd)
			return columns
		}
	}
	return screen
}

// Terminal writes a program's standard output to standard output, and all else to standard error.
type Terminal struct {
	screen  Screen
	palette palette
	started time.Time
	closed  chan struct{}
	ticking sync.WaitGroup

	mutex  sync.Mutex
	stdout *bufio.Writer
	// showing is whether the progress line is on the screen.
	showing bool
	account
}

// account is what a run has said since it last began.
type account struct {
	built    bool
	state    *event.State
	device   string
	expects  int
	passed   int
	errors   int
	warnings int
	accepted int
	kinds    []string
	// unchecked counts the kernels that a check has left out.
	unchecked int
	// schedules is nil unless a check has begun, and replay is the last such command that was shown.
	schedules *event.Progress
	replay    string
}

// NewTerminal starts the clock of the progress line. The caller must call Close.
func NewTerminal(screen Screen) *Terminal {
	t := &Terminal{screen: screen, palette: palette(screen.Colour), started: time.Now(), closed: make(chan struct{})}
	t.stdout = bufio.NewWriterSize(clearing{t}, 64<<10)
	t.ticking.Go(func() {
		ticker := time.NewTicker(refreshPeriod)
		defer ticker.Stop()
		for {
			select {
			case <-t.closed:
				return
			case <-ticker.C:
				t.refresh()
			}
		}
	})
	return t
}

// clearing is standard output, which may share a screen with the progress line.
type clearing struct{ *Terminal }

func (c clearing) Write(p []byte) (int, error) {
	c.clear()
	return c.screen.Stdout.Write(p)
}

// Show is an event.Sink.
func (t *Terminal) Show(e event.Event) {
	t.Follow(e)
	t.mutex.Lock()
	defer t.mutex.Unlock()
	switch {
	case e.Output != nil && e.Output.Stderr:
		t.say(Harmless(e.Output.Text) + "\n")
	case e.Output != nil:
		// The writer keeps its first error for Close.
		_, _ = t.stdout.WriteString(Harmless(e.Output.Text) + "\n")
	case e.Expect != nil:
		t.expects++
		if e.Expect.OK {
			t.passed++
		}
	case e.Finding != nil && e.Finding.Accepted:
		t.accepted++
	case e.Finding != nil:
		t.tally(e.Finding)
		t.say(t.palette.finding(e.Finding) + t.palette.repeats(e.Finding, t.replay))
		t.replay = cmp.Or(e.Finding.Replay, t.replay)
	case e.Profile != nil:
		_, _ = t.stdout.WriteString(profileText(e.Profile, t.screen.DiffLines))
	case e.Plot != nil:
		t.say(sparkline(e.Plot))
	case e.Restart != nil:
		t.account = account{}
	case e.End != nil:
		t.device, t.unchecked = e.End.Device, e.End.UncheckedKernels
	}
}

// Follow is an event.Sink that only keeps the progress line up to date.
func (t *Terminal) Follow(e event.Event) {
	if e.Build == nil && e.State == nil && e.Progress == nil {
		return
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.built = true
	t.state, t.schedules = cmp.Or(e.State, t.state), cmp.Or(e.Progress, t.schedules)
}

// Conclude writes the one-line summary of a run. A mesh that never ran gets none: its findings say it all.
func (t *Terminal) Conclude(status event.Status) {
	if status != event.Passed && status != event.Failed {
		return
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	verdict, parts := t.palette.paint(green, "ok:"), []string{"no errors"}
	if status == event.Failed {
		verdict = t.palette.paint(red, "failed:")
		parts[0] = fmt.Sprintf("%s (%s)", count(t.errors, "error"), strings.Join(t.kinds, ", "))
	}
	if t.warnings > 0 {
		parts = append(parts, count(t.warnings, "warning"))
	}
	if t.accepted > 0 {
		parts = append(parts, count(t.accepted, "accepted finding"))
	}
	if t.unchecked > 0 {
		parts = append(parts, count(t.unchecked, "kernel")+" left unchecked")
	}
	if s := t.schedules; s != nil && s.Done == s.Total {
		parts = append(parts, count(s.Total, "schedule"))
	} else if s != nil {
		parts = append(parts, doneOf(s))
	}
	if t.expects > 0 {
		parts = append(parts, fmt.Sprintf("%d of %s met", t.passed, count(t.expects, "expect")))
	}
	if t.device != "" {
		parts = append(parts, "on "+Harmless(t.device))
	}
	t.say(fmt.Sprintf("%s %s, in %.2fs\n", verdict, strings.Join(parts, ", "), time.Since(t.started).Seconds()))
}

// Close writes what is buffered and takes the progress line away. It fails if any output was lost.
func (t *Terminal) Close() error {
	close(t.closed)
	t.ticking.Wait()
	t.clear()
	return t.stdout.Flush()
}

func (t *Terminal) tally(f *event.Finding) {
	switch f.Severity {
	case event.Error:
		t.errors++
		if kind := Harmless(string(f.Kind)); !slices.Contains(t.kinds, kind) {
			t.kinds = append(t.kinds, kind)
		}
	case event.Warning:
		t.warnings++
	}
}

// say writes to standard error, after the output so far.
func (t *Terminal) say(text string) {
	_ = t.stdout.Flush()
	t.clear()
	_, _ = io.WriteString(t.screen.Stderr, text)
}

func (t *Terminal) clear() {
	if t.showing {
		t.showing = false
		_, _ = io.WriteString(t.screen.Stderr, eraseLine)
	}
}

func (t *Terminal) refresh() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	_ = t.stdout.Flush()
	elapsed := time.Since(t.started)
	if t.screen.Columns == nil || elapsed < quietStart {
		return
	}
	if typing := t.screen.typing; typing != nil && typing.Load() > 0 {
		t.clear()
		return
	}
	line := t.progress(elapsed)
	// A line that wraps cannot be erased. Ctrl-C echoes two more characters.
	if room := t.screen.Columns() - len("^C "); room > 0 && len(line) > room {
		line = line[:room]
	}
	t.showing = true
	_, _ = io.WriteString(t.screen.Stderr, eraseLine+t.palette.paint(faint, line))
}

func (t *Terminal) progress(elapsed time.Duration) string {
	elapsed = elapsed.Truncate(time.Second)
	if !t.built {
		return fmt.Sprintf("compiling for %v", elapsed)
	}
	if s := t.schedules; s != nil {
		filled := int(barCells * float64(s.Done) / float64(max(s.Total, 1)))
		return fmt.Sprintf("checking for %v: [%-*s] %s", elapsed, barCells, strings.Repeat("#", filled), doneOf(s))
	}
	line := fmt.Sprintf("running for %v", elapsed)
	if t.state != nil && len(t.state.Programs) > 0 {
		done := 0
		for _, program := range t.state.Programs {
			done += int(program.Ring.Done)
		}
		line += fmt.Sprintf(": %s done", count(done, "ticket"))
		if !t.screen.RealClock {
			line += fmt.Sprintf(", %v simulated", time.Duration(t.state.TimeNS).Round(time.Millisecond))
		}
	}
	return line + " (Ctrl-C stops it and shows where)"
}

func doneOf(p *event.Progress) string {
	return fmt.Sprintf("%d of %s", p.Done, count(p.Total, "schedule"))
}
