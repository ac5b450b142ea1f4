package event

// Case is the result of one named case of a grade.
type Case struct {
	Name string `json:"name"`
	OK   bool   `json:"ok"`
	// Points are those earned, which are all of MaxPoints or none.
	Points    float64 `json:"points"`
	MaxPoints float64 `json:"max_points"`
	Hidden    bool    `json:"hidden,omitempty"`
	// Finding is its first error. Of a hidden case, it tells only the kind.
	Finding *Finding `json:"finding,omitempty"`
	// Costs are never those of a hidden case, since an answer could spell its input in them.
	Costs *Counts `json:"costs,omitempty"`
}
