package handin

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// How each platform names a student's file or folder.
var (
	canvasName     = lazyRegexp(`^(.+?)(_(?i:late))?_([1-9]\d*)_(?:([1-9]\d\d+)_(.+)|((?:text|link)\.html))$`)
	moodleName     = lazyRegexp(`^(.+?)_(\d+)_assignsubmission_[a-z]+_?(.*)$`)
	blackboardName = lazyRegexp(`^(.+?)_\pL+_(\d{4}(?:-\d\d){5})(?:_(.+)|\.txt)$`)
	gradescopeName = lazyRegexp(`^submission_(\d+)$`)
	// blackboardStudent is the first line of the receipt that Blackboard adds to each attempt.
	blackboardStudent = lazyRegexp(`^[^:\n]+: *(.+) \((.+)\)\s*\n`)
)

const (
	gradescopeList = "submission_metadata.yml"
	maxListBytes   = 256 << 20
	maxLineBytes   = 1000
)

// label is what a platform has put in the name of a student's file or folder.
type label struct {
	// key is the same for all of one student's files.
	key, student, id string
	late             bool
	// attempt sorts by time. isReceipt marks a file that is the platform's own.
	attempt   string
	isReceipt bool
	upload    int64
	// own is the name that the student gave it, which a folder lacks.
	own string
}

func readLabel(name string, isFolder bool) (l label, ok bool) {
	if m := moodleName().FindStringSubmatch(name); m != nil {
		return label{key: m[1] + "_" + m[2], student: m[1], id: m[2], own: m[3]}, true
	}
	if m := blackboardName().FindStringSubmatch(name); m != nil {
		user := m[1][strings.LastIndex(m[1], "_")+1:]
		return label{key: m[1], student: user, id: user, attempt: m[2], own: m[3], isReceipt: m[3] == ""}, true
	}
	if m := canvasName().FindStringSubmatch(name); m != nil {
		upload, _ := strconv.ParseInt(m[4], 10, 64) // An answer that was typed in has no number.
		return label{key: m[1] + "_" + m[3], student: m[1], id: m[3], late: m[2] != "", upload: upload, own: m[5] + m[6]}, true
	}
	if isFolder && gradescopeName().MatchString(name) {
		return label{key: name, student: name}, true
	}
	return label{}, false
}

// labelled is a file of a class, under its name within its student's hand-in.
type labelled struct {
	entry
	label
}

// splitClass returns nil unless a platform has named the files, or isClass says that they are a class anyway.
func splitClass(entries []entry, isClass bool) []*HandIn {
	students, others := map[string][]labelled{}, []entry{}
	// Below the folder that holds all the answers, names are the students' own.
	depth := strings.Count(folderOfAll(slices.DeleteFunc(slices.Clone(entries), isOther)), "/")
	for _, e := range entries {
		if file, ok := findLabel(e, depth); ok {
			students[file.key] = append(students[file.key], file)
		} else {
			others = append(others, e)
		}
	}
	list := slices.IndexFunc(others, func(e entry) bool { return path.Base(e.name) == gradescopeList })
	unlabelled := slices.DeleteFunc(slices.Clone(others), isOther)
	// A student's own files may happen to have such names, as sum_2031_05_01.c has.
	if !isClass && list < 0 && len(students) <= len(unlabelled) {
		return nil
	}
	top := folderOfAll(entries)
	for _, e := range others {
		first, rest, isFolder := strings.Cut(e.name[len(top):], "/")
		if !isFolder {
			first, rest = strings.TrimSuffix(strings.TrimSuffix(first, path.Ext(first)), ".tar"), first
		}
		// A file that is no answer may still be all that a student has handed in, unless a platform would have named it.
		if !isOther(e) || len(others) == len(entries) && (isFolder || !isList(rest)) {
			e.name = rest
			students[first] = append(students[first], labelled{e, label{key: first, student: first}})
		}
	}
	var class []*HandIn
	for _, key := range slices.Sorted(maps.Keys(students)) {
		class = append(class, handInOf(students[key]))
	}
	if list >= 0 {
		nameFromGradescope(class, others[list])
	}
	return class
}

func isOther(e entry) bool { return kindOf(e.name) == otherKind }

func folderOfAll(entries []entry) string {
	var names []string
	for _, e := range entries {
		names = append(names, e.name)
	}
	return commonFolder(names)
}

// isList tells a teacher's own spreadsheet.
func isList(name string) bool {
	return slices.Contains([]string{".csv", ".xlsx", ".ods", ".json"}, path.Ext(plainName(name)))
}

// findLabel looks at the parts of a name from the outermost, down to the one that is inside so many folders.
func findLabel(e entry, depth int) (labelled, bool) {
	parts := strings.Split(e.name, "/")
	for i, part := range parts[:min(len(parts), depth+1)] {
		if l, ok := readLabel(part, i < len(parts)-1); ok {
			e.name, e.upload = path.Join(l.own, path.Join(parts[i+1:]...)), l.upload
			return labelled{e, l}, true
		}
	}
	return labelled{}, false
}

// handInOf keeps a student's last attempt.
func handInOf(files []labelled) *HandIn {
	last := slices.MaxFunc(files, func(a, b labelled) int { return cmp.Compare(a.attempt, b.attempt) })
	h := &HandIn{Path: last.key, Student: last.student, ID: last.id}
	attempts := map[string]bool{}
	for _, file := range files {
		attempts[file.attempt], h.Late = true, h.Late || file.late
		switch {
		case file.attempt != last.attempt:
		case file.isReceipt:
			// Without it, the user's name stays.
			receipt, _ := readUpTo(file.entry, maxLineBytes)
			if m := blackboardStudent().FindStringSubmatch(textOf(receipt)); m != nil {
				h.Student, h.ID = m[1], m[2]
			}
		default:
			h.entries = append(h.entries, file.entry)
		}
	}
	if len(attempts) > 1 {
		h.notes = []string{fmt.Sprintf("graded the last of %d attempts, from %s", len(attempts), last.attempt)}
	}
	return h
}

func readUpTo(e entry, most int64) ([]byte, error) {
	file, err := e.open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, most))
}

// nameFromGradescope gives each submission's folder its students, who may be a group.
func nameFromGradescope(class []*HandIn, list entry) {
	var submissions map[string]struct {
		Submitters []struct {
			Name string `yaml:":name"`
			ID   string `yaml:":sid"`
		} `yaml:":submitters"`
	}
	data, err := readUpTo(list, maxListBytes)
	if err == nil {
		err = yaml.Unmarshal(data, &submissions)
	}
	for _, h := range class {
		var names, ids []string
		for _, submitter := range submissions[h.Path].Submitters {
			names, ids = append(names, submitter.Name), append(ids, submitter.ID)
		}
		if names != nil {
			h.Student, h.ID = strings.Join(names, ", "), strings.Join(ids, ", ")
		} else if err != nil {
			h.notes = append(h.notes, "the student's name is unknown, since "+gradescopeList+" is damaged")
		}
	}
}
