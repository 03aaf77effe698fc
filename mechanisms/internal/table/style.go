package table

import (
	"regexp"
	"strings"
	"unicode"
)

// A style is the decimal marks that a table may be using: ".", "," or both.
type style string

var (
	numeral = regexp.MustCompile(`^[-+]?[.,]?\d[\d.,' ]*$`)
	// spellings matches a number with each decimal mark, in groups of three or in none.
	spellings = map[rune]*regexp.Regexp{
		'.': regexp.MustCompile(`^[-+]?(\d*|[1-9]\d{0,2}([,' ]\d{3})+)(\.\d*)?([eE][-+]?\d+)?$`),
		',': regexp.MustCompile(`^[-+]?(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d*)?([eE][-+]?\d+)?$`),
	}
	typography = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'", "−", "-")
)

// bare strips a cell of currency signs, and makes its spaces and marks plain.
func bare(text string) string {
	return strings.TrimFunc(typography.Replace(text), func(r rune) bool { return r == ' ' || unicode.Is(unicode.Sc, r) })
}

// styleOf finds the decimal mark from the first cell that can be read only one
// way. Without one, 1.234 and 1,234 are ambiguous, except that a table of commas
// with none inside its numbers has decimal points.
func styleOf(cells []Cell, separator rune) style {
	commas := false
	for _, c := range cells {
		text := bare(c.Text)
		switch point, comma := spellings['.'].MatchString(text), spellings[','].MatchString(text); {
		case point && !comma:
			return "."
		case comma && !point:
			return ","
		}
		commas = commas || strings.Contains(text, ",")
	}
	if separator == ',' && !commas {
		return "."
	}
	return ".,"
}

func (s style) number(c Cell, what string) (Number, error) {
	text, mark := bare(c.Text), rune(s[0])
	switch {
	case !spellings['.'].MatchString(text) && !spellings[','].MatchString(text):
		return Number{}, c.Errorf("%s %s is not a number", what, c)
	case !spellings[mark].MatchString(text):
		return Number{}, c.Errorf("%s %s does not have the decimal mark %q of the table's other numbers", what, c, mark)
	case len(s) > 1 && strings.ContainsAny(text, ".,"):
		return Number{}, c.Errorf("%s %s could have decimals or thousands; write it with no thousands mark, or with a fourth decimal place", what, c)
	}
	return c.parse(what, strings.Map(func(r rune) rune {
		switch r {
		case mark:
			return '.'
		case '.', ',', '\'', ' ':
			return -1
		}
		return r
	}, text))
}
