// Package limit holds the limits on a run, and words the finding for passing each of them.
package limit

import (
	"time"

	"github.com/docker/go-units"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/sim"
)

// Limits bound a run. Each must be above zero, so start from run.CommandLimits or run.ServerLimits.
// The tags make each a flag, which the finding for that limit names.
type Limits struct {
	BuildLimits `embed:""`

	Timeout      time.Duration `json:"timeout" name:"timeout" help:"Time for the run, compiling aside."`
	LiveTime     time.Duration `json:"live_time" name:"max-live-time" help:"Time for a run that is watched live, pauses included."`
	Threads      int           `json:"threads" name:"max-threads" help:"Simulated threads, in all programs and systems."`
	Memory       int64         `json:"memory" name:"max-memory" type:"size" help:"Simulated memory and a check's records of it, or on a GPU the scratch memory and globals."`
	StackBytes   int           `json:"stack_bytes" name:"stack-bytes" type:"size" help:"Each thread's room for recursion."`
	ScriptMemory int64         `json:"script_memory" name:"max-script-memory" type:"size" help:"Memory for the host script."`
	HostMemory   int64         `json:"host_memory" name:"max-host-memory" type:"size" help:"Memory for a CUDA program's host."`
	OutputBytes  int64         `json:"output_bytes" name:"max-output" type:"size" help:"Printed lines, plots and expects together."`
	Schedules    int           `json:"schedules" name:"max-schedules" help:"Schedules in one check."`
	Recorded     int           `json:"recorded" name:"max-debug-instructions" help:"Warp instructions that the debugger records before a move needs them."`
	PictureBytes int64         `json:"picture_bytes" name:"max-picture-bytes" type:"size" help:"One frame of all images together."`
	WrittenBytes int64         `json:"written_bytes" name:"max-written-bytes" type:"size" help:"All that a script or a confined CUDA program writes to files."`
	WrittenFiles int           `json:"written_files" name:"max-written-files" help:"Files that a script or a confined CUDA program writes."`
}

// BuildLimits are the limits that apply before a mesh runs.
type BuildLimits struct {
	SourceBytes    int64         `json:"source_bytes" name:"max-source-bytes" type:"size" help:"Size of a mesh's files together."`
	SourceFiles    int           `json:"source_files" name:"max-source-files" help:"Files in a mesh."`
	CompileTimeout time.Duration `json:"compile_timeout" name:"compile-timeout" help:"Time for compiling all programs."`
	CompileMemory  int64         `json:"compile_memory" name:"max-compile-memory" type:"size" help:"Memory for compiling one program (Linux)."`
	PTXBytes       int64         `json:"ptx_bytes" name:"max-ptx-bytes" type:"size" help:"Size of one program's PTX."`
	Findings       int           `json:"findings" name:"max-findings" help:"Findings to report."`
}

// Sources are the limits on a mesh's files.
func (l BuildLimits) Sources() mesh.Limits {
	return mesh.Limits{Bytes: l.SourceBytes, Files: l.SourceFiles}
}

// ProcessMemory is all that a child process may use: the mesh's memory, and twice
// the script's, which leaves room for garbage and for the translated programs.
func (l Limits) ProcessMemory() int64 {
	return l.Memory + max(2*l.ScriptMemory, 768*units.MiB)
}

// Errorf returns an error of kind Limit that has no place.
func Errorf(format string, args ...any) *event.Finding {
	return event.Errorf(event.Limit, event.Place{}, format, args...)
}

// TimedOut is the finding for passing Timeout.
func (l Limits) TimedOut() *event.Finding {
	return Errorf("the run took longer than the limit of %v", l.Timeout).
		WithHint("look for a loop that never ends, or raise --timeout")
}

// Outlived is the finding for passing LiveTime.
func (l Limits) Outlived() *event.Finding {
	return Errorf("the run has been live for the limit of %v", l.LiveTime).
		WithHint("run it again, or raise --max-live-time")
}

// ScriptOutOfMemory is the finding for passing ScriptMemory.
func (l Limits) ScriptOutOfMemory() *event.Finding {
	return Errorf("the script needs more memory than the limit of %s", Size(l.ScriptMemory)).
		WithHint("keep fewer or shorter lists, or raise --max-script-memory")
}

// RecordsOutOfMemory is the finding for a check that passes Memory.
func (l Limits) RecordsOutOfMemory() *event.Finding {
	return Errorf("the simulated memory and the check's records of it need more than the limit of %s", Size(l.Memory)).
		WithHint("a check keeps about a byte for each that is touched, and ten or more where accesses are scattered or atomic: use smaller inputs, or raise --max-memory")
}

// CheckMemory is for the scripts and the checkers of a check together.
func (l Limits) CheckMemory() int64 { return l.ScriptMemory + l.Memory/4 }

// RecordingMemory is CheckMemory plus the debugger's recording, as far as the process has room for that beside a mesh of meshBytes.
func (l Limits) RecordingMemory(meshBytes int64) int64 {
	const garbageAndCode = 320 * units.MiB
	return min(l.CheckMemory()+sim.RecordingBytes, l.ProcessMemory()-meshBytes-garbageAndCode)
}

// CheckOutOfMemory is the finding for passing CheckMemory.
func (l Limits) CheckOutOfMemory() *event.Finding {
	return Errorf("the check needs more memory than the limit of %s, which is --max-script-memory and a quarter of --max-memory", Size(l.CheckMemory())).
		WithHint("it keeps about a byte for each that is touched, and ten or more where accesses are scattered or atomic: use smaller inputs, or raise --max-script-memory")
}

// Size spells a number of bytes as the flags do.
func Size(bytes int64) string { return units.BytesSize(float64(bytes)) }

// Interrupted is the finding for a run whose context has ended, as by Ctrl-C.
func Interrupted() *event.Finding { return Errorf("the run was interrupted") }

// Stopped ends a run that a Stop control has ended. It is a note, since that is no failure.
func Stopped() *event.Finding {
	stopped := Errorf("the run was stopped")
	stopped.Severity = event.Note
	return stopped
}
