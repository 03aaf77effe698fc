//go:build !version1

package json

import (
	"reflect"
	"strings"
)

// A tool's arguments are mostly a flat object: exact names, plain strings and whole
// numbers, with no white space. Such a text is checked and stored in one pass.

// maxFlat is the most fields that a flat struct has, which bounds the recursion.
const maxFlat = 16

// storeFlat reports whether it has stored text. If not, it has changed nothing.
func storeFlat(text string, target reflect.Value) bool {
	if text == "" || text[0] != '{' || target.Kind() != reflect.Pointer || target.IsNil() {
		return false
	}
	p := planOf(target.Type().Elem())
	return p.addrTraits == 0 && len(p.fields) <= maxFlat && storeMembers(text[1:], target.Elem(), p, 0)
}

// storeMembers stores on its way back, once the end is known to be sound. Each bit of seen is a field.
func storeMembers(text string, v reflect.Value, p *plan, seen uint32) bool {
	for i := range p.fields {
		f := &p.fields[i]
		n := len(f.name)
		if n+4 >= len(text) || text[n+1] != '"' || text[1:n+1] != f.name {
			continue
		}
		if text[0] != '"' || text[n+2] != ':' || seen>>(i&31)&1 != 0 || f.options&direct == 0 {
			return false
		}
		text = text[n+3:]
		end, number := flatValue(text, f.plan.kind)
		if end == 0 || end >= len(text) {
			return false
		}
		if last := text[end] == '}' && end+1 == len(text); !last && (text[end] != ',' || !storeMembers(text[end+1:], v, p, seen|1<<(i&31))) {
			return false
		}
		if item := v.Field(int(f.index)); f.plan.kind == reflect.String {
			item.SetString(strings.Clone(text[1 : end-1]))
		} else {
			item.SetInt(number)
		}
		return true
	}
	return false
}

// flatValue returns where a plain value of that kind ends, or 0, and its value if it is a number.
func flatValue(text string, kind reflect.Kind) (end int, number int64) {
	const maxDigits = 18 // they cannot overflow
	switch {
	case kind == reflect.String:
		if end = plainEnd(text, 1); text[0] == '"' && end < len(text) && text[end] == '"' {
			return end + 1, 0
		}
	case text[0] == '0':
		return 1, 0
	default:
		for ; end < min(len(text), maxDigits) && text[end]-'0' < 10; end++ {
			number = number*10 + int64(text[end]-'0')
		}
		return end, number
	}
	return 0, 0
}
