package audit

// A seal is the SHA-256 of a row of runs or attempts. The entry that records a change to the row carries it,
// so the chain vouches for every field, including those that the entry does not repeat.
//
// Stored entries hold seals, so these expressions must never change.
const (
	// runSeal is the seal of the run "r".
	runSeal = `encode(sha256(convert_to(jsonb_build_array(
		r.id, r.command, r.author, r.role, r.host, r.reason,
		r.started_at AT TIME ZONE 'UTC', r.finished_at AT TIME ZONE 'UTC', r.report)::text, 'UTF8')), 'hex')`

	// attemptSeal is the seal of the attempt "a". It leaves out what changes with no entry: the holder and the mark
	// of a send while the attempt is open, and "unfinished", which Verify works out again.
	attemptSeal = `encode(sha256(convert_to(jsonb_build_array(
		a.id, a.run, a.flow, a.scope, a.key, a.row_name, a.reference, a.correlation_id, a.external_id, a.action,
		a.intent, a.outcome, a.result, a.claimed_at AT TIME ZONE 'UTC', a.settled_at AT TIME ZONE 'UTC',
		CASE WHEN a.outcome IS NOT NULL THEN a.sent_at AT TIME ZONE 'UTC' END)::text, 'UTF8')), 'hex')`
)
