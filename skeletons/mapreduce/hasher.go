package mapreduce

import (
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
)

// A hasher hashes the keys of one table. It is seeded at random, so no choice of
// keys collides in every run.
type hasher struct {
	seed maphash.Seed
	salt uint64
}

func newHasher() hasher { return hasher{maphash.MakeSeed(), rand.Uint64()} }

// hashAll hashes up to probeBatch keys. With few groups, the calls inside maphash
// would be a third of the work, so the common integer types do without them.
func hashAll[K comparable, V any](h hasher, pairs []Pair[K, V], hashes *[probeBatch]uint64) {
	switch numbered := any(pairs).(type) {
	case []Pair[int, V]:
		hashIntegers(h.salt, numbered, hashes)
	case []Pair[int64, V]:
		hashIntegers(h.salt, numbered, hashes)
	case []Pair[uint64, V]:
		hashIntegers(h.salt, numbered, hashes)
	default:
		for i := range pairs {
			hashes[i] = maphash.Comparable(h.seed, pairs[i].Key)
		}
	}
}

// hashIntegers mixes every bit of a key into the high half of its hash.
func hashIntegers[K int | int64 | uint64, V any](salt uint64, pairs []Pair[K, V], hashes *[probeBatch]uint64) {
	for i := range pairs {
		high, low := bits.Mul64(uint64(pairs[i].Key)^salt, 0x9e3779b97f4a7c15)
		hashes[i] = (high ^ low) * 0xbf58476d1ce4e5b9
	}
}
