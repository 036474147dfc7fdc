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
	breaches                                                        map[promise]int
}

var totals = tally{breaches: map[promise]int{}}

func (t *tally) add(tr *trial, v verdict) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.scenarios++
	t.dossiers += len(tr.orders)
	t.commands += len(tr.operators)
	t.restarts += int(tr.restarts.Load())
	for _, o := range tr.orders {
		t.sends += tr.Shop.Deliveries(o.Key) - tr.ownTries[o.Key]
	}
	for _, p := range tr.operators {
		if p.Wait().Signal == syscall.SIGKILL {
			t.kills++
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
	return fmt.Sprintf("%d scenarios: %d dossiers, %d commands, %d sends, %d kills, %d database restarts, %d lost replies to COMMIT\n%s",
		t.scenarios, t.dossiers, t.commands, t.sends, t.kills, t.restarts, t.lostAcks, strings.Join(found, ", "))
}
