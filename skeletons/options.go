package skeletons

import (
	"cmp"
	"context"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/skeletons/internal/option"
)

// An Option adjusts a skeleton. Each says which skeletons it applies to, and
// the others panic when they are defined with it.
type Option func(*settings)

type settings struct {
	given                                option.Given
	workers, prefetch                    int
	asFinished, noncommutative, periodic bool
	handOver                             bool
	workersArrive                        bool // a worker gets nothing until it has sent an empty report
	sentOnce                             bool // the tasks hold streams or futures
	grows                                bool // tasks may add tasks, so their number is not known
}

// configure refuses any option but Workers and those that apply.
func configure(skeleton, name string, options []Option, apply ...string) settings {
	s := option.Apply(options)
	s.given.MustApply("skeletons."+skeleton, name, apply...)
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
// network, and balance less well. It applies to the workpools, and to a fold
// that is [Noncommutative].
func Prefetch(batches int) Option {
	mustNotBeNegative("Prefetch", batches)
	return func(s *settings) {
		s.prefetch = batches
		s.given.Add("Prefetch")
	}
}

// AsFinished makes a [Workpool] yield its results as they finish.
func AsFinished() Option {
	return func(s *settings) {
		s.asFinished = true
		s.given.Add("AsFinished")
	}
}

// Noncommutative makes [MapFold] and [Reduce] keep the operands in input order,
// so that their operator need only be associative.
func Noncommutative() Option {
	return func(s *settings) {
		s.noncommutative = true
		s.given.Add("Noncommutative")
	}
}

// Periodic joins the two ends of a [Stencil]'s cells.
func Periodic() Option {
	return func(s *settings) {
		s.periodic = true
		s.given.Add("Periodic")
	}
}

// HandOver promises that a skeleton's functions give up what they return, and the
// tasks that they add: each is new memory, which they never touch again. That saves
// the copy which the skeleton would otherwise keep. It applies to [Farm], the
// workpools, [MapFold], [DivideAndConquer] and [Stencil].
func HandOver() Option {
	return func(s *settings) {
		s.handOver = true
		s.given.Add("HandOver")
	}
}

func mustNotBeNegative(name string, n int) {
	option.Require(n >= 0, "skeletons.%s: %d is negative", name, n)
}

// count is at least one, so that Spawn can say why no PE is open.
func (s settings) count(ctx context.Context) int { return cmp.Or(s.workers, eden.NumPE(ctx), 1) }
