package launch

import "os"

// On Windows no PE is a child process.

func suspend(*os.Process) (wake func()) { return func() {} }

func closeOnExec(int) {}
