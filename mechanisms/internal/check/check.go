// Package check holds the range checks that families share. Its errors name
// values by their JSON keys.
package check

import (
	"cmp"
	"fmt"
)

// Exact is the largest integer that every JSON tool keeps exactly.
const Exact = 1<<53 - 1

// First returns the first error that is not nil.
func First(errs ...error) error { return cmp.Or(errs...) }

// Value checks that v lies from lo to hi.
func Value[T int | int64](name string, v, lo, hi T) error {
	if v < lo || v > hi {
		return fmt.Errorf("%s must be from %d to %d, not %d", name, lo, hi, v)
	}
	return nil
}

// List checks that there are n values, each from lo to hi.
func List(name string, values []int64, n int, lo, hi int64) error {
	if len(values) != n {
		return fmt.Errorf("%s must have %d values, not %d", name, n, len(values))
	}
	for i, v := range values {
		if v < lo || v > hi {
			return Value(fmt.Sprintf("%s[%d]", name, i), v, lo, hi)
		}
	}
	return nil
}

// Matrix checks that there are n rows of m values, each from lo to hi.
func Matrix(name string, rows [][]int64, n, m int, lo, hi int64) error {
	if len(rows) != n {
		return fmt.Errorf("%s must have %d rows, not %d", name, n, len(rows))
	}
	for i, row := range rows {
		if err := List(fmt.Sprintf("%s[%d]", name, i), row, m, lo, hi); err != nil {
			return err
		}
	}
	return nil
}

// Ruled returns err if the rules use the named value. If they do not, it checks
// that the value is absent.
func Ruled(name string, used, present bool, err error) error {
	switch {
	case used:
		return err
	case present:
		return fmt.Errorf("the task has %s, which these rules do not use", name)
	}
	return nil
}

// Index checks a move's argument that picks one of n things.
func Index(thing string, i int64, n int) error {
	if i < 0 || i >= int64(n) {
		return fmt.Errorf("there is no %s %d; they run from 0 to %d", thing, i, n-1)
	}
	return nil
}
