package mesh

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"meshplayground/internal/mesh/abi"
)

const (
	sourceABI      = 6
	maxViewBytes   = abi.MailboxBytes - abi.ViewHeap
	maxCapacity    = 65536
	maxRecordBytes = 4096
	maxFanout      = 65536
	maxLabelBytes  = 64
	minHz, maxHz   = 0.001, 1e6
)

// key is a manifest key. Its setter checks what can be checked of the value alone.
type key struct {
	name, example string
	set           func(p *manifest, value any) error
}

var keys = []key{
	{"name", `"my-kernel"`, setName},
	{"view_bytes", "0x4000", func(p *manifest, v any) error { return whole(&p.ViewBytes, v, 1, maxViewBytes) }},
	{"nodes", `4, or nodes = "fit"`, setNodes},
	{"warps", "4, which gives a node 128 threads", func(p *manifest, v any) error { return whole(&p.Warps, v, 1, abi.MaxWarps) }},
	{"shared_bytes", "1024", func(p *manifest, v any) error { return whole(&p.SharedBytes, v, 0, abi.MaxSharedBytes) }},
	{"scratch_bytes", "0x100000", func(p *manifest, v any) error { return whole(&p.ScratchBytes, v, 0, math.MaxUint32) }},
	{"param", "7", func(p *manifest, v any) error { return whole(&p.Param, v, 0, math.MaxUint32) }},
	{"counters", `["hits", "", "misses"]`, setCounters},
	{"fields", `["total:u32:0x10", "mean:f32:0x14"]`, setFields},
	{"reads", `["sensor"], or reads = ["*"]`, func(p *manifest, v any) error { return texts(&p.reads, v) }},
	{"input", "256", setInput},
	{"request", `"0x100:256,0x200:256"`, setRequest},
	{"request_to", `"all"`, setRequestTo},
	{"inbox", `"0x400:16:64"`, setInbox},
	{"inbox_type", `"row"`, func(p *manifest, v any) error { return label(&p.inboxType, v) }},
	{"feeds", `["consumer:row"]`, func(p *manifest, v any) error { return texts(&p.feeds, v) }},
	{"policy", `"continuous"`, func(p *manifest, v any) error { return oneOf(&p.Policy, v, OnDemand, Continuous, Periodic, Job) }},
	{"hz", "30", setHz},
	{"fanout", "4", func(p *manifest, v any) error { return whole(&p.Fanout, v, 1, maxFanout) }},
	{"arg", `"view_u32:0x10"`, setArg},
	{"in_flight", `"free"`, setInFlight},
	{"autostart", "true", setAutostart},
	{"view_abi", "2", setViewABI},
	{"snap_bytes", "0x1000", setSnapBytes},
	{"peer", `"lockstep"`, setPeer},
	{"systems", "2", func(p *manifest, v any) error { return whole(&p.systems, v, 1, abi.MaxSystems) }},
	{"abi", "6", checkABI},
}

// Keys returns the names of the manifest's keys.
func Keys() []string {
	names := make([]string, len(keys))
	for i, k := range keys {
		names[i] = k.name
	}
	return names
}

func isKey(name string) bool { return slices.Contains(Keys(), name) }

func whole[T int | uint32](dst *T, value any, least, most int64) error {
	n, ok := value.(int64)
	if !ok || n < least || n > most {
		return fmt.Errorf("want a whole number from %d to %d, got %s", least, most, describe(value))
	}
	*dst = T(n)
	return nil
}

func text(dst *string, value any) error {
	s, ok := value.(string)
	if !ok {
		return fmt.Errorf("want text in quotes, got %s", describe(value))
	}
	*dst = strings.TrimSpace(s)
	return nil
}

// label takes text that is shown to people.
func label(dst *string, value any) error {
	if err := text(dst, value); err != nil {
		return err
	}
	if len(*dst) > maxLabelBytes || strings.ContainsFunc(*dst, unicode.IsControl) {
		return fmt.Errorf("want a printable name of at most %d bytes, got %s", maxLabelBytes, describe(value))
	}
	return nil
}

func texts(dst *[]string, value any) error {
	items, ok := value.([]any)
	if !ok {
		return fmt.Errorf("want a list in square brackets, got %s", describe(value))
	}
	*dst = make([]string, len(items))
	for i, item := range items {
		if err := text(&(*dst)[i], item); err != nil {
			return err
		}
	}
	return nil
}

func oneOf[T ~string](dst *T, value any, choices ...T) error {
	s, _ := value.(string)
	if !slices.Contains(choices, T(s)) {
		return fmt.Errorf("want one of %q, got %s", choices, describe(value))
	}
	*dst = T(s)
	return nil
}

var piece = regexp.MustCompile(`[^:,]+`)

// split cuts a string that has the colons and commas of form.
func split(value any, form string) ([]string, error) {
	s, _ := value.(string)
	if piece.ReplaceAllString(s, "x") != piece.ReplaceAllString(form, "x") {
		return nil, fmt.Errorf("want %q, got %s", form, describe(value))
	}
	parts := piece.FindAllString(s, -1)
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	return parts, nil
}

// numbers reads numbers written inside a string, spelled as TOML would spell them outside.
func numbers(parts []string, dst ...*uint32) error {
	for i, part := range parts {
		if len(part) > 1 && part[0] == '0' && !unicode.IsLetter(rune(part[1])) {
			return fmt.Errorf("%.40q could be decimal or octal: drop the leading zero, or write 0x for hexadecimal", part)
		}
		n, err := strconv.ParseUint(part, 0, 32)
		if err != nil {
			return fmt.Errorf("%.40q is not a whole number from 0 to %d", part, uint32(math.MaxUint32))
		}
		*dst[i] = uint32(n)
	}
	return nil
}

func splitNumbers(value any, form string, dst ...*uint32) error {
	parts, err := split(value, form)
	if err != nil {
		return err
	}
	return numbers(parts, dst...)
}

func setName(p *manifest, value any) error {
	if err := text(&p.Name, value); err != nil {
		return err
	}
	if !validName(p.Name) {
		return fmt.Errorf("want 1 to %d lower-case letters, digits and hyphens, such as %q, got %s",
			abi.NameMax, ProgramName(p.Name), describe(value))
	}
	return nil
}

func setNodes(p *manifest, value any) error {
	if value == "fit" {
		p.Nodes = 0
		return nil
	}
	return whole(&p.Nodes, value, 1, abi.MaxNodes)
}

func setCounters(p *manifest, value any) error {
	var names []string
	if err := texts(&names, value); err != nil {
		return err
	}
	if len(names) > abi.Counters {
		return fmt.Errorf("a program has %d counters, and this names %d", abi.Counters, len(names))
	}
	for i, name := range names {
		if name != "" && slices.Contains(names[:i], name) {
			return fmt.Errorf("two counters are named %q", name)
		}
		if err := label(&p.Counters[i], name); err != nil {
			return err
		}
	}
	return nil
}

func setFields(p *manifest, value any) error {
	var items []string
	if err := texts(&items, value); err != nil {
		return err
	}
	for _, item := range items {
		parts, err := split(item, "name:type:offset")
		if err != nil {
			return err
		}
		var field Field
		if err := cmp.Or(label(&field.Name, parts[0]), oneOf(&field.Type, parts[1], "u32", "f32", "u64"), numbers(parts[2:], &field.Offset)); err != nil {
			return err
		}
		switch {
		case field.Name == "":
			return fmt.Errorf("the field %.40q has no name", item)
		case slices.ContainsFunc(p.Fields, func(f Field) bool { return f.Name == field.Name }):
			return fmt.Errorf("two fields are named %q", field.Name)
		case field.Offset%field.Bytes() != 0:
			return fmt.Errorf("the %s %q is at offset %d, which is not a multiple of %d", field.Type, field.Name, field.Offset, field.Bytes())
		}
		p.Fields = append(p.Fields, field)
	}
	return nil
}

func setInput(p *manifest, value any) error {
	if err := whole(&p.Input.Bytes, value, 0, maxViewBytes); err != nil {
		return err
	}
	if bits.OnesCount32(p.Input.Bytes) > 1 {
		return fmt.Errorf("want a power of two, such as %d, got %d", 1<<bits.Len32(p.Input.Bytes), p.Input.Bytes)
	}
	return nil
}

func setRequest(p *manifest, value any) error {
	return splitNumbers(value, "offset:bytes,offset:bytes", &p.Request.Offset, &p.Request.Bytes, &p.Response.Offset, &p.Response.Bytes)
}

func setInbox(p *manifest, value any) error {
	var inbox Inbox
	switch err := splitNumbers(value, "offset:capacity:record_bytes", &inbox.Offset, &inbox.Capacity, &inbox.RecordBytes); {
	case err != nil:
		return err
	case inbox.Offset%abi.InboxAlign != 0:
		return fmt.Errorf("the offset must be a multiple of %d, and is %d", abi.InboxAlign, inbox.Offset)
	case inbox.Capacity < 2 || inbox.Capacity > maxCapacity || bits.OnesCount32(inbox.Capacity) != 1:
		return fmt.Errorf("the capacity must be a power of two from 2 to %d, and is %d", maxCapacity, inbox.Capacity)
	case inbox.RecordBytes == 0 || inbox.RecordBytes > maxRecordBytes || inbox.RecordBytes%4 != 0:
		return fmt.Errorf("a record's size must be a multiple of 4 from 4 to %d, and is %d", maxRecordBytes, inbox.RecordBytes)
	}
	p.Inbox = &inbox
	return nil
}

func setHz(p *manifest, value any) error {
	p.Hz, _ = value.(float64)
	if n, ok := value.(int64); ok {
		p.Hz = float64(n)
	}
	if math.IsNaN(p.Hz) || p.Hz < minHz || p.Hz > maxHz {
		return fmt.Errorf("want a number from %v to %.0f, got %s", minHz, maxHz, describe(value))
	}
	return nil
}

func setArg(p *manifest, value any) error {
	const form = "view_u32:offset"
	if value == "index" {
		return nil
	}
	parts, err := split(value, form)
	if err != nil || parts[0] != "view_u32" {
		return fmt.Errorf(`want %q or "index", got %s`, form, describe(value))
	}
	p.ArgFromView = true
	if err := numbers(parts[1:], &p.ArgOffset); err != nil {
		return err
	}
	if p.ArgOffset%4 != 0 {
		return fmt.Errorf("the offset must be a multiple of 4, and is %d", p.ArgOffset)
	}
	return nil
}

func setRequestTo(p *manifest, value any) error {
	var nodes string
	err := oneOf(&nodes, value, "all", "one")
	p.RequestToAll = nodes == "all"
	return err
}

func setInFlight(p *manifest, value any) error {
	var mode string
	err := oneOf(&mode, value, "batch", "free")
	p.FreeFlight = mode == "free"
	return err
}

func setAutostart(p *manifest, value any) error {
	var ok bool
	p.Autostart, ok = value.(bool)
	if !ok {
		return fmt.Errorf("want true or false, got %s", describe(value))
	}
	return nil
}

func setPeer(p *manifest, value any) error {
	var mode string
	err := oneOf(&mode, value, "lockstep", "none")
	p.Lockstep = mode == "lockstep"
	return err
}

func checkABI(_ *manifest, value any) error {
	if value != int64(sourceABI) {
		return fmt.Errorf("only programs written for revision %d run here, got %s", sourceABI, describe(value))
	}
	return nil
}
