package kit_test

import (
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/clitest"
)

func TestSimultaneousSubmissionsOfOneKeyProduceOneEffect(t *testing.T) {
	simultaneousSubmissionsOfOneKeyProduceOneEffect(newShop(t, "go"))
}

func simultaneousSubmissionsOfOneKeyProduceOneEffect(s *shop) {
	s.start()
	form := s.expect(200, s.get("/orders/CMD-1/pay"))
	key := regexp.MustCompile(`name="key" value="(\w+)"`).FindStringSubmatch(form.body)[1]
	submit := func() answer {
		return send("POST", "http://"+s.address+"/payments", "order=CMD-1&key="+key, "Content-Type", "application/x-www-form-urlencoded")
	}
	answers := make([]answer, 64)
	gate := make(chan struct{})
	var group sync.WaitGroup
	for i := range answers {
		group.Go(func() { <-gate; answers[i] = submit() })
	}
	close(gate)
	group.Wait()

	s.charged("CMD-1", 1)
	later := s.expect(201, submit(), s.sim.Objects("CMD-1")[0].ID)
	for _, a := range answers {
		if a.status != 409 && (a.status != 201 || a.body != later.body) {
			s.Errorf("got %d %s", a.status, a.body)
		}
	}
	s.want("(1,64)", "SELECT (tries, repeats) FROM reprise_kit.intentions")
	s.want("1", "SELECT count(*) FROM reprise_kit.outbox")
}

func TestStatusCodesOfTheIdempotencyKeyDraft(t *testing.T) {
	statusCodesOfTheIdempotencyKeyDraft(newShop(t, "go"))
}

func statusCodesOfTheIdempotencyKeyDraft(s *shop) {
	s.start()
	s.expect(400, s.pay("", "CMD-1"))
	s.expect(404, s.get("/payments/k1"))
	s.expect(201, s.pay(`"k1"`, "CMD-1"))
	s.expect(422, s.pay("k1", "CMD-2"))
	s.expect(402, s.pay("another key", "CMD-1"))
	s.charged("CMD-1", 1)

	s.sim.Script("CMD-2", simulator.Decline)
	s.expect(402, s.pay("k2", "CMD-2"))
	s.expect(402, s.pay("k2", "CMD-2"))
	s.charged("CMD-2", 0)

	s.exec("SELECT reprise_kit.reserve('payments', 'k3', 'CMD-3:4990:EUR', reference => 'CMD-3')")
	running := s.expect(409, s.pay("k3", "CMD-3"))
	s.expect(200, s.get(running.header.Get("Location")), "processing")
}

func TestPaymentAcceptedAfterATimeoutIsAttachedByReconcile(t *testing.T) {
	paymentAcceptedAfterATimeoutIsAttachedByReconcile(newShop(t, "go"))
}

func paymentAcceptedAfterATimeoutIsAttachedByReconcile(s *shop) {
	gaveUp := make(chan struct{})
	s.sim.Watch(func(r *http.Request) {
		if r.Method == http.MethodPost {
			_ = r.ParseForm()
			<-gaveUp
		}
	})
	s.start("STRIPE_TIMEOUT_SECONDS=1")
	first := s.pay("k", "CMD-1")
	close(gaveUp)
	s.expect(202, first, "processing")
	clitest.Eventually(s, "the late charge", func() bool { return s.sim.Effects("CMD-1") == 1 })

	s.expect(202, s.pay("k", "CMD-1"), "processing")
	if blocked := s.expect(409, s.pay("a new key", "CMD-1")); blocked.header.Get("Location") != "/payments/k" {
		s.Errorf("sent to %q", blocked.header.Get("Location"))
	}
	s.want("unknown", "SELECT state FROM reprise_kit.intentions")

	s.cli.Must("reconcile", "--yes")
	s.expect(200, s.get("/payments/k"), "succeeded", s.sim.Objects("CMD-1")[0].ID)
	s.expect(201, s.pay("k", "CMD-1"))
	s.want("true", "SELECT paid FROM orders WHERE ref = 'CMD-1'")
	if writes := s.sim.Writes("CMD-1"); writes != 1 {
		s.Errorf("the provider was asked %d times", writes)
	}
}

func TestStoredCommandIsReplayedOverHTTPWithNoQueue(t *testing.T) {
	storedCommandIsReplayedOverHTTPWithNoQueue(newShop(t, "go"))
}

func storedCommandIsReplayedOverHTTPWithNoQueue(s *shop) {
	s.start()
	s.expect(201, s.pay("earlier", "CMD-9"))
	s.sim.Script("CMD-1", simulator.Unavailable)
	s.expect(202, s.pay("k", "CMD-1", "X-Correlation-ID", "request-7"))
	if code := s.cli.Must("preview", "--json").ByKey("dossier", "code")["k"]; code != "effect-absent" {
		s.Fatalf("got %q", code)
	}
	s.cli.Must("replay", "--yes", "--reason", "the provider is back")
	s.charged("CMD-1", 1)
	s.want("(succeeded,2)", "SELECT (state, tries) FROM reprise_kit.intentions WHERE key = 'k'")
	s.want("request-7", "SELECT correlation_id FROM reprise_kit.outbox WHERE aggregate = 'CMD-1'")
}

func TestProviderWebhookPromptsALookUpAndIsNeverEvidence(t *testing.T) {
	s := newShop(t, "go")
	s.start()
	s.sim.Script("CMD-1", simulator.DropReply)
	s.sim.Script("CMD-2", simulator.Unavailable)
	s.sim.Script("CMD-3", simulator.DropReply)
	for _, n := range []string{"1", "2", "3"} {
		s.expect(202, s.pay("k"+n, "CMD-"+n))
	}
	_, url := s.serve()
	// All three say "succeeded". It is true of the first, false of the second, and the third names no dossier.
	for _, order := range []string{"CMD-1", "CMD-2", "CMD-404"} {
		body := `{"id": "evt_` + order + `", "type": "payment_intent.succeeded", "note": "in the payload",
			"data": {"object": {"id": "pi_claimed", "status": "succeeded", "metadata": {"order": "` + order + `"}}}}`
		s.expect(202, send("POST", url+"/webhooks/stripe", body, stripeSignature("whsec_stripe", body, time.Now())...))
	}
	s.await("3", "SELECT count(decision) FROM reprise_kit.webhooks")
	s.want("succeeded,failed_retryable,unknown", "SELECT string_agg(state, ',' ORDER BY key) FROM reprise_kit.intentions")
	s.want(s.sim.Objects("CMD-1")[0].ID, "SELECT string_agg(external_id, ',') FROM reprise_kit.intentions")
	s.want("no open dossier", "SELECT decision FROM reprise_kit.webhooks WHERE reference = 'CMD-404'")
	s.charged("CMD-2", 0)

	shown := s.cli.Must("show", "k1").Says("evt_CMD-1", "payment_intent.succeeded", "effect-confirmed: reconciled in run",
		s.value("SELECT body_hash FROM reprise_kit.webhooks WHERE reference = 'CMD-1'"))
	if strings.Contains(shown.Stdout, "in the payload") || strings.Contains(shown.Stdout, "evt_CMD-2") {
		t.Errorf("got %s", shown)
	}
	t.Log(shown.Stdout)
	s.cli.Must("show", "k1", "--payload").Says("in the payload")
	if got := s.cli.Must("show", "k2", "--json").Lines("dossier")[0].Text("webhooks.0.decision"); !strings.HasPrefix(got, "effect-absent") {
		t.Errorf("got %q", got)
	}
}
