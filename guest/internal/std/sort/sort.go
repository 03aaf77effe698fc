// Package sort sorts and searches. Every sort that takes a comparison is stable.
package sort

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/orrery/orrery/guest/internal/std/internal/order"
)

type Interface interface {
	Len() int
	Less(i, j int) bool
	Swap(i, j int)
}

func Sort(data Interface)   { Stable(data) }
func Stable(data Interface) { order.Sort(data.Len(), data.Less, data.Swap) }

func Slice(x any, less func(i, j int) bool) { SliceStable(x, less) }

func SliceStable(x any, less func(i, j int) bool) {
	list := sliceOf(x)
	if list.Len() < 2 {
		return
	}
	spare := reflect.New(list.Type().Elem()).Elem()
	order.Sort(list.Len(), less, func(i, j int) {
		a, b := list.Index(i), list.Index(j)
		spare.Set(a)
		a.Set(b)
		b.Set(spare)
	})
}

func sliceOf(x any) reflect.Value {
	list := reflect.ValueOf(x)
	if list.Kind() != reflect.Slice {
		panic("sort: the argument is not a slice")
	}
	return list
}

func IsSorted(data Interface) bool { return ascending(data.Len(), data.Less) }

func SliceIsSorted(x any, less func(i, j int) bool) bool { return ascending(sliceOf(x).Len(), less) }

func ascending(n int, less func(i, j int) bool) bool {
	for n > 1 && !less(n-1, n-2) {
		n--
	}
	return n <= 1
}

type reverse struct{ Interface }

func (r reverse) Less(i, j int) bool { return r.Interface.Less(j, i) }

func Reverse(data Interface) Interface { return &reverse{data} }

func Search(n int, f func(int) bool) int { return order.Search(n, f) }

func Find(n int, compare func(int) int) (i int, found bool) {
	i = Search(n, func(i int) bool { return compare(i) <= 0 })
	return i, i < n && compare(i) == 0
}

func atLeast[E cmp.Ordered](a []E, x E) int {
	return Search(len(a), func(i int) bool { return a[i] >= x })
}

type IntSlice []int

func (x IntSlice) Len() int           { return len(x) }
func (x IntSlice) Less(i, j int) bool { return cmp.Less(x[i], x[j]) }
func (x IntSlice) Swap(i, j int)      { x[i], x[j] = x[j], x[i] }
func (x IntSlice) Sort()              { Ints(x) }
func (x IntSlice) Search(v int) int   { return atLeast(x, v) }

func Ints(x []int)                  { slices.Sort(x) }
func IntsAreSorted(x []int) bool    { return slices.IsSorted(x) }
func SearchInts(a []int, x int) int { return atLeast(a, x) }

type Float64Slice []float64

func (x Float64Slice) Len() int             { return len(x) }
func (x Float64Slice) Less(i, j int) bool   { return cmp.Less(x[i], x[j]) }
func (x Float64Slice) Swap(i, j int)        { x[i], x[j] = x[j], x[i] }
func (x Float64Slice) Sort()                { Float64s(x) }
func (x Float64Slice) Search(v float64) int { return atLeast(x, v) }

func Float64s(x []float64)                      { slices.Sort(x) }
func Float64sAreSorted(x []float64) bool        { return slices.IsSorted(x) }
func SearchFloat64s(a []float64, x float64) int { return atLeast(a, x) }

type StringSlice []string

func (x StringSlice) Len() int            { return len(x) }
func (x StringSlice) Less(i, j int) bool  { return cmp.Less(x[i], x[j]) }
func (x StringSlice) Swap(i, j int)       { x[i], x[j] = x[j], x[i] }
func (x StringSlice) Sort()               { Strings(x) }
func (x StringSlice) Search(v string) int { return atLeast(x, v) }

func Strings(x []string)                     { slices.Sort(x) }
func StringsAreSorted(x []string) bool       { return slices.IsSorted(x) }
func SearchStrings(a []string, x string) int { return atLeast(a, x) }
