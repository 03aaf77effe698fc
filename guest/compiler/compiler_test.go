package compiler

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/orrery/orrery/sandbox"
)

const hello = "package main\n\nfunc main() { println(`a\nb`) }\n"

func load(t *testing.T, source string, kind Kind) *sandbox.Module {
	t.Helper()
	wasm, err := Compile(t.Context(), "test.go", []byte(source), kind)
	if err != nil {
		t.Fatal(err)
	}
	// The interpreter starts soonest on the toolchain's large modules.
	module, err := sandbox.Load(wasm, sandbox.Interpreter, sandbox.Limits{Fuel: sandbox.ProgramFuel})
	if err != nil {
		t.Fatal(err)
	}
	return module
}

func expectOutput(t *testing.T, source string, kind Kind, want string) {
	t.Helper()
	var got bytes.Buffer
	result, err := load(t, source, kind).Run(t.Context(), &got, &got)
	if err != nil || result.Trap != "" || got.String() != want {
		t.Fatalf("error %v, trap %q %s; printed\n%s\nwant\n%s", err, result.Trap, result.Detail, &got, want)
	}
}

func refusal(t *testing.T, source string, kind Kind) Diagnostics {
	t.Helper()
	wasm, err := Compile(t.Context(), "test.go", []byte(source), kind)
	list, ok := errors.AsType[Diagnostics](err)
	if !ok || len(list) == 0 || wasm != nil {
		t.Fatalf("got %d bytes and the error %v, want a refusal", len(wasm), err)
	}
	return list
}

func eachKind(t *testing.T, test func(*testing.T, Kind)) {
	for _, kind := range []Kind{Builtin, Go} {
		t.Run(string(kind), func(t *testing.T) { test(t, kind) })
	}
}

func asSaved(source string) string {
	return "\uFEFF" + strings.ReplaceAll("//go:build ignore\n\n"+source, "\n", "\r\n")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		expectOutput(t, asSaved(strings.TrimSpace(hello)), kind, "a\nb\n")
		if got := refusal(t, "\xff\xfep\x00a\x00c\x00", kind).Error(); !strings.Contains(got, "UTF-16") {
			t.Errorf("a UTF-16 file gave %s", got)
		}
	})
}

func TestGuestAnswers(t *testing.T) {
	const source = `package main
import "github.com/orrery/orrery/guest"
type operands struct{ A, B int }
func init() { guest.Tool("add", guest.Read, "Adds.", func(o operands) (int, error) { return o.A + o.B, nil }) }
func main() {}`
	eachKind(t, func(t *testing.T, kind Kind) {
		module := load(t, source, kind)
		first, err := module.Init(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		result, err := module.Call(t.Context(), first.State, sandbox.Request{Op: 2, Input: []byte(`{"A":40,"B":2}`)})
		if err != nil || string(result.Output) != "42" {
			t.Fatalf("got %q, trap %q %s, error %v", result.Output, result.Trap, result.Detail, err)
		}
	})
}

func TestAllDiagnosticsAtOnce(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		got := refusal(t, asSaved("package main\nfunc main() {\n\tfirst()\n\t_ = second\n}\n"), kind)
		want := Diagnostics{
			{File: "test.go", Line: 5, Column: 2, Source: "\tfirst()", Message: "undefined: first"},
			{File: "test.go", Line: 6, Column: 6, Source: "\t_ = second", Message: "undefined: second"},
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %#v", got)
		}
	})
}

func TestRefusalsOfWholeFiles(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		for source, want := range map[string]string{
			"":                                     "expected 'package'",
			"package tools":                        "the package is not main",
			"package main":                         "function main is undeclared",
			hello + strings.Repeat(" ", maxSource): "larger than 256 KiB",
		} {
			if got := refusal(t, source, kind).Error(); !strings.Contains(got, want) {
				t.Errorf("%.20q gave %q, want %q", source, got, want)
			}
		}
	})
}

func TestDiagnosticsText(t *testing.T) {
	got := Diagnostics{{"a.go", 2, 3, "\tgo f() // \x1b[2J", "no", "call it"}, {File: "a.go", Line: 1, Column: 1, Message: "bad"}}.Error()
	if want := "a.go:2:3: no\n    | go f() // \uFFFD[2J\n    hint: call it\na.go:1:1: bad"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestUnknownKind(t *testing.T) {
	if _, err := Compile(context.Background(), "test.go", []byte(hello), "tinygo"); err == nil || !strings.Contains(err.Error(), "builtin or go") {
		t.Errorf("got %v", err)
	}
}

var update = flag.Bool("update", false, "rewrite the list in docs/guest.md")

func TestDocsListTheLibrary(t *testing.T) {
	const page, mark = "../../docs/guest.md", "|---|-----|\n"
	text, err := os.ReadFile(page)
	head, got, found := strings.Cut(string(text), mark)
	if err != nil || !found {
		t.Fatalf("no table of packages: %v", err)
	}
	want := ""
	for line := range strings.Lines(strings.TrimPrefix(Subset(), language)) {
		importPath, names, _ := strings.Cut(strings.TrimSpace(line), ": ")
		want += "| `" + importPath + "` | " + names + " |\n"
	}
	if *update {
		got, err = want, os.WriteFile(page, []byte(head+mark+want), 0o644)
	}
	if err != nil || got != want {
		t.Errorf("the list is stale (%v): run go test ./guest/compiler -run Docs -update", err)
	}
}

func TestSubsetNamesOnlyWhatCompiles(t *testing.T) {
	source := "package main\n"
	for importPath := range libraryNames() {
		source += "import _ \"" + importPath + "\"\n"
	}
	expectOutput(t, source+"func main() {}", "", "")
	if text := Subset(); !strings.Contains(text, " Builder(Cap Grow") || strings.Contains(text, "Pull") {
		t.Errorf("got\n%s", text)
	}
}
