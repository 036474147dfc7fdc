package scan

import (
	"context"

	"github.com/reprise/reprise/internal/providers/fetch"
)

// pool makes requests side by side. A provider takes about 300 ms to answer, so one request at a time would use a
// sixth of the default rate.
//
// Only the requests themselves run on other goroutines. Each returns a function that takes in its reply, and those
// run one at a time on the caller's goroutine. So nothing else in this package needs a lock.
type pool struct {
	queue   []request
	running int
	// left is an estimate of the requests to come, of which tracker is told.
	left    int
	tracker *fetch.Tracker
}

type request struct {
	// expected is how many requests this one and its sequels are thought to take.
	expected int
	send     func(context.Context) (take func() error)
}

// add queues a request. It may be called while a reply is taken in.
func (p *pool) add(expected int, send func(context.Context) (take func() error)) {
	p.queue = append(p.queue, request{expected: expected, send: send})
	p.left += expected
}

// idle is how many more requests could be under way.
func (p *pool) idle() int { return max(fetch.Parallel-p.running-len(p.queue), 0) }

// run returns when every request has ended. After the first error, it starts none and takes in none.
func (p *pool) run(ctx context.Context) error {
	type reply struct {
		expected int
		take     func() error
	}
	replies := make(chan reply)
	var failure error
	for p.running > 0 || len(p.queue) > 0 {
		for p.running < fetch.Parallel && len(p.queue) > 0 {
			next := p.queue[0]
			p.queue = p.queue[1:]
			p.running++
			go func() { replies <- reply{expected: next.expected, take: next.send(ctx)} }()
		}
		ended := <-replies
		p.running--
		p.left -= ended.expected
		if failure == nil {
			failure = ended.take()
		}
		if failure != nil {
			p.queue = nil
		}
		p.tracker.Left(p.left)
	}
	p.left = 0
	return failure
}
