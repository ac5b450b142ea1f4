package compare

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func longestCommon(a, b []int) int {
	row := make([]int, len(b)+1)
	for _, x := range a {
		last := slices.Clone(row)
		for j, y := range b {
			row[j+1] = max(row[j], last[j+1])
			if x == y {
				row[j+1] = last[j] + 1
			}
		}
	}
	return row[len(b)]
}

func randomLines(r *rand.Rand, lines, kinds int) []int {
	text := make([]int, lines)
	for i := range text {
		text[i] = r.IntN(kinds)
	}
	return text
}

// matches counts those of an alignment, which must be of equal lines and in order.
func matches(t *testing.T, a, b []int) (count int) {
	last := -1
	for j, i := range align(a, b) {
		if i == unmatched {
			continue
		}
		if i <= last || a[i] != b[j] {
			t.Fatalf("line %d of %v is matched with line %d of %v", j, b, i, a)
		}
		last, count = i, count+1
	}
	return count
}

func TestAlignFindsALongestSubsequence(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		kinds := 1 + r.IntN(6)
		a, b := randomLines(r, r.IntN(25), kinds), randomLines(r, r.IntN(25), kinds)
		if got, want := matches(t, a, b), longestCommon(a, b); got != want {
			t.Fatalf("%v and %v have %d matches, want %d", a, b, got, want)
		}
	}
}

func TestAlignGoesOnPastItsEdits(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	a, b := randomLines(r, 3*maxEdits, 8), randomLines(r, 3*maxEdits, 8)
	if got, best := matches(t, a, b), longestCommon(a, b); got < best*9/10 {
		t.Errorf("got %d matches of %d", got, best)
	}
}

func BenchmarkAlignUnrelatedTexts(b *testing.B) {
	for _, lines := range []int{10_000, 100_000} {
		r := rand.New(rand.NewPCG(5, 6))
		x, y := randomLines(r, lines, 1000), randomLines(r, lines, 1000)
		b.Run(fmt.Sprint(lines), func(b *testing.B) {
			for b.Loop() {
				align(x, y)
			}
		})
	}
}
