package kit

import (
	"strconv"
	"strings"
)

// A Register names the records of one table. Codes and names follow from a
// record's index, so a table of any length takes no room and no search.
type Register struct {
	Noun, Tool string // what a record is called, and the tool that lists them
	Len        int
	Prefix     string
	First      int // the number in the first record's code
	// A name is a head and a tail, with a number once the heads have run out.
	Heads, Tails []string
	// Cycle, if set, is what one round of the heads is called.
	Cycle string
}

// Name returns a record's name, which is unique.
func (r *Register) Name(i int) string {
	name := r.Heads[i%len(r.Heads)]
	if len(r.Tails) > 0 {
		name += " " + r.Tails[i%len(r.Tails)]
	}
	if round := i / len(r.Heads); round > 0 || r.Cycle != "" {
		name += r.Cycle + " " + strconv.Itoa(round+1)
	}
	return name
}

// Key returns the {key} by which tools refer to a record.
func (r *Register) Key(i int) string {
	if styleKeys == "ids" {
		return r.Prefix + strconv.Itoa(r.First+i)
	}
	return r.Name(i)
}

// Has reports whether there is a record at an index.
func (r *Register) Has(i int) bool { return i >= 0 && i < r.Len }

// Find returns the index of the record with a {key}, in any letter case.
func (r *Register) Find(key string) (int, error) {
	key = strings.TrimSpace(key)
	if i := r.guess(key); r.Has(i) && same(key, r.Key(i)) {
		return i, nil
	}
	return 0, rebuke("No " + r.Noun + " has that {key}. Give the whole {key} as " + r.Tool +
		" shows it, such as \"" + r.Key(0) + "\".")
}

// guess returns the only index that a {key} could belong to.
func (r *Register) guess(key string) int {
	n := 0
	for at, place := len(key)-1, 1; at >= 0 && key[at] >= '0' && key[at] <= '9' && place < 1e6; at, place = at-1, place*10 {
		n += int(key[at]-'0') * place
	}
	if styleKeys == "ids" {
		return n - r.First
	}
	word, _, _ := strings.Cut(key, " ")
	for i, head := range r.Heads {
		if same(word, head) {
			return max(n-1, 0)*len(r.Heads) + i
		}
	}
	return -1
}

// same compares a text with a name, in any letter case.
func same(text, name string) bool {
	return text == name || len(text) == len(name) && text[0]|0x20 == name[0]|0x20 && lower(text) == lower(name)
}

// lower needs no Unicode tables, since every name is ASCII.
func lower(s string) string {
	b := []byte(s)
	for i, c := range b {
		if c >= 'A' && c <= 'Z' {
			b[i] += 'a' - 'A'
		}
	}
	return string(b)
}

// Row starts a record's row with what identifies it.
func (r *Register) Row(i int, fields ...Field) []Field {
	row := append(make([]Field, 0, len(fields)+3), TextField(r.Noun, r.Key(i)))
	if styleKeys == "ids" {
		row = append(row, TextField("name", r.Name(i)))
	}
	return append(row, fields...)
}

// Items is the table of {items}.
var Items = Register{Noun: "{item}", Tool: "{list}_{items}", Prefix: "{ITEM}-", First: 101}

// Every {item} belongs to one {party}.
var (
	parties = Register{
		Noun: "{party}", Tool: "{list}_{parties}", Prefix: "{PARTY}-", First: 11,
		Heads: []string{"{partners...}"},
		Tails: []string{"{suffixes...}"},
	}
	contacts = []string{"{contacts...}"}
	towns    = []string{"{towns...}"}
)

// ItemArgs names one {item}.
type ItemArgs struct {
	Item string `json:"{item}{id}" doc:"The {item}'s {key}, as {list}_{items} shows it."`
}

// Put returns the arguments that make a move, or nil if none do.
func (ItemArgs) Put(args []int) any {
	if !Items.Has(args[0]) {
		return nil
	}
	return ArgsFor(args[0])
}

// ArgsFor names the {item} at an index.
func ArgsFor(i int) ItemArgs { return ItemArgs{Items.Key(i)} }

// Subject says what a draft is about.
func (a ItemArgs) Subject() ([]Field, error) {
	i, err := Items.Find(a.Item)
	return Items.Row(i), err
}

// OnItem makes a tool of a function of {a item}'s index.
func OnItem(f func(i int) (any, error)) func(ItemArgs) (any, error) {
	return func(a ItemArgs) (any, error) {
		i, err := Items.Find(a.Item)
		if err != nil {
			return nil, err
		}
		return f(i)
	}
}
