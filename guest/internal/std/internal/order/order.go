// Package order is the library's one stable sort. Guests cannot import it.
//
// It works on indices, so a single copy of its code serves every element type.
package order

// Small is the longest input that is sorted by insertion, as Go does. Up to
// this length the unstable sorts leave equal elements where Go leaves them.
const Small = 12

// Of returns the indices below n in the stable order that less gives them.
func Of(n int, less func(i, j int) bool) []int32 {
	both := make([]int32, 2*n)
	from, to := both[:n], both[n:]
	for i := range from {
		from[i] = int32(i)
	}
	for run := 1; run < n; run *= 2 {
		for k := 0; k < n; {
			mid := min(k+run, n)
			end := min(mid+run, n)
			for i, j := k, mid; k < end; k++ {
				if i == mid || j < end && less(int(from[j]), int(from[i])) {
					to[k] = from[j]
					j++
				} else {
					to[k] = from[i]
					i++
				}
			}
		}
		from, to = to, from
	}
	return from
}

// Sort sorts n elements stably.
func Sort(n int, less func(i, j int) bool, swap func(i, j int)) {
	if n <= Small {
		for next := 1; next < n; next++ {
			for at := next; at > 0 && less(at, at-1); at-- {
				swap(at, at-1)
			}
		}
		return
	}
	source := Of(n, less)
	for start := range source {
		// Walk one cycle of the permutation, marking each place as settled.
		at := start
		for int(source[at]) != start {
			next := int(source[at])
			swap(at, next)
			source[at] = int32(at)
			at = next
		}
		source[at] = int32(at)
	}
}

// Search returns the first index below n from which on reached is true, or n.
func Search(n int, reached func(int) bool) int {
	low := 0
	for low < n {
		if mid := low + (n-low)/2; reached(mid) {
			n = mid
		} else {
			low = mid + 1
		}
	}
	return low
}
