package event

// Layout is what stays the same until a Change. Every system has a mailbox of this shape.
type Layout struct {
	Systems      int `json:"systems"`
	MailboxBytes int `json:"mailbox_bytes"`
	// Regions are the parts of the mailbox that are in use, in order.
	Regions  []Region        `json:"regions"`
	Programs []ProgramLayout `json:"programs"`
}

// Range is some bytes of a mailbox or of a view.
type Range struct {
	Offset uint32 `json:"offset"`
	Bytes  uint32 `json:"bytes"`
}

// Region is a part of the mailbox.
type Region struct {
	// Kind is "header", "table", "extensions", "exchange", "control", "print" or "view".
	Kind string `json:"kind"`
	// Program owns a control block or a view.
	Program string `json:"program,omitempty"`
	Range
}

// ProgramLayout is a program's manifest. View lies in the mailbox, and the other offsets in the view.
type ProgramLayout struct {
	Name         string `json:"name"`
	Slot         int    `json:"slot"`
	File         string `json:"file"`
	Nodes        int    `json:"nodes"`
	Warps        int    `json:"warps"`
	SharedBytes  uint32 `json:"shared_bytes"`
	ScratchBytes uint32 `json:"scratch_bytes"`

	Policy   string  `json:"policy"`
	Hz       float64 `json:"hz"`
	Fanout   int     `json:"fanout"`
	Lockstep bool    `json:"lockstep,omitempty"`

	View Range `json:"view"`
	// Input has the queue's counts as well as its bytes, and Inbox both rings.
	Input    Range `json:"input,omitzero"`
	Request  Range `json:"request,omitzero"`
	Response Range `json:"response,omitzero"`
	Inbox    Range `json:"inbox,omitzero"`

	Fields []FieldLayout `json:"fields,omitempty"`
	Feeds  []string      `json:"feeds,omitempty"`
	Reads  []string      `json:"reads,omitempty"`
	// ReadsAll says that it may read the whole mailbox.
	ReadsAll bool `json:"reads_all,omitempty"`
}

// FieldLayout is a named word of a view.
type FieldLayout struct {
	Name   string `json:"name"`
	Type   string `json:"type"`
	Offset uint32 `json:"offset"`
}
