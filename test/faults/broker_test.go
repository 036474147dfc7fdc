package faults

import (
	"strconv"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/shop"
)

// A broker is a queue of the shop that is not all in SQL. reprise reaches it through a link that can fail.
type broker interface {
	shop.Queue
	// breakLink makes reprise's writes fail in one of the ways that this broker has, and mendLink ends that.
	breakLink(d dice)
	mendLink()
	// brokenWrites counts the writes that never arrived, or whose reply never did.
	brokenWrites() int
	// redeliver frees the messages of workers that have stopped.
	redeliver()
}

// A collectedBroker is one whose failed messages must be collected, and whose live ones reprise cannot see.
type collectedBroker interface {
	broker
	// justTaken counts the messages that workers have held for only a moment.
	justTaken() int
	// rejectedAt is when a worker last rejected a message with this key. It is zero if none has.
	rejectedAt(key string) time.Time
	// judgeCollections looks for messages that the broker had, and the journal never got.
	judgeCollections(tr *trial, v *verdict)
}

// brokers starts one, by the name of a stack's queue. The build tag "stacks" fills it, and brokerStacks.
var (
	brokers      = map[string]func(*testing.T) broker{}
	brokerStacks []stack
)

// collected is nil unless the trial's queue has to be collected.
func (tr *trial) collected() collectedBroker {
	collected, _ := tr.broker.(collectedBroker)
	return collected
}

// failedAsItWasRecorded is a case that needs a person, as docs/rabbitmq.md says. The broker dates a failure in whole seconds,
// so one in the second of the success may have come after it, and the message may have work left.
func (tr *trial) failedAsItWasRecorded(key string) bool {
	if tr.collected() == nil {
		return false
	}
	seconds, err := strconv.ParseInt(tr.Value(
		"SELECT floor(extract(epoch FROM updated_at)) FROM idempotency_keys WHERE idempotency_key = '"+key+"'"), 10, 64)
	tr.Check(err)
	// The broker dates it a moment after the worker has rejected it.
	const delay = 200 * time.Millisecond
	rejected := tr.collected().rejectedAt(key)
	return rejected.Unix() == seconds || rejected.Add(delay).Unix() == seconds
}

func collect(more ...string) []string { return append([]string{"collect"}, more...) }

// crashLoop starts collect again and again, as a supervisor would, and has each one killed if it gets that far.
func (tr *trial) crashLoop(times int, point func() string) {
	for range times {
		tr.run(collect(), "REPRISE_CRASH_AT="+point())
		tr.awaitDeaths()
	}
	tr.crashLoops++
}

// troubleCollecting opens a random mix on a broker that has to be collected.
func troubleCollecting(tr *trial, d dice) {
	point := func() string { return pick(d, collectPoints...) + pick(d, "", "", ":2") }
	if d.oneIn(3) {
		tr.broker.breakLink(d)
	}
	tr.crashLoop(1+d.IntN(5), point)
	tr.broker.mendLink()
	if !d.oneIn(5) {
		tr.run(collect("--resume"))
	}
	if d.oneIn(4) {
		tr.run(collect("--return"), "REPRISE_CRASH_AT=collect-returned:2")
	}
}
