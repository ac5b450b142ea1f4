package budget

import "meshplayground/internal/event"

// words are what the findings about work say differently of a mesh and of a CUDA program.
type words struct {
	// job is one piece of work, inputs where its input lies, and team what a thread's or a warp's share is taken of.
	job, inputs, team string
	noWork            string
	threadHint        string
	sharedHint        string
}

var (
	meshWords = words{
		job: "ticket", inputs: "the view", team: "the work", noWork: "no task made them from its input",
		threadHint: "give each thread its own part, chosen by its number",
		sharedHint: "make the results from what other threads, or earlier tickets, left in shared memory; reading back a thread's own word does not count",
	}
	cudaWords = words{
		job: "launch", inputs: "global memory", team: "its block's work", noWork: "no kernel made them",
		threadHint: "give each thread its own part, chosen by its index",
		sharedHint: "make the results from what other threads left in shared memory; reading back a thread's own element does not count",
	}
)

func (r *WorkRules) words() *words {
	if r.CUDA {
		return &cudaWords
	}
	return &meshWords
}

// way gives a name and a hint, which are empty if there is no such way.
func (w *words) way(way event.Way) (name, hint string) {
	switch way {
	case event.Shared:
		return "shared memory", w.sharedHint
	case event.Shuffle:
		return "a shuffle", "make the results from what the lanes fetch from each other, and let each lane read only its own share"
	case event.Ballot:
		return "a ballot", "let each lane vote on its own number, and make the result from the votes"
	case event.Atomic:
		return "an atomic", "let the threads agree through an atomic, and use what it returns or leaves behind"
	case event.Tensor:
		return "the tensor cores", "load the input into fragments, and make the results from what mma_sync gives"
	case event.Async:
		return "cp.async", "bring the input to shared memory with __pipeline_memcpy_async, and make the results from that copy"
	case event.Prefetch:
		return "a copy that was started ahead", "start the next step's copies, work on this step's part of shared memory, and only then wait for them"
	}
	return "", ""
}
