package streams_test

import (
	"math"
	"testing"

	"github.com/goeden/goeden/streams"
)

func TestSizeHintIsExactOrZero(t *testing.T) {
	type ints = streams.Stream[int]
	some := func() ints { return streams.Range(3, 13) }
	unknown := func() ints { return streams.Filter(some(), func(int) bool { return true }) }
	only := func(outputs []ints, i int) ints {
		outputs[1-i].Close()
		return outputs[i]
	}
	for i, known := range []ints{
		some(), streams.Of(1, 2), streams.Scan(some(), func(a, b int) int { return a + b }, 0),
		streams.Take(some(), 4), streams.Take(some(), 40), streams.Concat(some(), streams.Of[int](), streams.Of(1)),
		streams.Buffer(t.Context(), some()), only(streams.Tee(some(), 2), 1),
		only(streams.Unshuffle(streams.Range(0, 7), 2), 0), only(streams.Unshuffle(streams.Range(0, 7), 2), 1),
		streams.Scan(streams.Chunk(some(), 3), func(int, []int) int { return 0 }, 0),
	} {
		hint := streams.SizeHint(known)
		if all, err := streams.Collect(t.Context(), known); hint != len(all) || err != nil || streams.SizeHint(known) != 0 {
			t.Errorf("stream %d: the hint was %d, for %v; error %v", i, hint, all, err)
		}
	}
	huge := func() ints { return streams.Range(0, math.MaxInt) }
	for i, in := range []ints{
		{}, unknown(), streams.Take(unknown(), 4), streams.Concat(some(), unknown()), only(streams.Unshuffle(unknown(), 2), 0),
		streams.Range(5, 2), streams.Range(math.MinInt, math.MaxInt), streams.Concat(huge(), huge(), huge()),
	} {
		if hint := streams.SizeHint(in); hint != 0 {
			t.Errorf("stream %d, of unknown length, has the hint %d", i, hint)
		}
		in.Close()
	}
}
