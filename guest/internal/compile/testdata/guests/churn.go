// A guest whose state holds every kind of pointer, and which keeps replacing it.
package main

import (
	"errors"
	"fmt"
	"sort"
	"strconv"
	"strings"

	"github.com/orrery/orrery/guest"
)

type lot struct {
	code   string
	counts [3]int
	tags   []string
	next   *lot
	extra  any
	total  func() int
}

type place struct {
	shelf *int
	name  string
}

var (
	lots    = map[string]*lot{}
	weights = map[*lot]float64{}
	places  = map[place]any{}
	history []string
	inner   [8]*int // interior pointers
	tails   [8][]int
	words   [4]string
	notes   [3]*lot
	pinned  = make([][]int, 1)
	seeds   = []*lot{{code: "static"}, {}}
	last    error
	random  = uint64(1)
)

func draw(n int) int {
	random = random*6364136223846793005 + 1442695040888963407
	return int(random >> 33 % uint64(n))
}

func (l *lot) sum() int { return l.counts[0] + l.counts[1] + len(l.tags) }

func remove(code string) {
	if l := lots[code]; l != nil {
		delete(weights, l)
		delete(places, place{&l.counts[1], l.code})
		delete(lots, code)
		l.next, l.extra, l.total = nil, nil, nil
	}
}

func add(code string, n int) {
	l := &lot{code: code, counts: [3]int{n, n * 2, n * 3}}
	for range draw(4) {
		l.tags = append(l.tags, strings.Repeat("t", draw(9))+strconv.Itoa(n))
	}
	numbers := make([]int, 3+draw(6))
	for i := range numbers {
		numbers[i] = n + i
	}
	switch l.next, l.total = l, l.sum; draw(4) {
	case 0:
		l.extra, l.next = numbers, lots["lot-"+strconv.Itoa(draw(120))]
	case 1:
		l.extra, l.total = map[int]string{n: code + "!"}, func() int { return numbers[2] + len(code) }
	case 2:
		l.extra = struct {
			Names [2]string
			Empty []int
		}{[2]string{code[1:], code[:2]}, numbers[len(numbers):]}
	}
	lots[code], weights[l], places[place{&l.counts[1], code}] = l, float64(n)/4, n
	inner[n%8], tails[draw(8)], words[draw(4)] = &l.counts[2], numbers[2:], fmt.Sprint(numbers, code)[3:]
	seeds[1].next, last = l, fmt.Errorf("%s: %w", code, errors.New(words[0]))
}

// note changes only package variables, so its garbage is collected without the older heap.
func note(code string, n int) int {
	text := strings.Repeat(code, 3<<10/len(code))
	l := &lot{code: text[n%50:][:9], tags: []string{code}, next: lots[code], extra: map[*int]string{inner[0]: code}}
	l.total = func() int { return n + len(l.code) }
	notes[n%3], tails[n%8] = l, []int{n, n + 1, n + 2}[n%4:]
	return len(text)
}

type churnArgs struct {
	N int `json:"n" doc:"The number of the call."`
}

func churn(a churnArgs) (int, error) {
	code := "lot-" + strconv.Itoa(draw(120))
	if a.N%16 >= 4 {
		return note(code, a.N), nil
	}
	remove(code)
	if draw(5) > 0 {
		add(code, a.N)
	}
	if history = append(history, fmt.Sprintf("%d %s", a.N, code)); len(history) > 40 {
		history = history[1:]
	}
	return len(lots), nil
}

func dump(struct{}) ([]string, error) {
	var lines []string
	for _, l := range lots {
		line := fmt.Sprint(l.code, l.counts, l.tags, l.extra, l.total(), weights[l], places[place{&l.counts[1], l.code}])
		if l.next != nil {
			line += l.next.code
		}
		lines = append(lines, line)
	}
	sort.Strings(lines)
	for _, l := range notes {
		if l != nil {
			for key, code := range l.extra.(map[*int]string) {
				lines = append(lines, fmt.Sprint(l.code, l.tags, l.next != nil, l.total(), key != nil, code, l.extra.(map[*int]string)[key]))
			}
		}
	}
	for _, p := range inner {
		if p != nil {
			lines = append(lines, strconv.Itoa(*p))
		}
	}
	return append(lines, fmt.Sprint(history, tails, words, seeds[0].code, seeds[1].next.code, last, errors.Unwrap(last))), nil
}

type stock struct {
	Code  string   `json:"code"`
	Count int      `json:"count"`
	Tags  []string `json:"tags"`
	Note  string   `json:"note"`
}

func look(a struct {
	Code string `json:"code" doc:"The lot's code."`
}) (stock, error) {
	l := lots[a.Code]
	if l == nil {
		return stock{}, fmt.Errorf("there is no lot %q", a.Code)
	}
	return stock{l.code, l.counts[0], l.tags, fmt.Sprintf("%d in all", l.total())}, nil
}

func init() {
	guest.Tool("churn", guest.Read, "Replaces a lot.", churn)
	guest.Tool("dump", guest.Read, "Shows everything.", dump)
	guest.Tool("look", guest.Read, "Shows a lot.", look)
	guest.Tool("batch", guest.Read, "Churns n times in one call.", func(a churnArgs) (int, error) {
		for n := range a.N {
			churn(churnArgs{n})
		}
		return len(lots), nil
	})
	guest.Tool("waste", guest.Read, "Makes the whole heap be collected.", func(struct{}) (int, error) {
		pinned[0] = make([]int, 1)
		return len(strings.Repeat("x", 1<<20)), nil
	})
}

func main() {}
