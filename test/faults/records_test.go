package faults

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/sqldb"
)

// witness notes each row that reprise changes, in the changing transaction, with how far the
// committed journal went at that moment, and whether the archive held the message that left.
// Its arguments are the payload's column, and the column and value that mark a failed row.
const witness = `
	CREATE TABLE witnessed (change text, subject text, state text, journal_head bigint, unarchived boolean);
	CREATE FUNCTION witness() RETURNS trigger LANGUAGE plpgsql AS $$
	DECLARE was jsonb := to_jsonb(OLD); becomes jsonb := to_jsonb(NEW);
	BEGIN
		INSERT INTO witnessed SELECT TG_OP || ' ' || TG_TABLE_NAME, coalesce(becomes, was)::text,
			CASE WHEN was ->> 'status' <> becomes ->> 'status' THEN becomes ->> 'status' ELSE '' END,
			(SELECT coalesce(max(seq), 0) FROM reprise.journal),
			was ->> TG_ARGV[1] = TG_ARGV[2] AND NOT EXISTS
				(SELECT FROM reprise.archive WHERE position(convert_to(was ->> TG_ARGV[0], 'UTF8') IN bytes) > 0);
		RETURN NULL;
	END $$;
	DO $$ DECLARE t record; BEGIN
		FOR t IN VALUES ('orders', ''), ('receipts', ''), ('idempotency_keys', ''), ('jobs', ''), ('messenger_messages', 'body, queue_name, failed'),
			('failed_jobs', 'payload, connection, database'), ('river_job', 'args, state, discarded') LOOP
			EXECUTE format('CREATE TRIGGER witness AFTER INSERT OR UPDATE OR DELETE ON %I FOR EACH ROW
				WHEN (current_setting(''application_name'') = ''reprise'') EXECUTE FUNCTION witness(%s)', t.column1, t.column2);
		END LOOP;
	END $$`

var orderNumber = regexp.MustCompile(`(?:pay|CMD)-(\d+)`)

func (tr *trial) rows(db sqldb.DB, query string) (rows [][]string) {
	tr.Check(db.ReadOnly().Query(tr.T.Context(), query, nil, func(row sqldb.Row) error {
		values := make([]string, len(row.Values))
		for i, value := range row.Values {
			values[i] = string(value)
		}
		rows = append(rows, values)
		return nil
	}))
	return rows
}

// claim is one attempt as the journal's entries show it.
type claim struct {
	key             string
	opened, settled int64 // positions in the journal; settled is 0 while it is open
	// announced holds the position and text of each entry that says what will change.
	announced map[int64]string
	// sends and abandons say what it set out to do.
	sends, abandons bool
	outcome         string
}

func (c *claim) openAt(head int64) bool {
	return c.opened <= head && (c.settled == 0 || head < c.settled)
}

func (c *claim) announces(state string, head int64) bool {
	for seq, text := range c.announced {
		if seq <= head && strings.Contains(text, state) {
			return true
		}
	}
	return false
}

func (tr *trial) claims() (all []*claim) {
	byNumber := map[int64]*claim{}
	for _, row := range tr.rows(tr.journalDB, "SELECT entry FROM reprise.journal ORDER BY seq") {
		entry := gjson.Parse(row[0])
		seq := entry.Get("seq").Int()
		number := entry.Get("attempt").Int()
		switch entry.Get("event").String() {
		case "claimed":
			byNumber[number] = &claim{
				key: entry.Get("key").String(), opened: seq, announced: map[int64]string{},
				sends:    entry.Get("action").String() == "send",
				abandons: strings.Contains(entry.Get("detail").String(), "the decision abandon"),
			}
			all = append(all, byNumber[number])
			fallthrough
		case "amended":
			byNumber[number].announced[seq] = entry.Get("detail").String()
		case "settled":
			byNumber[number].settled = seq
			byNumber[number].outcome = entry.Get("outcome").String()
		}
	}
	return all
}

// judgeRecords holds the journal and the archive against what the application's database and the shop saw.
func (tr *trial) judgeRecords(v *verdict) {
	journal := tr.journalDB
	claims := tr.claims()
	left := tr.Messages()
	claimed := func(key string, holds func(*claim) bool) bool {
		return slices.ContainsFunc(claims, func(c *claim) bool { return c.key == key && holds(c) })
	}
	for _, c := range claims {
		if c.settled == 0 {
			v.add(unfinishedWork, "an attempt on %s was never settled", c.key)
		}
		abandonedBefore := func(other *claim) bool {
			return other.abandons && other.outcome == "succeeded" && other.opened < c.opened
		}
		if c.sends && c.outcome != "skipped" && claimed(c.key, abandonedBefore) {
			v.add(unwantedSend, "%s was sent at entry %d, after a person had abandoned it", c.key, c.opened)
		}
		if claimed(c.key, func(other *claim) bool { return other != c && other.openAt(c.opened) }) {
			v.add(sharedClaim, "%s was claimed at entry %d while another attempt was open", c.key, c.opened)
		}
	}

	archive := tr.rows(journal, "SELECT bytes FROM reprise.archive")
	for _, m := range tr.originals {
		if slices.ContainsFunc(left, func(now shop.Message) bool { return now.Failed && now.ID == m.ID && now.Body == m.Body }) {
			continue
		}
		archived := slices.ContainsFunc(archive, func(row []string) bool { return strings.Contains(row[0], m.Body) })
		if !archived && !tr.wasPurged(m.Key) {
			v.add(lostMessage, "message %s of %s is neither in the failure queue nor in the archive", m.ID, m.Key)
		}
		if !claimed(m.Key, func(*claim) bool { return true }) {
			v.add(unrecordedChange, "message %s of %s has moved, and the journal has no attempt on it", m.ID, m.Key)
		}
	}

	for _, row := range tr.rows(journal, "SELECT change, subject, state, journal_head, unarchived FROM witnessed") {
		key := "pay-" + orderNumber.FindStringSubmatch(row[1])[1]
		state := row[2]
		head, _ := strconv.ParseInt(row[3], 10, 64)
		if !claimed(key, func(c *claim) bool { return c.openAt(head) && c.announces(state, head) }) {
			v.add(unrecordedChange, "%s %s for %s came after entry %d, with no open attempt that announced it", row[0], state, key, head)
		}
		if row[4] == "t" {
			v.add(lostMessage, "%s moved a message of %s before the archive held it", row[0], key)
		}
	}

	tries := map[string]int{}
	for _, row := range tr.rows(journal, "SELECT key FROM reprise.attempts WHERE result ? 'tried'") {
		tries[row[0]]++
	}
	for _, o := range tr.orders {
		if sent := tr.Shop.Deliveries(o.Key) - tr.ownTries[o.Key]; sent > tries[o.Key] {
			v.add(unrecordedChange, "%s reached the shop %d times, and the journal counts %d tries", o.Key, sent, tries[o.Key])
		}
	}

	pool, err := sqldb.OpenPool(tr.journal)
	tr.Check(err)
	defer pool.Close()
	if found, err := audit.NewReader(pool).Verify(tr.T.Context(), ""); err != nil || found.Fault != "" {
		v.add(unrecordedChange, "the journal does not verify: %s (%v)", found.Fault, err)
	}
}
