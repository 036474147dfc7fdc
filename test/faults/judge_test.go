package faults

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

// A promise is something that must hold after every scenario.
type promise string

const (
	secondEffect     promise = "second effects"
	unwantedSend     promise = "sends for an abandoned order"
	hiddenWork       promise = "orders paid but unfinished with no open dossier"
	lostMessage      promise = "lost messages"
	unrecordedChange promise = "unrecorded changes"
	sharedClaim      promise = "dossiers held by two runs"
	unfinishedWork   promise = "unfinished dossiers"
	brokenCommand    promise = "commands that broke"
	blockedHalt      promise = "halts that did not answer"
	heldLock         promise = "locks held past their bound"
)

var promises = []promise{
	secondEffect, unwantedSend, hiddenWork, lostMessage, unrecordedChange, sharedClaim, unfinishedWork, brokenCommand,
	blockedHalt, heldLock,
}

type breach struct {
	promise promise
	detail  string
}

type verdict []breach

func (v *verdict) add(p promise, format string, args ...any) {
	*v = append(*v, breach{p, fmt.Sprintf(format, args...)})
}

// conclude ends every fault, gives the two commands that an operator would, and judges.
func (tr *trial) conclude() (v verdict) {
	v = tr.duringStalls
	tr.heal()
	// More passes are allowed only because a dossier can be too recent to send, or to finish, for a second or two.
	const passes = 3
	for pass := 1; pass <= passes; pass++ {
		for _, args := range [][]string{reconcile(), replay()} {
			if result := tr.run(args); result.Code != 0 {
				v.add(unfinishedWork, "with every fault over, %s", result.Brief())
			}
			tr.AwaitIdle()
		}
		if pass == passes || len(tr.unfinished()) == 0 {
			break
		}
		time.Sleep(time.Second + tr.quietPeriod)
	}
	if left := tr.unfinished(); len(left) > 0 {
		tr.T.Log(tr.cli.Run("preview", "--json").Stdout) // it says why
		v = append(v, left...)
	}
	v = append(v, tr.hidden()...)
	for _, o := range tr.orders {
		if effects := tr.Sim.Effects(o.Reference); effects > 1 {
			v.add(secondEffect, "%s was charged %d times", o.Reference, effects)
		}
		if tr.untouchable[o.Key] && tr.finish != "replay" && tr.Shop.Deliveries(o.Key) > 0 {
			v.add(secondEffect, "%s was sent, though the provider already had it", o.Key)
		}
	}
	for _, p := range tr.operators {
		result := p.Wait()
		// A purge is refused while its dossier is open, and a collection after three crashes.
		misused := result.Code == 2 && result.Args[0] != "purge" && !strings.Contains(result.Stderr, "collecting has stopped")
		if misused || panicked.MatchString(result.Stderr) {
			v.add(brokenCommand, "%s", result.Brief())
		}
	}
	tr.judgeRecords(&v)
	if broker := tr.collected(); broker != nil {
		broker.judgeCollections(tr, &v)
	}
	return v
}

var panicked = regexp.MustCompile(`(?m)^(panic|fatal error):`)

func (tr *trial) heal() {
	tr.watch(nil)
	if tr.broker != nil {
		tr.broker.mendLink()
	}
	tr.Sim.SetReads(simulator.ReadFault{})
	tr.Sim.SetWrites(simulator.Succeed)
	tr.Sim.SetSearchLag(0)
	tr.Shop.SetFault(shop.NoFault)
	for _, o := range tr.orders {
		tr.Sim.Script(o.Reference)
		tr.Shop.Script(o.Key)
	}
	clitest.Eventually(tr.T, "the stalled commands to end", func() bool {
		tr.Shop.Release()
		return tr.Shop.Landed() && tr.Shop.Stalled() == 0
	})
	if tr.restarts.Load() > 0 && !tr.mariaDB {
		// A worker that lost the reply to its own commit holds a message without knowing. The frameworks redeliver it in the end.
		tr.stopWorkers()
		dbtest.Script(tr.T, tr.journal, `UPDATE messenger_messages SET delivered_at = NULL; UPDATE jobs SET reserved_at = NULL;
			UPDATE river_job SET state = 'available' WHERE state = 'running'`)
		if tr.broker != nil {
			tr.broker.redeliver()
		}
	}
	tr.Shop.StartWorker()
	tr.awaitDeaths()
	clitest.Eventually(tr.T, "the shop to be idle", func() bool {
		tr.Shop.Release()
		return tr.Shop.Idle(tr.T.Context())
	})
	tr.endLateRequests()
	if tr.collected() != nil {
		tr.run(collect("--resume")).Expect(0)
	}
}

// stopWorkers lets go of whatever stalls meanwhile.
func (tr *trial) stopWorkers() {
	stopped := make(chan struct{})
	go func() {
		tr.Shop.StopWorkers()
		close(stopped)
	}()
	for {
		select {
		case <-stopped:
			return
		case <-time.After(10 * time.Millisecond):
			tr.Shop.Release()
		}
	}
}

// A record is what the shop's tables say of one order.
type record struct {
	state    string
	receipts int
	// paid is the order's own flag, and hasID says that its intention stores the provider's id.
	paid, hasID, shipped bool
}

func (r record) isUntouched() bool {
	return r.state != "succeeded" && r.receipts == 0 && !r.paid && !r.shipped
}

func (tr *trial) isFinished(r record) bool {
	recorded := r.state == "succeeded" && r.hasID
	if tr.finish != "" {
		return recorded && r.shipped && r.receipts <= 1
	}
	return recorded && r.paid && r.receipts == 1
}

// records returns one for each key that has a row.
func (tr *trial) records() map[string]record {
	parcels := "0"
	if tr.finish != "" {
		parcels = "(SELECT count(*) FROM parcels p WHERE p.order_ref = k.order_ref)"
	}
	query := `SELECT idempotency_key, status, (SELECT count(*) FROM receipts r WHERE r.order_ref = k.order_ref),
		(SELECT count(*) FROM orders WHERE ref = k.order_ref AND paid), psp_id, ` + parcels + ` FROM idempotency_keys k`
	records := map[string]record{}
	for _, row := range tr.rows(tr.DB, query) {
		receipts, _ := strconv.Atoi(row[2])
		records[row[0]] = record{state: row[1], receipts: receipts, paid: row[3] == "1", hasID: row[4] != "", shipped: row[5] == "1"}
	}
	return records
}

// unfinished is why doing nothing cannot pass: each order must be paid and finished once, with its messages gone, unless
// a person closed it, or it needs one, or the provider holds it as pending or refused. Then its message must stay.
func (tr *trial) unfinished() (v verdict) {
	failed := tr.FailedKeys()
	records := tr.records()
	abandoned := tr.abandoned()
	for _, o := range tr.orders {
		r := records[o.Key]
		queued := slices.Contains(failed, o.Key)
		paid := tr.isPaid(o)
		switch {
		case slices.Contains(abandoned, o.Key):
		case tr.pasts[o.Key] == chargedUntagged && r.isUntouched() && queued:
		case !tr.reachedProvider(o):
			v.add(unfinishedWork, "%s was never charged", o.Key)
		case paid && tr.isFinished(r) && queued && tr.failedAsItWasRecorded(o.Key):
		case paid && (!tr.isFinished(r) || queued):
			v.add(unfinishedWork, "%s is paid, but its record is %+v, and queued is %v", o.Key, r, queued)
		case !paid && !r.isUntouched():
			v.add(unrecordedChange, "%s is not paid, but its record is %+v", o.Key, r)
		case !paid && !queued:
			v.add(lostMessage, "%s is still open, and has no message in the failure queue", o.Key)
		}
	}
	return v
}

// hidden finds the customers who have paid for nothing, and of whom no preview would tell.
func (tr *trial) hidden() (v verdict) {
	records := tr.records()
	open := sync.OnceValue(func() map[string]string { return tr.cli.Must("preview", "--json").ByKey("dossier", "code") })
	for _, o := range tr.orders {
		if tr.isPaid(o) && !tr.isFinished(records[o.Key]) && open()[o.Key] == "" {
			v.add(hiddenWork, "%s is paid, its record is %+v, and it is not open", o.Key, records[o.Key])
		}
	}
	return v
}
