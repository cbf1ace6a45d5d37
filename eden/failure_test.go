package eden_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"strings"
	"testing"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts/rtstest"
	"github.com/goeden/goeden/streams"
	"github.com/goeden/goeden/trans"
)

type (
	knownError      struct{ Code int }
	untravellingErr struct{ retry func() }
)

func (e knownError) Error() string       { return fmt.Sprint("code ", e.Code) }
func (e *untravellingErr) Error() string { return fmt.Sprint("retry is set: ", e.retry != nil) }

func init() { trans.Register[knownError]() }

func misbehave(_ context.Context, how string) (int, error) {
	switch how {
	case "sentinels":
		return 0, fmt.Errorf("both: %w", errors.Join(errBoom, fs.ErrNotExist))
	case "registered":
		return 0, fmt.Errorf("wrapped: %w", knownError{7})
	case "untravelling":
		return 0, &untravellingErr{func() {}}
	case "nil pointer":
		return 0, (*untravellingErr)(nil)
	case "panic":
		panic("at the disco")
	case "goexit":
		runtime.Goexit()
	}
	return 1, nil
}

var (
	misbehaving = eden.NewProcess("misbehaving", misbehave)
	lazily      = eden.NewProcess("lazily", eden.Pure(func(how string) ints { return streams.Map(streams.Of("", "", how), misbehave) }))
)

func TestFailureReachesTheReader(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		for process, fail := range map[string]func(how string) error{
			"misbehaving": func(how string) error {
				return errorOf(eden.Instantiate(ctx, misbehaving, how, eden.On(1)).Await(ctx))
			},
			"lazily": func(how string) error {
				return errorOf(eden.Instantiate(ctx, total, call(ctx, t, 1, lazily, how), eden.On(2)).Await(ctx))
			},
		} {
			err := fail("sentinels")
			wraps(t, err, errBoom)
			wraps(t, err, fs.ErrNotExist)
			equal(t, blames(t, err, process, 1), "")
			equal(t, errors.Is(err, eden.ErrLost), false)

			known, _ := errors.AsType[knownError](fail("registered"))
			equal(t, known.Code, 7)
			says(t, fail("untravelling"), "retry is set: true")
			blames(t, fail("nil pointer"), process, 1)
			says(t, fail("goexit"), "Goexit")

			err = fail("panic")
			says(t, err, "at the disco")
			if stack := blames(t, err, process, 1); !strings.Contains(stack, "misbehave") {
				t.Errorf("the stack does not show the panic:\n%s", stack)
			}
		}
		rtstest.Settle(ctx, t)
	})
}

func TestElementsBeforeAFailureArrive(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		read := 0
		err := streams.ForEach(ctx, call(ctx, t, 1, lazily, "sentinels"), func(int) error { read++; return nil })
		wraps(t, err, errBoom)
		equal(t, read, 2)
	})
}

func TestLostPEFailsWhatDependsOnIt(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		source := func() ints { return call(ctx, t, 1, endless, t.Name()) }
		own, unrelated := source(), call(ctx, t, 2, relay, streams.Range(0, 10000))
		futures := []eden.Future[int]{
			eden.Instantiate(ctx, idle, t.Name(), eden.On(1)),
			eden.Instantiate(ctx, force, eden.Instantiate(ctx, idle, t.Name(), eden.On(1)), eden.On(2)),
			eden.Instantiate(ctx, farm, level{1, source()}, eden.On(2)),
			eden.Instantiate(ctx, total, naturals(t.Name()), eden.On(1)),
		}
		_, grandparent := sendErrand(ctx, t.Name()+"/orphan", 1, 2)
		awaitGauge(ctx, t, 2, t.Name()+"/orphan", 1)
		rtstest.Kill(ctx, t, 1)

		failures := []error{streams.ForEach(ctx, own, func(int) error { return nil })}
		for _, f := range append(futures, grandparent) {
			failures = append(failures, errorOf(f.Await(ctx)))
		}
		for _, err := range failures {
			wraps(t, err, eden.ErrLost)
			says(t, err, "PE 1")
		}
		equal(t, len(collect(ctx, t, unrelated)), 10000)
		awaitGauge(ctx, t, 2, t.Name()+"/orphan", 0)
		rtstest.Settle(ctx, t)
	})
}

func TestShuffleFailsWithoutWaitingForItsTurn(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		silent, _ := streams.Pipe[int]()
		ins := []ints{call(ctx, t, 1, relay, silent), call(ctx, t, 2, lazily, "sentinels")}
		wraps(t, errorOf(streams.Collect(ctx, streams.Shuffle(ins))), errBoom)
		rtstest.Settle(ctx, t)
	})
}

// A doomed process panics. On the way it closes the stream of a child, which so
// ends while it still owes a third party a reply, or the rest of one.
type doom struct {
	Reply  eden.Chan[ints]
	Filled bool
}

var (
	bystander = eden.NewProcess("bystander", func(ctx context.Context, d doom) (ints, error) {
		if d.Filled {
			if _, err := eden.Instantiate(ctx, fillSilently, d.Reply).Await(ctx); err != nil {
				return ints{}, err
			}
		}
		return naturals("bystander"), nil
	})
	fillSilently = eden.NewProcess("fillSilently", func(ctx context.Context, name eden.Chan[ints]) (none, error) {
		silent, _ := streams.Pipe[int]()
		return none{}, eden.Fill(ctx, name, silent)
	})
	doomed = eden.NewProcess("doomed", func(ctx context.Context, d doom) (int, error) {
		in, err := bystander.Run(ctx, d)
		if err != nil {
			return 0, err
		}
		return 0, streams.ForEach(ctx, in, func(int) error { panic(errBoom) })
	})
	totalOfReply = eden.NewProcess("totalOfReply", func(ctx context.Context, f eden.Future[ints]) (int, error) {
		in, err := f.Await(ctx)
		if err != nil {
			return 0, err
		}
		return total.Run(ctx, in)
	})
)

func TestCauseWinsOverItsConsequences(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		for i := range 100 {
			name, reply := eden.NewChan[ints](ctx)
			err := errorOf(streams.Collect(ctx, eden.Results([]eden.Future[int]{
				eden.Instantiate(ctx, totalOfReply, reply, eden.On(0)),
				eden.Instantiate(ctx, doomed, doom{name, i%2 == 0}, eden.On(1)),
			})))
			wraps(t, err, errBoom)
			blames(t, err, "doomed", 1)
		}
	})
}

func TestResultsPrefersAFailureToWhatItLeftUndone(t *testing.T) {
	forget := eden.NewProcess("forget", eden.Pure(func(eden.Chan[int]) int { return 0 }))
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		name, undone := eden.NewChan[int](ctx)
		call(ctx, t, 1, forget, name)
		failed := eden.Async(ctx, func(context.Context) (int, error) { return 0, errors.New("the real cause") })
		says(t, errorOf(undone.Await(ctx)), "was not filled")
		says(t, errorOf(failed.Await(ctx)), "the real cause")
		says(t, errorOf(streams.Collect(ctx, eden.Results([]eden.Future[int]{undone, failed}))), "the real cause")
	})
}
