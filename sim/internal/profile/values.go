package profile

import "unsafe"

// id numbers a value. Later values have higher numbers, and 0 stands for all that owe nothing to the input.
type id uint32

// value is one thread's run of one instruction, or only a join of values that are too many for one.
type value struct {
	from [3]id
	// ticket is an index of flow.tickets, and line a lanes.Instruction.Line.
	ticket uint32
	line   int32
	thread uint16
	role   role
	// reaches says by which ways it has reached the host.
	reaches ways
}

type role uint8

const (
	joined role = iota
	computed
	// input is a load of what the host, or an earlier launch, put in a view or in global memory.
	input
	// The rest have got a value by one of the event.Ways.
	fromShared
	fromShuffle
	fromBallot
	fromAtomic
	fromTensor
	fromAsync
	fromPrefetch
)

// ways has the bit of each role that lies on a path from a value to the host.
type ways uint8

// bit is the same for all roles that are no event.Way.
func (r role) bit() ways { return 1 << (max(r, input) - input) }

const (
	chunkValues = 1 << 14
	// maxFlowBytes is room for some five million values, which is many times what a right answer to our exercises needs.
	maxFlowBytes = 128 << 20
)

// graph holds the values in chunks, so that growing copies none.
type graph struct {
	chunks []*[chunkValues]value
	last   id
	// bytes counts all that the flow keeps.
	bytes int
}

func (g *graph) full() bool { return g.bytes > maxFlowBytes }

func (g *graph) at(i id) *value { return &g.chunks[i/chunkValues][i%chunkValues] }

// add makes a value that depends on any number of others.
func (g *graph) add(v value, from []id) id {
	n := 0
	for _, parent := range from {
		if parent == 0 || parent == v.from[0] || parent == v.from[1] || parent == v.from[2] {
			continue
		}
		if n == len(v.from) {
			v.from, n = [3]id{g.keep(value{from: v.from})}, 1
		}
		v.from[n] = parent
		n++
	}
	return g.keep(v)
}

func (g *graph) keep(v value) id {
	g.last++
	if int(g.last/chunkValues) == len(g.chunks) {
		g.chunks = append(g.chunks, new([chunkValues]value))
		g.bytes += int(unsafe.Sizeof(*g.chunks[0]))
	}
	*g.at(g.last) = v
	return g.last
}

// deliver notes that the host has read a value.
func (g *graph) deliver(i id) {
	if i != 0 {
		g.at(i).reaches |= joined.bit()
	}
}

// traceBack marks all that the delivered values were made from.
func (g *graph) traceBack() {
	for i := g.last; i > 0; i-- {
		v := g.at(i)
		if v.reaches == 0 {
			continue
		}
		for _, parent := range v.from {
			g.at(parent).reaches |= v.reaches | v.role.bit()
		}
	}
}

const pageBytes = 256

// shadow has the value that each byte of a memory was last given, by the page of its generic address.
type shadow map[uint64]*[pageBytes]id

func (s shadow) get(pointer uint64) id {
	if page := s[pointer/pageBytes]; page != nil {
		return page[pointer%pageBytes]
	}
	return 0
}

// set takes an aligned access, which lies in one page.
func (g *graph) set(s shadow, pointer uint64, bytes uint32, v id) {
	page := s[pointer/pageBytes]
	if page == nil {
		if v == 0 {
			return
		}
		page = new([pageBytes]id)
		s[pointer/pageBytes] = page
		g.bytes += int(unsafe.Sizeof(*page))
	}
	for i := range uint64(bytes) {
		page[(pointer+i)%pageBytes] = v
	}
}
