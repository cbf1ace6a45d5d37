package skeletons_test

import (
	"context"
	"fmt"
	"math"

	"github.com/goeden/goeden/skeletons"
	"github.com/goeden/goeden/streams"
)

// Gradient descent fits a line to points. The points stay with their workers, and
// only the line and the gradients travel.
func ExampleIterate() {
	type (
		point struct{ x, y float64 }
		line  struct{ slope, offset float64 }
	)
	gradient := func(_ context.Context, points []point, l line) (g line, _ error) {
		for _, p := range points {
			miss := l.slope*p.x + l.offset - p.y
			g = line{g.slope + miss*p.x, g.offset + miss}
		}
		return g, nil
	}
	descend := func(_ context.Context, l line, gradients []line) (_ line, done bool, _ error) {
		const rate = 0.1
		before := l
		for _, g := range gradients {
			l = line{l.slope - rate*g.slope, l.offset - rate*g.offset}
		}
		return l, math.Hypot(l.slope-before.slope, l.offset-before.offset) <= 1e-9, nil
	}
	fit := skeletons.Iterate("fit", gradient, descend)
	onFourPEs(func(ctx context.Context) error {
		points := []point{{-2, -3}, {-1, -1.5}, {0, 1}, {1, 3.5}, {2, 5}}
		l, err := fit.Run(ctx, skeletons.Iteration[[]point, line]{Parts: streams.SplitIntoN(points, 2)})
		fmt.Printf("y = %.3fx + %.3f\n", l.slope, l.offset)
		return err
	})
	// Output: y = 2.100x + 1.000
}

// Jacobi's method finds the steady heat in a plate whose top edge is hot. A cell
// of the stencil is one row of the plate.
func ExampleStencil() {
	jacobi := skeletons.Stencil("jacobi", 1, func(_ context.Context, _ int, around [][]float64) (_ []float64, settled bool, _ error) {
		above, row, below := around[0], around[1], around[2]
		next, change := make([]float64, len(row)), 0.0
		for x := 1; x < len(row)-1; x++ {
			next[x] = (above[x] + below[x] + row[x-1] + row[x+1]) / 4
			change = max(change, math.Abs(next[x]-row[x]))
		}
		return next, change < 1e-6, nil
	})
	onFourPEs(func(ctx context.Context) error {
		cold := make([]float64, 5)
		plate, err := jacobi.Run(ctx, skeletons.Grid[[]float64]{Cells: [][]float64{{0, 112, 112, 112, 0}, cold, cold, cold, cold}, Rounds: 1000})
		for _, row := range plate.Cells {
			fmt.Printf("%3.0f\n", row)
		}
		return err
	})
	// Output:
	// [  0 112 112 112   0]
	// [  0  48  59  48   0]
	// [  0  21  28  21   0]
	// [  0   8  11   8   0]
	// [  0   0   0   0   0]
}
