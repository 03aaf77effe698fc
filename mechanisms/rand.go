package mechanisms

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/bits"
	"math/rand/v2"
)

// Rand is a stream of random integers that is the same on every machine.
// Ranges are reduced here rather than by package rand, which is free to change
// how it does so.
type Rand struct{ source rand.PCG }

// NewRand derives a stream by hashing its labels, so that neighbouring seeds
// share nothing. Labels are strings and integers.
func NewRand(labels ...any) *Rand {
	var text []byte
	for _, label := range labels {
		text = append(fmt.Append(text, label), 0)
	}
	sum := sha256.Sum256(text)
	r := new(Rand)
	r.source.Seed(binary.LittleEndian.Uint64(sum[:]), binary.LittleEndian.Uint64(sum[8:]))
	return r
}

// Seed returns a seed for another stream. It is below 2^53, so that it survives
// any JSON tool.
func (r *Rand) Seed() uint64 { return r.source.Uint64() >> 11 }

// Between returns an integer from lo to hi, both included. lo must not be above hi.
func (r *Rand) Between(lo, hi int64) int64 {
	offset, _ := bits.Mul64(r.source.Uint64(), uint64(hi-lo)+1)
	return lo + int64(offset)
}

// Index returns an integer from 0 to n-1.
func (r *Rand) Index(n int) int { return int(r.Between(0, int64(n)-1)) }

// Chance is true the given percentage of the time.
func (r *Rand) Chance(percent int) bool { return r.Index(100) < percent }

// Around returns an integer that differs from v by at most the given percentage.
func (r *Rand) Around(v int64, percent int) int64 {
	spread := max(v, -v) * int64(percent) / 100
	return r.Between(v-spread, v+spread)
}

// Perm returns the integers from 0 to n-1 in a random order.
func (r *Rand) Perm(n int) []int {
	p := make([]int, n)
	for i := range p {
		j := r.Index(i + 1)
		p[i] = p[j]
		p[j] = i
	}
	return p
}
