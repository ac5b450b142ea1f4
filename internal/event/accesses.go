package event

import (
	"errors"
	"slices"
)

// The limits of an Accesses event.
const (
	// MaxLaunchAccesses is the most rows of one launch, and MaxAccesses of all.
	MaxLaunchAccesses = 40_000
	MaxAccesses       = 120_000
	MaxAccessLaunches = 64
	// MaxAccessMarks is the most marks of one launch.
	MaxAccessMarks = 1024
)

// Accesses says which thread read and wrote which element in one schedule of a check.
type Accesses struct {
	Launches []LaunchAccesses `json:"launches" nullable:"no"`
	// Omitted counts the launches that there was no room for.
	Omitted int `json:"omitted,omitempty"`
}

// LaunchAccesses are those of a kernel's launch, or of the tickets that a program took between two of the host's accesses to a view.
type LaunchAccesses struct {
	// Name is the kernel's or the program's, and Instance the launch's number or the program's system.
	Name     string `json:"name"`
	Instance int    `json:"instance"`
	Shape    Shape  `json:"shape"`
	// Tickets are a program's. Each stands for a block of the Shape.
	Tickets []AccessTicket `json:"tickets,omitempty"`
	Arrays  []AccessArray  `json:"arrays" nullable:"no"`
	Sites   []AccessSite   `json:"sites" nullable:"no"`
	// Rows are in each thread's own order.
	Rows  []AccessRow  `json:"rows" nullable:"no"`
	Marks []AccessMark `json:"marks" nullable:"no"`
	// Blocks is how many of the first blocks have their rows here. Partial says that the first has only its earliest.
	Blocks  int64 `json:"blocks"`
	Partial bool  `json:"partial,omitempty"`
	// MoreMarks says that there were more than MaxAccessMarks.
	MoreMarks bool `json:"more_marks,omitempty"`
}

// AccessTicket is a ticket, and the node that ran it.
type AccessTicket struct {
	Ticket uint32 `json:"ticket"`
	Node   int64  `json:"node"`
}

// AccessArray is some memory with a name.
type AccessArray struct {
	Name string `json:"name"`
	// Detail says what else it is known as.
	Detail string `json:"detail,omitempty"`
	// Shared says that each block has its own.
	Shared bool  `json:"shared,omitempty"`
	Bytes  int64 `json:"bytes"`
	// Element is the type of its items, if that is known.
	Element      string `json:"element,omitempty"`
	ElementBytes int64  `json:"element_bytes"`
	// RowWidth is set if a failed expect has shown it to be a matrix.
	RowWidth int `json:"row_width,omitempty"`
}

// AccessSite is a kind of access at a line.
type AccessSite struct {
	// Access is "refused" where the runtime has stopped one without saying what it was.
	Access string `json:"access" enum:"read,write,atomic,refused"`
	Bytes  int64  `json:"bytes"`
	File   string `json:"file"`
	Line   int    `json:"line"`
}

// AccessRow is a block, a thread in it, the barriers that the block had passed, a site, an array and an offset in that.
// The low and the high 32 bits of the value follow, if it is known.
type AccessRow []int64

// AccessMark is something that went wrong at some bytes of an array. They may lie outside it.
type AccessMark struct {
	// Kind is "wrong" or "unwritten" for a failed expect, and else that of a finding.
	Kind   string `json:"kind" enum:"wrong,unwritten,bounds,misaligned,race,uninit"`
	Array  int    `json:"array"`
	Offset int64  `json:"offset"`
	Bytes  int64  `json:"bytes"`
	// By has the access at fault, or the sides of a race that are in this launch.
	By []Accessor `json:"by,omitempty"`
	// Got and Want are the expect's.
	Got  string `json:"got,omitempty"`
	Want string `json:"want,omitempty"`
}

// Accessor is a thread at a site.
type Accessor struct {
	Block  int64 `json:"block"`
	Thread int   `json:"thread"`
	Site   int   `json:"site"`
}

func (a *Accesses) check() error {
	if a.Launches == nil || len(a.Launches) > MaxAccessLaunches || slices.ContainsFunc(a.Launches, func(l LaunchAccesses) bool { return !l.isDrawable() }) {
		return errors.New("its accesses are not those of a launch")
	}
	return nil
}

func (l *LaunchAccesses) isDrawable() bool {
	// The widest access is a vector of four 64-bit numbers, and the largest block has so many threads.
	const widest, mostThreads = 32, 1024
	isSize := func(bytes int64) bool { return bytes >= 1 && bytes <= widest }
	below := func(n int64, count int) bool { return n >= 0 && n < int64(count) }
	block := l.Shape.Block
	ok := len(l.Rows) <= MaxLaunchAccesses && len(l.Marks) <= MaxAccessMarks && slices.Min(l.Shape.Grid[:]) > 0 &&
		slices.Min(block[:]) > 0 && slices.Max(block[:]) <= mostThreads && block[0]*block[1]*block[2] <= mostThreads
	for _, a := range l.Arrays {
		ok = ok && a.Bytes >= 0 && a.ElementBytes > 0 && a.RowWidth >= 0
	}
	for _, s := range l.Sites {
		ok = ok && isSize(s.Bytes)
	}
	for _, row := range l.Rows {
		ok = ok && len(row) >= 6 && below(row[3], len(l.Sites)) && below(row[4], len(l.Arrays))
	}
	for _, m := range l.Marks {
		ok = ok && isSize(m.Bytes) && below(int64(m.Array), len(l.Arrays)) &&
			!slices.ContainsFunc(m.By, func(by Accessor) bool { return !below(int64(by.Site), len(l.Sites)) })
	}
	return ok
}
