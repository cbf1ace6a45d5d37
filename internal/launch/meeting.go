package launch

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// A meeting is the files in which PE 0 tells the others how to join. It cannot
// know which folder the hosts share, so there is one in each likely place.
type meeting []string

type notice struct {
	Addresses []string
	Secret    []byte
}

const unshared = "if the hosts share neither folder, set EDEN_ADDRESS and EDEN_SECRET"

func newMeeting(job string) meeting {
	name := fmt.Sprintf(".goeden-%.12x", sha256.Sum256([]byte(job)))
	home, _ := os.UserHomeDir()
	m := meeting{}
	for _, dir := range slices.Compact([]string{home, ownDir}) {
		if dir != "" {
			m = append(m, filepath.Join(dir, name))
		}
	}
	return m
}

// post succeeds if any file can be written.
func (m meeting) post(n notice) error {
	text, _ := json.Marshal(n) // strings always encode
	var failures []error
	for _, path := range m {
		if err := writePrivate(path, text); err != nil {
			failures = append(failures, err)
		}
	}
	if len(failures) == len(m) {
		return fmt.Errorf("PE 0 cannot write to the home or working folder, so set EDEN_ADDRESS and EDEN_SECRET: %w", errors.Join(failures...))
	}
	return nil
}

// writePrivate replaces a file at once, with one that only its owner can read.
func writePrivate(path string, text []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+"-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

func (m meeting) withdraw() {
	for _, path := range m {
		os.Remove(path)
	}
}

func (m meeting) read() (notice, error) {
	var failures []error
	for _, path := range m {
		n, err := readNotice(path)
		if err == nil {
			return n, nil
		}
		failures = append(failures, err)
	}
	return notice{}, errors.Join(append(failures, errors.New(unshared))...)
}

// readNotice trusts only the user's own file: another could lead the PE into a stranger's job.
func readNotice(path string) (n notice, err error) {
	// NFS remembers that a file was missing until its folder is opened again.
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		dir.Close()
	}
	file, err := openPrivate(path)
	if err != nil {
		return n, err
	}
	defer file.Close()
	if err := json.NewDecoder(file).Decode(&n); err != nil {
		return n, fmt.Errorf("%s: %w", path, err)
	}
	return n, nil
}
