package table

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// maxPlaces is the most decimal places that a number may have.
const maxPlaces = 9

// A Number is a decimal that is not negative, held exactly, and where it was read.
type Number struct {
	cell   Cell
	what   string
	digits int64
	places int
}

var decimal = regexp.MustCompile(`^\+?(\d*)(?:\.(\d*))?(?:[eE]([-+]?\d{1,3}))?$`)

// Number reads the cell as a number with a decimal point and no grouping. Errors
// call it what.
func (c Cell) Number(what string) (Number, error) { return c.parse(what, c.Text) }

func (c Cell) parse(what, plain string) (Number, error) {
	n := Number{cell: c, what: what}
	m := decimal.FindStringSubmatch(plain)
	switch {
	case plain == "":
		return n, c.Errorf("%s is empty", what)
	case strings.HasPrefix(plain, "-") && decimal.MatchString(plain[1:]):
		return n, n.errorf("is negative")
	case m == nil && strings.Contains(plain, ","):
		return n, n.errorf("holds a comma; this format has decimal points, and spaces between numbers")
	case m == nil || m[1]+m[2] == "":
		return n, n.errorf("is not a number")
	}
	digits := strings.TrimRight(m[1]+m[2], "0")
	if digits == "" {
		return n, nil
	}
	exponent, _ := strconv.Atoi(m[3]) // 0 if there is none
	places := len(digits) - len(m[1]) - exponent
	if places > maxPlaces {
		return n, n.errorf("has more than %d decimal places; round it", maxPlaces)
	}
	var err error
	if n.digits, err = strconv.ParseInt(digits+strings.Repeat("0", max(-places, 0)), 10, 64); err != nil {
		return n, n.errorf("is too large")
	}
	n.places = max(places, 0)
	return n, nil
}

func (n Number) errorf(format string, args ...any) error {
	return n.cell.Errorf("%s %s %s", n.what, n.cell, fmt.Sprintf(format, args...))
}

// Count reads the cell as a whole number from lo to hi.
func (c Cell) Count(what string, lo, hi int) (int, error) {
	n, err := c.Number(what)
	if err == nil && (n.places > 0 || n.digits < int64(lo) || n.digits > int64(hi)) {
		return 0, n.errorf("must be a whole number from %d to %d", lo, hi)
	}
	return int(n.digits), err
}

// Whole returns numbers as integers, and refuses a fraction or one above limit.
func Whole(numbers []Number, limit int64) ([]int64, error) {
	for _, n := range numbers {
		if n.places > 0 {
			return nil, n.errorf("must be a whole number")
		}
	}
	values, _, err := Fixed(numbers, limit)
	return values, err
}

// Fixed returns numbers as counts of 1/scale, where scale is the least power of
// ten that makes them all whole. It refuses a count above limit.
func Fixed(numbers []Number, limit int64) (counts []int64, scale int64, err error) {
	places := 0
	for _, n := range numbers {
		places = max(places, n.places)
	}
	scale = power(places)
	for _, n := range numbers {
		factor := power(places - n.places)
		switch {
		case n.digits <= limit/factor:
			counts = append(counts, n.digits*factor)
		case places == 0:
			return nil, 0, n.errorf("is above the limit of %d", limit)
		default:
			return nil, 0, n.errorf("is above %d, the limit in a file with %d decimal places", limit/scale, places)
		}
	}
	return counts, scale, nil
}

func power(places int) int64 {
	p := int64(1)
	for range places {
		p *= 10
	}
	return p
}
