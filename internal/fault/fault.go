// Package fault turns the ways in which user code can end into errors.
package fault

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// A Panic is a recovered panic, with the stack that raised it.
type Panic struct {
	Err   error
	Stack string
}

func (p *Panic) Error() string { return fmt.Sprintf("panic: %v\n\n%s", p.Err, p.Stack) }
func (p *Panic) Unwrap() error { return p.Err }

// Guard calls f and then done, with f's error or panic. It calls done even if
// f ends its goroutine, as a failing test does.
func Guard(f func() error, done func(error)) {
	var err error
	returned := false
	defer func() {
		if !returned {
			err = &Panic{Err: panicError(recover()), Stack: string(debug.Stack())}
		}
		done(err)
	}()
	err = f()
	returned = true
}

func panicError(value any) error {
	switch value := value.(type) {
	case nil:
		return errors.New("runtime.Goexit was called")
	case error:
		return value
	default:
		return fmt.Errorf("%v", value)
	}
}
