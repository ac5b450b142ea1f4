package run

import (
	"meshplayground/internal/clang"
	"meshplayground/internal/cuda/process"
	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/sandbox"
)

// A supervisor and its child exchange these as lines of JSON. Both are the same binary, so they can change freely.

// order is the first line of a child's input. All later ones are answers.
type order struct {
	Request Request
	// Files take the place of the request's. Their bytes follow the line, since JSON would make several copies of large ones.
	Files []attachedFile
	// On, Dir and Prebuilt are the request's, whose JSON leaves them out so that no client can choose them.
	On, Dir, Prebuilt string
	Card              int
	TakesControls     bool
	HasStdin          bool
	// HostRefusal, if set, is why a CUDA program may not have a main function.
	HostRefusal *event.Finding
}

type attachedFile struct {
	Name string
	Size int
}

// detachFiles takes the files out of the request, and returns the bytes that are to follow the order.
func (o *order) detachFiles() (attachments [][]byte) {
	for name, data := range o.Request.Files {
		o.Files, attachments = append(o.Files, attachedFile{name, len(data)}), append(attachments, data)
	}
	o.Request.Files = nil
	return attachments
}

// receiveFiles undoes detachFiles.
func (o *order) receiveFiles(from *sandbox.Parent) {
	o.Request.Files = mesh.Files{}
	for _, file := range o.Files {
		o.Request.Files[file.Name] = from.ReceiveBytes(file.Size)
	}
}

// answer is the compiler's output for one of the units that the child has asked for.
type answer struct {
	Unit   int
	Output clang.Output
	// Refusal ends the answers for a check's unoptimised build, which the check can do without.
	Refusal *event.Finding
	// Interrupt comes in place of an answer, and ends the run's context.
	Interrupt bool
	// Stdin comes in place of one too. It has the next bytes of standard input, or none at its end.
	Stdin *[]byte `json:",omitempty"`
	// So do Host, which answers a request, and HostExit, which comes once for each host.
	Host     *hostAnswer   `json:",omitempty"`
	HostExit *process.Exit `json:",omitempty"`
}

// message is a line of a child's output. It holds an event, or one of the other fields.
type message struct {
	event.Event
	// Batch stands for several events of a trusted child.
	Batch *batch `json:"batch,omitempty"`
	// Units are what a confined child wants compiled. Its Level counts only for the debugger and a check, which have two builds.
	Units []clang.Unit `json:"units,omitempty"`
	Level clang.Level  `json:"level,omitempty"`
	// Overdue is a limit that the run has passed. The child says so at once, in case it is in an operation that cannot be interrupted.
	Overdue *event.Finding `json:"overdue,omitempty"`
	// OutOfMemory is the last message of a trusted child that has ended itself for passing a limit on memory.
	OutOfMemory *event.Finding `json:"out_of_memory,omitempty"`
	// Card names the GPU that the child has taken.
	Card string `json:"card,omitempty"`
	// WantsStdin asks for the next bytes of standard input, and AwaitsStdin is for Env.OnStdinWait.
	WantsStdin  bool `json:"wants_stdin,omitempty"`
	AwaitsStdin bool `json:"awaits_stdin,omitempty"`
	// Host is what a confined child wants done with a CUDA program's host.
	Host *hostRequest `json:"host,omitempty"`
	// Asleep is for Env.OnSleep.
	Asleep *bool `json:"asleep,omitempty"`
}
