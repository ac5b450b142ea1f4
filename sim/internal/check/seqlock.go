package check

import (
	"slices"

	"meshplayground/internal/lanes"
)

// section is what a lane does after it has acquired a word, in case that is a seqlock's.
// It is if the lane comes to load the word again, to compare. Barriers pass it to other lanes.
type section struct {
	owner   *Warp
	lane    int
	opener  *site
	opened  tick
	word    *word
	version *version
	state   sectionState
	// races are excused if it closes.
	races []race
}

type sectionState uint8

const (
	open sectionState = iota
	closed
	abandoned
)

func (s *section) isOpen() bool { return s != nil && s.state == open }

func (c *Checker) openSection(w *Warp, lane int, opener *site, wd *word, v *version) {
	w.sections[lane] = &section{owner: w, lane: lane, opener: opener, opened: c.tick(), word: wd, version: v}
	w.inSection |= 1 << lane
}

func (c *Checker) loadInSection(t *touch, wd *word, v *version) {
	w, s := t.warp, t.site
	if w == c.host.warp {
		return
	}
	// The same line again, with nothing to compare, is a loop that waits.
	if in := w.sections[t.lane]; in.isOpen() && in.word == wd && (s.Compared || s.Place != in.opener.Place) {
		in.state, in.races = closed, nil
	}
	if s.Order&lanes.Acquire != 0 {
		c.leaveSection(w, t.lane)
		c.openSection(w, t.lane, s, wd, v)
	}
}

func (c *Checker) storeInSection(w *Warp, lane int, wd *word) {
	if in := w.sections[lane]; in != nil && in.word == wd {
		c.leaveSection(w, lane)
	}
}

func (c *Checker) leaveSection(w *Warp, lane int) {
	if in := w.sections[lane]; in.isOpen() && in.owner == w && in.lane == lane {
		for i := range in.races {
			c.reportRace(&in.races[i])
		}
		in.state, in.races = abandoned, nil
	}
	w.sections[lane] = nil
	w.inSection &^= 1 << lane
}

func (c *Checker) leaveSections(w *Warp) {
	for lane := range w.inSection.Lanes() {
		c.leaveSection(w, lane)
	}
}

func (w *Warp) latestSection(mask lanes.Mask, latest *section) *section {
	for lane := range (mask & w.inSection).Lanes() {
		if in := w.sections[lane]; in.isOpen() && (latest == nil || in.opened > latest.opened) {
			latest = in
		}
	}
	return latest
}

// adopt gives a section to the lanes that have no open one of their own.
func (w *Warp) adopt(latest *section, mask lanes.Mask) {
	if latest == nil {
		return
	}
	for lane := range mask.Lanes() {
		if in := w.sections[lane]; !in.isOpen() || in.owner != w || in.lane != lane {
			w.sections[lane] = latest
		}
	}
	w.inSection |= mask
}

// awaitsSection reports whether a race is a seqlock's, or may turn out to be. For that the
// writer must have changed the word before it wrote, so that the reader's comparison fails.
func (r *race) awaitsSection() bool {
	in, write := r.first.section, r.second.access
	if in == nil {
		in, write = r.second.section, r.first.access
	}
	if in == nil || in.state == abandoned || write.warp.node.kernel == nil {
		return false
	}
	if v := in.version; v.value%2 == 0 && (v.replacedAt == 0 || v.replacedAt > write.time) {
		return false
	}
	if in.state == open {
		alike := func(other race) bool { return other.first.site == r.first.site && other.second.site == r.second.site }
		if i := slices.IndexFunc(in.races, alike); i >= 0 {
			in.races[i].count += r.count
		} else {
			in.races = append(in.races, *r)
		}
	}
	return true
}
