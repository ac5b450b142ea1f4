// Package tutorials holds the course. It loads lessons from folders, renders their text, and says how to grade them.
// docs/teaching.md describes the folders. A broken lesson is refused as a whole, with its file and line.
package tutorials

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
)

//go:embed mesh cuda
var builtIn embed.FS

// Course is tracks of chapters, each in the order of reading.
type Course struct {
	// Tracks are those that have a chapter, in the order in which they are offered.
	Tracks   []Track    `json:"tracks"`
	Chapters []*Chapter `json:"chapters"`
}

// Chapter is a folder of lessons.
type Chapter struct {
	ID    string `json:"id"`
	Track string `json:"track"`
	// Number is such as "3" or "C3".
	Number  string `json:"number"`
	Title   string `json:"title"`
	Summary string `json:"summary"`
	// Contents are the headings of its lessons.
	Contents []*Heading `json:"lessons"`
	lessons  []*Lesson
}

// Load reads the built-in course, and then the chapters of each folder. Its error is an *event.Finding.
func Load(folders ...string) (*Course, error) {
	return loadTracks(folder{builtIn, "tutorials"}, folders...)
}

func loadTracks(ours folder, folders ...string) (*Course, error) {
	parts := []part{{ours.sub(meshTrack), meshTrack}, {ours.sub(cudaTrack), cudaTrack}}
	for _, dir := range folders {
		parts = append(parts, part{folder{os.DirFS(dir), dir}, addedTrack})
	}
	return load(parts...)
}

// part is a folder of chapters, and the track that they join.
type part struct {
	folder
	track string
}

func load(parts ...part) (*Course, error) {
	c := &Course{}
	for _, p := range parts {
		if err := c.add(p); err != nil {
			return nil, err
		}
	}
	c.Tracks = slices.DeleteFunc(slices.Clone(tracks), func(t Track) bool { return c.LessonsOf(t.ID) == nil })
	for _, lesson := range c.Lessons() {
		for _, link := range lesson.links {
			if c.byID(link.id) == nil {
				return nil, broken(link.place, "the link names no lesson: %q", link.id).WithHint("write lesson:CHAPTER/LESSON, without the folders' numbers")
			}
		}
		if err := c.linkTwin(lesson); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// Lessons returns them all, in order.
func (c *Course) Lessons() (all []*Lesson) {
	for _, chapter := range c.Chapters {
		all = append(all, chapter.lessons...)
	}
	return all
}

func (c *Course) byID(id string) *Lesson {
	all := c.Lessons()
	if i := slices.IndexFunc(all, func(l *Lesson) bool { return l.ID == id }); i >= 0 {
		return all[i]
	}
	return nil
}

// Find returns the lesson with that ID, or that number, or the only one of that name in any chapter, a teacher's first.
func (c *Course) Find(name string) (*Lesson, error) {
	var ids []string
	var found []*Lesson
	for _, l := range c.Lessons() {
		ids = append(ids, l.ID)
		if l.ID == name || strings.EqualFold(l.Number, name) || path.Base(l.ID) == name {
			found = append(found, l)
		}
	}
	// A teacher's lesson keeps its name when we add one of the same.
	if added := slices.DeleteFunc(slices.Clone(found), func(l *Lesson) bool { return l.track != addedTrack }); len(added) > 0 {
		found = added
	}
	if len(found) == 1 {
		return found[0], nil
	}
	if len(found) > 1 {
		return nil, event.Errorf(event.Usage, event.Place{}, "%q may be %s or %s", name, found[0].ID, found[1].ID).WithHint("give its chapter too")
	}
	f := event.Errorf(event.Usage, event.Place{}, "there is no lesson %.80q", name).WithHint("playground learn list names them")
	if nearest, slip := mesh.Nearest(name, ids); slip {
		f.Hint = fmt.Sprintf("did you mean %s?", nearest)
	}
	return nil, f
}

// Select returns the named lessons and chapters. Without names, it returns all that were added to the built-in ones, or else those.
func (c *Course) Select(names []string) (lessons []*Lesson, err error) {
	if len(names) == 0 {
		lessons = c.LessonsOf(addedTrack)
		if lessons == nil {
			lessons = c.Lessons()
		}
	}
	for _, name := range names {
		if i := slices.IndexFunc(c.Chapters, func(chapter *Chapter) bool { return chapter.ID == name }); i >= 0 {
			lessons = append(lessons, c.Chapters[i].lessons...)
			continue
		}
		lesson, err := c.Find(name)
		if err != nil {
			return nil, err
		}
		lessons = append(lessons, lesson)
	}
	return lessons, nil
}

// folder is a part of a course, with the name by which its author knows it.
type folder struct {
	fs.FS
	name string
}

func (f folder) sub(name string) folder {
	// This fails only for a name that no directory lists.
	inner, _ := fs.Sub(f.FS, name)
	return folder{inner, path.Join(f.name, name)}
}

func (f folder) place(name string, line int) event.Place {
	return event.Place{File: path.Join(f.name, name), Line: line}
}

func broken(at event.Place, format string, args ...any) *event.Finding {
	return event.Errorf(event.Lesson, at, format, args...)
}

var numbered = regexp.MustCompile(`^\d\d-([a-z0-9]+(-[a-z0-9]+)*)$`)

// parts calls visit with each numbered folder, and its name without the number. Those that start with a letter or a dot are left out.
func (f folder) parts(what string, visit func(f folder, id string) error) error {
	entries, err := fs.ReadDir(f, ".")
	if err != nil {
		return broken(f.place("", 0), "cannot read the folder: %v", cause(err))
	}
	var ids []string
	for _, entry := range entries {
		name := entry.Name()
		if info, err := fs.Stat(f, name); err != nil || !info.IsDir() || !strings.ContainsAny(name[:1], "0123456789") {
			continue
		}
		match := numbered.FindStringSubmatch(name)
		if match == nil {
			return broken(f.place(name, 0), "a %s's folder is named like 01-first-steps: two digits, then lower-case words with hyphens", what)
		}
		if slices.Contains(ids, match[1]) {
			return broken(f.place(name, 0), "another %s is named %s too", what, match[1])
		}
		ids = append(ids, match[1])
		if err := visit(f.sub(name), match[1]); err != nil {
			return err
		}
	}
	if ids == nil {
		return broken(f.place("", 0), "this folder has no %s", what).WithHint("a lesson is the folder NN-chapter/NN-lesson/, with lesson.md and start/")
	}
	return nil
}

func (c *Course) add(root part) error {
	return root.parts("chapter", func(f folder, id string) error {
		if slices.ContainsFunc(c.Chapters, func(other *Chapter) bool { return other.ID == id }) {
			return broken(f.place("", 0), "the course has a chapter named %s already", id).WithHint("rename this one: a lesson's name is what its progress is kept under")
		}
		chapter := &Chapter{ID: id, Track: root.track, Number: c.nextNumber(root.track)}
		var head struct{ Title, Summary string }
		if err := f.decode("chapter.toml", &head); err != nil {
			return err
		}
		chapter.Title, chapter.Summary = head.Title, head.Summary
		if chapter.Title == "" {
			return broken(f.place("chapter.toml", 1), "the chapter has no title")
		}
		c.Chapters = append(c.Chapters, chapter)
		return f.parts("lesson", func(f folder, name string) error {
			lesson, err := loadLesson(f, Heading{ID: id + "/" + name, Number: fmt.Sprintf("%s.%d", chapter.Number, len(chapter.lessons)+1)})
			if err == nil {
				lesson.track = root.track
				chapter.lessons, chapter.Contents = append(chapter.lessons, lesson), append(chapter.Contents, &lesson.Heading)
			}
			return err
		})
	})
}
