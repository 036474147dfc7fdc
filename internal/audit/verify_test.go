package audit

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

// record leaves a finished run (1) with an unknown send (attempt 1), a halt (run 2), an approval (run 3),
// and an open attempt (2) that may have been sent, of a run that is not finished (4).
func (f *fixture) record() {
	ctx := f.t.Context()
	replay := f.start("alice")
	f.send(replay, "doubt", dossier.OutcomeUnknown, "no effect has been seen yet")
	f.check(replay.Finish(ctx, Report{Stopped: "too many failures"}))
	f.check(f.start("bob").SetHalt(ctx, false))
	f.check(f.start("carol").Approve(ctx, "abc123", "2 dossiers"))
	open := f.start("dave")
	f.check(open.MarkSent(ctx, f.claim(open, "open")))
	f.mustVerify()
}

func TestTheDatabaseRefusesToRewriteRunsAndAttempts(t *testing.T) {
	f := newFixture(t)
	f.record()
	for _, statement := range []string{
		`UPDATE reprise.runs SET author = 'eve' WHERE id = 4`,
		`UPDATE reprise.runs SET report = '{}' WHERE id = 1`,
		`UPDATE reprise.attempts SET outcome = 'skipped' WHERE id = 1`,
		`UPDATE reprise.attempts SET result = result - 'tried' WHERE id = 1`,
		`UPDATE reprise.attempts SET intent = intent - 'sent' WHERE id = 1`,
		`UPDATE reprise.attempts SET sent_at = NULL WHERE id = 2`,
		`UPDATE reprise.attempts SET key = 'other' WHERE id = 2`,
	} {
		if _, err := f.pool.Exec(t.Context(), statement); err == nil || !strings.Contains(err.Error(), "is refused") {
			t.Errorf("%s: %v", statement, err)
		}
	}
	_, err := f.pool.Exec(t.Context(), `INSERT INTO reprise.runs (command, author, role, host, reason) VALUES ('', '', 'eve', '', '')`)
	if err == nil || !strings.Contains(err.Error(), "must name the role") {
		t.Errorf("a run in another role's name: %v", err)
	}
}

func TestVerifyHoldsEachTableAgainstTheChain(t *testing.T) {
	f := newFixture(t)
	f.record()
	tables := []string{"runs", "attempts", "halts", "approvals", "archive"}
	restore := ""
	for _, table := range tables {
		dbtest.Script(t, f.url, "CREATE TABLE public."+table+" AS TABLE reprise."+table)
		restore += "DELETE FROM reprise." + table + "; INSERT INTO reprise." + table + " OVERRIDING SYSTEM VALUE TABLE public." + table + ";"
	}
	for statement, want := range map[string]string{
		`UPDATE runs SET author = 'eve' WHERE id = 1`:                              "run 1 was edited",
		`UPDATE runs SET report = report || '{"outcomes": {}}' WHERE id = 1`:       "run 1 was edited",
		`UPDATE runs SET started_at = now() WHERE id = 4`:                          "run 4 was edited",
		`DELETE FROM runs WHERE id = 2`:                                            "run 2, of entry 5, is missing",
		`INSERT INTO runs (command, author, host, reason) VALUES ('', '', '', '')`: "has no entry",

		`UPDATE attempts SET result = result - 'tried', unfinished = false WHERE id = 1`: "attempt 1 was edited",
		`UPDATE attempts SET unfinished = false`:                                         "attempt 1 was edited",
		`UPDATE attempts SET settled_at = settled_at - interval '1 day'`:                 "attempt 1 was edited",
		`UPDATE attempts SET outcome = 'skipped' WHERE id = 2`:                           "attempt 2 was edited",
		`UPDATE attempts SET intent = intent - 'sent' WHERE id = 2`:                      "attempt 2 was edited",
		`DELETE FROM attempts WHERE id = 1`:                                              "attempt 1, of entry 3, is missing",
		`INSERT INTO attempts (run, holder, flow, scope, key, row_name, reference, correlation_id, action, intent)
			VALUES (1, 1, '', '', '', '', '', '', 'decide', '{}')`: "has no entry",

		`UPDATE halts SET halted = true`:                         "the halt of run 2 has no entry",
		`DELETE FROM halts`:                                      "the unhalt of run 2, of entry 6, is missing",
		`UPDATE approvals SET role = 'eve'`:                      "by role eve in run 3 has no entry",
		`INSERT INTO approvals (plan, run) VALUES ('def456', 3)`: "plan def456",
		`DELETE FROM approvals`:                                  "is missing",
		`DELETE FROM archive WHERE bytes LIKE 'detail %'`:        "of entry 3, is missing",
	} {
		// Only a superuser can switch the triggers off.
		const unguarded = "SET session_replication_role = replica; SET search_path = reprise; "
		dbtest.Script(t, f.url, unguarded+statement)
		if fault := f.fault(); !strings.Contains(fault, want) {
			t.Errorf("after %s\nthe fault is %q, want %q", statement, fault, want)
		}
		dbtest.Script(t, f.url, unguarded+restore)
		f.mustVerify()
	}
}
