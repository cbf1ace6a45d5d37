package browser

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestACrashAndARetirementDiffer(t *testing.T) {
	p := open(t, traced(t, "crash", false))
	p.expect("#facts", `2 of 4 PEs alive at the end, 1 lost, 1 retired · started \d+ \w+ 20\d\d`)
	p.expect("#origin", `^It began at .* when PE 2 was lost\.$`)
	p.expect("#events", `PE 3 joined .* PE 3 retired · as planned .* PE 2 was lost: the failure began here · .*exit status 7`)
	p.expect("#rows", `PE 2 lost PE 3 retired$`)
	if bad := p.MustElements("#events .bad"); len(bad) != 1 {
		t.Errorf("%d events look like a failure: %s", len(bad), p.text("#events"))
	}
}

func TestTheBusiestPEIsNotTheOneThatDiedWorking(t *testing.T) {
	p := open(t, traced(t, "survives", true))
	p.expect("#balance", "The busiest, PE 1,")
	p.expect("#events", `PE 2 was lost · `)
	p.expect("#outcome", "finished")
}

func TestOnlyARelayIsAHub(t *testing.T) {
	const hub, figures = `^PE 0 is a hub\.`, `^[\d.]+ [kM]B in all\. PE \d had the largest part in it: it sent .* and received `
	for _, c := range []struct{ scene, pes, want string }{
		{"lammel", "4", hub},
		{"lammel", "2", hub},
		{"transposed", "4", figures},
		{"source", "4", figures},
		{"rounds", "3", figures},
		{"chain", "3", figures},
	} {
		open(t, traced(t, c.scene, true, "EDEN_PES="+c.pes)).expect("#volume", c.want)
	}
}

func TestACoordinatorIsNoPartOfTheMean(t *testing.T) {
	open(t, traced(t, "rounds", true, "EDEN_PES=2")).expect("#balance", `^The PEs other than PE 0 worked .* The busiest, PE 1, worked for [\d.]+ m?s\.$`)
	open(t, traced(t, "known", true)).expect("#balance", `times the mean, without PE 0,`)
	if balance := open(t, traced(t, "chain", true)).text("#balance"); strings.Contains(balance, "without") {
		t.Errorf("PE 0 ran a node, and is left out: %s", balance)
	}
}

func TestAResumedLoopShowsItsSavedRounds(t *testing.T) {
	folder := t.TempDir()
	env := []string{"EDEN_CHECKPOINT=" + filepath.Join(folder, "saved"), "SCENE_MARK=" + filepath.Join(folder, "mark"), "SCENE_PANIC=1"}
	traced(t, "rounds", false, env...)
	path := filepath.Join(folder, "resumed.html")
	said, err := scene(t, "rounds", append(env, "EDEN_TRACE="+path)...).CombinedOutput()
	if err != nil || !strings.Contains(string(said), " 3 rounds") {
		t.Errorf("the rerun ended with %v, and said: %s", err, said)
	}
	p := open(t, "file://"+path)
	p.expect("#counters", `^resumed rounds of Loop at \S+ 3 of 3 \(100%\) rounds of Loop at \S+ 3$`)
	p.expect("#stages", `[^\d] Loop at \S+, up to round 3 `) // the row has no number
	if striped := p.MustElements("#counters .open"); len(striped) > 0 {
		t.Error("a finished run has a striped bar")
	}
}

func TestStagesShowSpillsAndRepeats(t *testing.T) {
	p := open(t, traced(t, "stages", true, "EDEN_MEMORY=2MiB", "SCENE_MARK="+filepath.Join(t.TempDir(), "mark")))
	const size, first, second = `[\d.]+ [kM]B`, "#stages .stage:nth-of-type(2)", "#stages .stage:nth-of-type(3)"
	p.expect(first, `^1 .*Fold at jobs.go:\d+ \d+ of \d+ 400,000 `+size+` `+size+` .* [\d.]+× [\d.]+×$`)
	p.expect(second, `^2 .*s \d+ [\d.]+× [\d.]+×$`)
	p.expect("#stages", `^counting .* 3 Fold, Values at jobs.go:\d+ \d+ of \d+ 10 .* 4 Map at .*, in 4 runs 40 `)
	p.expect("#shares", `PE 0 \d\d?% `)                                      // it coordinates, and mostly waits
	p.expect("#counters", `^rounds of Loop at jobs.go:\d+ 4 of 4 \(100%\)$`) // the stages stand for their own
}

func TestStagesShowWhatWasResumed(t *testing.T) {
	folder := t.TempDir()
	env := []string{"EDEN_CHECKPOINT=" + filepath.Join(folder, "saved"), "SCENE_MARK=" + filepath.Join(folder, "mark"), "SCENE_PANIC=1"}
	failed := open(t, traced(t, "stages", false, env...))
	failed.expect("#stages", `2 .* \d+ of \d+ · \d+ left undone`)
	failed.expect("#origin", `when counting/tasks failed on PE [12]\.$`)
	open(t, traced(t, "stages", true, env...)).expect("#stages .stage:nth-of-type(2)", `\d+ of \d+, \d+ resumed 400,000 `)
}
