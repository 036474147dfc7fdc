package sqldb_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/pgembed"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

// onEachServerAtOnce suits tests that mostly wait.
func onEachServerAtOnce(t *testing.T, test func(t *testing.T, url string)) {
	t.Parallel()
	dbtest.OnEachServer(t, func(t *testing.T, url string) {
		t.Parallel()
		test(t, url)
	})
}

// eventually fails the test unless a statement that needs a lock gets through.
func eventually(t *testing.T, url, statement string) {
	t.Helper()
	db := dbtest.Open(t, url)
	var err error
	for start := time.Now(); time.Since(start) < 10*sqldb.Patience(); {
		tx := begin(t, db)
		_, err = tx.Exec(t.Context(), statement, nil)
		tx.Rollback(t.Context())
		if err == nil {
			return
		}
	}
	t.Fatalf("%s is still blocked: %v", statement, err)
}

func TestASilentLinkEndsTheCallAndFreesItsLocks(t *testing.T) {
	onEachServerAtOnce(t, func(t *testing.T, url string) {
		dbtest.Script(t, url, "CREATE TABLE t (n int primary key); INSERT INTO t VALUES (1)")
		link := dbtest.NewLink(t, url)
		notices := make(chan string, 100)
		db, err := sqldb.Opener{Waiting: func(message string) { notices <- message }}.Open(link.URL)
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		tx := begin(t, db)
		if _, err := tx.Exec(t.Context(), "UPDATE t SET n = 2", nil); err != nil {
			t.Fatal(err)
		}
		link.Cut()
		if err := tx.Commit(context.Background()); !errors.Is(err, sqldb.ErrSilent) {
			t.Errorf("the commit: %v", err)
		}
		if notice := <-notices; !strings.Contains(notice, "Waiting for database "+db.Name()) {
			t.Errorf("the operator was told: %s", notice)
		}
		eventually(t, url, "UPDATE t SET n = 3")

		// A reading goes on by itself, on another connection.
		link.CutAt("FROM t")
		if n := dbtest.Value(t, db, "SELECT n FROM t"); n != "1" || link.Cuts() != 2 {
			t.Errorf("read %q after %d cuts", n, link.Cuts())
		}
	})
}

func TestASlowQueryIsNotTakenForASilentLink(t *testing.T) {
	onEachServerAtOnce(t, func(t *testing.T, url string) {
		sleep := map[sqldb.Dialect]string{sqldb.Postgres: "pg_sleep", sqldb.MySQL: "SLEEP"}[sqldb.DialectOf(url)]
		statement := fmt.Sprintf("SELECT %s(%f)", sleep, 1.7*sqldb.Patience().Seconds())
		if _, err := sqldb.Value(t.Context(), begin(t, dbtest.Open(t, url)), statement, nil); err != nil {
			t.Error(err)
		}
	})
}

func TestALinkThatDiesInMidBatchFreesTheRows(t *testing.T) {
	t.Parallel()
	url := dbtest.Postgres(t)
	dbtest.Script(t, url, "CREATE TABLE t AS SELECT n, '' AS note FROM generate_series(0, 99) n")
	link := dbtest.NewLink(t, url)
	link.CutAt("note 50")
	err := sqldb.Together(t.Context(), begin(t, dbtest.Open(t, link.URL)), 100, func(i int, tx sqldb.Tx) error {
		args := sqldb.Args{"n": sqldb.Text(fmt.Sprint(i)), "note": sqldb.Text(fmt.Sprint("note ", i))}
		if _, err := sqldb.Value(t.Context(), tx, "SELECT n FROM t WHERE n = @n FOR UPDATE", args); err != nil {
			return err
		}
		_, err := tx.Exec(t.Context(), "UPDATE t SET note = @note WHERE n = @n", args)
		return err
	})
	if !errors.Is(err, sqldb.ErrSilent) {
		t.Errorf("the batch: %v", err)
	}
	eventually(t, url, "UPDATE t SET note = 'free'")
}

// stopReading stays in the first row of a long result until the test ends, as a suspended process would.
func stopReading(t *testing.T, url string) {
	reading := make(chan error)
	go func() {
		reading <- dbtest.Open(t, url).ReadOnly().Query(context.Background(), "SELECT REPEAT('x', 1000000) FROM t", nil,
			func(sqldb.Row) error {
				reading <- nil
				<-t.Context().Done()
				return t.Context().Err()
			})
	}()
	if err := <-reading; err != nil {
		t.Fatal(err)
	}
}

func hundredRows() string {
	return "CREATE TABLE t (n int); INSERT INTO t VALUES (0)" + strings.Repeat(", (0)", 99)
}

func TestAReaderThatStopsDoesNotBlockAnAlterOnMariaDB(t *testing.T) {
	t.Parallel()
	url := dbtest.MariaDB(t)
	dbtest.Script(t, url, hundredRows())
	stopReading(t, url)
	eventually(t, url, "ALTER TABLE t ADD COLUMN added int")
}

// PostgreSQL can end such a session only over TCP, and only on Linux.
func TestAReaderThatStopsDoesNotBlockAnAlterOnPostgreSQL(t *testing.T) {
	testkit.NeedsServer(t)
	if runtime.GOOS != "linux" {
		t.Skip("needs tcp_user_timeout")
	}
	t.Parallel()
	// A loopback address of its own keeps the port free.
	address := fmt.Sprintf("127.%d.%d.%d", 1+rand.N(250), rand.N(250), 1+rand.N(250))
	server, err := pgembed.Start(t.Context(), "fsync=off", "listen_addresses="+address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Stop)
	dbtest.Script(t, server.URL("postgres"), hundredRows())
	stopReading(t, "postgres://postgres@"+address+"/postgres?sslmode=disable")
	eventually(t, server.URL("postgres"), "ALTER TABLE t ADD COLUMN added int")
}
