package engine

import (
	"os"
	"strconv"
)

var slurm = engine{
	name: "Slurm",
	rank: "SLURM_PROCID",
	size: "SLURM_STEP_NUM_TASKS",
	// A batch script has no step. The shell of salloc has one with a reserved
	// number near 2³², and that of srun --pty has a terminal.
	applies: func() bool {
		_, err := strconv.ParseUint(os.Getenv("SLURM_STEP_ID"), 10, 31)
		return err == nil && os.Getenv("SLURM_PTY_PORT") == ""
	},
	describe: func(seat *Seat) error {
		// Each task of an array has a job id of its own.
		seat.Job = os.ExpandEnv("$SLURM_CLUSTER_NAME/$SLURM_JOB_ID.$SLURM_STEP_ID")
		seat.OneHost = os.Getenv("SLURM_STEP_NUM_NODES") == "1"
		seat.SharedStdin = true
		return nil
	},
}
