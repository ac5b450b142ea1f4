package event

// Profile is what a run's source lines cost, under NVIDIA's documented rules. It is counts, and no GPU's time.
type Profile struct {
	Lines []ProfileLine `json:"lines"`
	// Kernels are in the order of their first launches.
	Kernels []KernelProfile `json:"kernels,omitempty"`
	// Listings are set if the request asks for them.
	Listings *Listings `json:"listings,omitempty"`
	// Note says in a line why registers, SASS or listings are missing.
	Note string `json:"note,omitempty"`
	// The command adds these for its report. No run sends them.
	Against *Comparison `json:"-"`
	Sweep   []Variant   `json:"-"`
	Code    []LineCode  `json:"-"`
	// Work is set only in a strict check, and there unless the run was TooLong to follow.
	Work    []Work `json:"work,omitempty"`
	TooLong bool   `json:"too_long,omitempty"`
}

// ProfileLine has one line's totals over all warps.
type ProfileLine struct {
	// Kernel is set in a CUDA program, where a line has an entry for each kernel that runs it.
	Kernel string `json:"kernel,omitempty"`
	File   string `json:"file"`
	Line   int    `json:"line"`
	// Source is the text of the line.
	Source string `json:"source,omitempty"`
	// Runtime marks the node loop, which includes waiting for tickets, and as line 0 the runtime's own functions.
	Runtime bool `json:"runtime,omitempty"`
	Counts
	// Global and Shared are its most wasteful request to each.
	Global *Addresses `json:"global,omitempty"`
	Shared *Addresses `json:"shared,omitempty"`
}

// Counts are the costs of a line, or of several.
type Counts struct {
	// Instructions counts each once for a warp, and ActiveLanes once for each lane that took part.
	Instructions int64 `json:"instructions"`
	ActiveLanes  int64 `json:"active_lanes"`
	// IdealSectors is how many of 32 bytes the requests' bytes would fill.
	GlobalRequests int64 `json:"global_requests"`
	GlobalSectors  int64 `json:"global_sectors"`
	IdealSectors   int64 `json:"ideal_sectors"`
	// A request without a bank conflict is one wavefront.
	SharedRequests   int64 `json:"shared_requests"`
	SharedWavefronts int64 `json:"shared_wavefronts"`
	// Barriers counts warps at a block barrier, and BarrierWait the simulated nanoseconds for which they waited.
	Barriers    int64 `json:"barriers"`
	BarrierWait int64 `json:"barrier_wait_ns"`
	// GlobalBytes and SharedBytes are what the lanes have read and written, however many of them asked for the same.
	GlobalBytes int64 `json:"global_bytes"`
	SharedBytes int64 `json:"shared_bytes"`
	// These are the lanes' arithmetic, in which a multiply-add is two.
	FloatOperations   int64 `json:"float_operations"`
	IntegerOperations int64 `json:"integer_operations"`
}

// Add adds other's counts.
func (c *Counts) Add(other Counts) {
	*c = Counts{
		c.Instructions + other.Instructions, c.ActiveLanes + other.ActiveLanes,
		c.GlobalRequests + other.GlobalRequests, c.GlobalSectors + other.GlobalSectors, c.IdealSectors + other.IdealSectors,
		c.SharedRequests + other.SharedRequests, c.SharedWavefronts + other.SharedWavefronts,
		c.Barriers + other.Barriers, c.BarrierWait + other.BarrierWait,
		c.GlobalBytes + other.GlobalBytes, c.SharedBytes + other.SharedBytes,
		c.FloatOperations + other.FloatOperations, c.IntegerOperations + other.IntegerOperations,
	}
}

// Moved is the bytes of the sectors.
func (c Counts) Moved() int64 { return SectorBytes * c.GlobalSectors }

// PerByte divides by the bytes moved. It is 0 if there are none.
func (c Counts) PerByte(operations int64) float64 {
	if c.Moved() == 0 {
		return 0
	}
	return float64(operations) / float64(c.Moved())
}

// Total leaves out the runtime's lines.
func (p *Profile) Total() (total Counts) {
	for _, line := range p.Lines {
		if !line.Runtime {
			total.Add(line.Counts)
		}
	}
	return total
}

// Addresses is one warp's request.
type Addresses struct {
	Write bool `json:"write,omitempty"`
	// Bytes is each lane's size.
	Bytes int `json:"bytes"`
	// Offsets has each lane's distance from a multiple of 128 bytes, or -1 if it took no part.
	Offsets [32]int64 `json:"offsets"`
	// Cost is in sectors or wavefronts, and Ideal is the least for these bytes.
	Cost  int `json:"cost"`
	Ideal int `json:"ideal"`
}
