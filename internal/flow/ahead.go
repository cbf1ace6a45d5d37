package flow

import (
	"context"

	"github.com/goeden/goeden/internal/fault"
	"github.com/goeden/goeden/internal/handle"
	"github.com/goeden/goeden/internal/shape"
)

// evaluate runs s into q in the background, until it ends or stop is called.
func (q *queue[T]) evaluate(ctx context.Context, s Source[T], window Load) (stop func()) {
	ctx, finish := Evaluation(ctx)
	q.grant(window)
	go fault.Guard(func() error {
		var failure error
		err := s.Run(ctx, func(chunk []T) (more bool) {
			more, failure = q.push(ctx, chunk)
			return more
		})
		if failure != nil {
			return failure
		}
		return err
	}, func(err error) {
		complete := err == nil && !q.closed.Load() // now: a reader that sees the end closes the queue
		q.end(err)
		finish(complete || shape.Holds[T](), err)
	})
	return func() {
		if q.ended.Load() == nil {
			finish(shape.Holds[T](), nil)
		}
		q.close()
	}
}

// Ahead evaluates s in the background, as far as window ahead of its reader.
func Ahead[T any](ctx context.Context, s Source[T], window Load) Source[T] {
	q := newQueue[T]()
	return Source[T]{Pull: q.pull, OnFail: s.OnFail, Release: q.evaluate(ctx, s, window)}
}

// A Mover is a stream's handle, as code sees it that does not know its element
// type. A batch is a slice of that type.
type Mover interface {
	handle.Handle
	// Export takes the stream, to send it to another process.
	Export() (Outflow, error)
	// Import returns the handle of a stream that arrives. It works on a nil Mover.
	Import(Inflow) handle.Handle
}

// An Outflow is a stream being evaluated for a reader elsewhere.
type Outflow interface {
	// Start begins the evaluation, with window as its first credit.
	Start(ctx context.Context, window Load)
	// Take waits for a batch, which the caller may keep. After the last it
	// returns nil and the stream's error, which is the context's cause if that
	// ends first. Once abort is closed it may return nil with no error.
	Take(abort <-chan struct{}) (batch any, load Load, err error)
	// Discard gives up the handles in a batch that could not be sent.
	Discard(batch any)
	// Grant adds credit.
	Grant(Load)
	// Close ends the evaluation, started or not.
	Close()
}

// An Inflow is a stream whose producer is elsewhere. Its methods are those of a Source.
type Inflow interface {
	Pull(ctx context.Context) (batch any, err error)
	Release()
	OnFail(func(error))
}

func (c *cell[T]) Export() (Outflow, error) {
	source := c.source.Swap(nil)
	if source == nil {
		return nil, ErrTaken
	}
	return &outflow[T]{source: *source, queue: newQueue[T](), stop: source.Close}, nil
}

func (*cell[T]) Import(in Inflow) handle.Handle {
	return New(Source[T]{Release: in.Release, OnFail: in.OnFail, Pull: func(ctx context.Context) ([]T, error) {
		batch, err := in.Pull(ctx)
		chunk, _ := batch.([]T)
		return chunk, err
	}}).cell
}

type outflow[T any] struct {
	source Source[T]
	queue  *queue[T]
	stop   func()
}

func (o *outflow[T]) Start(ctx context.Context, window Load) {
	stop := o.queue.evaluate(ctx, o.source, window)
	// The reader hears of a cancellation even if the producer ignores it.
	unfollow := Follow(ctx, o.queue.end)
	o.stop = func() {
		unfollow()
		stop()
	}
}

func (o *outflow[T]) Take(abort <-chan struct{}) (any, Load, error) {
	for {
		chunk, load, ended := o.queue.poll(segmentBytes)
		if chunk != nil {
			return chunk, load, nil
		}
		if ended != nil {
			return nil, load, *ended
		}
		select {
		case <-o.queue.ready:
		case <-abort:
			return nil, load, nil
		}
	}
}

func (o *outflow[T]) Discard(batch any) { shape.Discard(batch.([]T)) }
func (o *outflow[T]) Grant(l Load)      { o.queue.grant(l) }
func (o *outflow[T]) Close()            { o.stop() }
