package intentions_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

func TestABadRowSaysWhatIsWrongAndHidesNoOther(t *testing.T) {
	onEachServer(t, func(r rig) {
		r.exec(`CREATE TABLE t (k varchar(40), status varchar(20), at varchar(40), cents varchar(20), cur varchar(3));
			INSERT INTO t VALUES ('good', 'unknown', '2026-01-01', '100', 'EUR'), ('done', 'succeeded', '2026-01-01', '1', 'EUR'),
			('state', 'odd', '2026-01-01', '100', 'EUR'), ('null', NULL, '2026-01-01', '100', 'EUR'),
			('date', 'unknown', 'yesterday', '100', 'EUR'), ('amount', 'unknown', '2026-01-01', NULL, 'EUR'),
			('currency', 'unknown', '2026-01-01', '100', NULL)`)
		rows := r.scan(r.reader(plainTable+", amount_minor: cents, currency: cur}"), intentions.Unfinished)
		r.expectKeys(rows, "good", "state", "null", "date", "amount", "currency")
		for key, want := range map[string]string{
			"state": `state "odd" is not listed`, "null": "is not listed", "date": "created_at: ",
			"amount": "no amount", "currency": "no currency",
		} {
			if !strings.Contains(rows[key].Invalid, want) {
				r.Errorf("row %s is invalid for %q, want %q", key, rows[key].Invalid, want)
			}
		}
		if good := rows["good"]; good.Invalid != "" || good.Amount.String() != "1.00 EUR" {
			r.Errorf("the good row reads %+v", good)
		}
	})
}

func TestBinaryKeysReadAsUUIDsHexOrText(t *testing.T) {
	onEachServer(t, func(r rig) {
		const uuid = "0190a3f2-00ff-7abc-8def-0123456789ab"
		r.exec("CREATE TABLE t (k " + r.either("bytea", "varbinary(40)") + " PRIMARY KEY, status varchar(20), at date)")
		for _, digits := range []string{strings.ReplaceAll(uuid, "-", ""), "00ff", "00fe", "3132"} {
			value := r.either("decode('"+digits+"', 'hex')", "X'"+digits+"'")
			r.exec("INSERT INTO t VALUES (" + value + ", 'unknown', '2026-01-01')")
		}
		reader := r.reader(plainTable + "}, writes: {succeeded: []}")
		rows := r.scan(reader, intentions.All)
		r.expectKeys(rows, uuid, "00ff", "00fe", "12")
		r.expectKeys(r.byKey(reader, uuid, "00ff", "12", "no such key"), uuid, "00ff", "12")
		r.expectKeys(r.byKey(reader, "3132"))
		r.check(r.write(reader, rows[uuid], intentions.Update{State: dossier.Succeeded}))
		r.expectKeys(r.scan(reader, intentions.Succeeded), uuid)
	})
}

func TestLocateComparesAsTheColumnDoesAndSeesPastWhere(t *testing.T) {
	onEachServer(t, func(r rig) {
		r.exec(r.either("CREATE EXTENSION citext; CREATE TABLE t (k citext", "CREATE TABLE t (k varchar(9) COLLATE utf8mb4_general_ci") +
			`, status varchar(20), at date, kind varchar(9));
			INSERT INTO t VALUES ('Abc', 'unknown', '2026-01-01', 'in'), ('d', 'unknown', '2026-01-01', 'out'),
			('e', 'unknown', '2026-01-01', NULL)`)
		got, err := r.reader(plainTable+`}, where: "kind = 'in'"`).Locate(r.Context(), []string{"aBC", "d", "e", "f"})
		r.check(err)
		want := []intentions.Location{{Key: "Abc"}, {Key: "d", LeftOut: true}, {Key: "e", LeftOut: true}}
		if !slices.Equal(got, want) {
			r.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestRowLevelSecurityIsNoticedAlsoThroughAQuery(t *testing.T) {
	owner := onPostgres(t)
	owner.exec(`CREATE TABLE t (k text, status text, at date); CREATE TABLE open (LIKE t);
		ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE ROLE tenant LOGIN PASSWORD 'tenant'; GRANT SELECT ON t, open TO tenant`)
	address, err := url.Parse(owner.url)
	owner.check(err)
	address.User = url.UserPassword("tenant", "tenant")
	tenant := rig{t, address.String(), dbtest.Open(t, address.String())}
	const query = `query: "SELECT k AS key, status AS state, at AS created_at FROM `
	for _, c := range []struct {
		role     rig
		settings string
		want     bool
	}{
		{owner, plainTable + "}", false},
		{tenant, plainTable + "}", true},
		{tenant, query + `t"`, true},
		{tenant, query + `open"`, false},
	} {
		got, err := c.role.reader(c.settings).MayHideRows(t.Context())
		if err != nil || got != c.want {
			t.Errorf("%s: got %v, %v, want %v", c.settings, got, err, c.want)
		}
	}
}

func TestOnlyAnIndexOnTheKeyAloneMakesKeysUnique(t *testing.T) {
	onEachServer(t, func(r rig) {
		r.exec("CREATE TABLE t (k varchar(9), status varchar(20), at date, UNIQUE (k, at)); CREATE INDEX plain ON t (k)")
		for _, want := range []bool{false, true} {
			if want {
				r.exec("CREATE UNIQUE INDEX alone ON t (k)")
			}
			if got, err := r.reader(plainTable + "}").KeysAreUnique(r.Context()); err != nil || got != want {
				r.Errorf("got %v, %v, want %v", got, err, want)
			}
		}
	})
}
