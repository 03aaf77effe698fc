package stdtest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/orrery/orrery/guest/compiler"
)

func TestRandomProgramsEqualGo(t *testing.T) {
	for seed := range effort(2, 200) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			source := randomProgram(uint64(seed))
			// Keep the program with -artifacts. Each line of output begins with a number that is in it.
			if err := os.WriteFile(t.ArtifactDir()+"/main.go", []byte(source), 0o600); err != nil {
				t.Fatal(err)
			}
			want := underGo(t, source)
			compare(t, inSandbox(t, source, compiler.Builtin), want, nil)
		})
	}
}

type variable struct{ name, typ string }

type function struct {
	name            string
	params, results []string
}

// A writer fills in the templates of the grammar.
type writer struct {
	*rand.Rand
	scope     []variable
	labels    []string // of the loops that a jump can leave
	functions []function
	serial    int
}

func (w *writer) oneOf(options []string) string { return options[w.IntN(len(options))] }

func (w *writer) template(list string) string {
	return w.oneOf(strings.Split(strings.TrimPrefix(list, " ; "), " ; "))
}

func (w *writer) fresh(prefix string) string {
	w.serial++
	return fmt.Sprint(prefix, w.serial)
}

func (w *writer) declare(typ string) string {
	w.scope = append(w.scope, variable{w.fresh("v"), typ})
	return w.scope[len(w.scope)-1].name
}

// variable prefers the latest declarations, and returns "" if there is none of the type.
func (w *writer) variable(typ string) (name string) {
	for _, v := range slices.Backward(w.scope) {
		if v.typ == typ {
			if name = v.name; w.IntN(3) > 0 {
				break
			}
		}
	}
	return name
}

func (w *writer) constant(typ string) string {
	if slices.Contains(floats, typ) {
		return w.template("0.0 ; 0.1 ; -2.5 ; 3.0 ; 1e30 ; 1e-30 ; 16777217.0")
	}
	bits := map[byte]int{'8': 8, '6': 16, 'y': 16, '2': 32, '4': 64, 't': 64}[typ[len(typ)-1]]
	n := []uint64{w.Uint64(), 1 << 63, 1<<63 - 1, 1<<64 - 1, w.Uint64N(9) << (64 - bits), 1 << w.IntN(64)}[w.IntN(6)]
	if typ[0] == 'u' {
		return fmt.Sprint(n >> (64 - bits))
	}
	return fmt.Sprint(int64(n) >> (64 - bits))
}

func (w *writer) expression(typ string, depth int) string {
	switch known := w.variable(typ) != ""; {
	case depth > 0 && w.IntN(4) > 0:
		return w.fill(w.template(expressions[typ]), typ, depth-1)
	case known && w.IntN(5) > 0:
		return w.place(typ, depth)
	case leaves[typ] != "":
		return w.fill(w.template(leaves[typ]), typ, 0)
	}
	return fmt.Sprintf("id[%s](%s)", typ, w.constant(typ))
}

func (w *writer) place(typ string, depth int) string {
	if depth > 0 && places[typ] != "" && w.IntN(2) == 0 {
		return w.fill(w.template(places[typ]), typ, depth-1)
	}
	return w.variable(typ)
}

var hole = regexp.MustCompile(`[‹«]([^›»]+)[›»]|\bT\b`)

func (w *writer) fill(template, typ string, depth int) string {
	chosen := map[string]string{"T": typ, "I": w.oneOf(integers), "N": w.oneOf(numbers),
		"E": w.oneOf(equatable), "P": w.oneOf(printable), "A": w.oneOf(allTypes)}
	var name, label string
	var declared []variable // they come into scope with the loop's body
	return hole.ReplaceAllStringFunc(template, func(match string) string {
		word, isConstant := strings.CutPrefix(strings.Trim(match, "‹›«»"), "#")
		if chosen[word] != "" {
			word = chosen[word]
		}
		switch newType, isNew := strings.CutPrefix(word, "new "); {
		case match == "T":
			return typ
		case isConstant:
			return "(" + w.constant(word) + ")"
		case strings.HasPrefix(match, "«"):
			return w.place(word, depth)
		case isNew:
			name = w.fresh("v")
			declared = append(declared, variable{name, newType})
			return name
		case word == "name":
			if name == "" {
				name = w.fresh("n")
			}
			return name
		case word == "label":
			label = w.fresh("loop")
			return label
		case word == "loop":
			return w.loop(label, declared, depth)
		}
		return w.part(word, depth)
	})
}

func (w *writer) part(word string, depth int) string {
	switch word {
	case "line":
		return w.fresh("")
	case "block":
		return w.block(depth - 1)
	case "risk":
		return w.fill(w.template(risks), "", 1)
	case "body":
		defer func(labels []string) { w.labels = labels }(w.labels)
		w.labels = nil
		return w.block(depth - 1)
	case "declare":
		typ := w.oneOf(allTypes)
		value := w.expression(typ, 3)
		name := w.declare(typ)
		return fmt.Sprintf("var %s %s = %s\n_ = %[1]s", name, typ, value)
	case "jump":
		jump := "return"
		if len(w.labels) > 0 && w.IntN(6) > 0 {
			jump = w.template("break ; continue") + " " + w.oneOf(w.labels)
		}
		return w.fill("if ‹bool› && ‹bool› {\n"+jump+"\n}", "", 2)
	case "call":
		if len(w.functions) == 0 {
			return "budget--"
		}
		return w.call(w.functions[w.IntN(len(w.functions))])
	}
	return w.expression(word, depth)
}

func (w *writer) loop(label string, declared []variable, depth int) string {
	scope, labels := w.scope, w.labels
	defer func() { w.scope, w.labels = scope, labels }()
	w.scope, w.labels = slices.Concat(scope, declared), append(labels, label)
	text := "if spent() {\nbreak " + label + "\n}\n"
	for _, v := range declared {
		text += "_ = " + v.name + "\n"
	}
	return text + w.block(depth-1)
}

// block ends by printing the variables that it declared.
func (w *writer) block(depth int) (text string) {
	outer := len(w.scope)
	for range 1 + w.IntN(2+2*max(depth, 1)) {
		if depth > 0 && w.IntN(3) == 0 {
			// The braces keep a goto from jumping over a declaration.
			text += "{\n" + w.fill(w.template(compoundStatements), "", depth) + "\n}\n"
		} else {
			text += w.fill(w.template(simpleStatements), "", 2) + "\n"
		}
	}
	text += w.report(w.scope[outer:])
	w.scope = w.scope[:outer]
	return text
}

func (w *writer) report(variables []variable) string {
	text := "note(" + w.fresh("")
	for _, v := range variables {
		switch {
		case v.typ[0] == '*':
			text += ", *" + v.name
		case strings.HasPrefix(v.typ, "func"):
			text += ", " + v.name + "(3)"
		default:
			text += ", " + v.name
		}
	}
	return text + ")\n"
}

func (w *writer) call(f function) string {
	var arguments, results []string
	for _, typ := range f.params {
		arguments = append(arguments, w.expression(typ, 2))
	}
	for _, typ := range f.results {
		results = append(results, w.variable(typ))
	}
	return fmt.Sprintf("%s = %s(%s)", strings.Join(results, ", "), f.name, strings.Join(arguments, ", "))
}

func (w *writer) function() string {
	f, globals := function{name: w.fresh("f")}, len(w.scope)
	var params, results, start string
	for range w.IntN(5) {
		typ := w.oneOf(allTypes)
		f.params, params = append(f.params, typ), params+w.declare(typ)+" "+typ+", "
	}
	for range 1 + w.IntN(3) {
		typ := w.oneOf(allTypes)
		value := w.expression(typ, 2)
		name := w.declare(typ)
		f.results, results, start = append(f.results, typ), results+name+" "+typ+", ", start+name+" = "+value+"\n"
	}
	w.functions = append(w.functions, f)
	body := w.block(3) + w.report(w.scope[globals:])
	w.scope = w.scope[:globals]
	return fmt.Sprintf("\nfunc %s(%s) (%s) {\n%sif spent() {\nreturn\n}\n%sreturn\n}\n", f.name, params, results, start, body)
}

// randomProgram returns a program that prints its variables as it goes, and always ends.
func randomProgram(seed uint64) string {
	w := &writer{Rand: rand.New(rand.NewPCG(seed, 0))}
	text := string(must(os.ReadFile("testdata/prelude.go")))
	for _, typ := range allTypes {
		value := w.expression(typ, 0)
		text += fmt.Sprintf("var %s %s = %s\n", w.declare(typ), typ, value)
	}
	for range 16 {
		text += w.function()
	}
	text += "\nfunc main() {\nfor range 3 {\n"
	for _, f := range w.functions {
		text += "budget = 30\n" + w.call(f) + "\n" + w.report(w.scope)
	}
	return text + "}\n}\n"
}
