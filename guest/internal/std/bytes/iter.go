package bytes

import (
	"iter"
	"slices"
)

func SplitSeq(s, sep []byte) iter.Seq[[]byte]      { return slices.Values(Split(s, sep)) }
func SplitAfterSeq(s, sep []byte) iter.Seq[[]byte] { return slices.Values(SplitAfter(s, sep)) }
func FieldsSeq(s []byte) iter.Seq[[]byte]          { return slices.Values(Fields(s)) }

func Lines(s []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for len(s) > 0 {
			end := IndexByte(s, '\n') + 1
			if end == 0 {
				end = len(s)
			}
			line := s[:end:end]
			if s = s[end:]; !yield(line) {
				return
			}
		}
	}
}
