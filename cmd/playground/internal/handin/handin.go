// Package handin finds the answers in what students hand in: folders, archives and lone files, or a class as a learning platform packs it.
//
// Find lists the hand-ins, and Read gives one's files under the lesson's names. Archives are read in memory, so nothing is written.
// Whatever is not taken as it stands gets a note, and a hand-in with two equally likely answers is refused.
package handin

import (
	"archive/zip"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
)

// Task is what a lesson asks for.
type Task struct {
	Lesson string
	Start  mesh.Files
	// Wanted are the files of Start that an answer replaces, with the main one first.
	Wanted []string
}

// HandIn is one student's, not yet read.
type HandIn struct {
	// Path is the one that was given, followed in a class by the student's place there.
	Path string
	// Student, ID and Late are from a learning platform. Without one, Student is the last part of Path.
	Student, ID string
	Late        bool

	entries []entry
	notes   []string
	// err is why the path could not be listed.
	err error
}

// Answer is what is to be graded of a hand-in.
type Answer struct {
	Files mesh.Files
	Notes []string
}

// Class is the hand-ins of one call.
type Class struct {
	HandIns []*HandIn
	zips    []*zip.ReadCloser
}

// Find lists the hand-ins at some paths. With areClasses, a path that no platform has made is a class too, with a folder
// or a file for each student. Its error is an *event.Finding, for a mistake in the call.
func Find(paths []string, task Task, areClasses bool) (*Class, error) {
	c := &Class{}
	for _, location := range paths {
		if err := c.add(location, task, areClasses); err != nil {
			c.Close()
			return nil, err
		}
	}
	c.nameApart()
	return c, nil
}

// Close ends the reading of the hand-ins.
func (c *Class) Close() {
	for _, file := range c.zips {
		_ = file.Close() // It was only read.
	}
}

func (c *Class) add(location string, task Task, isClass bool) error {
	info, err := os.Stat(location)
	if err != nil {
		return event.Errorf(event.Usage, event.Place{}, "cannot read %s: %v", location, cause(err)).
			WithHint("give each answer as a folder, a .zip, a .txtar or a lone file; nobody has been graded")
	}
	absolute, _ := filepath.Abs(location) // If it fails, the name is only less telling.
	alone := &HandIn{Path: location, Student: filepath.Base(absolute)}
	var listing []entry
	switch {
	case info.IsDir():
		alone.entries, alone.err = listFolder(location)
		listing = alone.entries
	case isPartOfFolder(location, task):
		alone.entries, alone.err = listFolder(filepath.Dir(location))
	default:
		alone.entries, alone.Student = listLone(location), strings.TrimSuffix(alone.Student, filepath.Ext(alone.Student))
		listing = c.listIfZip(location, info)
	}

	if l, ok := readLabel(filepath.Base(absolute), false); ok {
		alone.Student, alone.ID, alone.Late = l.student, l.id, l.late
	}

	students := splitClass(listing, isClass)
	switch {
	case isClass && students == nil:
		return event.Errorf(event.Usage, event.Place{}, "%s is not a class", location).
			WithHint("--class takes a folder or a .zip, with a folder or a file in it for each student")
	case students == nil:
		students = []*HandIn{alone}
	case alone.err != nil:
		// Some students would be missing.
		return event.Errorf(event.Usage, event.Place{}, "cannot read all of %s: %v", location, alone.err)
	default:
		for _, student := range students {
			student.Path = filepath.Join(location, student.Path)
		}
	}
	c.HandIns = append(c.HandIns, students...)
	return nil
}

// listIfZip leaves the file on disk, since a class may be larger than memory. If it is damaged, Read will say so.
func (c *Class) listIfZip(location string, info fs.FileInfo) []entry {
	if kindOf(location) != zipKind || !info.Mode().IsRegular() {
		return nil
	}
	file, err := zip.OpenReader(location)
	if err != nil {
		return nil
	}
	c.zips = append(c.zips, file)
	return listZip(&file.Reader)
}

// isPartOfFolder tells a file that lies where learn start has put it, and so stands for that whole folder.
func isPartOfFolder(location string, task Task) bool {
	_, isLessons := task.Start[filepath.Base(location)]
	return isLessons && slices.ContainsFunc([]string{mesh.ScriptName, mesh.ManifestName, mesh.SettingsName}, func(name string) bool {
		_, err := os.Stat(filepath.Join(filepath.Dir(location), name))
		return err == nil
	})
}

// nameApart gives their whole paths to students who would else look the same.
func (c *Class) nameApart() {
	counts := map[[2]string]int{}
	for _, h := range c.HandIns {
		counts[[2]string{h.Student, h.ID}]++
	}
	for _, h := range c.HandIns {
		if counts[[2]string{h.Student, h.ID}] > 1 {
			h.Student = h.Path
		}
	}
}

// Read returns the answer. Its error is an *event.Finding, and the answer then has only notes. Several hand-ins may be read at once.
func (h *HandIn) Read(task Task) (Answer, error) {
	u := unpacker{lesson: task.Lesson, room: maxBytes}
	if h.err != nil {
		u.trouble(h.Student, h.err)
	}
	u.unpack(h.entries, 0)
	answer, err := choose(task, &u)
	answer.Notes = slices.Concat(h.notes, answer.Notes)
	return answer, err
}

func refusal(format string, args ...any) *event.Finding {
	f := event.Errorf(event.Lesson, event.Place{}, format, args...)
	f.Related = []event.Related{}
	return f
}

// cause drops the path from a file's error.
func cause(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
