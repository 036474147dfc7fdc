package faults

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/sqldb/catalog"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

const (
	// shortPatience makes a stall cost one second instead of ten.
	shortPatience = "REPRISE_PATIENCE=1s"
	// stallLimit is how long the judge waits for a halt, or for a lock to go, while the stall lasts.
	// It leaves room for a busy machine: what it must catch is a wait with no end.
	stallLimit = 10 * time.Second
	// segment is about what one TCP packet carries. A link cannot die inside a shorter write.
	segment = 1400
)

// A moment picks one of an operator's writes to its databases.
type moment struct {
	// transactions is how many transactions that can write must have begun, and writes how many writes then follow.
	transactions, writes int
}

// randomMoment mostly falls inside a transaction that can write, since those hold the locks.
func randomMoment(d dice) moment {
	if d.oneIn(3) {
		return moment{writes: 1 + d.IntN(100)}
	}
	return moment{transactions: 1 + d.IntN(8), writes: 1 + d.IntN(6)}
}

// reached takes in the next write.
func (m *moment) reached(sent []byte) bool {
	if m.transactions > 0 {
		if bytes.Contains(sent, []byte("READ COMMITTED")) {
			m.transactions--
		}
		return false
	}
	m.writes--
	return m.writes == 0
}

// A stall is what strikes an operator at a moment.
type stall uint8

const (
	// suspension is SIGSTOP, as after Ctrl-Z. The operator is continued once the judge has looked.
	suspension stall = iota
	// lostRequest, lostReply and cutRequest silence a link: before a write, after it, or in its middle.
	lostRequest
	lostReply
	cutRequest
)

// stall runs one operator through links, lets the stall strike, and judges what others can do meanwhile.
func (tr *trial) stall(args []string, kind stall, at moment) {
	links := []*dbtest.Link{dbtest.NewLink(tr.T, tr.journal)}
	env := []string{shortPatience, "DATABASE_URL=" + links[0].URL}
	if tr.application != tr.journal {
		links = append(links, dbtest.NewLink(tr.T, tr.application))
		env = append(env, "APPLICATION_URL="+links[1].URL)
	}
	var mutex sync.Mutex
	var operator *clitest.Process
	struck := make(chan struct{})
	for _, link := range links {
		link.CutWhen(func(sent []byte) int {
			mutex.Lock()
			defer mutex.Unlock()
			if !at.reached(sent) {
				return -1
			}
			defer close(struck)
			switch {
			case kind == suspension:
				operator.Signal(syscall.SIGSTOP)
				return -1
			case kind == lostReply:
				return len(sent)
			case kind == cutRequest && len(sent) > segment:
				return len(sent) / 2
			}
			return 0
		})
	}
	mutex.Lock()
	operator = tr.start(args, env...)
	mutex.Unlock()

	hasStruck := func() bool {
		select {
		case <-struck:
			return true
		default:
			return false
		}
	}
	clitest.Eventually(tr.T, "the stall", func() bool { return hasStruck() || operator.Ended() })
	if hasStruck() {
		tr.judgeStall()
		if kind == suspension {
			tr.suspensions++
		} else {
			tr.silences++
		}
	}
	// An operator on a silent link must end by itself: the links stay as they are until it has.
	tr.resume(operator)
	for _, link := range links {
		link.Reset()
	}
}

// judgeStall checks, while an operator is stalled, that a halt answers and that the application gets its tables back.
func (tr *trial) judgeStall() {
	deadline := time.Now().Add(stallLimit)
	within := func(holds func() bool) bool {
		for !holds() {
			if time.Now().After(deadline) {
				return false
			}
			time.Sleep(20 * time.Millisecond)
		}
		return true
	}
	halt := tr.start([]string{"halt"})
	if !within(func() bool { return strings.Contains(halt.Output(), `"halted":true`) }) {
		tr.duringStalls.add(blockedHalt, "halt had not answered after %s: %s", stallLimit, halt.Output())
		halt.Signal(syscall.SIGKILL)
	}

	deadline = time.Now().Add(stallLimit)
	tables, err := catalog.Tables(tr.T.Context(), tr.DB.ReadOnly())
	tr.Check(err)
	for _, table := range tables {
		if slices.Contains(shopTables, table.Name) && !within(func() bool { return tr.canLock(table.Name) }) {
			tr.duringStalls.add(heldLock, "%s was still locked %s after the stall", table.Name, stallLimit)
		}
	}
	halt.Wait()
	tr.run([]string{"unhalt"}).Expect(0)
}

var shopTables = []string{"idempotency_keys", "orders", "receipts", "messenger_messages", "jobs", "failed_jobs", "river_job"}

// canLock takes, without waiting, the lock that an ALTER TABLE needs. Any open transaction on the table denies it.
func (tr *trial) canLock(table string) bool {
	ctx := tr.T.Context()
	tx, err := tr.DB.Begin(ctx)
	tr.Check(err)
	defer tx.Rollback(ctx)
	if tx.Dialect() == sqldb.Postgres {
		_, err = tx.Exec(ctx, "LOCK TABLE "+table+" NOWAIT", nil)
		return err == nil
	}
	if _, err := tx.Exec(ctx, "LOCK TABLES "+table+" WRITE NOWAIT", nil); err != nil {
		return false
	}
	_, err = tx.Exec(ctx, "UNLOCK TABLES", nil)
	tr.Check(err)
	return true
}

// stallAtRandom is the stall of a random mix.
func stallAtRandom(tr *trial, d dice) {
	args := pick(d, impatient(), impatient(), reconcile())
	kind := pick(d, suspension, suspension, lostRequest, lostReply, cutRequest)
	tr.watch(tr.awaitRequestsToTheShop)
	tr.stall(args, kind, randomMoment(d))
}

// suspendedWithLocks stops an operator at the moment when it holds the most.
func suspendedWithLocks(tr *trial) {
	tr.seedUsual()
	operator := tr.pause(reconcile(), "before-commit", shortPatience)
	tr.suspensions++
	tr.judgeStall()
	tr.resume(operator)
}
