package native

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"regexp"
	"slices"

	"golang.org/x/sys/unix"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/internal/host/backend"
)

// This file loads programs into the child, and is a machine's backend.Swapper.

// program is one that has been loaded for a slot.
type program struct {
	backend.Program
	slot  int
	lines func() *lineTable
	// libraries has a copy for each system, so that each has its own globals.
	libraries []library
	// scratch may be another program's too.
	scratch *scratch
}

// library has addresses in the child.
type library struct{ handle, base, entry uint64 }

// send does not wait. If it fails the child has died, which Advance will tell.
func (m *machine) send(c command, data []byte) {
	encoded, _ := binary.Append(nil, binary.NativeEndian, c)
	_, _ = m.child.commands.Write(append(encoded, data...))
}

// ask sends a command that is answered. The answer is valid until the next.
func (m *machine) ask(ctx context.Context, c command, data []byte) (*answerRecord, error) {
	m.asked++
	m.send(c, data)
	for m.control.answer.count.Load() != m.asked {
		if err := m.Advance(ctx, device.Forever); err != nil {
			return nil, err
		}
	}
	return &m.control.answer, nil
}

var loadError = regexp.MustCompile(`^/proc/self/fd/\d+: `)

func (m *machine) load(ctx context.Context, p *program) error {
	p.lines = lazyLineTable(p.Library)
	for range m.options.Systems {
		answer, err := m.ask(ctx, command{Do: doLoad, Bytes: uint64(len(p.Library))}, p.Library)
		if err != nil {
			return err
		}
		if answer.address == 0 {
			why := loadError.ReplaceAllString(unix.ByteSliceToString(answer.text[:]), "")
			return explainLoad(ctx, p.Program, p.slot, event.Errorf(event.Compile, event.Place{File: p.File}, "the native build of %q cannot be loaded: %s", p.Name, why))
		}
		p.libraries = append(p.libraries, library{answer.address, answer.base, answer.entry})
	}
	return m.mapScratch(ctx, p)
}

func (m *machine) unload(p *program) {
	for _, l := range p.libraries {
		m.send(command{Do: doUnload, Address: l.handle}, nil)
	}
	p.libraries = nil
}

func present(programs []*program) []*program {
	return slices.DeleteFunc(slices.Clone(programs), func(p *program) bool { return p == nil })
}

// held lists the programs that are loaded.
func (m *machine) held() []*program { return present(slices.Concat(m.programs, m.previous, m.staged)) }

// release frees a program, and its scratch memory, unless a slot still holds them.
func (m *machine) release(p *program) error {
	held := m.held()
	if p == nil || slices.Contains(held, p) {
		return nil
	}
	m.unload(p)
	if slices.ContainsFunc(held, func(other *program) bool { return other.scratch == p.scratch }) {
		return nil
	}
	return m.freeScratch(p.scratch)
}

func (m *machine) LoadsAlone() bool { return false }

func (m *machine) Stage(ctx context.Context, swaps []backend.Swap) error {
	var fresh []*program
	for _, s := range swaps {
		if s.Program == nil {
			m.staged[s.Slot] = m.previous[s.Slot]
			continue
		}
		running := m.programs[s.Slot]
		p := &program{Program: *s.Program, slot: s.Slot, scratch: running.scratch}
		if s.Afresh || p.ScratchBytes != running.ScratchBytes {
			p.scratch = &scratch{inherits: !s.Afresh}
		}
		m.staged[s.Slot], fresh = p, append(fresh, p)
	}
	var after []backend.Program
	for slot, running := range m.programs {
		after = append(after, cmp.Or(m.staged[slot], running).Program)
	}
	err := checkLimits(after, m.options.Options)
	for i := 0; err == nil && i < len(fresh); i++ {
		err = m.load(ctx, fresh[i])
	}
	if err != nil {
		_ = m.Discard() // The first error says more.
	}
	return err
}

func (m *machine) Discard() (err error) {
	for slot, p := range m.staged {
		m.staged[slot] = nil
		err = errors.Join(err, m.release(p))
	}
	return err
}

func (m *machine) Commit(context.Context, *event.Layout, []device.Span) (err error) {
	for _, p := range present(m.staged) {
		going, dropped := m.programs[p.slot], m.previous[p.slot]
		if p.scratch.inherits {
			for system := range min(len(p.scratch.regions), len(going.scratch.regions)) {
				copy(p.scratch.regions[system].bytes(), going.scratch.regions[system].bytes())
			}
			p.scratch.inherits = false
		}
		m.previous[p.slot] = going
		if p == dropped {
			m.previous[p.slot], dropped = nil, going
		}
		m.staged[p.slot] = nil
		m.install(p)
		err = errors.Join(err, m.release(dropped))
	}
	return err
}

func (m *machine) install(p *program) {
	m.programs[p.slot] = p
	for system := range m.options.Systems {
		m.kernelAt(system, p.slot).adopt(p)
	}
}

// Reset loads the libraries again, which waits for no kernel here.
func (m *machine) Reset(ctx context.Context, slot int) error {
	p := m.programs[slot]
	m.unload(p)
	if err := m.load(ctx, p); err != nil {
		return err
	}
	m.install(p)
	return m.zeroScratch(p.scratch)
}
