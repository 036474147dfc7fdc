package audit

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/sqldb"
)

// Our advisory locks have two keys. The first is lockSpace, "repr" in ASCII. The second is a run's id, or one of these.
const (
	lockSpace = 0x72657072
	// chainLock orders the entries. It is taken and freed within one message to the server, so a client that stalls
	// never holds it. It is the only lock that a halt needs.
	chainLock = 0
	// turnLock makes changes to attempts and to the archive take turns. A client that stalls can hold it,
	// until the server ends its transaction.
	turnLock = -1
)

// change is what a transaction does to the tables. It returns the entries that record it.
type change func(tx pgx.Tx) ([]Entry, error)

// write commits a change together with its entries. It waits for no other run's work.
func (r *Run) write(ctx context.Context, work change) error {
	return r.transact(ctx, writing(), work)
}

// writeInTurn is write for a change to attempts or to the archive.
func (r *Run) writeInTurn(ctx context.Context, work change) error {
	options := writing()
	// Several runs may be ahead in the queue, each with a large wave.
	options.BeginQuery += fmt.Sprintf("; SET LOCAL lock_timeout = %d; SELECT pg_advisory_xact_lock(%d, %d)",
		(6 * sqldb.Patience()).Milliseconds(), lockSpace, turnLock)
	return r.transact(ctx, options, work)
}

func (r *Run) transact(ctx context.Context, options pgx.TxOptions, work change) error {
	err := pgx.BeginTxFunc(ctx, r.journal.pool, options, func(tx pgx.Tx) error {
		entries, err := work(tx)
		if err != nil {
			return err
		}
		return r.stage(ctx, tx, entries)
	})
	if err != nil {
		return fmt.Errorf("writing to the journal: %w", r.journal.Explain(err))
	}
	return nil
}

// writing gives the options of a transaction whose commit appends what stage has left.
func writing() pgx.TxOptions {
	return pgx.TxOptions{
		BeginQuery:  "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL synchronous_commit = on; " + sqldb.TxLimits(),
		CommitQuery: appendStaged + "; COMMIT",
	}
}

// entryStart is how the JSON of an entry begins while it has no place and no date.
const entryStart = `{"seq":0,"time":"0001-01-01T00:00:00Z",`

// stage signs entries for the run, and leaves them on the server, in settings that last as long as the transaction.
// The commit is a single message, which can carry no argument.
func (r *Run) stage(ctx context.Context, tx pgx.Tx, entries []Entry) error {
	if len(entries) == 0 {
		return nil
	}
	var events, flows, keys, fields []string
	var attempts []int64
	for _, e := range entries {
		e.Run = r.ID
		e.Command = r.Command
		e.Author = r.Author
		e.Role = r.role
		e.Host = r.Host
		e.Reason = r.Reason
		text, err := document(e)
		if err != nil {
			return err
		}
		events = append(events, string(e.Event))
		flows = append(flows, e.Flow)
		keys = append(keys, e.Name())
		attempts = append(attempts, e.Attempt)
		fields = append(fields, text[len(entryStart):len(text)-len("}")])
	}
	// JSON holds no line break, so the entries can be joined by one. "IS NULL" keeps the values from coming back.
	_, err := tx.Exec(ctx, `
		SELECT set_config('reprise.staged_run', $1, true) IS NULL,
		       set_config('reprise.staged_events', $2::text[]::text, true) IS NULL,
		       set_config('reprise.staged_flows', $3::text[]::text, true) IS NULL,
		       set_config('reprise.staged_keys', $4::text[]::text, true) IS NULL,
		       set_config('reprise.staged_attempts', $5::bigint[]::text, true) IS NULL,
		       set_config('reprise.staged_fields', $6, true) IS NULL`,
		r.ID.String(), events, flows, keys, attempts, strings.Join(fields, "\n"))
	return err
}

// appendStaged gives each staged entry its seal, its place, its date and its hash. It is not a stored function,
// so that "halt" also works on a journal that has not been upgraded yet.
var appendStaged = fmt.Sprintf(`DO $$
DECLARE
	run_id integer := nullif(current_setting('reprise.staged_run', true), '');
	events text[];
	attempts bigint[];
	fields text;
	seal text;
	texts text[];
	hashes text[];
	last bigint;
	head text;
	moment timestamptz;
	stamp text;
	n integer := 0;
BEGIN
	IF run_id IS NULL THEN
		RETURN;
	END IF;
	events := current_setting('reprise.staged_events');
	attempts := current_setting('reprise.staged_attempts');
	FOREACH fields IN ARRAY string_to_array(current_setting('reprise.staged_fields'), chr(10)) LOOP
		n := n + 1;
		seal := NULL;
		IF events[n] IN ('claimed', 'amended', 'settled') THEN
			SELECT %s INTO seal FROM reprise.attempts a WHERE a.id = attempts[n];
		ELSIF events[n] IN ('run-started', 'run-finished') THEN
			SELECT %s INTO seal FROM reprise.runs r WHERE r.id = run_id;
		END IF;
		texts[n] := fields || coalesce(',"seal":"' || seal || '"', '');
	END LOOP;

	PERFORM pg_advisory_xact_lock(%d, %d);
	SELECT seq, hash INTO last, head FROM reprise.journal ORDER BY seq DESC LIMIT 1;
	last := coalesce(last, 0);
	moment := clock_timestamp();
	stamp := rtrim(to_json(moment AT TIME ZONE 'UTC')::text, '"') || 'Z"';
	FOR i IN 1..n LOOP
		texts[i] := concat('{"seq":', last + i, ',"time":', stamp, ',', texts[i], '}');
		head := encode(sha256(convert_to(concat(head, texts[i]), 'UTF8')), 'hex');
		hashes[i] := head;
	END LOOP;
	INSERT INTO reprise.journal (seq, at, run, role, event, flow, key, entry, hash)
	SELECT last + e.place, moment, run_id, session_user, e.event, e.flow, e.key, e.entry, e.hash
	FROM unnest(events, current_setting('reprise.staged_flows')::text[], current_setting('reprise.staged_keys')::text[],
	            texts, hashes) WITH ORDINALITY AS e(event, flow, key, entry, hash, place);
END $$`, attemptSeal, runSeal, lockSpace, chainLock)
