// Package compare says how two profiles differ: in total, by kernel, by line and in their PTX. The command and the server
// both use it. The profiles may be a stranger's, so its time and memory grow no faster than their size.
package compare

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"meshplayground/internal/event"
)

// Profiles compares a profile with its baseline. Without their Listings, lines are matched by the text that they quote.
func Profiles(before, after *event.Profile) *event.Comparison {
	kernels := pairKernels(before.Kernels, after.Kernels)
	c := &event.Comparison{
		Total:   changes(lineMeasures, before.Total(), after.Total()),
		Kernels: []event.KernelChange{},
		PTX:     []event.Hunk{},
	}
	c.Total = append(c.Total, changes(trafficMeasures, before.Total(), after.Total())...)
	renamed := map[string]string{}
	for _, k := range kernels {
		change := compareKernel(k)
		if k.before != nil && k.after != nil {
			renamed[k.before.Name] = k.after.Name
		}
		if len(change.Changes) > 0 {
			c.Kernels = append(c.Kernels, change)
		}
	}
	sources := matchSources(before, after)
	c.Lines = compareLines(before.Lines, after.Lines, sources, renamed)
	c.Columns = columnsFor(c.Lines)
	c.Unlisted = before.Listings == nil || after.Listings == nil
	if !c.Unlisted {
		c.PTX = diffModules(before.Listings.PTX, after.Listings.PTX, kernels, sources)
	}
	return c
}

// pairKernels takes sum<128> for sum<256>, and failing that a kernel that has gone for one that has come.
func pairKernels(before, after []event.KernelProfile) []pair[event.KernelProfile] {
	return pairUp(before, after,
		func(k event.KernelProfile) string { return k.Module + " " + k.Entry },
		func(k event.KernelProfile) string { return k.Name + " " + k.Entry },
		func(k event.KernelProfile) string { return k.Name },
		func(k event.KernelProfile) string { return withoutTemplate(k.Name) },
		inOrder)
}

func withoutTemplate(name string) string {
	name, _, _ = strings.Cut(name, "<")
	return name
}

func compareKernel(k pair[event.KernelProfile]) event.KernelChange {
	none := &event.KernelProfile{}
	before, after := cmp.Or(k.before, none), cmp.Or(k.after, none)
	all := append(changes(lineMeasures, before.Counts, after.Counts), changes(trafficMeasures, before.Counts, after.Counts)...)
	all = append(all, changes(launchMeasures, before, after)...)
	if before.Assembly != nil && after.Assembly != nil {
		all = append(all, changes(assemblyMeasures, before, after)...)
	}
	return event.KernelChange{Before: before.Name, After: after.Name, Changes: all}
}

// compareLines gives the lines whose counts differ. renamed has the present name of each of the baseline's kernels.
func compareLines(before, after []event.ProfileLine, sources *sources, renamed map[string]string) []event.LineChange {
	// A key has the line's present place, or if it has been removed its old one.
	type key struct {
		kernel  string
		at      event.Place
		removed bool
	}
	type both struct{ before, after event.Counts }
	counts := map[key]*both{}
	var keys []key
	of := func(k key) *both {
		if counts[k] == nil {
			counts[k], keys = &both{}, append(keys, k)
		}
		return counts[k]
	}
	for _, line := range after {
		if !line.Runtime {
			of(key{kernel: line.Kernel, at: placeOf(line)}).after.Add(line.Counts)
		}
	}
	for _, line := range before {
		if !line.Runtime {
			now, kept := sources.forward[placeOf(line)]
			of(key{cmp.Or(renamed[line.Kernel], line.Kernel), cmp.Or(now, placeOf(line)), !kept}).before.Add(line.Counts)
		}
	}

	lines := []event.LineChange{}
	for _, k := range keys {
		line := event.LineChange{Kernel: cut(k.kernel), Changes: changes(lineMeasures, counts[k].before, counts[k].after)}
		if len(line.Changes) == 0 {
			continue
		}
		was, kept := sources.backward[k.at]
		switch {
		case k.removed:
			line.Before, line.Source, line.Edit = &k.at, sources.before[k.at], "removed"
		case !kept:
			line.After, line.Source, line.Edit = &k.at, sources.after[k.at], "added"
		default:
			line.Before, line.After, line.Source = &was, &k.at, sources.after[k.at]
			if sources.before[was] != line.Source {
				line.Edit = "edited"
			}
		}
		line.Source = cut(line.Source)
		lines = append(lines, line)
	}
	slices.SortStableFunc(lines, func(a, b event.LineChange) int { return cmp.Compare(weight(b), weight(a)) })
	return lines
}

func placeOf(line event.ProfileLine) event.Place {
	return event.Place{File: line.File, Line: line.Line}
}

// weight ranks a change as a profile's table ranks a cost.
func weight(line event.LineChange) (sum float64) {
	for _, c := range line.Changes {
		if c.Count == "instructions" || c.Count == "global_sectors" || c.Count == "bank_conflicts" {
			sum += math.Abs(c.After - c.Before)
		}
	}
	return sum
}

// cut shortens a text that an answer may repeat many times.
func cut(text string) string {
	const most = 200
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "..."
}
