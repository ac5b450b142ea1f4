package handin

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// likeness says how well a file's name fits one of the lesson's. Less is better.
type likeness int

const (
	sameName likeness = iota
	// likeName has the lesson's name in it, as sum-1.c or my_sum.c has.
	likeName
	otherName
)

// Every command would pay for compiling these at its start.
var (
	// copyNumber is what a platform or a browser adds to a name that it has seen before.
	copyNumber = lazyRegexp(`(-\d+| ?\(\d+\))+(\.\w+)$`)
	// quotedSource also finds the name in an #include that is made by a macro.
	quotedSource = lazyRegexp(`["<]([^"<>\n]+\.(?:c|cu|h|cuh))[">]`)
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func unnumbered(name string) string { return copyNumber().ReplaceAllString(name, "$2") }

func stemOf(name string) string {
	base := plainName(name)
	return strings.TrimSuffix(base, path.Ext(base))
}

// match finds the source of the lesson that a file is a version of. Of two, the one with the longer name fits better.
func match(s *source, lessons []string) (name string, how likeness) {
	base := plainName(s.name)
	whole := "/" + strings.ToLower(path.Join(path.Dir(s.name), base))
	for _, rule := range []struct {
		how  likeness
		fits func(name string) bool
	}{
		{sameName, func(name string) bool { return strings.HasSuffix(whole, "/"+strings.ToLower(name)) }},
		{sameName, func(name string) bool { return base == plainName(name) }},
		// Canvas itself has added the number.
		{sameName, func(name string) bool { return s.upload != 0 && unnumbered(base) == plainName(name) }},
		{likeName, func(name string) bool {
			return isHeader(base) == isHeader(name) && strings.Contains(stemOf(base), stemOf(name))
		}},
	} {
		fitting := slices.DeleteFunc(slices.Clone(lessons), func(name string) bool { return !rule.fits(name) })
		if len(fitting) > 0 {
			return slices.MaxFunc(fitting, func(a, b string) int { return len(a) - len(b) }), rule.how
		}
	}
	return "", otherName
}

var backupWords = []string{"old", "backup", "backups", "bak", "copy", "orig", "original", "prev", "previous", "test", "tests"}

// looksLikeBackup goes by the words of a name, other than those of the file that is wanted.
func looksLikeBackup(name, wanted string) bool {
	words := strings.FieldsFunc(strings.ReplaceAll(strings.ToLower(name), stemOf(wanted)+".", "."), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(backupWords, word) && word != stemOf(wanted) })
}

// folderOf is empty, or ends with a slash.
func folderOf(name string) string {
	dir, _ := path.Split(name)
	return dir
}

// commonFolder is the deepest folder that holds all of the names.
func commonFolder(names []string) string {
	if len(names) == 0 {
		return ""
	}
	// In sorted order, the first and the last have the least in common.
	common, last := folderOf(slices.Min(names)), slices.Max(names)
	for !strings.HasPrefix(last, common) {
		common = folderOf(strings.TrimSuffix(common, "/"))
	}
	return common
}

func namesOf(sources []*source) (names []string) {
	for _, s := range sources {
		names = append(names, s.name)
	}
	return names
}

// some lists the first few names.
func some(names []string) string {
	const most = 4
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, fmt.Sprintf("%.200s", name))
	}
	if len(names) > most {
		shown = append(shown, fmt.Sprintf("%d more", len(names)-most))
	}
	if len(shown) < 2 {
		return strings.Join(shown, "")
	}
	return strings.Join(shown[:len(shown)-1], ", ") + " and " + shown[len(shown)-1]
}
