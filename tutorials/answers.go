package tutorials

import (
	"bytes"
	"io/fs"
	"path"

	"meshplayground/internal/mesh"
)

func (l *Lesson) loadOthers() (err error) {
	l.others = map[string]mesh.Files{}
	entries, _ := fs.ReadDir(l.folder, "right") // It may have none.
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		if l.others[entry.Name()], err = l.otherFolder(entry.Name()).files(); err != nil {
			return err
		}
	}
	return nil
}

func (l *Lesson) otherFolder(name string) folder { return l.folder.sub(path.Join("right", name)) }

func (l *Lesson) answerFolder(name string) folder {
	if name == "" {
		return l.folder.sub("solution")
	}
	return l.folder.sub(path.Join("wrong", name))
}

func (l *Lesson) checkAnswer(answer string) error {
	f, files := l.answerFolder(answer), l.answers[answer]
	if answer != "" && l.settings.Wrong[answer] == "" {
		return broken(f.place("", 0), "the front matter does not say why this answer is wrong").WithHint(`under [wrong], add a line such as %s = "race"`, answer)
	}
	return l.checkFiles(f, files)
}

func (l *Lesson) checkFiles(f folder, files mesh.Files) error {
	if len(files) == 0 {
		return broken(f.place("", 0), "an answer needs a file")
	}
	for _, name := range files.Names() {
		if !l.isLearners(name) {
			return broken(f.place(name, 0), "grading takes this file from start/, so an answer cannot change it")
		}
		if bytes.Equal(files[name], l.start[name]) {
			return broken(f.place(name, 0), "this file is the same as in start/").WithHint("an answer holds only the files that differ")
		}
	}
	return nil
}
