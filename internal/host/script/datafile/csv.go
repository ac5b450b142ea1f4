package datafile

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"meshplayground/internal/mesh"
)

// CSVOptions are a script's. What is left at zero is taken from the file.
type CSVOptions struct {
	Separator, Decimal rune
	// Header says whether the first row has the columns' names.
	Header *bool
	// Columns are the ones wanted.
	Columns []Column
	// Floats says that the numbers may have fractions.
	Floats bool
}

// Column is known by its name in the header or, without one, by its index from 0.
type Column struct {
	Name  string
	Index int
}

// Table is the numbers of a CSV file. It keeps only the text, which it goes through once to check and once to convert.
type Table struct {
	// Shape is the number of rows, and of columns.
	Shape Shape

	name, text string
	options    CSVOptions
	header     []string
	// stacked says that the line just above the header's has a title.
	headerLine int
	stacked    bool
	// firstLine is that of the first row of numbers. margin counts the empty columns on the left, and width all of them.
	firstLine, margin, width int
	// columns are the indexes of the wanted cells of a row.
	columns []int
}

// CSV reads a table as a spreadsheet saves it. It refuses one that could be read in two ways.
func CSV(name string, file []byte, options CSVOptions) (*Table, error) {
	if problem := otherKind(name, file, "a CSV file"); problem != nil {
		return nil, problem
	}
	t := &Table{name: name, text: mesh.Files{name: file}.Text(name), options: options}
	if strings.Contains(t.text, "\x00") {
		return nil, refuse("%s has NUL bytes, so it is not text", name).WithHint("save it as CSV in UTF-8")
	}
	for _, step := range []func() error{t.findSeparator, t.findHeader, t.measure, t.checkLoneColumn, t.checkTotal, t.selectColumns, t.findDecimal} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// errEnough ends eachRow early.
var errEnough = errors.New("enough rows")

// eachRow visits the rows from a line on that are not empty, without the spaces around their cells or the empty cells at their ends.
func (t *Table) eachRow(from int, visit func(line int, cells []string) error) error {
	reader := csv.NewReader(strings.NewReader(t.text))
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = t.options.Separator, -1, true
	reader.TrimLeadingSpace = reader.Comma != '\t'
	for {
		cells, err := reader.Read()
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return refuse("%s is not well-formed CSV: %v", t.name, err).WithHint("close each quote, and double one that is inside a cell; the file may be cut short")
		}
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		for len(cells) > 0 && cells[len(cells)-1] == "" {
			cells = cells[:len(cells)-1]
		}
		if line, _ := reader.FieldPos(0); line >= from && len(cells) > 0 {
			err = visit(line, cells)
		}
		if err == errEnough {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func (t *Table) selectColumns() error {
	for _, c := range t.options.Columns {
		i := t.margin + c.Index
		if c.Name != "" {
			i = slices.Index(t.header, c.Name)
		}
		switch {
		case i >= t.width:
			return refuse("%s has no column %d", t.name, c.Index).WithHint("its columns are numbered from 0 to %d", t.width-t.margin-1)
		case i < 0 && t.header == nil:
			return refuse("%s has no header, and so no column named %.40q", t.name, c.Name).WithHint("give the column's index, from 0")
		case i < 0:
			return refuse("%s has no column named %.40q", t.name, c.Name).WithHint("it has %.200s", strings.Join(t.header[t.margin:], ", "))
		case c.Name != "" && slices.Contains(t.header[i+1:], c.Name):
			return refuse("%s has two columns named %.40q", t.name, c.Name).WithHint("give the column's index, from 0")
		}
		t.columns = append(t.columns, i)
	}
	for i := t.margin; i < t.width && len(t.options.Columns) == 0; i++ {
		if t.header != nil && cellAt(t.header, i) == "" {
			return refuse("column %d of %s has no name in the header, so it may be row numbers or a stray cell", i-t.margin, t.name).
				WithHint("choose the columns, as in column = [1, 2], or name them all")
		}
		t.columns = append(t.columns, i)
	}
	t.Shape[1] = len(t.columns)
	return nil
}

func cellAt(cells []string, i int) string {
	if i < len(cells) {
		return cells[i]
	}
	return ""
}

// eachCell visits the wanted cells, row by row, and refuses an empty one.
func (t *Table) eachCell(visit func(at cell) error) error {
	return t.eachRow(t.firstLine, func(line int, cells []string) error {
		for _, i := range t.columns {
			at := cell{t.name, line, i - t.margin, cellAt(cells, i)}
			if at.text == "" {
				return refuse("%s:%d has no value in column %d, of %d columns", t.name, line, at.column, t.width-t.margin).
					WithHint("fill it in, with nan if it is unknown, or choose the columns, as in column = [0, 1]; the file may be cut short")
			}
			if err := visit(at); err != nil {
				return err
			}
		}
		return nil
	})
}

// Each gives store the numbers in row-major order, as strconv reads them. One that it does not take is
// refused, for the reason given.
func (t *Table) Each(store func(number string) bool, reason string) error {
	return t.eachCell(func(at cell) error {
		number, _ := plainNumber(at.text, t.options.Decimal)
		if !store(number) {
			return at.refuse("and %s", reason).WithHint(`read it as a type that holds it, such as "f64"`)
		}
		return nil
	})
}
