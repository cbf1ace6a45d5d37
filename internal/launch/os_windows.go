package launch

import "os"

// On Windows no PE is a child process.

func suspend(*os.Process) (wake func()) { return func() {} }

func closeOnExec(int) {}

func leftIn(*os.File) []byte { return nil }

func openPrivate(string) (*os.File, error) { return nil, errWindows }
