package handin

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"meshplayground/internal/mesh"
)

// maxTroubles is how many unreadable files get a note.
const maxTroubles = 3

// chooser picks the files to grade among a hand-in's sources.
type chooser struct {
	Task
	sources []*source
	// versions has the sources by the lesson's file that they stand for, and under "" those that stand for none.
	versions map[string][]*source
	likeness map[*source]likeness
	// root is the folder that stands for the lesson's, once a changed file has shown it.
	root   *string
	taken  map[string]*source
	answer Answer
}

func choose(task Task, u *unpacker) (Answer, error) {
	c := &chooser{Task: task, sources: u.sources, taken: map[string]*source{}, answer: Answer{Files: mesh.Files{}}}
	if len(u.stamped) == 1 && c.takeAllOf(u.stamped[0]) {
		c.noteTroubles(u.troubles)
		return c.answer, nil
	}
	c.sort()
	for _, name := range task.Wanted {
		if err := c.pick(name); err != nil {
			return Answer{}, err
		}
	}
	c.followIncludes()
	switch {
	case c.root == nil && u.troubles != nil:
		// What could not be read may well be the answer.
		return Answer{}, refusal("%s", u.troubles[0])
	case len(c.taken) == 0:
		return Answer{}, c.noAnswer(slices.Concat(namesOf(c.sources), u.others))
	case c.root == nil:
		c.notef("nothing has been changed in %s", some(task.Wanted))
	}
	for _, name := range task.Wanted {
		if c.taken[name] == nil {
			c.answer.Files[name] = task.Start[name]
			c.notef("there is no %s, so the lesson's own was used", name)
		}
	}
	c.noteLeftOut()
	c.noteTroubles(u.troubles)
	return c.answer, nil
}

func (c *chooser) notef(format string, args ...any) {
	c.answer.Notes = append(c.answer.Notes, fmt.Sprintf(format, args...))
}

func (c *chooser) noteTroubles(troubles []string) {
	c.answer.Notes = append(c.answer.Notes, troubles[:min(len(troubles), maxTroubles)]...)
}

func (c *chooser) noAnswer(names []string) error {
	if len(names) == 0 {
		return refusal("the hand-in has no files")
	}
	return refusal("the hand-in has no %s, only %s", some(c.Wanted), some(names))
}

// takeAllOf grades a file from the page just as the page did, unless there are sources outside it.
func (c *chooser) takeAllOf(archive string) bool {
	if len(c.sources) == 0 || slices.ContainsFunc(c.sources, func(s *source) bool { return !strings.HasPrefix(s.name, archive+"/") }) {
		return false
	}
	for _, s := range c.sources {
		c.take(s.name[len(archive)+1:], s)
	}
	return true
}

func (c *chooser) take(name string, s *source) {
	c.taken[name], c.answer.Files[name] = s, []byte(s.text)
}

// sort fills in versions. A file that the student includes by its own name is a helper, however like the lesson's that is.
func (c *chooser) sort() {
	lessons := slices.DeleteFunc(slices.Concat(c.Start.Names(), c.Wanted), func(name string) bool { return kindOf(name) != sourceKind })
	c.versions, c.likeness = map[string][]*source{}, map[*source]likeness{}
	owners, included := map[*source]string{}, map[string]bool{}
	for _, s := range c.sources {
		owners[s], c.likeness[s] = match(s, lessons)
		for _, name := range includesOf(s.text) {
			included[plainName(name)] = included[plainName(name)] || plainName(name) != plainName(s.name)
		}
	}
	for _, s := range c.sources {
		if !s.beside && (c.likeness[s] == sameName || !included[plainName(s.name)] && !included[unnumbered(plainName(s.name))] || c.isCopyOf(s, owners[s])) {
			c.versions[owners[s]] = append(c.versions[owners[s]], s)
		}
	}
}

func (c *chooser) isCopyOf(s *source, name string) bool {
	return unnumbered(plainName(s.name)) == plainName(name)
}

func includesOf(text string) (names []string) {
	for _, found := range quotedSource().FindAllStringSubmatch(text, -1) {
		names = append(names, found[1])
	}
	return names
}

func sameText(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }

// changed leaves out the sources that are still one of the start's.
func (c *chooser) changed(sources []*source) []*source {
	return slices.DeleteFunc(slices.Clone(sources), func(s *source) bool {
		return slices.ContainsFunc(c.Start.Names(), func(name string) bool { return sameText(s.text, string(c.Start[name])) })
	})
}

// pick takes the student's version of one of the lesson's files, if there is one.
func (c *chooser) pick(name string) error {
	candidates := c.changed(c.versions[name])
	if c.root != nil {
		// One answer must not be put together from two attempts.
		own := slices.DeleteFunc(slices.Clone(c.versions[name]), func(s *source) bool { return folderOf(s.name) != *c.root+folderOf(name) })
		if len(own) > 0 && len(c.changed(own)) == 0 {
			candidates = nil
		} else if len(own) > 0 {
			candidates = c.changed(own)
		}
	}
	if len(candidates) == 0 && name == c.Wanted[0] && !c.hasWorkInOtherFiles() {
		candidates = c.changed(c.versions[""])
		if len(candidates) > 1 || len(c.versions[name]) > 0 {
			candidates = slices.DeleteFunc(candidates, func(s *source) bool { return isHeader(s.name) != isHeader(name) })
		}
	}
	if len(candidates) == 0 {
		if len(c.versions[name]) > 0 {
			c.take(name, &source{c.versions[name][0].entry, string(c.Start[name])})
		}
		return nil
	}

	best := c.likeliest(candidates, name)
	if slices.ContainsFunc(best, func(s *source) bool { return !sameText(s.text, best[0].text) }) {
		return refusal("%s differ, and each could be %s", some(namesOf(best)), name).
			WithHint("keep one of them; if they are several students', grade with --class")
	}
	c.take(name, best[0])
	c.root = cmp.Or(c.root, new(strings.TrimSuffix(folderOf(best[0].name), folderOf(name))))
	rivals := slices.DeleteFunc(candidates, func(s *source) bool { return sameText(s.text, best[0].text) })
	switch {
	case len(rivals) > 0:
		c.notef("graded %.200s, and not %s", best[0].name, some(namesOf(rivals)))
	case path.Base(best[0].name) != path.Base(name):
		c.notef("graded %.200s as %s", best[0].name, name)
	}
	return nil
}

// hasWorkInOtherFiles reports whether a wanted file other than the main one has been changed, so that the main one need not be.
func (c *chooser) hasWorkInOtherFiles() bool {
	return slices.ContainsFunc(c.Wanted[1:], func(name string) bool { return len(c.changed(c.versions[name])) > 0 })
}

// likeliest narrows the candidates by one rule after another, and never to none.
func (c *chooser) likeliest(candidates []*source, name string) []*source {
	keep := func(holds func(*source) bool) {
		if kept := slices.DeleteFunc(slices.Clone(candidates), func(s *source) bool { return !holds(s) }); len(kept) > 0 {
			candidates = kept
		}
	}
	top := commonFolder(namesOf(candidates))
	keep(func(s *source) bool { return !looksLikeBackup(s.name[len(top):], name) })
	keep(func(s *source) bool { return c.likeness[s] == sameName })
	latest := slices.MaxFunc(candidates, func(a, b *source) int { return cmp.Compare(a.upload, b.upload) }).upload
	keep(func(s *source) bool { return c.likeness[s] == sameName && s.upload == latest })
	top = commonFolder(namesOf(candidates))
	keep(func(s *source) bool { return c.likeness[s] == sameName && folderOf(s.name) == top })
	return candidates
}

func (c *chooser) noteLeftOut() {
	unused := slices.DeleteFunc(c.changed(c.versions[""]), func(s *source) bool {
		return slices.ContainsFunc(c.Wanted, func(name string) bool { return c.taken[name] == s })
	})
	if len(unused) > 0 && (c.taken[c.Wanted[0]] == nil || c.likeness[c.taken[c.Wanted[0]]] != otherName) {
		c.notef("left out %s, which the answer does not include", some(namesOf(unused)))
	}
	for _, name := range c.Start.Names() {
		if edited := c.changed(c.versions[name]); len(edited) > 0 && !slices.Contains(c.Wanted, name) {
			c.notef("left out %s, since grading uses the lesson's own %s", some(namesOf(edited)), name)
		}
	}
}
