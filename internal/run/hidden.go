package run

import (
	"maps"

	"meshplayground/internal/mesh"
	"meshplayground/internal/run/internal/stream"
)

// HiddenScript is the file of a request's Hidden that runs in place of the program's own script.
const HiddenScript = "hidden/" + mesh.ScriptName

// useHidden gives the hidden files to the script, and to nothing else that has been built.
func (c *compiled) useHidden(hidden mesh.Files, s *stream.Stream) (err error) {
	if hidden == nil {
		return nil
	}
	if c.script == nil {
		return usagef("hidden tests need a program that %s drives", mesh.ScriptName)
	}
	s.Files = maps.Clone(s.Files)
	maps.Copy(s.Files, hidden)
	c.script, err = c.script.Instead(HiddenScript, hidden)
	return err
}
