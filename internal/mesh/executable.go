package mesh

import (
	"io"
	"os"
	"path/filepath"
)

// IsExecutable tells a file of native code, which only a command line may run.
func IsExecutable(location string) bool { return startsWith(location, "\x7fELF") }

func startsWith(location, magic string) bool {
	if _, err := statFile(location, location); err != nil {
		return false
	}
	file, err := os.Open(location)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	start := make([]byte, len(magic))
	_, err = io.ReadFull(file, start)
	return err == nil && string(start) == magic
}

// executableRoot is the current folder if the executable is below that, as in a project's build folder, and else its own.
func executableRoot(location string) string {
	// Without a current folder, these are empty.
	current, _ := os.Getwd()
	absolute, _ := filepath.Abs(location)
	if relative, err := filepath.Rel(current, absolute); err == nil && filepath.IsLocal(relative) {
		return current
	}
	return filepath.Dir(absolute)
}
