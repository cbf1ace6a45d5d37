package skeletons_test

import (
	"context"
	"fmt"
	"iter"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/skeletons"
	"github.com/goeden/goeden/streams"
)

// The Lucas-Lehmer test tells whether 2^p - 1 is prime. Each p gets a process.
func ExampleParMap() {
	lucasLehmer := skeletons.ParMap("mersenne", eden.Pure(func(p int) bool {
		one, two, s := big.NewInt(1), big.NewInt(2), big.NewInt(4)
		m := new(big.Int).Lsh(one, uint(p))
		m.Sub(m, one)
		for range p - 2 {
			s.Mul(s, s).Sub(s, two).Mod(s, m)
		}
		return s.Sign() == 0
	}))
	onFourPEs(func(ctx context.Context) error {
		prime, err := lucasLehmer.Run(ctx, []int{521, 523, 607, 613})
		fmt.Println(prime)
		return err
	})
	// Output: [true false true false]
}

// The rows of the Mandelbrot set are dealt in turn, and come back in order.
func ExampleFarm() {
	mandelbrot := skeletons.Farm("mandelbrot", eden.Pure(func(y int) (row string) {
		for x := -16; x <= 4; x++ {
			c, z := complex(float64(x)/8+0.01, float64(y)/4), 0i
			for i := 0; i < 20 && real(z)*real(z)+imag(z)*imag(z) <= 4; i++ {
				z = z*z + c
			}
			row += map[bool]string{true: "#", false: "."}[real(z)*real(z)+imag(z)*imag(z) <= 4]
		}
		return row
	}))
	onFourPEs(func(ctx context.Context) error {
		rows, err := mandelbrot.Run(ctx, streams.Range(-3, 4))
		if err != nil {
			return err
		}
		picture, err := streams.Collect(ctx, rows)
		fmt.Println(strings.Join(picture, "\n"))
		return err
	})
	// Output:
	// ..............##.....
	// ............#######..
	// .......###.#########.
	// ###################..
	// .......###.#########.
	// ............#######..
	// ..............##.....
}

// The digit sums of factorials. The large numbers never leave their workers.
func ExampleFuse() {
	factorial := func(n int) *big.Int { return new(big.Int).MulRange(1, int64(n)) }
	digitSum := func(n *big.Int) (sum int) {
		for _, digit := range n.String() {
			sum += int(digit - '0')
		}
		return sum
	}
	sums := skeletons.ParMap("digits", skeletons.Fuse(eden.Pure(factorial), eden.Pure(digitSum)))
	onFourPEs(func(ctx context.Context) error {
		results, err := sums.Run(ctx, []int{10, 100, 1000})
		fmt.Println(results)
		return err
	})
	// Output: [27 648 10539]
}

// Trial division takes from a few steps to many thousands, so no fixed share would be fair.
func ExampleWorkpool() {
	factorise := skeletons.Workpool("factors", eden.Pure(func(n int) (factors []int) {
		for p := 2; p*p <= n; p++ {
			for ; n%p == 0 && n > p; n /= p {
				factors = append(factors, p)
			}
		}
		return append(factors, n)
	}))
	onFourPEs(func(ctx context.Context) error {
		results, err := factorise.Run(ctx, streams.Of(1<<31-1, 360, 1<<29-1, 123_456_789))
		if err != nil {
			return err
		}
		return streams.ForEach(ctx, results, func(factors []int) error {
			_, err := fmt.Println(factors)
			return err
		})
	})
	// Output:
	// [2147483647]
	// [2 2 2 3 3 5]
	// [233 1103 2089]
	// [3 3 3607 3803]
}

// A task of the eight queens problem is a partial board: the column of the queen
// in each row so far. It adds the boards with one more queen.
func ExampleGrowingWorkpool() {
	queens := skeletons.GrowingWorkpool("queens", func(_ context.Context, board []int, add func([]int)) (solved bool, _ error) {
		for column := range 8 {
			safe := true
			for row, other := range board {
				apart := len(board) - row
				safe = safe && column != other && column != other-apart && column != other+apart
			}
			if safe {
				add(slices.Concat(board, []int{column}))
			}
		}
		return len(board) == 8, nil
	})
	onFourPEs(func(ctx context.Context) error {
		boards, err := queens.Run(ctx, streams.Of([]int{}))
		if err != nil {
			return err
		}
		solutions, err := streams.Collect(ctx, streams.Filter(boards, func(solved bool) bool { return solved }))
		fmt.Println(len(solutions), "solutions")
		return err
	})
	// Output: 92 solutions
}

// Each worker counts the primes among the numbers that it draws, and returns
// just its count.
func ExampleDeal() {
	counters := skeletons.ParMap("primes", func(ctx context.Context, hand skeletons.Hand[int]) (int, error) {
		primes := streams.Filter(hand.Tasks(), func(n int) bool { return big.NewInt(int64(n)).ProbablyPrime(0) })
		return streams.Fold(ctx, primes, func(count, _ int) int { return count + 1 }, 0)
	})
	onFourPEs(func(ctx context.Context) error {
		counts, err := counters.Run(ctx, skeletons.Deal(ctx, streams.Range(0, 10_000), 2))
		if err == nil {
			fmt.Println(counts[0] + counts[1])
		}
		return err
	})
	// Output: 1229
}

// Run-length coding in three stages of different types, which work at the same time.
func ExamplePipeline() {
	type run struct {
		letter rune
		length int
	}
	letters := func(text string) streams.Stream[rune] { return streams.Of([]rune(text)...) }
	runs := func(in streams.Stream[rune]) streams.Stream[run] {
		return streams.Transform(in, func(_ context.Context, letters iter.Seq[rune], yield func(run) bool) error {
			var current run
			for letter := range letters {
				if letter != current.letter && current.length > 0 {
					if !yield(current) {
						return nil
					}
					current.length = 0
				}
				current = run{letter, current.length + 1}
			}
			if current.length > 0 {
				yield(current)
			}
			return nil
		})
	}
	code := func(ctx context.Context, in streams.Stream[run]) (string, error) {
		return streams.Fold(ctx, in, func(text string, r run) string { return text + strconv.Itoa(r.length) + string(r.letter) }, "")
	}
	compress := skeletons.Pipeline("compress", skeletons.Then(skeletons.Then(skeletons.Stage(eden.Pure(letters)), eden.Pure(runs)), code))
	onFourPEs(func(ctx context.Context) error {
		coded, err := compress.Run(ctx, "aaaabccdddddd")
		fmt.Println(coded)
		return err
	})
	// Output: 4a1b2c6d
}
