// Package accesses records which thread read and wrote which element, for the page to draw.
// It observes the steps of logged kernels, hears of what the checker and the script find wrong, and gives an event.Accesses.
package accesses

import (
	"encoding/binary"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/sim/internal/memory"
	"meshplayground/sim/internal/sched"
	"meshplayground/wasmhost/lanes"
)

// Recorder is a sched.Observer. It must come before one that clears the log.
type Recorder struct {
	sched.Ignorer
	memory *memory.Memory
	// source gives the text of a file, and hostPlace the line that the host is at.
	source    func(file string) string
	hostPlace func() event.Place

	// launches are those that there is room for, oldest first, of so many begun.
	launches []*launch
	begun    int
	// open has the launch that a grid's next block or ticket joins.
	open map[device.GridID]*launch
	// slots has what runs in each of the scheduler's.
	slots map[int]*resident
	// clock counts the host's accesses, of which host has the newest.
	clock int64
	host  []hostAccess
	// doubtful are the marks of findings that the checker may yet withdraw.
	doubtful map[*event.Finding]*mark

	// stored has the words that the step at hand has written.
	stored map[uint64]bool
}

// resident is the block or the ticket in a slot.
type resident struct {
	// launch is nil until a node has its first ticket.
	launch *launch
	block  int64
	phase  int32
	// nextTicket is the number that a node has drawn.
	nextTicket uint32
}

// site is a kind of access at a line.
type site = event.AccessSite

// access is one thread's, to some bytes of an area.
type access struct {
	area          *area
	site          *site
	pointer       uint64
	value         uint64
	phase, thread int32
	hasValue      bool
}

// New returns a recorder of the kernels that log into this memory.
func New(m *memory.Memory, source func(file string) string, hostPlace func() event.Place) *Recorder {
	return &Recorder{
		memory: m, source: source, hostPlace: hostPlace,
		open: map[device.GridID]*launch{}, slots: map[int]*resident{}, doubtful: map[*event.Finding]*mark{}, stored: map[uint64]bool{},
	}
}

// Launching begins a kernel's record. A persistent grid's begins with a ticket.
func (r *Recorder) Launching(g *sched.Grid) {
	if g.Runtime == nil {
		r.nameArguments(r.begin(g))
	}
}

// Awaited forgets a grid that is over.
func (r *Recorder) Awaited(g *sched.Grid) { delete(r.open, g.ID) }

// BlockStarted takes a block into its slot.
func (r *Recorder) BlockStarted(b *sched.Block) {
	r.slots[b.Slot] = &resident{block: b.Index}
	if b.Grid.Runtime == nil {
		r.slots[b.Slot].launch = r.open[b.Grid.ID]
	}
}

// Released begins a block's next phase.
func (r *Recorder) Released(release sched.Release) {
	in := r.slots[release.Block.Slot]
	if release.EndsTask() {
		in.phase = 0
	} else if release.Whole() {
		in.phase++
	}
}

// AfterRegion records a step's accesses.
func (r *Recorder) AfterRegion(step *sched.Step) error {
	w, in := step.Warp, r.slots[step.Warp.Block.Slot]
	sites := w.Code().Regions[step.Region].Accesses
	rows := r.memory.Log[:step.Iterations*len(sites)]
	clear(r.stored)
	for i := range rows {
		a, row := &sites[i%len(sites)], &rows[i]
		if row.Mask == 0 || a.Kind > lanes.Reduction {
			continue
		}
		// The checker must find the row as it was.
		strided := row.Strided
		row.Expand()
		row.Strided = strided
		if w.Block.Grid.Runtime != nil {
			r.followTickets(w.Block, in, a, row)
		}
		if a.Kind != lanes.Load && in.launch != nil {
			r.noteStores(in, a, row)
		}
	}
	for i := 0; i < len(rows) && in.isRecorded(); i++ {
		a, row := &sites[i%len(sites)], &rows[i]
		// A load that is unused is the spare part of one that the compiler has widened.
		if row.Mask == 0 || a.Kind > lanes.Reduction || a.Unused && a.Order == lanes.Weak {
			continue
		}
		for lane := range row.Mask.Lanes() {
			r.record(w, in, lane, a, row)
		}
	}
	return nil
}

func (in *resident) isRecorded() bool { return in.launch != nil && in.launch.takes(in.block) }

// followTickets sees a node draw a ticket's number, and begins the ticket when the node fetches it.
func (r *Recorder) followTickets(b *sched.Block, in *resident, a *lanes.Access, row *lanes.Row) {
	lane, runtime := row.Mask.First(), b.Grid.Runtime
	if a.Kind == lanes.Atomic && row.Pointer[lane] == runtime.TicketCounter {
		in.nextTicket = uint32(row.Old[lane])
	}
	_, fetches := runtime.Ticket(device.Range{Address: row.Pointer[lane], Bytes: uint64(a.Bytes)})
	if !fetches || a.Kind != lanes.Load {
		return
	}
	l := r.open[b.Grid.ID]
	if l == nil || len(l.tickets) == maxTickets {
		l = r.begin(b.Grid)
	}
	in.launch, in.block = l, int64(len(l.tickets))
	l.tickets = append(l.tickets, event.AccessTicket{Ticket: in.nextTicket, Node: b.Index})
	if in.nextTicket == 0 {
		// The program's init is a launch of its own.
		delete(r.open, b.Grid.ID)
	}
}

const wordBytes = 4

func (r *Recorder) noteStores(in *resident, a *lanes.Access, row *lanes.Row) {
	for lane := range row.Mask.Lanes() {
		pointer := row.Pointer[lane]
		if !lanes.IsShared(pointer) && !lanes.IsLocal(pointer) {
			in.launch.written.add(pointer, a.Bytes)
		}
		if in.isRecorded() {
			r.stored[pointer/wordBytes], r.stored[(pointer+uint64(a.Bytes)-1)/wordBytes] = true, true
		}
	}
}

func (r *Recorder) record(w *sched.Warp, in *resident, lane int, a *lanes.Access, row *lanes.Row) {
	l, pointer := in.launch, row.Pointer[lane]
	made := access{area: r.areaOf(l, pointer, a.Within), pointer: pointer, phase: in.phase, thread: int32(w.Index*lanes.Width + lane)}
	if made.area == nil {
		return
	}
	made.site = l.siteOf(a)
	// The log has no loaded value, but memory still holds it unless this step has written there, or the checker gives an older one.
	overwritten := r.stored[pointer/wordBytes] || r.stored[(pointer+uint64(a.Bytes)-1)/wordBytes]
	if a.Kind != lanes.Load {
		made.value, made.hasValue = row.Value[lane], true
	} else if !overwritten && !a.Strong() && !a.Flag {
		made.value, made.hasValue = r.valueAt(w.Block, pointer, a.Bytes), true
	}
	l.add(in.block, made)
}

func (r *Recorder) valueAt(b *sched.Block, pointer uint64, bytes uint32) uint64 {
	var value [8]byte
	if lanes.IsShared(pointer) {
		copy(value[:], r.memory.Bytes(b.Shared)[uint32(pointer):][:bytes])
	} else {
		copy(value[:], r.memory.Resolve(b.Grid.Context, device.Range{Address: pointer, Bytes: uint64(bytes)}))
	}
	return binary.LittleEndian.Uint64(value[:])
}

// Asynchronous records a cp.async where it starts, as a read and a write of each word.
func (r *Recorder) Asynchronous(step *sched.AsyncStep) error {
	w, in := step.Warp, r.slots[step.Warp.Block.Slot]
	if step.Op != lanes.StartCopy || !in.isRecorded() {
		return nil
	}
	l := in.launch
	for lane := range step.Mask.Lanes() {
		c := &step.Copies[lane]
		add := func(kind lanes.AccessKind, pointer, value uint64) {
			at := l.siteOf(&lanes.Access{Kind: kind, Bytes: wordBytes, Place: step.Site.Place})
			if area := r.areaOf(l, pointer, nil); area != nil {
				l.add(in.block, access{area, at, pointer, value, in.phase, int32(w.Index*lanes.Width + lane), true})
			}
		}
		for offset := uint64(0); offset < uint64(c.Bytes); offset += wordBytes {
			var value uint64
			if offset < uint64(c.SourceBytes) {
				value = r.valueAt(w.Block, c.From+offset, min(wordBytes, uint32(c.SourceBytes)-uint32(offset)))
				add(lanes.Load, c.From+offset, value)
			}
			add(lanes.Store, c.Target()+offset, value)
		}
	}
	return nil
}
