package launch

import (
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"sync"
)

// executable returns a path to the running binary. On Linux there is one even if
// the file has been rebuilt or removed since.
func executable() (string, error) {
	const running = "/proc/self/exe"
	path, err := os.Executable()
	original, noProc := os.Stat(running)
	if now, gone := os.Stat(path); noProc == nil && (gone != nil || !os.SameFile(original, now)) {
		return running, nil
	}
	return path, err
}

func openExecutable() (*os.File, error) {
	path, err := executable()
	if err != nil {
		return nil, err
	}
	return os.Open(path)
}

// buildID names the running binary by its contents. It guards against accidents
// among PEs that already share a secret, so a checksum will do.
var buildID = sync.OnceValues(func() (string, error) {
	stamp() // first, so that it is not that of a later file
	binary, err := openExecutable()
	if err != nil {
		return "", err
	}
	defer binary.Close()
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	size, err := io.Copy(sum, binary)
	return fmt.Sprintf("%08x-%d", sum.Sum32(), size), err
})

// stamp tells the running binary's file from any that has replaced it, or is
// empty. It spares a child on this machine the checksum, which is a quarter of
// what its start costs.
var stamp = sync.OnceValue(func() string {
	info, err := statExecutable()
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), "-", info.ModTime().UnixNano())
})

func statExecutable() (os.FileInfo, error) {
	path, err := executable()
	if err != nil {
		return nil, err
	}
	return os.Stat(path)
}
