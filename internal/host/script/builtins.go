package script

import (
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"go.starlark.net/starlark"

	"meshplayground/internal/event"
	"meshplayground/internal/mesh/abi"
)

// maxSleepMS is a year, which keeps a clock of nanoseconds far from overflowing.
const maxSleepMS = 365 * 24 * 3600 * 1000

var zero = starlark.MakeInt(0)

// call is one call of a built-in function.
type call struct {
	name   string
	args   starlark.Tuple
	kwargs []starlark.Tuple
}

func (c call) unpack(pairs ...any) error {
	return starlark.UnpackArgs(c.name, c.args, c.kwargs, pairs...)
}

// take is unpack for calls that are made millions of times: arguments given by position cost no
// allocation. The names of optional parameters end in "?", and their values are nil if absent.
func (c call) take(names ...string) (values [3]starlark.Value, err error) {
	given := len(c.args)
	if len(c.kwargs) == 0 && (given == len(names) || given < len(names) && strings.HasSuffix(names[given], "?")) {
		copy(values[:], c.args)
		return values, nil
	}
	named, pairs := new([3]starlark.Value), make([]any, 0, 2*len(values))
	for i, name := range names {
		pairs = append(pairs, name, &named[i])
	}
	err = c.unpack(pairs...)
	return *named, err
}

type function func(call) (starlark.Value, error)

// builtin makes a Starlark function, whose mistakes start with its name.
func builtin(name string, f function) *starlark.Builtin {
	return starlark.NewBuiltin(name, func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		value, err := f(call{name, args, kwargs})
		if own, ok := err.(*event.Finding); ok {
			own.Message = name + ": " + own.Message
		}
		return value, err
	})
}

func (r *run) predeclare() starlark.StringDict {
	args := starlark.NewDict(len(r.env.Args))
	for _, key := range slices.Sorted(maps.Keys(r.env.Args)) {
		_ = args.SetKey(starlark.String(key), starlark.String(r.env.Args[key])) // a string is hashable
	}
	names := starlark.StringDict{"args": args, "seed": starlark.MakeUint64(r.env.Seed), "math": mathModule()}
	names["defines"] = definesOf(r.env.Defines)
	// Starlark records the line of our names but not of its own, and "while True" may have no other.
	names["True"] = starlark.True
	names[repeatName] = starlark.NewBuiltin(repeatName, r.checkRepeat)
	names[wrapperName] = wrapper{}
	names[caseFunction] = builtin(caseFunction, r.runCase)
	if r.mesh != nil {
		r.predeclareForMesh(names)
	} else {
		r.predeclareForCUDA(names)
	}
	for name, f := range map[string]function{
		"expect": r.expect, "print": r.print, "plot": r.plot, "image": r.image,
		"rand_ints": r.randInts, "rand_floats": r.randFloats, "read_file": r.readFile, "write_file": r.writeFile, "array": r.array, "type": typeOf, "getattr": r.getattr,
		"f32": r.f32, "f32_bits": f32Bits, "f32_from_bits": f32FromBits, "sum": r.sum, "round": round, "sprintf": sprintf,
	} {
		names[name] = builtin(name, f)
	}
	for _, name := range []string{"all", "any", "bytes", "enumerate", "list", "max", "min", "reversed", "set", "sorted", "tuple", "zip"} {
		names[name] = builtin(name, r.bounded(starlark.Universe[name].(*starlark.Builtin)))
	}
	return names
}

func (r *run) predeclareForMesh(names starlark.StringDict) {
	names["program"], names["sleep"] = builtin("program", r.program), builtin("sleep", r.sleep)
	for name, value := range map[string]uint64{
		"OP_TASK": abi.OpTask, "OP_INIT": abi.OpInit, "OP_REQ": abi.OpReq, "OP_JOB": abi.OpJob, "OP_FOLLOW": abi.OpFollow,
		"R_NONE": abi.ResultNone, "R_BAD_OP": abi.ResultBadOp, "R_JOB_FAIL": abi.ResultJobFail,
	} {
		names[name] = starlark.MakeUint64(value)
	}
}

// bounded keeps a vast range from one of Starlark's own functions, which could not be stopped.
// The shortest argument decides, since zip ends with it.
func (r *run) bounded(inner *starlark.Builtin) function {
	return func(c call) (starlark.Value, error) {
		shortest := -1
		for _, arg := range c.args {
			if items, ok := arg.(starlark.Sequence); ok && (shortest < 0 || items.Len() < shortest) {
				shortest = items.Len()
			}
		}
		// An array is no larger than the memory that it has, and these make nothing of its size.
		scans := len(c.args) == 1 && packed(c.args[0]) != nil && slices.Contains([]string{"all", "any", "bytes", "max", "min"}, c.name)
		if err := checkLength("its argument", shortest); err != nil && !scans {
			return nil, err
		}
		if c.name == "max" || c.name == "min" || c.name == "sorted" {
			c = withWrappedKeys(c)
		}
		return inner.CallInternal(r.thread, c.args, c.kwargs)
	}
}

func (r *run) sleep(c call) (starlark.Value, error) {
	var value starlark.Value
	if err := c.unpack("ms", &value); err != nil {
		return nil, err
	}
	ms, ok := starlark.AsFloat(value)
	if !ok || math.IsNaN(ms) || ms < 0 || ms > maxSleepMS {
		return nil, mistake("ms must be a number of milliseconds from 0 to a year, and is %s", brief(value))
	}
	return starlark.None, outside(r.host.Sleep(time.Duration(ms * float64(time.Millisecond))))
}

// str is Starlark's function of that name.
func str(value starlark.Value) string {
	if text, ok := textOf(value); ok {
		return text
	}
	return value.String()
}

func (r *run) print(c call) (starlark.Value, error) {
	separator := " "
	if err := starlark.UnpackArgs(c.name, nil, c.kwargs, "sep?", &separator); err != nil {
		return nil, err
	}
	parts := make([]string, len(c.args))
	for i, arg := range c.args {
		parts[i] = str(arg)
	}
	for line := range strings.SplitSeq(strings.Join(parts, separator), "\n") {
		if err := r.env.Print(line); err != nil {
			return nil, outside(err)
		}
	}
	return starlark.None, nil
}
