package host

import (
	"meshplayground/internal/event"
	"meshplayground/internal/mesh/abi"
)

// The calls of this file say where a value came from that the script has just been given.
// Each returns nil unless the run is recorded, for the debugger or for a picture of its accesses.

// keptOrigins is for how many of a program's newest tickets the origin of the result is known.
const keptOrigins = 4096

// ViewOrigin is for bytes of the view.
func (p *Program) ViewOrigin(off uint32) *event.Origin { return p.origin(p.spec.ViewOffset + off) }

// ScratchOrigin is for bytes of the scratch memory.
func (p *Program) ScratchOrigin(off uint32) *event.Origin {
	origin := p.origin(off)
	if origin != nil {
		origin.Base = p.scratch()
	}
	return origin
}

// CounterOrigin is for a counter.
func (p *Program) CounterOrigin(i int) *event.Origin {
	return p.origin(abi.Control(p.spec.Slot) + abi.CtlCounters + 4*uint32(i))
}

// ResultOrigin is for a ticket's result.
func (p *Program) ResultOrigin(ticket uint32) *event.Origin { return p.resultOrigins[ticket] }

func (p *Program) origin(offset uint32) *event.Origin {
	steps, traced := p.host.tools.Steps()
	if !traced {
		return nil
	}
	return &event.Origin{Context: p.system, Base: p.host.backend.Mailbox(p.system).Address, Offset: offset, Step: steps}
}

// noteResult is called as a result is collected, since its cell may be used again before the script asks.
func (p *Program) noteResult(ticket uint32, cell int) {
	origin := p.origin(abi.Control(p.spec.Slot) + abi.CtlResults + uint32(cell)*abi.ResultBytes + abi.ResultValue)
	if origin == nil {
		return
	}
	if p.resultOrigins == nil {
		p.resultOrigins = map[uint32]*event.Origin{}
	}
	origin.Returned = true
	p.resultOrigins[ticket] = origin
	delete(p.resultOrigins, ticket-keptOrigins)
}
