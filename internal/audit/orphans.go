package audit

import (
	"context"

	"github.com/reprise/reprise/internal/dossier"
)

// UnfinishedOrphans lists the orphans of a flow that a person has said were produced, and that nothing has finished since.
func (r *Reader) UnfinishedOrphans(ctx context.Context, flow string) ([]dossier.ID, error) {
	return r.ids(ctx, flow, dossier.OrphanRow, `action = 'decide' AND row_name = $2 AND outcome = 'succeeded'
		AND intent #>> '{decision,decision}' = 'produced'
		AND NOT EXISTS (SELECT FROM reprise.attempts later WHERE later.key = attempts.key AND later.flow = attempts.flow
		                AND later.id > attempts.id AND later.action = 'converge' AND later.outcome = 'succeeded')`)
}
