//go:build stacks

package faults

import (
	"fmt"
	"testing"
)

func init() { withPooler = true }

func TestStalls(t *testing.T) {
	s := newSuite(t)
	defer s.wait()
	onMariaDB := stack{queue: "symfony", via: "queue", provider: "stripe", mariaDB: true}
	pooled := stack{queue: "symfony", via: "queue", provider: "stripe", pooled: true}
	for _, on := range []stack{viaQueue, onMariaDB, pooled} {
		s.run("suspended with locks", on, suspendedWithLocks)
		for kind, name := range map[stall]string{suspension: "suspension", lostReply: "lost reply", cutRequest: "cut request"} {
			// The third transaction that can write is the first claim, and the fourth the first hand-back.
			for _, transactions := range []int{3, 4} {
				s.run(fmt.Sprint(name, "/", transactions), on, func(tr *trial) {
					tr.seedUsual()
					tr.Shop.StartWorker()
					tr.stall(replay(), kind, moment{transactions: transactions, writes: 4})
					if tr.suspensions+tr.silences == 0 {
						tr.T.Error("the stall never struck")
					}
				})
			}
		}
	}
}
