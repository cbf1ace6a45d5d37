package eden_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts"
	"github.com/goeden/goeden/streams"
)

// The stream has every change since the call, however late it is read.
func ExampleMembership() {
	runtime, err := rts.Start(context.Background(), rts.Config{PEs: 2})
	if err != nil {
		log.Fatal(err)
	}
	defer runtime.Close()
	ctx := runtime.Context(context.Background())

	changes := eden.Membership(ctx)
	if err := eden.Retire(ctx, 1); err != nil {
		fmt.Println(err)
		return
	}
	if _, err := eden.Replace(ctx, 1); err != nil {
		fmt.Println(err)
		return
	}
	err = streams.ForEach(ctx, streams.Take(changes, 4), func(change eden.Change) error {
		switch {
		case change.Lost == nil:
			fmt.Println("PE", change.PE, "joined")
		case errors.Is(change.Lost, eden.ErrRetired):
			fmt.Println("PE", change.PE, "was retired")
		default:
			return change.Lost
		}
		return nil
	})
	fmt.Println(eden.PEs(ctx), err)
	// Output:
	// PE 0 joined
	// PE 1 joined
	// PE 1 was retired
	// PE 2 joined
	// [0 2] <nil>
}
