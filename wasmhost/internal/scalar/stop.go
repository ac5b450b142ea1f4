package scalar

import (
	"strings"

	"meshplayground/internal/lanes"
	"meshplayground/wasmhost/internal/flow"
	"meshplayground/wasmhost/internal/isa"
	"meshplayground/wasmhost/internal/wasm"
)

// site registers a place to stop in this region, and returns the way there.
func (e *emitter) site(s lanes.Site, in *isa.Inst) lanes.Next {
	s.Region = e.region.ID
	if in != nil {
		s.Op, s.Opcode, s.Type, s.Place, s.At = in.Op, in.Text, in.T, in.Place, in.At
	}
	e.sites = append(e.sites, s)
	return lanes.Stop | lanes.Next(len(e.sites)-1)
}

func (e *emitter) passArgs(args ...wasm.Expr) {
	for i := len(args) - 1; i >= 0; i-- {
		e.Store(8, e.lane8.Expr, atArgs+uint32(i)*8*lanes.Width, args[i].Convert(i64, false))
	}
}

// stop hands an instruction to the scheduler, with its operands in the order that lanes.SiteKind gives.
func (e *emitter) stop(in *isa.Inst, resume *flow.Region) {
	s := lanes.Site{Resume: resume.ID}
	args := e.inputs(in)
	switch {
	case in.Op == "clock":
		s.Kind, args = lanes.Timer, nil
	case in.Op == "nanosleep":
		s.Kind = lanes.Sleep
	case in.Op == "activemask":
		s.Kind = lanes.ActiveMask
	case (in.Op == "bar" || in.Op == "barrier") && !in.Has("warp"):
		s.Kind, s.Aligned = lanes.Barrier, in.Op == "bar" || in.Has("aligned")
		s.Mode = in.Which("sync", "arrive", "popc", "and", "or")
		if !in.Has("red") {
			args = append(args, c32(0))
		}
		if len(args) == 2 {
			args = []wasm.Expr{args[0], c32(0), args[1]}
		}
	default:
		s.Kind = lanes.Collective
		s.Mode = in.Which("warp", "up", "down", "bfly", "idx", "all", "any", "uni", "ballot", "add", "min", "max", "and", "or", "xor")
		members := len(args) - 1
		args = append([]wasm.Expr{args[members]}, args[:members]...)
	}
	e.passArgs(args...)
	e.keep(resume)
	e.leave(e.site(s, in))
}

// takeResults finishes an instruction that the scheduler has carried out.
func (e *emitter) takeResults(in *isa.Inst) {
	for i, dst := range in.Dst {
		value := wasm.Load(i64, 8, e.lane8.Expr, atResult)
		if i == 1 {
			value = word(e.lane4.Expr, atFlag)
		} else if in.Op == "clock" && strings.HasSuffix(in.Src[0].Text, "_hi") {
			value = value.Shr(false, c64(32))
		}
		e.write(dst, value.Convert(holder(dst.Type), false))
	}
}
