package compare

import "slices"

// unmatched stands for the index of a line that the other version lacks.
const unmatched = -1

// maxEdits is how far one search looks. Texts that differ in more lines are aligned a piece at a time, and so perhaps
// not in the best way, but in linear time.
const maxEdits = 1000

// align finds a longest common subsequence by Myers's algorithm. It gives the index in a of each line of b.
func align[T comparable](a, b []T) []int {
	match := slices.Repeat([]int{unmatched}, len(b))
	ids := map[T]int32{}
	for _, line := range a {
		ids[line] = 0
	}
	// A line that only one side has cannot match, and would use up the edits.
	var x, y sequence
	for j, line := range b {
		if _, shared := ids[line]; shared {
			if ids[line] == 0 {
				ids[line] = int32(j + 1)
			}
			y = append(y, item{ids[line], int32(j)})
		}
	}
	for i, line := range a {
		if ids[line] != 0 {
			x = append(x, item{ids[line], int32(i)})
		}
	}
	for len(x) > 0 && len(y) > 0 {
		x, y = alignStart(x, y, match)
	}
	return match
}

// item is a line's text, as a number, and its index.
type item struct{ id, index int32 }

type sequence []item

// alignStart matches as much as maxEdits allow, and returns the rest.
func alignStart(x, y sequence, match []int) (restX, restY sequence) {
	// reach[d][n] is how far into x a path gets with d edits, of which n are deletions. It is then at that index + d - 2n of y.
	var reach [][]int32
	// origin is where that path is after its last edit, and how many deletions it had before. It is negative if there is no such path.
	origin := func(d, n int) (at, earlier int) {
		if d == 0 {
			return 0, 0
		}
		at = unmatched
		if n < d && reach[d-1][n] >= 0 && int(reach[d-1][n])+d-2*n <= len(y) {
			at, earlier = int(reach[d-1][n]), n
		}
		if n > 0 && reach[d-1][n-1] >= 0 && int(reach[d-1][n-1]) < len(x) && int(reach[d-1][n-1]) >= at {
			at, earlier = int(reach[d-1][n-1])+1, n-1
		}
		return at, earlier
	}
	var best struct{ d, n, i, j int }
	for d := 0; d <= maxEdits && best.i+best.j < len(x)+len(y); d++ {
		row := make([]int32, d+1)
		for n := range row {
			i, _ := origin(d, n)
			j := i + d - 2*n
			for i >= 0 && i < len(x) && j < len(y) && x[i].id == y[j].id {
				i, j = i+1, j+1
			}
			row[n] = int32(i)
			if i >= 0 && i+j > best.i+best.j {
				best.d, best.n, best.i, best.j = d, n, i, j
			}
		}
		reach = append(reach, row)
	}
	for d, n := best.d, best.n; d >= 0; d-- {
		from, earlier := origin(d, n)
		for i := from; i < int(reach[d][n]); i++ {
			match[y[i+d-2*n].index] = int(x[i].index)
		}
		n = earlier
	}
	return x[best.i:], y[best.j:]
}

// gap is the lines between two matches: before[i:endI] and after[j:endJ].
type gap struct{ i, endI, j, endJ int }

// gaps lists those of an alignment, where before has so many lines.
func gaps(match []int, lines int) (all []gap) {
	var g gap
	for j, i := range append(slices.Clip(match), lines) {
		if i == unmatched {
			continue
		}
		g.endI, g.endJ = i, j
		if g.i < g.endI || g.j < g.endJ {
			all = append(all, g)
		}
		g = gap{i: i + 1, j: j + 1}
	}
	return all
}
