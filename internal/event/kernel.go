package event

// SectorBytes is the size of the pieces in which global memory is moved.
const SectorBytes = 32

// KernelProfile has the totals of a kernel, or of a mesh's program, over all its launches.
type KernelProfile struct {
	Name string `json:"name"`
	// Module names the PTX that has it, and Entry is its name there.
	Module string `json:"module"`
	Entry  string `json:"entry"`
	// Arch is the architecture's number, such as 80 for sm_80.
	Arch int `json:"arch"`
	Counts
	// BytesMoved is the size of its sectors, and the other two are its operations for each of those bytes.
	BytesMoved     int64   `json:"bytes_moved"`
	FloatPerByte   float64 `json:"float_operations_per_byte"`
	IntegerPerByte float64 `json:"integer_operations_per_byte"`
	// Launches has an entry for each size of block and of dynamic shared memory.
	Launches []Launches `json:"launches"`
	// Assembly is set where ptxas is installed.
	Assembly *Assembly `json:"assembly,omitempty"`
}

// Add adds to its counts, and to what follows from them.
func (k *KernelProfile) Add(more Counts) {
	k.Counts.Add(more)
	k.BytesMoved, k.FloatPerByte, k.IntegerPerByte = k.Moved(), k.PerByte(k.FloatOperations), k.PerByte(k.IntegerOperations)
}

// LeastOccupancy is that of the launches which fill a multiprocessor worst. It is nil if none is known.
func (k *KernelProfile) LeastOccupancy() (least *Occupancy) {
	for _, l := range k.Launches {
		if l.Occupancy != nil && (least == nil || l.Occupancy.Warps < least.Warps) {
			least = l.Occupancy
		}
	}
	return least
}

// Launches are so many of a kernel's, whose blocks are alike.
type Launches struct {
	Count              int        `json:"count"`
	Threads            int        `json:"threads"`
	DynamicSharedBytes int        `json:"dynamic_shared_bytes"`
	Occupancy          *Occupancy `json:"occupancy,omitempty"`
}

// Occupancy says how many Blocks a multiprocessor can hold at once, and how many of its MostWarps they are.
type Occupancy struct {
	Blocks    int `json:"blocks"`
	Warps     int `json:"warps"`
	MostWarps int `json:"most_warps"`
	// LimitedBy names each resource that has no room for one more block.
	LimitedBy []string `json:"limited_by" enum:"warps,blocks,registers,shared memory,barriers"`
}

// Percent is the share of the warps.
func (o *Occupancy) Percent() float64 { return 100 * float64(o.Warps) / float64(max(o.MostWarps, 1)) }

// Assembly is what NVIDIA's assembler has made of a kernel. SharedBytes and Barriers are a block's, and the rest a thread's.
type Assembly struct {
	Registers   int `json:"registers"`
	SharedBytes int `json:"static_shared_bytes"`
	Barriers    int `json:"barriers"`
	StackBytes  int `json:"stack_bytes"`
	// These are the sizes of the instructions' operands, however often they run.
	SpillStoreBytes int `json:"spill_store_bytes"`
	SpillLoadBytes  int `json:"spill_load_bytes"`
	// SASS is set if the request asks for it, and nvdisasm is installed.
	SASS []CodeLine `json:"sass,omitempty"`
}

// CodeLine is an instruction or a label, with the source line that it comes from if that is known.
type CodeLine struct {
	Text string `json:"text"`
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

// Listings are the texts that a profile counts: the sources by their files' names, and the PTX by its modules'.
type Listings struct {
	Sources map[string]string `json:"sources"`
	PTX     map[string]string `json:"ptx"`
}
