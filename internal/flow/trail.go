package flow

import (
	"context"
	"slices"
)

// The reader of a fan-out's output may only pass it on: to a worker, say, whose
// result is the stream that nobody reads. So a fan-out that cannot go on follows
// its outputs downstream, from queue to queue and across PEs. It is stuck if one
// process has left the full trail unread, and waits on a trail that starves.

// A Holder is a process that has the reading end of a stream.
type Holder struct {
	PE      int
	Process int64
}

// An Inquiry follows a stream downstream.
type Inquiry struct {
	// Full follows queues that are full, to a holder that has not begun to read.
	// Otherwise the inquiry lists the holders that wait for an element.
	Full bool
	// Hops is how many more channels it may cross, since a trail can be a loop.
	Hops int64
}

const maxHops = 32

// An Asker passes an inquiry to the far end of a channel.
type Asker func(context.Context, Inquiry) []Holder

type (
	holderKey struct{}
	targetKey struct{} // finds the queue that a context is evaluated into
)

// WithHolder returns a context whose streams are read by h.
func WithHolder(ctx context.Context, h Holder) context.Context {
	return context.WithValue(ctx, holderKey{}, h)
}

// exit returns the queue by which what reader reads leaves its process, or nil.
func exit(reader context.Context) *queue {
	q := target(reader)
	for q != nil && q.ask == nil {
		q = q.onward
	}
	return q
}

func target(ctx context.Context) *queue {
	q, _ := ctx.Value(targetKey{}).(*queue)
	return q
}

// Beyond passes the inquiry to the process that reader reads for, if it is
// another. A queue on the way that is not full, or not dry, ends the trail.
func (in Inquiry) Beyond(ctx, reader context.Context) []Holder {
	for q := target(reader); q != nil && in.Hops > 0; q = q.onward {
		if in.Full && !q.blocked.Load() || !in.Full && !q.armed.Load() {
			break
		}
		if q.ask != nil {
			return q.ask(ctx, Inquiry{Full: in.Full, Hops: in.Hops - 1})
		}
	}
	return nil
}

// waitsOn reports whether h waits for what reader, which is starving, passes on.
func (h Holder) waitsOn(ctx, reader context.Context) bool {
	if exit(reader) == nil {
		return reader.Value(holderKey{}) == h
	}
	return slices.Contains(Inquiry{Hops: maxHops}.Beyond(ctx, reader), h)
}
