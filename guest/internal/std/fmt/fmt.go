// Package fmt formats values, and scans them from strings.
package fmt

import (
	"errors"
	"io"
	"os"
	"reflect"

	"github.com/orrery/orrery/guest/internal/std/internal/host"
)

type Stringer interface{ String() string }

type GoStringer interface{ GoString() string }

type Formatter interface{ Format(f State, verb rune) }

type State interface {
	Write(b []byte) (n int, err error)
	Width() (wid int, ok bool)
	Precision() (prec int, ok bool)
	Flag(c int) bool
}

// A printer is the state of one call.
type printer struct {
	buf []byte
	spec
	cursor   cursor
	plain    bool  // no methods are called, while a wrong verb is reported
	rescuing bool  // a method's panic is being printed
	wraps    bool  // %w is allowed
	wrapped  []int // the operands of %w
}

// begin takes the idle printer, so that most calls allocate only their result.
func begin() *printer {
	p := host.Kept[printer]()
	if p == nil {
		return &printer{buf: make([]byte, 0, 96)}
	}
	host.Keep[printer](nil)
	return p
}

func (p *printer) end() {
	buf := p.buf[:0]
	*p = printer{}
	p.buf = buf
	host.Keep(p)
}

func (p *printer) toString() string {
	s := string(p.buf)
	p.end()
	return s
}

func (p *printer) toSlice(b []byte) []byte {
	b = append(b, p.buf...)
	p.end()
	return b
}

func (p *printer) toWriter(w io.Writer) (int, error) {
	n, err := write(w, host.String(p.buf))
	p.end()
	return n, err
}

func (p *printer) toStdout() (int, error) {
	n, err := writeStdout(host.String(p.buf))
	p.end()
	return n, err
}

// The compiler also calls these two, with a text that it has built without a printer.

func write(w io.Writer, text string) (int, error) { return w.Write(host.Bytes(text)) }
func writeStdout(text string) (int, error)        { return os.Stdout.Write(host.Bytes(text)) }

func (p *printer) print(a []any) *printer {
	afterText := true
	for _, arg := range a {
		isText := reflect.ValueOf(arg).Kind() == reflect.String
		if !isText && !afterText {
			p.put(" ")
		}
		p.operand(arg, 'v')
		afterText = isText
	}
	return p
}

func (p *printer) println(a []any) *printer {
	for i, arg := range a {
		if i > 0 {
			p.put(" ")
		}
		p.operand(arg, 'v')
	}
	p.put("\n")
	return p
}

func Sprint(a ...any) string                 { return begin().print(a).toString() }
func Sprintln(a ...any) string               { return begin().println(a).toString() }
func Sprintf(format string, a ...any) string { return begin().printf(format, a).toString() }

func Append(b []byte, a ...any) []byte                 { return begin().print(a).toSlice(b) }
func Appendln(b []byte, a ...any) []byte               { return begin().println(a).toSlice(b) }
func Appendf(b []byte, format string, a ...any) []byte { return begin().printf(format, a).toSlice(b) }

func Fprint(w io.Writer, a ...any) (n int, err error)   { return begin().print(a).toWriter(w) }
func Fprintln(w io.Writer, a ...any) (n int, err error) { return begin().println(a).toWriter(w) }

func Fprintf(w io.Writer, format string, a ...any) (n int, err error) {
	return begin().printf(format, a).toWriter(w)
}

func Print(a ...any) (n int, err error)                 { return begin().print(a).toStdout() }
func Println(a ...any) (n int, err error)               { return begin().println(a).toStdout() }
func Printf(format string, a ...any) (n int, err error) { return begin().printf(format, a).toStdout() }

// The type names are Go's, because %T shows them.
type (
	wrapError struct {
		msg string
		err error
	}
	wrapErrors struct {
		msg  string
		errs []error
	}
)

func (e *wrapError) Error() string    { return e.msg }
func (e *wrapError) Unwrap() error    { return e.err }
func (e *wrapErrors) Error() string   { return e.msg }
func (e *wrapErrors) Unwrap() []error { return e.errs }

func Errorf(format string, a ...any) error {
	p := begin()
	p.wraps = true
	wrapped := p.printf(format, a).wrapped
	text := p.toString()
	switch len(wrapped) {
	case 0:
		return errors.New(text)
	case 1:
		cause, _ := a[wrapped[0]].(error)
		return &wrapError{text, cause}
	}
	var causes []error
	for i, arg := range a {
		for _, w := range wrapped {
			if cause, ok := arg.(error); ok && w == i {
				causes = append(causes, cause)
				break
			}
		}
	}
	return &wrapErrors{text, causes}
}

func (p *printer) Write(b []byte) (int, error) {
	p.put(host.String(b))
	return len(b), nil
}

func (p *printer) Width() (int, bool)     { return p.width, p.hasWidth }
func (p *printer) Precision() (int, bool) { return p.precision, p.hasPrecision }

func (p *printer) Flag(c int) bool {
	return c == '-' && p.minus || c == '+' && (p.plus || p.names) || c == '#' && (p.sharp || p.syntax) ||
		c == ' ' && p.space || c == '0' && p.zero
}

func FormatString(state State, verb rune) string {
	format := "%"
	for _, flag := range " +-#0" {
		if state.Flag(int(flag)) {
			format += string(flag)
		}
	}
	if width, ok := state.Width(); ok {
		format += Sprint(width)
	}
	if precision, ok := state.Precision(); ok {
		format += "." + Sprint(precision)
	}
	return format + string(verb)
}
