package run

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh"
	"meshplayground/internal/run/internal/limit"
	"meshplayground/internal/run/internal/stream"
)

// sendProfile sends the profile with its lines of source, whether or not the run has failed.
func (x *execution) sendProfile() {
	profile := x.tools.Profiler.Profile()
	lines := map[string][]string{}
	for i := range profile.Lines {
		line := &profile.Lines[i]
		if lines[line.File] == nil {
			lines[line.File] = linesOf(x.stream.Files, line.File)
		}
		if text := lines[line.File]; line.Line > 0 && line.Line <= len(text) {
			line.Source = stream.Cut(text[line.Line-1], stream.MaxSourceBytes)
		}
	}
	modules := x.tools.Profiler.PTX()
	archs := map[string]int{}
	for name, text := range modules {
		archs[name] = x.archOf(text)
	}
	for i, kernel := range profile.Kernels {
		profile.Kernels[i].Arch = archs[kernel.Module]
	}
	if x.req.Listings && x.check == nil {
		x.addListings(profile, slices.Collect(maps.Keys(lines)), modules)
	}
	x.stream.Send(event.Event{Profile: profile})
}

var target = regexp.MustCompile(`(?m)^\s*\.target\s+sm_(\d{2,3})`)

// archOf is the run's architecture, unless the module needs a later one.
func (x *execution) archOf(ptx []byte) int {
	arch := cmp.Or(x.settings().Arch, mesh.MeshArch)
	if match := target.FindSubmatch(ptx); match != nil {
		// The pattern takes only digits.
		needed, _ := strconv.Atoi(string(match[1]))
		return max(arch, needed)
	}
	return arch
}

// settings are the request's, on top of a cuda.toml's.
func (x *execution) settings() mesh.Settings {
	if x.built.cuda != nil {
		return x.built.cuda.Settings
	}
	return x.req.Settings
}

// listingBytes bounds a profile's Listings, and its SASS.
func listingBytes(limits Limits) int64 { return 4 * limits.OutputBytes }

func (x *execution) addListings(profile *event.Profile, files []string, modules map[string][]byte) {
	listings := &event.Listings{Sources: map[string]string{}, PTX: map[string]string{}}
	size := 0
	for _, name := range files {
		listings.Sources[name] = x.stream.Files.Text(name)
		size += len(listings.Sources[name])
	}
	for name, text := range modules {
		listings.PTX[name] = string(text)
		size += len(text)
	}
	if most := listingBytes(x.req.Limits); int64(size) > most {
		profile.Note = fmt.Sprintf("The sources and their PTX are too large to assemble or compare. The limit is %s, four times --max-output.", limit.Size(most))
		return
	}
	profile.Listings = listings
}
