// Package wire holds the JSON that a server and its clients exchange, as docs/api.md describes it.
// It is promised for ever: add to it, and change nothing.
package wire

import (
	"encoding/base64"
	"encoding/json"
	"unicode/utf8"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
)

// Run asks for a mesh to be run.
type Run struct {
	Name  string            `json:"name,omitempty"`
	Files Files             `json:"files" nullable:"no"`
	Seed  uint64            `json:"seed,omitempty"`
	Args  map[string]string `json:"args,omitempty"`
	// Settings are for the compiler and for a CUDA program's main. They go on top of a cuda.toml.
	Settings mesh.Settings `json:"settings,omitzero"`
	// Stdin is a CUDA program's standard input, unless its cuda.toml names a file.
	Stdin []byte `json:"stdin,omitempty"`
	// On is "wasm", which is the default, or "gpu". Key is for a server that asks one for GPU runs.
	On  string `json:"on,omitempty" enum:"wasm,gpu"`
	Key string `json:"key,omitempty"`
	// Profile asks for that event. Debug, on a websocket, makes the run a session of the debugger.
	Profile   bool   `json:"profile,omitempty"`
	Debug     *Debug `json:"debug,omitempty"`
	TimeoutMS uint32 `json:"timeout_ms,omitempty"`
	// State, Traces and Pictures ask for those samples. Nil leaves it to the route.
	State    *bool `json:"state,omitempty"`
	Traces   *bool `json:"traces,omitempty"`
	Pictures *bool `json:"pictures,omitempty"`
	Record   bool  `json:"record,omitempty"`
	PTX      bool  `json:"ptx,omitempty"`
	// Listings and SASS ask for those parts of the profile.
	Listings bool `json:"listings,omitempty"`
	SASS     bool `json:"sass,omitempty"`
	Diagnose bool `json:"diagnose,omitempty"`
	Live     bool `json:"live,omitempty"`
	Keep     bool `json:"keep,omitempty"`
	// Check, if set, makes the run a check, which has no samples or history and does not stay up.
	Check *Check `json:"check,omitempty"`
	// Grade, if set, is the ID of the lesson that the files answer. The lesson and the server then choose all but PTX and TimeoutMS.
	Grade string `json:"grade,omitempty"`
}

// Check asks for so many schedules, numbered from First. With no Schedules, the server chooses.
type Check struct {
	Schedules uint32 `json:"schedules,omitempty"`
	First     uint32 `json:"first,omitempty"`
	// Kernel, if set, is a regular expression for the CUDA kernels to check.
	Kernel string `json:"kernel,omitempty"`
	// Accepting says that the client may accept findings, and so wants the note on an unfinished pass even beside errors.
	Accepting bool `json:"accepting,omitempty"`
	// Accesses asks for that event in place of the unoptimised pass. It takes one schedule.
	Accesses bool `json:"accesses,omitempty"`
}

// Files holds each file's text by its name. A binary file NAME is there as NAME.base64.
type Files map[string]string

// FilesOf spells files so that JSON, which holds only UTF-8, changes none of their bytes.
func FilesOf(files mesh.Files) Files {
	texts := make(Files, len(files))
	for name, data := range files {
		if utf8.Valid(data) {
			texts[name] = string(data)
		} else {
			texts[name+".base64"] = base64.StdEncoding.EncodeToString(data)
		}
	}
	return texts
}

// MaxBytes fits a message with any mesh that is within the limits, though JSON may take six bytes to spell one.
func MaxBytes(limits mesh.Limits) int64 {
	const namesAndArgs = 1 << 20
	return 6*limits.Bytes + namesAndArgs
}

// Mesh returns the files as package mesh takes them.
func (f Files) Mesh() mesh.Files {
	files := make(mesh.Files, len(f))
	for name, text := range f {
		files[name] = []byte(text)
	}
	return files
}

// Message is one of a run's events, or the server's own word.
type Message struct {
	event.Event
	// Run is the client's number for the run, on a websocket.
	Run     uint32    `json:"run,omitempty"`
	Waiting *Waiting  `json:"waiting,omitempty"`
	Started *Started  `json:"started,omitempty"`
	Error   *Error    `json:"error,omitempty"`
	Pong    *struct{} `json:"pong,omitempty"`
}

// Waiting says that a run is in the queue. Place 1 is next.
type Waiting struct {
	Place int `json:"place"`
}

// Started says that a run has begun.
type Started struct {
	// Worker is nil if the run is on the server itself.
	Worker *Worker `json:"worker,omitempty"`
}

// Worker is what a worker says of itself.
type Worker struct {
	// Name may be empty.
	Name string `json:"name"`
	// On is "wasm" or "gpu".
	On     string `json:"on" enum:"wasm,gpu"`
	Device string `json:"device"`
}

// Workers says who takes a server's runs.
type Workers struct {
	// Accepted is false for a server without a token, which takes no workers.
	Accepted    bool `json:"accepted"`
	KeyRequired bool `json:"key_required"`
	// Online has an entry for each worker and kind of device.
	Online []Online `json:"online"`
	// Waiting counts the GPU runs in the queue.
	Waiting int `json:"waiting"`
}

// Online is a worker that can take Places runs at once, and has Busy.
type Online struct {
	Worker
	Places int `json:"places"`
	Busy   int `json:"busy"`
}

// Error says why a request or a message is refused.
type Error struct {
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
	// Stopping says that the server is shutting down, so the client has done nothing wrong and may connect again.
	Stopping bool `json:"stopping,omitempty"`
}

// Profiles asks how one profile differs from a baseline's. Each should have its Listings.
type Profiles struct {
	Before event.Profile `json:"before"`
	After  event.Profile `json:"after"`
}

// Share is a mesh to be shared, or one that was.
type Share struct {
	Name  string `json:"name"`
	Files Files  `json:"files" nullable:"no"`
	// View is the page's own note of what was open.
	View json.RawMessage `json:"view,omitempty"`
}

// Shared is the answer to a new share.
type Shared struct {
	ID string `json:"id"`
	// Path is the page's link, relative to the server's root.
	Path string `json:"path"`
}

// Seed is the one that the share's page had.
func (s Share) Seed() uint64 {
	var view struct{ Seed uint64 }
	_ = json.Unmarshal(s.View, &view) // As on the page, a seed that is none counts as 0.
	return view.Seed
}
