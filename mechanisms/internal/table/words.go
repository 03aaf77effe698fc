// Package table reads the numbers of instance files: tables as people and
// spreadsheets save them, and the space-separated formats of benchmark sets.
// Decimals are kept exactly, and errors name the line.
package table

import (
	"errors"
	"fmt"
	"iter"
	"strings"
)

// A Cell is a piece of a file's text, and the line that it is on.
type Cell struct {
	Text string
	Line int
}

// Errorf returns an error that names the cell's line.
func (c Cell) Errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %w", c.Line, fmt.Errorf(format, args...))
}

// String quotes the start of the text, so that it is safe in a message.
func (c Cell) String() string { return fmt.Sprintf("%.40q", c.Text) }

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Lines yields the lines of a text that are not blank, trimmed.
func Lines(text string) iter.Seq[Cell] {
	return func(yield func(Cell) bool) {
		number := 0
		for line := range strings.Lines(newlines.Replace(text)) {
			number++
			if line = strings.TrimSpace(line); line != "" && !yield(Cell{line, number}) {
				return
			}
		}
	}
}

// maxWords is far above what any family's largest instance holds.
const maxWords = 1 << 16

// Words reads the space-separated words of a text in turn. After an error it
// returns zeros, so that a reader need check only [Words.Err].
type Words struct {
	// Rest holds the words not yet read.
	Rest []Cell
	// Last is the word last read.
	Last Cell
	// Err is the first error.
	Err error
}

// NewWords splits a text into words.
func NewWords(text string) *Words {
	w := new(Words)
	for line := range Lines(text) {
		if !w.Add(line) {
			break
		}
	}
	if len(w.Rest) == 0 {
		w.Err = errors.New("the file is empty")
	}
	return w
}

// Add appends the words of a line, and reports whether there is room for more.
// The words that do not fit are dropped: so many are already more than a reader
// takes, which [Words.End] reports.
func (w *Words) Add(line Cell) bool {
	for word := range strings.FieldsSeq(line.Text) {
		if len(w.Rest) == maxWords {
			return false
		}
		w.Rest = append(w.Rest, Cell{word, line.Line})
	}
	return true
}

// Next reads a word. Errors call it what.
func (w *Words) Next(what string) Cell {
	if w.Err == nil && len(w.Rest) == 0 {
		w.Err = w.Last.Errorf("the numbers end before %s; is the file cut short?", what)
	}
	if w.Err == nil {
		w.Last, w.Rest = w.Rest[0], w.Rest[1:]
	}
	return w.Last
}

// Number reads a number.
func (w *Words) Number(what string) (n Number) {
	if c := w.Next(what); w.Err == nil {
		n, w.Err = c.Number(what)
	}
	return n
}

// Count reads a whole number from lo to hi.
func (w *Words) Count(what string, lo, hi int) (n int) {
	if c := w.Next(what); w.Err == nil {
		n, w.Err = c.Count(what, lo, hi)
	}
	return n
}

// End returns the first error, or one if any word follows what was read.
func (w *Words) End(read string) error {
	if w.Err == nil && len(w.Rest) > 0 {
		return w.Rest[0].Errorf("%s follows %s", w.Rest[0], read)
	}
	return w.Err
}
