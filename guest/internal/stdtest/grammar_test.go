package stdtest

import (
	"slices"
	"strings"
)

// The grammar of random programs. In a template, ‹T› is an expression of type T,
// «T» a place of that type that can be assigned to, and ‹#T› a constant. T stands
// for the type being made; I, N and P for some integer, number and printable type.
// Expressions have no effects and cannot panic, so Go defines every result.

var (
	integers  = strings.Fields("int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 Tally")
	floats    = strings.Fields("float32 float64")
	numbers   = slices.Concat(integers, floats)
	equatable = slices.Concat(numbers, strings.Fields("bool string Inner Outer [3]int16 [2]Outer any Shape"))
	printable = slices.Concat(equatable, strings.Fields("[]int32 []Inner map[uint8]int64 map[Inner]string"))
	allTypes  = slices.Concat(printable, []string{"*Outer", "*int64", "func(int) int"})
)

// leaves make a value without a variable, from simpler types only.
var leaves = map[string]string{
	"bool":             "id(true) ; id(false)",
	"string":           `id("") ; id("a") ; id("é世z") ; id("\xffab")`,
	"Inner":            "(Inner{‹uint8›, ‹int64›}) ; (Inner{w: ‹int64›})",
	"Outer":            "(Outer{‹int8›, ‹Inner›, ‹float32›, ‹string›, ‹[3]int16›, ‹uint32›}) ; (Outer{s: ‹string›})",
	"[3]int16":         "([3]int16{‹int16›, ‹int16›, ‹int16›}) ; ([...]int16{2: ‹int16›})",
	"[2]Outer":         "([2]Outer{‹Outer›, {a: ‹int8›}})",
	"any":              "any(‹N›) ; any(‹Inner›) ; any(‹string›) ; any(nil) ; any(‹[3]int16›) ; any(‹Shape›)",
	"Shape":            "Shape(‹Inner›) ; Shape(‹Tally›) ; Shape(‹Outer›)",
	"[]int32":          "([]int32{‹int32›, ‹int32›, ‹int32›})",
	"[]Inner":          "([]Inner{‹Inner›, {u: ‹uint8›}})",
	"map[uint8]int64":  "(map[uint8]int64{‹uint8› % 4: ‹int64›})",
	"map[Inner]string": "(map[Inner]string{‹Inner›: ‹string›})",
	"*Outer":           "new(‹Outer›) ; (&Outer{b: ‹uint32›})",
	"*int64":           "new(‹int64›)",
	"func(int) int":    "‹Shape›.Area ; ‹Inner›.Area ; id[int]",
}

var expressions = func() map[string]string {
	all := map[string]string{
		"bool":          "(‹E› == ‹E›) ; (‹E› != ‹E›) ; (‹N› < ‹N›) ; (‹N› >= ‹N›) ; (‹I› > ‹#I›) ; (‹string› <= ‹string›) ; !‹T› ; (‹T› && ‹T›) ; (‹T› || ‹T›) ; (‹*Outer› == ‹*Outer›)",
		"string":        "clip(‹T› + ‹T›) ; string(rune(‹I›)) ; string([]rune(‹T›)) ; string([]byte(‹T›)) ; ‹map[Inner]string›[‹Inner›] ; min(‹T›, ‹T›)",
		"int":           "len(‹string›) ; len(‹[]Inner›) ; len(‹map[uint8]int64›) ; ‹Shape›.Area(‹T›) ; ‹*Outer›.Area(‹T›) ; Inner.Area(‹Inner›, ‹T›) ; ‹func(int) int›(‹T›)",
		"int16":         "‹[3]int16›[‹uint8› % 3]",
		"int32":         "sum(‹[]int32›...)",
		"int64":         "whole(‹float64›) ; ‹map[uint8]int64›[‹uint8› % 4] ; ‹Outer›.w",
		"Inner":         "‹Outer›.Inner ; as[T](‹any›)",
		"Outer":         "‹[2]Outer›[‹uint8› & 1]",
		"[]int32":       "add(‹T›, ‹int32›) ; tail(‹T›, ‹uint8›)",
		"[]Inner":       "add(‹T›, ‹Inner›) ; tail(‹T›, ‹uint8›)",
		"*Outer":        "(&«Outer»)",
		"*int64":        "(&«int64»)",
		"func(int) int": "(func(x int) int { return x ^ «int» })",
	}
	for _, typ := range integers {
		all[typ] += " ; (‹T› + ‹T›) ; (‹T› - ‹T›) ; (‹T› * ‹T›) ; (‹T› / (‹T› | 1)) ; (‹T› % (‹T› | 1)) ; (‹T› / (‹#T› | 2)) ; (‹T› % (‹#T› | 4))" +
			" ; (‹T› & ‹T›) ; (‹T› | ‹T›) ; (‹T› ^ ‹#T›) ; (‹T› &^ ‹T›) ; (‹T› << (‹uint8› % 70)) ; (‹T› >> (‹uint64› % 70)) ; (‹T› >> ‹uint›)" +
			" ; (‹T› << 3) ; (‹T› >> 7) ; (-‹T›) ; (^‹T›) ; T(‹I›) ; T(‹I›) ; max(‹T›, ‹T›) ; sum(‹T›, ‹T›) ; as[T](‹any›)"
	}
	for _, typ := range floats {
		// A conversion keeps Go from fusing a product into a sum.
		all[typ] += " ; (‹T› + ‹T›) ; (‹T› - ‹#T›) ; T(‹T› * ‹T›) ; T(‹T› / ‹T›) ; (-‹T›) ; T(‹N›) ; min(‹T›, ‹T›)"
	}
	for typ := range leaves {
		all[typ] += " ; choose(‹bool›, ‹T›, ‹T›) ; " + leaves[typ]
	}
	return all
}()

var places = map[string]string{
	"int8":     "«Outer».a ; ‹*Outer›.a",
	"uint8":    "«Inner».u ; «Outer».u",
	"int16":    "«[3]int16»[‹uint8› % 3] ; «[3]int16»[1]",
	"int32":    "(*at(‹[]int32›, ‹uint8›)) ; «[]int32»[0]",
	"uint32":   "«Outer».b",
	"int64":    "«Inner».w ; (*‹*int64›) ; ‹*Outer›.w",
	"float32":  "«Outer».f",
	"string":   "«Outer».s",
	"Inner":    "«Outer».Inner ; (*at(‹[]Inner›, ‹uint8›)) ; «[]Inner»[0]",
	"Outer":    "(*‹*Outer›) ; «[2]Outer»[‹uint8› & 1]",
	"[3]int16": "«Outer».arr",
}

// In a statement, ‹block› is a list of statements, ‹body› that of a function,
// ‹new T› declares a variable, ‹name› is a fresh name, and ‹line› a fresh number.
const (
	simpleStatements = "«A» = ‹A› ; «A» = ‹A› ; «A», «A» = ‹A›, ‹A› ; «A», «P» = ‹A›, ‹P› ; «I» += ‹I› ; «I» *= ‹I› ; «I» ^= ‹I› ; «I» >>= ‹uint8› % 9 ; «N»++ ; «N»--" +
		" ; «Inner».Bump(‹int64›) ; «Outer».Bump(‹int64›) ; copy(‹[]int32›, ‹[]int32›) ; copy(«[3]int16»[1:], «[3]int16»[:]) ; clear(‹[]Inner›)" +
		" ; ‹map[uint8]int64›[‹uint8› % 4] += ‹int64› ; ‹map[Inner]string›[‹Inner›] = ‹string› ; delete(‹map[uint8]int64›, ‹uint8› % 4)" +
		" ; note(‹line›, ‹P›) ; note(‹line›, «P», ‹N›) ; defer note(‹line›, ‹P›) ; ‹declare› ; ‹declare› ; ‹declare› ; ‹call› ; ‹jump›"

	compoundStatements = "if ‹bool› {\n‹block›} ; if ‹bool› {\n‹block›} else if ‹bool› {\n‹block›} else {\n‹block›}" +
		" ; switch ‹uint8› % 4 {\ncase 0:\n{\n‹block›}\nfallthrough\ncase 1, ‹uint8›:\n‹block›default:\n‹block›}" +
		" ; switch {\ncase ‹bool›:\n‹block›case ‹bool›:\n‹block›}" +
		" ; switch ‹name› := ‹any›.(type) {\ncase Inner:\nnote(‹line›, ‹name›.w)\ncase int8, string:\nnote(‹line›, ‹name›)\ncase Shape:\nnote(‹line›, ‹name›.Area(2))\ncase nil:\n‹block›}" +
		" ; ‹label›: for ‹new int› := 0; !spent() && ‹name› < 3; ‹name›++ {\n‹loop›}" +
		" ; ‹label›: for ‹new int› := range upTo(‹uint8›) {\n‹loop›}" +
		" ; ‹label›: for _, ‹new int16› := range ‹[3]int16› {\n‹loop›}" +
		" ; ‹label›: for _, ‹new Inner› := range ‹[]Inner› {\n‹loop›}" +
		" ; ‹label›: for ‹new int›, ‹new int32› := range ‹string› {\n‹loop›}" +
		" ; if ‹bool› {\ngoto ‹name›\n}\n{\n‹block›}\n‹name›:\nif ‹bool› && !spent() {\ngoto ‹name›\n}" +
		" ; func() {\n‹body›}() ; defer func() {\n‹body›}()" +
		" ; func() {\ndefer rescue(‹line›)\n‹body›‹risk›\n}()"

	// Each of these may panic, in one way.
	risks = "note(‹line›, ‹[]int32›[‹int8›]) ; note(‹line›, ‹string›[:‹uint8› % 8]) ; note(‹line›, ‹I› / ‹I›) ; note(‹line›, ‹any›.(Inner))" +
		" ; note(‹line›, ‹I› << ‹int8›) ; note(‹line›, choose(‹bool›, nil, ‹*Outer›).arr) ; panic(‹string›) ; «[3]int16»[‹uint8› % 5]++"
)
