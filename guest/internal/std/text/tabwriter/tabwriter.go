// Package tabwriter lines up text in columns.
package tabwriter

import (
	"io"
	"strings"
	"unicode/utf8"
)

const (
	AlignRight uint = 4 << iota
	DiscardEmptyColumns
	TabIndent
	Debug
)

type cell struct {
	text  string
	end   byte // the control character that ended it
	width int  // of its column
}

func (c cell) length() int { return utf8.RuneCountInString(c.text) - strings.Count(c.text, "\xff") }

type Writer struct {
	output                      io.Writer
	minwidth, tabwidth, padding int
	padchar                     byte
	flags                       uint

	lines   [][]cell
	line    []cell
	text    []byte
	escaped bool // between two 0xff bytes, where tabs and newlines are text
}

func NewWriter(output io.Writer, minwidth, tabwidth, padding int, padchar byte, flags uint) *Writer {
	return new(Writer).Init(output, minwidth, tabwidth, padding, padchar, flags)
}

func (b *Writer) Init(output io.Writer, minwidth, tabwidth, padding int, padchar byte, flags uint) *Writer {
	if min(minwidth, tabwidth, padding) < 0 {
		panic("negative minwidth, tabwidth, or padding")
	}
	if padchar == '\t' {
		flags &^= AlignRight
	}
	*b = Writer{output: output, minwidth: minwidth, tabwidth: tabwidth, padding: padding, padchar: padchar, flags: flags}
	return b
}

func (b *Writer) endCell(end byte) {
	b.line, b.text = append(b.line, cell{text: string(b.text), end: end}), b.text[:0]
}

func (b *Writer) Write(buf []byte) (n int, err error) {
	for i, c := range buf {
		if c == 0xff {
			b.escaped = !b.escaped
		}
		if b.escaped || c < '\t' || c > '\f' {
			b.text = append(b.text, c)
			continue
		}
		if b.endCell(c); c == '\t' || c == '\v' {
			continue
		}
		// A line without a tab ends every column, so nothing before it has to wait.
		settled := c == '\f' || len(b.line) == 1
		if b.lines, b.line = append(b.lines, b.line), nil; settled {
			if err := b.Flush(); err != nil {
				return i, err
			}
		}
	}
	return len(buf), nil
}

// measure sets the width of one column in each run of lines that have it, and of those to its right.
func (b *Writer) measure(lines [][]cell, column int) {
	for start, end := 0, 0; start < len(lines); start = end + 1 {
		width, empty := b.minwidth, true
		for end = start; end < len(lines) && column < len(lines[end])-1; end++ {
			c := lines[end][column]
			width, empty = max(width, c.length()+b.padding), empty && c.text == "" && c.end != '\t'
		}
		if empty && b.flags&DiscardEmptyColumns != 0 {
			width = 0
		}
		for _, line := range lines[start:end] {
			line[column].width = width
		}
		b.measure(lines[start:end], column+1)
	}
}

func (b *Writer) pad(out []byte, c cell, indent bool) []byte {
	used := c.length()
	n, filler := c.width-used, b.padchar
	if filler == '\t' || indent {
		if b.tabwidth == 0 || c.width == 0 {
			return out
		}
		n, filler = (c.width+b.tabwidth-1)/b.tabwidth-used/b.tabwidth, '\t'
	}
	for range n {
		out = append(out, filler)
	}
	return out
}

func (b *Writer) appendLine(out []byte, line []cell) []byte {
	indent := b.flags&TabIndent != 0
	for i, c := range line {
		if i > 0 && b.flags&Debug != 0 {
			out = append(out, '|')
		}
		if indent = indent && c.text == ""; b.flags&AlignRight != 0 {
			out = append(b.pad(out, c, indent), c.text...)
		} else {
			out = b.pad(append(out, c.text...), c, indent)
		}
		if c.end == '\n' || c.end == '\f' {
			out = append(out, '\n')
		}
		if c.end == '\f' && b.flags&Debug != 0 {
			out = append(out, "---\n"...)
		}
	}
	return out
}

func (b *Writer) Flush() error {
	if len(b.text) > 0 {
		b.endCell(0)
	}
	lines := append(b.lines, b.line)
	b.lines, b.line, b.escaped = nil, nil, false
	b.measure(lines, 0)
	var out []byte
	for _, line := range lines {
		out = b.appendLine(out, line)
	}
	_, err := b.output.Write(out)
	return err
}
