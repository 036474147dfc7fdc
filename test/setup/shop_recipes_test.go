package setup

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

func TestSolidus(t *testing.T) {
	t.Parallel()
	s := newSite(t, dbtest.Postgres(t), "solidus", "good_job")
	intents := map[int]string{}
	pay := func(id int, order, state string, status simulator.Status) {
		intents[id] = s.seed(simulator.Object{Reference: "R" + order, MetadataKey: "solidus_order_number", Status: status})
		s.run(`INSERT INTO spree_orders (id, number) VALUES (%[2]s, 'R' || %[2]s) ON CONFLICT DO NOTHING;
			INSERT INTO spree_payments (id, order_id, state, response_code) VALUES (%[1]s, %[2]s, %[3]s, %[4]s)`,
			strconv.Itoa(id), order, state, intents[id])
	}
	pay(1, "1", "processing", simulator.Paid)       // the capture's reply was lost
	pay(2, "2", "processing", simulator.Authorized) // the capture never left
	pay(3, "3", "pending", simulator.Authorized)    // its job still waits
	pay(4, "4", "completed", simulator.Paid)
	pay(5, "5", "pending", simulator.Authorized) // not shipped yet
	pay(6, "6", "failed", simulator.Declined)    // a first card,
	pay(7, "6", "completed", simulator.Paid)     // then a second
	pay(11, "11", "failed", simulator.Paid)      // a lost reply,
	pay(12, "11", "completed", simulator.Paid)   // so the customer paid again
	s.run("UPDATE spree_orders SET completed_at = '$TRIED'")
	pay(8, "8", "failed", simulator.Paid)          // the confirmation's reply was lost
	pay(9, "9", "checkout", simulator.Unconfirmed) // the customer left
	s.seed(simulator.Object{Kind: simulator.Refund, Of: intents[4], Amount: 1000})
	s.run(`INSERT INTO spree_log_entries (source_type, source_id, details) VALUES
			('Spree::Payment', 6, 'message: Your card was declined.'),
			('Spree::Payment', 11, 'message: Could not connect to Stripe'),
			('Spree::Payment', 8, 'message: Timed out communicating with Stripe');
		INSERT INTO spree_payments (id, order_id, state, payment_method_id) VALUES (10, 9, 'processing', 2);
		INSERT INTO spree_refunds (id, payment_id, amount) VALUES (1, 4, 10), (2, 7, 5), (3, 7, 5)`)

	s.draft([]string{"change=yes"}).Says("Solidus", "GoodJob")
	s.standIn("bin/rails")
	lacks(t, s.cli.Must("doctor").Stdout, "may not write succeeded")
	examine(t, s.cli, 0).passes("states", "unique-key", "fields", "finish", "recent-objects")
	s.expectPreview(verdicts{
		"captures 1": "effect-confirmed", "captures 2": "effect-absent", "captures 3": "in-flight",
		"payments 8": "effect-confirmed", "payments 11": "duplicate-effect",
		"refunds 1": "effect-confirmed", "refunds 2": "indeterminate-error", "refunds 3": "effect-absent",
	})
	// Payments and refunds share their ids, so a suggested command must name the flow.
	s.cli.Must("preview").Says("reprise show 2 --flow refunds")
	s.cli.Must("show", "2", "--flow", "refunds").Says("2 · refunds · to-arbitrate · indeterminate-error")
	s.run("UPDATE spree_orders SET email = 'eight@example.com' WHERE id = 8")
	shown := s.cli.Must("show", "eight@example.com").Says("8 · payments · converged · effect-confirmed")
	// A confirmation has no time of its own, and stays in the timeline's columns all the same.
	holds(t, shown.Stdout, "\n  -"+strings.Repeat(" ", 21)+"effect ")
	holds(t, s.cli.Must("init", "--recipe-file", "solidus/reprise.rb").Stdout, "record-payment")
}

func TestSylius(t *testing.T) {
	t.Parallel()
	dbtest.OnEachServer(t, func(t *testing.T, url string) {
		s := newSite(t, url, "sylius")
		const checkout, elements, offline = 1, 2, 3
		request := func(n, payment, method int, action, state string) {
			s.run(fmt.Sprintf("INSERT INTO sylius_payment_request (hash, payment_id, method_id, action, state) "+
				"VALUES (%s, %d, %d, %%s, %%s)", s.uuid(uuidOf(n)), payment, method), action, state)
		}
		fail := func(n int, class string) {
			message := phpObject(`FluxSE\SyliusStripePlugin\Command\`+class, "\x00*\x00hash", phpString(uuidOf(n)))
			s.failMessage(message, "payment_request", "payment_request_failed")
		}
		object := func(n int, kind simulator.Kind, status simulator.Status) {
			s.seed(simulator.Object{Kind: kind, Reference: uuidOf(n), MetadataKey: "token_hash", Status: status})
		}
		s.run(`INSERT INTO sylius_payment (id, state, details) VALUES (1, 'new', '[]'), (2, 'new', '[]'), (3, 'new', '[]'),
			(4, 'completed', %s), (5, 'new', '[]'), (6, 'new', '[]'), (7, 'refunded', '[]'), (8, 'refunded', '[]')`,
			`{"metadata": {"token_hash": "`+uuidOf(4)+`"}}`)
		// Paid, and Stripe was away when the customer came back.
		request(1, 1, checkout, "capture", "processing")
		object(1, simulator.CheckoutSession, simulator.Paid)
		fail(1, `Checkout\CaptureEndPaymentRequest`)
		// The session was never made.
		request(2, 2, checkout, "capture", "new")
		fail(2, `Checkout\CapturePaymentRequest`)
		// The customer left.
		request(3, 3, checkout, "capture", "processing")
		object(3, simulator.CheckoutSession, simulator.Canceled)
		// Paid at the second visit.
		request(14, 4, checkout, "capture", "completed")
		request(4, 4, checkout, "capture", "completed")
		object(4, simulator.CheckoutSession, simulator.Paid)
		// Paid, and the webhook was not handled.
		request(5, 5, elements, "capture", "processing")
		request(15, 5, elements, "notify", "new")
		object(5, simulator.PaymentIntent, simulator.Paid)
		request(6, 6, offline, "capture", "new")
		// One refund went through, and one never left.
		for _, n := range []int{7, 8} {
			request(n, n, checkout, "refund", "new")
			fail(n, `Checkout\RefundPaymentRequest`)
		}
		s.seed(simulator.Object{Kind: simulator.Refund, Reference: uuidOf(7), MetadataKey: "refund_token_hash"})

		s.draft([]string{"timezone=UTC", "change=yes"}).Says("Sylius")
		s.standIn("bin/console")
		examine(t, s.cli, 0).passes("states", "live-queue", "known-success", "replay", "finish")
		s.expectPreview(verdicts{
			"checkout " + uuidOf(1): "effect-confirmed", "checkout " + uuidOf(2): "effect-absent",
			"web_elements " + uuidOf(5): "effect-confirmed",
			"refunds " + uuidOf(7):      "effect-confirmed", "refunds " + uuidOf(8): "effect-absent",
		})

		s.cli.Configure(strings.Replace(written(s.cli), "journal: embedded", "journal: "+dbtest.Postgres(t), 1))
		s.cli.Must("migrate")
		s.cli.Must("reconcile", "--flow", "refunds", "--yes")
		s.expect(s.cli.Must("preview", "--flow", "refunds", "--json"), verdicts{"refunds " + uuidOf(8): "effect-absent"})
	})
}

func TestWooCommerce(t *testing.T) {
	t.Parallel()
	s := newSite(t, dbtest.MariaDB(t), "woocommerce", "action_scheduler")
	charge := func(order, site string) string {
		return s.seed(simulator.Object{Reference: order, MetadataKey: "order_id", Metadata: map[string]string{"site_url": site}})
	}
	const ours = "https://shop.example"
	charge("11", ours)
	charge("21", "https://other.example")
	charge("52", ours)
	s.run(`INSERT INTO wp_wc_orders (id, type, status) VALUES (1, 'shop_subscription', 'wc-on-hold'),
			(2, 'shop_subscription', 'wc-on-hold'), (3, 'shop_subscription', 'wc-on-hold'), (4, 'shop_subscription', 'wc-cancelled');
		INSERT INTO wp_wc_orders (id, status) VALUES (11, 'wc-pending'), (21, 'wc-pending'), (31, 'wc-failed'), (41, 'wc-failed'),
			(50, 'wc-completed'), (51, 'wc-pending'), (52, 'wc-failed');
		INSERT INTO wp_wc_orders (id, status, date_created_gmt, date_updated_gmt)
			VALUES (10, 'wc-completed', '$TRIED' - INTERVAL 1 MONTH, '$TRIED' - INTERVAL 1 MONTH);
		INSERT INTO wp_wc_order_operational_data (order_id, date_paid_gmt) VALUES (10, '$TRIED' - INTERVAL 1 MONTH), (50, '$TRIED');
		INSERT INTO wp_wc_orders_meta (order_id, meta_key, meta_value) VALUES (10, '_subscription_renewal', 1),
			(11, '_subscription_renewal', 1), (21, '_subscription_renewal', 2), (31, '_subscription_renewal', 3),
			(41, '_subscription_renewal', 4), (50, '_stripe_intent_id', %s);
		INSERT INTO wp_actionscheduler_actions (hook, status, args, scheduled_date_gmt) VALUES
			('woocommerce_scheduled_subscription_payment', 'failed', '{"subscription_id":1}', '$TRIED'),
			('woocommerce_scheduled_subscription_payment', 'failed', '{"subscription_id":2}', '$TRIED'),
			('woocommerce_scheduled_subscription_payment', 'pending', '{"subscription_id":2}', '$TRIED' + INTERVAL 1 MONTH),
			('woocommerce_scheduled_subscription_payment_retry', 'pending', '{"order_id":31}', '$TRIED' + INTERVAL 3 DAY)`,
		charge("50", ours))
	s.seed(simulator.Object{Reference: "10", MetadataKey: "order_id", Metadata: map[string]string{"site_url": ours},
		Created: tried.AddDate(0, -1, 0)})

	s.draft([]string{"change=yes"}).Says("WooCommerce", "Action Scheduler")
	s.standIn("wp")
	examine(t, s.cli, 0).passes("states", "fields", "live-queue", "known-success", "replay", "finish")
	// 21 is not paid by the other site's order of that number, and next month's action is not it. 51 was abandoned.
	s.expectPreview(verdicts{"orders 11": "effect-confirmed", "orders 21": "effect-absent", "orders 31": "in-flight"})
	s.run("UPDATE wp_wc_orders SET billing_email = 'eleven@example.com' WHERE id = 11")
	s.cli.Must("show", "eleven@example.com").Says("11 · orders · converged · effect-confirmed")
	s.expect(s.cli.Run("sweep", "--since", "1d", "--json").Expect(5), verdicts{"orders 52": "effect-confirmed"})
}

func TestCashier(t *testing.T) {
	for object, c := range map[string]struct {
		kind   simulator.Kind
		unpaid string
	}{
		"payment_intent": {simulator.PaymentIntent, "effect-absent"},
		"invoice":        {simulator.Invoice, "no-command"},
	} {
		t.Run(object, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, dbtest.Postgres(t), "cashier")
			for n := 1; n <= 2; n++ {
				order := phpObject(`Illuminate\Contracts\Database\ModelIdentifier`,
					"class", phpString(`App\Models\Order`), "id", fmt.Sprintf("i:%d;", 1040+n))
				s.failJob(n, "redis", `App\Jobs\ChargeOrder`, "order", order)
			}
			s.seed(simulator.Object{Kind: c.kind, Reference: "1041"})
			s.draft([]string{"timezone=UTC", "object=" + object, "reference=metadata.order", "change=yes"}).Says("Cashier")
			s.standIn("php")
			s.standIn("artisan")
			examine(t, s.cli, 0).finds("live-queue", "warning", "redis")
			s.expectPreview(verdicts{"payments 1041": "effect-confirmed", "payments 1042": c.unpaid})
		})
	}
}

func TestARecipeChangesNothingUnlessItIsAllowed(t *testing.T) {
	for recipe, server := range map[string]func(testing.TB) string{
		"solidus": dbtest.Postgres, "sylius": dbtest.Postgres, "woocommerce": dbtest.MariaDB,
	} {
		t.Run(recipe, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, server(t), recipe)
			if recipe == "sylius" {
				s.draft([]string{"timezone=UTC"})
			} else {
				s.draft(nil)
			}
			lacks(t, settings(s.cli), "replay:", "via:", "writes:", "FILL IN")
			s.expectPreview(verdicts{})
			s.cli.Run("--config", "b.yaml", "init", "--database", s.url, "--recipe", "cashier").Expect(2).Says("does not fit")
		})
	}
}
