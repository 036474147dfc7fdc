package intentions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
)

// Writer changes one flow's intentions, inside a transaction on their database.
type Writer struct{ reader *Reader }

// NewWriter shares a reader's mapping.
func NewWriter(reader *Reader) *Writer { return &Writer{reader} }

// Update is a change to one intention.
type Update struct {
	State dossier.State
	// Stored is the spelling to write; the default is the state's first.
	Stored string
	// ExternalID is written when SetExternalID is; nil is NULL.
	ExternalID    *string
	SetExternalID bool
	// Statements run after the state is written.
	Statements []string
	// Undo keeps the id that is being removed in @external_id, where statements expect to find it.
	Undo bool
}

// Guard returns ErrChanged unless the dossier's intention, or its lack of one, is as it was read.
// Where the flow may write, the row stays locked until the transaction ends.
func (w *Writer) Guard(ctx context.Context, tx sqldb.Tx, d *dossier.Dossier) error {
	s, err := w.reader.describe(ctx)
	if err != nil {
		return err
	}
	_, err = s.guard(ctx, tx, d)
	return err
}

// Write guards the intention, then updates it. It leaves updated_at alone, and fails unless the row then
// shows what was written.
func (w *Writer) Write(ctx context.Context, tx sqldb.Tx, d *dossier.Dossier, update Update) error {
	s, err := w.reader.describe(ctx)
	if err != nil {
		return err
	}
	args, err := s.guard(ctx, tx, d)
	if err != nil {
		return err
	}
	if spellings := s.spellings[update.State]; len(spellings) > 0 {
		update.Stored = cmp.Or(update.Stored, spellings[0])
	}
	args["state"] = sqldb.Text(update.Stored)
	args["previous_state"] = sqldb.Text(d.Intention.Stored)
	held := args["external_id"]
	if update.SetExternalID {
		args["external_id"] = sqldb.Arg{}
		if update.ExternalID != nil {
			args["external_id"] = sqldb.Text(*update.ExternalID)
		}
	}
	if s.flow.Intentions.Table != "" {
		if err := s.setColumns(ctx, tx, d, args, update.SetExternalID); err != nil {
			return err
		}
	}
	if update.Undo {
		args["external_id"] = held
	}
	for i, statement := range update.Statements {
		if _, err := sqldb.Unbroken(tx, len(update.Statements)).Exec(ctx, statement, args); err != nil {
			return fmt.Errorf("statement %d for %s: %w", i+1, update.State, err)
		}
	}
	return s.readBack(ctx, tx, d, update)
}

// readBack checks that a write has stuck. A trigger, a statement or a column that is too short can undo it in silence.
func (s *source) readBack(ctx context.Context, tx sqldb.Tx, d *dossier.Dossier, update Update) error {
	isTable := s.flow.Intentions.Table != ""
	checksID := isTable && s.has("external_id") && update.SetExternalID && update.ExternalID != nil
	columns := s.column("state") + ", NULL"
	if checksID {
		columns = s.column("state") + ", " + s.column("external_id")
	}
	condition, args := s.identify(d.Scope, d.Key)
	var stored, externalID string
	found := false
	err := tx.Query(ctx, "SELECT "+columns+" FROM "+s.from+" WHERE "+s.where+" AND "+condition, args, func(row sqldb.Row) error {
		found = true
		stored = spelling(string(row.Values[0]), s.columns["state"], s.states)
		externalID = string(row.Values[1])
		return nil
	})
	switch {
	case err != nil:
		return err
	case !isTable && s.meaning(stored) != update.State:
		return fmt.Errorf("after its statements, the query does not show %s; nothing was committed", update.State)
	case !found:
		return nil // "where" leaves out a finished row, or a statement has moved it away
	case s.meaning(stored) != update.State:
		return fmt.Errorf("the row was set to %q and still shows %q, so nothing was committed; "+
			"look for a trigger or a statement that changes its state", update.Stored, stored)
	case checksID && !strings.EqualFold(externalID, *update.ExternalID):
		return fmt.Errorf("the row was given the external id %q and shows %q, so nothing was committed; "+
			"look for a trigger, or a column that is too short", *update.ExternalID, externalID)
	}
	return nil
}

func (s *source) setColumns(ctx context.Context, tx sqldb.Tx, d *dossier.Dossier, values sqldb.Args, setExternalID bool) error {
	condition, args := s.identify(d.Scope, d.Key)
	args["state"] = values["state"]
	args["external_id"] = values["external_id"]
	set := s.column("state") + " = @state"
	if setExternalID && s.has("external_id") {
		set += ", " + s.column("external_id") + " = @external_id"
	}
	if s.has("updated_at") && s.dialect == sqldb.MySQL {
		set += ", " + s.column("updated_at") + " = " + s.column("updated_at") // defeats ON UPDATE CURRENT_TIMESTAMP
	}
	matched, err := tx.Exec(ctx, "UPDATE "+s.from+" SET "+set+" WHERE "+s.where+" AND "+condition, args)
	if err == nil && matched != 1 {
		err = fmt.Errorf("writing the state matched %d rows instead of one", matched)
	}
	return err
}

// guard returns the arguments of the row's statements.
func (s *source) guard(ctx context.Context, tx sqldb.Tx, d *dossier.Dossier) (sqldb.Args, error) {
	cfg := s.flow.Intentions
	locking := ""
	if cfg.Table != "" && len(cfg.Writes) > 0 {
		locking = " FOR UPDATE"
	}
	now, args, err := s.readOne(ctx, tx, d, locking)
	if err == nil && now != nil && cfg.Lock != "" {
		if _, err := tx.Exec(ctx, cfg.Lock, args); err != nil {
			return nil, fmt.Errorf(`the "lock" statement: %w`, err)
		}
		now, args, err = s.readOne(ctx, tx, d, "")
	}
	if err != nil {
		return nil, err
	}
	if (now == nil) != (d.Intention == nil) || (now != nil && *now != *d.Intention) {
		return nil, ErrChanged
	}
	return args, nil
}

// readOne reads the dossier's intention. Every column is an argument under its own name, and under ours.
func (s *source) readOne(ctx context.Context, tx sqldb.Tx, d *dossier.Dossier, locking string) (*dossier.Intention, sqldb.Args, error) {
	everything := ", intentions.*"
	if s.flow.Intentions.Table != "" {
		everything = ", " + s.from + ".*"
	}
	var found *dossier.Intention
	args := expected(d)
	condition, identity := s.identify(d.Scope, d.Key)
	err := tx.Query(ctx, s.selection(everything, condition)+locking, identity, func(row sqldb.Row) error {
		if found != nil {
			return ErrChanged
		}
		found = s.parse(row)
		own := sqldb.Args{}
		for i, column := range row.Columns[len(s.names):] {
			own[column.Name] = sqldb.Raw(row.Values[len(s.names)+i], column.Kind == sqldb.KindBytes)
			if _, ours := args[column.Name]; !ours {
				args[column.Name] = own[column.Name]
			}
		}
		for name, column := range s.columns {
			if name != "reference" {
				args[name] = own[column.Name]
			}
		}
		return nil
	})
	return found, args, err
}

// expected gives the arguments that exist whatever is mapped.
func expected(d *dossier.Dossier) sqldb.Args {
	args := sqldb.Args{
		"key": sqldb.Text(d.Key), "scope": sqldb.Text(d.Scope), "reference": sqldb.Text(d.Reference), "external_id": {},
		"amount_minor": {}, "amount_decimal": sqldb.TextOrNull(d.Amount.Decimal()), "currency": sqldb.TextOrNull(d.Amount.Currency),
		"correlation_id": sqldb.TextOrNull(d.CorrelationID), "aggregate": sqldb.TextOrNull(d.Aggregate),
	}
	if d.Amount.Known {
		args["amount_minor"] = sqldb.Text(strconv.FormatInt(d.Amount.Minor, 10))
	}
	return args
}

// ErrChanged means that an intention is no longer as it was read, so nothing was done to it.
var ErrChanged = errors.New("the intention has changed since it was read")
