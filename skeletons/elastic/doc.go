// Package elastic has streaming skeletons that survive lost workers and change
// size while they run. They follow MareMare (Buono, Danelutto and Lametti, 2010).
//
// # Bags
//
// [Map], [Reduce] and [MapReduce] take a stream of slices, called bags, which may
// be infinite. They give one result for each bag, in order:
//
//	var sumSquares = elastic.MapReduce("sumSquares", eden.Pure(square), add, 0)
//
//	sums, err := sumSquares.Run(ctx, bags)
//
// The input part scatters each bag as sub-bags. Workers map and pre-reduce them.
// The output part combines the sub-results in order. [Workpool] does the same for
// a stream of single tasks.
//
// # Faults
//
// The input and output parts run on the caller's PE, and keep each bag until its
// result is out. The workers run on the other PEs, one on each. When a PE is lost,
// the sub-bags that it had in hand run again, and a new PE is recruited if the
// launcher can start one. So each result is delivered once, but a function may be
// applied to an item more than once.
//
// An error or panic in a function ends the job, and is not retried, unless it
// wraps [eden.ErrLost]. An item that keeps killing its workers ends the job with
// [ErrGaveUp].
//
// # Steering
//
// [Skeleton.Steer] takes a stream of [Command] beside the bags, and gives a stream
// of [Report] beside the results. With the option [Target], the skeleton sizes
// itself.
package elastic
