package flow

import (
	"context"
	"reflect"
	"sync"

	"github.com/goeden/goeden/internal/shape"
)

// A Pipe is the writing end of a queue with no bound. It is safe for concurrent use.
type Pipe[T any] struct {
	mu    sync.Mutex
	queue *queue
	one   [1]T
}

// NewPipe returns a pipe, and the source of what is sent to it.
func NewPipe[T any]() (*Pipe[T], Source[T]) {
	q := newQueue(reflect.TypeFor[[]T]())
	q.grant(Unbounded)
	return &Pipe[T]{queue: q}, pulling[T](q.pull, q.close)
}

// Send adds item. If either end is closed it discards item, and returns false.
func (p *Pipe[T]) Send(item T) (sent bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.one[0] = item; p.queue.ended.Load() != nil {
		shape.Discard(p.one[:])
	} else {
		sent = push(context.Background(), p.queue, p.one[:]) // it never waits
	}
	p.one = [1]T{}
	return sent
}

// End ends the source with err, which may be nil. Only the first call counts.
func (p *Pipe[T]) End(err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.queue.end(err)
}
