package intentions_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

const writable = plainTable + ", external_id: psp}, writes: {succeeded: []}"

func (r rig) oneUnknownRow() {
	r.exec(`CREATE TABLE t (k varchar(9), status varchar(20), at date, psp varchar(20));
		INSERT INTO t VALUES ('a', 'unknown', '2026-01-01', NULL)`)
}

func success() intentions.Update {
	return intentions.Update{State: dossier.Succeeded, SetExternalID: true, ExternalID: new("pi_1")}
}

func TestARowThatChangedSinceItWasReadIsLeftAlone(t *testing.T) {
	onEachServer(t, func(r rig) {
		r.oneUnknownRow()
		reader := r.reader(writable)
		read := r.byKey(reader, "a")["a"]
		r.exec("UPDATE t SET status = 'in_progress'")
		if err := r.write(reader, read, success()); !errors.Is(err, intentions.ErrChanged) {
			r.Errorf("got %v", err)
		}
		r.expectKeys(r.scan(reader, intentions.Unfinished), "a")
	})
}

func TestAWriteThatATriggerUndoesIsNoSuccess(t *testing.T) {
	for column, want := range map[string]string{"status": `still shows "unknown"`, "psp": `external id "pi_1" and shows ""`} {
		onEachServer(t, func(r rig) {
			r.oneUnknownRow()
			r.exec(fmt.Sprintf(r.either(
				`CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.%[1]s = OLD.%[1]s; RETURN NEW; END';
				CREATE TRIGGER keep BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION keep()`,
				"CREATE TRIGGER keep BEFORE UPDATE ON t FOR EACH ROW SET NEW.%[1]s = OLD.%[1]s"), column))
			reader := r.reader(writable)
			err := r.write(reader, r.byKey(reader, "a")["a"], success())
			if err == nil || !strings.Contains(err.Error(), want) {
				r.Errorf("got %v, want %s", err, want)
			}
		})
	}
}

func TestAWriteMayTakeTheRowOutOfWhere(t *testing.T) {
	onEachServer(t, func(r rig) {
		r.oneUnknownRow()
		r.exec("INSERT INTO t VALUES ('a', 'archived', '2025-01-01', NULL)")
		reader := r.reader(writable + `, where: "status = 'unknown'"`)
		r.check(r.write(reader, r.byKey(reader, "a")["a"], success()))
		if got := dbtest.Value(r.T, r.db, "SELECT status FROM t WHERE psp = 'pi_1'"); got != "succeeded" {
			r.Errorf("the row shows %q", got)
		}
	})
}

func TestAStateIsTheSameInEitherUnicodeForm(t *testing.T) {
	forms := []string{"\u00e9", "e\u0301"}
	onEachServer(t, func(r rig) {
		for _, held := range forms {
			for _, typed := range forms {
				failed := held + "chec"
				done := "r" + held + "ussi"
				labels := "('" + failed + "', '" + done + "')"
				r.exec(r.either(
					"DROP TABLE IF EXISTS t; DROP TYPE IF EXISTS s; CREATE TYPE s AS ENUM "+labels+"; CREATE TABLE t (status s",
					"DROP TABLE IF EXISTS t; CREATE TABLE t (status varchar(20) COLLATE utf8mb4_bin") +
					", k varchar(9), at date); INSERT INTO t VALUES ('" + failed + "', 'a', '2026-01-01')")
				r.db = dbtest.Open(r.T, r.url) // statements that were prepared for the last table no longer fit
				reader := r.reader(fmt.Sprintf("%s}, states: {unknown: %[2]schec, succeeded: r%[2]sussi}, writes: {succeeded: []}",
					plainTable, typed))
				in := r.scan(reader, intentions.Unfinished)["a"]
				if in.State != dossier.Unknown {
					r.Fatalf("%+q typed as %+q: %s", held, typed, in.Invalid)
				}
				r.check(r.write(reader, in, intentions.Update{State: dossier.Succeeded}))
				r.expectKeys(r.scan(reader, intentions.Unfinished))
				if got := dbtest.Value(r.T, r.db, "SELECT status FROM t"); got != done {
					r.Errorf("%+q typed as %+q: wrote %+q", held, typed, got)
				}
			}
		}
	})
}
