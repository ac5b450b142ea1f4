package script

import (
	"bytes"
	"fmt"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"meshplayground/internal/cuda"
	"meshplayground/internal/mesh"
)

// runMain runs the program's main function to its end. The script stays outside that process, so what it sees cannot be faked.
func (r *run) runMain(c call) (starlark.Value, error) {
	var stdin, keep string
	if err := c.unpack("stdin?", &stdin, "keep?", &keep); err != nil {
		return nil, err
	}
	switch {
	case r.env.Main == nil:
		return nil, mistake("the program has no main function").WithHint(`kernel("name").launch(grid, block, args) runs a kernel`)
	case r.gpu.Journal != nil:
		return nil, mistake("main has run already").WithHint("call it once, and give it all the inputs")
	}
	var lines, work, leaks []starlark.Value
	r.gpu.Journal = &cuda.Journal{}
	err := r.env.Main([]byte(stdin), func(line string) string {
		// What comes before the mark is someone's printf that lacks a newline.
		shown, rest, marked := strings.Cut(line, keep)
		if marked {
			lines = append(lines, starlark.String(rest))
		}
		if keep == "" {
			return line
		}
		return shown
	})
	if err != nil {
		return nil, outside(err)
	}
	for _, entry := range r.gpu.Journal.Entries {
		work = append(work, &operation{r, entry})
	}
	for _, a := range r.gpu.Leaks() {
		leaks = append(leaks, starlark.String(a.Description()))
	}
	return starlarkstruct.FromStringDict(starlark.String(mesh.RunMain), starlark.StringDict{
		"lines": starlark.NewList(lines), "work": starlark.NewList(work), "leaks": starlark.NewList(leaks),
	}), nil
}

// withoutMain refuses a function in a script that stands beside a main, which has the device to itself.
func (r *run) withoutMain(f function) function {
	return func(c call) (starlark.Value, error) {
		if r.env.Main != nil {
			return nil, mistake("the program has a main function, which does its own launching").WithHint("call %s, or delete main", mesh.RunMain)
		}
		return f(c)
	}
}

// operation is a launch, a copy or an event that main has queued.
type operation struct {
	run *run
	*cuda.Entry
}

func (o *operation) Type() string          { return "operation" }
func (o *operation) Freeze()               {}
func (o *operation) Truth() starlark.Bool  { return true }
func (o *operation) Hash() (uint32, error) { return 0, fmt.Errorf("unhashable type: %s", o.Type()) }
func (o *operation) String() string        { return fmt.Sprintf("%s %s at %v", o.Kind, o.Name, o.Place) }

func (o *operation) AttrNames() []string {
	return []string{"changed", "follows", "kind", "name", "place", "stream", "waits"}
}

func (o *operation) Attr(name string) (starlark.Value, error) {
	switch name {
	case "changed":
		return builtin(name, o.changed), nil
	case "follows":
		return builtin(name, o.follows), nil
	case "kind":
		return starlark.String(o.Kind), nil
	case "name":
		return starlark.String(o.Name), nil
	case "place":
		return starlark.String(fmt.Sprintf("%s:%d", o.Place.File, o.Place.Line)), nil
	case "stream":
		return starlark.MakeInt(o.Stream), nil
	case "waits":
		return starlark.MakeInt(o.Waits), nil
	}
	return nil, nil
}

func (o *operation) follows(c call) (starlark.Value, error) {
	var other *operation
	if err := c.unpack("other", &other); err != nil {
		return nil, err
	}
	return starlark.Bool(o.Follows(other.Entry)), nil
}

// changed gives no values for an argument that points nowhere, since that is the program's mistake, which an expect should show.
func (o *operation) changed(c call) (starlark.Value, error) {
	var index int
	typeName := typeU32.name
	if err := c.unpack("arg", &index, "type?", &typeName); err != nil {
		return nil, err
	}
	t, err := findType(typeName)
	if err != nil {
		return nil, err
	}
	if index < 0 || index >= len(o.Before) {
		return nil, mistake("%v has no argument %d", o, index).WithHint("a launch's arguments count from 0")
	}
	var before, after, values []byte
	// A kernel that main has left running has no After.
	if o.After != nil {
		before, after = o.Before[index], o.After[index]
	}
	for end := t.size; end <= min(len(before), len(after)); end += t.size {
		if value := after[end-t.size : end]; !bytes.Equal(value, before[end-t.size:end]) {
			values = append(values, value...)
		}
	}
	return o.run.newArray(t, values), nil
}
