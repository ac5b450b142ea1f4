package cuda

import (
	"bytes"
	"iter"

	"meshplayground/internal/device"
)

// A host that may touch an allocation keeps a copy of some of it, which it fetches with Peek and gives back with PageOut when it Yields.

// Watchful reports whether a checker needs to hear of the host's accesses, since they could race with work that it has not waited for.
func (c *Context) Watchful() bool { return c.tools.Checker != nil && !c.Settled() }

// Touched tells a checker of an access at the Site.
func (c *Context) Touched(how device.Access, r device.Range) {
	if c.Watchful() {
		c.tools.Checker.Observe(0, how, r)
	}
}

// PageOut puts back bytes that the host has fetched since the device last worked, and may have changed at the Site.
// If they are flags, each change is an atomic store that releases.
func (c *Context) PageOut(a *Allocation, offset int64, data []byte, flags bool) error {
	address := a.Address + uint64(offset)
	write := device.Copy{To: address, Host: data, Bytes: int64(len(data)), Place: c.Site.Place(), Unchecked: c.Watchful()}
	if !write.Unchecked {
		return c.dev.Copy(write)
	}
	// Only the bytes that have changed can race.
	old := make([]byte, len(data))
	if err := c.Peek(a, offset, old); err != nil {
		return err
	}
	if err := c.dev.Copy(write); err != nil {
		return err
	}
	const word = 4
	gap, words := word-1, flags || a.ElementBytes > 0 && a.ElementBytes%word == 0
	if a.ElementBytes > 0 && !words {
		gap = 0
	}
	for span := range Changes(old, data, gap) {
		start, end := offset+span.Offset, offset+span.End()
		if words {
			start, end = start&^(word-1), min(a.Bytes, (end+word-1)&^(word-1))
		}
		for ; flags && start+word <= end; start += word {
			c.Touched(device.Stored, device.Range{Address: a.Address + uint64(start), Bytes: word})
		}
		if start < end {
			c.Touched(device.Wrote, device.Range{Address: a.Address + uint64(start), Bytes: uint64(end - start)})
		}
	}
	return nil
}

// Changes yields the spans in which two slices of one length differ. Those with at most gap bytes between them are joined.
func Changes(old, now []byte, gap int) iter.Seq[device.Span] {
	const stride = 256
	return func(yield func(device.Span) bool) {
		for i := 0; i < len(now); i++ {
			for i%stride == 0 && i+stride < len(now) && bytes.Equal(old[i:i+stride], now[i:i+stride]) {
				i += stride
			}
			if old[i] == now[i] {
				continue
			}
			start := i
			for next := i + 1; next < len(now) && next <= i+1+gap; next++ {
				if old[next] != now[next] {
					i = next
				}
			}
			if !yield(device.Span{Offset: int64(start), Bytes: int64(i + 1 - start)}) {
				return
			}
		}
	}
}

// Checked reports whether the run has a checker.
func (c *Context) Checked() bool { return c.tools.Checker != nil }
