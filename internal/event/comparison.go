package event

// Comparison says how a profile differs from that of a baseline. Before is always the baseline's.
type Comparison struct {
	// Total has the counts that have changed over all lines.
	Total []CountChange `json:"total" nullable:"no"`
	// Kernels and Lines have only those with a change. The lines with the largest come first.
	Kernels []KernelChange `json:"kernels" nullable:"no"`
	Lines   []LineChange   `json:"lines" nullable:"no"`
	// Columns are enough of the counts for a table to show a change in each of the Lines.
	Columns []CountName `json:"columns" nullable:"no"`
	// PTX is empty if the code is the same, and also if it is Unlisted: a profile lacks its Listings.
	PTX      []Hunk `json:"ptx" nullable:"no"`
	Unlisted bool   `json:"unlisted,omitempty"`
}

// CountName is a count's name in JSON, and for people.
type CountName struct {
	Count string `json:"count"`
	Title string `json:"title"`
}

// CountChange is a count in both versions.
type CountChange struct {
	CountName
	Before float64 `json:"before"`
	After  float64 `json:"after"`
}

// KernelChange has a kernel's name in each version that runs it.
type KernelChange struct {
	Before  string        `json:"before,omitempty"`
	After   string        `json:"after,omitempty"`
	Changes []CountChange `json:"changes" nullable:"no"`
}

// LineChange has a line's place in each version that has it.
type LineChange struct {
	Kernel string `json:"kernel,omitempty"`
	Before *Place `json:"before,omitempty"`
	After  *Place `json:"after,omitempty"`
	// Source is its latest text, and Edit what has become of that.
	Source  string        `json:"source"`
	Edit    string        `json:"edit,omitempty" enum:"added,removed,edited"`
	Changes []CountChange `json:"changes" nullable:"no"`
}

// Hunk is a stretch of a function's PTX. As in a unified diff, each line starts with "-", "+" or a space.
type Hunk struct {
	Function string `json:"function"`
	// Place is the source line of its first change, if that has one.
	Place *Place   `json:"place,omitempty"`
	Lines []string `json:"lines" nullable:"no"`
}

// Variant is one run of a sweep, which profiles a program with each of several values of its macros.
type Variant struct {
	// Defines has those macros, each as NAME=VALUE.
	Defines  []string   `json:"defines"`
	OK       bool       `json:"ok"`
	Status   Status     `json:"status"`
	Output   []string   `json:"output"`
	Findings []*Finding `json:"findings"`
	// A run that has failed may have some counts.
	Total   Counts          `json:"total"`
	Kernels []KernelProfile `json:"kernels,omitempty"`
	Lines   []ProfileLine   `json:"lines,omitempty"`
}

// LineCode is all that a kernel has for one source line.
type LineCode struct {
	Kernel string
	Place
	Source    string
	PTX, SASS []string
}
