package setup

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise"
	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

func TestOffATerminalGapsAreMarkedAndNamed(t *testing.T) {
	t.Parallel()
	w := shoptest.New(t, shop.Options{})
	w.Failed(1, 3)
	cli := newcomer(t)
	gaps := cli.Must("init", "--database", w.URL, "--json").Lines("gap")
	lines := strings.Split(written(cli), "\n")
	if len(gaps) != 2 {
		t.Fatalf("gaps: %v", gaps)
	}
	for i, key := range []string{"timezone", "provider"} {
		if got := strings.TrimSpace(lines[gaps[i].Get("line").Int()-1]); got != key+": <FILL IN>" {
			t.Errorf("gap %d is on the line %q", i, got)
		}
	}
	lacks(t, settings(cli), "replay", "writes", "sends_key", "none", "transports")
	for _, command := range []string{"doctor", "preview"} {
		cli.Run(command).Expect(2).Says(fmt.Sprintf(`line %s: "timezone" is still to be filled in`, gaps[0].Text("line")), "also on line "+gaps[1].Text("line"))
	}

	before := written(cli)
	cli.Run("init", "--database", w.URL, "--provider", "none").Expect(2).Says("overwrites nothing")
	if written(cli) != before {
		t.Error("the file was changed")
	}
	cli.Must("--config", "other.yaml", "init", "--database", w.URL).Says("reprise --config other.yaml doctor")
}

func TestInitWritesNoSecretAndNothingOnBadInput(t *testing.T) {
	t.Parallel()
	url := dbtest.Postgres(t)
	for want, c := range map[string]struct{ url, exported string }{
		"database: ${DATABASE_URL}":         {strings.Replace(url, "@", ":hunter2@", 1), ""},
		"database: ${REPRISE_DATABASE_URL}": {url + "&password=hunter2", url},
	} {
		cli := newcomer(t).With("DATABASE_URL=" + c.exported)
		result := cli.Must("init", "--database", c.url)
		holds(t, settings(cli), want, "intentions: <FILL IN>")
		lacks(t, written(cli)+result.Stdout+result.Stderr, "hunter2")
	}
	cli := newcomer(t)
	cli.Run("init").Expect(2).Says("--database")
	cli.Run("init", "--database", "shop").Expect(2).Says("postgres://")
	cli.Run("init", "--database", url, "--provider", "strype").Expect(2).Says(`did you mean "stripe"`)
	cli.Run("init", "--database", url, "--table", "keys").Expect(2).Says(`unknown table "keys"`)
	lacks(t, cli.Run("init", "--database", url, "--provider", "stripe", "--account", "sk_live_hunter2").Expect(2).Says("acct_").Stderr, "hunter2")
	cli.Run("init", "--database", "postgres://nobody@/shop?host="+t.TempDir()).Expect(1).Says("cannot connect")
	cli.Terminal("init", "--database", url).Expect("Who can say", "enter submit").Type("\x03").Exit(130)
	if _, err := os.Stat(filepath.Join(cli.Dir, "reprise.yaml")); err == nil {
		t.Error("a file was written")
	}
}

func TestInitReadsFrenchTablesAndKeepsRefundsOut(t *testing.T) {
	t.Parallel()
	dbtest.OnEachServer(t, func(t *testing.T, url string) {
		dbtest.Script(t, url, `
			CREATE TABLE commandes (id int PRIMARY KEY, statut varchar(20), cree_le timestamp);
			CREATE TABLE paiements (id int PRIMARY KEY, boutique varchar(20), operation varchar(20), cle_idempotence varchar(40), statut varchar(40),
				ref_commande varchar(20), montant numeric(10, 2), devise char(3), id_stripe varchar(40), date_creation timestamp, modifie_le timestamp,
				UNIQUE (boutique, operation, cle_idempotence));
			INSERT INTO paiements (id, boutique, operation, cle_idempotence, statut, ref_commande, montant, devise) VALUES
				(1, 'fr', 'paiement', 'k1', 'réussi', 'C1', 49.90, 'EUR'), (2, 'fr', 'paiement', 'k2', 'EN_COURS', 'C2', 5, 'EUR'),
				(3, 'be', 'paiement', 'k3', 'échec_rejouable', 'C3', 7, 'EUR'), (4, 'fr', 'paiement', 'k4', 'Échec définitif', 'C4', 1, 'EUR'),
				(5, 'fr', 'paiement', 'k5', 'résultat_inconnu', 'C5', 1, 'EUR'), (6, 'fr', 'remboursement', 'k6', 'à vérifier
      writes: ${X}', 'C1', 1, 'EUR');
			CREATE TABLE commandes_echouees (id int PRIMARY KEY, type varchar(40), contenu text, erreur text, date_echec timestamp);
			INSERT INTO commandes_echouees VALUES
				(1, 'Debiter', '{"n": 1, "meta": {"jeton": "k2"}, "site": "fr", "prix": 5.0, "cmd": "C2"}', 'x', '2026-01-01 10:00:00'),
				(2, 'Debiter', '{"n": 2, "meta": {"jeton": "k3"}, "site": "be", "prix": 7, "cmd": "C3"}', 'x', '2026-01-01 10:00:00'),
				(3, 'Rembourser', '{"idempotencyKey": "k6"}', 'x', '2026-01-01 10:00:00')`)
		cli := newcomer(t)
		cli.Must("init", "--database", url, "--timezone", "Europe/Paris", "--account", "acct_1", "--reference", "description")
		holds(t, settings(cli), "type: stripe", "table: paiements", `where: "operation = 'paiement'"`,
			"key: cle_idempotence", "state: statut", "scope: boutique", "reference: ref_commande", "amount_decimal: montant", "currency: devise",
			"external_id: id_stripe", "created_at: date_creation", "updated_at: modifie_le",
			"in_progress: EN_COURS", "succeeded: réussi", "failed_retryable: échec_rejouable", `failed_final: "Échec définitif"`, "unknown: résultat_inconnu",
			"type: table", "payload: contenu", "messages: [Debiter]", "key: meta.jeton\nscope: site\nreference: cmd\namount_decimal: prix")
		lacks(t, settings(cli), "Rembourser", "vérifier", "writes", "FILL IN")
		holds(t, written(cli), "Rembourser in commandes_echouees", "à vérifier")
	})
}

func TestInitDraftsALocalInboxFromItsEnum(t *testing.T) {
	t.Parallel()
	dbtest.OnEachServer(t, func(t *testing.T, url string) {
		status := "varchar(20) CHECK (status IN ('received', 'processed', 'failed'))"
		if sqldb.DialectOf(url) == sqldb.MySQL {
			status = "ENUM('received', 'processed', 'failed')"
		}
		dbtest.Script(t, url, `CREATE TABLE webhook_inbox (provider varchar(20), idempotency_key varchar(80), payload_hash char(64),
			status `+status+`, created_at timestamp, PRIMARY KEY (provider, idempotency_key))`)
		cli := newcomer(t)
		cli.Must("init", "--database", url, "--provider", "none", "--timezone", "UTC")
		holds(t, settings(cli), "webhook_inbox:", "provider: none", "scope: provider", "fingerprint: payload_hash",
			"in_progress: received\nsucceeded: processed\nfailed_retryable: failed\n")
		edit(cli, "retention: <FILL IN>", "retention: forever")
		examine(t, cli, 0).passes("columns", "states", "unique-key")
	})
}

func TestInitKnowsTheKitAndEachProvider(t *testing.T) {
	t.Parallel()
	url := dbtest.Postgres(t)
	sim := shoptest.New(t, shop.Options{}).Sim
	if _, err := kit.Migrate(t.Context(), url); err != nil {
		t.Fatal(err)
	}
	for provider, fills := range map[string][]string{
		"stripe":    {"acct_1", "description"},
		"mollie":    {"pfl_1", "metadata"},
		"http":      {`"` + sim.URL + `/payments?reference={reference}"`, "{id: id, status: status}", "{produced: paid}"},
		"statement": {"export.csv", "Order", "Status", "{produced: paid}"},
	} {
		cli := newcomer(t).With("STRIPE_API_KEY=rk_live_1", "MOLLIE_API_KEY=test_1")
		cli.Must("init", "--database", url, "--provider", provider)
		holds(t, settings(cli), "type: "+provider, "kit: true")
		lacks(t, settings(cli), "timezone", "queues", "absence", "covers")
		for _, fill := range fills {
			edit(cli, "<FILL IN>", fill)
		}
		if provider == "stripe" || provider == "mollie" {
			edit(cli, "    api_key:", "    base_url: "+sim.URL+"\n    api_key:")
		}
		// With no dossier, preview builds the provider and asks it nothing.
		cli.Must("preview")
		if provider == "stripe" {
			cli.Configure(written(cli) + "outbox: {url: " + sim.URL + ", secret: whsec_c2VjcmV0}\n")
			edit(cli, "acct_1", simulator.Account, "mode: live", "mode: test", "${STRIPE_API_KEY}", simulator.APIKey)
			examine(t, cli, 0).passes("kit", "columns", "states", "unique-key", "indexes")
			examine(t, clitest.New(t, strings.Replace(written(cli), url, dbtest.Postgres(t), 1)), 5).finds("kit", "failure", "migrate --kit")
		}
	}
}

func TestInitGivesSymfonyItsOwnZoneAndItsOwnTable(t *testing.T) {
	t.Parallel()
	w := shoptest.New(t, shop.Options{})
	w.Failed(1, 3)
	dbtest.Script(t, w.URL, `ALTER TABLE messenger_messages RENAME TO failed_messages; CREATE TABLE messenger_messages (LIKE failed_messages);
		UPDATE failed_messages SET queue_name = 'default'`)
	cli := newcomer(t)
	cli.Must("init", "--database", w.URL, "--provider", "stripe", "--timezone", "Asia/Tokyo")
	holds(t, settings(cli), "timezone: Asia/Tokyo", "table: failed_messages\nlive_table: messenger_messages\nfailed: [default]\ntimezone: UTC\n")
}

func TestTheBinaryPrintsTheSchema(t *testing.T) {
	t.Parallel()
	cli := newcomer(t)
	if cli.Must("init", "--schema").Stdout != string(reprise.Schema) || cli.Must("init", "--schema", "--json").Summary().Text("schema.title") != "reprise.yaml" {
		t.Error("that is not the schema")
	}
}
