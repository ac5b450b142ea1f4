package compare

// pair is one thing in both versions. It is nil in a version that lacks it.
type pair[T any] struct{ before, after *T }

// pairUp pairs the things that have the same first key, then among the rest those with the same second, and so on.
// Those with one key pair in order. The pairs are in the order of after, and then come the things that only before has.
func pairUp[T any](before, after []T, keys ...func(T) string) []pair[T] {
	pairs, taken := make([]pair[T], len(after)), make([]bool, len(before))
	for j := range after {
		pairs[j].after = &after[j]
	}
	for _, key := range keys {
		waiting := map[string][]int{}
		for i, thing := range before {
			if !taken[i] {
				k := key(thing)
				waiting[k] = append(waiting[k], i)
			}
		}
		for j, thing := range after {
			if pairs[j].before != nil {
				continue
			}
			if k := key(thing); len(waiting[k]) > 0 {
				i := waiting[k][0]
				pairs[j].before, taken[i], waiting[k] = &before[i], true, waiting[k][1:]
			}
		}
	}
	for i := range before {
		if !taken[i] {
			pairs = append(pairs, pair[T]{before: &before[i]})
		}
	}
	return pairs
}

// inOrder is a last key, which pairs whatever is left.
func inOrder[T any](T) string { return "" }
