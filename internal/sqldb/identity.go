package sqldb

import "context"

// Identity names a database in a way that does not depend on the route to it, or on the role.
func Identity(ctx context.Context, q Querier) (string, error) {
	if q.Dialect() == MySQL {
		return Value(ctx, q, "SELECT CONCAT_WS('/', @@hostname, @@server_id, SHA2(@@datadir, 224), DATABASE())", nil)
	}
	return Value(ctx, q, `SELECT concat_ws('/', system_identifier, oid, datname)
		FROM pg_control_system(), pg_database WHERE datname = current_database()`, nil)
}
