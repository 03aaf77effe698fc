package jsontext

// A Simple is a value that has just one spelling, so that its text can be used as it lies: true, false,
// a string of ASCII with no escapes, or a whole number of up to 18 digits. Most arguments and moves hold no other.
type Simple []byte

// Text returns what is between a string's quotes.
func (s Simple) Text() (_ []byte, isString bool) {
	if s[0] != '"' {
		return nil, false
	}
	return s[1 : len(s)-1], true
}

// Int returns a number's value.
func (s Simple) Int() (n int64, isNumber bool) {
	if !isDigit(s[len(s)-1]) {
		return 0, false
	}
	for _, c := range s {
		if c != '-' {
			n = n*10 + int64(c-'0')
		}
	}
	if s[0] == '-' {
		n = -n
	}
	return n, true
}

// AppendSimple appends the elements of an array, or the keys and values of an object in turn, as the
// opener says. It reports false unless data is valid JSON of that kind in which all of them are simple.
func AppendSimple(room []Simple, data []byte, opener byte) (_ []Simple, ok bool) {
	closer, i := opener+2, skipSpace(data, 0) // as ASCII has it for both
	if peek(data, i) != opener {
		return nil, false
	}
	if i = skipSpace(data, i+1); peek(data, i) == closer {
		return room, skipSpace(data, i+1) == len(data)
	}
	for key := opener == '{'; ; key = !key && opener == '{' {
		end := skipSimple(data, i)
		if end == invalid || key && data[i] != '"' {
			return nil, false
		}
		room, i = append(room, data[i:end]), skipSpace(data, end)
		switch next := peek(data, i); {
		case key && next == ':', !key && next == ',':
			i = skipSpace(data, i+1)
		default:
			return room, !key && next == closer && skipSpace(data, i+1) == len(data)
		}
	}
}

// skipSimple leaves a fraction or an exponent for its caller to stumble on.
func skipSimple(data []byte, i int) int {
	switch peek(data, i) {
	case '"':
		if end := skipPlain(data, i+1); peek(data, end) == '"' {
			return end + 1
		}
		return invalid
	case 't', 'f':
		return skipValue(data, i)
	case '0':
		return i + 1
	case '-':
		i++
	}
	if end := skipDigits(data, i); peek(data, i) != '0' && end-i <= 18 {
		return end
	}
	return invalid
}
