package main

import (
	"bytes"
	"container/list"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// drawScanned returns somewhere to scan into, and a way to see what it holds.
func drawScanned() (target any, held func() any) {
	return pick(cell[int], cell[int], cell[int8], cell[uint8], cell[uint64], cell[rune], cell[float64], cell[float32],
		cell[string], cell[string], cell[label], cell[[]byte], cell[bool], cell[[]int])()
}

func cell[T any]() (any, func() any) {
	target := new(T)
	return target, func() any { return *target }
}

func probeScan() {
	var text, format string
	var targets []any
	var held []func() any
	for range below(4) {
		target, value := drawScanned()
		targets, held = append(targets, target), append(held, value)
		theme = pick(themes...)
		gap := pick(" ", " ", " ", "", ":", "\n", " \n ", "\r\n", "%", "é")
		text += pick(drawString(), drawString(), fmt.Sprint(drawInt()), fmt.Sprint(drawInt()), fmt.Sprint(drawFloat64()),
			pick("U+41", "3p2", "3pm", "0x1p-2", "TRUE", "fa", "-0X_f", "6a6", "1.5p")) + pick(gap, gap, gap, gap, " ", "")
		format += "%" + pick("", "", "", "", "2", "0") + pick("v", "v", "v", "v", "d", "d", "s", "f", pick(strings.Split("cqxXobUt%", "")...))
		format += strings.ReplaceAll(gap, "%", "%%")
	}
	format += pick("", "", "", "", "", "%d", "%", " ", "x")
	which := below(5)
	try("fmt.Sscan", func() []any {
		var results []any
		switch which {
		case 0:
			results = all(fmt.Sscan(text, targets...))
		case 1:
			results = all(fmt.Sscanln(text, targets...))
		default:
			results = all(fmt.Sscanf(text, format, targets...))
		}
		for _, value := range held {
			results = append(results, fmt.Sprintf("%T", value()), value())
		}
		return results
	}, which, text, format)
}

func probeTokens() {
	data := drawDocument()
	try("json.Token", func() (results []any) {
		d := json.NewDecoder(bytes.NewReader(data))
		for {
			var value any
			var err error
			if below(6) == 0 {
				err = d.Decode(&value)
			} else {
				value, err = d.Token()
			}
			if err != nil {
				return append(results, err == io.EOF)
			}
			results = append(results, fmt.Sprintf("%T %v", value, value), d.More())
		}
	}, string(data))
}

func probeReadFull() {
	text, into := drawString(), make([]byte, below(5))
	try("io.ReadFull", func() []any { return append(all(io.ReadFull(strings.NewReader(text), into)), into) }, text)
}

func probeList() {
	try("list", func() (results []any) {
		var l list.List
		made := []*list.Element{list.New().PushBack(-1), l.PushBack(0)}
		for i := range 12 {
			a, b := pick(made...), pick(made...)
			var e *list.Element
			pick(func() { e = l.PushFront(i) }, func() { e = l.PushBack(i) }, func() { l.Remove(a) },
				func() { e = l.InsertBefore(i, a) }, func() { e = l.InsertAfter(i, a) },
				func() { l.MoveToFront(a) }, func() { l.MoveToBack(a) }, func() { l.MoveBefore(a, b) }, func() { l.MoveAfter(a, b) },
				pick(func() { l.PushBackList(&l) }, func() { l.PushFrontList(&l) }))()
			if e != nil {
				made = append(made, e)
			}
		}
		for e, back := l.Front(), l.Back(); e != nil; e, back = e.Next(), back.Prev() {
			results = append(results, e.Value, back.Value)
		}
		return append(results, l.Len())
	})
}

func probeColumns() {
	text := strings.Join(several(24, func() string {
		return pick("a", "éé", "wider", "\t", "\t", "\t", "\n", pick("\v", "\f", "\xff\t\xff"))
	}), "")
	least, tab, padding, filler := below(6), below(5), below(3), pick[byte](' ', '.', '\t')
	flags := uint(next()) & (tabwriter.AlignRight | tabwriter.DiscardEmptyColumns | tabwriter.TabIndent | tabwriter.Debug)
	try("tabwriter", func() []any {
		var b strings.Builder
		w := tabwriter.NewWriter(&b, least, tab, padding, filler, flags)
		fmt.Fprint(w, text)
		return all(b.Len(), w.Flush(), b.String())
	}, text, least, tab, padding, filler, flags)
}

func init() {
	probes = append(probes, probeTokens, probeTokens, probeReadFull, probeList, probeColumns, probeColumns)
	for range 12 {
		probes = append(probes, probeScan)
	}
}
