package audit

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/dossier"
)

func TestAnErrorTextLivesOnlyInTheArchive(t *testing.T) {
	const text = "insert failed: (someone@example.org)"
	f := newFixture(t)
	run := f.start("alice")
	f.send(run, "k", dossier.OutcomeFailed, text)
	f.send(run, "other", dossier.OutcomeFailed, text)
	var copies int
	f.check(f.pool.QueryRow(t.Context(), `SELECT (SELECT count(*) FROM reprise.journal j WHERE j::text LIKE '%someone%')
		+ (SELECT count(*) FROM reprise.attempts a WHERE a::text LIKE '%someone%')`).Scan(&copies))
	if copies != 0 {
		t.Errorf("%d rows that cannot be erased hold the text", copies)
	}
	shown := func(key string) string {
		attempts, err := f.AttemptsOn(t.Context(), payment(key))
		f.check(err)
		return attempts[0].Result.Detail + "|" + f.entries(Filter{Keys: []string{key}, Last: 1})[0].Detail
	}
	if got := shown("k"); got != text+"|"+text {
		t.Errorf("before the purge: %s", got)
	}

	holdings, err := f.Holdings(t.Context(), ErrorTexts, "payments", "k")
	f.check(err)
	if erased, err := run.Erase(t.Context(), holdings); erased != 1 {
		t.Errorf("erased %d: %v", erased, err)
	}
	attempts, err := f.AttemptsOn(t.Context(), payment("k"))
	f.check(err)
	if attempts[0].Result.Detail != erasedDetail || !strings.HasPrefix(shown("other"), text) {
		t.Errorf("after the purge: %q, and for the other dossier %q", attempts[0].Result.Detail, shown("other"))
	}
	if h := f.history("k"); h.Replays != 1 || !h.Unfinished || h.Archived == nil {
		t.Errorf("the purge changed the history: %+v", h)
	}
	f.mustVerify()
}
