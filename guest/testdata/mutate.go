// A guest that points its base at new data, by every kind of write.
package main

import (
	"container/list"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/orrery/orrery/guest"
)

type pair struct{ A, B string }

type record struct {
	Name   string
	Tags   []string
	Counts []int
	Bytes  []byte
	Pairs  [3]pair
	Next   *record
	Extra  any
	Notes  map[string]string
	label  func() string
	inner  *int
	text   strings.Builder
	queue  list.List
}

type world struct {
	Records []*record
	Values  map[string]pair
	Log     []pair
	Names   []string
}

var (
	w       world
	weights = map[*pair]int{nil: 0}
	places  = map[any]string{0: ""}
	recent  [4]*record
	note    = noter()
	random  = uint64(1)
)

func noter() func(string) string {
	last := ""
	return func(next string) string {
		last, next = next, last
		return next
	}
}

func draw(n int) int {
	random = random*6364136223846793005 + 1442695040888963407
	return int(random >> 33 % uint64(n))
}

func word() string { return strings.Repeat("w", draw(5)) + strconv.Itoa(draw(1000)) }

// Each of these is the only way in which some pointer gets into the base.
var writes = []func(r *record){
	func(r *record) { r.Name = word() },
	func(r *record) { r.Tags = append(r.Tags, word()) },
	func(r *record) { r.Counts = append(r.Counts, draw(9)) },
	func(r *record) { r.Bytes = append(r.Bytes, word()...) },
	func(r *record) { r.Bytes = append(r.Bytes, 'b') },
	func(r *record) { r.Tags[draw(len(r.Tags))] = word() },
	func(r *record) { r.Pairs[draw(3)].B = word() },
	func(r *record) { r.Pairs = [3]pair{{word(), word()}, 2: {B: word()}} },
	func(r *record) { r.Next = &record{Name: word(), Next: w.Records[draw(len(w.Records))]} },
	func(r *record) { r.Extra = []any{word(), pair{word(), r.Name}, nil}[draw(3)] },
	func(r *record) { r.Notes[word()] = word() },
	func(r *record) { r.Notes["first"] = word() },
	func(r *record) { delete(r.Notes, "first") },
	func(r *record) { s := word(); r.label = func() string { return s + r.Name } },
	func(r *record) { counts := []int{1, draw(9)}; r.inner = &counts[1] },
	func(r *record) { r.text.WriteString(word()) },
	func(r *record) { r.queue.PushBack(word()) },
	func(r *record) { recent[draw(4)] = r.Next },
	func(r *record) { r.Name = note(word()) },
	func(r *record) {
		text := fmt.Sprintf(`{"Name":%q,"Tags":["a",%[1]q,"c"],"Extra":[%[1]q],"Notes":{%[1]q:%[1]q},"Next":{"Name":%[1]q}}`, word())
		if err := json.Unmarshal([]byte(text), r); err != nil {
			panic(err)
		}
	},
	func(*record) { w.Values[word()] = pair{word(), word()} },
	func(*record) { delete(w.Values, word()) },
	func(*record) { w.Log = append(w.Log, pair{word(), word()}) },
	func(*record) { w.Log = append(w.Log, pair{B: word()}, pair{A: word()}) },
	func(*record) { longer := append(w.Log, pair{A: word()}); w.Log = longer[1:] },
	func(*record) { copy(w.Names[draw(len(w.Names)):], []string{word(), word()}) },
	func(*record) { slices.Reverse(w.Names[draw(len(w.Names)-4):][:4]) },
	func(*record) {
		if len(weights) < 3 { // so that it keeps its array
			weights[&pair{A: word()}] = draw(9)
		}
	},
	func(*record) { places[&pair{A: word()}] = word() },
}

func step() {
	writes[draw(len(writes))](w.Records[draw(len(w.Records))])
	_ = strings.Repeat(word(), 300)
}

func dump() (lines []string) {
	for _, r := range append(recent[:], w.Records...) {
		for depth := 0; r != nil && depth < 3; r, depth = r.Next, depth+1 {
			line := fmt.Sprint(r.Name, r.Tags, r.Counts, r.Bytes, r.Pairs, r.Extra, r.Notes, r.text.String())
			if r.label != nil {
				line += r.label()
			}
			if r.inner != nil {
				line += strconv.Itoa(*r.inner)
			}
			for e := r.queue.Front(); e != nil; e = e.Next() {
				line += e.Value.(string)
			}
			lines = append(lines, line)
		}
	}
	for key := range weights {
		n, ok := weights[key]
		lines = append(lines, fmt.Sprint(key, n, ok))
	}
	for key := range places {
		lines = append(lines, fmt.Sprint(key, places[key]))
	}
	return append(lines, fmt.Sprint(w.Values, w.Log, w.Names))
}

func init() {
	guest.Start(func(loaded world) string {
		w = loaded
		return ""
	})
	guest.Tool("steps", guest.Read, "Makes N writes, and after more than one shows everything.", func(a struct{ N int }) ([]string, error) {
		for range a.N {
			step()
		}
		if a.N == 1 {
			return nil, nil
		}
		return dump(), nil
	})
	guest.State(dump)
}

func main() {}
