package compiler

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
)

// A Diagnostic is one reason why a source file is refused.
type Diagnostic struct {
	File    string `json:"file"`
	Line    int    `json:"line"`           // from 1
	Column  int    `json:"column"`         // from 1, in bytes
	Source  string `json:"source"`         // the text of the line
	Message string `json:"message"`        // the cause
	Hint    string `json:"hint,omitempty"` // what to write instead
}

// Diagnostics is the error for a refused source file: every reason that was
// found, in order of position.
type Diagnostics []Diagnostic

// Error gives the position, cause, line and hint of each diagnostic. Control
// characters are replaced, so the text is safe to print.
func (list Diagnostics) Error() string {
	var lines []string
	for _, d := range list {
		lines = append(lines, fmt.Sprintf("%s:%d:%d: %s", d.File, d.Line, d.Column, d.Message))
		if source := strings.TrimSpace(d.Source); source != "" {
			lines = append(lines, "    | "+source)
		}
		if d.Hint != "" {
			lines = append(lines, "    hint: "+d.Hint)
		}
	}
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' || unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, strings.Join(lines, "\n"))
}

// A file is a source to compile. It is also the request that a worker reads.
type file struct {
	Name    string
	Source  []byte
	Layered bool
	Version int // of the built-in compiler; 0 means the latest
}

// Limits on what is reported, since a model has to read it.
const (
	maxDiagnostics = 100
	maxText        = 500
)

func (f file) diagnose(line, column int, message, hint string) Diagnostic {
	d := Diagnostic{File: f.Name, Line: line, Column: column, Message: shorten(message), Hint: hint}
	for text := range bytes.Lines(f.Source) {
		if line--; line == 0 {
			d.Source = shorten(strings.Trim(string(text), "\r\n\uFEFF"))
			break
		}
	}
	return d
}

// refuse reports a fault of the whole file.
func (f file) refuse(message, hint string) Diagnostics {
	return Diagnostics{{File: f.Name, Line: 1, Column: 1, Message: message, Hint: hint}}
}

// tooCostly refuses a file that ran a compiler out of a resource.
func (f file) tooCostly(resource string) Diagnostics {
	return f.refuse("the source takes too much "+resource+" to compile",
		"simplify constants, types or generic functions that are built from each other, and shrink large array literals")
}

func shorten(text string) string {
	if len(text) > maxText {
		text = text[:maxText] + "..."
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
