package check

import "slices"

const (
	// keptVersions is how far back a load can go.
	keptVersions = 3
	// A version that more than maxWitnesses warps have read is taken to have reached all.
	maxWitnesses = 16
)

// keepOlder links a new version to the one before. Volatile writes
// are seen at once, since the log does not say what they replaced.
func (c *Checker) keepOlder(v, old *version) {
	if c.options.Staleness == 0 || !v.write.site.Strong() {
		return
	}
	if v.write.warp == c.host.warp && old.write == nil && old.value == v.value {
		// The host does not say either, and nobody had read the word.
		return
	}
	v.older = old
	for range keptVersions - 1 {
		if old = old.older; old == nil {
			return
		}
	}
	old.older = nil
}

// choose picks the version that a strong read returns.
func (c *Checker) choose(t *touch, wd *word) *version {
	v := wd.newest
	for v.older != nil && t.site.Result.Bytes > 0 && c.random.Float64() < c.options.Staleness && !c.mustSee(t, v) {
		v = v.older
	}
	return v
}

// mustSee reports whether coherence, or a sequentially consistent fence, forbids a load to return what came before a version.
func (c *Checker) mustSee(t *touch, v *version) bool {
	w := t.warp
	known := func(r reader) bool {
		return w.unseen(t.lane, r.warp, r.time, r.lanes) != r.lanes ||
			c.flushed.unseen(r.warp, r.time, r.lanes) != r.lanes || w.node.flushed.unseen(r.warp, r.time, r.lanes) != r.lanes
	}
	return c.readers.forgot || known(reader{v.write, 1 << v.lane}) || slices.ContainsFunc(v.seenBy, known)
}
