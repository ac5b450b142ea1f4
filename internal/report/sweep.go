package report

import (
	"fmt"
	"slices"
	"strings"

	"meshplayground/internal/event"
)

// sweepText is one table, with a row for each variant and kernel.
func sweepText(variants []event.Variant) string {
	var titles []string
	for _, define := range variants[0].Defines {
		name, _, _ := strings.Cut(define, "=")
		titles = append(titles, cell(name))
	}
	titles = append(titles, "warp instructions", "lanes active", "bank conflicts", "barrier wait", "bytes moved", "float ops/byte", "integer ops/byte")
	assembled := slices.ContainsFunc(variants, func(v event.Variant) bool {
		return v.OK && slices.ContainsFunc(v.Kernels, func(k event.KernelProfile) bool { return k.Assembly != nil })
	})
	if assembled {
		titles = append(titles, "registers", "spill bytes", "occupancy")
	}
	t := newTable()
	t.heading(titles...)
	for _, v := range variants {
		var values []string
		for _, define := range v.Defines {
			_, value, _ := strings.Cut(define, "=")
			values = append(values, cell(value))
		}
		row := func(cells []string, rest string) {
			cells = slices.Concat(values, cells)
			t.row(append(cells, make([]string, len(titles)-len(cells))...), rest)
		}
		if !v.OK {
			row([]string{"failed"}, whyFailed(v))
			continue
		}
		for _, k := range v.Kernels {
			cells, rest := sweepCells(k.Counts), cell(k.Name)
			if a := k.Assembly; a != nil {
				cells = append(cells, fmt.Sprint(a.Registers), fmt.Sprint(a.SpillStoreBytes+a.SpillLoadBytes))
			}
			if o := k.LeastOccupancy(); o != nil && k.Assembly != nil {
				cells, rest = append(cells, fmt.Sprintf("%.0f%%", o.Percent())), fmt.Sprintf("%s, limited by %s", rest, limiters(o))
			}
			row(cells, rest)
		}
		if len(v.Kernels) != 1 {
			row(sweepCells(v.Total), "in all")
		}
	}
	return t.String()
}

func sweepCells(c event.Counts) []string {
	return []string{
		fmt.Sprint(c.Instructions), lanesActive(c), fmt.Sprint(c.SharedWavefronts - c.SharedRequests), fmt.Sprint(c.BarrierWait),
		fmt.Sprint(c.Moved()), number(c.PerByte(c.FloatOperations)), number(c.PerByte(c.IntegerOperations)),
	}
}

func whyFailed(v event.Variant) string {
	for _, f := range v.Findings {
		if f.Severity == event.Error {
			return excerpt(f.Message, sourceWidth)
		}
	}
	return ""
}
