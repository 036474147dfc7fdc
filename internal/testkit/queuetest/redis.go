package queuetest

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/testkit/redistest"
)

// password is that of every Redis user of the suite. No error may hold it.
const password = "test-only-password"

// through opens the same queue through another URL of Redis.
func (r *run) through(redisURL string) *Queue {
	return Open(r.T, r.Type, r.URL, r.optionsFor(redisURL))
}

func lookingIsHarmless(t *testing.T, r *run) {
	before := r.redis.Content()
	looker := r.through(r.redis.User("looker", password, redistest.ReadOnly))
	for range 100 {
		seen := 0
		r.must(looker.Scan(t.Context(), func(*queues.Row) error {
			seen++
			return nil
		}))
		if seen != len(r.before) {
			t.Fatalf("a read-only user saw %d of %d messages", seen, len(r.before))
		}
	}
	if len(looker.Messages()) != len(r.before) || !maps.Equal(r.redis.Content(), before) {
		t.Error("looking changed Redis, or a read-only user cannot load every message")
	}
}

func readOnlyUser(t *testing.T, r *run) {
	before := r.redis.Content()
	err := r.through(r.redis.User("looker", password, redistest.ReadOnly)).HandBack(r.failed[0].Original)
	if !errors.Is(err, queues.ErrNotSent) || strings.Contains(err.Error(), password) {
		t.Errorf("handing back as a user that may only read: %v", err)
	}
	if !maps.Equal(r.redis.Content(), before) {
		t.Error("Redis has changed")
	}
}

func lostReply(t *testing.T, r *run) {
	m := r.failed[0]
	proxy := r.redis.Proxy()
	proxy.LoseRepliesToScripts(true)
	err := r.through(proxy.URL).HandBack(m.Original)
	if err == nil || errors.Is(err, queues.ErrNotSent) || errors.Is(err, queues.ErrChanged) {
		t.Fatalf("a lost reply was reported as %v", err)
	}
	if live := r.handedBack(m); live.Place != dossier.InLiveQueue || proxy.Scripts() != 1 {
		t.Errorf("%d scripts were sent", proxy.Scripts())
	}
}

func redisAway(t *testing.T, r *run) {
	r.redis.Stop()
	for _, err := range []error{
		r.Scan(t.Context(), func(*queues.Row) error { return nil }),
		r.List(t.Context(), func(queues.Ref) {}),
		r.Load(t.Context(), nil, nil),
	} {
		if !errors.Is(err, queues.ErrBrokerUnreadable) || strings.Contains(err.Error(), password) {
			t.Errorf("got %v", err)
		}
	}
}
