package script

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"meshplayground/internal/event"
)

// This file has the methods and functions that compare a list's items, so that they too take an array for a list.

func (w wrapped) AttrNames() []string { return nil }

// Attr is asked only for index and remove, which no tuple or dict has.
func (w wrapped) Attr(name string) (starlark.Value, error) {
	if items, isList := asList(w.Value); isList {
		return searchMethod(items, name), nil
	}
	return nil, nil
}

func isSearch(method string) bool { return method == "index" || method == "remove" }

// getattr is Starlark's, with its receiver wrapped as a dot's is.
func (r *run) getattr(c call) (starlark.Value, error) {
	if len(c.args) > 1 {
		if name, _ := starlark.AsString(c.args[1]); isSearch(name) {
			c.args = slices.Concat(starlark.Tuple{wrap(c.args[0])}, c.args[1:])
		}
	}
	return starlark.Universe[c.name].(*starlark.Builtin).CallInternal(r.thread, c.args, c.kwargs)
}

// searchMethod is a list's index or remove.
func searchMethod(items starlark.Indexable, name string) *starlark.Builtin {
	return starlark.NewBuiltin(name, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		var value starlark.Value
		bounds := [2]starlark.Value{starlark.None, starlark.None}
		parameters := []any{&value}
		if name == "index" {
			parameters = append(parameters, &bounds[0], &bounds[1])
		}
		if err := starlark.UnpackPositionalArgs(name, args, kwargs, 1, parameters...); err != nil {
			return nil, err
		}
		start, startErr := sliceBound(bounds[0], 0, items.Len())
		end, endErr := sliceBound(bounds[1], items.Len(), items.Len())
		i, err := find(items, value, start, end)
		switch err := errors.Join(startErr, endErr, err); {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", name, err)
		case i < 0:
			return nil, errors.New(name + ": value not in list")
		case name == "index":
			return starlark.MakeInt(i), nil
		}
		// Every list has pop.
		pop, _ := items.(starlark.HasAttrs).Attr("pop")
		if _, err := starlark.Call(thread, pop, starlark.Tuple{starlark.MakeInt(i)}, nil); err != nil {
			return nil, removalError(err)
		}
		return starlark.None, nil
	})
}

// removalError words a failure of pop for a script that has called remove.
func removalError(err error) error {
	if _, isOurs := errors.AsType[*event.Finding](err); isOurs {
		return err
	}
	return errors.New(strings.ReplaceAll(err.Error(), "pop", "remove"))
}

func sliceBound(value starlark.Value, otherwise, length int) (int, error) {
	if value == starlark.None {
		return otherwise, nil
	}
	i, err := starlark.AsInt32(value)
	if i < 0 {
		i += length
	}
	return min(max(i, 0), length), err
}

// withWrappedKeys returns a call of sorted, min or max, with a key that wraps what they compare.
func withWrappedKeys(c call) call {
	c.args, c.kwargs = slices.Clone(c.args), slices.Clone(c.kwargs)
	named := slices.IndexFunc(c.kwargs, func(pair starlark.Tuple) bool { return pair[0] == starlark.String("key") })
	switch {
	case c.name == "sorted" && len(c.args) > 1:
		c.args[1] = wrapResults(c.args[1])
	case named >= 0:
		c.kwargs[named] = starlark.Tuple{starlark.String("key"), wrapResults(c.kwargs[named][1])}
	case comparesContainers(c.args):
		c.kwargs = append(c.kwargs, starlark.Tuple{starlark.String("key"), wrapArgument})
	}
	return c
}

var wrapArgument = builtin("key", func(c call) (starlark.Value, error) { return wrap(c.args[0]), nil })

// wrapResults leaves a key that is no function for Starlark to refuse.
func wrapResults(key starlark.Value) starlark.Value {
	if _, isFunction := key.(starlark.Callable); !isFunction {
		return key
	}
	return starlark.NewBuiltin("key", func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
		value, err := starlark.Call(thread, key, args, nil)
		return wrap(value), err
	})
}

// comparesContainers looks at the first value only, since one that is no container cannot be ordered with one that is.
func comparesContainers(args starlark.Tuple) bool {
	var values starlark.Indexable = args
	if len(args) == 1 {
		values, _ = args[0].(starlark.Indexable)
	}
	if values == nil || values.Len() == 0 {
		return false
	}
	_, isContainer := wrap(values.Index(0)).(wrapped)
	return isContainer
}
