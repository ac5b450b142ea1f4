package check

import (
	"meshplayground/internal/event"
	"meshplayground/wasmhost/lanes"
)

// findings holds one finding for each kind and pair of lines.
type findings struct {
	list   []*event.Finding
	byLine map[event.Identity]weighed
	// bySite spares a repeat the wording.
	bySite map[siteKey]*event.Finding
	// explainer is nil unless some program is unoptimised.
	explainer *explainer
	early     earlyReads
}

type siteKey struct {
	a, b *site
	// Of the races of two lines, that of the greatest weight is told.
	weight int
}

// weighed is a finding and the weight of the case that it tells.
type weighed struct {
	*event.Finding
	weight int
}

// Findings returns those so far that do not end a run.
func (c *Checker) Findings() []*event.Finding {
	if e := c.findings.explainer; e != nil {
		c.cure(e)
	}
	list := c.findings.early.sift(c.findings.list)
	if !c.readers.forgot {
		return list
	}
	note := event.Errorf(event.Limit, event.Place{}, "too many warps read too many words for all to be remembered, so a write that races with only some of them may be missed").
		WithHint("check with smaller inputs or fewer %ss, or with more schedules, each of which remembers others", c.words.Block)
	note.Severity = event.Note
	return append(list, note)
}

// noteRace learns from a case of a race that has been reported.
func (fs *findings) noteRace(r *race) {
	fs.early.explain(&r.second)
	if fs.explainer != nil {
		fs.explainer.noteRace(fs.bySite[siteKey{r.first.site, r.second.site, r.weight()}], r)
	}
}

func (c *Checker) report(key siteKey, count int, word func() (*event.Finding, []Evidence)) {
	if key.b == nil && key.a != nil && key.a.skipped {
		return
	}
	fs := &c.findings
	if fs.bySite == nil {
		fs.bySite, fs.byLine = map[siteKey]*event.Finding{}, map[event.Identity]weighed{}
	}
	if fs.bySite[key] == nil {
		f, evidence := word()
		switch known := fs.byLine[f.Identity()]; {
		case known.Finding == nil:
			fs.list, fs.byLine[f.Identity()] = append(fs.list, f), weighed{f, key.weight}
			c.witness(f, evidence...)
		case known.weight < key.weight:
			f.Count = known.Count
			*known.Finding = *f
			fs.byLine[f.Identity()] = weighed{known.Finding, key.weight}
			c.witness(known.Finding, evidence...)
		}
		fs.bySite[key] = fs.byLine[f.Identity()].Finding
	}
	fs.bySite[key].Count += count
}

// findingAt starts a finding about a lane at a site.
func (c *Checker) findingAt(kind event.Kind, w *Warp, lane int, s *site, format string, args ...any) *event.Finding {
	f := event.Errorf(kind, placeOf(w, s), format, args...)
	f.Threads, f.Related = c.who(w, lane, w.block.task), w.block.launched()
	f.Kernel = w.block.kernelName()
	return f
}

func placeOf(w *Warp, s *site) event.Place {
	switch g := w.block.grid; {
	case g == nil:
		return s.Place
	case s.place().File == "":
		return event.Place{File: g.Code.Module.File}
	default:
		return s.place().CalledFrom(g.Place)
	}
}

func (c *Checker) zeroDivisor(w *Warp, s *site, mask lanes.Mask) {
	c.report(siteKey{a: s}, mask.Count(), func() (*event.Finding, []Evidence) {
		return c.findingAt(event.Divide, w, mask.First(), s, "an integer is divided by zero").
				WithHint("a GPU does not trap on this, but goes on with an arbitrary value: test the divisor first"),
			[]Evidence{{w, mask.First(), s.Access, 0}}
	})
}
