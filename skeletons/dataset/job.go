package dataset

import (
	"context"
	"slices"
	"strings"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/skeletons/internal/executor"
	"github.com/goeden/goeden/skeletons/internal/option"
	"github.com/goeden/goeden/skeletons/internal/shuffle"
	"github.com/goeden/goeden/streams"
	"github.com/goeden/goeden/trans"
)

// A Job is a process from an A to a stream of results, so it can be run, spawned and nested as any other.
type Job[A, T any] struct {
	eden.Process[A, streams.Stream[T]]
	build func(A) (*Plan, Set[T], error)
}

// NewJob defines a job, as [eden.NewProcess] does a process. Its Run returns when all the work is
// done and the folders are committed. The results are then on the caller's PE, in memory or on disk.
//
// The caller and each worker call plan, with a copy of the argument. Its law is that it depends only
// on that argument. So the time, a seed, a file's content or anything that follows a map's order belongs
// in the argument, or in [Compute]. The job fails if the operators or a [Label] differ between PEs.
// Go does not show what the operators' functions have captured.
//
// NewJob panics if A or T can hold a stream, future or reply name.
func NewJob[A, T any](name string, plan func(p *Plan, arg A) Set[T]) Job[A, T] {
	mustReplay[A](name)
	mustReplay[T](name)
	build := func(arg A) (*Plan, Set[T], error) {
		arg, err := trans.Clone(arg) // since plan may change it
		if err != nil {
			return nil, Set[T]{}, err
		}
		return newPlan(func(p *Plan) Set[T] { return plan(p, arg) })
	}
	workers := defineWorkers(name, build)
	return Job[A, T]{eden.NewProcess(name, func(ctx context.Context, arg A) (none streams.Stream[T], _ error) {
		p, result, err := build(arg)
		if err != nil {
			return none, err
		}
		blocks, err := p.execute(ctx, result.node(), starter(workers, arg, p))
		if err != nil {
			return none, err
		}
		return executor.Records[T](blocks, executor.Whole), nil
	}), build}
}

// NewStreamJob is [NewJob] for a job whose argument is a finite stream, which plan gets as a set. It
// has the type of a skeleton, and like one does its work when its results are read.
func NewStreamJob[A, T any](name string, plan func(p *Plan, in Set[A]) Set[T]) Job[streams.Stream[A], T] {
	mustReplay[A](name)
	mustReplay[T](name)
	site := callSite()
	build := func(in streams.Stream[A]) (*Plan, Set[T], error) {
		return newPlan(func(p *Plan) Set[T] {
			input := from(p, "the input", in, nil)
			input.op.site = site
			return plan(p, input)
		})
	}
	workers := defineWorkers(name, func(struct{}) (*Plan, Set[T], error) { return build(streams.Of[A]()) })
	return Job[streams.Stream[A], T]{eden.NewProcess(name, func(_ context.Context, in streams.Stream[A]) (streams.Stream[T], error) {
		blocks := streams.New(func(ctx context.Context, yield func(shuffle.Block) bool) error {
			p, result, err := build(in)
			if err != nil {
				return err
			}
			blocks, err := p.execute(ctx, result.node(), starter(workers, struct{}{}, p))
			if err != nil {
				return err
			}
			return shuffle.Pass(ctx, blocks, yield)
		})
		return executor.Records[T](streams.Finally(blocks, in.Close), executor.Whole), nil
	}), build}
}

// Run runs the job from the caller's PE, and returns its results, as [eden.Process.Run] does.
// [NewJob] and [NewStreamJob] say when the work is done.
func (j Job[A, T]) Run(ctx context.Context, arg A) (streams.Stream[T], error) {
	return j.Process.Run(ctx, arg)
}

// Sequential is the job's specification. It computes the same results, and writes the same records,
// in one goroutine and with every set in memory. It needs no runtime, so it suits a unit test.
// It does its work when its results are read, and does not try again after [eden.ErrTransient].
func (j Job[A, T]) Sequential(arg A) streams.Stream[T] {
	p, result, err := j.build(arg)
	if err != nil {
		return streams.Fail[T](err)
	}
	return streams.HandOver(streams.Finally(streams.New(func(ctx context.Context, yield func(T) bool) error {
		results, err := runTwin(ctx, p, result)
		if err == nil {
			slices.Values(results)(yield)
		}
		return err
	}), p.closeSources))
}

// Explain returns the job's stages and shuffles, a line each, as they are for large inputs. It reads no data.
// A run may leave out the shuffle of a join whose other side is small, and add one after a join with a hot key.
func (j Job[A, T]) Explain(arg A) (string, error) {
	p, result, err := j.build(arg)
	if err != nil {
		return "", err
	}
	defer p.closeSources()
	planner := newPlanner(context.Background(), nil, nil, nil)
	for _, output := range p.outputs(result.node()) {
		planner.flowOf(output)
	}
	planner.note("result: %v", planner.flowOf(result.node()).stored)
	return strings.Join(planner.lines, "\n") + "\n", nil
}

func mustReplay[T any](name string) {
	err := trans.CheckReplayable[T]()
	option.Require(err == nil, "dataset: job %q: %v", name, err)
}

func newPlan[T any](plan func(*Plan) Set[T]) (_ *Plan, result Set[T], err error) {
	p := &Plan{turns: map[callStack]uint64{}, identities: map[string]bool{}}
	defer func() {
		switch value := recover().(type) {
		case nil:
		case planError:
			err = value
		default:
			panic(value)
		}
		if err != nil {
			p.closeSources()
		}
	}()
	result = plan(p)
	return p, result, p.finish(result.node())
}
