package source

import (
	"debug/dwarf"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
)

const (
	// maxDepth is generous, since each "else if" nests a block.
	maxDepth     = 10_000
	maxNameBytes = 200
)

// entry is a node in DWARF's tree.
type entry struct {
	*dwarf.Entry
	children []*entry
}

// parseEntries returns the compilation unit, and all its entries in order.
func parseEntries(abbrev, info []byte) (unit *entry, all []*entry, err error) {
	// debug/dwarf is not hardened against hostile input.
	defer func() {
		if r := recover(); r != nil {
			unit, all, err = nil, nil, fmt.Errorf("%v", r)
		}
	}()
	// Each further unit could have the abbreviations parsed again.
	if len(info) < 4 || int64(binary.LittleEndian.Uint32(info)) != int64(len(info)-4) {
		return nil, nil, errors.New("it is not one whole compilation unit")
	}
	data, err := dwarf.New(abbrev, nil, nil, info, nil, nil, nil, nil)
	if err != nil {
		return nil, nil, err
	}
	root := &entry{}
	open := []*entry{root}
	reader := data.Reader()
	// Some attributes take no bytes, and neither does the end of a list where a number is cut short.
	for budget := 2 * len(info); budget > 0 && len(open) <= maxDepth; budget-- {
		next, err := reader.Next()
		switch {
		case err != nil:
			return nil, nil, err
		case next == nil && len(all) == 0:
			return nil, nil, errors.New("its compilation unit is empty")
		case next == nil:
			return all[0], all, nil
		case next.Tag == 0:
			open = open[:max(len(open)-1, 1)]
			continue
		}
		budget -= len(next.Field)
		e, parent := &entry{Entry: next}, open[len(open)-1]
		all, parent.children = append(all, e), append(parent.children, e)
		if e.Children {
			open = append(open, e)
		}
		if len(next.Field) > maxAttributes {
			break
		}
	}
	return nil, nil, errors.New("its entries are too many or too deep")
}

// maxAttributes keeps looking one up cheap, however many entries refer to its owner.
const maxAttributes = 64

func (e *entry) name() string {
	name, _ := e.Val(dwarf.AttrName).(string)
	return strings.ToValidUTF8(name[:min(len(name), maxNameBytes)], "?")
}

// number is 0 if the entry has none.
func (e *entry) number(attr dwarf.Attr) int64 {
	n, _ := e.Val(attr).(int64)
	return n
}

func (e *entry) has(attr dwarf.Attr) bool { return e.Val(attr) != nil }

// The operations of a location that clang uses without optimisation.
const opAddr, opPlusUconst = 0x03, 0x23

// addend reads what is left of a location: nothing, or an offset to add.
func addend(expression []byte) (uint64, bool) {
	if len(expression) == 0 {
		return 0, true
	}
	offset, n := binary.Uvarint(expression[1:])
	return offset, expression[0] == opPlusUconst && n > 0 && n == len(expression)-1
}
