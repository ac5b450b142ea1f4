package script

import (
	"math"
	"strconv"
	"strings"

	"go.starlark.net/starlark"

	"meshplayground/internal/host/script/datafile"
)

// tableArguments are those of read_file that are for CSV. Each is nil or empty if it was left out.
type tableArguments struct {
	column, header starlark.Value
	sep, decimal   string
}

func (a tableArguments) given() bool {
	return a.column != nil || a.header != nil || a.sep != "" || a.decimal != ""
}

func (a tableArguments) options() (o datafile.CSVOptions, err error) {
	switch {
	case a.sep == "":
	case len(a.sep) != 1 || !strings.Contains(",;|\t ", a.sep):
		return o, mistake(`sep must be ",", ";", "|", "\t" or " ", and is %.40q`, a.sep)
	default:
		o.Separator = rune(a.sep[0])
	}
	switch a.decimal {
	case "":
	case ".", ",":
		o.Decimal = rune(a.decimal[0])
	default:
		return o, mistake(`decimal must be "." or ",", and is %.40q`, a.decimal)
	}
	if a.header != nil {
		header, isBool := a.header.(starlark.Bool)
		if !isBool {
			return o, mistake("header must be True or False, and is %s", brief(a.header))
		}
		o.Header = new(bool(header))
	}
	if a.column != nil {
		o.Columns, err = columnsArgument(a.column)
	}
	return o, err
}

func columnsArgument(value starlark.Value) ([]datafile.Column, error) {
	const maxColumns = 1 << 20
	items, isSequence := sequenceOf(value)
	if !isSequence {
		items = starlark.Tuple{value}
	}
	if items.Len() == 0 || items.Len() > maxColumns {
		return nil, mistake("column must choose from 1 to %d columns, and chooses %d", maxColumns, items.Len())
	}
	columns := make([]datafile.Column, items.Len())
	for i := range columns {
		columns[i].Name, _ = starlark.AsString(items.Index(i))
		if columns[i].Name != "" {
			continue
		}
		index, err := integer("a column that is not a name", items.Index(i), 0, math.MaxInt32)
		if err != nil {
			return nil, err
		}
		columns[i].Index = int(index)
	}
	return columns, nil
}

// table reads the numbers of a CSV file.
func (f *fileRead) table() (starlark.Value, error) {
	t, err := typeFor(nil, f.typeName, typeF64)
	if err != nil {
		return nil, err
	}
	options, err := f.csv.options()
	if err != nil {
		return nil, err
	}
	options.Floats = t.isFloat()
	table, err := datafile.CSV(f.name, f.data, options)
	if err != nil {
		return nil, err
	}
	a, err := f.blankArray(t, int64(table.Shape.Count()))
	if err != nil {
		return nil, err
	}
	rest := a.data
	err = table.Each(func(number string) bool {
		fits := t.store(rest, parseNumber(number, t))
		rest = rest[t.size:]
		return fits
	}, t.name+" holds "+t.holds)

	shape := table.Shape
	_, isList := sequenceOf(f.csv.column)
	if f.csv.column != nil && !isList || len(f.shape) == 1 && min(shape[0], shape[1]) == 1 {
		shape = datafile.Shape{a.Len()}
	}
	return f.deliver(datafile.Array{Type: t.name, Shape: shape, Data: a.data}, err)
}

// parseNumber gives None for a number that no type holds. For a type of ints, 3.0 and 1E+03 are ints too.
func parseNumber(number string, t *wordType) starlark.Value {
	if !t.isFloat() {
		if n, err := strconv.ParseInt(number, 10, 64); err == nil {
			return starlark.MakeInt64(n)
		}
		if n, err := strconv.ParseUint(number, 10, 64); err == nil {
			return starlark.MakeUint64(n)
		}
	}
	switch x, err := strconv.ParseFloat(number, 64); {
	case err != nil:
		return starlark.None
	case !t.isFloat() && x == math.Trunc(x) && math.Abs(x) < 1<<53:
		return starlark.MakeInt64(int64(x))
	default:
		return starlark.Float(x)
	}
}
