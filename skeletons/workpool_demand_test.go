package skeletons

import (
	"math"
	"slices"
	"testing"
)

func TestABatchOnItsWayToAHandThatStopsIsDealtAgainOrIsAnError(t *testing.T) {
	for _, sentOnce := range []bool{false, true} {
		s := settings{asFinished: true, workersArrive: true, sentOnce: sentOnce}
		b := &batcher[int]{settings: s, workers: make([]workerState[int], 2), size: 2}
		dealt := make([][]int, 2)
		receive := func(r request[int]) error {
			r.last = math.MaxInt
			err := b.onRequest(r)
			b.deal(func(next batch[int]) bool {
				dealt[next.worker] = append(dealt[next.worker], next.tasks...)
				return true
			})
			return err
		}
		b.onInput([]int{7, 8})
		for _, r := range []request[int]{{worker: 0}, {worker: 1}} {
			if err := receive(r); err != nil {
				t.Fatal(err)
			}
		}
		err := receive(request[int]{worker: 0, stopped: true})
		if again := slices.Equal(dealt[1], []int{7, 8}); again == sentOnce || (err != nil) != sentOnce {
			t.Errorf("sent once: %v; the hands got %v, and the error is %v", sentOnce, dealt, err)
		}
	}
}
