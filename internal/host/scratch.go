package host

import (
	"meshplayground/internal/device"
	"meshplayground/internal/event"
)

// ReadScratch copies bytes of the scratch memory into dst, for the script's line at. The program must be idle or halted.
func (p *Program) ReadScratch(off uint32, dst []byte, at event.Place) error {
	return p.copyScratch(off, device.Copy{From: p.scratch() + uint64(off), Host: dst, Place: at})
}

// WriteScratch copies src into the scratch memory, likewise.
func (p *Program) WriteScratch(off uint32, src []byte, at event.Place) error {
	return p.copyScratch(off, device.Copy{To: p.scratch() + uint64(off), Host: src, Place: at})
}

func (p *Program) scratch() uint64 { return p.host.backend.Scratch(p.system, p.spec.Slot) }

func (p *Program) copyScratch(off uint32, c device.Copy) error {
	if err := p.begin(); err != nil {
		return err
	}
	c.Context, c.Bytes = p.system, int64(len(c.Host))
	switch {
	case int64(off)+c.Bytes > int64(p.spec.ScratchBytes):
		return misusef("%d bytes at offset %d do not fit in the %d of the scratch memory of %s", c.Bytes, off, p.spec.ScratchBytes, p).
			WithHint("offsets count bytes; to enlarge the scratch memory, set scratch_bytes in program.toml")
	case p.driven():
		return misusef("cannot use the scratch memory of %s while its policy is started", p).
			WithHint("a task could be using it too; first call stop or halt")
	case p.running() && p.slot.Ring.InFlight() > 0:
		return misusef("cannot use the scratch memory of %s while it has tickets in flight", p).
			WithHint("a task could be using it too; first wait for its tickets, or halt it")
	case c.Bytes == 0:
		return nil
	}
	return p.host.fail(p.host.backend.Copy(c))
}
