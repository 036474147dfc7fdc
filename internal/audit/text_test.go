package audit

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

func TestAJournalStoresAnyTextInAnyEncoding(t *testing.T) {
	const awkward = "é € 🍮 {U+20AC} \u2028 \\u0000 '\""
	for _, encoding := range []string{"UTF8", "LATIN1", "SQL_ASCII"} {
		t.Run(encoding, func(t *testing.T) {
			f := migrated(t, dbtest.PostgresIn(t, encoding))
			ctx := t.Context()
			run, err := f.Start(ctx, Actor{Command: "replay", Author: awkward, Reason: awkward})
			f.check(err)
			defer run.Close()

			attempt := f.claim(run, awkward)
			attempt.Outcome = dossier.OutcomeFailed
			attempt.Result = Result{
				Tried:  true,
				Detail: "x" + strings.Repeat("é", dossier.MaxErrorBytes), // is cut inside a character
				After:  &Snapshot{Effects: []dossier.Effect{{ID: awkward, Status: "a bad byte \xe9 and a NUL \x00"}}},
			}
			f.check(run.Settle(ctx, []*Attempt{attempt}))
			f.check(run.SetHalt(ctx, true))
			f.check(run.Finish(ctx, Report{Stopped: awkward}))

			halt, err := f.Halted(ctx)
			f.check(err)
			info, err := f.Run(ctx, run.ID)
			f.check(err)
			entry := f.entries(Filter{Keys: []string{awkward}})[1]
			for what, text := range map[string]string{
				"the halt's reason": halt.Reason,
				"the run's report":  info.Report.Stopped,
				"the effect's id":   f.history(awkward).ExternalID,
				"the entry's key":   entry.Key,
				"its author":        entry.Author,
			} {
				if text != awkward {
					t.Errorf("%s came back as %q", what, text)
				}
			}
			f.mustVerify()
		})
	}
}
