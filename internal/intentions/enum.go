package intentions

import (
	"context"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/sqldb"
)

// unfinishedInEnum repeats the condition of unfinished intentions as a list of what a MySQL ENUM may
// hold, since the server reads the whole table for a list of what it must not. It is "TRUE" for any
// other column. The type is read each time, so that a value added meanwhile is never missed.
func (r *Reader) unfinishedInEnum(ctx context.Context, s *source) (string, error) {
	if s.dialect != sqldb.MySQL || s.flow.Intentions.Table == "" {
		return "TRUE", nil
	}
	values, err := sqldb.EnumValues(ctx, r.db, s.flow.Intentions.Table, s.columns["state"].Name)
	if len(values) == 0 {
		return "TRUE", err
	}
	places := []string{"0"} // where MySQL puts a value that the type does not have
	for i, value := range values {
		if !s.states[value].Final() {
			places = append(places, strconv.Itoa(i+1))
		}
	}
	return "(" + s.column("state") + " IS NULL OR " + s.column("state") + " IN (" + strings.Join(places, ", ") + "))", nil
}
