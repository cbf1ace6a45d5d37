package launch

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"slices"

	"github.com/goeden/goeden/internal/mesh"
)

// Processes starts PEs 1 and up as children that run this same program.
func Processes(ctx context.Context, config Config) (*Job, error) {
	if runtime.GOOS == "windows" && config.PEs > 1 {
		return nil, errors.New("PEs as OS processes need Linux or macOS; on Windows use the embedded mode")
	}
	f := &family{config: config, prepare: config.localChild}
	return f.raise(ctx, mesh.Job{Settings: config.settings(), PEs: config.PEs}, mesh.Config{Secret: newSecret()})
}

func (c Config) localChild(_ context.Context, t ticket) (*child, error) {
	program, err := executable()
	if err != nil {
		return nil, err
	}
	lifeline, held, err := os.Pipe()
	return &child{lifeline: lifeline, held: held, cmd: &exec.Cmd{
		Path:       program,
		Args:       append([]string{os.Args[0]}, c.Args...),
		Dir:        startDir(),
		Env:        slices.Concat(os.Environ(), c.Env, []string{t.variable()}),
		ExtraFiles: []*os.File{lifeline},
	}}, err
}
