package profile

import (
	"meshplayground/internal/event"
	"meshplayground/wasmhost/lanes"
)

// atomics counts those of one block of a launch, by their lines. It has useless ones too, since they take their turns all the same.
type atomics struct {
	global, shared map[line]int64
}

func (f *flow) countAtomic(t *thread, pointer uint64) {
	if t.block.runtime != nil {
		return
	}
	counts := &f.tickets[t.block.ticket].atomics.global
	if lanes.IsShared(pointer) {
		counts = &f.tickets[t.block.ticket].atomics.shared
	}
	if *counts == nil {
		*counts = map[line]int64{}
	}
	(*counts)[line{t.block.program, t.line}]++
}

// keepMost takes another block's counts where they are higher.
func (a *atomics) keepMost(other atomics) {
	if total(other.global) > total(a.global) {
		a.global = other.global
	}
	if total(other.shared) > total(a.shared) {
		a.shared = other.shared
	}
}

func (t *tally) atomicsOf(counts map[line]int64) event.Atomics {
	if counts == nil {
		return event.Atomics{}
	}
	return event.Atomics{Count: total(counts), Place: t.hottest(counts)}
}
