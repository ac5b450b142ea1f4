package native

import (
	"bytes"
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"path"
	"slices"
	"sort"
	"strings"
	"sync"

	"meshplayground/internal/clang"
	"meshplayground/internal/event"
)

// lineTable says which of the user's lines each address of a library came from.
type lineTable struct {
	// end is the address after the library's code.
	end  uint64
	rows []row
	// loop is the line of the runtime's node loop.
	loop event.Place
}

// row holds up to the next row's address. Code that is not the user's has no line.
type row struct {
	address uint64
	place   event.Place
	// guessed is set where the optimiser made up or moved an instruction, which then has no line of its own.
	guessed bool
}

// lazyLineTable reads a library only if a finding needs it. If it cannot be read, findings have no lines.
func lazyLineTable(library []byte) func() *lineTable {
	return sync.OnceValue(func() *lineTable {
		table := &lineTable{}
		file, err := elf.NewFile(bytes.NewReader(library))
		if err != nil {
			return table
		}
		if text := file.Section(".text"); text != nil {
			table.end = text.Addr + text.Size
		}
		data, err := file.DWARF()
		if err != nil {
			return table
		}
		for units := data.Reader(); ; units.SkipChildren() {
			unit, err := units.Next()
			if unit == nil || err != nil {
				break
			}
			if lines, err := data.LineReader(unit); lines != nil && err == nil {
				table.read(lines)
			}
		}
		slices.SortStableFunc(table.rows, func(a, b row) int { return cmp.Compare(a.address, b.address) })
		symbols, _ := file.DynamicSymbols()
		if i := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == "mesh_main" }); i >= 0 {
			table.loop = table.at(symbols[i].Value)
			table.guessForwards()
		}
		return table
	})
}

func (t *lineTable) read(lines *dwarf.LineReader) {
	var place event.Place
	for entry := (dwarf.LineEntry{}); lines.Next(&entry) == nil; {
		switch {
		case entry.EndSequence:
			place = event.Place{}
		// Any other instruction keeps the line before it.
		case entry.Line > 0 && entry.File != nil && isUsers(path.Clean(entry.File.Name)):
			place = event.Place{File: path.Clean(entry.File.Name), Line: entry.Line, Column: entry.Column}
		}
		t.rows = append(t.rows, row{entry.Address, place, entry.Line == 0 && !entry.EndSequence})
	}
}

// guessForwards is for what was hoisted to the start of a task, where the line before is the node loop's.
func (t *lineTable) guessForwards() {
	for i := len(t.rows) - 2; i >= 0; i-- {
		if r, next := &t.rows[i], t.rows[i+1].place; r.guessed && r.place.SameLine(t.loop) && next.Line > 0 {
			r.place = next
		}
	}
}

func isUsers(file string) bool {
	return !path.IsAbs(file) && !strings.HasPrefix(file, clang.RuntimeDir)
}

func (t *lineTable) at(address uint64) event.Place {
	after := sort.Search(len(t.rows), func(i int) bool { return t.rows[i].address > address })
	if after == 0 {
		return event.Place{}
	}
	return t.rows[after-1].place
}

// trace returns the user's lines that have led a thread to where it is, innermost first.
// There is always at least one place.
func (k *kernel) trace(thread *threadRecord) (places []event.Place) {
	table := k.lines()
	add := func(address uint64) {
		place := table.at(address - k.libraries[k.system].base)
		if place.Line > 0 && (places == nil || !place.SameLine(places[len(places)-1])) {
			places = append(places, place)
		}
	}
	add(thread.pc)
	// A return address is that of the instruction after the call.
	if thread.pc-k.libraries[k.system].base >= table.end {
		add(thread.leaf - 1)
	}
	for _, address := range thread.returns[:min(int(thread.depth), len(thread.returns))] {
		add(address - 1)
	}
	if places == nil {
		return []event.Place{{File: k.File}}
	}
	return places
}
