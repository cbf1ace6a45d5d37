package skeletons

import (
	"cmp"
	"context"
	"fmt"

	"github.com/goeden/goeden/eden"
)

// An Option adjusts a skeleton. Each says which skeletons it applies to, and
// means nothing to the others.
type Option func(*settings)

type settings struct {
	workers, prefetch                    int
	asFinished, noncommutative, periodic bool
	grows                                bool // tasks may add tasks, so their number is not known
}

func configure(options []Option) (s settings) {
	for _, option := range options {
		option(&s)
	}
	return s
}

// Workers sets the number of workers of any skeleton that takes options. The
// default, 0, is one for each PE that is open to the caller.
func Workers(n int) Option {
	mustNotBeNegative("Workers", n)
	return func(s *settings) { s.workers = n }
}

// Prefetch sets how many batches of tasks a workpool's worker holds, counting
// the one that it is working on. The default, 0, is two for a worker whose last
// tasks took up to a tenth of a second each, and otherwise one. More hide a slow
// network, and balance less well.
func Prefetch(batches int) Option {
	mustNotBeNegative("Prefetch", batches)
	return func(s *settings) { s.prefetch = batches }
}

// AsFinished makes a [Workpool] yield its results as they finish.
func AsFinished() Option { return func(s *settings) { s.asFinished = true } }

// Noncommutative makes [MapFold] and [Reduce] keep the operands in input order,
// so that their operator need only be associative.
func Noncommutative() Option { return func(s *settings) { s.noncommutative = true } }

// Periodic joins the two ends of a [Stencil]'s cells.
func Periodic() Option { return func(s *settings) { s.periodic = true } }

func mustNotBeNegative(name string, n int) {
	if n < 0 {
		panic(fmt.Sprintf("skeletons.%s: %d is negative", name, n))
	}
}

// count is at least one, so that Spawn can say why no PE is open.
func (s settings) count(ctx context.Context) int { return cmp.Or(s.workers, eden.NumPE(ctx), 1) }
