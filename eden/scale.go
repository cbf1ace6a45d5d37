package eden

import (
	"context"

	"github.com/goeden/goeden/internal/flow"
	"github.com/goeden/goeden/internal/node"
)

// ErrNoPE is wrapped by the error of a [Recruit] for which no PE could be started.
var ErrNoPE = node.ErrNoPE

// ErrRetired is wrapped, beside [ErrLost], by every error that comes of [Retire].
var ErrRetired = node.ErrRetired

// Recruit asks the launcher for one more PE, and waits until it has joined. It
// works on any PE. Where an engine such as Slurm starts the PEs, or every slot is
// taken, the error wraps [ErrNoPE].
//
// The new PE belongs to the whole job, and is not open to a context that [Within]
// has narrowed. If ctx ends first, it may still join.
func Recruit(ctx context.Context) (pe int, err error) {
	sc, err := liveScope(ctx)
	if err != nil {
		return 0, err
	}
	defer flow.Waiting(ctx, flow.ForOutside)()
	return sc.node.Recruit(ctx)
}

// Retire removes a PE other than 0 from the job, and frees its slot. It returns
// once the PE is gone from [PEs]. Retiring one that is gone already is harmless.
//
// Whatever still depends on the PE fails with [ErrRetired], so let its work
// finish first.
func Retire(ctx context.Context, pe int) error {
	sc, err := liveScope(ctx)
	if err != nil {
		return err
	}
	defer flow.Waiting(ctx, flow.ForOutside)()
	return sc.node.Retire(ctx, pe)
}
