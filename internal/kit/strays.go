package kit

import (
	"context"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/sqldb"
)

// Stray counts unresolved intentions that no flow takes, by the flow or the scope that they name,
// or events that nothing delivers, by topic.
type Stray struct {
	Table, Name string
	Count       int
}

// Strays finds what no preview of a flow would show. It is empty when the kit is not installed.
func Strays(ctx context.Context, db sqldb.Querier, c *config.Config) ([]Stray, error) {
	if ok, err := readable(ctx, db, "intentions", "outbox"); !ok {
		return nil, err
	}
	taken := []string{"false"}
	for _, flow := range kitFlows(c) {
		taken = append(taken, Belongs(c, flow))
	}
	var strays []Stray
	query := `SELECT coalesce(flow, scope), count(*), '` + IntentionsTable + `' FROM reprise_kit.intentions
		WHERE state NOT IN ('succeeded', 'failed_final') AND NOT (` + strings.Join(taken, " OR ") + `)
		GROUP BY 1 UNION ALL SELECT topic, count(*), '` + OutboxTable + `' FROM reprise_kit.outbox
		WHERE ` + strconv.FormatBool(c.Outbox == nil) + ` AND source = '' AND state = 'pending' GROUP BY 1 ORDER BY 3, 1`
	err := db.Query(ctx, query, nil, func(row sqldb.Row) error {
		count, err := strconv.Atoi(string(row.Values[1]))
		strays = append(strays, Stray{Table: string(row.Values[2]), Name: string(row.Values[0]), Count: count})
		return err
	})
	return strays, err
}
