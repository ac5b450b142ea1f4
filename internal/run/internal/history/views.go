package history

import (
	"bytes"
	"time"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh/abi"
)

const (
	// Views are compared by the page, and their changes kept by the block.
	blockBytes    = 64
	blocksPerPage = 64
	pageBytes     = blockBytes * blocksPerPage
	// A block's key is its view's index times blocksPerView, plus its own.
	blocksPerView = abi.MailboxBytes / blockBytes
)

type block = [blockBytes]byte

// View is one program's memory, which the recorder only reads.
type View struct {
	System, Slot int
	Bytes        []byte
}

// page is a part of a view as it was last seen. recorded has a bit for each block that frames may hold.
type page struct {
	bytes    [pageBytes]byte
	recorded uint64
}

var untouched page

type view struct {
	View
	// pages has nil where there have only been zeros.
	pages []*page
	// longest is the most bytes that it has had.
	longest int
	lost    *event.Lost
}

// scanner finds what has changed in the views.
type scanner struct {
	views []view
	bytes int
	// room is how many more blocks may be recorded for the first time.
	room  int
	found changes[block]
}

func newScanner(views []View, budget int) scanner {
	s := scanner{room: budget / blockBytes, views: make([]view, len(views))}
	s.follow(views)
	return s
}

func (s *scanner) follow(views []View) {
	s.bytes = 0
	for i, now := range views {
		v := &s.views[i]
		v.View, v.longest = now, max(v.longest, len(now.Bytes))
		v.pages = append(v.pages, make([]*page, wholePages(v.longest)-len(v.pages))...)
		s.bytes += len(now.Bytes)
	}
}

func wholePages(bytes int) int { return (bytes + pageBytes - 1) / pageBytes }

// scan returns the blocks that differ from the last scan.
func (s *scanner) scan(now time.Duration) changes[block] {
	s.found = s.found[:0]
	for index := range s.views {
		v := &s.views[index]
		for i, seen := range v.pages[:wholePages(len(v.Bytes))] {
			present := v.Bytes[i*pageBytes : min((i+1)*pageBytes, len(v.Bytes))]
			if seen == nil {
				seen = &untouched
			}
			if !bytes.Equal(present, seen.bytes[:len(present)]) {
				s.scanPage(index, i, present, now)
			}
		}
	}
	return append(changes[block](nil), s.found...)
}

func (s *scanner) scanPage(index, number int, present []byte, now time.Duration) {
	v := &s.views[index]
	if v.pages[number] == nil {
		v.pages[number] = new(page)
	}
	p := v.pages[number]
	for i := 0; i*blockBytes < len(present); i++ {
		fresh, seen := present[i*blockBytes:min((i+1)*blockBytes, len(present))], p.bytes[i*blockBytes:][:blockBytes]
		if bytes.Equal(fresh, seen[:len(fresh)]) {
			continue
		}
		copy(seen, fresh)
		if p.recorded>>i&1 == 0 && s.room > 0 {
			p.recorded |= 1 << i
			s.room--
		}
		at := number*blocksPerPage + i
		if p.recorded>>i&1 == 0 {
			v.lose(uint32(at*blockBytes), uint32(len(fresh)), now)
			continue
		}
		s.found = append(s.found, change[block]{int32(index*blocksPerView + at), block(seen)})
	}
}

func (v *view) lose(offset, count uint32, now time.Duration) {
	if v.lost == nil {
		v.lost = &event.Lost{System: v.System, Slot: v.Slot, TimeNS: uint64(now), Range: event.Range{Offset: offset}}
	}
	start, end := min(v.lost.Offset, offset), max(v.lost.Offset+v.lost.Bytes, offset+count)
	v.lost.Range = event.Range{Offset: start, Bytes: end - start}
}

func (s *scanner) lost() (lost []event.Lost) {
	for _, v := range s.views {
		if v.lost != nil {
			lost = append(lost, *v.lost)
		}
	}
	return lost
}

// patches joins neighbouring blocks.
func (s *scanner) patches(blocks changes[block]) (patches []event.Patch) {
	for len(blocks) > 0 {
		first, count := blocks[0].key, 1
		for count < len(blocks) && blocks[count].key == first+int32(count) {
			count++
		}
		v, offset := &s.views[first/blocksPerView], int(first%blocksPerView)*blockBytes
		data := make([]byte, 0, count*blockBytes)
		for i := range blocks[:count] {
			data = append(data, blocks[i].value[:]...)
		}
		patches = append(patches, event.Patch{System: v.System, Slot: v.Slot, Offset: uint32(offset), Data: data[:min(len(data), v.longest-offset)]})
		blocks = blocks[count:]
	}
	return patches
}
