package ptxas

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"meshplayground/internal/event"
)

var (
	entryLine = regexp.MustCompile(`Compiling entry function '([^']+)'`)
	amount    = regexp.MustCompile(`(\d+) (registers|barriers|bytes (?:smem|stack frame|cumulative stack size|spill stores|spill loads))`)
)

// readReport reads what ptxas --verbose prints. The functions that a kernel calls follow it, and their spills count as its own.
func readReport(report string) map[string]*event.Assembly {
	kernels := map[string]*event.Assembly{}
	name, kernel := "", &event.Assembly{}
	for line := range strings.Lines(report) {
		if match := entryLine.FindStringSubmatch(line); match != nil {
			name, kernel = match[1], &event.Assembly{}
		}
		if !strings.HasPrefix(line, "ptxas info") && !strings.Contains(line, "bytes stack frame") {
			continue
		}
		for _, match := range amount.FindAllStringSubmatch(line, -1) {
			// The pattern takes only digits.
			n, _ := strconv.Atoi(match[1])
			switch match[2] {
			case "registers":
				kernel.Registers, kernels[name] = n, kernel
			case "barriers":
				kernel.Barriers = n
			case "bytes smem":
				kernel.SharedBytes = n
			case "bytes spill stores":
				kernel.SpillStoreBytes += n
			case "bytes spill loads":
				kernel.SpillLoadBytes += n
			default:
				kernel.StackBytes = max(kernel.StackBytes, n)
			}
		}
	}
	return kernels
}

var (
	sectionLine     = regexp.MustCompile(`^\.section\s+\.text\.([^,]+),`)
	placeLine       = regexp.MustCompile(`^//## File "([^"]*)", line (\d+)`)
	instructionLine = regexp.MustCompile(`^/\*([0-9a-f]+)\*/\s*(.*?)\s*;`)
	labelLine       = regexp.MustCompile(`^(\.L\w+|\$\S+):$`)
)

// readSASS reads what nvdisasm prints, and gives each function's code. An instruction has its address before it.
func readSASS(listing string) map[string][]event.CodeLine {
	functions := map[string][]event.CodeLine{}
	var name string
	var at event.CodeLine
	for line := range strings.Lines(listing) {
		line = strings.TrimSpace(line)
		if match := sectionLine.FindStringSubmatch(line); match != nil {
			name, at = match[1], event.CodeLine{}
		}
		if match := placeLine.FindStringSubmatch(line); match != nil {
			at.File = match[1]
			at.Line, _ = strconv.Atoi(match[2])
		}
		if match := instructionLine.FindStringSubmatch(line); match != nil {
			at.Text = match[1] + "  " + match[2]
			functions[name] = append(functions[name], at)
		}
		if labelLine.MatchString(line) {
			if line[0] == '$' {
				// A function that the kernel calls begins here, and may have no lines.
				at = event.CodeLine{}
			}
			at.Text = line
			functions[name] = append(functions[name], at)
		}
	}
	for name, code := range functions {
		functions[name] = withoutPadding(code)
	}
	return functions
}

// withoutPadding drops the NOPs that fill a function's last lines of the cache.
func withoutPadding(code []event.CodeLine) []event.CodeLine {
	for i, line := range slices.Backward(code) {
		if !strings.HasSuffix(line.Text, " NOP") && !strings.HasSuffix(line.Text, ":") {
			return code[:i+1]
		}
	}
	return nil
}
