package mesh

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"meshplayground/internal/event"
)

const maxManifestBytes = 64 << 10

// manifest is a program whose keys have been read, before it meets the other programs.
type manifest struct {
	*Program
	loader *loader
	places map[string]event.Place
	broken bool

	reads, feeds []string
	inboxType    string
	systems      int
	idleKeys     []string
}

func (p *manifest) sets(key string) bool {
	_, ok := p.places[key]
	return ok
}

// at returns the place of a key or, where it is not set, of the program.
func (p *manifest) at(key string) event.Place {
	switch {
	case p.sets(key):
		return p.places[key]
	case p.Manifest != "":
		return event.Place{File: p.Manifest, Line: 1}
	}
	return event.Place{File: p.Main}
}

func (p *manifest) errorf(key, format string, args ...any) remark {
	p.broken = true
	return p.loader.errorf(p.at(key), format, args...)
}

func (l *loader) readManifest(home, defaultName string) *manifest {
	return l.readManifestFile(path.Join(home, ManifestName), home, defaultName)
}

// readManifestFile gives the defaults if there is no such file.
func (l *loader) readManifestFile(name, home, defaultName string) *manifest {
	p := &manifest{loader: l, Program: &Program{
		Name: defaultName, Dir: home, ViewBytes: 4096, Nodes: 1, Warps: 1, Policy: OnDemand, Hz: 30, Fanout: 1,
	}}
	if !l.files.has(name) {
		return p
	}
	p.Manifest = name
	values := p.decode(`set each key once, on a line like warps = 4 or name = "sum"; text needs its quotes, and numbers no arithmetic`)
	if p.broken {
		return p
	}
	// The policy decides which other keys count.
	policy, _ := values["policy"].(string)
	p.Policy = Policy(cmp.Or(policy, string(OnDemand)))
	for _, key := range p.inFileOrder(slices.Sorted(maps.Keys(values))...) {
		p.set(key, values[key])
	}
	return p
}

// decode returns the file's values and finds their places, or else marks it as broken.
func (p *manifest) decode(syntaxHint string) (values map[string]any) {
	text := p.loader.files[p.Manifest]
	if len(text) > maxManifestBytes {
		p.errorf("", "a manifest can have at most %d bytes", maxManifestBytes).
			hint("put data in a file of its own, for the script's read_file")
		return nil
	}
	if !p.loader.areText(p.Manifest) {
		p.broken = true
		return nil
	}
	if err := toml.Unmarshal(text, &values); err != nil {
		p.syntaxError(err, syntaxHint)
		return nil
	}
	p.findKeys(text)
	return values
}

func (p *manifest) inFileOrder(keys ...string) []string {
	slices.SortStableFunc(keys, func(a, b string) int { return p.places[a].Line - p.places[b].Line })
	return keys
}

func (p *manifest) syntaxError(err error, hint string) {
	f := p.errorf("", "this is not valid TOML: %s", strings.TrimPrefix(err.Error(), "toml: ")).hint("%s", hint)
	if decodeError, ok := errors.AsType[*toml.DecodeError](err); ok {
		f.finding.Line, f.finding.Column = decodeError.Position()
		// The decoder names one byte of a character, and a curly quote or a hard space is hard to see.
		line := p.loader.files.Line(p.Manifest, f.finding.Line)
		if r, size := utf8.DecodeRuneInString(line[min(max(f.finding.Column-1, 0), len(line)):]); size > 1 {
			f.finding.Message = fmt.Sprintf("this is not valid TOML: unexpected character %#U", r)
			f.hint("text pasted from a page or a word processor has such characters; type plain quotes and spaces")
		}
	}
}

// findKeys finds where each top-level key of a valid document first appears. It refuses one of
// our keys below the header of a daemon's table, where TOML makes it part of that table.
func (p *manifest) findKeys(text []byte) {
	p.places = map[string]event.Place{}
	var parser unstable.Parser
	parser.Reset(text)
	for table := ""; parser.NextExpression(); {
		expression := parser.Expression()
		parts := expression.Key()
		parts.Next()
		key, start := string(parts.Node().Data), parser.Shape(parts.Node().Raw).Start
		at := event.Place{File: p.Manifest, Line: start.Line, Column: start.Column}
		switch {
		case expression.Kind != unstable.KeyValue:
			table = key
		case isIdleKey(table) && isKey(key):
			p.broken = true
			p.loader.errorf(at, "%s would have no effect here, since it is part of the table [%.40s]", key, table).
				hint("move it above the first table")
			continue
		case table != "":
			continue
		}
		if !p.sets(key) {
			p.places[key] = at
		}
	}
}

// idleKeys are read by mesh-rt's daemon alone, as are those that start with place_ or job_.
var idleKeys = []string{"backends", "replicas", "task_ms", "place"}

func isIdleKey(name string) bool {
	return slices.Contains(idleKeys, name) || strings.HasPrefix(name, "place_") || strings.HasPrefix(name, "job_")
}

func (p *manifest) set(name string, value any) {
	if (name == "arg" || name == "in_flight") && !p.Policy.Repeats() {
		// No value can change a result then, and checkPolicy says so.
		return
	}
	if i := slices.IndexFunc(keys, func(k key) bool { return k.name == name }); i >= 0 {
		if err := keys[i].set(p, value); err != nil {
			p.errorf(name, "%s: %v", name, err).hint("for example, %s = %s", name, keys[i].example)
		}
		return
	}
	if isIdleKey(name) {
		p.idleKeys = append(p.idleKeys, name)
		return
	}
	if _, ok := value.(map[string]any); ok {
		p.errorf(name, "unknown table %.40q", name).
			hint("a manifest has no tables: its keys stand at the top, one to a line")
		return
	}

	var known []string
	for _, k := range keys {
		known = append(known, k.name)
	}
	nearest, _ := Nearest(name, known)
	if idle, slip := Nearest(name, slices.Concat(known, idleKeys)); slip {
		nearest = idle
	}
	hint := "the keys are " + strings.Join(known, ", ")
	switch name {
	case "threads":
		nearest, hint = "warps", "a node has 32 threads for each warp"
	case "blocks":
		nearest, hint = "nodes", "a node is a block of threads"
	}
	p.errorf(name, "unknown key %.40q; did you mean %q?", name, nearest).hint("%s", hint)
}

// checkPolicy notes the keys that only another policy reads.
func (p *manifest) checkPolicy() {
	unread := []string{"hz", "fanout", "arg", "in_flight"}
	switch p.Policy {
	case Continuous:
		unread = []string{"hz"}
	case Periodic:
		unread, p.FreeFlight = []string{"in_flight"}, false
	}
	unread = p.inFileOrder(slices.DeleteFunc(unread, func(key string) bool { return !p.sets(key) })...)
	if len(unread) > 0 {
		p.loader.remarkf(event.Note, p.at(unread[0]), "the policy %q does not use %s", p.Policy, strings.Join(unread, ", ")).
			hint(`"continuous" uses fanout, arg and in_flight, and "periodic" uses hz, fanout and arg`)
	}
}

func (l *loader) noteIdleKeys(manifests []*manifest) {
	var at event.Place
	var names []string
	for _, p := range manifests {
		if len(names) == 0 && len(p.idleKeys) > 0 {
			at = p.at(p.idleKeys[0])
		}
		names = append(names, p.idleKeys...)
	}
	if len(names) > 0 {
		slices.Sort(names)
		l.remarkf(event.Note, at, "keys for mesh-rt's daemon have no effect here: %.400s", strings.Join(slices.Compact(names), ", "))
	}
}

// describe names a TOML value in a message.
func describe(value any) string {
	switch value := value.(type) {
	case string:
		return fmt.Sprintf("the text %.40q", value)
	case float64:
		return fmt.Sprintf("the float %v", value)
	case []any:
		return "a list"
	case map[string]any:
		return "a table"
	}
	return fmt.Sprint(value)
}
