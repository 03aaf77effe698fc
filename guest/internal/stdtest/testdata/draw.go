package main

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
)

var state uint64 = seed

// next is SplitMix64.
func next() uint64 {
	state += 0x9e3779b97f4a7c15
	z := (state ^ state>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

func below(n int) int            { return int(next() % uint64(n)) }
func pick[T any](options ...T) T { return options[below(len(options))] }

func several[T any](limit int, draw func() T) (list []T) {
	if below(2) == 0 {
		list = []T{}
	}
	for range below(limit + 1) {
		list = append(list, draw())
	}
	return list
}

// The strings of one call come from one theme, so that they often match each other.
var themes = [][]string{
	{"a", "b", "ab", ","},
	{"a", "B", " ", "\t", "\n", "\r", "\u00a0", "\u2003", "é", "É", "_", "-", "z9"},
	{"k", "K", "\u212a", "s", "ſ", "ǅ", "ǆ", "İ", "Σ", "ς", "ß"},
	{"a", "世", "🙂", "\xff", "\xe4\xb8", "\x96", "\xf0\x9f", "\xed\xa0", "\ufffd", "\ufeff", "\x00", "\x7f", "\u2028", "<", "&"},
	{"0", "1", "7", "9", "-", "+", "_", "0x", "0b", "0o", "f", "Z", "127", "128", "9223372036854775807", "9223372036854775808", "18446744073709551615"},
	{"0", "1", "25", ".", "e", "-", "e400", "Inf", "nan", "true", "F"},
	{`"`, `'`, "`", `\`, `\n`, `\x41`, `\xff`, `\u00e9`, `\ud800`, `\U0001F600`, `\101`, `\400`, `\"`, `\'`, "a", "é", "\n", "\r"},
}

var theme = themes[0]

func drawString() (s string) {
	for range below(pick(2, 3, 4, 9)) {
		s += pick(theme...)
	}
	if theme[0] == `"` && below(3) > 0 {
		mark := pick(theme[:3]...)
		return mark + s + mark
	}
	return s
}

func drawRune() rune {
	if runes := []rune(pick(theme...)); below(2) == 0 {
		return runes[0]
	}
	return pick(rune(below(0x300)), rune(below(0x20000)), -1, 0xd800, 0xdfff, 0x10ffff, 0x110000)
}

func drawUint64() uint64 {
	return pick(next(), next()>>below(64), -(next() >> below(64)), 1<<below(64)-uint64(below(2)), uint64(below(200)))
}

func drawFloat64() float64 {
	unit := float64(int64(next())) / (1 << 63)
	return pick(unit, 3*unit, 20*unit, 800*unit, 1e-7*unit, 1e11*unit, float64(below(41)-20)/2, float64(below(100000))/100,
		math.Float64frombits(next()), math.Float64frombits(next()>>(11+below(50))),
		pick(0, math.Copysign(0, -1), 1, -1, math.Inf(1), math.Inf(-1), math.NaN(), math.MaxFloat64, 1e21, 1e-6, 1e-7, 1e6, 1<<53))
}

func drawInt() int { return pick(below(8)-2, below(70), pick(0, 2, 8, 10, 16, 32, 36, 64)) }
func drawExponent() int {
	return pick(below(2400)-1200, below(700)-350, drawInt(), int(drawUint64())>>1)
}
func drawBase() int         { return pick(0, 0, 10, 10, 16, below(38)) }
func drawBitSize() int      { return pick(32, 64, 32, 64, 0, 8) }
func drawBit() uint64       { return next() & 1 }
func drawBool() bool        { return below(2) == 0 }
func drawByte() byte        { return pick(pick(theme...)[0], pick([]byte("efgGbx\"'")...)) }
func drawStrings() []string { return several(4, drawString) }
func drawPieces() [][]byte  { return several(4, drawBytes) }

func drawBytes() []byte {
	if below(12) == 0 {
		return nil
	}
	return slices.Clip([]byte(drawString()))
}

func drawTest() func(rune) bool {
	modulus := rune(2 + below(3))
	return func(r rune) bool { return r%modulus == 1 }
}

func drawMapping() func(rune) rune {
	test, to := drawTest(), drawRune()
	return func(r rune) rune {
		if test(r) {
			return to
		}
		return r
	}
}

func all(values ...any) []any { return values }

var out strings.Builder

// try prints one line: a call, its arguments, and its results or that it panicked.
func try(name string, call func() []any, args ...any) {
	show(name, args)
	defer func() {
		if recover() != nil {
			out.WriteString(" => panic")
		}
		out.WriteByte('\n')
	}()
	show(" =>", call())
}

func show(lead string, values []any) {
	out.WriteString(lead)
	for _, value := range values {
		switch v := value.(type) {
		case error:
			fmt.Fprintf(&out, " %T:%q", v, v)
		case iter.Seq[string]:
			fmt.Fprintf(&out, " %q", slices.Collect(v))
		case iter.Seq[[]byte]:
			fmt.Fprintf(&out, " %q", slices.Collect(v))
		case func(rune) bool, func(rune) rune:
		default:
			fmt.Fprintf(&out, " %#v", v)
		}
	}
}

var probes []func()

func main() {
	for range rounds {
		for _, probe := range probes {
			theme = pick(themes...)
			probe()
		}
		fmt.Print(out.String())
		out.Reset()
	}
}
