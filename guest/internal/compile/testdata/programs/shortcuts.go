// Each fast path of fmt, strconv, strings and + beside its plain one. The lines show a digest of what both gave.
package main

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

var digest, count uint64

func same(fast, plain string) {
	if fast != plain {
		fmt.Printf("%q is not %q\n", fast, plain)
	}
	for i := range len(fast) {
		digest = digest*1099511628211 + uint64(fast[i])
	}
	count++
}

func report(name string) { fmt.Println(name, count, digest) }

var random = uint64(1)

func draw() uint64 {
	random = random*6364136223846793005 + 1442695040888963407
	return random ^ random>>29
}

// plain hides the format from the compiler.
func plain(format string, operands ...any) string { return fmt.Sprintf(format, operands...) }

type (
	code  string
	level int8
	loud  string
)

func (l loud) String() string { return strings.ToUpper(string(l)) }

func integer(i int) {
	same(fmt.Sprintf("%d|%v", i, i), plain("%1d|%1v", i, i))
	same(strconv.Itoa(i), plain("%1d", i))
	same(string(strconv.AppendInt([]byte("#"), int64(i), 10)), plain("#%1d", i))
	same(fmt.Sprintf("%d %d %d %d", level(i), uint8(i), uint32(i), uint64(i)), plain("%1d %1d %1d %1d", level(i), uint8(i), uint32(i), uint64(i)))
}

func float(f float64) {
	same(fmt.Sprintf("%f %.0f %.1f %.2f %.4f %.5f", f, f, f, f, f, f), plain("%f %.0f %.1f %.2f %.4f %.5f", f, f, f, f, f, f))
	for precision := -2; precision < 6; precision++ {
		same(strconv.FormatFloat(f, 'f', precision, 64), string(strconv.AppendFloat(nil, f, 'f', precision, 64)))
	}
}

func foldsSlowly(a, b string) bool {
	x, y := []rune(a), []rune(b)
	for i := range min(len(x), len(y)) {
		if !strings.EqualFold("é"+string(x[i]), "É"+string(y[i])) {
			return false
		}
	}
	return len(x) == len(y)
}

func repeated[T ~string](s T, n int) T {
	if n == 0 {
		return ""
	}
	return "(" + s + repeated(s, n-1) + ")"
}

var failure = fmt.Errorf("at %d%%", count)

func main() {
	for i := -12; i < 1100; i++ {
		integer(i)
	}
	for power := 1; power > 0 && power <= 1e18; power *= 10 {
		integer(power - 1)
		integer(power)
		integer(-power)
		float(float64(power - 1))
		float(float64(power) - 0.0001)
	}
	integer(math.MinInt64)
	integer(math.MaxInt64)
	for range 500 {
		integer(int(draw()) >> (draw() % 64))
	}
	report("integers")

	for _, f := range []float64{0, math.Copysign(0, -1), 0.5, -0.5, 1.5, 2.5, 0.125, 0.00005, 1e-9, 1.005, 1e300, math.NaN(), math.Inf(1), math.Inf(-1)} {
		float(f)
	}
	for range 600 {
		f := float64(int(draw())>>(draw()%64)) / math.Pow10(int(draw()%7))
		float(f)
		float(math.Nextafter(f, 0))
	}
	report("floats")

	const letters = "abcdefghijklmnopqrstuvwxyz0123456789ABCDE"
	for n := range len(letters) {
		s := letters[:n]
		same(fmt.Sprintf("%s%v, or 12345678%s%%1234567%s", s, code(s), s, s), plain("%s%v, or 12345678%s%%1234567%s", s, code(s), s, s))
		same(fmt.Sprintf("%s %d %s", loud(s), s, n), plain("%s %d %s", loud(s), s, n))
		same(fmt.Sprintf("%s %s", s)+fmt.Sprintf("%s", s, n)+fmt.Sprintf("%"), plain("%s %s", s)+plain("%s", s, n)+plain("%"))
		operands := []any{s, n, n, code(s), n}
		same(fmt.Sprint(s, n, n, code(s), n)+fmt.Sprintln(s, n, n, code(s), n)+fmt.Sprintln()+fmt.Sprint(), fmt.Sprint(operands...)+fmt.Sprintln(operands...)+"\n")
		same(fmt.Errorf("no %s", s).Error(), plain("no %s", s))
		var b strings.Builder
		written, err := fmt.Fprintf(&b, "%s=%d", s, n)
		same(b.String(), plain("%s=%d", s, n)[:written])
		same(fmt.Sprint(err, errors.Unwrap(fmt.Errorf("%w", failure))), "<nil> at 0%")
	}
	report("formats")

	text, parts := "", []string{}
	for n := range 300 {
		before, part := text, letters[:n%len(letters)]
		text = text + part + strconv.Itoa(n) + "\n"
		parts = append(parts, part, strconv.Itoa(n), "\n")
		same(before+"x"+part, strings.Join([]string{before, "x", part}, ""))
		same("<"+part+"", strings.Join([]string{"<", part}, ""))
	}
	same(text, strings.Join(parts, ""))
	same(string(repeated(code("ab"), 2)), "(ab(ab))")
	report("sums")

	words := []string{"", "k", "K", "\u212a", "@", "`", "job-101", "JOB-101", "JOB-102", "job-1010", "straße 12", "STRAßE 12", "straẞe 12", "\xff", "\xfe", letters, strings.ToUpper(letters), letters[:17] + "!"}
	for _, a := range words {
		for _, b := range words {
			same(fmt.Sprint(strings.EqualFold(a, b)), fmt.Sprint(foldsSlowly(a, b)))
		}
		for _, space := range []string{"", " ", "\t", "\u00a0", "\u2003"} {
			same(strings.TrimSpace(space+a), a)
			same(strings.TrimSpace(a+space), a)
		}
	}
	report("strings")
}
