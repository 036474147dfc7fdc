package sqldb_test

import (
	"testing"

	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

func TestAKeyThatLatin1LacksDoesNotFailTheOthers(t *testing.T) {
	url := dbtest.PostgresIn(t, "LATIN1")
	dbtest.Script(t, url, `CREATE TABLE t (key text); INSERT INTO t VALUES (E'caf\xe9')`)
	args := sqldb.Args{"keys": sqldb.List([]string{"5 €", "café"})}
	key, err := sqldb.Value(t.Context(), dbtest.Open(t, url).ReadOnly(), "SELECT key FROM t WHERE key = ANY(@keys)", args)
	if key != "café" {
		t.Errorf("%q, %v", key, err)
	}
}

func TestSQLASCIIPassesAnyByteBothWays(t *testing.T) {
	url := dbtest.PostgresIn(t, "SQL_ASCII")
	dbtest.Script(t, url, `CREATE TABLE t (body text); INSERT INTO t VALUES (E'caf\xe9')`)
	args := sqldb.Args{"body": sqldb.Text("caf\xe9")}
	body, err := sqldb.Value(t.Context(), dbtest.Open(t, url).ReadOnly(), "SELECT body FROM t WHERE body = @body", args)
	if body != "caf\xe9" {
		t.Errorf("%q, %v", body, err)
	}
}
