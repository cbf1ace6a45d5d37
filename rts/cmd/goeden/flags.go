package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strconv"
)

// parse leaves the reporting of a mistake, and of a request for help, to dispatch.
func parse(flags *flag.FlagSet, args []string) error {
	flags.SetOutput(io.Discard)
	if err := flags.Parse(args); err != nil {
		return usageError{err}
	}
	return nil
}

// countFlag defines -n, which is 0 unless it is given.
func countFlag(flags *flag.FlagSet, most int) *int {
	var n int
	flags.Func("n", "", func(text string) (err error) {
		if n, err = strconv.Atoi(text); err != nil || n < 1 || n > most {
			return fmt.Errorf("it must be a number from 1 to %d", most)
		}
		return nil
	})
	return &n
}

// variableFlag defines a flag that sets a variable in the program's environment.
func variableFlag(flags *flag.FlagSet, name, variable string) {
	flags.Func(name, "", func(value string) error {
		if value == "" {
			return errors.New("it cannot be empty")
		}
		return os.Setenv(variable, value)
	})
}
