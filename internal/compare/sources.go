package compare

import (
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"meshplayground/internal/event"
)

// sources say which line of one version is which of the other.
type sources struct {
	// before and after have the lines' texts, with single spaces.
	before, after     map[event.Place]string
	forward, backward map[event.Place]event.Place
}

// file has the lines that are not blank, and their numbers.
type file struct {
	name    string
	texts   []string
	numbers []int
}

func (f *file) place(i int) event.Place { return event.Place{File: f.name, Line: f.numbers[i]} }

func matchSources(before, after *event.Profile) *sources {
	s := &sources{forward: map[event.Place]event.Place{}, backward: map[event.Place]event.Place{}}
	var old, now []file
	old, s.before = filesOf(before)
	now, s.after = filesOf(after)
	for _, p := range pairFiles(old, now) {
		for j, i := range matchLines(p.before.texts, p.after.texts) {
			if i != unmatched {
				s.forward[p.before.place(i)], s.backward[p.after.place(j)] = p.after.place(j), p.before.place(i)
			}
		}
	}
	return s
}

// filesOf takes the lines of the listings, and those that the profile quotes.
func filesOf(p *event.Profile) (files []file, texts map[event.Place]string) {
	texts = map[event.Place]string{}
	numbers := map[string][]int{}
	add := func(name string, number int, text string) {
		at := event.Place{File: name, Line: number}
		if _, known := texts[at]; !known {
			texts[at], numbers[name] = singleSpaced(text), append(numbers[name], number)
		}
	}
	if p.Listings != nil {
		for name, whole := range p.Listings.Sources {
			number := 0
			for text := range strings.Lines(whole) {
				number++
				if strings.TrimSpace(text) != "" {
					add(name, number, text)
				}
			}
		}
	}
	for _, line := range p.Lines {
		if !line.Runtime {
			add(line.File, line.Line, line.Source)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(numbers)) {
		f := file{name: name, numbers: numbers[name]}
		slices.Sort(f.numbers)
		for i := range f.numbers {
			f.texts = append(f.texts, texts[f.place(i)])
		}
		files = append(files, f)
	}
	return files, texts
}

func singleSpaced(text string) string { return strings.Join(strings.Fields(text), " ") }

// pairFiles goes by names, and then by contents. It leaves out the files that one version lacks.
func pairFiles(before, after []file) (pairs []pair[file]) {
	var gone, come []*file
	for _, p := range pairUp(before, after, func(f file) string { return f.name }, func(f file) string { return path.Base(f.name) }) {
		switch {
		case p.after == nil:
			gone = append(gone, p.before)
		case p.before == nil:
			come = append(come, p.after)
		default:
			pairs = append(pairs, p)
		}
	}
	// A line that just one of the old files has is a vote for that one.
	owners := map[string]*file{}
	for _, f := range gone {
		for _, text := range f.texts {
			if owner, known := owners[text]; !known {
				owners[text] = f
			} else if owner != f {
				owners[text] = nil
			}
		}
	}
	votes := map[pair[file]]int{}
	var candidates []pair[file]
	for _, f := range come {
		for _, text := range f.texts {
			if p := (pair[file]{owners[text], f}); p.before != nil {
				votes[p]++
				if votes[p] == 1 {
					candidates = append(candidates, p)
				}
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b pair[file]) int { return votes[b] - votes[a] })
	if len(gone) == 1 && len(come) == 1 {
		candidates = []pair[file]{{gone[0], come[0]}}
	}
	taken := map[*file]bool{}
	for _, p := range candidates {
		if !taken[p.before] && !taken[p.after] {
			pairs, taken[p.before], taken[p.after] = append(pairs, p), true, true
		}
	}
	return pairs
}

// matchLines is align for sources. It also follows the lines that have been moved or edited.
func matchLines(before, after []string) []int {
	m := matching{before: before, after: after, match: align(before, after), taken: make([]bool, len(before))}
	for _, i := range m.match {
		if i != unmatched {
			m.taken[i] = true
		}
	}
	between := gaps(m.match, len(before))
	m.followMoves()
	for _, g := range between {
		m.followEdits(g)
	}
	return m.match
}

type matching struct {
	before, after []string
	match         []int
	// taken marks the lines of before that have a match.
	taken []bool
}

func (m *matching) join(i, j int) { m.match[j], m.taken[i] = i, true }

func (m *matching) areFree(i, j int) bool {
	return i >= 0 && j >= 0 && i < len(m.before) && j < len(m.after) && !m.taken[i] && m.match[j] == unmatched
}

// followMoves matches a text that each version has just once among its unmatched lines, and the equal lines around it.
func (m *matching) followMoves() {
	gone, come := map[string][]int{}, map[string]int{}
	for i, text := range m.before {
		if !m.taken[i] {
			gone[text] = append(gone[text], i)
		}
	}
	for j, text := range m.after {
		if m.match[j] == unmatched {
			come[text]++
		}
	}
	for j, text := range m.after {
		if come[text] != 1 || len(gone[text]) != 1 || !m.areFree(gone[text][0], j) {
			continue
		}
		i := gone[text][0]
		m.join(i, j)
		for _, step := range []int{-1, 1} {
			for n := step; m.areFree(i+n, j+n) && m.before[i+n] == m.after[j+n]; n += step {
				m.join(i+n, j+n)
			}
		}
	}
}

const (
	// A line counts as an edit of another if they have this share of their words in common.
	leastLikeness = 0.5
	// lookAhead is how many of a gap's lines are tried for each, and mostWords how much of each.
	lookAhead, mostWords = 16, 32
)

// followEdits matches a gap's lines with those that are most like them. A line that takes the place of just one is its edit in any case.
func (m *matching) followEdits(g gap) {
	if g.endI-g.i == 1 && g.endJ-g.j == 1 && m.areFree(g.i, g.j) {
		m.join(g.i, g.j)
		return
	}
	old, now := wordsOf(m.before[g.i:g.endI]), wordsOf(m.after[g.j:g.endJ])
	// closest gives the one of the candidates that is most like the words, among those that are free.
	closest := func(words []string, candidates [][]string, first int, isFree func(int) bool) int {
		best, most := unmatched, 0.0
		for n := first; n < min(first+lookAhead, len(candidates)); n++ {
			if like := likeness(words, candidates[n]); like > most && like >= leastLikeness && isFree(n) {
				best, most = n, like
			}
		}
		return best
	}
	next := 0
	for j := range now {
		i := closest(now[j], old, next, func(i int) bool { return m.areFree(g.i+i, g.j+j) })
		if i != unmatched && closest(old[i], now, j, func(j int) bool { return m.areFree(g.i+i, g.j+j) }) == j {
			m.join(g.i+i, g.j+j)
			next = i + 1
		}
	}
}

// wordsOf gives each line's names and numbers, sorted.
func wordsOf(lines []string) [][]string {
	all := make([][]string, len(lines))
	for i, line := range lines {
		words := strings.FieldsFunc(line, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		all[i] = words[:min(len(words), mostWords)]
		slices.Sort(all[i])
	}
	return all
}

func likeness(a, b []string) float64 {
	common := 0
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch strings.Compare(a[i], b[j]) {
		case -1:
			i++
		case 1:
			j++
		default:
			common, i, j = common+1, i+1, j+1
		}
	}
	return 2 * float64(common) / float64(max(len(a)+len(b), 1))
}
