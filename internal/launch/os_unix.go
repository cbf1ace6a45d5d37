//go:build unix

package launch

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"
)

// The signals fail only if the process is gone.
func suspend(p *os.Process) (wake func()) {
	_ = p.Signal(syscall.SIGSTOP)
	// The signal takes effect once a thread is scheduled. Linux shows when that is.
	for runs(p.Pid) {
		time.Sleep(time.Millisecond)
	}
	return func() { _ = p.Signal(syscall.SIGCONT) }
}

func runs(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	state := stat[bytes.LastIndexByte(stat, ')')+1:]
	return len(state) > 1 && strings.ContainsRune("RSD", rune(state[1]))
}

func closeOnExec(fd int) { syscall.CloseOnExec(fd) }
