// Package ptxas asks NVIDIA's assembler what a kernel needs of a GPU, and its disassembler for the SASS.
// Both are optional, and need no GPU. The PTX may be a stranger's, so they always run confined.
package ptxas

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"meshplayground/internal/clang"
	"meshplayground/internal/event"
	"meshplayground/internal/sandbox"
)

// These environment variables name the programs to use, in place of those on the PATH, or are "off".
const (
	Variable             = "PLAYGROUND_PTXAS"
	DisassemblerVariable = "PLAYGROUND_NVDISASM"
)

// Tools has the paths of the programs. That of a missing one is empty.
type Tools struct{ Assembler, Disassembler string }

// Find looks for the tools, and runs neither.
func Find() Tools {
	t := Tools{Assembler: locate(Variable, "ptxas")}
	if t.Assembler != "" {
		t.Disassembler = locate(DisassemblerVariable, filepath.Join(filepath.Dir(t.Assembler), "nvdisasm"), "nvdisasm")
	}
	return t
}

func locate(variable string, names ...string) string {
	switch chosen := os.Getenv(variable); chosen {
	case "":
	case "off":
		return ""
	default:
		names = []string{chosen}
	}
	for _, name := range names {
		found, err := exec.LookPath(name)
		if err == nil {
			// Without a current folder, the path is empty and the tool missing.
			found, _ = filepath.Abs(found)
			return found
		}
	}
	return ""
}

// Advice says in a line how to get what is missing. It is empty if nothing is.
func (t Tools) Advice() string {
	switch {
	case t.Assembler == "":
		return advise("For registers, spills, occupancy and SASS", Variable, "ptxas and nvdisasm", "cuda-nvcc-tools cuda-nvdisasm")
	case t.Disassembler == "":
		return advise("For the SASS", DisassemblerVariable, "nvdisasm", "cuda-nvdisasm")
	}
	return ""
}

func advise(purpose, variable, programs, packages string) string {
	if os.Getenv(variable) != "" {
		return fmt.Sprintf("%s, unset %s or set it to the program's path.", purpose, variable)
	}
	return fmt.Sprintf("%s, put NVIDIA's %s on the PATH: micromamba install -c conda-forge %s", purpose, programs, packages)
}

// Job is some kernels of one module.
type Job struct {
	PTX     string
	Entries []string
	Arch    int
	// BlockThreads, if set, is the size of block for which the assembler must leave enough registers.
	BlockThreads int
	// SASSBytes, if set, asks for the SASS, up to that size.
	SASSBytes int64
	// Memory caps each tool, and CodeBytes the assembler's product.
	Memory, CodeBytes int64
}

var (
	// An entry's name is a part of a flag, in which a comma would start another.
	identifier = regexp.MustCompile(`^[\w$%]+$`)
	// specific matches a target whose code no other architecture runs.
	specific = regexp.MustCompile(`(?m)^\s*\.target\s+(sm_\d+a)\b`)
)

// Assemble returns the job's kernels by their entries' names. If only the SASS cannot be had, it returns them beside the error.
func (t Tools) Assemble(ctx context.Context, gate clang.Gate, job Job) (map[string]*event.Assembly, error) {
	for _, entry := range job.Entries {
		if !identifier.MatchString(entry) {
			return nil, fmt.Errorf("ptxas takes no kernel named %.40q", entry)
		}
	}
	var inputs sandbox.Inputs
	defer inputs.Close()
	source, err1 := inputs.Add([]byte(job.PTX))
	product, file, err2 := inputs.AddOutput()
	if err := errors.Join(err1, err2); err != nil {
		return nil, fmt.Errorf("ptxas cannot be given its files: %w", err)
	}
	arch := fmt.Sprint("sm_", job.Arch)
	if match := specific.FindStringSubmatch(job.PTX); match != nil {
		arch = match[1]
	}
	args := []string{"--verbose", "--generate-line-info", "--gpu-name=" + arch, "--entry=" + strings.Join(job.Entries, ","), "--output-file=" + product, source}
	if job.BlockThreads > 0 {
		args = append(args, fmt.Sprint("--maxntid=", job.BlockThreads))
	}
	program := sandbox.Program{Path: t.Assembler, Args: args, Inputs: &inputs, Memory: job.Memory, OutputBytes: job.CodeBytes}
	_, messages, err := clang.RunTool(ctx, gate, program, job.CodeBytes)
	if err != nil {
		return nil, explain("ptxas", messages, err)
	}
	kernels := readReport(string(messages))
	for _, entry := range job.Entries {
		if kernels[entry] == nil {
			return nil, fmt.Errorf("ptxas says nothing of the registers of %.80s", entry)
		}
	}
	if job.SASSBytes == 0 || t.Disassembler == "" {
		return kernels, nil
	}
	return kernels, t.disassemble(ctx, gate, job, file, kernels)
}

func (t Tools) disassemble(ctx context.Context, gate clang.Gate, job Job, product io.Reader, kernels map[string]*event.Assembly) error {
	var inputs sandbox.Inputs
	defer inputs.Close()
	code, err1 := io.ReadAll(product)
	path, err2 := inputs.Add(code)
	if err := errors.Join(err1, err2); err != nil {
		return fmt.Errorf("nvdisasm cannot be given its file: %w", err)
	}
	program := sandbox.Program{Path: t.Disassembler, Args: []string{"--print-code", "--print-line-info", path}, Inputs: &inputs, Memory: job.Memory}
	listing, messages, err := clang.RunTool(ctx, gate, program, job.SASSBytes)
	if err != nil {
		return explain("nvdisasm", messages, err)
	}
	for entry, lines := range readSASS(string(listing)) {
		if kernels[entry] != nil {
			kernels[entry].SASS = lines
		}
	}
	return nil
}

var complaint = regexp.MustCompile(`(?m)\b(?:error|fatal) +: +(.*)$`)

// explain prefers the tool's own words, without the path that it was given.
func explain(tool string, messages []byte, err error) error {
	if match := complaint.FindSubmatch(messages); match != nil {
		return fmt.Errorf("%s failed: %.300s", tool, match[1])
	}
	return fmt.Errorf("%s %w", tool, err)
}
