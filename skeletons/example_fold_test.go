package skeletons_test

import (
	"context"
	"fmt"
	"slices"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/skeletons"
	"github.com/goeden/goeden/streams"
)

// Pi is the integral of 4/(1+x²) from 0 to 1, here by the midpoint rule.
func ExampleMapFold() {
	const strips = 100_000
	area := func(i int) float64 {
		x := (float64(i) + 0.5) / strips
		return 4 / (1 + x*x) / strips
	}
	integral := skeletons.MapFold("pi", eden.Pure(area), func(a, b float64) float64 { return a + b }, 0)
	onFourPEs(func(ctx context.Context) error {
		pi, err := integral.Run(ctx, streams.Range(0, strips))
		fmt.Printf("%.8f\n", pi)
		return err
	})
	// Output: 3.14159265
}

// A continued fraction is a product of matrices, which do not commute. This one is pi's.
func ExampleReduce() {
	type matrix [2][2]int
	times := func(a, b matrix) (c matrix) {
		for i := range 2 {
			for j := range 2 {
				c[i][j] = a[i][0]*b[0][j] + a[i][1]*b[1][j]
			}
		}
		return c
	}
	product := skeletons.Reduce("fraction", times, matrix{{1, 0}, {0, 1}}, skeletons.Noncommutative())
	onFourPEs(func(ctx context.Context) error {
		terms := streams.Map(streams.Of(3, 7, 15, 1, 292), eden.Pure(func(n int) matrix { return matrix{{n, 1}, {1, 0}} }))
		m, err := product.Run(ctx, terms)
		fmt.Printf("%d/%d\n", m[0][0], m[1][0])
		return err
	})
	// Output: 103993/33102
}

// Carry-lookahead addition. A column of digits makes a carry, stops one or passes
// one on, and a scan finds all the carries at once.
func ExampleScan() {
	const passes = 9 // a column with a larger sum makes a carry
	carries := skeletons.Scan("carries", func(lower, column int) int {
		if column == passes {
			return lower
		}
		return column
	})
	onFourPEs(func(ctx context.Context) error {
		const a, b = "0499950728", "0500049875"
		var columns []int
		for i := range slices.Backward([]byte(a)) {
			columns = append(columns, int(a[i]-'0'+b[i]-'0'))
		}
		decided, err := carries.Run(ctx, columns)
		for i := range slices.Backward(decided) {
			if i > 0 && decided[i-1] > passes {
				columns[i]++
			}
			fmt.Print(columns[i] % 10)
		}
		return err
	})
	// Output: 1000000603
}

// Merge sort.
func ExampleDivideAndConquer() {
	halve := func(items []int) [][]int {
		if len(items) < 2 {
			return nil
		}
		return streams.SplitIntoN(items, 2)
	}
	alreadySorted := func(items []int) []int { return items }
	merge := func(_ context.Context, _ []int, halves [][]int) (merged []int, _ error) {
		a, b := halves[0], halves[1]
		for len(a) > 0 && len(b) > 0 {
			if b[0] < a[0] {
				a, b = b, a
			}
			merged, a = append(merged, a[0]), a[1:]
		}
		return slices.Concat(merged, a, b), nil
	}
	mergeSort := skeletons.DivideAndConquer("mergesort", eden.Pure(halve), eden.Pure(alreadySorted), merge)
	onFourPEs(func(ctx context.Context) error {
		sorted, err := mergeSort.Run(ctx, []int{31, 4, 15, 9, 26, 5, 35, 8, 97, 9, 3})
		fmt.Println(sorted)
		return err
	})
	// Output: [3 4 5 8 9 9 15 26 31 35 97]
}
