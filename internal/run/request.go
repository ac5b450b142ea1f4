package run

import (
	"cmp"
	"time"

	"meshplayground/internal/clang"
	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/run/budget"
	"meshplayground/internal/wire"
)

// The back ends.
const (
	Wasm = "wasm"
	// Native runs a program as machine code, unconfined, so it is only for a person's own meshes.
	Native = "native"
	// GPU always runs in a child, since only the end of its process stops a kernel.
	GPU = "gpu"
)

// Request says what to run, and in which mode. It is plain data, which can be sent to a child or a worker.
type Request struct {
	Files mesh.Files `json:"files"`
	// Hidden, if set, has HiddenScript and its data. No compiler is given them, so a program cannot include them.
	Hidden mesh.Files `json:"hidden,omitempty"`
	// Name is the mesh's name, which a program at its root has by default.
	Name   string            `json:"name"`
	Seed   uint64            `json:"seed"`
	Args   map[string]string `json:"args,omitempty"`
	Limits Limits            `json:"limits"`
	// Settings are the command line's, with names of Files in place of its paths.
	Settings mesh.Settings `json:"settings,omitzero"`
	// Input, if set, is all of a CUDA program's standard input, for a run that has no Env.Stdin.
	Input []byte `json:"input,omitempty"`
	// Dir is the folder that the host of a person's own CUDA program works in. If it is empty, the host gets a private one.
	// It has no JSON, so that no request from elsewhere can name a folder.
	Dir string `json:"-"`
	// Prebuilt, in place of Files, is the path of an executable that nvcc has built. Like Dir, it has no JSON.
	Prebuilt string `json:"-"`
	// Mode says what to do with the mesh. Nil means Plain{}. encoding.go has its JSON.
	Mode Mode `json:"-"`
	// On is the back end. Empty means Wasm. It has no JSON, so that no request from elsewhere can choose Native.
	On string `json:"-"`
	// Level is the compiler's optimisation level.
	Level clang.Level `json:"level,omitempty"`
	// PTX asks for each program's PTX in its Build event.
	PTX bool `json:"ptx,omitempty"`
	// Listings and SASS ask for those parts of a plain run's Profile.
	Listings bool `json:"listings,omitempty"`
	SASS     bool `json:"sass,omitempty"`
	// Modules, if set, hold each program's PTX by its name, from a BuildOnly run of the same files.
	// The run then needs no clang, and does not repeat that one's warnings.
	Modules map[string][]byte `json:"modules,omitempty"`
	// Unoptimised are the modules for a check's last pass, from the same run.
	Unoptimised map[string][]byte `json:"unoptimised,omitempty"`
	// Executable is a CUDA program's host, from the same run.
	Executable []byte `json:"executable,omitempty"`
}

// Mode is a Plain, Check, Debug, Diagnose or BuildOnly. Each holds only the options that apply to it.
type Mode interface{ isMode() }

func (Plain) isMode()     {}
func (Check) isMode()     {}
func (Debug) isMode()     {}
func (Diagnose) isMode()  {}
func (BuildOnly) isMode() {}

// Plain runs the script once, without the checkers.
type Plain struct {
	// State, Traces and Pictures ask for those samples, Record for the History, and Profile for that event.
	State, Traces, Pictures, Record, Profile bool
	// Stay says what happens when the script has ended.
	Stay Stay
	// Cores is how many a grid's blocks may run on, which changes no result. 0 means one.
	Cores int
}

// Stay says whether a mesh stays up after its script, for controls to work on.
type Stay int

// The values of Stay.
const (
	StayNever Stay = iota
	// StayIfDriven keeps the mesh up if a policy is still sending it tickets.
	StayIfDriven
	StayAlways
)

// DefaultSchedules is how many schedules a check tries, unless told otherwise.
const DefaultSchedules = 8

// Check runs the script under the checkers, once for each of several schedules. Schedule 0 is the one that
// a plain run takes. A check sends no samples, and Stop is its only control.
type Check struct {
	// First is the number of the first of the Schedules, which are at least one.
	First     int `json:"first,omitempty"`
	Schedules int `json:"schedules"`
	// Cores is how many run at once. 0 means one.
	Cores int `json:"cores,omitempty"`
	// Strict is for grading. It ignores the comments that allow a race, makes every race an error, and stops at the first schedule that fails.
	Strict bool `json:"strict,omitempty"`
	// Kernel, if set, is a regular expression for the names of the CUDA kernels to check. The others only run.
	Kernel string `json:"kernel,omitempty"`
	// Accepting says that the caller may accept findings, so that it must hear of an unfinished pass even beside errors.
	Accepting bool `json:"accepting,omitempty"`
	// Accesses asks for that event. The check must have one schedule, and has no unoptimised pass.
	Accesses bool `json:"accesses,omitempty"`
	// Profile asks for a profile of the first schedule. A mesh that is right then fails if it passes the Budget.
	Profile bool           `json:"-"`
	Budget  *budget.Budget `json:"-"`
}

// Debug is a session of the debugger. It records one schedule, and answers each Inspect control with a Debug event.
type Debug wire.Debug

// Diagnose only reports what is wrong with the manifests, the script and the C.
type Diagnose struct{}

// BuildOnly ends the run after its Build events.
type BuildOnly struct {
	// For, if set, is the check that the modules are meant for. The events then have the unoptimised ones too.
	For *Check
	// Upgrade says that they are for a run that is up. Only the queue reads it.
	Upgrade bool
}

// Validate says whether the back end can do what the mode asks. That is all that the types leave open.
// Its message is in the words of the server's JSON, since the command line has no way to ask for such a run.
func (r Request) Validate() error {
	on := cmp.Or(r.On, Wasm)
	switch {
	case on == Wasm:
	case r.AsCheck() != nil:
		return usagef(`"check" needs the simulator, as "grade" does, so "on" cannot be %q`, on)
	case r.Profiles() || r.Debugs():
		return usagef(`"profile" and "debug" need the simulator, so "on" cannot be %q`, on)
	}
	return nil
}

func usagef(format string, args ...any) error {
	return event.Errorf(event.Usage, event.Place{}, format, args...)
}

// AsPlain returns the options of a plain run, which in any other mode are all off.
func (r Request) AsPlain() Plain {
	plain, _ := r.Mode.(Plain)
	return plain
}

// AsCheck returns a copy of the check that the request runs or builds for, or else nil.
func (r Request) AsCheck() *Check {
	switch mode := r.Mode.(type) {
	case Check:
		return &mode
	case BuildOnly:
		if mode.For != nil {
			return new(*mode.For)
		}
	}
	return nil
}

// Debugs reports whether the mode is Debug.
func (r Request) Debugs() bool {
	_, ok := r.Mode.(Debug)
	return ok
}

// Diagnoses reports whether the mode is Diagnose.
func (r Request) Diagnoses() bool { return r.Mode == Diagnose{} }

// CompilesEdit reports whether the run only compiles, for somebody who is editing: as a diagnosis, or for an upgrade.
func (r Request) CompilesEdit() bool { return r.Diagnoses() || r.Mode == BuildOnly{Upgrade: true} }

// Profiles reports whether the run sends a Profile event.
func (r Request) Profiles() bool {
	check, _ := r.Mode.(Check)
	return check.Profile || r.AsPlain().Profile
}

// StaysUp reports whether the mesh may outlast its script.
func (r Request) StaysUp() bool { return r.AsPlain().Stay != StayNever }

func (r Request) buildsOnly() bool {
	_, ok := r.Mode.(BuildOnly)
	return ok
}

// needsGPU reports whether the run gets as far as to use one.
func (r Request) needsGPU() bool { return r.On == GPU && !r.Diagnoses() && !r.buildsOnly() }

// interactive reports whether the run goes at its user's pace, because it can be paused, be stepped or stay up.
func (r Request) interactive(hasControls bool) bool {
	return r.Debugs() || r.StaysUp() || hasControls && r.AsCheck() == nil
}

// TimeLimit is the longest that the run may take by the wall clock once it has compiled, and the finding for going past that.
func (r Request) TimeLimit(hasControls bool) (time.Duration, *event.Finding) {
	if r.interactive(hasControls) {
		return r.Limits.LiveTime, r.Limits.Outlived()
	}
	return r.Limits.Timeout, r.Limits.TimedOut()
}
