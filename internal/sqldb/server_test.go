package sqldb_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

func begin(t *testing.T, db sqldb.DB) sqldb.Tx {
	t.Helper()
	tx, err := db.Begin(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { tx.Rollback(context.Background()) })
	return tx
}

func TestTextStaysText(t *testing.T) {
	texts := []string{"", `'; DROP TABLE t; --`, `\'`, `"a",b}`, "@name ? $1", "NULL", "crème 🍮", "a\nb"}
	dbtest.OnEachServer(t, func(t *testing.T, url string) {
		db := dbtest.Open(t, url)
		d := db.ReadOnly().Dialect()
		table := d.Quote("we`i\"rd @t")
		column := d.Quote("order")
		dbtest.Script(t, url, "CREATE TABLE "+table+" ("+column+" text)")
		tx := begin(t, db)
		for _, text := range texts {
			if _, err := tx.Exec(t.Context(), "INSERT INTO "+table+" VALUES (@v) -- @comment", sqldb.Args{"v": sqldb.Text(text)}); err != nil {
				t.Fatal(err)
			}
			var found []string
			err := tx.Query(t.Context(), "SELECT "+column+" FROM "+table+" WHERE "+d.In(column, "list")+" AND "+column+" = "+d.Literal(text),
				sqldb.Args{"list": sqldb.List(texts)}, func(row sqldb.Row) error {
					if row.Values[0] != nil {
						found = append(found, string(row.Values[0]))
					}
					return nil
				})
			if err != nil || !slices.Equal(found, []string{text}) {
				t.Errorf("%q came back as %q, %v", text, found, err)
			}
		}
	})
}

func TestValuesAndKinds(t *testing.T) {
	dbtest.OnEachServer(t, func(t *testing.T, url string) {
		dbtest.Script(t, url, `CREATE TABLE t (n bigint, d decimal(30, 2), at timestamp NULL, s text);
			INSERT INTO t VALUES (9007199254740993, 12345678901234567890.10, '2026-03-29 02:30:00', NULL)`)
		db := dbtest.Open(t, url)
		var got []string
		err := db.ReadOnly().Query(t.Context(), "SELECT * FROM t", nil, func(row sqldb.Row) error {
			got = []string{string(row.Values[0]), string(row.Values[1]), string(row.Values[2])}
			if row.Values[3] != nil {
				t.Error("NULL is not nil")
			}
			return nil
		})
		if err != nil || !slices.Equal(got, []string{"9007199254740993", "12345678901234567890.10", "2026-03-29 02:30:00"}) {
			t.Errorf("%q, %v", got, err)
		}
		columns, err := db.ReadOnly().Describe(t.Context(), "SELECT n, at, s FROM t")
		if !slices.Equal(columns, []sqldb.Column{{Name: "n", Kind: sqldb.KindInteger}, {Name: "at", Kind: sqldb.KindLocalTime}, {Name: "s", Kind: sqldb.KindText}}) {
			t.Errorf("%v, %v", columns, err)
		}
		tx := begin(t, db)
		if count, err := tx.Exec(t.Context(), "UPDATE t SET n = n", nil); count != 1 {
			t.Errorf("an update that changes nothing matched %d rows: %v", count, err)
		}
		if _, err := tx.Exec(t.Context(), "UPDATE t SET n = @typo", sqldb.Args{"n": {}}); err == nil || !strings.Contains(err.Error(), "@typo") {
			t.Errorf("an unbound argument: %v", err)
		}
	})
}

func TestReadOnlyCannotWrite(t *testing.T) {
	dbtest.OnEachServer(t, func(t *testing.T, url string) {
		dbtest.Script(t, url, "CREATE TABLE t (n int); INSERT INTO t VALUES (1)")
		db := dbtest.Open(t, url)
		if _, err := sqldb.Value(t.Context(), db.ReadOnly(), "DELETE FROM t", nil); err == nil || dbtest.Value(t, db, "SELECT n FROM t") != "1" {
			t.Errorf("a looking query wrote: %v", err)
		}
	})
}

func TestTablesWithoutTransactionsAreNotWritten(t *testing.T) {
	url := dbtest.MariaDB(t)
	dbtest.Script(t, url, "CREATE TABLE good (n int); CREATE TABLE bad (n int) ENGINE=MyISAM; INSERT INTO good VALUES (1); INSERT INTO bad VALUES (1)")
	db := dbtest.Open(t, url)
	schema := dbtest.Value(t, db, "SELECT DATABASE()")
	tx := begin(t, db)
	for statement, refused := range map[string]bool{
		"UPDATE bad SET n = 2": true, "update ignore `" + schema + "`.`bad` set n = 2": true, "INSERT INTO bad(n) VALUES (2)": true,
		"REPLACE bad VALUES (2)": true, "DELETE\nFROM bad": true, "UPDATE good g JOIN bad b USING (n) SET b.n = 2": true,
		"UPDATE good, bad SET bad.n = 2": true, "UPDATE good SET n = (SELECT max(n) FROM bad)": false,
	} {
		if _, err := tx.Exec(t.Context(), statement, nil); (err != nil) != refused || (refused && !strings.Contains(err.Error(), "MyISAM")) {
			t.Errorf("%s: %v", statement, err)
		}
	}
	if rows := dbtest.Value(t, db, "SELECT GROUP_CONCAT(n) FROM bad"); rows != "1" {
		t.Errorf("the table holds %s", rows)
	}
}

func TestErrorsHideThePassword(t *testing.T) {
	for _, url := range []string{
		"postgres://me:hunter2@/db?host=" + t.TempDir(), "mysql://me:hunter2@localhost/db?unix_socket=" + t.TempDir() + "/none",
		"postgres://me:hunter2@%zz/db", "mysql://me:hunter2@%zz/db", "me:hunter2",
	} {
		db, err := sqldb.Open(url)
		if err == nil {
			_, err = db.Begin(t.Context())
			db.Close()
		}
		if err == nil || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), "URL") {
			t.Errorf("%s: %v", url, err)
		}
	}
}
