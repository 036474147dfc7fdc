package sqlprovider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/direct"
	"github.com/reprise/reprise/internal/sqldb"
)

const (
	// maxRows bounds the rows of one reference.
	maxRows = 1000
	// queryTimeout bounds one query. After one that took longer, the look-up makes no other.
	queryTimeout = 10 * time.Second
)

var errSlow = errors.New(`a query took more than 10 s; add an index on the column that it filters by`)

// source is a direct.Source.
type source struct {
	*provider
	requests atomic.Int64
	slow     atomic.Bool
	skew     time.Duration
}

func (s *source) Requests() int { return int(s.requests.Load()) }

func (s *source) Skew() time.Duration { return s.skew }

// standing tells the server's time, and whether it is a standby.
var standing = map[sqldb.Dialect]string{
	sqldb.Postgres: `SELECT floor(extract(epoch FROM clock_timestamp()))::bigint, pg_is_in_recovery()::int`,
	sqldb.MySQL:    `SELECT UNIX_TIMESTAMP(), @@read_only`,
}

// Begin checks at each look-up that the server is a primary, since a failover can change that.
func (s *source) Begin(ctx context.Context) (gap string, err error) {
	s.slow.Store(false)
	err = s.query(ctx, standing[s.db.Dialect()], nil, func(row sqldb.Row) error {
		now, err := providers.ParseDate(string(row.Values[0]), nil)
		s.skew = now.Sub(s.direct.Clock.Now())
		if flag := string(row.Values[1]); flag != "0" && flag != "OFF" {
			gap = "the database is a standby, which may be behind; ask the primary"
		}
		return err
	})
	if err != nil || gap != "" || s.Absence == nil {
		return gap, err
	}
	return s.hiddenRows(ctx)
}

func (s *source) query(ctx context.Context, statement string, args sqldb.Args, visit func(sqldb.Row) error) error {
	if s.slow.Load() {
		return errSlow
	}
	s.requests.Add(1)
	bounded, cancel := context.WithTimeoutCause(ctx, queryTimeout, errSlow)
	defer cancel()
	started := time.Now()
	err := s.db.Query(bounded, statement, args, visit)
	if observe := s.direct.Hooks.Observe; observe != nil {
		observe(time.Since(started), err != nil)
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(context.Cause(bounded), errSlow):
		s.slow.Store(true)
		return errSlow
	}
	return fmt.Errorf("the provider's database: %w", err)
}

func (s *source) Find(ctx context.Context, reference, account string) (direct.Matches, error) {
	objects, err := s.read(ctx, s.Query, "reference", reference, account)
	return direct.Matches{Objects: objects}, err
}

func (s *source) Get(ctx context.Context, id, account string) (dossier.Effect, bool, error) {
	if s.IDQuery == "" {
		return dossier.Effect{}, false, nil
	}
	objects, err := s.read(ctx, s.IDQuery, "id", id, account)
	for _, object := range objects {
		if object.ID == id {
			return object, true, err
		}
	}
	if err == nil && len(objects) > 0 {
		err = errors.New(`the rows are not of the id that was asked for; check "id_query"`)
	}
	return dossier.Effect{}, false, err
}

// read runs one of the two queries, with value as the argument called name.
func (s *source) read(ctx context.Context, statement, name, value, account string) ([]dossier.Effect, error) {
	if account != "" && !slices.Contains(s.db.Dialect().Arguments(statement), "account") {
		return nil, errors.New(`the dossier names an account, but the provider's query has no @account`)
	}
	var objects providers.Objects
	rows := 0
	args := sqldb.Args{name: sqldb.Text(value), "account": sqldb.Text(account)}
	err := s.query(ctx, statement, args, func(row sqldb.Row) error {
		rows++
		if rows > maxRows {
			return fmt.Errorf("more than %d rows come for one %s; it does not name one effect", maxRows, name)
		}
		cells := map[string]string{}
		for i, column := range row.Columns {
			cells[strings.ToLower(column.Name)] = string(row.Values[i])
		}
		if _, selected := cells["reference"]; !selected && name == "reference" {
			cells["reference"] = value
		}
		object, err := s.objectOf(cells)
		if err == nil {
			objects.Add(object)
		}
		return err
	})
	return objects.List(), err
}

func (s *source) objectOf(cells map[string]string) (dossier.Effect, error) {
	record := providers.Record{
		ID: cells["id"], Reference: cells["reference"], Status: cells["status"],
		AmountMinor: cells["amount_minor"], AmountDecimal: cells["amount_decimal"], Currency: cells["currency"],
		CreatedAt: cells["created_at"], Customer: cells["customer"], Parent: cells["parent"],
	}
	if record.ID == "" || record.Status == "" || !dossier.Storable(record.ID) || !dossier.Storable(record.Status) {
		return dossier.Effect{}, errors.New(`a row has no text as its "id" or its "status"; name those columns with AS`)
	}
	for _, column := range s.Paths() {
		if _, selected := cells[strings.ToLower(column)]; !selected {
			return dossier.Effect{}, fmt.Errorf(`"only" or "except" names %q, which the query does not select`, column)
		}
	}
	object, err := record.Effect(s.meanings, s.zone)
	if _, selected := cells["created_at"]; selected && record.CreatedAt == "" {
		err = cmp.Or(err, errors.New(`a row has no "created_at"`))
	}
	if err != nil && object.Evidence != providers.Ignored {
		object = providers.Unreadable(object, err)
	}
	object.Placement = s.Place(func(column string) string { return cells[strings.ToLower(column)] })
	return object, nil
}

// hiddenRows gives a gap if row-level security limits what the query sees.
func (s *source) hiddenRows(ctx context.Context) (gap string, err error) {
	if s.db.Dialect() != sqldb.Postgres {
		return "", nil
	}
	statement := sqldb.RowSecurityProbe(sqldb.Subquery(s.Query, "asked"))
	args := sqldb.Args{"reference": sqldb.Text(s.Absence.Canary), "account": {}}
	err = s.query(ctx, statement, args, func(row sqldb.Row) error {
		if string(row.Values[0]) == "t" {
			gap = "row-level security may hide rows from the provider's role; use a role that sees them all"
		}
		return nil
	})
	return gap, err
}
