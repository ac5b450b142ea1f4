package native

import (
	"fmt"

	"golang.org/x/sys/unix"

	"meshplayground/internal/device"
)

func wholePages(bytes int) int {
	page := unix.Getpagesize()
	return (bytes + page - 1) / page * page
}

// Copy finds the child's address in the memory that both share.
func (m *machine) Copy(c device.Copy) error {
	address := max(c.To, c.From)
	for _, k := range m.kernels {
		start := k.record.scratch
		if !(device.Range{Address: start, Bytes: uint64(k.ScratchBytes)}).Holds(address) {
			continue
		}
		// The child puts scratch memory at the end of its pages, so that an overrun faults.
		pages := m.memory[k.scratchAt:][:wholePages(k.ScratchBytes)]
		offset := start%uint64(unix.Getpagesize()) + address - start
		switch {
		case offset+uint64(c.Bytes) > uint64(len(pages)):
			continue
		case c.To != 0:
			copy(pages[offset:], c.Host)
		default:
			copy(c.Host, pages[offset:])
		}
		return nil
	}
	return fmt.Errorf("a copy of %d bytes at %#x is outside the scratch memory", c.Bytes, address)
}
