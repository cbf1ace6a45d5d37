package rtstest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/goeden/goeden/rts/rtstest"
)

func TestAnEmptyListIsRefused(t *testing.T) {
	for name, choose := range map[string]func(){
		"On":      func() { rtstest.On() },
		"PEs":     func() { rtstest.PEs() },
		"Windows": func() { rtstest.Windows() },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, name+": the list is empty") {
					t.Errorf("it panicked with %s", got)
				}
			}()
			choose()
		})
	}
}
