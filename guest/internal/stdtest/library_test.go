package stdtest

import (
	"fmt"
	"math"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/orrery/orrery/guest/compiler"
	ours "github.com/orrery/orrery/guest/internal/std/unicode"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/sandbox"
)

// effort returns the quick or the long number of something.
func effort(quick, long int) int {
	if testenv.Long() {
		return long
	}
	return quick
}

func TestLibraryEqualsGo(t *testing.T) {
	for seed := range effort(1, 10) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			source := program(t, seed, effort(150, 400), []string{"format", "json", "collections", "reading"},
				[]string{"bytes", "math/bits", "strconv", "strings", "unicode", "unicode/utf8"})
			want := underGo(t, source)
			t.Run("native", func(t *testing.T) { compare(t, withOurLibrary(t, source), want, nil) })
			t.Run("compiled", func(t *testing.T) { compare(t, inSandbox(t, source, compiler.Builtin), want, nil) })
		})
	}
}

// The reference is Go for wasip1, since Go's native results vary by processor.
func TestMathEqualsGo(t *testing.T) {
	source := program(t, 1, effort(300, 10000), []string{"fused"}, []string{"math"})
	want := inSandbox(t, source, compiler.Go)
	t.Run("native", func(t *testing.T) {
		if runtime.GOARCH != "amd64" {
			t.Skip("Go may fuse a multiplication and an addition here")
		}
		t.Setenv("GOAMD64", "v1")
		compare(t, withOurLibrary(t, source), want, nearEnough)
	})
	t.Run("compiled", func(t *testing.T) { compare(t, inSandbox(t, source, compiler.Builtin), want, nearEnough) })
}

// nearEnough allows the functions that do not follow Go's method to differ by four units in the last place.
func nearEnough(got, want string) bool {
	name, _, _ := strings.Cut(want, " ")
	if strings.HasPrefix(want, "math.Float32bits NaN") {
		return true // the sandbox gives every computed NaN the same bits
	}
	if strings.Contains("math.Erf math.Erfc math.Erfinv math.Erfcinv math.Gamma math.Lgamma ", name+" ") {
		return sameDigits(name, got, want)
	}
	if !strings.Contains("math.Acosh math.Asinh math.Atanh math.Cbrt math.Expm1 math.Log1p math.Sinh math.Tanh ", name+" ") {
		return false
	}
	result := func(line string) int64 {
		f, _ := strconv.ParseFloat(line[strings.LastIndexByte(line, ' ')+1:], 64)
		return int64(math.Float64bits(f))
	}
	distance := result(got) - result(want)
	return -4 <= distance && distance <= 4
}

// sameDigits allows the special functions a relative error. For Lgamma below 1 it is absolute.
func sameDigits(name, got, want string) bool {
	result := func(line string) (value float64, sign string) {
		_, results, _ := strings.Cut(line, " => ")
		text, sign, _ := strings.Cut(results, " ")
		return must(strconv.ParseFloat(text, 64)), sign
	}
	g, gotSign := result(got)
	w, wantSign := result(want)
	floor := 1e-300
	if name == "math.Lgamma" {
		floor = 1
	}
	return gotSign == wantSign && !math.IsInf(w, 0) && math.Abs(g-w) <= 1e-14*max(math.Abs(w), floor)
}

func TestDeadlockCannotBeRecovered(t *testing.T) {
	const source = `package main
import "sync"
func main() {
	defer func() { recover() }()
	var lock sync.Mutex
	lock.Lock()
	lock.Lock()
}`
	module := must(sandbox.Load(must(compiler.Compile(t.Context(), "main.go", []byte(source), compiler.Builtin)), sandbox.Interpreter, sandbox.Limits{}))
	if result := must(module.Run(t.Context(), nil, nil)); result.Trap != sandbox.TrapPanic || !strings.Contains(result.Detail, "deadlock") {
		t.Errorf("trap %q %s", result.Trap, result.Detail)
	}
}

func sameOnRunes[T comparable](t *testing.T, name string, got, want func(rune) T) {
	for r := rune(-1); r <= unicode.MaxRune+1; r++ {
		if got(r) != want(r) {
			t.Errorf("%s(%U) = %v, want %v", name, r, got(r), want(r))
			return
		}
		if r > 0x3000 {
			r += rune(effort(36, 0))
		}
	}
}

func TestUnicodeTables(t *testing.T) {
	if unicode.Version != ours.Version {
		t.Skipf("guests are pinned to Unicode %s, and this toolchain has %s", ours.Version, unicode.Version)
	}
	for name, f := range map[string][2]func(rune) bool{
		"IsLetter": {ours.IsLetter, unicode.IsLetter}, "IsUpper": {ours.IsUpper, unicode.IsUpper},
		"IsLower": {ours.IsLower, unicode.IsLower}, "IsTitle": {ours.IsTitle, unicode.IsTitle},
		"IsDigit": {ours.IsDigit, unicode.IsDigit}, "IsNumber": {ours.IsNumber, unicode.IsNumber},
		"IsPrint": {ours.IsPrint, unicode.IsPrint}, "IsGraphic": {ours.IsGraphic, unicode.IsGraphic},
		"IsSpace": {ours.IsSpace, unicode.IsSpace}, "IsControl": {ours.IsControl, unicode.IsControl},
		"IsMark": {ours.IsMark, unicode.IsMark}, "IsPunct": {ours.IsPunct, unicode.IsPunct},
		"IsSymbol": {ours.IsSymbol, unicode.IsSymbol},
	} {
		sameOnRunes(t, name, f[0], f[1])
	}
	sameOnRunes(t, "ToUpper", ours.ToUpper, unicode.ToUpper)
	sameOnRunes(t, "ToLower", ours.ToLower, unicode.ToLower)
	sameOnRunes(t, "ToTitle", ours.ToTitle, unicode.ToTitle)
	sameOnRunes(t, "SimpleFold", ours.SimpleFold, unicode.SimpleFold)
}
