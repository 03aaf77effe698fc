package load

import (
	"bytes"
	"cmp"
	"fmt"
	"go/token"
	"slices"
	"strings"
)

// A Diagnostic is one reason why a source file is refused.
type Diagnostic struct {
	File    string `json:"file"`
	Line    int    `json:"line"`   // from 1
	Column  int    `json:"column"` // from 1, in bytes
	Source  string `json:"source"` // the text of the line
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"` // what to write instead
}

// String gives the position and the message, as the Go toolchain does.
func (d Diagnostic) String() string {
	return fmt.Sprintf("%s:%d:%d: %s", d.File, d.Line, d.Column, d.Message)
}

// Limits on what is reported, since a model has to read it.
const (
	maxDiagnostics = 100
	maxText        = 500
)

// A Report collects the diagnostics of one file.
type Report struct {
	filename string
	source   []byte
	list     []Diagnostic
}

// userBase is where the user's file starts in its file set.
const userBase = 1

// Add records a diagnostic. A position outside the file stands for its start.
func (r *Report) Add(pos token.Pos, message, hint string) {
	if len(r.list) == maxDiagnostics {
		return
	}
	offset := int(pos) - userBase
	if offset < 0 || offset > len(r.source) {
		offset = 0
	}
	// Lines are counted here so that a //line comment cannot move them.
	start := bytes.LastIndexByte(r.source[:offset], '\n') + 1
	line, _, _ := bytes.Cut(r.source[start:], []byte("\n"))
	r.list = append(r.list, Diagnostic{
		File:    r.filename,
		Line:    bytes.Count(r.source[:start], []byte("\n")) + 1,
		Column:  offset - start + 1,
		Source:  shorten(string(bytes.TrimSuffix(line, []byte("\r")))),
		Message: shorten(message),
		Hint:    hint,
	})
}

// Diagnostics returns what was recorded, in order of position.
func (r *Report) Diagnostics() []Diagnostic {
	slices.SortStableFunc(r.list, func(a, b Diagnostic) int {
		return cmp.Or(a.Line-b.Line, a.Column-b.Column)
	})
	return slices.Compact(r.list)
}

func shorten(text string) string {
	if len(text) > maxText {
		text = text[:maxText] + "..."
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
