// Package strconv converts between strings and basic types.
package strconv

import (
	"errors"

	"github.com/orrery/orrery/guest/internal/std/internal/host"
)

const IntSize = 64

var (
	ErrRange  = errors.New("value out of range")
	ErrSyntax = errors.New("invalid syntax")
)

type NumError struct {
	Func string
	Num  string
	Err  error
}

func (e *NumError) Error() string {
	return "strconv." + e.Func + ": parsing " + Quote(e.Num) + ": " + e.Err.Error()
}

func (e *NumError) Unwrap() error { return e.Err }

func failure(function, s string, err error) error {
	if err == nil {
		return nil
	}
	return &NumError{function, s, err}
}

const alphabet = "0123456789abcdefghijklmnopqrstuvwxyz"

var scratch [65]byte

// tenth is 2³⁵/10, rounded up. It divides 32 bits exactly, where an engine would use a slow instruction.
const tenth = 1<<35/10 + 1

// digits spells a number at the end of scratch.
func digits(u uint64, negative bool, base int) []byte {
	if base < 2 || base > len(alphabet) {
		panic("strconv: illegal AppendInt/FormatInt base")
	}
	if negative {
		u = -u
	}
	at := len(scratch)
	for more := true; more; more = u != 0 {
		rest := u * tenth >> 35
		if base != 10 || u >= 1<<32 {
			rest = u / uint64(base)
		}
		at--
		scratch[at], u = alphabet[u-rest*uint64(base)], rest
	}
	if negative {
		at--
		scratch[at] = '-'
	}
	return scratch[at:]
}

func Itoa(i int) string                    { return host.Decimal(int64(i)) }
func FormatUint(i uint64, base int) string { return string(digits(i, false, base)) }

func FormatInt(i int64, base int) string {
	if base == 10 {
		return host.Decimal(i)
	}
	return string(digits(uint64(i), i < 0, base))
}

func AppendInt(dst []byte, i int64, base int) []byte {
	if base == 10 {
		return host.AppendFresh(dst, host.Decimal(i))
	}
	return append(dst, digits(uint64(i), i < 0, base)...)
}

func AppendUint(dst []byte, i uint64, base int) []byte { return append(dst, digits(i, false, base)...) }

// digitValue is 36 or more for what is no digit in any base.
func digitValue(c byte) uint64 {
	if c-'0' < 10 {
		return uint64(c - '0')
	}
	return uint64(c|0x20-'a') + 10
}

// magnitude reads an unsigned number in a base from 2 to 36, up to limit.
func magnitude(s string, base, limit uint64, underscores bool) (n uint64, err error) {
	if s == "" {
		return 0, ErrSyntax
	}
	for i := range len(s) {
		if s[i] == '_' && underscores {
			if i+1 == len(s) || s[i+1] == '_' {
				err = ErrSyntax
			}
			continue
		}
		digit := digitValue(s[i])
		if digit >= base {
			return 0, ErrSyntax
		}
		if digit > limit || n > (limit-digit)/base {
			return limit, ErrRange
		}
		n = n*base + digit
	}
	if err != nil {
		return 0, err
	}
	return n, nil
}

func unsigned(s string, base, bits int) (uint64, error) {
	switch {
	case s == "":
		return 0, ErrSyntax
	case base < 0 || base == 1 || base > len(alphabet):
		return 0, errors.New("invalid base " + Itoa(base))
	case bits < 0 || bits > 64:
		return 0, errors.New("invalid bit size " + Itoa(bits))
	}
	limit := ^uint64(0) >> (-bits & 63)
	if base != 0 {
		return magnitude(s, uint64(base), limit, false)
	}
	base = 10
	switch s[0] {
	case '0':
		base = 8
		if len(s) > 2 {
			switch s[1] | 0x20 {
			case 'b':
				base, s = 2, s[2:]
			case 'o':
				s = s[2:]
			case 'x':
				base, s = 16, s[2:]
			}
		}
	case '_':
		s += "_" // malformed, unless it overflows first
	}
	return magnitude(s, uint64(base), limit, true)
}

func cutSign(s string) (rest string, negative bool) {
	if s != "" && (s[0] == '+' || s[0] == '-') {
		return s[1:], s[0] == '-'
	}
	return s, false
}

// signed gives n its sign and clamps it to so many bits, where 0 means 64.
func signed(n uint64, negative bool, bits int, err error) (int64, error) {
	limit := uint64(1<<63-1) >> (-bits & 63)
	if negative {
		limit++
	}
	if n > limit {
		n, err = limit, ErrRange
	}
	if negative {
		n = -n
	}
	return int64(n), err
}

func ParseUint(s string, base int, bitSize int) (uint64, error) {
	n, err := unsigned(s, base, bitSize)
	return n, failure("ParseUint", s, err)
}

func ParseInt(s string, base int, bitSize int) (int64, error) {
	rest, negative := cutSign(s)
	n, err := unsigned(rest, base, bitSize)
	i, err := signed(n, negative, bitSize, err)
	return i, failure("ParseInt", s, err)
}

func Atoi(s string) (int, error) {
	rest, negative := cutSign(s)
	n, err := magnitude(rest, 10, 1<<64-1, false)
	i, err := signed(n, negative, 64, err)
	return int(i), failure("Atoi", s, err)
}

func ParseFloat(s string, bitSize int) (float64, error) {
	if bitSize != 32 {
		bitSize = 64
	}
	f, status := host.ParseFloat(s, bitSize)
	switch status {
	case host.BadSyntax:
		return 0, failure("ParseFloat", s, ErrSyntax)
	case host.OutOfRange:
		return f, failure("ParseFloat", s, ErrRange)
	}
	return f, nil
}

func floatText(f float64, verb byte, prec, bitSize int) []byte {
	if bitSize != 32 && bitSize != 64 {
		panic("strconv: illegal AppendFloat/FormatFloat bitSize")
	}
	return host.FormatFloat(f, verb, prec, bitSize)
}

func FormatFloat(f float64, fmt byte, prec, bitSize int) string {
	if fmt == 'f' && bitSize == 64 {
		return host.Fixed(f, prec)
	}
	return string(floatText(f, fmt, prec, bitSize))
}

func AppendFloat(dst []byte, f float64, fmt byte, prec, bitSize int) []byte {
	return append(dst, floatText(f, fmt, prec, bitSize)...)
}

func ParseBool(str string) (bool, error) {
	switch str {
	case "true", "True", "TRUE", "t", "T", "1":
		return true, nil
	case "false", "False", "FALSE", "f", "F", "0":
		return false, nil
	}
	return false, failure("ParseBool", str, ErrSyntax)
}

func FormatBool(b bool) string {
	if b {
		return "true"
	}
	return "false"
}

func AppendBool(dst []byte, b bool) []byte { return append(dst, FormatBool(b)...) }
