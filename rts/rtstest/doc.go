// Package rtstest runs one test on every kind of runtime, real OS processes
// included.
//
//	func TestSum(t *testing.T) {
//		rtstest.Run(t, func(ctx context.Context, t *testing.T) {
//			if got, err := sum.Run(ctx, streams.Range(1, 101)); got != 5050 || err != nil {
//				t.Errorf("got %d, %v", got, err)
//			}
//			rtstest.Settle(ctx, t)
//		}, rtstest.PEs(1, 3), rtstest.Windows(0, 1))
//	}
//
// That makes twelve subtests: three transports, two numbers of PEs and two
// windows. A window of one element brings out deadlocks, and [Settle] leaks.
//
// # Faults
//
// Inside the body, [Kill] crashes a PE, [Freeze] suspends it and [Cut] breaks its
// network. The last two are noticed only after [LostAfter], so shorten that. [Add]
// joins a new PE.
//
// # OS processes
//
// For the "processes" subtests, each PE is the test binary, started again to
// run that one subtest. It runs the enclosing test functions up to [Run], and
// serves there. So define processes at package level or before Run, and keep
// side effects inside the body.
package rtstest
