// Package budget judges a profile by a lesson's limits on cost and its rules for sharing out the work.
package budget

import (
	"cmp"
	"slices"

	"meshplayground/internal/event"
)

// Budget is the most that a mesh's or a CUDA program's own lines may cost together. Nil is no limit.
type Budget struct {
	Instructions   *int64 `json:"instructions,omitempty" toml:"instructions"`
	GlobalSectors  *int64 `json:"global_sectors,omitempty" toml:"global_sectors"`
	GlobalRequests *int64 `json:"global_requests,omitempty" toml:"global_requests"`
	SharedRequests *int64 `json:"shared_requests,omitempty" toml:"shared_requests"`
	// WastedSectors are those beyond the ideal, and BankConflicts the wavefronts beyond one for each request.
	WastedSectors *int64 `json:"wasted_sectors,omitempty" toml:"wasted_sectors"`
	BankConflicts *int64 `json:"bank_conflicts,omitempty" toml:"bank_conflicts"`
	Barriers      *int64 `json:"barriers,omitempty" toml:"barriers"`
	// Work is judged only in a strict check.
	Work []WorkRules `json:"work,omitempty" toml:"-"`
}

// OnlyWork reports whether there are rules for the work, and no limit on a cost.
func (b *Budget) OnlyWork() bool {
	return b != nil && len(b.Work) > 0 && cmp.Or(b.Instructions, b.GlobalSectors, b.GlobalRequests, b.SharedRequests, b.WastedSectors, b.BankConflicts, b.Barriers) == nil
}

// Overspent returns a finding for each limit that is passed, at the line that costs most, or else for a rule of Work.
func (b *Budget) Overspent(p *event.Profile) (findings []*event.Finding) {
	own := slices.DeleteFunc(slices.Clone(p.Lines), func(line event.ProfileLine) bool { return line.Runtime })
	hold := func(limit *int64, what string, cost func(event.Counts) int64) {
		if total := cost(p.Total()); limit != nil && total > *limit && len(own) > 0 {
			worst := slices.MaxFunc(own, func(a, b event.ProfileLine) int { return cmp.Compare(cost(a.Counts), cost(b.Counts)) })
			findings = append(findings, event.Errorf(event.Budget, event.Place{File: worst.File, Line: worst.Line},
				"%d %s, and the budget is %d; this line has %d of them", total, what, *limit, cost(worst.Counts)).
				WithHint("the results are right; a profile shows what each line costs"))
		}
	}
	hold(b.WastedSectors, "sectors beyond the ideal", func(c event.Counts) int64 { return c.GlobalSectors - c.IdealSectors })
	hold(b.BankConflicts, "bank conflicts", func(c event.Counts) int64 { return c.SharedWavefronts - c.SharedRequests })
	hold(b.GlobalSectors, "sectors of global memory", func(c event.Counts) int64 { return c.GlobalSectors })
	hold(b.GlobalRequests, "requests to global memory", func(c event.Counts) int64 { return c.GlobalRequests })
	hold(b.SharedRequests, "requests to shared memory", func(c event.Counts) int64 { return c.SharedRequests })
	hold(b.Barriers, "warps at barriers", func(c event.Counts) int64 { return c.Barriers })
	hold(b.Instructions, "warp instructions", func(c event.Counts) int64 { return c.Instructions })
	for _, rules := range b.Work {
		if f := rules.broken(p); f != nil && len(findings) == 0 {
			findings = append(findings, f)
		}
	}
	return findings
}
