package files_test

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts/rtstest"
	"github.com/goeden/goeden/streams"
	"github.com/goeden/goeden/streams/files"
)

type chore struct {
	out       files.Folder
	partition int
	lines     streams.Stream[string]
}

var writer = eden.NewProcess("writer", eden.Pure(func(c chore) streams.Stream[files.Part] {
	return files.WriteLines(c.out, c.partition, c.lines)
}))

func writeOn(ctx context.Context, t *testing.T, pe int, c chore) streams.Stream[files.Part] {
	t.Helper()
	parts, err := eden.Instantiate(ctx, writer, c, eden.On(pe)).Await(ctx)
	must(t, err)
	return parts
}

// half of a partition is more than a writer buffers.
var (
	half     = slices.Repeat([]string{strings.Repeat("x", 999)}, 100)
	finished = map[string]string{"out/part-00000.txt": strings.Repeat(half[0]+"\n", 2*len(half))}
)

func wholeOn(ctx context.Context, t *testing.T, pe int, out files.Folder) streams.Stream[files.Part] {
	t.Helper()
	return writeOn(ctx, t, pe, chore{out, 0, streams.Of(slices.Concat(half, half)...)})
}

// halfway returns once pe has some of partition 0 on disk. It goes on at resume.
func halfway(ctx context.Context, t *testing.T, pe int, out files.Folder, parent string) (_ streams.Stream[files.Part], resume func()) {
	t.Helper()
	earlier := attempts(t, parent)
	rest, define := streams.Forward[string]()
	parts := writeOn(ctx, t, pe, chore{out, 0, streams.Concat(streams.Of(half...), rest)})
	await(t, "a half-written file", func() bool {
		return slices.ContainsFunc(attempts(t, parent), func(path string) bool {
			info, err := os.Stat(path)
			return err == nil && info.Size() > 0 && !slices.Contains(earlier, path)
		})
	})
	return parts, func() { define(streams.Of(half...)) }
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

func TestAKilledWriterFailsTheFolder(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		out, parent := output(t)
		doomed, _ := halfway(ctx, t, 1, out, parent)
		rtstest.Kill(ctx, t, 1)
		is(t, out.Commit(ctx, streams.Concat(writeOn(ctx, t, 2, chore{out, 1, streams.Of("a")}), doomed)), eden.ErrLost)
		same(t, nil, contents(t, parent))
	})
}

func TestAKilledWriterIsReplaced(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		out, parent := output(t)
		doomed, _ := halfway(ctx, t, 1, out, parent)
		rtstest.Kill(ctx, t, 1)
		_, err := streams.Collect(ctx, doomed)
		is(t, err, eden.ErrLost)
		must(t, out.Commit(ctx, wholeOn(ctx, t, 2, out)))
		same(t, finished, contents(t, parent))
	})
}

func TestAFrozenWriterCannotHarmTheFolder(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		out, parent := output(t)
		slow, resume := halfway(ctx, t, 1, out, parent)
		wake := rtstest.Freeze(ctx, t, 1)
		must(t, out.Commit(ctx, wholeOn(ctx, t, 2, out)))
		same(t, finished, contents(t, parent))

		wake()
		resume()
		_, _ = streams.Collect(ctx, slow) // it writes on, to a file that is gone
		same(t, finished, contents(t, parent))
	}, rtstest.LostAfter(time.Hour))
}

func TestTwoWritersAtOnce(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		out, parent := output(t)
		first, resumeFirst := halfway(ctx, t, 1, out, parent)
		second, resumeSecond := halfway(ctx, t, 2, out, parent)
		resumeFirst()
		resumeSecond()
		both, err := streams.Collect(ctx, eden.Merge(first, second))
		must(t, err)
		must(t, out.Commit(ctx, streams.Of(both[0])))
		same(t, finished, contents(t, parent))
	})
}

func TestAWriterThatStartsAfterTheCommitLeavesNothing(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		out, parent := output(t)
		must(t, out.Commit(ctx, wholeOn(ctx, t, 2, out)))
		late, _ := halfway(ctx, t, 1, out, parent)
		late.Close()
		await(t, "the writer to tidy up", func() bool {
			entries, err := os.ReadDir(parent)
			return err == nil && len(entries) == 1
		})
		same(t, finished, contents(t, parent))
	})
}
