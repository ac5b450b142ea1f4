package handin

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// followIncludes adds the student's own headers. No other source is taken, since a stray one would clash with the answer.
func (c *chooser) followIncludes() {
	byName := map[string]*source{}
	for _, s := range c.sources {
		name := strings.ToLower(folderOf(s.name)) + plainName(s.name)
		byName[name] = s
		if known := byName[unnumbered(name)]; known == nil || s.upload > known.upload {
			byName[unnumbered(name)] = s
		}
	}
	for queue := c.answer.Files.Names(); len(queue) > 0; queue = queue[1:] {
		name, from := queue[0], c.taken[queue[0]]
		add := func(target string, header *source) {
			if _, isLessons := c.Start[target]; !isLessons && c.taken[target] == nil {
				c.take(target, header)
				queue = append(queue, target)
			}
		}
		for _, included := range includesOf(from.text) {
			// The compiler looks beside the file, and then at the root.
			for _, place := range [][2]string{{folderOf(name), folderOf(from.name)}, {"", strings.TrimSuffix(folderOf(from.name), folderOf(name))}} {
				target, found := path.Join(place[0], included), byName[strings.ToLower(path.Join(place[1], included))]
				if found != nil && !fs.ValidPath(target) {
					target = c.moveInside(name, included, target)
				}
				if found != nil {
					add(target, found)
				}
			}
			if found := c.onIncludePath(name, included); found != nil {
				add(path.Clean(included), found)
			}
		}
	}
}

// moveInside gives a header that lies above the answer's folder a place within it, and has the named file include that.
func (c *chooser) moveInside(name, included, outside string) (inside string) {
	inside = strings.TrimLeft(outside, "./")
	c.answer.Files[name] = []byte(strings.ReplaceAll(string(c.answer.Files[name]), `"`+included+`"`, `"`+inside+`"`))
	return inside
}

// onIncludePath finds a header that is still missing in any folder, as the student's own -I would. There must be only one.
func (c *chooser) onIncludePath(name, included string) *source {
	for _, place := range []string{path.Join(folderOf(name), included), path.Clean(included)} {
		if _, isLessons := c.Start[place]; isLessons || c.taken[place] != nil || !fs.ValidPath(place) || !isHeader(place) {
			return nil
		}
	}
	ending := "/" + strings.ToLower(path.Clean(included))
	found := slices.DeleteFunc(slices.Clone(c.sources), func(s *source) bool { return !strings.HasSuffix("/"+strings.ToLower(s.name), ending) })
	if len(found) != 1 {
		return nil
	}
	return found[0]
}
