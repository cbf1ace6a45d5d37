package eden_test

import (
	"context"
	"slices"
	"strconv"
	"testing"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts/rtstest"
	"github.com/goeden/goeden/streams"
)

// A batch's memory is used again. These tests keep elements for longer than their batches.

// An inward points into itself once it is decoded.
type inward struct {
	room [8]byte
	text []byte
}

func (v *inward) MarshalText() ([]byte, error) { return v.text, nil }

func (v *inward) UnmarshalText(text []byte) error {
	v.text = append(v.room[:0], text...)
	return nil
}

type labelled struct {
	Label string
	N     int
}

func relayOf[T any](name string) eden.Process[streams.Stream[T], streams.Stream[T]] {
	return eden.NewProcess(name, eden.Pure(func(in streams.Stream[T]) streams.Stream[T] { return in }))
}

var relayLabelled, relayInward = relayOf[labelled]("relayLabelled"), relayOf[inward]("relayInward")

func TestElementsOutlastTheirBatches(t *testing.T) {
	records, inwards := make([]labelled, 60_000), make([]inward, 20_000)
	for i := range records {
		if records[i].N = i; i%3 > 0 { // an empty label must not show an earlier one
			records[i].Label = strconv.Itoa(i)
		}
	}
	for i := range inwards {
		inwards[i].text = strconv.AppendInt(nil, int64(i), 10)
	}
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		if got := collect(ctx, t, call(ctx, t, 1, relayLabelled, streams.Of(records...))); !slices.Equal(got, records) {
			t.Error("the records changed on the way")
		}
		got := collect(ctx, t, call(ctx, t, 1, relayInward, streams.Of(inwards...)))
		if !slices.EqualFunc(got, inwards, func(a, b inward) bool { return string(a.text) == string(b.text) }) {
			t.Error("values that point into themselves changed on the way")
		}
	})
}
