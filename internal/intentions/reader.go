package intentions

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
)

// Among says which intentions a read takes in.
type Among uint8

// The sets of intentions.
const (
	All        Among = iota
	Unfinished       // neither succeeded, failed_final nor abandoned
	Succeeded
	Finished // all that are not Unfinished
)

// Visit receives one intention, which it may keep.
type Visit func(*dossier.Intention)

// Reader looks at one flow's intentions and can change nothing.
type Reader struct {
	// Matters, if set before the first read, recognises the passage of a long error that must be kept.
	Matters func(errorText string) bool

	db     sqldb.Querier
	flow   *config.Flow
	zone   *time.Location
	source atomic.Pointer[source]
	// uniqueKeys is nil until KeysAreUnique has found out.
	uniqueKeys atomic.Pointer[bool]
}

// NewReader does no I/O: the mapping is checked against the database at the first read.
func NewReader(db sqldb.Querier, flow *config.Flow, zone *time.Location) *Reader {
	return &Reader{db: db, flow: flow, zone: zone}
}

func (r *Reader) describe(ctx context.Context) (*source, error) {
	if s := r.source.Load(); s != nil {
		return s, nil
	}
	s, err := describe(ctx, r.db, r.flow, r.zone)
	if err == nil {
		s.matters = r.Matters
		r.source.Store(s)
	}
	return s, err
}

// Scan streams a set of intentions.
func (r *Reader) Scan(ctx context.Context, among Among, visit Visit) error {
	s, err := r.describe(ctx)
	if err != nil {
		return err
	}
	narrowed := "TRUE"
	if among == Unfinished {
		narrowed, err = r.unfinishedInEnum(ctx, s)
		if err != nil {
			return err
		}
	}
	return r.read(ctx, s, s.condition(among)+" AND "+narrowed, nil, visit)
}

// By reads those whose column, by our name for it, holds one of values. An unmapped column matches none.
func (r *Reader) By(ctx context.Context, name string, values []string, among Among, visit Visit) error {
	s, err := r.describe(ctx)
	if err != nil || !s.has(name) {
		return err
	}
	return r.readBy(ctx, s, name, values, s.condition(among), visit)
}

// readBy reads those that meet a condition, and whose column holds one of values.
func (r *Reader) readBy(ctx context.Context, s *source, name string, values []string, condition string, visit Visit) error {
	for chunk := range slices.Chunk(values, sqldb.ListSize) {
		among, list := s.among(name, "wanted", chunk)
		if err := r.read(ctx, s, among+" AND "+condition, sqldb.Args{"wanted": list}, visit); err != nil {
			return err
		}
	}
	return nil
}

// Find reads those whose key, reference, external id or correlation id is id, in one pass.
func (r *Reader) Find(ctx context.Context, id string, visit Visit) error {
	s, err := r.describe(ctx)
	if err != nil {
		return err
	}
	var conditions []string
	args := sqldb.Args{}
	for _, name := range []string{"key", "reference", "external_id", "correlation_id"} {
		if s.has(name) {
			condition, list := s.among(name, name, []string{id})
			conditions = append(conditions, condition)
			args[name] = list
		}
	}
	return r.read(ctx, s, "("+strings.Join(conditions, " OR ")+")", args, visit)
}

// Command reads the command that is stored with an intention.
func (r *Reader) Command(ctx context.Context, in *dossier.Intention) ([]byte, error) {
	s, err := r.describe(ctx)
	if err != nil {
		return nil, err
	}
	condition, args := s.identify(in.Scope, in.Key)
	command, err := sqldb.Value(ctx, r.db, "SELECT "+s.column("command")+" FROM "+s.from+" WHERE "+s.where+" AND "+condition, args)
	return []byte(command), err
}

// Mapping is a flow's intentions as SQL, for those who count or check them.
type Mapping struct {
	// From and Where select the flow's rows, and Unfinished is the condition that preview adds.
	From, Where, Unfinished string
	// Columns gives the real column for each of our names that is mapped.
	Columns map[string]sqldb.Column
	// States gives the meaning of each stored value, in Unicode's NFC. Meaning takes a value in any form.
	States map[string]dossier.State
	// Succeeded is the condition that a row has succeeded.
	Succeeded string
}

// Mapping checks the configuration against the database, and returns it.
func (r *Reader) Mapping(ctx context.Context) (Mapping, error) {
	s, err := r.describe(ctx)
	if err != nil {
		return Mapping{}, err
	}
	return Mapping{
		From:       s.from,
		Where:      s.where,
		Unfinished: s.unfinished(),
		Succeeded:  s.inStates(dossier.Succeeded),
		Columns:    s.columns,
		States:     s.states,
	}, nil
}

func (r *Reader) read(ctx context.Context, s *source, condition string, args sqldb.Args, visit Visit) error {
	err := r.db.Query(ctx, s.selection("", condition), args, func(row sqldb.Row) error {
		visit(s.parse(row))
		return nil
	})
	return s.explain(err)
}

func (s *source) condition(among Among) string {
	switch among {
	case Unfinished:
		if s.abandoned != "" {
			return s.unfinished() + " AND NOT " + s.abandoned
		}
		return s.unfinished()
	case Succeeded:
		return s.inStates(dossier.Succeeded)
	case Finished:
		if s.abandoned != "" {
			return "(" + s.inStates(dossier.Succeeded, dossier.FailedFinal) + " OR " + s.abandoned + ")"
		}
		return s.inStates(dossier.Succeeded, dossier.FailedFinal)
	}
	return "TRUE"
}

// identify is the condition that selects one key of one scope.
func (s *source) identify(scope, key string) (string, sqldb.Args) {
	args := sqldb.Args{}
	is := func(name, value string) string {
		if s.columns[name].Kind == sqldb.KindText {
			args[name] = sqldb.Text(value)
			return s.column(name) + " = @" + name
		}
		condition, list := s.among(name, name, []string{value})
		args[name] = list
		return condition
	}
	condition := is("key", key)
	switch {
	case !s.has("scope"):
	case scope == "":
		condition += " AND (" + s.column("scope") + " IS NULL OR " + is("scope", "") + ")"
	default:
		condition += " AND " + is("scope", scope)
	}
	return condition, args
}
