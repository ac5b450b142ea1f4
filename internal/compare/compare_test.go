package compare

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"meshplayground/internal/event"
)

// profileOf takes files' names and texts. A line "text @3" costs three instructions, and "|" ends a line.
func profileOf(kernel string, files ...string) *event.Profile {
	p := &event.Profile{Listings: &event.Listings{Sources: map[string]string{}}, Kernels: []event.KernelProfile{{Name: kernel, Entry: kernel}}}
	for file := range slices.Chunk(files, 2) {
		for i, line := range strings.Split(file[1], "|") {
			text, cost, _ := strings.Cut(line, " @")
			p.Listings.Sources[file[0]] += text + "\n"
			if n, _ := strconv.ParseInt(cost, 10, 64); n > 0 {
				counts := event.Counts{Instructions: n, ActiveLanes: 32 * n}
				p.Lines = append(p.Lines, event.ProfileLine{Kernel: kernel, File: file[0], Line: i + 1, Source: text, Counts: counts})
				p.Kernels[0].Add(counts)
			}
		}
	}
	return p
}

func TestLines(t *testing.T) {
	const body = "int x = in[i]; @1|sync(); @2|y = x * scale + bias; @3|sync(); @4|out[i] = y; @5"
	for name, c := range map[string]struct {
		after *event.Profile
		want  string
	}{
		"comments and indents": {profileOf("k", "a.cu", "// new||  "+body), ""},
		"an inserted line":     {profileOf("k", "a.cu", "wait(); @9|"+body), "<nil> a.cu:1 added 0 9"},
		"a removed line":       {profileOf("k", "a.cu", strings.Replace(body, "sync(); @4|", "", 1)), "a.cu:4 <nil> removed 4 0"},
		"a line that is free":  {profileOf("k", "a.cu", "|"+strings.Replace(body, " @3", "", 1)), "a.cu:3 a.cu:4  3 0"},
		"an edit beside a new line": {
			profileOf("k", "a.cu", strings.Replace(body, "y = x * scale + bias; @3", "note(x); @1|y = x * scale - 2 * bias; @7", 1)),
			"a.cu:3 a.cu:4 edited 3 7, <nil> a.cu:3 added 0 1",
		},
		"a moved line":          {profileOf("k", "a.cu", "out[i] = y; @5|"+strings.TrimSuffix(body, "|out[i] = y; @5")), ""},
		"other names":           {profileOf("k2", "b.cu", "|"+strings.Replace(body, "@5", "@6", 1)), "a.cu:5 b.cu:6  5 6"},
		"a new file beside one": {profileOf("k", "new.h", "more(); @1", "z.cu", body), "<nil> new.h:1 added 0 1"},
	} {
		var got []string
		for _, line := range Profiles(profileOf("k", "a.cu", body), c.after).Lines {
			got = append(got, fmt.Sprintf("%v %v %s %v %v", line.Before, line.After, line.Edit, line.Changes[0].Before, line.Changes[0].After))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWithoutListingsLinesGoByTheirQuotes(t *testing.T) {
	before, after := profileOf("k", "a.cu", "a(); @1|b(); @2"), profileOf("k", "a.cu", "c(); @3|a(); @1|b(); @2")
	before.Listings = nil
	c := Profiles(before, after)
	if len(c.Lines) != 1 || c.Lines[0].Source != "c();" || !c.Unlisted {
		t.Errorf("got %+v", c)
	}
}

func TestKernelsArePairedByName(t *testing.T) {
	of := func(names ...string) *event.Profile {
		p := &event.Profile{}
		for _, name := range names {
			p.Kernels = append(p.Kernels, event.KernelProfile{Name: name, Entry: name, Counts: event.Counts{Barriers: int64(len(name))}})
		}
		return p
	}
	var got []string
	for _, k := range Profiles(of("naive", "sum<64>", "fill", "extra"), of("fill", "sum<128>", "blocked")).Kernels {
		got = append(got, k.Before+">"+k.After)
	}
	if want := []string{"sum<64>>sum<128>", "naive>blocked", "extra>"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

const module = `.version 7.8
.visible .entry _Z1kPf(
	.param .u64 _Z1kPf_param_0
)
{
	.reg .b32 %r<4>;
$L__tmp0:
	.loc 1 3 5 // a.cu:3:5
	ld.param.b64 %rd1, [_Z1kPf_param_0];
	mov.u32 %r1, %tid.x;
	mov.u32 %r2, %ctaid.x;
$L__BB0_1:
	sub.s32 %r3, %r1, %r2;
	st.global.b32 [%rd1], %r3;
	@%p1 bra $L__BB0_1;
$L__BB0_2:
	@%p1 bra $L__BB0_2;
	ret;
}
	.section .debug_str {
.b8 1
	}
	.file 1 "a.cu"
`

func TestPTX(t *testing.T) {
	renumbering := []string{"%r1", "%r7", "%r2", "%r1", "%r3", "%r9", "%r<4>", "%r<10>", "BB0_", "BB3_", "tmp0", "tmp4", "1 3 5", "1 8 5", ".b8 1", ".b8 2", "a.cu", "b.cu"}
	for name, c := range map[string]struct {
		edits []string
		want  string
	}{
		"only numbers":     {nil, ""},
		"a new signature":  {[]string{"_Z1kPf", "_Z1kPi"}, "-.visible .entry _Z1kPf(|+.visible .entry _Z1kPi("},
		"an instruction":   {[]string{"\tret;", "\tbar.sync 0;\n\tret;"}, "+bar.sync 0;"},
		"an opcode":        {[]string{"sub.s32", "add.s32"}, "-sub.s32 %r9, %r7, %r1;|+add.s32 %r9, %r7, %r1;"},
		"swapped operands": {[]string{"%r3, %r1, %r2", "%r3, %r2, %r1"}, "-sub.s32 %r9, %r7, %r1;|+sub.s32 %r9, %r1, %r7;"},
		"another axis":     {[]string{"%tid.x", "%tid.y"}, "-mov.u32 %r7, %tid.x;|+mov.u32 %r7, %tid.y;"},
		"swapped targets": {
			[]string{"bra $L__BB0_1", "bra $L__BB0_2", "bra $L__BB0_2", "bra $L__BB0_1"},
			"-@%p1 bra $L__BB3_1;|+@%p1 bra $L__BB3_2;|-@%p1 bra $L__BB3_2;|+@%p1 bra $L__BB3_1;",
		},
	} {
		before, after := profileOf("k"), profileOf("k")
		before.Kernels[0].Module, after.Kernels[0].Module = "a.cu", "b.cu"
		before.Listings.PTX = map[string]string{"a.cu": module}
		after.Listings.PTX = map[string]string{"b.cu": strings.NewReplacer(renumbering...).Replace(strings.NewReplacer(c.edits...).Replace(module))}
		var got []string
		for _, hunk := range Profiles(before, after).PTX {
			got = append(got, slices.DeleteFunc(hunk.Lines, func(line string) bool { return line[0] == ' ' })...)
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func FuzzPTX(f *testing.F) {
	f.Add(module, strings.ReplaceAll(module, "%r", "%f"))
	f.Add(".entry k {\n%r#\n}\n.func f;\n.loc", ".entry k {\n%r1\n}}\n.section\né")
	f.Fuzz(func(t *testing.T, a, b string) {
		before, after := profileOf("k", "a.cu", a), profileOf("k", "b.cu", b)
		before.Listings.PTX, after.Listings.PTX = map[string]string{"": a}, map[string]string{"": b}
		Profiles(before, after)
		if c := Profiles(before, before); len(c.PTX)+len(c.Lines) > 0 {
			t.Errorf("it differs from itself: %+v", c)
		}
	})
}

func TestPlainNames(t *testing.T) {
	for mangled, want := range map[string]string{"_Z3sumILi64EEvPf": "sum", "_ZN4blas5saxpyEf": "blas::saxpy", "_Z1f3Foo": "f", "main": "main", "_Z99x": "_Z99x"} {
		if got := plainFunction(mangled); got != want {
			t.Errorf("%s gives %s, want %s", mangled, got, want)
		}
	}
	for name, want := range map[string]string{"_Z1kPf_param_2": "param_2", "_ZZ1kPfE4tile_0": "tile_0", "_ZZ1gPfE4tile": "_ZZ1gPfE4tile", "_Z1kPf": "_Z1kPf"} {
		if got := plainLocal(name, "_Z1kPf"); got != want {
			t.Errorf("%s gives %s, want %s", name, got, want)
		}
	}
}
