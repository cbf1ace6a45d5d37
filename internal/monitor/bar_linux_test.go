package monitor_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/streams"
)

const steps = eden.Counter("steps\x1b[31m")

var (
	step = eden.NewProcess("step", func(ctx context.Context, _ int) (int, error) {
		time.Sleep(100 * time.Millisecond)
		steps.Add(ctx, 1)
		return 0, nil
	})
	// It prints a line for each step, until its input ends.
	stepping = program("stepping", func(ctx context.Context) error {
		steps.Expect(ctx, 1000)
		ctx = untilInputEnds(ctx)
		_ = streams.ForEach(ctx, streams.Range(0, 1000), func(i int) error {
			_, err := eden.Instantiate(ctx, step, i).Await(ctx)
			fmt.Println("line", i)
			return err
		})
		return nil
	})
	// It is a farm of the program's own, which counts nothing.
	farmhand = eden.NewProcess("farmhand", func(ctx context.Context, in streams.Stream[int]) (int, error) {
		return 0, streams.ForEach(ctx, in, func(int) error {
			time.Sleep(20 * time.Millisecond)
			return nil
		})
	})
	farming = program("farming", func(ctx context.Context) error {
		_, _ = streams.Collect(untilInputEnds(ctx), eden.Results(eden.Spawn(ctx, farmhand, streams.Unshuffle(streams.Range(0, 9000), 3))))
		return nil
	})
)

func untilInputEnds(ctx context.Context) context.Context {
	ctx, stop := context.WithCancel(ctx)
	go func() {
		defer stop()
		_, _ = io.Copy(io.Discard, os.Stdin)
	}()
	return ctx
}

func openTerminal(t *testing.T, columns uint16) (screen, terminal *os.File) {
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skip("there are no pseudo-terminals:", err)
	}
	t.Cleanup(func() { screen.Close() })
	fd := int(screen.Fd())
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	if err != nil || unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0) != nil || unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: columns}) != nil {
		t.Fatal("the terminal cannot be set up", err)
	}
	if terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0); err != nil {
		t.Fatal(err)
	}
	return screen, terminal
}

// watch runs a program with all its output going to w, and returns what came out of r.
func watch(t *testing.T, program string, r, w *os.File, until func(string) bool, env ...string) string {
	cmd, out, copied := command(t, program, append([]string{"TERM=xterm"}, env...)...), new(transcript), make(chan struct{})
	cmd.Stdout, cmd.Stderr = w, w
	stdin, _ := cmd.StdinPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	w.Close()
	go func() {
		defer close(copied)
		_, _ = io.Copy(out, r) // a terminal ends in an error
	}()
	eventually(t, "the expected output", func() bool { return until(out.String()) })
	stdin.Close()
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
	<-copied
	return out.String()
}

func TestBarOnTerminal(t *testing.T) {
	t.Parallel()
	const erase = "\r\x1b[K"
	bar := regexp.MustCompile(`steps \[31m \d+% \[=*>?-+\] \d+/1000, [\d.]+/s, \w+ left $`)
	screen, terminal := openTerminal(t, 70)
	out := watch(t, stepping, screen, terminal, func(out string) bool { return strings.Count(out, " left ") > 5 })
	for _, drawn := range strings.Split(out, erase) {
		if strings.Contains(drawn, "/1000") && (!bar.MatchString(drawn) || len(drawn) >= 70) {
			t.Errorf("a bar reads %q", drawn)
		}
	}
	// What stays on the screen is the program's lines, and no trace of a bar.
	lines := strings.Split(out, "\r\n")
	for i, line := range lines {
		parts, want := strings.Split(line, erase), fmt.Sprint("line ", i)
		if i == len(lines)-1 {
			want = ""
		}
		if shown := parts[len(parts)-1]; shown != want {
			t.Errorf("line %d of the screen is %q", i, shown)
		}
	}
}

func TestBarNeedsNoCode(t *testing.T) {
	t.Parallel()
	screen, terminal := openTerminal(t, 80)
	out := watch(t, farming, screen, terminal, func(out string) bool { return strings.Contains(out, " left ") })
	// All 9,000 were sent at once, and only those that are done with may count.
	if !regexp.MustCompile(`farmhand \d\d?% \[=*>?-+\] \d+/9000, [\d.]+/s, \w+ left `).MatchString(out) {
		t.Errorf("the screen has %q", out)
	}
}

func TestNoBarElsewhere(t *testing.T) {
	t.Parallel()
	for _, setting := range []string{"PIPE=1", "EDEN_PROGRESS=off", "TERM=dumb"} {
		t.Run(setting, func(t *testing.T) {
			t.Parallel()
			r, w := openTerminal(t, 70)
			if setting == "PIPE=1" {
				w.Close()
				r, w, _ = os.Pipe()
				defer r.Close()
			}
			out := watch(t, stepping, r, w, func(out string) bool { return strings.Contains(out, "line 20") }, setting)
			if !regexp.MustCompile(`^(line \d+\r?\n)+$`).MatchString(out) {
				t.Errorf("the output is %q", out)
			}
		})
	}
}
