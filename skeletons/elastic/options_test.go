package elastic_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts/rtstest"
	"github.com/goeden/goeden/skeletons/elastic"
)

func TestOnlyAWorkpoolTakesAsFinished(t *testing.T) {
	for skeleton, define := range map[string]func(){
		"Map":       func() { elastic.Map[int, int]("bags", nil, elastic.AsFinished()) },
		"Reduce":    func() { elastic.Reduce("bags", nil, 0, elastic.AsFinished()) },
		"MapReduce": func() { elastic.MapReduce[int]("bags", nil, nil, 0, elastic.AsFinished()) },
	} {
		t.Run(skeleton, func(t *testing.T) {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, "elastic."+skeleton+`("bags"): the option AsFinished`) {
					t.Errorf("it panicked with %s", got)
				}
			}()
			define()
		})
	}
}

// readings are structs with a blank field of a type that could not travel.
type readings struct {
	Report  elastic.Report
	Metrics []elastic.Metrics
	News    elastic.News
	Change  eden.Change
	Count   eden.Count
}

var echoReadings = eden.NewProcess("echoReadings", eden.Pure(func(r readings) readings { return r }))

func TestReadingsTravel(t *testing.T) {
	m := elastic.Metrics{ServiceTime: 1, Throughput: 2, Queue: 3, Utilization: 0.5}
	want := readings{
		elastic.Report{Metrics: m, Workers: []elastic.Worker{{PE: 1, Metrics: m}, {PE: 2}}}, []elastic.Metrics{m, {}, m},
		elastic.News{At: 4, PE: 5, Text: "news"}, eden.Change{PE: 6}, eden.Count{Counter: "sheep", Done: 7, Rate: 8},
	}
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		got, err := eden.Instantiate(ctx, echoReadings, want, eden.On(1)).Await(ctx)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("error %v (-want +got):\n%s", err, diff)
		}
	}, rtstest.PEs(2))
}
