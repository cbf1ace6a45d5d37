// Primitives is a tour of what skeletons are made of: an infinite stream that
// crosses PEs, a reply channel, and a merge.
//
//	EDEN_PES=3 go run ./examples/primitives
package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts"
	"github.com/goeden/goeden/streams"
)

type numbers = streams.Stream[int]

func main() {
	if len(os.Args) > 1 {
		fmt.Fprintln(os.Stderr, "primitives takes no arguments; EDEN_PES sets the number of PEs")
		os.Exit(2)
	}
	rts.Main(func(ctx context.Context) error {
		for _, stop := range []func(context.Context) error{infiniteStream, replyChannel, merge} {
			if err := stop(ctx); err != nil {
				return err
			}
		}
		return nil
	})
}

// multiples yields n, 2n, 3n and so on, without end.
var multiples = eden.NewProcess("multiples", eden.Pure(func(n int) numbers {
	return streams.Iterate(n, func(m int) int { return m + n })
}))

var squares = eden.NewProcess("squares", eden.Pure(func(in numbers) numbers {
	return streams.Map(in, eden.Pure(func(n int) int { return n * n }))
}))

// infiniteStream joins two processes. They run a bounded way ahead of the
// reader, and both end when it has had enough.
func infiniteStream(ctx context.Context) error {
	naturals, err := eden.Instantiate(ctx, multiples, 1).Await(ctx)
	if err != nil {
		return err
	}
	squared, err := eden.Instantiate(ctx, squares, naturals).Await(ctx)
	if err != nil {
		return err
	}
	first, err := streams.Collect(ctx, streams.Take(squared, 8))
	if err == nil {
		fmt.Println("the first squares:", first)
	}
	return err
}

type letter struct {
	Hops    int
	ReplyTo eden.Chan[string]
}

// courier hands a letter on. The last one answers the sender directly.
var courier = eden.Recursive("courier", func(ctx context.Context, self eden.Process[letter, struct{}], l letter) (struct{}, error) {
	if l.Hops > 0 {
		return eden.Instantiate(ctx, self, letter{l.Hops - 1, l.ReplyTo}).Await(ctx)
	}
	return struct{}{}, eden.Fill(ctx, l.ReplyTo, fmt.Sprint("greetings from PE ", eden.SelfPE(ctx)))
})

func replyChannel(ctx context.Context) error {
	name, reply := eden.NewChan[string](ctx)
	defer eden.Instantiate(ctx, courier, letter{Hops: 1, ReplyTo: name}).Close()
	text, err := reply.Await(ctx)
	if err == nil {
		fmt.Println("the reply:", text)
	}
	return err
}

// merge reads three processes in whatever order their elements arrive. That
// differs from run to run, so it sorts them.
func merge(ctx context.Context) error {
	children := eden.Results(eden.Spawn(ctx, multiples, []int{2, 3, 5}))
	firstThree := eden.Pure(func(s numbers) numbers { return streams.Take(s, 3) })
	merged, err := streams.Collect(ctx, eden.MergeAll(streams.Map(children, firstThree)))
	if err == nil {
		slices.Sort(merged)
		fmt.Println("multiples of 2, 3 and 5, merged:", merged)
	}
	return err
}
