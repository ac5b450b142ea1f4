package compare

import (
	"slices"

	"meshplayground/internal/event"
)

// measure is a number that is compared.
type measure[T any] struct {
	count, title string
	of           func(T) float64
}

func (m measure[T]) name() event.CountName { return event.CountName{Count: m.count, Title: m.title} }

func counted(count, title string, of func(event.Counts) int64) measure[event.Counts] {
	return measure[event.Counts]{count, title, func(c event.Counts) float64 { return float64(of(c)) }}
}

// The first usualColumns of the lineMeasures are those of a profile's own table. The others mostly follow from them.
const usualColumns = 6

var lineMeasures = []measure[event.Counts]{
	counted("instructions", "warp instructions", func(c event.Counts) int64 { return c.Instructions }),
	counted("idle_lanes", "idle lanes", func(c event.Counts) int64 { return 32*c.Instructions - c.ActiveLanes }),
	counted("global_sectors", "sectors", func(c event.Counts) int64 { return c.GlobalSectors }),
	counted("bank_conflicts", "bank conflicts", func(c event.Counts) int64 { return c.SharedWavefronts - c.SharedRequests }),
	counted("barriers", "barriers", func(c event.Counts) int64 { return c.Barriers }),
	counted("barrier_wait_ns", "barrier wait", func(c event.Counts) int64 { return c.BarrierWait }),
	counted("ideal_sectors", "ideal sectors", func(c event.Counts) int64 { return c.IdealSectors }),
	counted("global_requests", "global requests", func(c event.Counts) int64 { return c.GlobalRequests }),
	counted("shared_requests", "shared requests", func(c event.Counts) int64 { return c.SharedRequests }),
	counted("global_bytes", "global bytes used", func(c event.Counts) int64 { return c.GlobalBytes }),
	counted("shared_bytes", "shared bytes used", func(c event.Counts) int64 { return c.SharedBytes }),
	counted("float_operations", "float operations", func(c event.Counts) int64 { return c.FloatOperations }),
	counted("integer_operations", "integer operations", func(c event.Counts) int64 { return c.IntegerOperations }),
}

var trafficMeasures = []measure[event.Counts]{
	counted("bytes_moved", "bytes moved", event.Counts.Moved),
	{"float_operations_per_byte", "float operations a byte", func(c event.Counts) float64 { return c.PerByte(c.FloatOperations) }},
	{"integer_operations_per_byte", "integer operations a byte", func(c event.Counts) float64 { return c.PerByte(c.IntegerOperations) }},
}

var launchMeasures = []measure[*event.KernelProfile]{
	{"launches", "launches", func(k *event.KernelProfile) (count float64) {
		for _, l := range k.Launches {
			count += float64(l.Count)
		}
		return count
	}},
}

var assemblyMeasures = []measure[*event.KernelProfile]{
	{"registers", "registers", func(k *event.KernelProfile) float64 { return float64(k.Assembly.Registers) }},
	{"spill_store_bytes", "bytes of spill stores", func(k *event.KernelProfile) float64 { return float64(k.Assembly.SpillStoreBytes) }},
	{"spill_load_bytes", "bytes of spill loads", func(k *event.KernelProfile) float64 { return float64(k.Assembly.SpillLoadBytes) }},
	{"stack_bytes", "bytes of stack", func(k *event.KernelProfile) float64 { return float64(k.Assembly.StackBytes) }},
	{"static_shared_bytes", "static shared bytes", func(k *event.KernelProfile) float64 { return float64(k.Assembly.SharedBytes) }},
	{"occupancy_percent", "occupancy, in percent", func(k *event.KernelProfile) float64 {
		if o := k.LeastOccupancy(); o != nil {
			return o.Percent()
		}
		return 0
	}},
}

func changes[T any](measures []measure[T], before, after T) []event.CountChange {
	changed := []event.CountChange{}
	for _, m := range measures {
		if was, is := m.of(before), m.of(after); was != is {
			changed = append(changed, event.CountChange{CountName: m.name(), Before: was, After: is})
		}
	}
	return changed
}

// columnsFor takes the usual columns in which a line has changed, and another only for a line that has nothing in those.
func columnsFor(lines []event.LineChange) []event.CountName {
	shown := map[string]bool{}
	for _, line := range lines {
		for i, c := range line.Changes {
			isUsual := slices.ContainsFunc(lineMeasures[:usualColumns], func(m measure[event.Counts]) bool { return m.count == c.Count })
			shown[c.Count] = shown[c.Count] || isUsual || i == 0
		}
	}
	columns := []event.CountName{}
	for _, m := range lineMeasures {
		if shown[m.count] {
			columns = append(columns, m.name())
		}
	}
	return columns
}
