package classify

import (
	"testing"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

func TestDatesThatOverlapLeaveTheirOrderInDoubt(t *testing.T) {
	const ms, us = time.Millisecond, time.Microsecond
	second := now.Truncate(time.Second)
	for name, c := range map[string]struct {
		written, span, failed time.Duration
		want                  bool
	}{
		"the same microsecond":                {written: 7 * us, failed: 7 * us},
		"a microsecond later":                 {written: 7 * us, failed: 8 * us, want: true},
		"the same millisecond":                {written: 7 * ms, failed: 7 * ms, want: true},
		"the millisecond before":              {written: 7 * ms, failed: 6 * ms},
		"the same second":                     {want: true},
		"the second before":                   {failed: -time.Second},
		"a fine success in the failed second": {written: 900*ms + us, want: true},
		"a success that may be rounded up":    {failed: -200*ms + us, want: true},
		"a success too late for that":         {failed: -600*ms + us},
		"an hour that occurs twice":           {span: time.Hour, failed: -30 * time.Minute, want: true},
	} {
		in := &dossier.Intention{TouchedAt: second.Add(c.written), TouchedSpan: c.span}
		if got := mayHaveFailedAfter(&dossier.Message{FailedAt: second.Add(c.failed)}, in); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestAYoungEffectOfAnOldUndatedTryWaitsUntilItIsStale(t *testing.T) {
	verdict := stage(state(dossier.InProgress), paid, func(s *scene) {
		s.Intention.HasUpdatedAt = false
		s.Answer.Effects[0].CreatedAt = now.Add(-time.Minute)
	}).verdict()
	if verdict.Code != dossier.InFlight || !verdict.RetryAt.Equal(now.Add(14*time.Minute)) {
		t.Errorf("got %+v", verdict)
	}
}
