package term

import (
	"fmt"

	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/report"
)

// BadRows lists every row for which a file of decisions was refused.
func (o *Out) BadRows(rows []ops.DecisionRow) {
	for _, row := range rows {
		if o.JSON {
			report.BadRowJSON(o.Stdout, row)
			continue
		}
		place := fmt.Sprint("line ", row.Line)
		if row.Key != "" {
			place += ", " + report.Safe(row.Key)
		}
		o.Printf("%s\n", fold(place+": "+report.Safe(row.Problem), "  ", "    "))
	}
}
