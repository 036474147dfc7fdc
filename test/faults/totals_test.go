package faults

import (
	"fmt"
	"strings"
	"sync"
	"syscall"
)

// tally counts what the suite did as well as what it found, so that a run with no faults cannot pass for a proof.
type tally struct {
	mu                                                              sync.Mutex
	scenarios, dossiers, commands, sends, kills, restarts, lostAcks int
	decisions, purges, untagged, lateLandings, webhooks             int
	suspensions, silences                                           int
	onRedis, onRabbitMQ, brokenWrites, crashLoops                   int
	breaches                                                        map[promise]int
}

var totals = tally{breaches: map[promise]int{}}

func (t *tally) add(tr *trial, v verdict) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.scenarios++
	t.dossiers += len(tr.orders)
	t.commands += len(tr.operators)
	t.suspensions += tr.suspensions
	t.silences += tr.silences
	t.restarts += int(tr.restarts.Load())
	t.webhooks += int(tr.webhooks.Load())
	t.lateLandings += tr.lateLandings
	t.crashLoops += tr.crashLoops
	if tr.broker != nil {
		t.brokenWrites += tr.broker.brokenWrites()
		if tr.collected() != nil {
			t.onRabbitMQ++
		} else {
			t.onRedis++
		}
	}
	for _, o := range tr.orders {
		if tr.pasts[o.Key] == chargedUntagged {
			t.untagged++
		}
		t.sends += tr.Shop.Deliveries(o.Key) - tr.ownTries[o.Key]
	}
	for _, p := range tr.operators {
		switch result := p.Wait(); {
		case result.Signal == syscall.SIGKILL:
			t.kills++
		case result.Code == 0 && result.Args[0] == "arbitrate":
			t.decisions++
		case result.Code == 0 && result.Args[0] == "purge":
			t.purges++
		}
	}
	for _, p := range tr.proxies {
		t.lostAcks += int(p.lost.Load())
	}
	for _, b := range v {
		t.breaches[b.promise]++
	}
}

func (t *tally) String() string {
	var found []string
	for _, p := range promises {
		found = append(found, fmt.Sprint(t.breaches[p], " ", p))
	}
	work := fmt.Sprintf("%d scenarios: %d dossiers, %d commands, %d sends, %d decisions, %d purges",
		t.scenarios, t.dossiers, t.commands, t.sends, t.decisions, t.purges)
	faults := fmt.Sprintf("%d kills, %d database restarts, %d lost replies to COMMIT, %d late requests, %d untagged payments, %d racing webhooks",
		t.kills, t.restarts, t.lostAcks, t.lateLandings, t.untagged, t.webhooks)
	faults += fmt.Sprintf(", %d suspensions, %d silent links", t.suspensions, t.silences)
	faults += fmt.Sprintf("\n%d scenarios on Redis and %d on RabbitMQ: %d writes to a broker lost or unanswered, %d crash loops in collect",
		t.onRedis, t.onRabbitMQ, t.brokenWrites, t.crashLoops)
	return work + "\n" + faults + "\n" + strings.Join(found, ", ")
}
