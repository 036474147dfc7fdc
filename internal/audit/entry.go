package audit

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/dossier"
)

// RunID names a run. In JSON it is a string.
type RunID int32

func (id RunID) String() string { return strconv.Itoa(int(id)) }

// MarshalJSON writes the id as a string.
func (id RunID) MarshalJSON() ([]byte, error) { return json.Marshal(id.String()) }

// UnmarshalJSON reads what MarshalJSON wrote.
func (id *RunID) UnmarshalJSON(data []byte) error {
	var text string
	if err := json.Unmarshal(data, &text); err != nil {
		return err
	}
	parsed, err := ParseRunID(text)
	*id = parsed
	return err
}

// ParseRunID reads a run's id.
func ParseRunID(text string) (RunID, error) {
	id, err := strconv.ParseInt(text, 10, 32)
	if err != nil || id < 0 {
		return 0, fmt.Errorf(`%q is not a run's number; "reprise runs" lists them`, text)
	}
	return RunID(id), nil
}

// Event is what an entry records.
type Event string

// The events. A dossier changes only between its claimed and settled entries.
const (
	RunStarted  Event = "run-started"
	RunFinished Event = "run-finished"
	Claimed     Event = "claimed"
	Amended     Event = "amended" // announces a further change within an attempt
	Settled     Event = "settled"
	Late        Event = "late" // a result reported after another run had taken the attempt over
	Halted      Event = "halted"
	Unhalted    Event = "unhalted"
	Approved    Event = "approved"
	Purged      Event = "purged" // its Archive lists what was erased
)

// Snapshot is a dossier's local and provider state at one moment.
type Snapshot struct {
	State      dossier.State    `json:"state,omitempty"`
	Stored     string           `json:"stored_state,omitempty"`
	ExternalID *string          `json:"external_id,omitempty"` // nil is NULL
	Messages   []string         `json:"failed_messages"`
	Live       []string         `json:"live_messages,omitempty"`
	Evidence   dossier.Evidence `json:"evidence,omitempty"`
	Effects    []dossier.Effect `json:"effects,omitempty"`
	Class      dossier.Class    `json:"class,omitempty"`
	Code       dossier.Code     `json:"code,omitempty"`
}

// Entry is one line of the journal.
type Entry struct {
	Seq     int64     `json:"seq"`
	Time    time.Time `json:"time"`
	Event   Event     `json:"event"`
	Run     RunID     `json:"run"`
	Command string    `json:"command"`
	Author  string    `json:"author"`
	Role    string    `json:"role"`
	Host    string    `json:"host"`
	Reason  string    `json:"reason"`
	dossier.ID
	Attempt       int64             `json:"attempt,omitempty"`
	Reference     string            `json:"reference,omitempty"`
	CorrelationID string            `json:"correlation_id,omitempty"`
	Amount        string            `json:"amount,omitempty"`
	Currency      string            `json:"currency,omitempty"`
	Action        Action            `json:"action,omitempty"`
	Class         dossier.Class     `json:"class,omitempty"`
	Code          dossier.Code      `json:"code,omitempty"`
	Outcome       dossier.Outcome   `json:"outcome,omitempty"`
	Detail        string            `json:"detail,omitempty"`
	Decision      *dossier.Decision `json:"decision,omitempty"`
	Before        *Snapshot         `json:"before"`
	After         *Snapshot         `json:"after"`
	Archive       []string          `json:"archive,omitempty"`
	// Hash is not part of the text that it covers.
	Hash string `json:"hash,omitempty"`
}

func chain(previous, text string) string { return Hash([]byte(previous + text)) }

// Hash is the name of bytes in the archive.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// append signs entries for the run and adds them to the chain, whose lock tx holds.
func (r *Run) append(ctx context.Context, tx pgx.Tx, entries ...Entry) error {
	if len(entries) == 0 {
		return nil
	}
	var (
		seq        int64
		head, role string
		now        time.Time
	)
	err := tx.QueryRow(ctx, `
		SELECT coalesce(last.seq, 0), coalesce(last.hash, ''), session_user::text, clock_timestamp()
		FROM (SELECT) one LEFT JOIN (SELECT seq, hash FROM reprise.journal ORDER BY seq DESC LIMIT 1) last ON true`,
	).Scan(&seq, &head, &role, &now)
	if err != nil {
		return err
	}
	var events, flows, keys, texts, hashes []string
	for i, e := range entries {
		e.Seq = seq + int64(i) + 1
		e.Time = now.UTC()
		e.Role = role
		e.Run = r.ID
		e.Command = r.Command
		e.Author = r.Author
		e.Host = r.Host
		e.Reason = r.Reason
		text, err := json.Marshal(e)
		if err != nil {
			return err
		}
		head = chain(head, string(text))
		events = append(events, string(e.Event))
		flows = append(flows, e.Flow)
		keys = append(keys, e.Name())
		texts = append(texts, string(text))
		hashes = append(hashes, head)
	}
	_, err = tx.Exec(ctx, `
		INSERT INTO reprise.journal (seq, at, run, role, event, flow, key, entry, hash)
		SELECT $1 + n, $2, $3, $4, event, flow, key, entry, hash
		FROM unnest($5::text[], $6::text[], $7::text[], $8::text[], $9::text[]) WITH ORDINALITY AS e(event, flow, key, entry, hash, n)`,
		seq, now, int32(r.ID), role, events, flows, keys, texts, hashes)
	return err
}

// Filter narrows a reading of the journal. Zero fields match everything.
type Filter struct {
	Run          RunID
	Flows, Keys  []string
	Since, Until time.Time
	// Last keeps only that many of the latest matches.
	Last int
}

// Entries streams the matching entries, oldest first.
func (r *Reader) Entries(ctx context.Context, f Filter, visit func(Entry) error) error {
	if err := r.Ready(ctx); err != nil {
		return err
	}
	query := `SELECT seq, entry, hash FROM reprise.journal
		WHERE (@run = 0 OR run = @run) AND (coalesce(cardinality(@flows::text[]), 0) = 0 OR flow = ANY(@flows))
		AND (coalesce(cardinality(@keys::text[]), 0) = 0 OR key = ANY(@keys)) AND at >= @since AND (@open OR at <= @until) ORDER BY seq`
	if f.Last > 0 {
		query = `SELECT * FROM (` + query + ` DESC LIMIT @last) latest ORDER BY seq`
	}
	rows, _ := r.pool.Query(ctx, query, pgx.NamedArgs{"run": int32(f.Run), "flows": f.Flows, "keys": f.Keys,
		"since": f.Since, "until": f.Until, "open": f.Until.IsZero(), "last": f.Last})
	var (
		seq  int64
		text []byte
		hash string
	)
	_, err := pgx.ForEachRow(rows, []any{&seq, &text, &hash}, func() error {
		var entry Entry
		if json.Unmarshal(text, &entry) != nil {
			entry = Entry{Seq: seq, Detail: `this entry is damaged; run "reprise audit verify"`}
		}
		entry.Hash = hash
		return visit(entry)
	})
	return r.Explain(err)
}
