package skeletons

import (
	"context"

	"github.com/goeden/goeden/eden"
)

// A progress is one call's part in a counter.
type progress struct {
	counter        eden.Counter
	done, expected int
}

func (p *progress) add(ctx context.Context, n int) {
	p.counter.Add(ctx, n)
	p.done += n
}

func (p *progress) expect(ctx context.Context, total int) {
	if total != p.expected {
		p.counter.Expect(ctx, total-p.expected)
		p.expected = total
	}
}

// settle leaves no bar behind, however the call has ended.
func (p *progress) settle(ctx context.Context) { p.expect(ctx, p.done) }
