// Package unicode classifies runes and maps their case. ASCII needs no table.
package unicode

//go:generate go run ../../stdtest/gentables

const (
	MaxRune         = '\U0010FFFF'
	ReplacementChar = '\uFFFD'
	MaxASCII        = '\u007F'
	MaxLatin1       = '\u00FF'
)

// A table is a string of blocks. A block is its first rune (three bytes, high
// first), the length of its body (one byte), and a body of unsigned varints.
// block returns the last block that starts at or before r.
func block(table string, r rune) (start rune, body string) {
	for table != "" {
		first := rune(table[0])<<16 | rune(table[1])<<8 | rune(table[2])
		if first > r {
			break
		}
		end := 4 + int(table[3])
		start, body, table = first, table[4:end], table[end:]
	}
	return start, body
}

func varint(body string) (value rune, rest string) {
	for i := 0; ; i++ {
		value = value<<7 | rune(body[i]&0x7f)
		if body[i] < 0x80 {
			return value, body[i+1:]
		}
	}
}

// member looks r up in a set. A body holds the lengths of runs that are in turn
// inside and outside the set.
func member(set string, r rune) bool {
	at, body := block(set, r)
	for inside := true; body != ""; inside = !inside {
		var run rune
		run, body = varint(body)
		if at += run; r < at {
			return inside
		}
	}
	return false
}

// mapped looks r up in a mapping. A body holds triples: the distance from the
// start of the previous run; the run's span, doubled, plus one if it takes only
// every other rune; and the shift, doubled, plus one if it is negative.
func mapped(mapping string, r rune) (to rune, found bool) {
	at, body := block(mapping, r)
	for body != "" {
		var distance, span, shift rune
		distance, body = varint(body)
		span, body = varint(body)
		shift, body = varint(body)
		at += distance
		if offset := r - at; offset >= 0 && offset <= span>>1 && offset&span&1 == 0 {
			return r + shift>>1*(1-shift&1*2), true
		}
	}
	return r, false
}

func within(r, low, high rune) bool { return low <= r && r <= high }

func IsLetter(r rune) bool { return within(r|0x20, 'a', 'z') || r > MaxASCII && member(letters, r) }
func IsUpper(r rune) bool  { return within(r, 'A', 'Z') || r > MaxASCII && member(uppers, r) }
func IsLower(r rune) bool  { return within(r, 'a', 'z') || r > MaxASCII && member(lowers, r) }
func IsDigit(r rune) bool  { return within(r, '0', '9') || r > MaxASCII && member(digits, r) }
func IsPrint(r rune) bool  { return within(r, ' ', '~') || r > MaxASCII && member(printable, r) }
func IsSpace(r rune) bool {
	return r == ' ' || within(r, '\t', '\r') || r > MaxASCII && member(spaces, r)
}
func IsControl(r rune) bool { return within(r, 0, 0x1f) || within(r, 0x7f, 0x9f) }
func IsGraphic(r rune) bool { return IsPrint(r) || member(blanks, r) }
func IsTitle(r rune) bool   { return member(titles, r) }
func IsNumber(r rune) bool  { return member(numbers, r) }
func IsMark(r rune) bool    { return member(marks, r) }
func IsPunct(r rune) bool   { return member(punctuation, r) }
func IsSymbol(r rune) bool  { return member(symbols, r) }

func ToUpper(r rune) rune {
	if r > MaxASCII {
		r, _ = mapped(toUpper, r)
	} else if within(r, 'a', 'z') {
		r -= 'a' - 'A'
	}
	return r
}

func ToLower(r rune) rune {
	if r > MaxASCII {
		r, _ = mapped(toLower, r)
	} else if within(r, 'A', 'Z') {
		r += 'a' - 'A'
	}
	return r
}

func ToTitle(r rune) rune {
	if title, found := mapped(titleExceptions, r); found {
		return title
	}
	return ToUpper(r)
}

func SimpleFold(r rune) rune {
	if next, found := mapped(foldExceptions, r); found {
		return next
	}
	if lower := ToLower(r); lower != r {
		return lower
	}
	return ToUpper(r)
}

// A RangeTable is a set of runes. Unlike Go's, it has no exported fields.
type RangeTable struct{ set string }

func Is(rangeTab *RangeTable, r rune) bool { return member(rangeTab.set, r) }

func In(r rune, ranges ...*RangeTable) bool {
	for _, table := range ranges {
		if Is(table, r) {
			return true
		}
	}
	return false
}
