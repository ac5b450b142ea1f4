package run

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"runtime/debug"
	"sync"

	"meshplayground/internal/clang"
	"meshplayground/internal/cuda/process"
	"meshplayground/internal/device/gpu"
	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/run/internal/limit"
	"meshplayground/internal/run/internal/memory"
	"meshplayground/internal/sandbox"
)

// ServeChild does the work of a child that Run has started, and exits. In any other process it returns
// at once. A binary whose runs are not all InProcess calls this first, in main or TestMain.
func ServeChild() {
	if parent := sandbox.FindParent(); parent != nil {
		c := &child{parent: parent, batcher: batcher{parent: parent}, answers: make(chan answer), stdin: make(chan []byte, 1)}
		c.hostAnswers, c.hostExits = make(chan hostAnswer, 1), make(chan process.Exit, 1)
		os.Exit(int(c.serve()))
	}
}

// child is the side of a run that does the work. The other side is a supervisor.
type child struct {
	parent *sandbox.Parent
	batcher
	// stop ends the run's context.
	stop        context.CancelCauseFunc
	answers     chan answer
	stdin       chan []byte
	hostAnswers chan hostAnswer
	hostExits   chan process.Exit
	// compiling is held from a request for units to its last answer, since a check has two builds made at once.
	compiling sync.Mutex
}

func (c *child) serve() event.Status {
	var o order
	c.parent.Receive(&o)
	o.receiveFiles(c.parent)
	req := o.Request
	req.On, req.Dir, req.Prebuilt = o.On, o.Dir, o.Prebuilt
	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	c.stop = stop
	s := newStream(req, c.sendEvent)
	env := Env{
		Gate:      c.parent.Gate,
		OnSleep:   func(asleep bool) { c.send(message{Asleep: &asleep}) },
		onOverdue: func(why *event.Finding) { c.send(message{Overdue: why}) },
	}

	// The driver starts before the system calls are restricted, and before anything has looked into the mesh.
	if req.needsGPU() {
		card, err := gpu.Take(o.Card)
		if err != nil {
			return Refuse(err, req.Seed, s.Sink)
		}
		env.gpu, s.Device = card, card.Name
		c.send(message{Card: card.Name})
	}
	if c.parent.Trusted {
		env.guard, env.startHost = c.newGuard(req), process.StartLocal
	} else {
		sandbox.Must("confining the run", confineSelf(req))
		env.launcher, env.startHost, env.hostRefusal = c.launchInParent, c.startInParent, o.HostRefusal
	}
	if o.TakesControls {
		env.Controls = readControls(c.parent.Control)
	}
	if o.HasStdin {
		env.Stdin, env.OnStdinWait = parentsStdin{c}, func() { c.send(message{AwaitsStdin: true}) }
	}
	go c.listen()
	return runHere(ctx, req, env, s)
}

func confineSelf(req Request) error {
	// The system's cap is for what a memory.Watch is too slow for, such as one huge list.
	most := req.Limits.ProcessMemory()
	debug.SetMemoryLimit(most - req.Limits.Memory)
	if req.needsGPU() {
		return sandbox.SelfWithDriver(most)
	}
	return sandbox.Self(most)
}

func (c *child) newGuard(req Request) *memory.Guard {
	die := func(why *event.Finding) {
		c.send(message{OutOfMemory: why})
		os.Exit(int(event.Failed))
	}
	stop := func(why *event.Finding) { c.stop(why) }
	if req.AsCheck().parallel() {
		// The parent starts over, with one schedule at a time.
		stop = die
	}
	return memory.NewGuard(req.Limits, req.AsCheck() != nil, c.parent.Quota, stop, die)
}

func readControls(r io.Reader) <-chan event.Control {
	// With room for a burst, so that the run finds the next control waiting when it has done one.
	controls := make(chan event.Control, 64)
	go func() {
		defer close(controls)
		decoder := json.NewDecoder(r)
		for {
			var control event.Control
			if decoder.Decode(&control) != nil {
				return
			}
			controls <- control
		}
	}()
	return controls
}

// listen reads the parent's answers. It also ends this process when the parent has gone.
func (c *child) listen() {
	for {
		var a answer
		c.parent.Receive(&a)
		switch {
		case a.Interrupt:
			c.stop(limit.Interrupted())
		case a.Stdin != nil:
			c.stdin <- *a.Stdin
		case a.Host != nil:
			c.hostAnswers <- *a.Host
		case a.HostExit != nil:
			c.hostExits <- *a.HostExit
		default:
			c.answers <- a
		}
	}
}

// launchInParent is the clang.Launcher of a confined child, which can start no process.
// The parent has the files and the limits already. If a launch fails, it ends the run itself.
func (c *child) launchInParent(_ context.Context, _ mesh.Files, units []clang.Unit, options clang.Options) ([]clang.Output, error) {
	c.compiling.Lock()
	defer c.compiling.Unlock()
	c.send(message{Units: units, Level: options.Level})
	outputs := make([]clang.Output, len(units))
	for range units {
		a := <-c.answers
		if a.Refusal != nil {
			return nil, a.Refusal
		}
		outputs[a.Unit] = a.Output
	}
	return outputs, nil
}
