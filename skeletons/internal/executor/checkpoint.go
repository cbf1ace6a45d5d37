package executor

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/skeletons/internal/lasting"
	"github.com/goeden/goeden/skeletons/internal/scheduler"
	"github.com/goeden/goeden/skeletons/internal/shuffle"
	"github.com/goeden/goeden/streams"
)

// A Checkpoint is one call's, and outlasts the jobs that it starts. A nil one saves nothing. Its keys are:
//
//	terms                   what the first run planned by
//	tLABEL-HASH             a task's header; the hash is of its spec and its inputs' digests
//	tLABEL-HASH.ATTEMPT     the blocks that a header names
//	done, and tLABEL        snapshots
//
// So a saved output is used only with the very inputs that it was made of, even if tasks are not deterministic.
type Checkpoint struct {
	eden.Checkpoint
	damaged   int // how often that has ended a job; from then on, blocks are checked before they are relied on
	announced bool
}

// OpenCheckpoint is [eden.OpenCheckpoint].
func OpenCheckpoint[T any](ctx context.Context, inputs T) (*Checkpoint, error) {
	c, err := eden.OpenCheckpoint(ctx, inputs)
	if c == (eden.Checkpoint{}) {
		return nil, err
	}
	return &Checkpoint{Checkpoint: c}, nil
}

// Pin returns the terms of the run that saved the first task, so that this one makes the same tasks.
func Pin[T any](ctx context.Context, c *Checkpoint, own T) (T, error) {
	if c == nil {
		return own, nil
	}
	keys, err := c.Keys(ctx, "")
	if err != nil {
		return own, err
	}
	first, ok, err := lasting.Load[T](ctx, c.Checkpoint, "terms")
	if err != nil || ok && len(keys) > 1 {
		return first, err
	}
	return own, lasting.Save(ctx, c.Checkpoint, "terms", own)
}

var errDamaged = errors.New("a saved output is missing or damaged on a worker's host: all PEs must share the checkpoint folder")

const maxDamaged = 8

// MustRestart reports whether a job has failed because it relied on a damaged file. A new job will not.
func (c *Checkpoint) MustRestart(err error) bool {
	if c == nil || !errors.Is(err, errDamaged) {
		return false
	}
	c.damaged++
	return c.damaged <= maxDamaged
}

// A header describes a saved output.
type header struct {
	blocks string // their key
	digest scheduler.Digest
	sizes  partitionSizes
}

// A Check fails for a saved block whose records no longer hold.
type Check = func(shuffle.Block) error

// CheckOf returns the check for blocks of T, which is nil if they need none.
func CheckOf[T any]() Check {
	check := lasting.Checker[T]()
	if check == nil {
		return nil
	}
	return func(b shuffle.Block) error {
		records, err := shuffle.Decode[T](b)
		if err != nil {
			return err
		}
		return check(records)
	}
}

// Saving says how a stage's outputs go to the checkpoint.
type Saving struct {
	Label string // tells the stage from others whose tasks may be the same, as the rounds of a loop
	Check Check
	Off   bool // they are not worth writing
}

// KeyedBy returns the task with what identifies its work in every run, in place of its spec.
func KeyedBy[K any](t Task, key K) Task {
	t.identity = func() (uint64, error) { return lasting.Fingerprint(key) }
	return t
}

func keyOf(label string, task Task) (key string, known bool, err error) {
	sum, err := task.identity()
	known = true
	for _, source := range task.Inputs {
		if source.spool == nil { // which the checkpoint is for
			digest, ok := source.tasks.Digest()
			sum, known = scheduler.Mix(sum, digest), known && ok
		}
	}
	return fmt.Sprintf("t%s-%016x", label, sum), known, err
}

// restore returns the header of each task that need not run.
func (j *Job) restore(saving Saving, tasks []Task) (restored []*header, err error) {
	restored = make([]*header, len(tasks))
	for i := 0; i < len(tasks) && len(j.earlier) > 0; i++ {
		key, known, err := keyOf(saving.Label, tasks[i])
		if err != nil {
			return nil, err
		}
		if !known || !j.wasSaved(key) {
			continue
		}
		h, ok, err := lasting.Load[header](j.ctx, j.checkpoint.Checkpoint, key)
		if err != nil {
			return nil, err
		}
		if ok && j.usable(h, saving.Check) {
			restored[i] = &h
			j.skipped.tasks++
		}
	}
	return restored, nil
}

func (j *Job) wasSaved(key string) bool {
	_, found := slices.BinarySearch(j.earlier, key)
	return found
}

// usable reads an output's blocks only if there is cause to doubt them.
func (j *Job) usable(h header, check Check) bool {
	if !j.wasSaved(h.blocks) {
		return false
	}
	if check == nil && j.checkpoint.damaged == 0 {
		return true
	}
	if check == nil {
		check = func(shuffle.Block) error { return nil }
	}
	return streams.ForEach(j.ctx, eden.Load[shuffle.Block](j.checkpoint.Checkpoint, h.blocks), check) == nil
}

// storeAndSave is store, and writes the blocks to the checkpoint as they come.
func (o order) storeAndSave(ctx context.Context, produce func(context.Context, func(shuffle.Block) bool) error) (report, error) {
	if o.save == "" {
		return store(ctx, produce)
	}
	key := o.save + "." + strings.ToLower(rand.Text()[:12])
	r, err := store(ctx, func(ctx context.Context, keep func(shuffle.Block) bool) error {
		return eden.Save(ctx, o.checkpoint, key, streams.New(func(ctx context.Context, save func(shuffle.Block) bool) error {
			return produce(ctx, func(b shuffle.Block) bool { return save(b) && keep(b) })
		}))
	})
	if err != nil {
		return r, err
	}
	r.saved = key
	if err = lasting.Save(ctx, o.checkpoint, o.save, r.header()); err != nil {
		r.data.Free(ctx)
	}
	return r, err
}

func (r report) header() header { return header{r.saved, r.digest, r.sizes} }

func (o order) loadBlocks(ctx context.Context, _ []byte, _ []Input, yield func(shuffle.Block) bool) error {
	return shuffle.Pass(ctx, eden.Load[shuffle.Block](o.checkpoint, o.load), yield)
}
