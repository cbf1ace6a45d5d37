package main

import (
	"math/big"
	"math/bits"
)

// A wide is an integer of 128 bits. The squares in a bag of a few million items
// overflow 64.
type wide struct{ high, low uint64 }

func product(a, b uint64) wide {
	high, low := bits.Mul64(a, b)
	return wide{high, low}
}

func add(a, b wide) wide {
	low, carry := bits.Add64(a.low, b.low, 0)
	return wide{a.high + b.high + carry, low}
}

func (w wide) String() string {
	n := new(big.Int).SetUint64(w.high)
	return n.Add(n.Lsh(n, 64), new(big.Int).SetUint64(w.low)).String()
}
