package main

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/goeden/goeden/streams"
)

const maxCities = 20

// distance is between cities scattered from a fixed seed, so every PE has the same map.
var distance = func() (d [maxCities][maxCities]int64) {
	r := rand.New(rand.NewPCG(1, 1))
	var x, y [maxCities]int
	for i := range d {
		x[i], y[i] = r.IntN(1000), r.IntN(1000)
		for j := range i {
			d[i][j] = int64(math.Round(math.Hypot(float64(x[i]-x[j]), float64(y[i]-y[j]))))
			d[j][i] = d[i][j]
		}
	}
	return d
}()

// A route is all the cities, of which the first few are fixed.
type route struct {
	cities []int
	fixed  int
	length int64 // of the fixed part
}

// visit fixes the city at position i as the next, in place.
func (r route) visit(i int) route {
	r.swap(i)
	return route{r.cities, r.fixed + 1, r.length + distance[r.cities[r.fixed-1]][r.cities[r.fixed]]}
}

func (r route) swap(i int) { r.cities[r.fixed], r.cities[i] = r.cities[i], r.cities[r.fixed] }

// openings are the routes through n cities that have left city 0 and made two stops.
func openings(n int) streams.Stream[route] {
	var all []route
	for first := 1; first < n; first++ {
		for second := 2; second < n; second++ {
			cities := make([]int, n)
			for i := range cities {
				cities[i] = i
			}
			all = append(all, route{cities: cities, fixed: 1}.visit(first).visit(second))
		}
	}
	return streams.Of(all...)
}

// extend tries every way to finish a route that may still beat the bound.
func extend(ctx context.Context, r route, bound func() int64, offer func(solution[[]int])) error {
	if r.fixed == len(r.cities) {
		offer(solution[[]int]{slices.Clone(r.cities), r.length + distance[r.cities[r.fixed-1]][0]})
	}
	for i := r.fixed; i < len(r.cities) && r.length < bound(); i++ {
		if err := extend(ctx, r.visit(i), bound, offer); err != nil {
			return err
		}
		r.swap(i)
	}
	return ctx.Err()
}
