package slices

import (
	"cmp"

	"github.com/orrery/orrery/guest/internal/std/internal/order"
)

// Sort is Shell's sort with gaps that grow by about 2.25: a few lines for each
// element type, and no garbage.
func Sort[S ~[]E, E cmp.Ordered](x S) {
	for gap := len(x); gap > 1; {
		if gap <= order.Small {
			gap = 1
		} else {
			gap = gap*4/9 | 1
		}
		for next := gap; next < len(x); next++ {
			e, at := x[next], next
			for ; at >= gap && cmp.Less(e, x[at-gap]); at -= gap {
				x[at] = x[at-gap]
			}
			x[at] = e
		}
	}
}

func SortFunc[S ~[]E, E any](x S, compare func(a, b E) int) { SortStableFunc(x, compare) }

func SortStableFunc[S ~[]E, E any](x S, compare func(a, b E) int) {
	order.Sort(len(x),
		func(i, j int) bool { return compare(x[i], x[j]) < 0 },
		func(i, j int) { x[i], x[j] = x[j], x[i] })
}

func IsSorted[S ~[]E, E cmp.Ordered](x S) bool { return IsSortedFunc(x, cmp.Compare[E]) }

func IsSortedFunc[S ~[]E, E any](x S, compare func(a, b E) int) bool {
	end := len(x) - 1
	for end > 0 && compare(x[end], x[end-1]) >= 0 {
		end--
	}
	return end <= 0
}

func first[S ~[]E, E any](x S, caller string) E {
	if len(x) == 0 {
		panic("slices." + caller + ": empty list")
	}
	return x[0]
}

func Min[S ~[]E, E cmp.Ordered](x S) E {
	least := first(x, "Min")
	for _, e := range x[1:] {
		least = min(least, e)
	}
	return least
}

func Max[S ~[]E, E cmp.Ordered](x S) E {
	most := first(x, "Max")
	for _, e := range x[1:] {
		most = max(most, e)
	}
	return most
}

func MinFunc[S ~[]E, E any](x S, compare func(a, b E) int) E {
	least := first(x, "MinFunc")
	for _, e := range x[1:] {
		if compare(e, least) < 0 {
			least = e
		}
	}
	return least
}

func MaxFunc[S ~[]E, E any](x S, compare func(a, b E) int) E {
	most := first(x, "MaxFunc")
	for _, e := range x[1:] {
		if compare(e, most) > 0 {
			most = e
		}
	}
	return most
}

func BinarySearch[S ~[]E, E cmp.Ordered](x S, target E) (int, bool) {
	return BinarySearchFunc(x, target, cmp.Compare[E])
}

func BinarySearchFunc[S ~[]E, E, T any](x S, target T, compare func(E, T) int) (int, bool) {
	at := order.Search(len(x), func(i int) bool { return compare(x[i], target) >= 0 })
	return at, at < len(x) && compare(x[at], target) == 0
}
