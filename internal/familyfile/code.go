package familyfile

import (
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml/ast"
	"go.starlark.net/syntax"
)

// A code is an expression or a block, parsed but with its names not yet looked up. The
// syntax is Starlark's, which is nearly Python's; nothing of Starlark but its parser is used.
type code struct {
	// Both are nil if it did not parse.
	expr  syntax.Expr
	stmts []syntax.Stmt
	// starts gives the place in the file where each of its lines starts.
	starts []Place
}

func (c *code) place(p syntax.Position) Place {
	start := c.starts[min(max(int(p.Line), 1), len(c.starts))-1]
	return Place{start.Line, max(start.Column+int(p.Col)-1, 1)}
}

func (c *code) at(n syntax.Node) Place {
	start, _ := n.Span()
	return c.place(start)
}

// locate finds the lines of a value in the file. Where YAML has folded or unquoted
// one past finding, the start of the value stands for it.
func (r *reader) locate(e entry, text string) *code {
	first := placeOf(e.value.GetToken())
	line, from := first.Line, first.Column-1
	if _, literal := e.value.(*ast.LiteralNode); literal {
		line, from = line+1, 0
	}
	c := new(code)
	for _, part := range strings.Split(text, "\n") {
		start := first
		if line >= 1 && line <= len(r.lines) {
			source := r.lines[line-1]
			if i := strings.Index(source[min(from, len(source)):], part); i >= 0 {
				start = Place{line, utf8.RuneCountInString(source[:min(from, len(source))+i]) + 1}
			}
		}
		c.starts, line, from = append(c.starts, start), line+1, 0
	}
	return c
}

// expression parses an entry's value, or returns nil if the file lacks it.
func (r *reader) expression(e entry) *code {
	if !e.given() {
		return nil
	}
	text := strings.TrimRight(r.scalar(e), " \n")
	c := r.locate(e, text)
	if text == "" {
		r.errs.add(e.at, "write an expression, or leave the key out", "%s holds no expression", e.key)
		return c
	}
	if r.cutAtComma(e, text) {
		return c
	}
	// Within brackets, an expression may run over several lines.
	c.starts[0].Column--
	expr, err := new(syntax.FileOptions).ParseExpr("", "("+text+"\n)", 0)
	if r.parsed(c, text, err) {
		c.expr = expr
	}
	return c
}

// block parses an entry's statements, or returns nil if the file lacks it.
func (r *reader) block(e entry) *code {
	if !e.given() {
		return nil
	}
	text := r.scalar(e)
	c := r.locate(e, text)
	if r.cutAtComma(e, text) {
		return c
	}
	file, err := new(syntax.FileOptions).Parse("", text, 0)
	if r.parsed(c, text, err) {
		c.stmts = file.Stmts
	}
	return c
}

var reserved = regexp.MustCompile(`\b(load|from|as|is|with|class|def|del|global|import|lambda|raise|try|yield|return|async|await|except|finally|nonlocal)\b`)

func (r *reader) parsed(c *code, text string, err error) bool {
	if err == nil {
		return true
	}
	bad, _ := errors.AsType[syntax.Error](err)
	lines := strings.Split(text, "\n")
	line := []rune(lines[min(max(int(bad.Pos.Line), 1), len(lines))-1])
	near := string(line[min(max(int(bad.Pos.Col)-10, 0), len(line)):min(int(bad.Pos.Col)+8, len(line))])
	remedy := "write it as in Python; a block of several lines follows `do: |`"
	switch {
	case strings.HasPrefix(bad.Msg, "got for"):
		remedy = "a comprehension needs square brackets, as in sum([x[i] for i in items])"
	case strings.Contains(bad.Msg, "does not associate"):
		remedy = "write a < b and b < c"
	case strings.Contains(string(line), "**"):
		remedy = "there is no **; multiply"
	case reserved.MatchString(near):
		remedy = reserved.FindString(near) + " is a reserved word; if it is meant as a name, choose another"
	}
	r.errs.add(c.place(bad.Pos), remedy, "this does not parse: %q", bad.Msg)
	return false
}

// A binding is `name in domain`, or a domain alone.
type binding struct {
	name   string
	domain syntax.Expr
	at     Place
}

// bindings splits `a in x, b in y`.
func (r *reader) bindings(c *code) (list []binding) {
	if c == nil || c.expr == nil {
		return nil
	}
	parts := []syntax.Expr{bare(c.expr)}
	if tuple, ok := parts[0].(*syntax.TupleExpr); ok {
		parts = tuple.List
	}
	for _, part := range parts {
		b := binding{domain: part, at: c.at(part)}
		if in, ok := part.(*syntax.BinaryExpr); ok && in.Op == syntax.IN && identifier(in.X) != "" {
			b.name, b.domain = r.name(b.at, identifier(in.X)), in.Y
		}
		list = append(list, b)
	}
	return list
}

// bare strips an expression's parentheses.
func bare(e syntax.Expr) syntax.Expr {
	for {
		paren, ok := e.(*syntax.ParenExpr)
		if !ok {
			return e
		}
		e = paren.X
	}
}

// identifier returns the name that an expression is, if it is one.
func identifier(e syntax.Expr) string {
	if id, ok := bare(e).(*syntax.Ident); ok {
		return id.Name
	}
	return ""
}

// called returns the function's name and the arguments, if an expression is a plain call.
func called(e syntax.Expr) (string, []syntax.Expr) {
	if call, ok := bare(e).(*syntax.CallExpr); ok {
		return identifier(call.Fn), call.Args
	}
	return "", nil
}

// literals returns the members of an expression that is a list or a tuple written out.
func literals(e syntax.Expr) ([]syntax.Expr, bool) {
	switch e := bare(e).(type) {
	case *syntax.ListExpr:
		return e.List, len(e.List) > 0
	case *syntax.TupleExpr:
		return e.List, len(e.List) > 0
	}
	return nil, false
}

func quoted(e syntax.Expr) (string, bool) {
	if literal, ok := bare(e).(*syntax.Literal); ok && literal.Token == syntax.STRING {
		return literal.Value.(string), true
	}
	return "", false
}
