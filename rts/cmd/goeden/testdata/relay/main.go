// Relay prints its process id and arguments, and exits with the status that it reads.
package main

import (
	"fmt"
	"os"
)

func main() {
	fmt.Printf("%d\n%s %q\n", os.Getpid(), os.Getenv("EDEN_PES"), os.Args[1:])
	var status int
	fmt.Scan(&status)
	os.Exit(status)
}
