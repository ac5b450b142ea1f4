package main

import (
	"slices"
	"strings"

	"meshplayground/cmd/playground/internal/sweep"
	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
)

// compilerFlags are those of every command that compiles.
type compilerFlags struct {
	IncludeDir []string `short:"I" sep:"none" placeholder:"DIR" help:"A folder to search for headers. May be repeated."`
	Define     []string `short:"D" sep:"none" placeholder:"NAME[=VALUE]" help:"A macro for every source. May be repeated."`
	Include    []string `sep:"none" placeholder:"FILE" help:"A header to read before every source. May be repeated."`
	Arch       int      `type:"arch" placeholder:"sm_NN" help:"The GPU's architecture, from sm_75 to sm_90. The default is sm_80 for CUDA, and sm_75 for a mesh."`
}

func (f *compilerFlags) settings(args []string) mesh.Settings {
	var defines []string
	for _, define := range f.Define {
		defines = append(defines, sweep.Unescape(define))
	}
	return mesh.Settings{Arch: f.Arch, Defines: defines, IncludeDirs: f.IncludeDir, Includes: f.Include, Args: args}
}

// checkWords refuses a program's argument that does not follow --, since it is more likely meant as a second source.
func (f *meshFlags) checkWords(args []string) *event.Finding {
	dashes := slices.Index(args, "--")
	if len(f.Words) == 0 || dashes >= 0 && len(f.Words) < len(args)-dashes {
		return nil
	}
	return event.Errorf(event.Usage, event.Place{}, "unexpected argument %s", f.Words[0]).
		WithHint("give one PATH, which for several sources is their folder; a CUDA program's own arguments follow --")
}

// withPaths spells the names of headers above the program's folder as a person does.
func withPaths(e event.Event) event.Event {
	if e.Profile != nil {
		profile := *e.Profile
		profile.Lines = slices.Clone(profile.Lines)
		for i := range profile.Lines {
			profile.Lines[i].File = strings.ReplaceAll(profile.Lines[i].File, mesh.Up+"/", "../")
		}
		if profile.Against != nil {
			spellPlaces(profile.Against)
		}
		for i := range profile.Code {
			spellPlace(&profile.Code[i].Place)
		}
		e.Profile = &profile
	}
	if e.Finding == nil {
		return e
	}
	spell := strings.NewReplacer(mesh.Up+"/", "../").Replace
	f := *e.Finding
	f.File, f.Message, f.Related = spell(f.File), spell(f.Message), slices.Clone(f.Related)
	for i, related := range f.Related {
		f.Related[i].File, f.Related[i].Message = spell(related.File), spell(related.Message)
	}
	e.Finding = &f
	return e
}

func spellPlaces(c *event.Comparison) {
	for _, line := range c.Lines {
		spellPlace(line.Before)
		spellPlace(line.After)
	}
	for _, hunk := range c.PTX {
		spellPlace(hunk.Place)
	}
}

func spellPlace(at *event.Place) {
	if at != nil {
		at.File = strings.ReplaceAll(at.File, mesh.Up+"/", "../")
	}
}
