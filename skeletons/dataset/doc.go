// Package dataset runs jobs of many stages, whose data stays on the workers: joins, groups,
// sorts and loops, over more data than fits in memory. A job survives the loss of any PE but its caller's.
//
// A job is a function from its argument to a plan:
//
//	var revenue = dataset.NewJob("revenue", func(p *dataset.Plan, paths []string) dataset.Keyed[string, float64] {
//		sales := dataset.Read(p, files.CSVOf[Sale](paths))
//		prices := dataset.Key(sales, func(s Sale) (string, float64) { return s.Shop, s.Price })
//		return dataset.Fold(prices, func(a, b float64) float64 { return a + b })
//	})
//
//	totals, err := revenue.Run(ctx, paths)
//
// # Operators
//
// A [Set] starts from [Read], [From] or [Of]. [Map], [Filter], [FlatMap] and their Try forms take
// a record at a time, and [MapPartitions] a partition. [Key] makes a [Keyed] set, for [Fold], [Combine],
// [Group], [Join], [CoGroup] and their kin. [Sort] and [Top] give a set an order.
//
// [Count], [Reduce], [Collect], [Lookup] and [Compute] make a [Value], which the functions of later operators
// can read. [Loop] and [Iterate] repeat part of a plan. A job returns one set as a stream, and can [Write] any number.
//
// # Stages
//
// The operators between two shuffles are fused into one pass, which is a stage. A set that is already
// partitioned by its key is not shuffled again, and one that is used twice is stored. Measured sizes
// choose the number of tasks, and how a join is done. [Job.Explain] lists the stages.
//
// Stages run one after another, and a set that leads to no result and no folder is never computed.
//
//   - A shuffle has 64 to 4,096 buckets, by the size of the input. Tasks take equal shares of their
//     bytes, at most about 128 MiB each.
//   - Folds and joins leave a set partitioned by its key, and [Filter] and [MapValues] keep it so.
//   - A set that is used twice, or in a loop, is stored. Outside loops, files are read again
//     instead.
//
// Records and keys that hold only numbers, bools and strings, in up to 32 fields, are the fastest.
// They are hashed and packed by column, and a column of numbers takes only the bytes in which they
// differ. A record with a time, a slice or a type that has its own marshaler goes through the
// general encoding.
//
// # Faults
//
// Lost PEs, slow tasks and errors are handled as by [mapreduce.Durable]. An error that does not
// wrap [eden.ErrTransient] ends the job. So does a panic, even if another operator's function
// recovers from it.
//
// Two rare events make the job start afresh, up to three times in all. One is the loss of both
// copies of a loop's set. The other is a task that comes out differently after a loop has gone on
// from it.
//
// With a checkpoint, a rerun skips each finished task, and each finished round of a loop. Only the
// last round is kept. The tasks inside a round are saved only if the round before it, or the work
// before the loop, took over 10 s. A resumed job cuts its tasks as the first run did.
//
// # What functions may do
//
// Each record counts once, but a function may be applied to it more than once: after a loss, and in
// a backup of a task that is overdue. A function need not be deterministic. If a task comes out
// differently when it runs again, all that used its earlier output runs again too.
//
// A function owns its arguments, and the job keeps a copy of what it returns or emits. Each worker has
// its own plan and runs one task at a time, so the functions can share a scratch buffer that the plan's function makes.
// They must keep no other state, such as a counter or a random generator, since each worker's would start afresh.
package dataset
