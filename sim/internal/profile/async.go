package profile

import (
	"meshplayground/sim/internal/sched"
	"meshplayground/wasmhost/lanes"
)

// Asynchronous counts a cp.async as a read of global memory and a write of shared memory, where it starts.
func (p *Profiler) Asynchronous(step *sched.AsyncStep) error {
	follows := p.flow != nil && !p.flow.full()
	if follows && (step.Op == lanes.WaitGroup || step.Op == lanes.WaitAll) {
		p.flow.dropAwaited(p.byKernel[step.Warp.Code()], step)
	}
	if step.Op != lanes.StartCopy {
		return nil
	}
	counts := p.byKernel[step.Warp.Code()]
	source, target := lanes.Row{}, lanes.Row{Mask: step.Mask}
	for lane := range step.Mask.Lanes() {
		c := &step.Copies[lane]
		source.Pointer[lane], target.Pointer[lane] = c.From, c.Target()
		if c.SourceBytes > 0 {
			source.Mask |= 1 << lane
		}
	}
	for _, block := range counts.kernel.Regions[step.Site.Region].Listing.Blocks {
		if last := &block.Code[len(block.Code)-1]; last.At == step.Site.At {
			request(counts.line(last), &source, int(step.Site.Async.Bytes), false)
			request(counts.line(last), &target, int(step.Site.Async.Bytes), true)
		}
	}
	if follows {
		p.flow.followCopies(counts, step)
	}
	return nil
}

// followCopies passes on the values at once, which a program without races cannot tell from doing so at the wait.
func (f *flow) followCopies(p *program, step *sched.AsyncStep) {
	const word = 4
	f.warp = step.Warp
	n := f.blockOf(p, step.Warp.Block)
	for lane := range step.Mask.Lanes() {
		t, c := &n.threads[step.Warp.Index*lanes.Width+lane], &step.Copies[lane]
		var words copiedWords
		for offset := uint8(0); offset < c.Bytes; offset += word {
			var v id
			if offset < c.SourceBytes {
				f.from = f.from[:0]
				v = f.load(t, n.global, c.From+uint64(offset), uint32(min(word, c.SourceBytes-offset)))
				f.from = append(f.from[:0], v)
				f.from = append(f.from[:0], f.derive(t, fromAsync))
				v = f.derive(t, joined)
				words[offset/word] = v
			}
			f.set(n.shared, c.Target()+uint64(offset), word, v)
		}
		t.copies = append(t.copies, words)
	}
}

// copiedWords has the values of one cp.async. They are only joins, unless it turns out to be a prefetch.
type copiedWords [4]id

// dropAwaited forgets the copies that a wait has ended.
func (f *flow) dropAwaited(p *program, step *sched.AsyncStep) {
	n := f.blockOf(p, step.Warp.Block)
	for lane := range step.Mask.Lanes() {
		t := &n.threads[step.Warp.Index*lanes.Width+lane]
		t.copies = t.copies[max(0, len(t.copies)-step.Warp.PendingCopies(lane)):]
	}
}

// markPrefetches takes a thread that reads shared memory, and so has work to do while its copies are on their way.
func (f *flow) markPrefetches(t *thread) {
	for _, words := range t.copies {
		for _, v := range words {
			if v != 0 {
				f.at(v).role = fromPrefetch
			}
		}
	}
	t.copies = nil
}
