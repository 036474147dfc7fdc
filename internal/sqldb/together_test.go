package sqldb_test

import (
	"testing"

	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

func TestValuesStayValuesInASharedTransaction(t *testing.T) {
	url := dbtest.Postgres(t)
	// The server's own settings for strings must not matter.
	dbtest.Script(t, url, "CREATE TABLE t (words text, bytes bytea, nothing text)")
	db := dbtest.Open(t, url+"&standard_conforming_strings=off&bytea_output=escape")
	texts := []string{"", `'); DROP TABLE t; --`, `\'`, `\`, `\x41`, "$$ $1 @name", "NULL", "crème 🍮", "a\nb"}
	err := sqldb.Together(t.Context(), begin(t, db), len(texts), func(i int, tx sqldb.Tx) error {
		binary := texts[i] + "\x00\xff"
		args := sqldb.Args{"words": sqldb.Text(texts[i]), "bytes": sqldb.Raw([]byte(binary), true), "nothing": {}}
		if count, err := tx.Exec(t.Context(), "INSERT INTO t VALUES (@words, @bytes, @nothing)", args); count != 1 {
			t.Errorf("%q: %d rows inserted, %v", texts[i], count, err)
		}
		found := 0
		err := tx.Query(t.Context(), "SELECT * FROM t WHERE words = @words", args, func(row sqldb.Row) error {
			found++
			if string(row.Values[0]) != texts[i] || string(row.Values[1]) != binary || row.Values[2] != nil {
				t.Errorf("%q came back as %q", texts[i], row.Values)
			}
			return nil
		})
		if found != 1 {
			t.Errorf("%q was found %d times", texts[i], found)
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}
