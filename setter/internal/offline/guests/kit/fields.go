package kit

import (
	"strconv"
	"strings"
)

// A Field is one labelled value of a result.
type Field struct {
	label, text string
	shape       int
}

// The shapes of a field's value.
const (
	isText = iota
	isNumber
	isCount
	isUnknown
)

// TextField holds words.
func TextField(label, text string) Field { return Field{label, text, isText} }

// NumberField holds a number that has no unit.
func NumberField(label string, n int) Field { return Field{label, strconv.Itoa(n), isNumber} }

// CountField holds the number of the things that its label names.
func CountField(label string, n int) Field { return Field{label, strconv.Itoa(n), isCount} }

// OnlyIf blanks a value that is not known yet.
func (f Field) OnlyIf(known bool) Field {
	if !known {
		return Field{f.label, "not known", isUnknown}
	}
	return f
}

// A Unit says what amounts are measured in.
type Unit struct {
	Plural string
	// Scale is the number of counts in one unit, a power of ten; 0 means 1.
	Scale int
}

// Money is the unit of every price and cost.
var Money = Unit{Plural: "{coins}"}

// Of writes an amount with its unit.
func (u Unit) Of(n int) string {
	if n == max(u.Scale, 1) {
		return "1 " + strings.TrimSuffix(u.Plural, "s")
	}
	return u.Decimal(n) + " " + u.Plural
}

// Decimal writes an amount exactly, with no trailing zeros.
func (u Unit) Decimal(n int) string {
	if n < 0 {
		return "-" + u.Decimal(-n)
	}
	scale := max(u.Scale, 1)
	text := strconv.Itoa(n / scale)
	if part := n % scale; part > 0 {
		for part%10 == 0 {
			part, scale = part/10, scale/10
		}
		text += "." + strconv.Itoa(scale + part)[1:]
	}
	return text
}

// As labels an amount for a result.
func (u Unit) As(label string, n int) Field {
	if styleUnits == "labelled" {
		return TextField(label, u.Of(n))
	}
	return Field{label, u.Decimal(n), isNumber}
}

// Several writes a number of things.
func Several(n int, plural string) string { return Unit{Plural: plural}.Of(n) }
