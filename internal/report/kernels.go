package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"meshplayground/internal/event"
)

// shownKernels and shownLaunches keep a library's many kernels from burying the rest.
const shownKernels, shownLaunches = 20, 4

// kernelsText says what each kernel moves and computes, and what it needs of a multiprocessor.
func kernelsText(kernels []event.KernelProfile) string {
	var text strings.Builder
	for _, k := range kernels[:min(len(kernels), shownKernels)] {
		fmt.Fprintf(&text, "\n%s\n  moves %s of global memory, for %d that its threads use, and uses %d of shared memory\n",
			cell(k.Name), count(int(k.BytesMoved), "byte"), k.GlobalBytes, k.SharedBytes)
		fmt.Fprintf(&text, "  does %s%s and %s%s\n", count(int(k.FloatOperations), "float operation"), aByte(k, k.FloatPerByte),
			count(int(k.IntegerOperations), "integer operation"), aByte(k, k.IntegerPerByte))
		a := k.Assembly
		if a == nil {
			continue
		}
		spills := "no spills"
		if a.SpillStoreBytes+a.SpillLoadBytes > 0 {
			spills = fmt.Sprintf("spills (%d bytes of stores, %d of loads)", a.SpillStoreBytes, a.SpillLoadBytes)
		}
		fmt.Fprintf(&text, "  has %s, %s and %s of stack on sm_%d\n", count(a.Registers, "register"), spills, count(a.StackBytes, "byte"), k.Arch)
		for _, l := range k.Launches[:min(len(k.Launches), shownLaunches)] {
			if o := l.Occupancy; o != nil {
				fmt.Fprintf(&text, "  occupancy %.0f%% with %s and %d shared bytes a block: %s, %d of %d warps, limited by %s\n", o.Percent(),
					count(l.Threads, "thread"), a.SharedBytes+l.DynamicSharedBytes, count(o.Blocks, "block"), o.Warps, o.MostWarps, limiters(o))
			}
		}
		if left := len(k.Launches) - shownLaunches; left > 0 {
			fmt.Fprintf(&text, "  %s of block left out; --json has them all\n", count(left, "more size"))
		}
	}
	if left := len(kernels) - shownKernels; left > 0 {
		fmt.Fprintf(&text, "\n%s left out; --json has them all\n", count(left, "more kernel"))
	}
	return text.String()
}

func aByte(k event.KernelProfile, ratio float64) string {
	if k.BytesMoved == 0 || ratio == 0 {
		return ""
	}
	return fmt.Sprintf(" (%s a byte moved)", number(ratio))
}

func limiters(o *event.Occupancy) string {
	return cell(strings.Replace(strings.Join(o.LimitedBy, " and "), " and ", ", ", max(len(o.LimitedBy)-2, 0)))
}

// number shows a count whole, and a ratio to three digits.
func number(n float64) string {
	if n == math.Trunc(n) || math.Abs(n) >= 100 {
		return strconv.FormatFloat(n, 'f', 0, 64)
	}
	return strconv.FormatFloat(n, 'g', 3, 64)
}
