package cases

import (
	"testing"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

// A SQL_ASCII database stores any byte. In LATIN1 every byte is a character, but not of the length that PHP counted.
func TestOneBadByteCostsAtMostItsOwnDossier(t *testing.T) {
	const badByte = `convert_from('\xe9', current_setting('server_encoding'))`
	for name, test := range map[string]struct {
		queue                  shop.Queue
		encoding, table, field string
	}{
		"symfony":           {shop.Symfony{}, "SQL_ASCII", "messenger_messages", "body"},
		"symfony in LATIN1": {shop.Symfony{}, "LATIN1", "messenger_messages", "body"},
		"laravel":           {shoptest.Laravel, "SQL_ASCII", "failed_jobs", "payload"},
		"table":             {shoptest.Table, "SQL_ASCII", "failed_jobs", "payload"},
	} {
		t.Run(name, func(t *testing.T) {
			url := dbtest.PostgresIn(t, test.encoding)
			if err := shop.Install(t.Context(), url, test.queue); err != nil {
				t.Fatal(err)
			}
			i := stageWith(t, shop.Options{Database: url, Queue: test.queue}, shop.Settings{})
			i.Failed(1, 2)
			i.Charged(order(2), simulator.Paid)
			i.Exec("UPDATE " + test.table + " SET " + test.field + " = replace(" + test.field + ", 'pay-1', 'pay-' || " + badByte + ")")

			previewed := i.cli.Must("preview", "--json")
			expect(i, "the other dossier", previewed.ByKey("dossier", "code")["pay-2"], "effect-confirmed")
			expect(i, "the class of the message with the byte", previewed.ByKey("dossier", "class")[""], "to-fix")
			i.change("reconcile", "--key", "pay-2").Expect(0)
			i.change("arbitrate", test.table+"#1", "--decision", "abandon").Expect(0)
			expect(i, "messages left", i.Value("SELECT count(*) FROM "+test.table), "0")
			i.cli.Must("audit", "verify")
		})
	}
}
