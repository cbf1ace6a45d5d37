package flow

import (
	"context"
	"math"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/goeden/goeden/internal/shape"
)

// A Load is an amount of elements, and the memory that they hold.
type Load struct{ Items, Bytes int64 }

// Plus returns the sum of two loads.
func (l Load) Plus(m Load) Load { return Load{l.Items + m.Items, l.Bytes + m.Bytes} }

// Unbounded is a window that never fills.
var Unbounded = Load{math.MaxInt64 / 2, math.MaxInt64 / 2}

// Window returns w, less what the runtime behind ctx does not allow.
func Window(ctx context.Context, w Load) Load {
	if limit := hooksOf(ctx).Window; limit > 0 {
		w.Items = min(w.Items, int64(limit))
	}
	return w
}

// LocalWindow bounds the queues between the goroutines of one process.
var LocalWindow = Load{Items: 4096, Bytes: 1 << 20}

// segmentBytes bounds a chunk, and so the elements that a queue keeps alive
// after they were taken.
const segmentBytes = 128 << 10

// A segment is filled once, from the front, and never reused.
type segment[T any] struct {
	items  []T
	ends   []int64 // the bytes in items[:i+1], if elements differ in size
	filled atomic.Int64
	next   atomic.Pointer[segment[T]]
}

// A queue takes elements from one producer to one consumer. Publishing costs
// the producer one atomic store and no lock, so each element is published at
// once, and the consumer takes as a chunk whatever has piled up.
//
// The producer waits while it has pushed as much as was granted, in elements
// or in bytes. Any credit at all admits an element, however large.
type queue[T any] struct {
	// The producer's side.
	tail       *segment[T]
	tailItems  int
	tailBytes  int64
	pushed     Load
	itemBytes  int64
	referenced func(*T) int
	full       func(context.Context) error // waits on room

	grantedItems, grantedBytes atomic.Int64
	room                       Signal
	armed                      atomic.Bool // the consumer found nothing, and wants wake called
	wake                       func()
	ended                      atomic.Pointer[error]
	closed                     atomic.Bool

	// The consumer's side. The lock is for close, which either side may finish.
	mu    sync.Mutex
	head  *segment[T]
	taken int64
	ready Signal
}

func newQueue[T any]() *queue[T] {
	q := &queue[T]{
		itemBytes:  max(1, int64(reflect.TypeFor[T]().Size())),
		referenced: shape.Referenced[T](),
		room:       NewSignal(),
		ready:      NewSignal(),
		head:       new(segment[T]),
	}
	q.tail, q.wake = q.head, q.ready.Raise
	q.full = func(ctx context.Context) error { return Wait(ctx, ForRoom, q.room) }
	return q
}

// grant lets the producer push l more.
func (q *queue[T]) grant(l Load) {
	q.grantedBytes.Add(l.Bytes)
	q.grantedItems.Add(l.Items)
	q.room.Raise()
}

// push adds a chunk. It discards what it cannot add, and returns false, if the
// queue is closed or waiting for room failed.
func (q *queue[T]) push(ctx context.Context, chunk []T) (bool, error) {
	for len(chunk) > 0 && !q.closed.Load() {
		credit := Load{q.grantedItems.Load() - q.pushed.Items, q.grantedBytes.Load() - q.pushed.Bytes}
		if credit.Items > 0 && credit.Bytes > 0 {
			chunk = chunk[q.append(chunk, credit):]
			q.notify()
		} else if err := q.full(ctx); err != nil {
			shape.Discard(chunk)
			return false, err
		}
	}
	if q.closed.Load() {
		shape.Discard(chunk)
		q.close() // again, for what was published while it closed
		return false, nil
	}
	return true, nil
}

// append publishes a prefix of chunk, and returns its length.
func (q *queue[T]) append(chunk []T, credit Load) int {
	if q.tailItems == len(q.tail.items) || q.tailBytes >= segmentBytes {
		q.extend(len(chunk))
	}
	tail, at := q.tail, q.tailItems
	n := min(len(chunk), len(tail.items)-at, int(min(credit.Items, segmentBytes)))
	var bytes int64
	switch {
	case q.referenced != nil:
		limit := min(credit.Bytes, segmentBytes-q.tailBytes)
		for i := range n {
			tail.items[at+i] = chunk[i]
			bytes += q.itemBytes + int64(q.referenced(&tail.items[at+i]))
			if tail.ends[at+i] = q.tailBytes + bytes; bytes >= limit {
				n = i + 1
				break
			}
		}
	case n == 1:
		tail.items[at], bytes = chunk[0], q.itemBytes
	default:
		bytes = int64(copy(tail.items[at:], chunk[:n])) * q.itemBytes
	}
	q.tailItems, q.tailBytes = at+n, q.tailBytes+bytes
	q.pushed = q.pushed.Plus(Load{int64(n), bytes})
	tail.filled.Store(int64(q.tailItems))
	return n
}

// extend adds a segment. They start small, since most streams are short.
func (q *queue[T]) extend(waiting int) {
	n := max(1, min(max(2*q.tailItems, waiting), int(segmentBytes/q.itemBytes)))
	if q.tailBytes >= segmentBytes {
		n = min(n, 2*q.tailItems)
	}
	next := &segment[T]{items: make([]T, n)}
	if q.referenced != nil {
		next.ends = make([]int64, n)
	}
	q.tail.next.Store(next)
	q.tail, q.tailItems, q.tailBytes = next, 0, 0
}

// end tells the consumer that nothing follows but err, which may be nil.
func (q *queue[T]) end(err error) {
	q.ended.CompareAndSwap(nil, &err)
	q.notify()
}

func (q *queue[T]) notify() {
	if q.armed.Load() && q.armed.CompareAndSwap(true, false) {
		q.wake()
	}
}

// next takes up to limit of the published elements.
func (q *queue[T]) next(limit int64) ([]T, Load) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for {
		head := q.head
		following := head.next.Load() // first: once it is set, filled is final
		from, to := q.taken, min(head.filled.Load(), q.taken+limit)
		if from < to {
			q.taken = to
			load := Load{to - from, (to - from) * q.itemBytes}
			if head.ends != nil {
				if load.Bytes = head.ends[to-1]; from > 0 {
					load.Bytes -= head.ends[from-1]
				}
			}
			return head.items[from:to:to], load
		}
		if following == nil {
			return nil, Load{}
		}
		q.head, q.taken = following, 0
	}
}

// poll returns a chunk, or else how the queue ended, or else neither: then
// wake will be called when there is news. It may also be called without any.
func (q *queue[T]) poll(limit int64) (chunk []T, load Load, ended *error) {
	for armed := false; ; armed = true {
		ended = q.ended.Load() // first: once it is set, all elements are published
		if chunk, load = q.next(limit); chunk != nil {
			if armed {
				q.armed.Store(false)
			}
			return chunk, load, nil
		}
		if ended != nil || armed {
			return nil, load, ended
		}
		q.armed.Store(true)
	}
}

// close discards what is queued, and stops the producer.
func (q *queue[T]) close() {
	q.closed.Store(true)
	q.room.Raise()
	for chunk, _ := q.next(segmentBytes); chunk != nil; chunk, _ = q.next(segmentBytes) {
		shape.Discard(chunk)
	}
}

// pull waits for a chunk, and gives its room back to the producer.
func (q *queue[T]) pull(ctx context.Context) ([]T, error) {
	for {
		chunk, load, ended := q.poll(segmentBytes)
		if chunk != nil {
			q.grant(load)
			return chunk, nil
		}
		if ended != nil {
			return nil, *ended
		}
		if err := Wait(ctx, ForInput, q.ready); err != nil {
			return nil, err
		}
	}
}
