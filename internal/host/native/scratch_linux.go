package native

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sys/unix"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
)

// scratch is a program's scratch memory. It has a region for each system, or none without any bytes.
type scratch struct {
	regions []region
	// inherits says that it is yet to get the bytes of the memory that it replaces.
	inherits bool
}

// region is some pages of the shared file.
type region struct {
	offset int
	pages  []byte
	// Range is where the child has the scratch memory, which is at the end of the pages so that an overrun faults.
	device.Range
}

func (r region) bytes() []byte { return r.pages[r.Address%uint64(unix.Getpagesize()):][:r.Bytes] }

func (s *scratch) address(system int) uint64 {
	if len(s.regions) == 0 {
		return 0
	}
	return s.regions[system].Address
}

func wholePages(bytes int) int {
	page := unix.Getpagesize()
	return (bytes + page - 1) / page * page
}

// share adds zeroed pages to the shared file, and maps them in this process.
func (m *machine) share(bytes int) (offset int, pages []byte, err error) {
	offset, bytes = m.sharedBytes, wholePages(bytes)
	if err := m.shared.Truncate(int64(offset + bytes)); err != nil {
		return 0, nil, err
	}
	m.sharedBytes += bytes
	pages, err = unix.Mmap(int(m.shared.Fd()), int64(offset), bytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	return offset, pages, err
}

// mapScratch gives a program its scratch memory, unless it has that.
func (m *machine) mapScratch(ctx context.Context, p *program) error {
	noRoom := event.Errorf(event.Limit, event.Place{File: p.File}, "this machine has no room for the %d bytes of scratch memory of %q", p.ScratchBytes, p.Name).
		WithHint("lower scratch_bytes in program.toml")
	for p.ScratchBytes > 0 && len(p.scratch.regions) < m.options.Systems {
		offset, pages, err := m.share(p.ScratchBytes)
		if err != nil {
			return noRoom
		}
		answer, err := m.ask(ctx, command{Do: doMap, Address: uint64(offset), Bytes: uint64(p.ScratchBytes)}, nil)
		if err == nil && answer.address == 0 {
			err = noRoom
		}
		if err != nil {
			_ = unix.Munmap(pages) // The first error says more.
			return err
		}
		p.scratch.regions = append(p.scratch.regions, region{offset, pages, device.Range{Address: answer.address, Bytes: uint64(p.ScratchBytes)}})
	}
	return nil
}

// zeroScratch gives the pages back to the system, after which they read as zeros.
func (m *machine) zeroScratch(s *scratch) (err error) {
	for _, r := range s.regions {
		err = errors.Join(err, unix.Fallocate(int(m.shared.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, int64(r.offset), int64(len(r.pages))))
	}
	return err
}

func (m *machine) freeScratch(s *scratch) error {
	for _, r := range s.regions {
		m.send(command{Do: doUnmap, Address: r.Address, Bytes: r.Bytes}, nil)
	}
	return errors.Join(m.zeroScratch(s), s.unmap())
}

// unmap ends this process's use of it.
func (s *scratch) unmap() (err error) {
	for _, r := range s.regions {
		err = errors.Join(err, unix.Munmap(r.pages))
	}
	s.regions = nil
	return err
}

// Copy finds the child's address in the memory that both share.
func (m *machine) Copy(c device.Copy) error {
	address := max(c.To, c.From)
	for _, p := range m.programs {
		for _, r := range p.scratch.regions {
			if !r.Holds(address) || address+uint64(c.Bytes) > r.End() {
				continue
			}
			bytes := r.bytes()[address-r.Address:][:c.Bytes]
			if c.To != 0 {
				copy(bytes, c.Host)
			} else {
				copy(c.Host, bytes)
			}
			return nil
		}
	}
	return fmt.Errorf("a copy of %d bytes at %#x is outside the scratch memory", c.Bytes, address)
}
