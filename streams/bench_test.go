package streams_test

import (
	"testing"

	"github.com/goeden/goeden/streams"
)

// BenchmarkHandOver passes elements, made one by one, to another goroutine. The channel is the baseline.
func BenchmarkHandOver(b *testing.B) {
	b.Run("channel", func(b *testing.B) {
		ch := make(chan int, 4096)
		go func() {
			defer close(ch)
			for i := range b.N {
				ch <- i
			}
		}()
		for range ch {
			continue
		}
	})
	b.Run("stream", func(b *testing.B) {
		if err := drain(b.Context(), streams.Batch(streams.Map(streams.Range(0, b.N), same))); err != nil {
			b.Fatal(err)
		}
	})
}
