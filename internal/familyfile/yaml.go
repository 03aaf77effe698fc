package familyfile

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"go.starlark.net/syntax"
)

// A reader takes values out of a file's YAML, and gathers what is wrong with them.
type reader struct {
	lines []string
	errs  Errors
}

// An entry is a key with its value. One that the file lacks has no value, and the place of its mapping.
type entry struct {
	key   string
	at    Place
	value ast.Node
}

func (e entry) given() bool { return e.value != nil }

func placeOf(t *token.Token) Place {
	if t == nil || t.Position == nil {
		return Place{1, 1}
	}
	return Place{t.Position.Line, max(t.Position.Column, 1)}
}

// mostNesting is far more brackets than a file needs. The parser takes quadratic time and memory over them.
const mostNesting = 1500

// root parses the text, and reports whether it is YAML.
func (r *reader) root(text string) (entry, bool) {
	const remedy = `mend the YAML: indent with spaces, and quote a value that starts with a bracket or a quote, holds ": " or " #", or has a comma within {}`
	top := entry{key: "the file", at: Place{1, 1}}
	if strings.Count(text, "[")+strings.Count(text, "{")+strings.Count(text, "- ")+strings.Count(text, "? ") > mostNesting {
		r.errs.add(top.at, "make the rules simpler", "the file has more than %d brackets and list items", mostNesting)
		return top, false
	}
	parsed, err := parser.ParseBytes([]byte(text), 0)
	if located, ok := errors.AsType[yaml.Error](err); ok {
		r.errs.add(placeOf(located.GetToken()), remedy, "this is not YAML: %q", located.GetMessage())
		return top, false
	} else if err != nil {
		r.errs.add(top.at, remedy, "this is not YAML: %q", err.Error())
		return top, false
	}
	for _, doc := range parsed.Docs {
		if doc.Body != nil && top.given() {
			r.errs.add(placeOf(doc.Body.GetToken()), "keep one family in a file", "a second YAML document starts here")
		} else if doc.Body != nil {
			top.value = doc.Body
		}
	}
	return top, true
}

// entries lists the members of a mapping. An empty value has none.
func (r *reader) entries(e entry) (list []entry) {
	switch v := e.value.(type) {
	case nil, *ast.NullNode:
	case *ast.MappingNode:
		if len(v.Values) > mostEntries {
			r.errs.add(e.at, "make the rules simpler", "%s has more than %d entries", e.key, mostEntries)
			return nil
		}
		for _, member := range v.Values {
			key := member.Key.GetToken()
			list = append(list, entry{key.Value, placeOf(key), member.Value})
		}
	default:
		r.errs.add(e.at, "write its entries as `key: value`, one to a line, indented below it", "%s must be a mapping", e.key)
	}
	return list
}

// fields returns a way to look up the members of a mapping whose keys are fixed.
func (r *reader) fields(e entry, keys ...string) func(key string) entry {
	members := r.entries(e)
	for _, m := range members {
		if !slices.Contains(keys, m.key) {
			r.errs.add(m.at, "its keys are "+strings.Join(keys, ", ")+"; within {}, quote a value that has a comma", "%s has no key %q", e.key, m.key)
		}
	}
	return func(key string) entry {
		if i := slices.IndexFunc(members, func(m entry) bool { return m.key == key }); i >= 0 {
			return members[i]
		}
		return entry{key: key, at: e.at}
	}
}

// need reports a field that must be there and is not.
func (r *reader) need(e entry, of, what string) entry {
	if _, null := e.value.(*ast.NullNode); null || !e.given() {
		r.errs.add(e.at, "add `"+e.key+":` with "+what, "%s lacks its %s", of, e.key)
		e.value = nil
	}
	return e
}

// scalar returns a value as it is written, so that yes, no and 1 are all words.
func (r *reader) scalar(e entry) string {
	switch v := e.value.(type) {
	case nil, *ast.NullNode:
	case *ast.LiteralNode:
		return v.Value.Value
	case *ast.StringNode:
		return v.Value
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode:
		return v.GetToken().Value
	default:
		r.errs.add(e.at, `quote it if it starts with a bracket or holds ": "; anchors, aliases and tags are not read`, "%s must be text or a number", e.key)
	}
	return ""
}

// cutAtComma reports a value that YAML has ended inside its parentheses, as it does in {draw: uniform(1, 9)}.
func (r *reader) cutAtComma(e entry, text string) bool {
	t := e.value.GetToken()
	cut := t.Type == token.StringType && t.NextType() == token.CollectEntryType && strings.Count(text, "(") > strings.Count(text, ")")
	if cut {
		r.errs.add(placeOf(t), `quote the whole value, as in {draw: "uniform(1, 9)"}`, "%s is cut short at %q, since within {} a comma ends a value that has no quotes", e.key, text)
	}
	return cut
}

// words returns text for an agent to read, on one line.
func (r *reader) words(e entry, most int) string {
	return r.plain(e.at, e.key, r.scalar(e), most)
}

func (r *reader) plain(at Place, what, text string, most int) string {
	text = strings.Join(strings.Fields(text), " ")
	if i := strings.IndexFunc(text, func(c rune) bool { return !unicode.IsGraphic(c) || c == unicode.ReplacementChar }); i >= 0 {
		r.errs.add(at, "use plain text, saved as UTF-8", "%s holds the character %+q", what, []rune(text[i:])[0])
	}
	if len(text) > most {
		r.errs.add(at, "say it more briefly", "%s has %d bytes, and the limit is %d", what, len(text), most)
	}
	return text
}

func (r *reader) integer(e entry, least, most, otherwise int) int {
	if !e.given() {
		return otherwise
	}
	n, err := strconv.Atoi(r.scalar(e))
	if err != nil || n < least || n > most {
		r.errs.add(e.at, "write a whole number in that range", "%s must be from %d to %d", e.key, least, most)
		return otherwise
	}
	return n
}

// choice returns one of some words, by default the first.
func (r *reader) choice(e entry, options ...string) string {
	text := r.scalar(e)
	if slices.Contains(options, text) {
		return text
	}
	if e.given() {
		r.errs.add(e.at, "write one of "+strings.Join(options, ", "), "%s cannot be %q", e.key, text)
	}
	return options[0]
}

var snakeCase = regexp.MustCompile(`^[a-z][a-z0-9_]{0,31}$`)

// name checks a name that is shown to agents, and that expressions may use.
func (r *reader) name(at Place, name string) string {
	if !snakeCase.MatchString(name) {
		r.errs.add(at, "use up to 32 small letters, digits and _, starting with a letter", "%q cannot be a name", name)
	} else if _, err := new(syntax.FileOptions).ParseExpr("", name, 0); err != nil {
		r.errs.add(at, "choose another name", "%s is a reserved word", name)
	}
	return name
}
