package event

// Version is the version of the stream. Fields and types may be added without changing it.
const Version = 1

// Event is one item of a run's stream. Exactly one field besides Version is set.
// A stream ends with exactly one End.
type Event struct {
	Version  int          `json:"v"`
	Build    *Build       `json:"build,omitempty"`
	Output   *Output      `json:"output,omitempty"`
	Finding  *Finding     `json:"finding,omitempty"`
	Expect   *Checked     `json:"expect,omitempty"`
	State    *State       `json:"state,omitempty"`
	Device   *DeviceState `json:"device,omitempty"`
	Contents *Contents    `json:"contents,omitempty"`
	Trace    *Trace       `json:"trace,omitempty"`
	Plot     *Plot        `json:"plot,omitempty"`
	File     *FilePart    `json:"file,omitempty"`
	Picture  *Picture     `json:"picture,omitempty"`
	Layout   *Layout      `json:"layout,omitempty"`
	Mode     *Mode        `json:"mode,omitempty"`
	Reply    *Reply       `json:"reply,omitempty"`
	Change   *Change      `json:"change,omitempty"`
	Memory   *Memory      `json:"memory,omitempty"`
	Verdict  *Verdict     `json:"verdict,omitempty"`
	History  *History     `json:"history,omitempty"`
	Frame    *Frame       `json:"frame,omitempty"`
	Restart  *Restart     `json:"restart,omitempty"`
	Progress *Progress    `json:"progress,omitempty"`
	Profile  *Profile     `json:"profile,omitempty"`
	Accesses *Accesses    `json:"accesses,omitempty"`
	Debug    *Debug       `json:"debug,omitempty"`
	Case     *Case        `json:"case,omitempty"`
	End      *End         `json:"end,omitempty"`
}

// Sink takes a run's events in order, from one goroutine. The run sets Version.
type Sink func(Event)

// Build says that a program has been compiled.
type Build struct {
	Program  string `json:"program"`
	Slot     int    `json:"slot"`
	PTXBytes int    `json:"ptx_bytes"`
	// PTX is the module's text, if the request asks for it.
	PTX string `json:"ptx,omitempty"`
	// Unoptimised is the text of a check's second module, which a server compiles for its worker. It reaches no client.
	Unoptimised string `json:"unoptimised,omitempty"`
	// Executable is a CUDA program's host, in its first Build. It too is only for a worker.
	Executable []byte `json:"executable,omitempty"`
}

// Output is one printed line, without its newline.
type Output struct {
	// Program is the program that printed it, or empty for the script.
	Program string `json:"program,omitempty"`
	Text    string `json:"text"`
	// Stderr says that a CUDA program wrote it to its standard error.
	Stderr bool `json:"stderr,omitempty"`
	// Skipped is set on a line of ours that stands for so many which a live mesh printed too fast.
	Skipped int `json:"skipped,omitempty"`
}

// Checked is the outcome of one call of expect.
type Checked struct {
	What string `json:"what"`
	OK   bool   `json:"ok"`
	File string `json:"file"`
	Line int    `json:"line"`
}

// Trace is a batch of finished tasks.
type Trace struct {
	Tasks []Task `json:"tasks"`
	// Missed counts the tasks since the last batch that there was no room for.
	Missed uint64 `json:"missed,omitempty"`
}

// Task is one ticket's run on a node. Times are on the device's clock.
type Task struct {
	System  int    `json:"system"`
	Slot    int    `json:"slot"`
	Node    uint32 `json:"node"`
	Op      uint32 `json:"op"`
	Ticket  uint32 `json:"ticket"`
	StartNS uint64 `json:"start_ns"`
	EndNS   uint64 `json:"end_ns"`
}

// Plot is a chart that the script asked for. A nil value is NaN or infinite.
type Plot struct {
	Title  string     `json:"title"`
	Values []*float64 `json:"values"`
}

// Picture is one frame of an image. Later frames with the same ID replace it.
type Picture struct {
	ID int `json:"id"`
	// Program drew it. For a CUDA program, it is the name of the file.
	Program string `json:"program"`
	Width   int    `json:"width"`
	Height  int    `json:"height"`
	// Format is "rgba8", "gray8" or "f32".
	Format string `json:"format" enum:"rgba8,gray8,f32"`
	Pixels []byte `json:"pixels" nullable:"no"`
}

var pixelBytes = map[string]int{"rgba8": 4, "gray8": 1, "f32": 4}

// PixelBytes is the size of a pixel in a Picture's format, or 0 if there is no such format.
func PixelBytes(format string) int { return pixelBytes[format] }

// Restart says that the run has lost its worker and begins again. All that the stream has said so far is void.
type Restart struct{}

// Progress says how many of a check's schedules have ended. The first has Done 0.
type Progress struct {
	Done  int `json:"done"`
	Total int `json:"total"`
}

// Status is a run's verdict and the command's exit status.
type Status int

// The statuses.
const (
	Passed  Status = 0 // no error was found
	Failed  Status = 1 // the run found an error
	Invalid Status = 2 // the mesh or the call is invalid
	Lacking Status = 3 // the machine lacks something
)

// End closes the stream.
type End struct {
	Status Status `json:"status"`
	Seed   uint64 `json:"seed"`
	// TimeNS is the device's clock, which is virtual in the wasm simulator.
	TimeNS uint64 `json:"time_ns"`
	// Device names the GPU that the run was on. It is empty for a simulator.
	Device string `json:"device,omitempty"`
	// Stopped says that a control ended the run.
	Stopped bool `json:"stopped,omitempty"`
	// UncheckedKernels counts the launched kernels that a check was told to leave out.
	UncheckedKernels int `json:"unchecked_kernels,omitempty"`
}
