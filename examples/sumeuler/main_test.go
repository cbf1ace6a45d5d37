//go:build full

package main

import (
	"testing"

	"github.com/goeden/goeden/examples/internal/program"
)

func TestMain(m *testing.M) { program.Main(m, main) }

func TestEverySkeletonPrintsTheSum(t *testing.T) {
	for _, skeleton := range []string{"mapfold", "mapreduce", "workpool"} {
		for n, want := range map[string]string{"0": "0\n", "1": "0\n", "2": "1\n", "1000": "304191\n"} {
			for _, processes := range []int{0, 2} {
				if got := program.Run(t, processes, "--skeleton", skeleton, n); got != (program.Outcome{Stdout: want}) {
					t.Errorf("%s of %s on %d processes: want %q, got %+v", skeleton, n, processes, want, got)
				}
			}
		}
	}
}

func TestBadArguments(t *testing.T) {
	program.Refuses(t, "give one number")
	program.Refuses(t, "after the flags", "10", "--skeleton", "workpool")
	program.Refuses(t, `N is "1e3"`, "1e3")
	program.Refuses(t, `no skeleton "farm"`, "--skeleton", "farm", "10")
}
