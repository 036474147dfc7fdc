package fetch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	// patience is how long a provider may keep failing, or keep answering 429, within one look-up.
	patience = 6 * time.Second
	// maxTries bounds one request that meets anything but a 429.
	maxTries = 3
	// maxFailures in a row end a look-up.
	maxFailures = 20
)

var errInterrupted = errors.New("the look-up was interrupted")

// Link is one session's use of a Client. It is safe for concurrent use.
type Link struct {
	client *Client

	mu       sync.Mutex
	requests int
	skew     time.Duration
	dated    bool
	answered bool // the provider has answered 200 at least once
	// failures counts the failed requests since the last good one. The first started at failingSince.
	failures     int
	failingSince time.Time
	down         error
}

// Link starts a session's count.
func (c *Client) Link() *Link { return &Link{client: c} }

// Begin starts a look-up: a provider that was given up on gets another chance.
func (l *Link) Begin() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.failures = 0
	l.down = nil
}

// Requests counts what has been sent, repeats included.
func (l *Link) Requests() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.requests
}

// Now is the time on our clock.
func (l *Link) Now() time.Time { return l.client.clock.Now() }

// Skew is how far the provider's clock is ahead of ours, at least.
func (l *Link) Skew() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.skew
}

// Request is one that only reads, and so may be repeated.
type Request struct {
	URL    string
	Header http.Header
	// Body is JSON. With one, the request is a POST.
	Body []byte
	// IsAnswer, which may be nil, recognises a reply other than 200 from a provider that works, such as "no match".
	IsAnswer func(status int, body []byte) bool
}

// Get is Do for a plain GET.
func (l *Link) Get(ctx context.Context, address string, header http.Header) ([]byte, error) {
	return l.Do(ctx, Request{URL: address, Header: header})
}

// Do returns the body of a 200 reply. It repeats a request that may work a moment later, and
// fails at once when the provider has been failing for a while.
func (l *Link) Do(ctx context.Context, request Request) ([]byte, error) {
	pauses := &backoff.ExponentialBackOff{
		InitialInterval: 100 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: time.Second,
	}
	var started time.Time
	for tries := 1; ; tries++ {
		if err := l.admit(ctx); err != nil {
			return nil, err
		}
		sent := time.Now()
		if tries == 1 {
			started = sent
		}
		body, date, err := l.client.do(ctx, request)
		if ctx.Err() != nil {
			return nil, errInterrupted
		}
		status, _ := errors.AsType[*StatusError](err)
		if observe := l.client.hooks.Observe; observe != nil {
			observe(time.Since(sent), err != nil &&
				(status == nil || (status.Status != http.StatusNotFound && !status.IsAnswer)))
		}
		answered := l.note(date)

		pause := pauses.NextBackOff()
		again := false
		switch {
		case err == nil, errors.Is(err, errTooLarge):
		case errors.Is(err, errTimeout):
			// One slow page should not void a long scan, but a silent provider gets one wait only.
			again = answered && tries == 1
		case status != nil && status.Status == http.StatusTooManyRequests:
			pause += status.retryAfter
			again = time.Since(started)+pause < patience
		case status == nil || status.Status >= 500:
			again = tries < maxTries && time.Since(started) < patience
		}
		if !again {
			l.settle(started, err, status)
			return body, err
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

// admit waits for a request's turn, and counts it.
func (l *Link) admit(ctx context.Context) error {
	if err := l.spend(); err != nil {
		return err
	}
	err := l.client.pace(ctx)
	if err == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.requests--
	if _, bounded := ctx.Deadline(); bounded || ctx.Err() != nil {
		return errInterrupted
	}
	return fmt.Errorf("requests could not be paced: %w", err)
}

func (l *Link) spend() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.down != nil {
		return l.down
	}
	if limit := int(l.client.limits.MaxRequests); l.requests >= limit {
		return fmt.Errorf(`the look-up stopped at its budget of %d requests; raise "max_requests" or select fewer dossiers`, limit)
	}
	l.requests++
	return nil
}

// note learns the provider's clock. A Date header is cut to the second, so the highest recent
// reading is the closest; a much lower one means that a clock has been set.
func (l *Link) note(date time.Time) (answered bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if skew := date.Sub(l.Now()); !date.IsZero() && (!l.dated || skew > l.skew || skew < l.skew-2*time.Second) {
		l.skew = skew
		l.dated = true
	}
	return l.answered
}

// settle gives up on a provider that keeps failing.
func (l *Link) settle(started time.Time, err error, status *StatusError) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err == nil || (status != nil && status.IsAnswer) {
		l.answered = true
		l.failures = 0
		return
	}
	if l.answered && status != nil && status.Status < 500 && status.Status != http.StatusTooManyRequests {
		return // a provider that works has turned down this one request
	}
	l.failures++
	if l.failures == 1 {
		l.failingSince = started
	}
	if l.failures >= maxFailures || time.Since(l.failingSince) > patience*2/3 {
		l.down = err
	}
}
