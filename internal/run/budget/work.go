package budget

import (
	"cmp"
	"fmt"
	"slices"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh/abi"
)

// WorkRules say how a mesh or a CUDA program must share out its useful work, as event.Work counts it. Zero is no rule.
type WorkRules struct {
	// CUDA says that they are for launches. Kernel chooses those; by default each kernel is judged by itself.
	CUDA   bool   `json:"cuda,omitempty" toml:"-"`
	Kernel string `json:"kernel,omitempty" toml:"kernel"`
	// Program and Ops choose the tickets; by default all but init. Each op of each program is judged by itself.
	Program string   `json:"program,omitempty" toml:"program"`
	Ops     []uint32 `json:"ops,omitempty" toml:"ops"`
	// These are the most, in percent, that the busiest may do.
	ThreadShare int64 `json:"thread_share,omitempty" toml:"thread_share"`
	WarpShare   int64 `json:"warp_share,omitempty" toml:"warp_share"`
	NodeShare   int64 `json:"node_share,omitempty" toml:"node_share"`
	BlockShare  int64 `json:"block_share,omitempty" toml:"block_share"`
	// ThreadSteps is the most that one thread may take in one ticket or launch.
	ThreadSteps int64 `json:"thread_steps,omitempty" toml:"thread_steps"`
	// ReadsPerWord is how often a ticket or a launch may read the usual word of its input.
	ReadsPerWord int64 `json:"reads_per_word,omitempty" toml:"reads_per_word"`
	// These are the most atomics that one block of a launch may make on each kind of memory.
	GlobalAtomics int64 `json:"global_atomics,omitempty" toml:"global_atomics"`
	SharedAtomics int64 `json:"shared_atomics,omitempty" toml:"shared_atomics"`
	// Through is the way that at least a quarter of the input must go. A right answer may keep much of it in registers.
	Through event.Way `json:"through,omitempty" toml:"through"`
}

// Mistake returns the key of a rule that makes no sense, and why. Both are empty if there is none.
func (r *WorkRules) Mistake() (key, why string) {
	if key, why := r.foreignKey(); key != "" {
		return key, why
	}
	for _, share := range []struct {
		key     string
		percent int64
	}{{"thread_share", r.ThreadShare}, {"warp_share", r.WarpShare}, {"node_share", r.NodeShare}, {"block_share", r.BlockShare}} {
		if share.percent < 0 || share.percent > 100 {
			return share.key, share.key + " is a percentage, from 1 to 100"
		}
	}
	if name, _ := r.words().way(r.Through); name == "" && r.Through != "" {
		return "through", fmt.Sprintf("through is %q, %q, %q, %q, %q, %q or %q",
			event.Shared, event.Shuffle, event.Ballot, event.Atomic, event.Tensor, event.Async, event.Prefetch)
	}
	for _, limit := range []struct {
		key  string
		most int64
	}{{"thread_steps", r.ThreadSteps}, {"reads_per_word", r.ReadsPerWord}, {"global_atomics", r.GlobalAtomics}, {"shared_atomics", r.SharedAtomics}} {
		if limit.most < 0 {
			return limit.key, limit.key + " is at least 1"
		}
	}
	return "", ""
}

// foreignKey is Mistake for the keys of the other kind of program.
func (r *WorkRules) foreignKey() (key, why string) {
	switch {
	case r.CUDA && r.Program != "":
		return "program", "in a CUDA lesson, kernel chooses the launches to judge"
	case r.CUDA && r.Ops != nil:
		return "ops", "in a CUDA lesson, kernel chooses the launches to judge"
	case r.CUDA && r.NodeShare != 0:
		return "node_share", "in a CUDA lesson, the key is block_share"
	case !r.CUDA && r.Kernel != "":
		return "kernel", "in a mesh's lesson, program chooses the tickets to judge"
	case !r.CUDA && r.BlockShare != 0:
		return "block_share", "in a mesh's lesson, the key is node_share"
	case !r.CUDA && r.GlobalAtomics != 0:
		return "global_atomics", "only a CUDA lesson can limit atomics"
	case !r.CUDA && r.SharedAtomics != 0:
		return "shared_atomics", "only a CUDA lesson can limit atomics"
	}
	return "", ""
}

// chooses reports whether the rules are for that work.
func (r *WorkRules) chooses(w event.Work) bool {
	if r.CUDA {
		return r.Kernel == "" || w.Kernel == r.Kernel
	}
	return (r.Program == "" || w.Program == r.Program) && (slices.Contains(r.Ops, w.Op) || len(r.Ops) == 0 && w.Op != abi.OpInit)
}

const rightBut = "the results are right, but "

// broken returns the first rule that the work breaks, or nil.
func (r *WorkRules) broken(p *event.Profile) *event.Finding {
	if p.TooLong {
		return event.Errorf(event.Sharing, event.Place{}, rightBut+"they took far more work than this exercise needs").
			WithHint("look for work that many threads repeat; a profile shows what each line costs")
	}
	var judged []uint32
	for _, w := range p.Work {
		if !r.chooses(w) {
			continue
		}
		judged = append(judged, w.Op)
		if f := r.judge(w); f != nil {
			return f
		}
	}
	for _, op := range r.Ops {
		if !slices.Contains(judged, op) {
			return event.Errorf(event.Sharing, event.Place{}, rightBut+"no ticket with op %d did any of the work", op)
		}
	}
	switch {
	case len(judged) > 0:
		return nil
	case r.Kernel != "":
		return event.Errorf(event.Sharing, event.Place{}, rightBut+"no launch of `%s` did any of the work", r.Kernel)
	}
	return event.Errorf(event.Sharing, event.Place{}, rightBut+"%s", r.words().noWork)
}

func (r *WorkRules) judge(w event.Work) *event.Finding {
	words := r.words()
	work := words.team
	if w.Op != abi.OpTask && len(r.Ops) > 0 {
		work = fmt.Sprintf("the work for op %d", w.Op)
	}
	for _, rule := range []struct {
		unit     string
		busiest  event.Busiest
		most     int64
		of, hint string
	}{
		{"thread", w.Thread, r.ThreadShare, work, words.threadHint},
		{"warp", w.Warp, r.WarpShare, work, "give every warp a part, so that they work side by side"},
		{"node", w.Node, r.NodeShare, work, "let each ticket do its own part, so that the nodes work side by side"},
		{"block", w.Block, r.BlockShare, "the work", "give each block its own part, chosen by blockIdx"},
	} {
		percent := 100 * rule.busiest.Steps / w.Steps
		if rule.most == 0 || percent <= rule.most {
			continue
		}
		who := "one " + rule.unit
		if rule.busiest.Index != nil {
			who = fmt.Sprint(rule.unit, " ", *rule.busiest.Index)
		}
		return event.Errorf(event.Sharing, w.Place, rightBut+"%s did %d%% of %s", who, percent, rule.of).
			WithHint("%s; here no %s should do more than %d%%, and only work that ends up in a result counts", rule.hint, rule.unit, rule.most)
	}
	reads, bypass := w.Reads.Count, w.Bypasses[r.Through]
	if r.Through != "" && (reads == 0 || 4*(reads-bypass.Count) < reads) {
		way, hint := words.way(r.Through)
		percent := 100 * (reads - bypass.Count) / max(reads, 1)
		amount := fmt.Sprintf("only %d%%", percent)
		if percent == 0 {
			amount = "none"
		}
		return event.Errorf(event.Sharing, bypass.Place, rightBut+"%s of the input reached them through %s", amount, way).WithHint("%s", hint)
	}
	if r.ReadsPerWord > 0 && w.ReadsPerWord > r.ReadsPerWord {
		return event.Errorf(event.Sharing, w.Reads.Place, rightBut+"a %s read the same input from %s %d times", words.job, words.inputs, w.ReadsPerWord).
			WithHint("let one thread read each part of the input, and pass on what other threads need of it")
	}
	if r.ThreadSteps > 0 && w.Longest > r.ThreadSteps {
		return event.Errorf(event.Sharing, w.Place, rightBut+"one thread ran %d instructions for one %s, where %d are enough", w.Longest, words.job, r.ThreadSteps).
			WithHint("let each thread do only its own part, and use what the others have worked out instead of repeating it")
	}
	return cmp.Or(limitAtomics(w.GlobalAtomics, r.GlobalAtomics, "global"), limitAtomics(w.SharedAtomics, r.SharedAtomics, "shared"))
}

func limitAtomics(made event.Atomics, most int64, memory string) *event.Finding {
	if most == 0 || made.Count <= most {
		return nil
	}
	return event.Errorf(event.Sharing, made.Place, rightBut+"one block made %d atomics on %s memory, and may make %d", made.Count, memory, most).
		WithHint("let the threads combine what they have first, so that one atomic stands for many of them")
}
