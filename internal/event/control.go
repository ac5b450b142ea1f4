package event

// Action says what a Control asks for.
type Action string

// The actions. docs/events.md says which fields each takes, and how it is answered.
const (
	Pause       Action = "pause"
	Resume      Action = "resume"
	SetSpeed    Action = "speed"
	Call        Action = "call"
	Request     Action = "request"
	Push        Action = "push"
	Input       Action = "input"
	StartPolicy Action = "start_policy"
	StopPolicy  Action = "stop_policy"
	Upgrade     Action = "upgrade"
	Rollback    Action = "rollback"
	Reset       Action = "reset"
	Watch       Action = "watch"
	Inspect     Action = "debug"
	Stop        Action = "stop"
)

// MaxControlBytes bounds a control's data, a watched range and a reply's response.
const MaxControlBytes = 64 << 10

// Control is a message from whoever watches a run. The run checks it, and answers with one Reply.
type Control struct {
	// ID is the sender's own, and comes back in the Reply.
	ID uint64 `json:"id"`
	Do Action `json:"do"`

	Program string   `json:"program,omitempty"`
	System  int      `json:"system,omitempty"`
	Op      uint32   `json:"op,omitempty"`
	Arg     uint32   `json:"arg,omitempty"`
	Data    []byte   `json:"data,omitempty"`
	Words   []uint32 `json:"words,omitempty"`
	Offset  uint32   `json:"offset,omitempty"`
	Bytes   uint32   `json:"bytes,omitempty"`
	// Speed is in simulated seconds per second. 0 is as fast as the machine goes.
	Speed float64       `json:"speed,omitempty"`
	Debug *DebugCommand `json:"debug,omitempty"`
	// Files are all of the mesh's, for an upgrade, spelled as in a request to run it.
	Files map[string]string `json:"files,omitempty"`
	// Modules hold the PTX that a server has compiled of them for its run. A client's are ignored.
	Modules map[string][]byte `json:"modules,omitempty"`
}

// Reply answers a Control. With neither Error nor Full, it has been carried out.
type Reply struct {
	ID    uint64 `json:"id"`
	Error string `json:"error,omitempty"`
	// Full says that there was no room, and that nothing was added.
	Full bool `json:"full,omitempty"`
	// Ticket and Result are those of a call or a request.
	Ticket *uint32 `json:"ticket,omitempty"`
	Result *uint32 `json:"result,omitempty"`
	// Response is nil if the program gave none. ResponseBytes is its length before it was cut.
	Response      []byte `json:"response,omitzero"`
	ResponseBytes int    `json:"response_bytes,omitempty"`
	// Findings are those of an upgrade's compiling. They are not the run's, and so leave its status alone.
	Findings []Finding `json:"findings,omitempty"`
	// Note says what an upgrade has left as it was.
	Note string `json:"note,omitempty"`
	// PTX has an upgrade's modules by their programs' names, if the run has asked for its own.
	PTX map[string]string `json:"ptx,omitempty"`
}

// Change says that a program has been upgraded, rolled back or reset, in every system.
type Change struct {
	Do      Action `json:"do"`
	Program string `json:"program"`
	TimeNS  uint64 `json:"time_ns"`
	// Afresh says that its view has been zeroed, and its init runs.
	Afresh bool `json:"afresh,omitempty"`
	// CanRollBack says that it now has a previous image.
	CanRollBack bool   `json:"can_roll_back,omitempty"`
	Message     string `json:"message"`
}

// Mode says how a run that takes controls is going.
type Mode struct {
	// Up says that the script has ended and the mesh runs on.
	Up     bool `json:"up"`
	Paused bool `json:"paused"`
	// Idle says that nothing in the mesh can move until a control comes.
	Idle  bool    `json:"idle"`
	Speed float64 `json:"speed"`
	// Waiting is set if an idle mesh has unfinished tickets or, in one that moves, if a control's ticket is overdue.
	Waiting *Waiting `json:"waiting,omitempty"`
}

// Waiting names the programs whose tickets do not finish, and says where their threads are if the back end can tell.
type Waiting struct {
	Programs []string  `json:"programs"`
	Threads  []Related `json:"threads"`
}

// Memory is the present bytes of the watched range of a view.
type Memory struct {
	TimeNS uint64 `json:"time_ns"`
	Patch
}
