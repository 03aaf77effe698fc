//go:build !version1

package order

// OfTexts is Of for strings. It sorts a few by insertion, with no call of a func value.
func OfTexts(texts []string) []int32 {
	if len(texts) > Small {
		return Of(len(texts), func(i, j int) bool { return texts[i] < texts[j] })
	}
	sorted := make([]int32, len(texts))
	for next, text := range texts {
		at := next
		for ; at > 0 && text < texts[sorted[at-1]]; at-- {
			sorted[at] = sorted[at-1]
		}
		sorted[at] = int32(next)
	}
	return sorted
}
