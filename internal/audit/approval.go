package audit

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Approval is one role's countersignature of a plan.
type Approval struct {
	Role   string `json:"role"`
	Author string `json:"author"`
}

// Approve countersigns the plan that has this digest, as the session's role.
func (r *Run) Approve(ctx context.Context, digest, description string) error {
	return r.write(ctx, func(tx pgx.Tx) ([]Entry, error) {
		_, err := tx.Exec(ctx, `INSERT INTO reprise.approvals (plan, run) VALUES ($1, $2)`, digest, int32(r.ID))
		return []Entry{{Event: Approved, Detail: "plan " + digest + ": " + description}}, err
	})
}

// Approvals lists who has countersigned a plan.
func (r *Reader) Approvals(ctx context.Context, digest string) ([]Approval, error) {
	rows, _ := r.pool.Query(ctx, `
		SELECT a.role, r.author FROM reprise.approvals a JOIN reprise.runs r ON r.id = a.run
		WHERE a.plan = $1 ORDER BY a.run`, digest)
	approvals, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Approval])
	return approvals, r.Explain(err)
}
