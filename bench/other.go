//go:build !linux

package main

import "os"

// watch needs Linux's /proc. Elsewhere the lines about memory are skipped.
func watch(int, map[string]float64) (finish func(*os.ProcessState)) { return func(*os.ProcessState) {} }

func delayedLink(b *bench) { b.skip("it needs Linux's network namespaces") }
