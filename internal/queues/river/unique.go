package river

import (
	"context"
	"fmt"

	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/sqlqueue"
	"github.com/reprise/reprise/internal/sqldb"
)

// A unique job gives up its key when it is discarded, and the application can then insert a twin with that key.
// While the twin is in one of its unique states, River's index refuses to make the discarded job available.

// isUnique is false too in a schema that is older than unique_states.
func isUnique(job queues.Original) bool {
	return job.Get("unique_key") != nil && job.Get("unique_states") != nil
}

// twins gives the obstacle of each discarded job that meets a condition and has a twin, by the job's id.
func (q *queue) twins(ctx context.Context, db sqldb.Querier, condition string, args sqldb.Args) (map[string]error, error) {
	inBitmask := "river_job_state_in_bitmask"
	if q.schema != "" {
		inBitmask = q.schema + "." + inBitmask
	}
	statement := fmt.Sprintf(`SELECT job.id, twin.id, twin.state
		FROM %[1]s job JOIN %[1]s twin ON twin.unique_key = job.unique_key AND twin.id <> job.id
		WHERE job.state = 'discarded' AND %[2]s(job.unique_states, 'available') AND %[3]s
			AND twin.unique_states IS NOT NULL AND %[2]s(twin.unique_states, twin.state)`,
		sqldb.Postgres.Table(q.jobs.Table), sqldb.Postgres.Table(inBitmask), condition)
	obstacles := map[string]error{}
	err := db.Query(ctx, statement, args, func(row sqldb.Row) error {
		obstacles[string(row.Values[0])] = fmt.Errorf("it is a unique job, and job %s, which is %s, has its unique key",
			row.Values[1], row.Values[2])
		return nil
	})
	return obstacles, err
}

// newInspector marks the jobs that have a twin. It looks for twins when it meets the first unique job.
func (q *queue) newInspector(ctx context.Context) queues.Decoder {
	var obstacles map[string]error
	return func(row *queues.Row, original queues.Original) error {
		if !isUnique(original) {
			return nil
		}
		if obstacles == nil {
			var err error
			obstacles, err = q.twins(ctx, q.db, "TRUE", nil)
			if err != nil {
				return err
			}
		}
		if obstacle := obstacles[row.ID]; obstacle != nil {
			row.CannotRequeue = obstacle.Error()
		}
		return nil
	}
}

// checkTwin refuses a job that has got a twin since it was read.
func (q *queue) checkTwin(ctx context.Context, tx sqldb.Tx, failed queues.Original) error {
	if !isUnique(failed) {
		return nil
	}
	obstacles, err := q.twins(ctx, tx, "job.id = @id", sqldb.Args{"id": sqlqueue.Arg(failed, "id")})
	if err != nil {
		return err
	}
	return obstacles[string(failed.Get("id"))]
}
