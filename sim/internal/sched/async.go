package sched

import (
	"bytes"
	"fmt"
	"slices"
	"unsafe"

	"meshplayground/internal/device"
	"meshplayground/ptx/ptxtree"
	"meshplayground/wasmhost/lanes"
)

// An asynchronous copy is made as late as PTX allows: at the wait that covers it. So a missing wait leaves the old bytes.

// AsyncStep is what some lanes have done at a site of the kind Asynchronous, for observers.
type AsyncStep struct {
	Position
	Op lanes.AsyncOp
	// Copies are those that the lanes start.
	Copies [lanes.Width]Copy
	// Barrier is the generic address of the one mbarrier that all of them use. Passed says that they find its phase complete.
	Barrier uint64
	Passed  bool
}

// Copy is a lane's cp.async. It fills Bytes at an offset in shared memory with SourceBytes from global memory, and then zeros.
type Copy struct {
	From               uint64
	To                 uint32
	Bytes, SourceBytes uint8
	// group counts the lane's commits before it.
	group uint32
}

// Target is the generic address of To.
func (c *Copy) Target() uint64 { return lanes.Pointer(lanes.SharedID) + uint64(c.To) }

// copyQueue has a lane's pending copies, oldest first.
type copyQueue struct {
	pending []Copy
	// made counts the copies that have left it.
	commits, made uint32
}

type copyQueues [lanes.Width]copyQueue

func (q *copyQueues) clone() *copyQueues {
	if q == nil {
		return nil
	}
	own := *q
	for lane := range own {
		own[lane].pending = slices.Clone(own[lane].pending)
	}
	return &own
}

func (q *copyQueues) bytes() (total int) {
	for lane := 0; q != nil && lane < lanes.Width; lane++ {
		total += int(unsafe.Sizeof(copyQueue{})) + len(q[lane].pending)*int(unsafe.Sizeof(Copy{}))
	}
	return total
}

// hashCopies covers the pending copies of some lanes. Of a group, only its age matters.
func (s *Scheduler) hashCopies(w *Warp, mask lanes.Mask) uint64 {
	if w.copies == nil {
		return 0
	}
	var total uint64
	for lane := range mask.Lanes() {
		q := &w.copies[lane]
		for _, c := range q.pending {
			total = mix(mix(total, c.From), uint64(c.To)<<32|uint64(c.Bytes)<<16|uint64(c.SourceBytes)<<8|uint64(lane))
			total = mix(total, uint64(q.commits-c.group))
		}
	}
	return total
}

func (w *Warp) queueOf(lane int) *copyQueue {
	if w.copies == nil {
		w.copies = new(copyQueues)
	}
	return &w.copies[lane]
}

// PendingCopies counts the copies that a lane has started, and that are still to be made.
func (w *Warp) PendingCopies(lane int) int {
	if w.copies == nil {
		return 0
	}
	return len(w.copies[lane].pending)
}

// carryOut does a cp.async or an mbarrier's instruction. Its lanes never wait there.
func (s *Scheduler) carryOut(at Position, next lanes.Next, t *timeSlice) error {
	w, a := at.Warp, at.Site.Async
	var err error
	switch a.Op {
	case lanes.StartCopy:
		err = s.startCopies(at, t)
	case lanes.CommitGroup, lanes.WaitGroup, lanes.WaitAll:
		for lane := range at.Mask.Lanes() {
			s.commitOrWait(w, lane, a, t)
		}
		err = s.show(at, a.Op)
	case lanes.PendingCount:
		for lane := range at.Mask.Lanes() {
			w.Mem.Result[lane] = MBarrierOf(a.Operand(w.Mem, 0, lane)).Pending
		}
	default:
		err = s.useBarriers(at, next, t)
	}
	if err == nil {
		w.makeReady(at.Site.Resume, at.Mask)
	}
	return err
}

// show tells the observers of a step, whose other fields are set.
func (s *Scheduler) show(at Position, op lanes.AsyncOp) error {
	s.async.Position, s.async.Op = at, op
	for _, o := range s.Observers {
		if err := o.Asynchronous(&s.async); err != nil {
			return err
		}
	}
	return nil
}

func (s *Scheduler) commitOrWait(w *Warp, lane int, a *lanes.Async, t *timeSlice) {
	q := w.queueOf(lane)
	if a.Op != lanes.WaitGroup {
		q.commits++
	}
	if a.Op == lanes.CommitGroup {
		return
	}
	left := a.GroupsLeft(w.Mem, lane)
	count := 0
	for count < len(q.pending) && q.commits-q.pending[count].group > left {
		count++
	}
	s.makeCopies(w, q, count, t)
}

// spareCopies is how many more a block may have pending than its shared memory has words. Past that, targets overlap.
const spareCopies = 4096

func (s *Scheduler) startCopies(at Position, t *timeSlice) error {
	w, a := at.Warp, at.Site.Async
	for lane := range at.Mask.Lanes() {
		c, stop := s.copyOf(Position{w, 1 << lane, at.Site})
		if stop != nil {
			return s.crash(stop)
		}
		q := w.queueOf(lane)
		if int64(w.Block.pendingCopies) > w.Block.Shared.Bytes/4+spareCopies {
			s.makeCopies(w, q, len(q.pending), t)
		}
		c.group = q.commits
		q.pending, s.async.Copies[lane] = append(q.pending, c), c
		w.Block.pendingCopies++
	}
	return s.show(at, a.Op)
}

// copyOf checks one lane's operands. A source of which nothing is read may be anywhere.
func (s *Scheduler) copyOf(at Position) (Copy, *Stop) {
	w, a, lane := at.Warp, at.Site.Async, at.Mask.First()
	to, from, size := a.Operand(w.Mem, 0, lane), a.Operand(w.Mem, 1, lane), uint64(a.Bytes)
	read := size
	switch {
	case a.IgnoresSource && a.Operand(w.Mem, 2, lane) != 0:
		read = 0
	case !a.IgnoresSource && len(a.Operands) > 2:
		read = a.Operand(w.Mem, 2, lane)
	}
	switch {
	case read > size:
		return Copy{}, &Stop{Kind: BadSourceSize, At: at, Text: fmt.Sprintf("a cp.async of %d bytes is told to read %d", size, read)}
	case !w.Block.holds(to, size):
		return Copy{}, badAccess(at, "st", ptxtree.Shared, to, size)
	case read == 0:
		from = 0
	case lanes.SpaceOf(from) != ptxtree.Global || s.source(w, from, read) == nil:
		return Copy{}, badAccess(at, "ld", ptxtree.Global, from, read)
	case from%size != 0:
		return Copy{}, badAccess(at, "ld", ptxtree.Global, from, size)
	}
	return Copy{From: from, To: uint32(to), Bytes: uint8(size), SourceBytes: uint8(read)}, nil
}

// holds reports whether an access at an offset is aligned, and within the block's shared memory.
func (b *Block) holds(offset, size uint64) bool {
	return offset%size == 0 && offset/size < uint64(b.Shared.Bytes)/size
}

func (s *Scheduler) source(w *Warp, pointer, size uint64) []byte {
	return s.Memory.Resolve(w.Block.Grid.Context, device.Range{Address: pointer, Bytes: size})
}

// badAccess stops a lane as wasm does at a load or a store.
func badAccess(at Position, op string, space ptxtree.Space, address, size uint64) *Stop {
	site := *at.Site
	site.Kind, site.Op, site.Space, site.Bytes = lanes.BadAccess, op, space, int(size)
	at.Site, at.Warp.Mem.Culprit[at.Mask.First()] = &site, address
	return &Stop{Kind: Crash, At: at}
}

// makeCopies carries out the oldest of a lane's. A source that has been freed since gives zeros.
func (s *Scheduler) makeCopies(w *Warp, q *copyQueue, count int, t *timeSlice) {
	shared := s.Memory.Bytes(w.Block.Shared)
	for _, c := range q.pending[:count] {
		var value [16]byte
		if c.SourceBytes > 0 {
			copy(value[:], s.source(w, c.From, uint64(c.SourceBytes)))
		}
		if target := shared[c.To:][:c.Bytes]; !bytes.Equal(target, value[:c.Bytes]) {
			copy(target, value[:])
			t.effects |= lanes.ChangedShared
		}
	}
	q.pending, q.made = slices.Delete(q.pending, 0, count), q.made+uint32(count)
	w.Block.pendingCopies -= count
}
