package setup

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

// forget removes the drafted file, so that init can run again.
func (s *site) forget() {
	if err := os.Remove(filepath.Join(s.cli.Dir, "reprise.yaml")); err != nil {
		s.t.Fatal(err)
	}
}

// A Laravel shop: ids from counters, no foreign key constraints, and the currency and the number on the order.
func TestNoRecipeEloquentStyle(t *testing.T) {
	t.Parallel()
	s := newSite(t, dbtest.MariaDB(t))
	s.run(`CREATE TABLE users (id bigint PRIMARY KEY, status varchar(20), currency char(3), created_at datetime);
		CREATE TABLE orders (id bigint PRIMARY KEY, user_id bigint, number varchar(20), status varchar(20), total decimal(10, 2),
			currency char(3) DEFAULT 'EUR', created_at datetime);
		CREATE TABLE payments (id bigint PRIMARY KEY, user_id bigint, order_id bigint, stripe_customer_id varchar(40),
			stripe_payment_intent_id varchar(40), amount decimal(10, 2) DEFAULT 49.90, status varchar(20),
			created_at datetime DEFAULT '$TRIED', updated_at datetime DEFAULT '$TRIED');
		CREATE TABLE refunds (id bigint PRIMARY KEY, payment_id bigint, order_id bigint, amount decimal(10, 2), status varchar(20),
			stripe_refund_id varchar(40), created_at datetime DEFAULT '$TRIED', updated_at datetime DEFAULT '$TRIED');
		CREATE TABLE jobs (id bigint PRIMARY KEY AUTO_INCREMENT, queue varchar(255), payload longtext, attempts tinyint,
			reserved_at int, available_at int, created_at int);
		CREATE TABLE failed_jobs (id bigint PRIMARY KEY AUTO_INCREMENT, uuid varchar(255), connection text, queue text,
			payload longtext, exception longtext, failed_at datetime DEFAULT '$TRIED')`)
	var intents []string
	for n := 1; n <= 6; n++ {
		id := strconv.Itoa(n)
		s.run(`INSERT INTO orders (id, number, status) VALUES (%[1]s + 100, CONCAT('WEB-', %[1]s), 'open');
			INSERT INTO payments (id, user_id, order_id, status) VALUES (%[1]s, 7 - %[1]s, %[1]s + 100, 'pending')`, id)
		if n < 6 {
			// The user's id is also some payment's id, for the same amount.
			metadata := map[string]string{"user_id": strconv.Itoa(7 - n)}
			intents = append(intents, s.seed(simulator.Object{Reference: "WEB-" + id, MetadataKey: "shop_ref", Metadata: metadata}))
		}
		if n < 5 {
			s.run("UPDATE payments SET status = 'paid', stripe_payment_intent_id = %s WHERE id = %s", intents[n-1], id)
		} else {
			s.failJob(n, "database", `App\Jobs\ChargeCard`, "tries", "i:3;", "paymentId", "i:"+id+";")
		}
	}
	s.failJob(9, "database", `App\Jobs\SendPaymentReceipt`, "paymentId", "i:1;")

	s.draft([]string{"timezone=UTC", "reference=compare", "replay=yes", "finish=none"})
	holds(t, written(s.cli), "5 of the provider's latest 5 payments hold orders.number", "reference: metadata.shop_ref")
	lacks(t, settings(s.cli), "users", "Receipt")
	examine(t, s.cli, 0).passes("states", "fields", "known-success")
	s.expectPreview(verdicts{"payments 5": "effect-confirmed", "payments 6": "effect-absent"})

	// Refunds get their payment's id from one table, and their currency from another.
	s.forget()
	s.seed(simulator.Object{Kind: simulator.Refund, Of: intents[0], Amount: 1000})
	s.run(`INSERT INTO refunds (id, payment_id, order_id, amount, status, stripe_refund_id) VALUES
		(1, 1, 101, 10, 'pending', NULL), (2, 2, 102, 5, 'pending', NULL), (3, 3, 103, 7, 'succeeded', %s)`,
		s.seed(simulator.Object{Kind: simulator.Refund, Of: intents[2], Amount: 700}))
	s.failJob(10, "database", `App\Jobs\IssueRefund`, "refundId", "i:2;")
	s.draft([]string{"timezone=UTC", "replay=yes", "finish=none"}, "--table", "refunds")
	examine(t, s.cli, 0).passes("states", "fields", "known-success")
	s.expectPreview(verdicts{"refunds 1": "effect-confirmed", "refunds 2": "effect-absent"})
}

// A Doctrine application, in French: binary UUIDs, a table of states, and the amount on the order.
func TestNoRecipeDoctrineStyle(t *testing.T) {
	t.Parallel()
	dbtest.OnEachServer(t, func(t *testing.T, url string) {
		s := newSite(t, url)
		s.run(`CREATE TABLE ref_statut (id int PRIMARY KEY, code varchar(20), libelle varchar(40));
			CREATE TABLE commande (id int PRIMARY KEY, montant_ttc int DEFAULT 4990, devise char(3) DEFAULT 'EUR');
			CREATE TABLE reglement_paiement (id $UUID PRIMARY KEY, commande_id int, statut_id int,
				cree_le $DATETIME DEFAULT '$TRIED', modifie_le $DATETIME DEFAULT '$TRIED',
				FOREIGN KEY (commande_id) REFERENCES commande (id), FOREIGN KEY (statut_id) REFERENCES ref_statut (id));
			CREATE TABLE messenger_messages (id $SERIAL PRIMARY KEY, body text, headers varchar(9) DEFAULT '[]',
				queue_name varchar(190), created_at $DATETIME DEFAULT '$TRIED', available_at $DATETIME DEFAULT '$TRIED',
				delivered_at $DATETIME);
			INSERT INTO ref_statut (id, code) VALUES (1, 'en_cours'), (2, 'payé'), (3, 'refusé')`)
		for n, state := range []int{2, 2, 1, 1} {
			s.run(fmt.Sprintf(`INSERT INTO commande (id) VALUES (%[1]d);
				INSERT INTO reglement_paiement (id, commande_id, statut_id) VALUES (%s, %[1]d, %[3]d)`, n, s.uuid(uuidOf(n)), state))
			if n < 3 {
				s.seed(simulator.Object{Reference: uuidOf(n), MetadataKey: "reglement"})
			}
			if state == 1 {
				s.failMessage(phpObject(`App\Message\Encaisser`, "id", phpString(uuidOf(n))), "banque", "banque_failed")
			}
		}
		s.draft([]string{"timezone=UTC", "provider=stripe", "reference=compare", "replay=yes"})
		holds(t, settings(s.cli), "transports: {banque: banque}", "failed_final: refusé")
		holds(t, written(s.cli), "Taken from commande")
		examine(t, s.cli, 0).passes("states", "fields", "live-queue", "known-success")
		s.expectPreview(verdicts{"payments " + uuidOf(2): "effect-confirmed", "payments " + uuidOf(3): "effect-absent"})
	})
}

// A Prisma application: quoted names, no queue, and no table that is called a payment.
func TestNoRecipePrismaStyle(t *testing.T) {
	t.Parallel()
	s := newSite(t, dbtest.Postgres(t))
	s.run(`CREATE TYPE "BookingStatus" AS ENUM ('AWAITING_PAYMENT', 'CONFIRMED', 'CHECKED_IN', 'CANCELLED');
		CREATE TABLE "Currency" (id int PRIMARY KEY, "isoCode" text);
		CREATE TABLE "User" (id text PRIMARY KEY, "stripeCustomerId" text, status text, "createdAt" timestamp(3));
		CREATE TABLE "Ad" (id text PRIMARY KEY, price numeric, status text, "createdAt" timestamp(3));
		CREATE TABLE "Booking" (id text PRIMARY KEY, status "BookingStatus", "priceCents" int DEFAULT 4990,
			"currencyId" int DEFAULT 1 REFERENCES "Currency", "paymentIntentId" text,
			"createdAt" timestamp(3) DEFAULT '$TRIED', "updatedAt" timestamp(3) DEFAULT '$TRIED');
		INSERT INTO "Currency" VALUES (1, 'EUR');
		INSERT INTO "Booking" (id, status, "paymentIntentId") VALUES ('ck1', 'CONFIRMED', %s), ('ck2', 'CHECKED_IN', %s),
			('ck3', 'AWAITING_PAYMENT', NULL), ('ck4', 'AWAITING_PAYMENT', NULL)`,
		s.seed(simulator.Object{Reference: "ck1", MetadataKey: "bookingId"}),
		s.seed(simulator.Object{Reference: "ck2", MetadataKey: "bookingId"}))
	s.seed(simulator.Object{Reference: "ck3", MetadataKey: "bookingId"})

	s.draft([]string{"timezone=UTC"}).Says("Guesses, the likeliest first: Booking, Ad.")
	holds(t, written(s.cli), "A guess: Booking", "reference: <FILL IN>")
	if reads := s.sim.Requests().Reads; reads != 0 {
		t.Errorf("init made %d requests that nobody allowed", reads)
	}
	s.forget()
	s.draft([]string{"table=Ad", "timezone=UTC", "provider=stripe", "reference=compare"})
	holds(t, written(s.cli), "Nothing on the provider's latest 3 payments agrees with Ad", "reference: <FILL IN>")

	s.forget()
	s.draft([]string{"table=Booking", "timezone=UTC", "reference=compare"})
	lacks(t, written(s.cli), "A guess:")
	examine(t, s.cli, 5).finds("states", "failure", "CHECKED_IN")
	edit(s.cli, "succeeded: CONFIRMED", "succeeded: [CONFIRMED, CHECKED_IN]")
	examine(t, s.cli, 0).passes("states", "known-success")
	s.expectPreview(verdicts{"payments ck3": "effect-confirmed", "payments ck4": "no-command"})
}

func TestOnATerminalATableWithOnlyADateOfPaymentIsOffered(t *testing.T) {
	t.Parallel()
	s := newSite(t, dbtest.Postgres(t))
	s.run(`CREATE TABLE billing_donation (id serial PRIMARY KEY, reference text, amount int DEFAULT 4990, paid_at timestamptz,
			created timestamptz DEFAULT '$TRIED+00', modified timestamptz DEFAULT '$TRIED+00');
		INSERT INTO billing_donation (reference, paid_at) VALUES ('D-1', now()), ('D-2', NULL), ('D-3', NULL)`)
	s.seed(simulator.Object{Reference: "D-1"})
	s.seed(simulator.Object{Reference: "D-2"})

	term := s.cli.Terminal("init", "--database", s.url, "--base-url", s.sim.URL, "--provider", "stripe")
	term.Expect("Which table gets a row", "billing_donation", "enter submit").Type("\r")
	term.Expect("Which Stripe account", "enter submit").Type(simulator.Account + "\r")
	term.Expect("Where does a payment carry", "compare", "enter submit").Type("\r")
	term.Expect("When a reply is lost", "enter submit").Type("\r")
	term.Expect("Wrote reprise.yaml").Exit(0)
	s.expectPreview(verdicts{"payments 2": "effect-confirmed", "payments 3": "no-command"})
}
