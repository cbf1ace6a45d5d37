package skeletons_test

import (
	"context"
	"slices"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/skeletons"
	"github.com/goeden/goeden/streams"
)

// A subject is a skeleton that calls obey in one of its functions, for three
// chores on three workers.
type subject struct {
	start  func(context.Context, []chore) call
	serial bool // it runs the chores one after another
	deaf   bool // the function has no context, and cannot return an error
}

func (s subject) atOnce() int {
	if s.serial {
		return 1
	}
	return 3
}

// A call is either read to its end, or stopped.
type call struct {
	read func(context.Context) error
	stop func(context.Context)
}

func ofValue[A, B any](p eden.Process[A, B], input func([]chore) A) func(context.Context, []chore) call {
	return func(ctx context.Context, chores []chore) call {
		result := eden.Instantiate(ctx, p, input(chores), eden.On(eden.PEs(ctx)[0]))
		return call{func(ctx context.Context) error {
			_, err := result.Await(ctx)
			return err
		}, func(context.Context) { result.Close() }}
	}
}

func ofStream(p eden.Process[chores, chores]) func(context.Context, []chore) call {
	return func(ctx context.Context, in []chore) call {
		results, err := p.Run(ctx, streamOf(in))
		if err != nil {
			results = streams.Fail[chore](err)
		}
		return call{func(ctx context.Context) error {
			_, err := streams.Collect(ctx, results)
			return err
		}, func(context.Context) { results.Close() }}
	}
}

type chores = streams.Stream[chore]

func streamOf(in []chore) chores { return streams.Of(in...) }

func last(_, b chore) chore { return b }

func obeyLast(_, b chore) chore {
	if _, err := obey(context.Background(), b); err != nil {
		panic(err)
	}
	return succeed
}

func obeyFirst(ctx context.Context, c []chore) (chore, error) { return obey(ctx, c[0]) }

func obeyEach(ctx context.Context, in []chore) ([]chore, error) {
	return streams.Collect(ctx, streams.Map(streamOf(in), obey))
}

func keep(_ context.Context, in []chore, _ [][]chore) ([]chore, error) { return in, nil }

func ignoreAll(context.Context, []chore, int, [][]chore) ([]chore, error) { return nil, nil }

func pipelineFailingAt(name string, at int) subject {
	stage := slices.Repeat([]func(context.Context, chores) (chores, error){eden.Pure(same[chores])}, 3)
	stage[at] = mapped(obey)
	return subject{start: ofStream(skeletons.Pipeline(name, skeletons.Then(skeletons.Then(skeletons.Stage(stage[0]), stage[1]), stage[2]))), serial: true}
}

func singletons(in []int) [][]int {
	if len(in) == 1 {
		return nil
	}
	return slices.Collect(slices.Chunk(in, 1))
}

// iteration's state is the number of the round.
func iteration(in []chore) skeletons.Iteration[[]chore, []int] {
	return skeletons.Iteration[[]chore, []int]{Parts: singletons(in), State: one(0)}
}

var three = skeletons.Workers(3)

var subjects = map[string]subject{
	"ParMap":               {start: ofValue(skeletons.ParMap("obey/parmap", obey), same)},
	"Farm":                 {start: ofStream(skeletons.Farm("obey/farm", obey, three))},
	"Workpool":             {start: ofStream(skeletons.Workpool("obey/workpool", obey, three))},
	"Workpool as finished": {start: ofStream(skeletons.Workpool("obey/finished", obey, three, skeletons.AsFinished()))},
	"GrowingWorkpool": {start: ofStream(skeletons.GrowingWorkpool("obey/growing", func(ctx context.Context, c chore, add func(chore)) (chore, error) {
		if c%acts != succeed {
			add(succeed)
		}
		return obey(ctx, c)
	}, three))},
	"Deal":                   {start: ofStream(dealt("obey/deal", obey, 3))},
	"MapFold":                {start: ofValue(skeletons.MapFold("obey/mapfold", obey, last, succeed, three), streamOf)},
	"MapFold noncommutative": {start: ofValue(skeletons.MapFold("obey/ordered", obey, last, succeed, three, skeletons.Noncommutative()), streamOf)},
	"Reduce":                 {start: ofValue(skeletons.Reduce("obey/reduce", obeyLast, succeed, three), streamOf), deaf: true},
	"Scan": {start: ofValue(skeletons.Scan("obey/scan", obeyLast, three), func(c []chore) []chore {
		return []chore{succeed, c[0], succeed, c[1], succeed, c[2]}
	}), deaf: true},

	"Pipeline's first stage":  pipelineFailingAt("obey/first", 0),
	"Pipeline's middle stage": pipelineFailingAt("obey/middle", 1),
	"Pipeline's last stage":   pipelineFailingAt("obey/last", 2),
	"Pipeline of values":      {start: ofValue(skeletons.Pipeline("obey/values", skeletons.Then(skeletons.Stage(eden.Pure(same[[]chore])), obeyEach)), same), serial: true},

	"DivideAndConquer's solve": {start: ofValue(skeletons.DivideAndConquer("obey/solve", eden.Pure(singletons), obeyEach, keep, three), same)},
	"DivideAndConquer's divide": {start: ofValue(skeletons.DivideAndConquer("obey/divide", func(ctx context.Context, in []chore) (_ [][]chore, err error) {
		if len(in) == 1 {
			_, err = obey(ctx, in[0])
		}
		return singletons(in), err
	}, eden.Pure(same[[]chore]), keep, three), same)},
	"DivideAndConquer's combine": {start: ofValue(skeletons.DivideAndConquer("obey/combine", eden.Pure(singletons), eden.Pure(same[[]chore]),
		func(ctx context.Context, in []chore, _ [][]chore) ([]chore, error) { return obeyEach(ctx, in) }, three), same), serial: true},

	"Ring": {start: ofValue(skeletons.Ring("obey/ring", func(ctx context.Context, in []chore, ring *link) ([]chore, error) {
		if _, err := obeyEach(ctx, in); err != nil {
			return nil, err
		}
		return ring.Shift(in)
	}), singletons)},
	// Nodes that do not obey are waiting for a message from the one that does.
	"Ring that waits": {start: ofValue(skeletons.Ring("obey/waiting", func(ctx context.Context, in []chore, ring *link) ([]chore, error) {
		if ring.Self > 0 {
			if _, err := ring.Receive(); err != nil {
				return nil, err
			}
		}
		if _, err := obeyEach(ctx, in); err != nil {
			return nil, err
		}
		return in, ring.Send(in)
	}), singletons), serial: true},
	"Torus": {start: ofValue(skeletons.Torus("obey/torus", func(ctx context.Context, in []chore, row, column *link) ([]chore, error) {
		if _, err := obeyEach(ctx, in); err != nil {
			return nil, err
		}
		if _, err := row.Shift(in); err != nil {
			return nil, err
		}
		return column.Shift(in)
	}), func(c []chore) [][][]chore { return [][][]chore{singletons(c), make([][]chore, 3)} })},
	"AllToAll's scatter": {start: ofValue(skeletons.AllToAll("obey/scatter", func(ctx context.Context, in []chore, _, n int) ([][]chore, error) {
		_, err := obeyEach(ctx, in)
		return make([][]chore, n), err
	}, ignoreAll), func(c []chore) [][]chore { return append([][]chore{nil}, singletons(c)...) })},
	"AllToAll's gather": {start: ofValue(skeletons.AllToAll("obey/gather", func(_ context.Context, _ []chore, _, n int) ([]ints, error) {
		return streams.Unshuffle(streams.Iterate(0, same[int]), n), nil
	}, func(ctx context.Context, in []chore, _ int, _ []ints) ([]chore, error) { return obeyEach(ctx, in) }), singletons)},
	"AllGather": {start: ofValue(skeletons.AllGather("obey/allgather", obeyEach, ignoreAll), singletons)},
	"AllReduce": {start: ofValue(skeletons.AllReduce("obey/allreduce", eden.Pure(same[[]chore]), addInto,
		func(ctx context.Context, in, _ []chore) ([]chore, error) { return obeyEach(ctx, in) }), singletons)},

	"Iterate's step": {start: ofValue(skeletons.Iterate("obey/step", func(ctx context.Context, in []chore, round []int) ([]chore, error) {
		if round[0] < 2 {
			return nil, nil
		}
		return obeyEach(ctx, in)
	}, func(_ context.Context, round []int, _ [][]chore) ([]int, bool, error) {
		return one(round[0] + 1), round[0] == 2, nil
	}), iteration)},
	"Iterate's next": {start: ofValue(skeletons.Iterate("obey/next", func(_ context.Context, in []chore, _ []int) ([]chore, error) { return slices.Clone(in), nil },
		func(ctx context.Context, round []int, in [][]chore) ([]int, bool, error) {
			_, err := obeyEach(ctx, in[round[0]])
			return one(round[0] + 1), round[0] == 2, err
		}), iteration), serial: true},
	"Stencil": {start: ofValue(skeletons.Stencil("obey/stencil", 1, func(ctx context.Context, _ int, around []chore) (chore, bool, error) {
		c, err := obey(ctx, around[1])
		return c, false, err
	}, three, skeletons.Periodic()), func(c []chore) skeletons.Grid[chore] { return skeletons.Grid[chore]{Cells: c, Rounds: 2} })},

	"Farm of ParMap": {start: ofStream(skeletons.Farm("obey/outer",
		skeletons.Fuse(skeletons.Fuse(eden.Pure(func(c chore) []chore { return []chore{succeed, c} }), skeletons.ParMap("obey/inner", obey).Run), obeyFirst), three))},
}
