// Customskeleton defines a skeleton that the library lacks, branch and bound,
// and finds with it the shortest round trip through some cities.
//
//	customskeleton [--cities N]
package main

import (
	"context"
	"flag"
	"fmt"
	"os"

	"github.com/goeden/goeden/rts"
)

var shortestTour = branchAndBound("tour", extend)

func main() {
	cities := flag.Int("cities", 12, "the number of cities, from 3 to 20")
	flag.Parse()
	if *cities < 3 || *cities > maxCities || flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "usage: customskeleton [--cities N], with N from 3 to %d\n", maxCities)
		os.Exit(2)
	}
	rts.Main(func(ctx context.Context) error {
		best, err := shortestTour.Run(ctx, openings(*cities))
		if err == nil {
			_, err = fmt.Println("length", best.cost, "tour", best.answer)
		}
		return err
	})
}
