package kit

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
)

// Purge is one kind of erasure in one of the kit's tables. Its condition is checked again as each batch is erased.
type Purge struct {
	table, condition string
	// id and part are the table's primary key, and names the rest of a Row's columns.
	id, part, names string
	// set empties columns. Without it, rows are deleted.
	set  string
	args sqldb.Args
}

// Row is a candidate for erasure, with the names by which an open dossier may rely on it.
type Row struct {
	id, part                              string
	Key, Reference, ExternalID, Aggregate string
	// Undelivered means that the relay still needs it.
	Undelivered bool
	// Received is set for a webhook that names an effect by the provider's id alone.
	Received time.Time
}

// undelivered is the condition that the relay still needs webhook t.
const undelivered = `EXISTS (SELECT FROM reprise_kit.outbox o
	WHERE o.id = t.id AND o.source = t.source AND o.state IN ('pending', 'failed'))`

func timeArg(t time.Time) sqldb.Arg { return sqldb.Text(t.UTC().Format(time.RFC3339Nano)) }

// ExpiredIntentions deletes a flow's finished rows that nothing has touched or repeated since a date.
// belongs is the flow's Belongs.
func ExpiredIntentions(belongs string, before time.Time) Purge {
	return Purge{
		table: "intentions",
		id:    "key",
		part:  "scope",
		names: "key, reference, external_id, aggregate, false, NULL",
		condition: belongs + ` AND state IN ('succeeded', 'failed_final')
			AND greatest(created_at, updated_at, repeated_at) < CAST(@before AS timestamptz)`,
		args: sqldb.Args{"before": timeArg(before)},
	}
}

// IntentionPayloads empties one intention. The row stays, so that its key is still recognised.
func IntentionPayloads(id dossier.ID) Purge {
	return Purge{
		table:     "intentions",
		id:        "key",
		part:      "scope",
		names:     "key, NULL, NULL, NULL, false, NULL",
		set:       "command = NULL, result = NULL",
		condition: "key = @key AND scope = @scope AND (command IS NOT NULL OR result IS NOT NULL)",
		args:      sqldb.Args{"key": sqldb.Text(id.Key), "scope": sqldb.Text(id.Scope)},
	}
}

// EventPayload empties one published event.
func EventPayload(id string) Purge {
	return Purge{
		table:     "outbox",
		id:        "id",
		part:      "source",
		names:     "id, NULL, NULL, NULL, false, NULL",
		set:       "payload = NULL",
		condition: "id = @key AND source = '' AND payload IS NOT NULL AND state IN ('delivered', 'abandoned')",
		args:      sqldb.Args{"key": sqldb.Text(id)},
	}
}

// webhookBodies empties the webhooks that meet a condition.
func webhookBodies(condition string, args sqldb.Args) Purge {
	return Purge{
		table: "webhooks",
		id:    "id",
		part:  "source",
		names: "key, reference, external_id, NULL, " + undelivered +
			", CASE WHEN key IS NULL AND reference IS NULL AND external_id IS NOT NULL THEN received_at END",
		set:       "body = NULL",
		condition: "body IS NOT NULL AND " + condition,
		args:      args,
	}
}

// ExpiredWebhooks empties the webhooks that a flow received before a date. Their rows still recognise a duplicate.
func ExpiredWebhooks(flow string, before time.Time) Purge {
	args := sqldb.Args{"flow": sqldb.Text(flow), "before": timeArg(before)}
	return webhookBodies("flow = @flow AND received_at < CAST(@before AS timestamptz)", args)
}

// WebhooksNaming empties the webhooks that "show" lists for a dossier.
func WebhooksNaming(d *dossier.Dossier) Purge {
	if d.Flow == config.WebhooksFlow {
		return webhookBodies("id = @key", sqldb.Args{"key": sqldb.Text(d.Key)})
	}
	return webhookBodies(namesDossier, namesOf(d))
}

// Next lists the candidates that come after a row; the zero Row is the start.
func (p Purge) Next(ctx context.Context, db sqldb.Querier, after Row, limit int) ([]Row, error) {
	args := sqldb.Args{"after": sqldb.Text(after.id), "part": sqldb.Text(after.part)}
	maps.Copy(args, p.args)
	var rows []Row
	query := fmt.Sprintf(`SELECT %[1]s, %[2]s, %[3]s FROM reprise_kit.%[4]s t
		WHERE %[5]s AND %[1]s >= @after AND (%[1]s, %[2]s) > (@after, @part) ORDER BY 1, 2 LIMIT %[6]d`,
		p.id, p.part, p.names, p.table, p.condition, limit)
	err := db.Query(ctx, query, args, func(row sqldb.Row) error {
		text := func(i int) string { return string(row.Values[i]) }
		received, _, _ := sqldb.ParseTime(text(7), nil) // NULL gives the zero time
		rows = append(rows, Row{
			id: text(0), part: text(1),
			Key: text(2), Reference: text(3), ExternalID: text(4), Aggregate: text(5),
			Undelivered: text(6) == "t", Received: received,
		})
		return nil
	})
	if sqldb.Rejected(err) {
		err = fmt.Errorf(`reading reprise_kit.%s: %w; run "reprise migrate --kit", and grant SELECT on it`, p.table, err)
	}
	return rows, err
}

// Erase takes one short transaction, and returns how many of the rows still met the condition.
func (p Purge) Erase(ctx context.Context, db sqldb.DB, rows []Row) (int, error) {
	var ids, parts []string
	for _, row := range rows {
		ids = append(ids, row.id)
		parts = append(parts, row.part)
	}
	args := sqldb.Args{"ids": sqldb.List(ids), "parts": sqldb.List(parts)}
	maps.Copy(args, p.args)
	statement := "DELETE FROM reprise_kit." + p.table + " t"
	if p.set != "" {
		statement = "UPDATE reprise_kit." + p.table + " t SET " + p.set
	}
	tx, err := db.Begin(ctx)
	if err != nil {
		return 0, err
	}
	defer tx.Rollback(ctx)
	statement += fmt.Sprintf(" WHERE (%s, %s) IN (SELECT * FROM unnest(CAST(@ids AS text[]), CAST(@parts AS text[])))",
		p.id, p.part)
	erased, err := tx.Exec(ctx, statement+" AND "+p.condition, args)
	if err == nil {
		err = tx.Commit(ctx)
	}
	if err != nil {
		return 0, fmt.Errorf("purging reprise_kit.%s: %w", p.table, err)
	}
	return int(erased), nil
}
