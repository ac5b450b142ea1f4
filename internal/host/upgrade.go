package host

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"meshplayground/internal/event"
	"meshplayground/internal/host/backend"
	"meshplayground/internal/host/mailbox"
	"meshplayground/internal/mesh"
	"meshplayground/internal/mesh/abi"
)

// The calls of this file change programs in every system. They wait, so they are not for Options.Tick.
// An error from one changes nothing and lets the mesh go on, unless Err has it.

// Image is a manifest with its code, and the files that those were made of.
type Image struct {
	Spec  *mesh.Program
	Code  backend.Program
	Files mesh.Files
}

// previous is the image before a slot's last upgrade, which was number upgrade, and each system's contents at that time.
type previous struct {
	Image
	upgrade  int
	contents []mailbox.Contents
}

// Err is what has ended the run, or nil.
func (h *Host) Err() error { return h.err }

// Images returns each slot's, which the caller must not change.
func (h *Host) Images() []Image { return h.images }

// Mesh has the programs as they are now.
func (h *Host) Mesh() *mesh.Mesh {
	m := &mesh.Mesh{Systems: len(h.systems)}
	for _, image := range h.images {
		m.Programs = append(m.Programs, image.Spec)
	}
	return m
}

// GiveUpAfter makes a change stop waiting once none of its programs' tickets has ended for so long, or nothing can move.
// It is for a mesh that stays up, which has no other limit.
func (h *Host) GiveUpAfter(patience time.Duration) { h.patience = patience }

// UpgradeImage is the image that one of the mesh's Upgrades makes of the program. Without a manifest of its own, it keeps the program's.
func (p *Program) UpgradeImage(upgrade *mesh.Program, files mesh.Files, code backend.Program) (Image, error) {
	if upgrade.Replaces != "" && upgrade.Replaces != p.spec.Name {
		return Image{}, misusef("%s is the manifest of %q, so it cannot upgrade %q", upgrade.Manifest, upgrade.Replaces, p.spec.Name).
			WithHint("an upgrade cannot rename a program; leave name out of its manifest")
	}
	spec := *p.spec
	if upgrade.Manifest != "" {
		spec = *upgrade
	}
	spec.Name, spec.Slot, spec.Dir, spec.Main, spec.Replaces = p.spec.Name, p.spec.Slot, upgrade.Dir, upgrade.Main, ""
	spec.FeedsMask &^= 1 << spec.Slot
	return Image{Spec: &spec, Code: code, Files: files}, nil
}

// Upgrade swaps in one of the mesh's Upgrades, and returns what has become of the program.
func (p *Program) Upgrade(upgrade *mesh.Program) (event.Change, error) {
	image, err := p.UpgradeImage(upgrade, p.host.images[p.spec.Slot].Files, p.host.options.Code[upgrade.Main])
	if err := cmp.Or(err, p.begin()); err != nil {
		return event.Change{}, err
	}
	steps, err := p.host.planUpgrade([]Image{image})
	if err != nil {
		return event.Change{}, err
	}
	return steps[0].change, p.host.change(steps)
}

// Rollback is Host.Rollback for the script.
func (p *Program) Rollback() error {
	if err := p.begin(); err != nil {
		return err
	}
	return p.host.Rollback(p.spec.Slot)
}

// Reset is Host.Reset for the script.
func (p *Program) Reset() error {
	if err := p.begin(); err != nil {
		return err
	}
	return p.host.Reset(p.spec.Slot)
}

// Upgrade swaps in all of the images or none. Each names its slot. The host chooses where its view lies, and how many nodes 0 means.
func (h *Host) Upgrade(images []Image) error {
	steps, err := h.planUpgrade(images)
	if err != nil {
		return err
	}
	return h.change(steps)
}

func (h *Host) planUpgrade(images []Image) (steps []step, err error) {
	for _, image := range images {
		spec, running := *image.Spec, h.images[image.Spec.Slot].Spec
		spec.Nodes = cmp.Or(spec.Nodes, running.Nodes)
		if spec.ViewOffset, err = h.placeView(&spec, steps); err != nil {
			return nil, err
		}
		image.Spec, image.Code = &spec, image.Code.As(&spec)
		change := event.Change{Do: event.Upgrade, Program: spec.Name, CanRollBack: true, Message: fmt.Sprintf("upgraded %q, which keeps its view", spec.Name)}
		if why := whyAfresh(running, &spec); why != "" {
			change.Afresh, change.Message = true, fmt.Sprintf("upgraded %q, which starts afresh because %s", spec.Name, why)
		}
		steps = append(steps, step{to: image, change: change})
	}
	return steps, nil
}

func whyAfresh(from, to *mesh.Program) string {
	switch {
	case from.ViewABI != to.ViewABI:
		return fmt.Sprintf("view_abi has changed from %.40q to %.40q", cmp.Or(from.ViewABI, "0"), cmp.Or(to.ViewABI, "0"))
	case from.ViewBytes != to.ViewBytes:
		return fmt.Sprintf("view_bytes has changed from %d to %d", from.ViewBytes, to.ViewBytes)
	}
	return ""
}

// placeView leaves a view where it is if it fits there, and else finds the lowest gap. It keeps clear of the views that others
// may be rolled back to, so that a rollback always has room.
func (h *Host) placeView(spec *mesh.Program, planned []step) (offset uint32, err error) {
	var others []*mesh.Program
	for slot, image := range h.images {
		others = append(others, image.Spec)
		if h.previous[slot] != nil {
			others = append(others, h.previous[slot].Spec)
		}
	}
	for _, s := range planned {
		others = append(others, s.to.Spec)
	}
	others = slices.DeleteFunc(others, func(other *mesh.Program) bool { return other.Slot == spec.Slot })
	offsets := []uint32{h.images[spec.Slot].Spec.ViewOffset, abi.ViewHeap}
	for _, other := range others {
		offsets = append(offsets, (other.ViewOffset+other.ViewBytes+abi.ViewAlign-1)&^(abi.ViewAlign-1))
	}
	slices.Sort(offsets[1:])
	for _, offset := range offsets {
		overlaps := func(other *mesh.Program) bool {
			return offset < other.ViewOffset+other.ViewBytes && other.ViewOffset < offset+spec.ViewBytes
		}
		if offset+spec.ViewBytes <= abi.MailboxBytes && !slices.ContainsFunc(others, overlaps) {
			return offset, nil
		}
	}
	return 0, misusef("the mailbox has no gap of %d bytes for the view of %q, beside the other programs' views", spec.ViewBytes, spec.Name).
		WithHint("lower view_bytes, or start the mesh again with the new manifest")
}

// LastUpgraded returns the slots of the newest upgrade that can still be rolled back.
func (h *Host) LastUpgraded() (slots []int) {
	newest := 0
	for slot, p := range h.previous {
		if p != nil && p.upgrade > newest {
			newest, slots = p.upgrade, nil
		}
		if p != nil && p.upgrade == newest {
			slots = append(slots, slot)
		}
	}
	return slots
}

// Rollback returns all of the slots, or none, to their previous images.
func (h *Host) Rollback(slots ...int) error {
	var steps []step
	for _, slot := range slots {
		was, name := h.previous[slot], h.images[slot].Spec.Name
		if was == nil {
			return misusef("%q has no previous image to roll back to", name).WithHint("a rollback undoes the program's last upgrade, and only that one")
		}
		change := event.Change{Do: event.Rollback, Program: name, Message: fmt.Sprintf("rolled %q back", name)}
		switch restored := uint32(len(was.contents[0].View)); restored {
		case 0:
			change.Message += ", with its view as it is"
		case was.Spec.ViewBytes:
			change.Message += ", with its view as it was"
		default:
			change.Message += fmt.Sprintf(", with the first %d bytes of its view as they were", restored)
		}
		steps = append(steps, step{to: was.Image, change: change})
	}
	return h.change(steps)
}

// Reset starts the slots afresh, with the images that they have.
func (h *Host) Reset(slots ...int) error {
	var steps []step
	for _, slot := range slots {
		name := h.images[slot].Spec.Name
		steps = append(steps, step{to: h.images[slot], change: event.Change{
			Do: event.Reset, Program: name, Afresh: true, CanRollBack: h.previous[slot] != nil, Message: fmt.Sprintf("reset %q", name),
		}})
	}
	return h.change(steps)
}
