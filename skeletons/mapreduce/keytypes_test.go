//go:build full

package mapreduce_test

import (
	"context"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goeden/goeden/rts/rtstest"
	"github.com/goeden/goeden/skeletons/mapreduce"
	"github.com/goeden/goeden/streams"
)

type place struct {
	open   bool // followed by padding
	name   string
	height float64
}

func parse(text string) time.Time {
	at, _ := time.Parse(time.RFC3339, text)
	return at
}

var (
	times = []string{"2024-03-01T12:00:00+05:30", "2024-03-01T06:30:00Z"}
	addrs = []string{"192.0.2.1", "fe80::1%a", "fe80::1%b", "::ffff:192.0.2.1"}

	byTime  = named("time", func(i int) time.Time { return parse(times[i]) })
	byAddr  = named("addr", func(i int) netip.Addr { return netip.MustParseAddr(addrs[i]) })
	byPlace = named("place", func(i int) place { return place{true, strings.Repeat("a", 2), floats[i]} })
	byAny   = named("any", func(i int) any { return []any{1, int64(1), "1", 0.0, negativeZero}[i%5] })

	// These keys go through scratch files too.
	byManyTimes = func() map[variant]process[int, mapreduce.Pair[string, int]] {
		job := naming(func(i int) time.Time { return time.Unix(int64(i%2000), 0).In(time.FixedZone("", i/2000*3600)) })
		all := map[variant]process[int, mapreduce.Pair[string, int]]{}
		for _, v := range variants {
			all[v] = define("many times/"+string(v), v, job, append(v.tuning(tiny, false), mapreduce.Workers(2))...)
		}
		return all
	}()
)

// Each type of key is compiled into a job of its own, which is why these are apart.
func TestEqualKeysOfOtherTypesFormOneGroup(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		zeros := []int{0, 1, 2, 3, 1}
		expect(ctx, t, byPlace, zeros, map[string]int{"mapreduce_test.place {true aa 0}": 4, "mapreduce_test.place {true aa 1}": 1})
		expect(ctx, t, byAny, []int{0, 1, 2, 3, 4, 5, 6}, map[string]int{"int 1": 2, "int64 1": 2, "string 1": 1, "float64 0": 2})
		expect(ctx, t, byTime, []int{0, 0, 0, 1}, map[string]int{"time.Time 2024-03-01 06:30:00 +0000 UTC": 4})
		expect(ctx, t, byAddr, []int{0, 1, 2, 0, 1, 3}, map[string]int{
			"netip.Addr 192.0.2.1": 2, "netip.Addr ::ffff:192.0.2.1": 1, "netip.Addr fe80::1%a": 2, "netip.Addr fe80::1%b": 1,
		})
		times := mustCollect(ctx, t, byManyTimes[transposed], streams.Range(0, 6000))
		if len(times) != 2000 || slices.ContainsFunc(times, func(p mapreduce.Pair[string, int]) bool { return p.Value != 3 }) {
			t.Errorf("2000 instants in 3 zones each gave %d groups, or a group that is not of 3", len(times))
		}
	}, rtstest.PEs(4))
}

func TestANaNInsideAKeyIsAnError(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		for _, v := range variants {
			_, err := collect(ctx, byPlace[v], streams.Of(1, nan, 2))
			mustMention(t, v, err, "NaN")
		}
	})
}
