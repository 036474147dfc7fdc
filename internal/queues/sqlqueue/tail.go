package sqlqueue

import (
	"context"
	"slices"
	"strconv"

	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/sqldb"
)

// HasTail implements queues.TailLister.
func (r *Reader) HasTail(ctx context.Context) (bool, error) {
	columns, err := r.Failed.describe(ctx, r.DB)
	return r.Failed.Appended && slices.Contains(columns, r.Failed.numberedID()), err
}

func (s *Source) numberedID() sqldb.Column { return sqldb.Column{Name: s.ID, Kind: sqldb.KindInteger} }

// ListTail implements queues.TailLister. The old messages come first, so that one that is handed back meanwhile
// is met again, as a live or a new one, rather than missed.
func (r *Reader) ListTail(ctx context.Context, from int64, also []string, visit func(queues.Ref)) error {
	columns, err := r.Failed.describe(ctx, r.DB)
	if err != nil {
		return err
	}
	d := r.DB.Dialect()
	for batch := range slices.Chunk(also, loadBatch) {
		condition, list := d.Among(r.Failed.numberedID(), "ids", batch)
		statement := r.Failed.listStatement(d, columns, condition)
		if err := r.visitRefs(ctx, statement, sqldb.Args{"ids": list}, visit); err != nil {
			return err
		}
	}
	live, err := r.listStatement(ctx, (*Source).liveCondition)
	if err != nil {
		return err
	}
	// One statement, hence one snapshot: a message that fails meanwhile is on one side or the other.
	tail := r.Failed.listStatement(d, columns, d.Quote(r.Failed.ID)+" >= "+strconv.FormatInt(from, 10))
	return r.visitRefs(ctx, tail+" UNION ALL "+live, nil, visit)
}
