package stall

import (
	"strings"
	"testing"

	"github.com/goeden/goeden/internal/node"
	"github.com/goeden/goeden/internal/probe"
)

// ring returns n PEs whose one process waits for the next PE's, and first for the one before.
func ring(n int) []node.Answer {
	answers := make([]node.Answer, n)
	for pe := range answers {
		next, before := (pe+1)%n, (pe+n-1)%n
		a := &answers[pe]
		a.PE, a.In[probe.Input] = pe, 1
		a.Owners = map[probe.Port]int64{{Peer: before, ID: -1}: 7, {Peer: next, ID: -2}: 7}
		a.Processes = []probe.Status{{ID: 7, Name: "node", State: probe.Input, Waits: []probe.Wait{
			{What: "a token", Port: probe.Port{Peer: before, ID: 2}}, {What: "a token", Port: probe.Port{Peer: next, ID: 1}},
		}}}
	}
	return answers
}

func TestCycleGoesRoundRatherThanBack(t *testing.T) {
	cycle, lines := Explain(ring(3))
	if want := `"node" on PE 0 → "node" on PE 1 → "node" on PE 2 → "node" on PE 0`; cycle != want || len(lines) != 3 {
		t.Errorf("got %s, and %d lines", cycle, len(lines))
	}
	if cycle, _ = Explain(ring(100)); !strings.HasSuffix(cycle, `PE 7 → 92 more → "node" on PE 0`) {
		t.Errorf("a long cycle reads %s", cycle)
	}
}

func TestFrameOnItsWayIsMovement(t *testing.T) {
	answers := ring(2)
	answers[0].Links = []probe.Link{{Peer: 1, Sent: 5}, {Peer: 9, Sent: 1}} // PE 9 is lost
	for received, want := range map[int64]bool{4: false, 5: true} {
		answers[1].Links = []probe.Link{{Peer: 0, Received: received}}
		if _, still := Still(answers); still != want {
			t.Errorf("with %d of 5 frames received, standing still is %v", received, still)
		}
	}
}
