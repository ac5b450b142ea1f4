package run

import (
	"slices"

	"meshplayground/internal/event"
	"meshplayground/internal/run/internal/limit"
	"meshplayground/internal/wire"
)

// Precompiled gathers the modules of an Upgrade control for a run that cannot compile: a confined one, or one on a worker.
type Precompiled struct {
	control event.Control
	// bytes counts the modules', which may be most.
	bytes, most int64
	findings    []event.Finding
	failed      bool
	showsPTX    bool
}

// Precompile returns the request that compiles a control's files as the run's own were, and what is to take its events.
func Precompile(running Request, control event.Control) (Request, *Precompiled) {
	control.Modules = map[string][]byte{}
	return Request{
		Files: wire.Files(control.Files).Mesh(), Name: running.Name, Limits: running.Limits, Settings: running.Settings, Level: running.Level,
		PTX: true, Mode: BuildOnly{Upgrade: true},
	}, &Precompiled{control: control, most: running.Limits.PTXBytes, showsPTX: running.PTX}
}

// Add is an event.Sink.
func (p *Precompiled) Add(e event.Event) {
	switch {
	case e.Build != nil:
		p.bytes += int64(len(e.Build.PTX))
		if p.bytes <= p.most {
			p.control.Modules[e.Build.Program] = []byte(e.Build.PTX)
		}
	case e.Finding != nil:
		p.findings = append(p.findings, *e.Finding)
	case e.End != nil:
		p.failed = e.End.Status != event.Passed
	}
}

// Result gives the control for the run or, if the files have not compiled, the reply in its place.
func (p *Precompiled) Result() (event.Control, *event.Reply) {
	reply := &event.Reply{ID: p.control.ID, Findings: p.findings}
	switch {
	case p.failed:
		reply.Error = errDoesNotCompile.Error()
	case p.bytes > p.most:
		reply.Error = "the PTX of all programs together is larger than the limit of " + limit.Size(p.most)
		reply.Note = "look for a huge initialised array or unrolled loop, or raise --max-ptx-bytes"
	default:
		return p.control, nil
	}
	return event.Control{}, reply
}

// Complete adds the compiler's warnings and PTX to a reply of the run, if that answers the control, and reports whether it does.
func (p *Precompiled) Complete(reply *event.Reply) bool {
	if reply.ID != p.control.ID {
		return false
	}
	reply.Findings = slices.Concat(p.findings, reply.Findings)
	if p.showsPTX && reply.Error == "" && !reply.Full {
		reply.PTX = map[string]string{}
		for program, ptx := range p.control.Modules {
			reply.PTX[program] = string(ptx)
		}
	}
	return true
}
