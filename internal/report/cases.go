package report

import (
	"fmt"
	"math"
	"strconv"

	"meshplayground/internal/event"
)

var failures = map[event.Kind]string{
	event.Expect:      "a result is wrong",
	event.Race:        "there is a race",
	event.Bounds:      "an access is out of bounds",
	event.Misaligned:  "an access is misaligned",
	event.Uninit:      "something is read that was never written",
	event.Divergence:  "not all threads reach a barrier or a warp's collective",
	event.Deadlock:    "the program never ends",
	event.Divide:      "there is a division by zero",
	event.Undefined:   "there is undefined behaviour",
	event.Fault:       "the program faults",
	event.Trap:        "the program traps, or fails an assertion",
	event.API:         "a launch or a call of the runtime is wrong",
	event.Exit:        "main does not end with status 0",
	event.Limit:       "the program passes a limit on time, memory or output",
	event.Budget:      "the results are right, and cost more than the budget",
	event.Sharing:     "the results are right, and the work is not shared out as asked",
	event.Unsupported: "the program uses something that the simulator lacks",
	event.Script:      "the test could not go on",
	event.Machine:     "the machine could not run the test",
	event.Internal:    "the playground itself failed",
}

// KindOfFailure words a kind of error, and tells nothing else of it. A kind that is not listed counts as the script's.
func KindOfFailure(kind event.Kind) (event.Kind, string) {
	if failures[kind] == "" {
		kind = event.Script
	}
	return kind, failures[kind]
}

// Points adds up what some cases earn, and what they could.
func Points(cases []*event.Case) (earned, most float64) {
	for _, c := range cases {
		earned, most = earned+c.Points, most+c.MaxPoints
	}
	// Tenths do not add up exactly.
	const places = 1e6
	return math.Round(earned*places) / places, math.Round(most*places) / places
}

// Number spells points without an exponent or spare zeros.
func Number(points float64) string { return strconv.FormatFloat(points, 'f', -1, 64) }

// Cost is one of the counts that a grade shows, under its key in a lesson's budget.
type Cost struct {
	Key, Title string
	Of         func(*event.Counts) int64
}

// Costs are in the order in which they are shown.
var Costs = []Cost{
	{"instructions", "warp instructions", func(c *event.Counts) int64 { return c.Instructions }},
	{"global_requests", "global requests", func(c *event.Counts) int64 { return c.GlobalRequests }},
	{"global_sectors", "sectors", func(c *event.Counts) int64 { return c.GlobalSectors }},
	{"wasted_sectors", "wasted sectors", func(c *event.Counts) int64 { return c.GlobalSectors - c.IdealSectors }},
	{"shared_requests", "shared requests", func(c *event.Counts) int64 { return c.SharedRequests }},
	{"bank_conflicts", "bank conflicts", func(c *event.Counts) int64 { return c.SharedWavefronts - c.SharedRequests }},
	{"barriers", "warps at barriers", func(c *event.Counts) int64 { return c.Barriers }},
}

// CostsInWords leaves out the counts that are zero, and is empty for nil.
func CostsInWords(counts *event.Counts) (words string) {
	separator := ""
	for _, cost := range Costs {
		if counts != nil && cost.Of(counts) != 0 {
			words += fmt.Sprintf("%s%s: %d", separator, cost.Title, cost.Of(counts))
			separator = ", "
		}
	}
	return words
}

// PlainFinding is a finding as a terminal shows it, without colours.
func PlainFinding(f *event.Finding) string { return palette(false).finding(f) }
