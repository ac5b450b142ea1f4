package run

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"meshplayground/internal/mesh"
)

// Source is the outcome of reading a mesh or a CUDA program. Its Seed is that of an archive or a share, for a run that is given none.
type Source struct {
	mesh.Reading
	// Settings are for the Request.
	Settings mesh.Settings
	// Prebuilt is for the Request too. builtAt is when that file was last written.
	Prebuilt string
	builtAt  time.Time
	Err      error
}

// ReadSource reads what is at path, and nothing outside its folder.
func ReadSource(path string, limits BuildLimits) Source {
	reading, err := mesh.ReadAll(path, limits.Sources())
	return Source{Reading: reading, Err: err}
}

// With adds a command line's settings, and the headers that the files include from elsewhere.
func (s Source) With(given mesh.Settings, limits BuildLimits) Source {
	s.Settings = given
	if s.Err == nil && (s.Root != "" || len(given.IncludeDirs)+len(given.Includes) > 0) {
		s.Files, s.Settings, s.Err = mesh.Gather(s.Files, s.Root, given, limits.Sources())
	}
	return s
}

// isWritten tells the files that a host which works in their folder may have written.
func (s Source) isWritten() func(name string) bool {
	_, program, _ := mesh.Load(s.Files, s.Name, s.Settings, mesh.Limits{})
	return func(name string) bool {
		return program != nil && program.Main != "" && s.Dir == s.Root && s.Dir != "" && !mesh.IsSource(name) && name != program.Stdin
	}
}

// Under lays the files of the overlay folder over the mesh, unless that is empty.
func (s Source) Under(overlay string, limits BuildLimits) Source {
	if s.Err == nil && overlay != "" {
		s.Files, s.Err = s.Files.ReadOverlay(overlay, limits.Sources())
	}
	return s
}

// Same reports whether two readings agree, but for the files to ignore and editors' own.
func (s Source) Same(other Source, ignore func(name string) bool) bool {
	if s.Header != other.Header || !s.builtAt.Equal(other.builtAt) || fmt.Sprint(s.Err) != fmt.Sprint(other.Err) {
		return false
	}
	isWritten := sync.OnceValue(s.isWritten)
	for _, name := range slices.Concat(s.Files.Names(), other.Files.Names()) {
		mine, inMine := s.Files[name]
		theirs, inTheirs := other.Files[name]
		if (inMine != inTheirs || !bytes.Equal(mine, theirs)) && !ignore(name) && !isBackup(name) && !isWritten()(name) {
			return false
		}
	}
	return true
}

// isBackup tells the copies that editors keep beside a file, and write even when nobody has saved.
func isBackup(name string) bool {
	return strings.HasSuffix(name, "~") || strings.HasSuffix(name, "#") && strings.HasPrefix(filepath.Base(name), "#")
}
