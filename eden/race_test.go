//go:build race

package eden_test

// scaled shortens the long tests, which the race detector slows down tenfold.
func scaled(n int) int { return n / 10 }
