package main

import (
	"bytes"
	"cmp"
	"container/heap"
	"fmt"
	"io"
	"maps"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode"
)

// An item's serial shows where equal keys end up.
type item struct{ key, serial int }

type items []item

func byKey(a, b item) int { return cmp.Compare(a.key, b.key) }

func (s items) Len() int           { return len(s) }
func (s items) Less(i, j int) bool { return s[i].key < s[j].key }
func (s items) Swap(i, j int)      { s[i], s[j] = s[j], s[i] }
func (s *items) Push(x any)        { *s = append(*s, x.(item)) }

func (s *items) Pop() any {
	last := (*s)[len(*s)-1]
	*s = (*s)[:len(*s)-1]
	return last
}

func drawSmall() int   { return below(5) }
func drawItem() item   { return item{drawSmall(), below(100)} }
func isOdd(n int) bool { return n%2 == 1 }

// edit shows what a function returns, and what it leaves in the array under its argument.
func edit[S ~[]E, E any](name string, s S, change func(S) S) {
	array := append(append(make(S, 0, len(s)+2), s...), make(S, 2)...)
	try(name, func() []any { return all(change(array[:len(s)]), array) }, s)
}

func probeSlices() {
	a, b := several(6, drawSmall), several(3, drawSmall)
	i, j := below(len(a)+2)-1, below(len(a)+1)
	try("slices", func() []any {
		return all(slices.Index(a, i), slices.IndexFunc(a, isOdd), slices.Contains(a, j), slices.ContainsFunc(b, isOdd),
			slices.Equal(a, b), slices.Compare(a, b), slices.Clone(a), slices.Concat(a, b), slices.IsSorted(b),
			slices.Sorted(slices.Values(a)), maps.Collect(slices.All(a)), maps.Collect(slices.Backward(b)),
			cap(slices.Grow(a, j)) >= len(a)+j, cmp.Or(b...), slices.Repeat(b, j))
	}, a, b, i, j)
	try("slices.Chunk", func() []any { return all(slices.Collect(slices.Chunk(a, j))) }, a, j)
	edit("slices.Insert", a, func(s []int) []int { return slices.Insert(s, i, b...) })
	edit("slices.Insert own", a, func(s []int) []int { return slices.Insert(s, i, s[j:]...) })
	edit("slices.Replace", a, func(s []int) []int { return slices.Replace(s, i, j, b...) })
	edit("slices.Delete", a, func(s []int) []int { return slices.Delete(s, i, j) })
	edit("slices.DeleteFunc", a, func(s []int) []int { return slices.DeleteFunc(s, isOdd) })
	edit("slices.Compact", a, slices.Compact[[]int])
	edit("slices.CompactFunc", a, func(s []int) []int { return slices.CompactFunc(s, func(x, y int) bool { return x == y+1 }) })
	edit("slices.Reverse", a, func(s []int) []int { slices.Reverse(s); return s })
}

func sorted[S ~[]E, E any](name string, s S, sorter func(S)) {
	edit(name, s, func(s S) S { sorter(s); return nil })
}

func probeSorts() {
	short, long := items(several(12, drawItem)), items(several(60, drawItem))
	sorted("sort.Sort", short, func(s items) { sort.Sort(sort.Reverse(s)) })
	sorted("sort.Slice", short, func(s items) { sort.Slice(s, s.Less) })
	sorted("slices.SortFunc", short, func(s items) { slices.SortFunc(s, byKey) })
	sorted("sort.Stable", long, func(s items) { sort.Stable(s) })
	sorted("sort.SliceStable", long, func(s items) { sort.SliceStable(s, s.Less) })
	sorted("slices.SortStableFunc", long, func(s items) { slices.SortStableFunc(s, byKey) })
	sorted("sort.Strings", several(40, drawString), sort.Strings)
	sorted("sort.Ints", several(90, drawInt), sort.Ints)
	floats := several(12, drawFloat64)
	sorted("sort.Float64s", floats, sort.Float64s)
	try("slices.Min", func() []any {
		return all(slices.Min(floats), slices.Max(floats), slices.MinFunc(short, byKey), slices.MaxFunc(short, byKey),
			sort.IsSorted(short), sort.SliceIsSorted(short, short.Less), sort.Float64sAreSorted(floats))
	}, floats, short)
	ints, target := slices.Sorted(slices.Values(several(9, drawSmall))), drawSmall()
	try("search", func() []any {
		at, found := sort.Find(len(ints), func(i int) int { return target - ints[i] })
		return append(all(slices.BinarySearch(ints, target)), at, found, sort.SearchInts(ints, target))
	}, ints, target)
}

func probeHeap() {
	h := items(several(20, drawItem))
	try("heap", func() (taken []any) {
		heap.Init(&h)
		for range 12 {
			heap.Push(&h, drawItem())
			switch at := below(len(h)); below(3) {
			case 0:
				taken = append(taken, heap.Pop(&h))
			case 1:
				taken = append(taken, heap.Remove(&h, at))
			default:
				h[at].key = drawSmall()
				heap.Fix(&h, at)
			}
		}
		return append(taken, h)
	}, h)
}

func probeMaps() {
	a, b := maps.Collect(slices.All(several(3, drawSmall))), pick(nil, maps.Collect(slices.All(several(2, drawSmall))))
	try("maps", func() []any {
		merged := maps.Clone(a)
		maps.Copy(merged, b)
		maps.DeleteFunc(merged, func(k, v int) bool { return k == v })
		return all(maps.Equal(a, b), maps.Clone(b), merged, maps.Collect(maps.All(b)), slices.Sorted(maps.Keys(a)), slices.Sorted(maps.Values(a)))
	}, a, b)
}

func probeStreams() {
	text, pairs, r, n := drawString(), several(6, drawString), drawRune(), below(5)
	try("strings.Replacer", func() []any { return all(strings.NewReplacer(pairs[len(pairs)%2:]...).Replace(text)) }, text, pairs)
	try("writers", func() (results []any) {
		var builder strings.Builder
		buffer := bytes.NewBufferString(text)
		builder.Grow(n)
		results = append(all(builder.WriteRune(r)), all(buffer.WriteRune(r))...)
		results = append(results, all(io.WriteString(io.MultiWriter(&builder, buffer, io.Discard), text))...)
		results = append(results, string(buffer.Next(n)), builder.WriteByte('!'), buffer.WriteByte('!'))
		results = append(results, all(buffer.ReadString(pick(theme...)[0]))...)
		results = append(results, all(buffer.ReadRune())...)
		buffer.Truncate(buffer.Len() / 2)
		results = append(results, all(buffer.WriteTo(&builder))...)
		return append(results, builder.String(), builder.Len(), buffer.String())
	}, text, r, n)
	try("readers", func() (results []any) {
		for _, reader := range []interface {
			io.Reader
			io.ByteReader
			io.RuneReader
		}{strings.NewReader(text), bytes.NewReader([]byte(text))} {
			results = slices.Concat(results, all(reader.ReadRune()), all(reader.Read(make([]byte, n))), all(reader.ReadByte()), all(io.ReadAll(reader)))
		}
		return append(results, unicode.In(r, unicode.Letter, unicode.Han), unicode.Is(unicode.Mn, r))
	}, text, r, n)
}

func probeLocks() {
	try("sync", func() []any {
		var plain sync.Mutex
		var shared sync.RWMutex
		var once sync.Once
		calls := 0
		value := sync.OnceValue(func() string { calls++; return fmt.Sprint(calls) })
		for range below(3) {
			once.Do(func() { calls += 10; plain.Lock() })
			shared.RLock()
		}
		return all(value(), value(), plain.TryLock(), shared.TryLock(), shared.TryRLock())
	})
}

func init() {
	probes = append(probes, probeSlices, probeSorts, probeHeap, probeMaps, probeStreams, probeLocks)
}
