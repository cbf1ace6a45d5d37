package engine

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
)

var mpich = engine{
	name: "MPICH",
	rank: "PMI_RANK",
	size: "PMI_SIZE",
	// srun --mpi=pmi2 sets the other two as well.
	applies: func() bool { return os.Getenv("MPI_LOCALNRANKS") != "" },
	describe: func(seat *Seat) error {
		seat.OneHost = os.Getenv("MPI_LOCALNRANKS") == os.Getenv("PMI_SIZE")
		fd, err := strconv.ParseUint(os.Getenv("PMI_FD"), 10, 31)
		if err != nil || seat.Size == 1 {
			return nil
		}
		launcher := os.NewFile(uintptr(fd), "PMI_FD")
		defer launcher.Close()
		if seat.Job, err = askJobName(launcher); err != nil {
			return fmt.Errorf("mpiexec does not name the job, which it does for one program in each rank: %w", err)
		}
		return nil
	},
}

// askJobName speaks PMI-1, since no variable names the job. Without the last
// request, mpiexec would take the process's exit for a crash.
func askJobName(launcher io.ReadWriter) (name string, err error) {
	answers := bufio.NewReader(launcher)
	for _, request := range []string{"init pmi_version=1 pmi_subversion=1", "get_my_kvsname", "finalize"} {
		if _, err := fmt.Fprintf(launcher, "cmd=%s\n", request); err != nil {
			return "", err
		}
		answer, err := answers.ReadString('\n')
		if err != nil {
			return "", err
		}
		for field := range strings.FieldsSeq(answer) {
			if value, ok := strings.CutPrefix(field, "kvsname="); ok {
				name = value
			}
		}
	}
	return name, nil
}
