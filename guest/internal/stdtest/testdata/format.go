package main

import (
	"errors"
	"fmt"
	"strings"
)

type (
	label   string
	level   int
	raw     []byte
	fragile struct{ n *int }
	coded   struct{ Code int }
	custom  float32
	source  [2]int8
	pair    struct {
		Level  level
		hidden level
		Any    any
		other  any
		Err    error
		Next   *coded
		Do     func()
	}
)

func (l level) String() string    { return fmt.Sprint("L", int(l)) }
func (f fragile) String() string  { panic(errors.New("broken")) }
func (c *coded) Error() string    { return fmt.Sprintf("code %d", c.Code) }
func (s source) GoString() string { return "source!" }

func (c custom) Format(f fmt.State, verb rune) {
	fmt.Fprintf(f, "<%s>", fmt.FormatString(f, verb))
}

// drawOperand holds no address, since those differ between builds.
func drawOperand(depth int) any {
	inner := func() any { return drawOperand(depth + 1) }
	switch n := drawUint64(); below(max(18-4*depth, 10)) {
	case 0, 1:
		return pick[any](int(n), int8(n), int16(n), int32(n), int64(n), uint(n), uint8(n), uint16(n), uint32(n), n, uintptr(n))
	case 2, 3:
		return pick[any](drawFloat64(), float32(drawFloat64()))
	case 4:
		return pick[any](drawString(), label(drawString()))
	case 5:
		return pick[any](drawBytes(), raw(drawBytes()), [2]byte{byte(n), 'a'})
	case 6:
		return pick[any](drawRune(), drawBool(), nil, (*int)(nil), 0)
	case 7:
		return pick[any](level(n%9), fragile{}, (*coded)(nil), custom(1), source{1, 2}, coded{3})
	case 8, 9:
		return drawInt()
	case 10:
		return several(3, inner)
	case 11:
		return pair{Level: 1, hidden: 2, Any: inner(), other: inner()}
	case 12:
		return map[string]any{drawString(): inner(), "k": inner()}
	case 13:
		return pick[any](map[int]bool{int(n) &^ 1: true, -1: false, 5: true}, map[float64]level{2: 1, -1.5: 2}, map[label]int(nil),
			map[coded]uint{{2}: 1, {-1}: 2}, map[[2]bool]int{{true}: 1, {}: 2, {false, true}: 3}, map[any]int{3: 1, nil: 2, 1: 3})
	case 14:
		return pick[any](drawStrings(), several(3, drawFloat64), several(3, drawRune), drawPieces(), struct{}{})
	}
	return drawString()
}

func drawDirective() string {
	directive := "%"
	for range below(4) {
		directive += pick("-", "+", "#", " ", "0")
	}
	directive += pick("", "", "", "1", "7", "12", "24", "*", "[2]*") + pick("", "", "", "", ".", ".0", ".2", ".9", ".*")
	return directive + pick("", "", "", "", "", "", "", "", "[1]", "[2]", "[9]", "[", "[x]") +
		string(pick([]rune("vvvvvvvddsssqqxxXffgGeEFboOcUtTw%!é")...))
}

func probeFormat() {
	format := drawDirective()
	args := []any{drawOperand(0)}
	if strings.Contains(format, "*") {
		args = []any{drawInt() - 9, drawInt(), args[0]}
	}
	if below(4) == 0 {
		format += pick(drawDirective(), "%", "%-", "%1.", " text ", "%99999999d")
		args = append(args, several(2, func() any { return drawOperand(1) })...)
	}
	for _, arg := range args {
		if n, ok := arg.(int); strings.Contains(format, "*") && (!ok || n > 99 || n < -99) && len(args) > 3 {
			return // a huge width would drown the rest
		}
	}
	try("fmt.Sprintf", func() []any { return all(fmt.Sprintf(format, args...)) }, format, args)
}

func probePrint() {
	args := several(4, func() any { return drawOperand(0) })
	try("fmt.Sprint", func() []any {
		var b strings.Builder
		n, err := fmt.Fprint(&b, args...)
		return all(fmt.Sprint(args...), fmt.Sprintln(args...), fmt.Appendf([]byte("x"), "%+v", args), b.String(), n, err)
	})
	pointer := pick[any](&pair{Level: 3}, &coded{4}, &[]int{1}, &map[int]int{1: 2}, &source{})
	format := pick("%v", "%+v", "%#v", "%d", "%6v", "%T")
	try("fmt.Sprintf", func() []any { return all(fmt.Sprintf(format, pointer)) }, format)
}

type (
	uncomparable []int
	lookalike    struct{}
)

var sentinel = errors.New("sentinel")

func (uncomparable) Error() string     { return "list" }
func (lookalike) Error() string        { return "lookalike" }
func (lookalike) Is(target error) bool { return target == sentinel }

func (lookalike) As(target any) bool {
	c, ok := target.(**coded)
	if ok {
		*c = &coded{99}
	}
	return ok
}

func drawError(depth int) error {
	if depth < 3 && below(3) > 0 {
		a, b := drawError(depth+1), drawError(depth+1)
		return pick(errors.Join(a, b), fmt.Errorf("%w", a), fmt.Errorf("%v+%w", a, b), fmt.Errorf("%[2]w,%[1]w,%[2]w", a, b))
	}
	return pick[error](nil, sentinel, errors.New("other"), &coded{below(9)}, uncomparable{1}, lookalike{})
}

func probeErrors() {
	err := drawError(0)
	try("errors", func() []any {
		var c *coded
		var wrapper interface{ Unwrap() []error }
		asCoded, asWrapper := errors.As(err, &c), errors.As(err, &wrapper)
		list, isList := errors.AsType[uncomparable](err)
		return all(errors.Is(err, sentinel), errors.Is(err, uncomparable{1}), errors.Is(err, nil), errors.Unwrap(err),
			asCoded, c, asWrapper, wrapper, list, isList)
	}, err)
}

func init() {
	for range 30 {
		probes = append(probes, probeFormat)
	}
	probes = append(probes, probePrint, probeErrors, probeErrors)
}
