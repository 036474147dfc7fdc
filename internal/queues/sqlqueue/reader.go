package sqlqueue

import (
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/sqldb"
)

// loadBatch is how many ids go in one statement: few enough that the planner keeps to the primary key.
const loadBatch = 1000

// visitor receives a decoded row with its columns. Both are valid only during the call.
type visitor func(*queues.Row, queues.Original) error

// Reader is a queues.Reader over one or two sources.
type Reader struct {
	DB    sqldb.Querier
	Label string
	// Failed may hold live rows too. Live is nil when there is no other source.
	Failed, Live *Source
	// NewDecoder is called once for each stream of rows.
	NewDecoder func() queues.Decoder
	// NewInspector, if set, is called once for each stream too. What it returns sees each decoded failed row, and
	// adds what only other tables can tell. A row from the archive is not inspected.
	NewInspector func(ctx context.Context) queues.Decoder
}

// Name is the table.
func (r *Reader) Name() string { return r.Label }

// sources puts the live one first, so that a message that fails meanwhile is met again rather than missed.
func (r *Reader) sources() []*Source {
	if r.Live == nil {
		return []*Source{r.Failed}
	}
	return []*Source{r.Live, r.Failed}
}

// Scan streams every message, and copies no payload.
func (r *Reader) Scan(ctx context.Context, visit func(*queues.Row) error) error {
	if _, err := r.Failed.describe(ctx, r.DB); err != nil {
		return err
	}
	for _, source := range r.sources() {
		err := r.stream(ctx, source, "", nil, func(row *queues.Row, _ queues.Original) error { return visit(row) })
		if err != nil {
			return err
		}
	}
	return nil
}

// List reads all sources in one statement, hence in one snapshot.
func (r *Reader) List(ctx context.Context, visit func(queues.Ref)) error {
	return r.list(ctx, func(*Source) string { return "" }, visit)
}

// ListLive leaves the failed rows out.
func (r *Reader) ListLive(ctx context.Context, visit func(queues.Ref)) error {
	return r.list(ctx, (*Source).liveCondition, visit)
}

func (s *Source) liveCondition() string {
	condition := "(" + s.Place + ") <> " + Failed
	if s.NotFailed != "" {
		condition += " AND (" + s.NotFailed + ")"
	}
	return condition
}

func (r *Reader) list(ctx context.Context, condition func(*Source) string, visit func(queues.Ref)) error {
	statement, err := r.listStatement(ctx, condition)
	if err != nil {
		return err
	}
	return r.visitRefs(ctx, statement, nil, visit)
}

func (r *Reader) listStatement(ctx context.Context, condition func(*Source) string) (string, error) {
	var selects []string
	for _, source := range slices.Backward(r.sources()) {
		columns, err := source.describe(ctx, r.DB)
		if err != nil {
			return "", err
		}
		selects = append(selects, source.listStatement(r.DB.Dialect(), columns, condition(source)))
	}
	return strings.Join(selects, " UNION ALL "), nil
}

func (r *Reader) visitRefs(ctx context.Context, statement string, args sqldb.Args, visit func(queues.Ref)) error {
	return r.DB.Query(ctx, statement, args, func(row sqldb.Row) error {
		visit(queues.Ref{ID: string(row.Values[0]), Place: placeOf(row.Values[1])})
		return nil
	})
}

// Load reads rows by their ids.
func (r *Reader) Load(ctx context.Context, ids []string, visit func(*queues.Row, queues.Original) error) error {
	wanted := map[*Source][]string{}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		source := r.Failed
		if r.Live != nil && strings.HasPrefix(id, r.Live.Prefix) {
			source = r.Live
		}
		wanted[source] = append(wanted[source], id[len(source.Prefix):])
	}
	for _, source := range r.sources() {
		err := r.load(ctx, source, wanted[source], func(row *queues.Row, original queues.Original) error {
			return visit(row, clone(original))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) load(ctx context.Context, s *Source, ids []string, visit visitor) error {
	columns, err := s.describe(ctx, r.DB)
	if err != nil {
		return err
	}
	d := r.DB.Dialect()
	if s.binaryID(columns) {
		for _, id := range ids {
			value, _ := hex.DecodeString(id)
			args := sqldb.Args{"id": sqldb.Raw(value, true)}
			if err := r.stream(ctx, s, d.Quote(s.ID)+" = @id", args, visit); err != nil {
				return err
			}
		}
		return nil
	}
	column := columns[slices.IndexFunc(columns, func(c sqldb.Column) bool { return c.Name == s.ID })]
	for batch := range slices.Chunk(ids, loadBatch) {
		condition, list := d.Among(column, "ids", batch)
		if err := r.stream(ctx, s, condition, sqldb.Args{"ids": list}, visit); err != nil {
			return err
		}
	}
	return nil
}

// stream decodes the messages of a source that meet an SQL condition.
func (r *Reader) stream(ctx context.Context, s *Source, condition string, args sqldb.Args, visit visitor) error {
	if _, err := s.describe(ctx, r.DB); err != nil {
		return err
	}
	decode := r.NewDecoder()
	if r.NewInspector != nil {
		decode = inspecting(decode, r.NewInspector(ctx))
	}
	var original queues.Original
	statement := s.selectStatement(r.DB.Dialect(), "*, "+s.Place, condition)
	return r.DB.Query(ctx, statement, args, func(found sqldb.Row) error {
		last := len(found.Values) - 1 // the place
		original = appendCells(original[:0], found.Columns[:last], found.Values)
		row := &queues.Row{Ref: s.ref(original, placeOf(found.Values[last]))}
		if err := decode.Fill(row, original); err != nil {
			return err
		}
		return visit(row, original)
	})
}

// inspecting gives a decoder that also inspects the failed rows that could be decoded.
func inspecting(decode, inspect queues.Decoder) queues.Decoder {
	return func(row *queues.Row, original queues.Original) error {
		if err := decode(row, original); err != nil || !row.Failed() || row.Undecodable != "" {
			return err
		}
		return inspect(row, original)
	}
}

// Decode reads a failed row.
func (r *Reader) Decode(original queues.Original) (*queues.Row, error) {
	if original.Get(r.Failed.ID) == nil {
		return nil, fmt.Errorf("the archived message is not a row of %s; was the queue's configuration changed?", r.Label)
	}
	row := &queues.Row{Ref: r.Failed.ref(original, dossier.InFailureQueue)}
	return row, r.NewDecoder().Fill(row, original)
}

func (s *Source) ref(original queues.Original, place dossier.Place) queues.Ref {
	id := cellNamed(original, s.ID)
	return queues.Ref{ID: s.idOf(id.Value, id.Binary), Place: place}
}

// placeOf reads what a Source's Place expression gave.
func placeOf(digit []byte) dossier.Place {
	if string(digit) == FailedAndHeld {
		return dossier.WithWorker
	}
	return dossier.Place(digit[0] - '0')
}
