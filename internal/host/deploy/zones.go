package deploy

import (
	"cmp"
	"fmt"
	"slices"

	"meshplayground/internal/device"
	"meshplayground/internal/event"
	"meshplayground/internal/host/backend"
	"meshplayground/internal/mesh/abi"
	"meshplayground/wasmhost/lanes"
)

// This file names the parts of a mailbox, and says which of them each program may touch.

func span[N uint32 | int](offset, bytes N) device.Span {
	return device.Span{Offset: int64(offset), Bytes: int64(bytes)}
}

// inView is a range of a program's view, as a span of the mailbox.
func inView(p *event.ProgramLayout, r event.Range) device.Span {
	return span(p.View.Offset+r.Offset, r.Bytes)
}

func mailboxAllocation(system int, layout *event.Layout, statistics []device.Span) device.Allocation {
	a := device.Allocation{
		Bytes: abi.MailboxBytes, Placement: placed(system, mailboxWindow), HostVisible: true,
		Label: device.Label{Name: "the mailbox", Hint: backend.MailboxHint}, Zones: runtimeZones(), Statistics: statistics,
	}
	if layout != nil {
		for slot := range layout.Programs {
			a.Zones = append(a.Zones, viewZone(&layout.Programs[slot]))
		}
		a.Awaited = func(reader string, offset int64) string { return awaited(layout, reader, offset) }
	}
	return a
}

var exchangePage = span(abi.ExchangeBase, abi.MaxSystems*abi.ExchangeStride)

// runtimeZones are the parts of a mailbox outside the views.
func runtimeZones() []*device.Zone {
	part := func(role device.Role, from, to int64) *device.Zone {
		return &device.Zone{Span: device.Span{Offset: from, Bytes: to - from}, Label: device.Label{Name: "the runtime's part of the mailbox"}, Role: role}
	}
	exchange := &device.Zone{
		Span: exchangePage, Label: device.Label{Name: "the exchange page"}, Role: device.Protocol, Origin: exchangePage.Offset,
		HostHint: "the host copies a round's slots when their counter is stored: use them only between acquiring that counter and releasing your own next one, " +
			"and if another thread does those, put a barrier after its acquire and before its release",
	}
	table := part(device.Protocol, 0, exchangePage.Offset)
	table.Table = true
	return []*device.Zone{
		table, exchange, part(device.Protocol, exchangePage.End(), abi.PrintHead),
		part(device.Unordered, abi.PrintHead, abi.PrintTail+4),
		part(device.Protocol, abi.ControlBase, abi.ControlBase+abi.Slots*abi.ControlBytes),
		part(device.Unordered, abi.PrintData, abi.PrintData+abi.PrintBytes),
	}
}

func viewZone(p *event.ProgramLayout) *device.Zone {
	z := &device.Zone{
		Span: span(p.View.Offset, p.View.Bytes), Origin: int64(p.View.Offset),
		Label: device.Label{Name: "the view", Owner: p.Name, Hint: "check the index, or raise view_bytes in program.toml"},
	}
	for _, field := range p.Fields {
		bytes := uint32(4)
		if field.Type == "u64" {
			bytes = 8
		}
		z.Parts = append(z.Parts, device.Part{Span: inView(p, event.Range{Offset: field.Offset, Bytes: bytes}), Name: fmt.Sprintf("field `%s`", field.Name), Type: field.Type})
	}
	z.Parts = append(z.Parts,
		device.Part{
			Span: inView(p, p.Inbox), Name: "a record of the inbox", Role: device.Protocol,
			RaceHint: "a record belongs to a warp only while its callback runs: copy out what you need there, and keep other data out of the inbox's bytes",
		},
		device.Part{Span: inView(p, p.Input), Name: "the input queue"},
		device.Part{Span: inView(p, p.Request), Name: "the request window"},
		device.Part{Span: inView(p, p.Response), Name: "the response window"},
	)
	return z
}

// mailbox is a system's, as its grids are told of it. Its layout may be nil.
type mailbox struct {
	device.Buffer
	zones  []*device.Zone
	layout *event.Layout
	// former is the layout before the last swap, or nil.
	former *event.Layout
}

func (m mailbox) at(s device.Span) device.Range {
	return device.Range{Address: m.Address + uint64(s.Offset), Bytes: uint64(s.Bytes)}
}

// grants are the runtime's zones, the program's own view, the views that it reads, and the inboxes that it feeds.
func (m mailbox) grants(slot int) (grants []device.Grant) {
	if m.layout == nil {
		return nil
	}
	p := &m.layout.Programs[slot]
	grant := func(z *device.Zone, from, to int64, peek bool) {
		if from < to {
			grants = append(grants, device.Grant{Range: m.at(device.Span{Offset: from, Bytes: to - from}), Zone: z, Peek: peek})
		}
	}
	views := m.zones[len(m.zones)-len(m.layout.Programs):]
	for _, z := range m.zones[:len(m.zones)-len(views)] {
		grant(z, z.Offset, z.End(), p.ReadsAll)
	}
	for other, z := range views {
		inbox := inView(&m.layout.Programs[other], m.layout.Programs[other].Inbox)
		switch reads, feeds := slices.Contains(p.Reads, z.Owner), slices.Contains(p.Feeds, z.Owner); {
		case other == slot:
			grant(z, z.Offset, z.End(), false)
		case reads && feeds:
			grant(z, z.Offset, inbox.Offset, true)
			grant(z, inbox.Offset, inbox.End(), false)
			grant(z, inbox.End(), z.End(), true)
		case reads:
			grant(z, z.Offset, z.End(), true)
		case feeds:
			grant(z, inbox.Offset, inbox.End(), false)
		}
	}
	// letRead grants the parts of a span that lie between the grants so far.
	letRead := func(s device.Span) {
		free := s.Offset
		for _, g := range slices.SortedFunc(slices.Values(grants), func(a, b device.Grant) int { return cmp.Compare(a.Address, b.Address) }) {
			grant(nil, free, min(int64(g.Address-m.Address), s.End()), true)
			free = max(free, int64(g.End()-m.Address))
		}
		grant(nil, free, s.End(), true)
	}
	if p.ReadsAll {
		letRead(span(0, abi.MailboxBytes))
	}
	for other := 0; m.former != nil && other < len(views); other++ {
		// A task that was under way at the swap may have looked up a view or an inbox that has moved since.
		was := &m.former.Programs[other]
		if slices.Contains(p.Reads, was.Name) {
			letRead(span(was.View.Offset, was.View.Bytes))
		} else if slices.Contains(p.Feeds, was.Name) {
			letRead(inView(was, was.Inbox))
		}
	}
	return grants
}

// spaces are what a debugger shows of a simulated program.
func (m mailbox) spaces(slot, scratchWindow int) []device.Space {
	if m.layout == nil {
		return nil
	}
	spaces := []device.Space{{Name: "scratch", Range: device.Range{Address: lanes.WindowStart(scratchWindow), Bytes: uint64(m.layout.Programs[slot].ScratchBytes)}}}
	for other, p := range m.layout.Programs {
		view := device.Space{Name: "view", Range: m.at(span(p.View.Offset, p.View.Bytes))}
		if other != slot {
			view.Name, view.Foreign = "view:"+p.Name, true
		}
		spaces = append(spaces, view)
	}
	return spaces
}

// awaited says what a thread of the reader waits for while it polls a byte of the mailbox.
func awaited(layout *event.Layout, reader string, offset int64) string {
	for slot := range layout.Programs {
		p := &layout.Programs[slot]
		counters := span(abi.Control(slot)+abi.CtlCounters, 4*abi.Counters)
		switch view := span(p.View.Offset, p.View.Bytes); {
		case counters.Holds(offset):
			return fmt.Sprintf("a change in counter %d of %q", (offset-counters.Offset)/4, p.Name)
		case !view.Holds(offset):
		case inView(p, p.Inbox).Holds(offset) && p.Name != reader:
			return fmt.Sprintf("room in the inbox of %q", p.Name)
		case inView(p, p.Inbox).Holds(offset):
			return "the program's own inbox"
		case inView(p, event.Range{Offset: p.Input.Offset, Bytes: min(p.Input.Bytes, abi.InputData)}).Holds(offset):
			return "input"
		default:
			return fmt.Sprintf("a change at byte %d of %s", offset-view.Offset, device.Label{Name: "the view", Owner: p.Name}.NameFor(reader))
		}
	}
	if exchangePage.Holds(offset) {
		return fmt.Sprintf("the next round of system %d", (offset-exchangePage.Offset)/abi.ExchangeStride)
	}
	return "a change in the mailbox"
}
