package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// A Column is one that a reader looks for.
type Column struct {
	// Names holds its name and then others for it, as lower-case words.
	Names    []string
	Optional bool
	// Label marks a column that names the rows, and need not hold numbers.
	Label bool
}

// A Table holds the columns that were found, by their first names.
type Table struct {
	Labels  []Cell
	Numbers map[string][]Number
}

// headerLines is how far down a file the header may be.
const headerLines = 50

// Read finds a header with the columns, in any order and letter case, and reads
// the rows below it. Commas, semicolons, tabs, bars or spaces may separate the
// cells. It skips what is above the header, empty rows, repeats of the header,
// lines that start with #, and a last row of totals.
func Read(text string, columns []Column, maxRows int) (*Table, error) {
	h, err := findHeader(newlines.Replace(text), columns)
	if err != nil {
		return nil, err
	}
	rows, err := h.rows(maxRows)
	if err != nil {
		return nil, err
	}
	if err := h.checkUnused(columns, rows); err != nil {
		return nil, err
	}
	var numeric []Cell
	for _, column := range columns {
		if at, ok := h.at[column.Names[0]]; ok && !column.Label {
			numeric = append(numeric, cellsAt(rows, at)...)
		}
	}
	style := styleOf(numeric, h.separator)
	t := &Table{Numbers: map[string][]Number{}}
	for _, column := range columns {
		name := column.Names[0]
		switch at, ok := h.at[name]; {
		case !ok:
		case column.Label:
			t.Labels = cellsAt(rows, at)
		default:
			for _, c := range cellsAt(rows, at) {
				n, err := style.number(c, name)
				if err != nil {
					return nil, err
				}
				t.Numbers[name] = append(t.Numbers[name], n)
			}
		}
	}
	return t, nil
}

func cellsAt(rows [][]Cell, at int) []Cell {
	cells := make([]Cell, len(rows))
	for i, row := range rows {
		cells[i] = row[at]
	}
	return cells
}

// A header is a row of column names, with the reader that stands below it.
type header struct {
	*csv.Reader
	separator rune
	cells     []Cell
	at        map[string]int
	missing   []string
	err       error
}

// findHeader returns the first row that names every required column.
func findHeader(text string, columns []Column) (*header, error) {
	var nearest *header
	for _, separator := range ",;\t| " {
		r := csv.NewReader(strings.NewReader(text))
		r.Comma, r.FieldsPerRecord = separator, -1
		r.TrimLeadingSpace = separator != '\t'
		for range headerLines {
			cells, err := readRow(r)
			if errors.Is(err, io.EOF) {
				break
			}
			h := &header{Reader: r, separator: separator, cells: cells}
			if h.match(columns); len(h.missing) == 0 {
				return h, h.err
			}
			if nearest == nil || len(h.at) > len(nearest.at) {
				nearest = h
			}
		}
	}
	switch {
	case strings.TrimSpace(text) == "":
		return nil, errors.New("the file is empty")
	case len(nearest.at) == 0:
		return nil, fmt.Errorf("no row names the columns; add a header with %s", strings.Join(nearest.missing, ", "))
	}
	return nil, nearest.cells[0].Errorf("the header has no column %s", strings.Join(nearest.missing, " or "))
}

func readRow(r *csv.Reader) ([]Cell, error) {
	fields, err := r.Read()
	if parse, ok := errors.AsType[*csv.ParseError](err); ok {
		return nil, Cell{Line: parse.StartLine}.Errorf("%w", parse.Err)
	}
	if err != nil {
		return nil, err
	}
	cells := make([]Cell, len(fields))
	for i, field := range fields {
		line, _ := r.FieldPos(i)
		cells[i] = Cell{strings.TrimSpace(field), line}
	}
	return cells, nil
}

var (
	remark     = regexp.MustCompile(`\(.*\)|\[.*\]`)
	notLetters = regexp.MustCompile(`[^\pL\pN]+`)
	multiple   = regexp.MustCompile(`(?i)%|percent|000|thousand|million|\bk\b`)
	totals     = regexp.MustCompile(`^(grand)?(totals?|sum)$`)
)

// key reduces a heading such as "Set-up cost ($)" to "setupcost".
func key(heading string) string {
	return strings.ToLower(notLetters.ReplaceAllString(remark.ReplaceAllString(heading, ""), ""))
}

func (h *header) match(columns []Column) {
	h.at = map[string]int{}
	for _, column := range columns {
		name := column.Names[0]
		for i, c := range h.cells {
			if !slices.Contains(column.Names, key(c.Text)) {
				continue
			}
			if !column.Label && multiple.MatchString(c.Text) {
				h.err = c.Errorf("column %s is in percent or in multiples; give plain amounts", c)
			}
			if first, ok := h.at[name]; !ok {
				h.at[name] = i
			} else if !column.Label {
				h.err = c.Errorf("both %s and %s could be the %s column; remove or rename one", h.cells[first], c, name)
			}
		}
		if _, ok := h.at[name]; !ok && !column.Optional {
			h.missing = append(h.missing, name)
		}
	}
}

// rows reads the rows of data, each as wide as the header.
func (h *header) rows(limit int) (rows [][]Cell, _ error) {
	var total *Cell
	for {
		row, err := readRow(h.Reader)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		first := slices.IndexFunc(row, func(c Cell) bool { return strings.Trim(c.Text, "-:=+`") != "" })
		switch {
		case first < 0 || strings.HasPrefix(row[0].Text, "# "):
			continue
		case slices.EqualFunc(row, h.cells, func(a, b Cell) bool { return a.Text == b.Text }):
			continue
		case total != nil:
			return nil, row[0].Errorf("a row follows the totals of line %d; remove one or the other", total.Line)
		case totals.MatchString(key(row[first].Text)):
			total = &row[first]
			continue
		case len(rows) == limit:
			return nil, row[0].Errorf("the table has more than %d rows", limit)
		case width(row) > len(h.cells), width(row) > width(h.cells) && h.separator == ',':
			return nil, row[0].Errorf("the row has %d cells and the header %d; a cell that holds %q must be in quotes", width(row), width(h.cells), h.separator)
		case h.separator == ' ' && width(row) != width(h.cells):
			return nil, row[0].Errorf("the row has %d cells and the header %d; separate cells with commas or tabs", width(row), width(h.cells))
		}
		for len(row) < len(h.cells) {
			row = append(row, Cell{Line: row[0].Line})
		}
		rows = append(rows, row)
	}
	if len(rows) == 0 {
		return nil, h.cells[0].Errorf("no rows follow the header")
	}
	return rows, nil
}

// width counts a row's cells up to the last that holds anything.
func width(row []Cell) int {
	n := len(row)
	for n > 0 && row[n-1].Text == "" {
		n--
	}
	return n
}

// checkUnused refuses a column of numbers under an unknown name while an optional
// column is absent, since it may be that column.
func (h *header) checkUnused(columns []Column, rows [][]Cell) error {
	var known, absent []string
	for _, column := range columns {
		known = append(known, column.Names...)
		if _, ok := h.at[column.Names[0]]; !ok {
			absent = append(absent, column.Names[0])
		}
	}
	for i, c := range h.cells {
		if len(absent) == 0 || key(c.Text) == "" || slices.Contains(known, key(c.Text)) {
			continue
		}
		filled := slices.DeleteFunc(cellsAt(rows, i), func(c Cell) bool { return c.Text == "" })
		if len(filled) > 0 && !slices.ContainsFunc(filled, func(c Cell) bool { return !numeral.MatchString(bare(c.Text)) }) {
			return c.Errorf("column %s holds numbers that would go unused; name it %s, or remove it", c, strings.Join(absent, " or "))
		}
	}
	return nil
}
