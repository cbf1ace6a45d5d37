package skeletons_test

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/skeletons"
)

// Warshall's shortest paths. Each node has one row of the distances, and in step
// k the row of node k goes around the ring.
func ExampleRing() {
	warshall := skeletons.Ring("warshall", func(_ context.Context, row []int, ring *skeletons.Link[[]int]) (_ []int, err error) {
		for k := range ring.Nodes {
			viaK := row
			if k != ring.Self {
				viaK, err = ring.Receive()
			}
			if err == nil && k != (ring.Self+1)%ring.Nodes {
				err = ring.Send(viaK)
			}
			if err != nil {
				return nil, err
			}
			for j := range row {
				row[j] = min(row[j], row[k]+viaK[j])
			}
		}
		return row, nil
	})
	onFourPEs(func(ctx context.Context) error {
		const far = 1_000_000
		distances, err := warshall.Run(ctx, [][]int{
			{0, 3, far, 7},
			{8, 0, 2, far},
			{5, far, 0, 1},
			{2, far, far, 0},
		})
		fmt.Println(distances)
		return err
	})
	// Output: [[0 3 5 6] [5 0 2 3] [3 6 0 1] [2 5 7 0]]
}

// Cannon's matrix product. After a skew, the elements of a travel along the rows
// and those of b along the columns. A real program would give each node a block.
func ExampleTorus() {
	type cell struct{ a, b int }
	cannon := skeletons.Torus("cannon", func(_ context.Context, c cell, row, column *skeletons.Link[int]) (sum int, err error) {
		for range row.Nodes {
			sum += c.a * c.b
			if c.a, err = row.Shift(c.a); err != nil {
				return 0, err
			}
			if c.b, err = column.Shift(c.b); err != nil {
				return 0, err
			}
		}
		return sum, nil
	})
	onFourPEs(func(ctx context.Context) error {
		a := [][]int{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}
		b := [][]int{{1, 0, 2}, {0, 1, 0}, {1, 1, 0}}
		skewed := make([][]cell, len(a))
		for i := range a {
			for j := range a {
				k := (i + j) % len(a)
				skewed[i] = append(skewed[i], cell{a[i][k], b[k][j]})
			}
		}
		product, err := cannon.Run(ctx, skewed)
		fmt.Println(product)
		return err
	})
	// Output: [[4 5 2] [10 11 8] [16 17 14]]
}

// Bucket sort of numbers below 100. Each node sorts one range of them.
func ExampleAllToAll() {
	bucketSort := skeletons.AllToAll("bucketsort",
		func(_ context.Context, items []int, _, n int) ([][]int, error) {
			buckets := make([][]int, n)
			for _, item := range items {
				buckets[item*n/100] = append(buckets[item*n/100], item)
			}
			return buckets, nil
		},
		func(_ context.Context, _ []int, _ int, received [][]int) ([]int, error) {
			return slices.Sorted(slices.Values(slices.Concat(received...))), nil
		})
	onFourPEs(func(ctx context.Context) error {
		sorted, err := bucketSort.Run(ctx, [][]int{{71, 8, 40}, {33, 99, 2}, {65, 50, 18}})
		fmt.Println(sorted)
		return err
	})
	// Output: [[2 8 18 33] [40 50 65] [71 99]]
}

// The forces in an n-body problem on a line. Each node needs every body to find
// the pull on its own.
func ExampleAllGather() {
	type body struct{ mass, at float64 }
	forces := skeletons.AllGather("bodies", eden.Pure(func(own body) body { return own }),
		func(_ context.Context, own body, self int, all []body) (force float64, _ error) {
			for i, other := range all {
				if d := other.at - own.at; i != self {
					force += math.Copysign(own.mass*other.mass/(d*d), d)
				}
			}
			return force, nil
		})
	onFourPEs(func(ctx context.Context) error {
		pulls, err := forces.Run(ctx, []body{{4, 0}, {1, 2}, {8, 4}})
		fmt.Println(pulls)
		return err
	})
	// Output: [3 1 -4]
}

// A vector that is spread over the nodes is scaled to length one.
func ExampleAllReduce() {
	squares := func(part []float64) (sum float64) {
		for _, x := range part {
			sum += x * x
		}
		return sum
	}
	normalise := skeletons.AllReduce("normalise", eden.Pure(squares), func(a, b float64) float64 { return a + b },
		func(_ context.Context, part []float64, total float64) ([]float64, error) {
			for i := range part {
				part[i] /= math.Sqrt(total)
			}
			return part, nil
		})
	onFourPEs(func(ctx context.Context) error {
		unit, err := normalise.Run(ctx, [][]float64{{1, 3}, {4, 5}, {7}})
		fmt.Println(unit)
		return err
	})
	// Output: [[0.1 0.3] [0.4 0.5] [0.7]]
}
