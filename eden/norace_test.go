//go:build !race

package eden_test

func scaled(n int) int { return n }
