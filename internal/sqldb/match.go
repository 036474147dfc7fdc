package sqldb

import (
	"regexp"
	"slices"
	"strconv"
)

// ListSize is how many values one In condition should carry.
const ListSize = 20_000

var uuid = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$`)

// Among gives the condition that a column holds one of values, in a form that can use its index,
// and the argument called name. Values that the column cannot hold are left out: one of them
// would otherwise fail the query for all.
func (d Dialect) Among(column Column, name string, values []string) (string, Arg) {
	expression := d.Quote(column.Name)
	switch column.Kind {
	case KindInteger:
		values = slices.DeleteFunc(slices.Clone(values), func(value string) bool {
			_, err := strconv.ParseInt(value, 10, 64)
			return err != nil
		})
		if d == Postgres {
			return expression + " = ANY(CAST(@" + name + " AS bigint[]))", List(values)
		}
	case KindUUID:
		values = slices.DeleteFunc(slices.Clone(values), func(value string) bool { return !uuid.MatchString(value) })
	case KindText:
	default:
		if d == Postgres {
			expression = d.AsText(expression)
		}
	}
	return d.In(expression, name), List(values)
}
