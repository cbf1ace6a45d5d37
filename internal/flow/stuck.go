package flow

import (
	"context"
	"fmt"
	"time"
)

const (
	// grace is how long a fan-out waits on an output that nobody has begun to
	// read before it gives up, if another output is starving.
	grace = 10 * time.Second
	// secondLook is the pause before an inquiry is repeated. One alone may miss
	// an element that is on its way.
	secondLook = time.Second
)

func (f *fanOut) waitForRoom(ctx context.Context, full int) error {
	for f.read[full].Load() == nil {
		if over, err := f.waitAtMost(ctx, full, grace); over {
			return err
		}
		for i := range f.queues {
			if i != full && f.starves(i) && f.read[full].Load() == nil {
				return f.stuck(full, "it", i)
			}
		}
	}
	if exit(*f.read[full].Load()) == nil {
		return Wait(ctx, ForRoom, f.queues[full].room)
	}
	// Ever more rarely, since a job whose PEs talk is not reported as stalled.
	for patience := grace; ; patience *= 2 {
		if over, err := f.waitAtMost(ctx, full, patience); over {
			return err
		}
		if f.inquire(ctx, full) == nil {
			continue
		}
		if over, err := f.waitAtMost(ctx, full, secondLook); over {
			return err
		}
		if err := f.inquire(ctx, full); err != nil {
			return err
		}
	}
}

// waitAtMost returns false if the time ran out.
func (f *fanOut) waitAtMost(ctx context.Context, full int, patience time.Duration) (over bool, _ error) {
	patient, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := Wait(patient, ForRoom, f.queues[full].room)
	return err == nil || ctx.Err() != nil, err
}

func (f *fanOut) starves(output int) bool {
	q := f.queues[output]
	return q.armed.Load() && !q.closed.Load()
}

// inquire returns an error if the fan-out is stuck because of another process.
func (f *fanOut) inquire(ctx context.Context, full int) error {
	for _, holder := range (Inquiry{Full: true, Hops: maxHops}).Beyond(ctx, *f.read[full].Load()) {
		for i := range f.queues {
			if i != full && f.starves(i) && holder.waitsOn(ctx, *f.read[i].Load()) {
				return f.stuck(full, fmt.Sprintf("the stream on PE %d that it feeds", holder.PE), i)
			}
		}
	}
	return nil
}

func (f *fanOut) stuck(full int, unread string, starving int) error {
	return fmt.Errorf("%s is stuck: output %d is full and for %v nobody has begun to read %s, while output %d starves: "+
		"read the streams concurrently (as eden.Merge does), close the unused ones, or wrap them in streams.Buffer",
		f.name, full, grace, unread, starving)
}
