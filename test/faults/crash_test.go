package faults

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/reprise/reprise/internal/demo/shop"
)

// The crash points, by what it takes to reach them. ":2" is the second pass: the wave of two, or its first dossier.
var (
	replayPoints = []string{"before-claim:2", "after-claim", "after-look:2", "after-mark", "after-mark:2", "before-commit", "after-commit",
		"after-send", "after-send:2", "after-act:2", "following", "before-settle:2", "after-settle", "before-finish"}
	reconcilePoints = []string{"after-claim", "after-look", "before-commit:2", "after-commit:2", "before-settle", "before-finish"}
	// convergePoints need a shop that charges and does not record it.
	convergePoints = []string{"after-amend", "before-commit:2", "after-commit:2", "after-converge"}
	recoveryPoints = []string{"recovery-adopted", "recovery-before-settle", "before-finish"}
	// collectPoints need dead letters in RabbitMQ.
	collectPoints = []string{"collect-received", "collect-stored", "collect-acknowledged", "collect-returned"}
	takeBackPoint = "after-take-back"
	restorePoint  = "after-restore"
	allPoints     = slices.Concat(replayPoints, reconcilePoints, convergePoints, recoveryPoints, finishPoints, []string{takeBackPoint, restorePoint})
)

func TestEveryCrashPointIsTried(t *testing.T) {
	var files []string
	err := filepath.WalkDir("../../internal", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".go" {
			files = append(files, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	found := 0
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(`crashPoint\("(.+?)"\)`).FindAllSubmatch(source, -1) {
			found++
			name := string(match[1])
			isThisPoint := func(point string) bool { return strings.HasPrefix(point+":", name+":") }
			if !slices.ContainsFunc(slices.Concat(allPoints, collectPoints), isThisPoint) {
				t.Errorf("%s has the crash point %s, which no scenario tries", file, name)
			}
		}
	}
	if found == 0 {
		t.Error("no crash point was found in the source")
	}
}

func TestKills(t *testing.T) { onQuickStacks(t, kills) }

func kills(s *suite) {
	for _, on := range allStacks {
		points := replayPoints
		if !slices.Contains(bothWays, on) {
			points = []string{"before-commit", "after-send:2"}
		}
		for _, point := range points {
			s.run("replay/"+point, on, func(tr *trial) {
				tr.seedUsual()
				tr.Shop.StartWorker()
				tr.crash(replay(), point)
			})
		}
	}
	for _, point := range reconcilePoints {
		s.run("reconcile/"+point, viaQueue, func(tr *trial) {
			tr.seedUsual()
			tr.crash(reconcile(), point)
		})
	}
	for _, point := range []string{"after-claim", "after-commit", "before-settle"} {
		s.run("rollback/"+point, viaQueue, func(tr *trial) {
			tr.seed(absent, absent)
			tr.crash([]string{"rollback", tr.run(reconcile()).Expect(0).Summary().Text("run")}, point)
		})
	}
	for _, on := range bothWays {
		for _, point := range convergePoints {
			s.run("converge/"+point, on, func(tr *trial) {
				tr.seed(absentTwice, absent)
				tr.Shop.SetFault(shop.Forget)
				tr.Shop.StartWorker()
				tr.crash(replay(), point)
			})
		}
	}
	s.run(takeBackPoint, viaQueue, func(tr *trial) {
		tr.seedUsual()
		tr.crash(impatient(), takeBackPoint)
	})
	s.run(restorePoint, viaQueue, func(tr *trial) {
		tr.seedUsual()
		tr.Shop.SetFault(shop.Swallow)
		tr.Shop.StartWorker()
		p := tr.pause(impatient(), "after-act", "REPRISE_CRASH_AT="+restorePoint)
		tr.AwaitIdle()
		if result := tr.resume(p); result.Signal != syscall.SIGKILL {
			tr.T.Fatalf("%s was never reached by %s", restorePoint, result.Brief())
		}
	})
}

func TestKillsDuringRecovery(t *testing.T) { onQuickStacks(t, killsDuringRecovery) }

func killsDuringRecovery(s *suite) {
	for _, on := range bothWays {
		for _, point := range append([]string{"after-amend", "before-commit", "after-commit"}, recoveryPoints...) {
			s.run(point, on, func(tr *trial) {
				tr.seedUsual()
				tr.Shop.SetFault(shop.Forget)
				tr.Shop.StartWorker()
				tr.crash(replay(), "after-act")
				tr.AwaitIdle()
				tr.crash(replay(), point)
			})
		}
	}
	for _, on := range allStacks {
		if on.via != "queue" {
			continue
		}
		s.run(takeBackPoint, on, func(tr *trial) {
			tr.seedUsual()
			tr.crash(replay(), "after-send")
			tr.crash(reconcile(), takeBackPoint)
		})
		s.run(restorePoint, on, func(tr *trial) {
			tr.seedUsual()
			tr.Shop.SetFault(shop.Swallow)
			tr.Shop.StartWorker()
			tr.crash(replay(), "after-send")
			tr.AwaitIdle()
			tr.crash(reconcile(), restorePoint)
		})
	}
}
