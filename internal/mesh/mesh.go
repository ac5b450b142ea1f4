// Package mesh reads a mesh or a CUDA program from a folder, a .txtar or a lone source file, and checks it.
// What it returns is valid: no later stage need check a manifest's values again.
package mesh

// Files are a mesh's files by their relative, slash-separated names.
type Files map[string][]byte

// Mesh is a set of programs and the script that drives them.
type Mesh struct {
	// Files has no hidden files, and its sources are plain text.
	Files Files
	// Programs are in slot order, which is name order.
	Programs []*Program
	// Upgrades are the images that the script can swap in. Each is named after its source's path, without the extension.
	// Unless one has a Manifest, only its Name, Dir and Main count.
	Upgrades []*Program
	// Script is the name of the host script in Files, or empty.
	Script string
	// Systems is how many copies of the mesh run, each with its own mailbox.
	Systems int
}

// Program returns the program of that name, or nil.
func (m *Mesh) Program(name string) *Program {
	for _, p := range m.Programs {
		if p.Name == name {
			return p
		}
	}
	return nil
}

// Names returns the programs' names in slot order.
func (m *Mesh) Names() []string {
	names := make([]string, len(m.Programs))
	for slot, p := range m.Programs {
		names[slot] = p.Name
	}
	return names
}

// Program is one manifest with its defaults filled in and its names resolved.
type Program struct {
	Name string
	Slot int
	// Dir is the program's folder in Files, "." at the root. Manifest is empty if it has none.
	Dir      string
	Manifest string
	// Main is the .c file that holds MESH_PROGRAM, or the .ptx file.
	Main string

	// Nodes is 0 for "fit".
	Nodes, Warps int
	// ViewOffset is where the view lies in the mailbox.
	ViewOffset, ViewBytes     uint32
	SharedBytes, ScratchBytes uint32
	Param                     uint32
	// ViewABI is the revision of the view's layout, and SnapBytes how many of its first bytes a rollback restores.
	ViewABI   string
	SnapBytes uint32
	// Replaces is the name that an upgrade's manifest gives, if any.
	Replaces string

	// Counters has "" for an unused counter.
	Counters [4]string
	Fields   []Field
	// ReadsMask has a bit for each slot whose view it may read, and all bits for "*".
	ReadsMask uint32

	// Input has the queue's offset and the size of its data. An absent window is zero.
	Input, Request, Response Window
	Inbox                    *Inbox
	// RequestToAll gives every node a ticket for each request.
	RequestToAll bool
	// FeedsMask has a bit for each slot whose inbox it may push to, its own aside.
	FeedsMask uint32

	Policy    Policy
	Hz        float64
	Fanout    int
	Autostart bool
	Lockstep  bool
	// ArgFromView adds the view's u32 at ArgOffset to the arg of each of the policy's tickets.
	ArgFromView bool
	ArgOffset   uint32
	// FreeFlight makes a continuous policy replace each ticket that ends, without waiting for the rest of its batch.
	FreeFlight bool
}

// Window is a range of a view.
type Window struct{ Offset, Bytes uint32 }

// Inbox is a program's pipe, in its view.
type Inbox struct {
	Offset, Capacity, RecordBytes uint32
	Type                          string
}

// Field names a word of a view. Type is "u32", "f32" or "u64".
type Field struct {
	Name, Type string
	Offset     uint32
}

// Bytes is the size of the field's type.
func (f Field) Bytes() uint32 {
	if f.Type == "u64" {
		return 8
	}
	return 4
}

// Policy says which tickets a started program gets.
type Policy string

// The policies.
const (
	OnDemand   Policy = "on_demand"
	Continuous Policy = "continuous"
	Periodic   Policy = "periodic"
	Job        Policy = "job"
)

// Repeats reports whether the policy sends batches while it is started.
func (p Policy) Repeats() bool { return p == Continuous || p == Periodic }
