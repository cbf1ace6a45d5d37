package eden

import (
	"context"
	"fmt"
	"math"

	"github.com/goeden/goeden/internal/flow"
	"github.com/goeden/goeden/internal/node"
)

// ErrNoPE is wrapped by the error of a [Recruit] for which no PE could be started.
var ErrNoPE = node.ErrNoPE

// ErrRetired is wrapped, beside [ErrLost], by every error that comes of [Retire].
var ErrRetired = node.ErrRetired

// Recruit asks the launcher for one more PE, and waits until it is in [PEs]. It
// works on any PE. Where an engine such as Slurm starts the PEs, or every slot is
// taken, the error wraps [ErrNoPE].
//
// So it does under [Within], since the new PE would not be open to the caller.
// If ctx ends first, the PE is retired again.
func Recruit(ctx context.Context) (pe int, err error) { return enlist(ctx, (*node.Node).Recruit) }

// Replace is [Recruit] for the successor of a PE that is lost. All who ask get the
// same one, which may be lost in turn. So calls that share a runtime replace each
// PE once between them. If ctx ends first, the successor still joins.
func Replace(ctx context.Context, lost int) (pe int, err error) {
	return enlist(ctx, func(n *node.Node, ctx context.Context) (int, error) { return n.Replace(ctx, lost) })
}

func enlist(ctx context.Context, ask func(*node.Node, context.Context) (int, error)) (int, error) {
	sc, err := liveScope(ctx)
	if err != nil {
		return 0, err
	}
	if !isOpen(ctx, math.MaxInt) {
		return 0, fmt.Errorf("%w: eden.Within has narrowed the caller's PEs", ErrNoPE)
	}
	defer flow.Waiting(ctx, flow.ForOutside)()
	return ask(sc.node, ctx)
}

// Retire waits until a PE runs no process and holds no [Remote], and then removes
// it from the job and frees its slot. It returns once the PE is gone from [PEs].
// If ctx ends while the PE is busy, the PE stays. Retiring one that is gone already
// is harmless; retiring PE 0, or the caller's own, is an error.
//
// A process that is placed on the PE from then on fails with [ErrRetired].
func Retire(ctx context.Context, pe int) error {
	sc, err := liveScope(ctx)
	if err != nil {
		return err
	}
	defer flow.Waiting(ctx, flow.ForOutside)()
	return sc.node.Retire(ctx, pe)
}
