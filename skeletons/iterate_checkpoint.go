package skeletons

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/skeletons/internal/lasting"
)

// A round is what the workers of Iterate are told.
type round[S any] struct {
	state  S
	number int
	save   bool // the part, after the step, if it has changed
}

// A stepResult is what each answers.
type stepResult[R any] struct {
	result R
	part   string        // the key of its part as last saved, or "" if that is as it came
	took   time.Duration // to save it
}

func unzipSteps[R any](steps []stepResult[R]) (results []R, parts []string, longest time.Duration) {
	results, parts = make([]R, len(steps)), make([]string, len(steps))
	for i, s := range steps {
		results[i], parts[i], longest = s.result, s.part, max(longest, s.took)
	}
	return results, parts, longest
}

// A savedIteration is an iteration after some rounds.
type savedIteration[S any] struct {
	rounds int
	state  S
	done   bool
	parts  []string
}

// An iterationKeeper saves the rounds of Iterate. With no checkpoint it does nothing.
type iterationKeeper[S any] struct {
	savedIteration[S]
	checkpoint eden.Checkpoint
	began      time.Time
	spent      time.Duration // on saving
}

// Saving may take this long, and beyond that a tenth of the time. So very short rounds are not all saved.
const savingAllowance = 100 * time.Millisecond

// resumeIteration puts the parts of the last saved round, if there is one, in place of the given ones.
func resumeIteration[D, S any](ctx context.Context, it *Iteration[D, S]) (_ *iterationKeeper[S], err error) {
	k := &iterationKeeper[S]{began: time.Now()}
	k.state, k.parts = it.State, make([]string, len(it.Parts))
	if !eden.Checkpointing(ctx) || !lasting.Can[Iteration[D, S]]() {
		return k, nil
	}
	if k.checkpoint, err = eden.OpenCheckpoint(ctx, *it); err != nil {
		return nil, err
	}
	saved, ok, err := lasting.Load[savedIteration[S]](ctx, k.checkpoint, "round")
	parts := slices.Clone(it.Parts)
	for i := 0; ok && i < len(saved.parts); i++ {
		if saved.parts[i] != "" {
			parts[i], ok, err = lasting.Load[D](ctx, k.checkpoint, saved.parts[i])
		}
	}
	if ok {
		it.Parts, k.savedIteration = parts, saved
		k.checkpoint.Resumed(ctx, lasting.Count(saved.rounds, "round"))
	}
	return k, err
}

func (k *iterationKeeper[S]) nextRound() round[S] {
	save := k.checkpoint != eden.Checkpoint{} && k.spent < savingAllowance+time.Since(k.began)/10
	return round[S]{k.state, k.rounds + 1, save}
}

// endRound follows next. The workers have taken so long to save their parts under these keys.
func (k *iterationKeeper[S]) endRound(ctx context.Context, r round[S], parts []string, took time.Duration) error {
	k.rounds = r.number
	if k.done {
		parts = nil
	} else if !r.save {
		return nil
	}
	if k.checkpoint == (eden.Checkpoint{}) {
		return nil
	}
	if ctx.Err() != nil { // next may have stopped early, and not said so
		return context.Cause(ctx)
	}
	began := time.Now()
	defer func() { k.spent += took + time.Since(began) }()
	k.parts = parts
	if err := lasting.Save(ctx, k.checkpoint, "round", k.savedIteration); err != nil {
		return err
	}
	keys, err := k.checkpoint.Keys(ctx, "part")
	if err != nil {
		return err
	}
	return k.checkpoint.Drop(ctx, slices.DeleteFunc(keys, func(key string) bool { return slices.Contains(parts, key) })...)
}

// A partKeeper saves a worker's part, which a step may update in place.
type partKeeper[D any] struct {
	checkpoint eden.Checkpoint
	index      int
	key        string
	hash       uint64
}

// changed reports whether the part differs from what it was at the last call.
func (k *partKeeper[D]) changed(part D) (bool, error) {
	if k.checkpoint == (eden.Checkpoint{}) {
		return false, nil
	}
	hash, err := lasting.Fingerprint(part)
	changed := hash != k.hash
	k.hash = hash
	return changed, err
}

// save names a part by its content, so a worker of a run that was killed cannot replace it with another.
func (k *partKeeper[D]) save(ctx context.Context, part D) error {
	changed, err := k.changed(part)
	if !changed || err != nil {
		return err
	}
	k.key = fmt.Sprintf("part%d-%016x", k.index, k.hash)
	return lasting.Save(ctx, k.checkpoint, k.key, part)
}
