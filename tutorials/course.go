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

//go:embed mesh
var builtIn embed.FS

// Course is chapters in the order of reading.
type Course struct {
	Chapters []*Chapter `json:"chapters"`
	// builtIn counts our own lessons, which come first.
	builtIn int
}

// Chapter is a folder of lessons.
type Chapter struct {
	ID      string `json:"id"`
	Title   string `json:"title"`
	Summary string `json:"summary"`
	// Contents are the headings of its lessons.
	Contents []*Heading `json:"lessons"`
	lessons  []*Lesson
}

// Load reads the built-in course, and then the chapters of each folder. Its error is an *event.Finding.
func Load(folders ...string) (*Course, error) {
	return load(folder{builtIn, "tutorials"}.sub("mesh"), folders...)
}

func load(first folder, folders ...string) (*Course, error) {
	c := &Course{}
	if err := c.add(first); err != nil {
		return nil, err
	}
	c.builtIn = len(c.Lessons())
	for _, dir := range folders {
		if err := c.add(folder{os.DirFS(dir), dir}); err != nil {
			return nil, err
		}
	}
	for _, lesson := range c.Lessons() {
		for _, link := range lesson.links {
			if c.byID(link.id) == nil {
				return nil, broken(link.place, "the link names no lesson: %q", link.id).WithHint("write lesson:CHAPTER/LESSON, without the folders' numbers")
			}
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

// Find returns the lesson with that ID, or that number, or the only one of that name in any chapter.
func (c *Course) Find(name string) (*Lesson, error) {
	var ids []string
	var found []*Lesson
	for _, l := range c.Lessons() {
		ids = append(ids, l.ID)
		if l.ID == name || l.Number == name || path.Base(l.ID) == name {
			found = append(found, l)
		}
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
		lessons = c.Lessons()
		if len(lessons) > c.builtIn {
			lessons = lessons[c.builtIn:]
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
func (f folder) parts(what string, visit func(part folder, id string) error) error {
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

func (c *Course) add(root folder) error {
	return root.parts("chapter", func(f folder, id string) error {
		if slices.ContainsFunc(c.Chapters, func(other *Chapter) bool { return other.ID == id }) {
			return broken(f.place("", 0), "the course has a chapter named %s already", id).WithHint("rename this one: a lesson's name is what its progress is kept under")
		}
		chapter := &Chapter{ID: id}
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
			lesson, err := loadLesson(f, Heading{ID: id + "/" + name, Number: fmt.Sprintf("%d.%d", len(c.Chapters), len(chapter.lessons)+1)})
			if err == nil {
				chapter.lessons, chapter.Contents = append(chapter.lessons, lesson), append(chapter.Contents, &lesson.Heading)
			}
			return err
		})
	})
}
