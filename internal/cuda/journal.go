package cuda

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/docker/go-units"

	"meshplayground/internal/event"
)

// Journal lists a host's launches and copies, and the order that it has put them in, for whoever judges that host.
type Journal struct {
	// Entries are in the order in which they were queued.
	Entries []*Entry
	// host is what the host has waited for.
	host       past
	waits, ops int
	keptBytes  int64
}

// Entry is one operation. Its times are not set.
type Entry struct {
	Operation
	// Waits counts the times that the host had waited for the device before it queued this.
	Waits int
	// Before and After have, for each argument of a launch that is a pointer, the rest of its allocation when the kernel began and ended.
	Before, After [][]byte

	number int
	past   past
}

// past has, for each stream, the number of its newest operation that is sure to have ended.
type past map[int]int

func (p past) join(other past) {
	for stream, number := range other {
		p[stream] = max(p[stream], number)
	}
}

// Follows reports whether a GPU must end the other before it begins this one.
func (e *Entry) Follows(other *Entry) bool {
	return e != other && e.past[other.Stream] >= other.number
}

// A journal is for small tests, and keeps no more than this.
const maxJournalOps, maxJournalBytes = 1024, 64 * units.MiB

func journalFull(at event.Place) error {
	return event.Errorf(event.Limit, at, "a script can follow %d launches, copies and events of a main, and %d MiB of what kernels are given", maxJournalOps, maxJournalBytes/units.MiB).
		WithHint("launch and copy less often, or use smaller arrays")
}

// queued does nothing on a nil Journal, like the other two.
func (j *Journal) queued(o *op) error {
	if j == nil {
		return nil
	}
	j.ops++
	if j.ops > maxJournalOps {
		return journalFull(o.Place)
	}
	o.entry = &Entry{Operation: o.Operation, Waits: j.waits, number: j.ops, past: past{}}
	maps.Copy(o.entry.past, j.host)
	for _, earlier := range o.after {
		o.entry.past.join(earlier.entry.past)
	}
	o.entry.past[o.Stream] = j.ops
	if o.Kind != notAnOperation {
		j.Entries = append(j.Entries, o.entry)
	}
	return nil
}

func (j *Journal) waited(ops []*op) {
	if j == nil {
		return
	}
	if j.host == nil {
		j.host = past{}
	}
	j.waits++
	for _, o := range ops {
		j.host.join(o.entry.past)
	}
}

// keepArguments is called when a kernel begins, and again when it ends.
func (j *Journal) keepArguments(c *Context, o *op) error {
	if j == nil || o.grid == nil {
		return nil
	}
	kept := make([][]byte, len(o.grid.Args))
	if o.entry.Before == nil {
		o.entry.Before = kept
	} else {
		o.entry.After = kept
	}
	for i, arg := range o.grid.Args {
		if len(arg) != 8 {
			continue
		}
		address := binary.LittleEndian.Uint64(arg)
		a := c.Find(address)
		if a == nil || a.gone || !a.Range().Holds(address) {
			continue
		}
		offset := int64(address - a.Address)
		j.keptBytes += a.Bytes - offset
		if j.keptBytes > maxJournalBytes {
			return journalFull(o.Place)
		}
		kept[i] = make([]byte, a.Bytes-offset)
		if err := c.Peek(a, offset, kept[i]); err != nil {
			return err
		}
	}
	return nil
}

// Leaks returns what the host has allocated and not freed.
func (c *Context) Leaks() []*Allocation {
	return slices.DeleteFunc(c.Allocations(), func(a *Allocation) bool { return a.Kind == Variable || a.Kind == Registered })
}
