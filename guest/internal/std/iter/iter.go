// Package iter names the types of iterators. Pull needs a second stack, so it is absent.
package iter

type Seq[V any] func(yield func(V) bool)

type Seq2[K, V any] func(yield func(K, V) bool)
