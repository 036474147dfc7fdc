package daemon

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/sqldb"
)

const (
	relayLock = "relay"
	// sessionLength ends a job, so that River can tell a dead one from a long one.
	sessionLength = 30 * time.Minute
	// relayPoll is the most that a new event waits. NOTIFY would be quicker, but makes the
	// application's transactions commit one at a time.
	relayPoll   = 100 * time.Millisecond
	sweepEvery  = 30 * time.Second
	maxUnderWay = 512
)

// relayJob is one session of the relay. A job for each event would be simpler, but River knows no
// order between jobs, and takes minutes to rescue those of a killed process.
type relayJob struct{}

func (relayJob) Kind() string { return "relay" }

// addRelay starts a session, on whichever replica takes the job, whenever none is at work.
func addRelay(d *Daemon) error {
	if d.config.Outbox == nil && !d.config.DeliversWebhooks() {
		return nil
	}
	client := newRelayClient()
	// turn is when this replica's session last began a turn of its loop, or nil if it has no session.
	var turn atomic.Pointer[time.Time]
	d.checks = append(d.checks, check{"relay", func(context.Context) error {
		if began := turn.Load(); began != nil && time.Since(*began) > sqldb.Patience()/2 {
			return errors.New("it is waiting for a database")
		}
		return nil
	}})
	work(d, 1, func(ctx context.Context, _ relayJob) error {
		// Once the lock is lost, another replica sends the same events. The context's end stops these requests.
		return d.exclusively(ctx, relayLock, func(ctx context.Context, lock *lease) error {
			defer turn.Store(nil)
			s := relaySession{
				Daemon:   d,
				client:   client,
				feed:     kit.NewFeed(d.app),
				lock:     lock,
				turn:     &turn,
				underWay: map[int64]kit.Lane{},
				ended:    make(chan kit.Delivery, maxUnderWay),
			}
			return s.run(ctx)
		})
	})
	d.every(time.Second, func(ctx context.Context) ([]river.JobArgs, error) {
		if held, err := d.isHeld(ctx, relayLock); err != nil || held {
			return nil, err
		}
		return []river.JobArgs{relayJob{}}, nil
	})
	return nil
}

// relaySession is the relay at work. One goroutine talks to the database; each request has its own.
type relaySession struct {
	*Daemon
	client    *http.Client
	feed      kit.Feed
	lock      *lease
	turn      *atomic.Pointer[time.Time]
	underWay  map[int64]kit.Lane
	ended     chan kit.Delivery
	wasHalted bool
}

func (s *relaySession) run(ctx context.Context) error {
	poll := time.NewTicker(relayPoll)
	defer poll.Stop()
	var swept time.Time
	start := time.Now()
	for {
		s.turn.Store(new(time.Now()))
		if time.Since(swept) > sweepEvery {
			if err := s.feed.Sweep(ctx); err != nil {
				return err
			}
			swept = time.Now()
		}
		ending := s.stopping() || time.Since(start) > sessionLength
		if ending && len(s.underWay) == 0 {
			return nil
		}
		more := false
		if !ending {
			var err error
			more, err = s.dispatch(ctx)
			if err != nil {
				return err
			}
		}
		var ended []kit.Delivery
		if !more {
			select {
			case delivery := <-s.ended:
				ended = append(ended, delivery)
			case <-poll.C:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		for len(s.ended) > 0 {
			ended = append(ended, <-s.ended)
		}
		if err := s.lock.check(); err != nil {
			return err
		}
		// An aggregate's next event is claimed only after this commit, so a crash repeats at most its last one.
		if err := s.feed.Record(ctx, ended); err != nil {
			return err
		}
		for _, delivery := range ended {
			delete(s.underWay, delivery.Position)
		}
	}
}

// dispatch fills each lane's free places. It reports whether asking again at once could find more.
func (s *relaySession) dispatch(ctx context.Context) (more bool, err error) {
	lanes, err := s.feed.Lanes(ctx)
	if err != nil {
		return false, err
	}
	busy := map[kit.Lane]int{}
	for _, lane := range s.underWay {
		busy[lane]++
	}
	for _, lane := range lanes {
		flow, endpoint := s.route(lane)
		places := 16
		if endpoint != nil {
			places = int(endpoint.Concurrency)
		}
		// With no flow to show its failure, an event is better left pending.
		places = min(places-busy[lane], maxUnderWay-len(s.underWay))
		if places <= 0 || s.config.Flow(flow) == nil {
			continue
		}
		if halted, err := s.halted(ctx); err != nil || halted {
			return false, err
		}
		if err := s.lock.check(); err != nil {
			return false, err
		}
		events, parked, err := s.feed.Claim(ctx, lane, slices.Collect(maps.Keys(s.underWay)), places)
		if err != nil {
			return false, err
		}
		more = more || parked
		for _, event := range events {
			s.underWay[event.Position] = lane
			go func() { s.ended <- s.attempt(ctx, flow, endpoint, event) }()
		}
	}
	return more, nil
}

func (s *relaySession) route(lane kit.Lane) (flow string, endpoint *config.Endpoint) {
	if source := s.config.Webhooks[lane.Source]; source != nil {
		endpoint = source.Deliver
	}
	if lane.Source != "" {
		return config.WebhooksFlow, endpoint
	}
	if s.config.Outbox != nil {
		endpoint = s.config.Outbox.For(lane.Topic)
	}
	return config.OutboxFlow, endpoint
}

func (s *relaySession) halted(ctx context.Context) (bool, error) {
	halt, err := s.sources.Journal.Halted(ctx)
	switch {
	case err != nil:
		return false, err
	case halt != nil && !s.wasHalted:
		s.log.Warn("relay halted; allow it again with: reprise unhalt", "author", halt.Author, "reason", halt.Reason)
	case halt == nil && s.wasHalted:
		s.log.Info("relay resumed")
	}
	s.wasHalted = halt != nil
	return s.wasHalted, nil
}

func (s *relaySession) attempt(ctx context.Context, flow string, endpoint *config.Endpoint, e kit.Event) kit.Delivery {
	delivery := deliver(ctx, s.client, endpoint, e)
	attrs := append(about(flow, e.ID, e.Reference, e.CorrelationID), "topic", e.Topic, "attempt", e.Attempt)
	switch {
	case ctx.Err() != nil: // the session is over, and records nothing more
	case delivery.Error == "":
		s.log.Info("delivered", attrs...)
	case delivery.RetryIn > 0:
		s.log.Warn("delivery failed", append(attrs, "error", delivery.Error, "retry_in", delivery.RetryIn.Round(time.Millisecond).String())...)
	default:
		s.log.Error("not delivered; see: reprise preview --flow "+flow, append(attrs, "error", delivery.Error)...)
	}
	return delivery
}
