package process

import (
	"cmp"
	"regexp"
	"strings"

	"meshplayground/internal/cuda"
	"meshplayground/internal/cuda/prebuilt"
	"meshplayground/internal/event"
)

// This file has what only an executable that nvcc has built needs. rt/cuda/runtime/shared is the other side.

// Prebuilt is such an executable, with what has been read of its lines for all runs.
type Prebuilt struct {
	*prebuilt.Program
	lacks func(name string) *event.Finding
	lines map[*prebuilt.Object]*Executable
}

// NewPrebuilt takes a function that words the finding for a name of CUDA's that we lack.
func NewPrebuilt(program *prebuilt.Program, lacks func(name string) *event.Finding) *Prebuilt {
	return &Prebuilt{program, lacks, map[*prebuilt.Object]*Executable{}}
}

// Lines is for Options.Executable.
func (p *Prebuilt) Lines() *Executable { return p.linesOf(p.Executable()) }

func (p *Prebuilt) linesOf(o *prebuilt.Object) *Executable {
	if p.lines[o] == nil {
		p.lines[o] = newExecutable(p.Files, func() *image { return imageOf(o.ELF, o.DWARF) })
		p.lines[o].nameOf, p.lines[o].rewritten = p.SourceName, true
	}
	return p.lines[o]
}

var prebuiltCalls = map[string]handler{
	"object": withText(func(h *Host, path string, a *args) error {
		o, err := h.options.Prebuilt.Object(path, a[3] != 0)
		if o == nil || err != nil {
			return err
		}
		if o.DWARF != nil {
			h.objects[h.options.Prebuilt.linesOf(o)] = a[2]
		}
		if a[3] != 0 {
			h.fatBinaries[a[3]] = o.Modules[a[3]-a[2]]
		}
		return nil
	}),
	"lacks": withText(func(h *Host, name string, _ *args) error { return h.lacking(name) }),
}

// withText is for a call whose first args are a text and its length.
func withText(then func(*Host, string, *args) error) handler {
	return func(h *Host, a *args) error {
		if h.options.Prebuilt == nil {
			return nonsense("something that is not a call")
		}
		text, err := h.loadText(a[0], a[1])
		if err != nil {
			return err
		}
		return then(h, text, a)
	}
}

// variantSuffix is what NVIDIA's headers add to the name that a program calls.
var variantSuffix = regexp.MustCompile(`(_v\d+)?(_pt(ds|sz))?$`)

func (h *Host) lacking(name string) *event.Finding {
	name = variantSuffix.ReplaceAllString(name, "")
	words := h.options.Prebuilt.lacks(name)
	if name == "cuGetProcAddress" || name == "cuDriverGetVersion" {
		words.Hint = "a library that it loads may have NVIDIA's runtime linked in statically: link that one with -cudart shared too; otherwise " + words.Hint
	}
	return h.cuda.Site.Errorf(words.Kind, "%s", words.Message).WithHint("%s", words.Hint)
}

// prebuiltModule returns what loads the module of a fat binary. A large program has many, and a run uses few.
func (h *Host) prebuiltModule(address uint64) (moduleLoader, error) {
	m := h.fatBinaries[address]
	if m == nil {
		return nil, event.Errorf(event.Unsupported, event.Place{}, "the program registers device code that is not where nvcc puts it").WithHint("build it with nvcc")
	}
	return func() (*cuda.Module, error) {
		if m.Missing != nil {
			return nil, h.cuda.Site.Errorf(m.Missing.Kind, "%s", m.Missing.Message).WithHint("%s", m.Missing.Hint)
		}
		if h.cuda.Module(m.Name) == nil {
			if err := h.cuda.Load(m.Source); err != nil {
				return nil, err
			}
			h.cuda.Module(m.Name).Arch = m.Arch
		}
		return h.cuda.Module(m.Name), nil
	}, nil
}

// warnIfNoLaunch keeps a test that has skipped all of its work from looking like one that has been checked.
func (h *Host) warnIfNoLaunch() {
	if h.options.Prebuilt == nil || h.launched || !h.cuda.Checked() {
		return
	}
	f := event.Errorf(event.Usage, event.Place{}, "the program has launched no kernel, so only its host's calls were checked").
		WithHint("check its arguments, which follow --, and whether it skips its tests on this device")
	f.Severity = event.Warning
	h.options.Warn(f)
}

var undefinedCall = regexp.MustCompile(`undefined symbol: ((?:__)?cu(?:da)?[A-Z]\w*)`)

// unserved says why an executable has ended without our library, or for want of a call in it. It is nil for any other end.
func (h *Host) unserved() *event.Finding {
	said := strings.Join(h.output.complaints[:], "\n")
	match := undefinedCall.FindStringSubmatch(said)
	switch {
	case h.options.Prebuilt == nil:
		return nil
	case match != nil && (h.exit.Status != 0 || h.exit.Signal != 0):
		// A library that the program opens itself has no stubs.
		return h.lacking(match[1])
	case h.started:
		return nil
	}
	return event.Errorf(event.Unsupported, event.Place{}, "the program has ended without loading the playground's runtime, so nothing was checked: %s", cmp.Or(h.output.complaints[1], "it does not say why")).
		WithHint("build it without -fsanitize, for this system, and do not make it setuid")
}
