package kit_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const sources = `webhooks:
  stripe: {scheme: stripe, secrets: [whsec_new, whsec_old]}
  standard: {scheme: standard, secrets: [whsec_bmV3, whsec_b2xk]}
  timed: {scheme: hmac, header: X-Signature, timestamp_header: X-Time, secrets: [new, old]}
  plain:
    scheme: hmac
    header: X-Hub-Signature-256
    secret: s
    id_fields: [parcel, step]
    fields: {reference: order.ref, amount: order.amount, note: note}
    version: carrier-2
    max_body_bytes: 200
`

// signers sign as each timestamped scheme's senders do, with the secret called "new", "old" or "bad".
var signers = map[string]func(secret, id, body string, at time.Time) []string{
	"stripe": func(secret, _, body string, at time.Time) []string { return stripeSignature("whsec_"+secret, body, at) },
	"standard": func(secret, id, body string, at time.Time) []string {
		key, _ := standardwebhooks.NewWebhookRaw([]byte(secret))
		signature, _ := key.Sign(id, at, []byte(body))
		return []string{"webhook-id", id, "webhook-timestamp", strconv.FormatInt(at.Unix(), 10), "webhook-signature", "v1,AAAA " + signature}
	},
	"timed": func(secret, _, body string, at time.Time) []string {
		timestamp := strconv.FormatInt(at.Unix(), 10)
		return []string{"X-Time", timestamp, "X-Signature", hexHMAC(secret, timestamp+"."+body)}
	},
}

func TestForgedStaleAndOversizedWebhooksWriteNothing(t *testing.T) {
	w := newWorld(t, sources)
	// Any statement that tried to write would now turn the answer into a 503.
	w.exec(`CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''written''; END';
		CREATE TRIGGER refuse BEFORE INSERT OR UPDATE ON reprise_kit.webhooks EXECUTE FUNCTION refuse()`)
	_, url := w.serve()
	const body = `{"id": "e"}`
	large := body + strings.Repeat(" ", 1<<20)
	now := time.Now()
	for source, sign := range signers {
		post := func(body string, headers []string) answer {
			return send("POST", url+"/webhooks/"+source, body, headers...)
		}
		w.expect(401, post(body, nil), "signature")
		w.expect(401, post(body, sign("bad", "e", body, now)), "signature")
		w.expect(401, post(body+" ", sign("new", "e", body, now)), "signature")
		w.expect(401, post(body, sign("new", "e", body, now.Add(-6*time.Minute))), "timestamp")
		w.expect(401, post(body, sign("new", "e", body, now.Add(time.Hour))), "timestamp")
		w.expect(413, post(large, sign("new", "e", large, now)))
		w.expect(503, post(body, sign("new", "e", body, now)))
	}
	// With no Content-Length, the limit is met while reading.
	response, err := client.Post(url+"/webhooks/plain", "text/plain", io.MultiReader(strings.NewReader(large[:201])))
	w.check(err)
	w.check(response.Body.Close())
	w.expect(413, answer{status: response.StatusCode})
	w.expect(404, send("POST", url+"/webhooks/nobody", body))
	w.expect(405, send("GET", url+"/webhooks/stripe", ""))
	w.want("0", "SELECT (SELECT count(*) FROM reprise_kit.webhooks) + (SELECT count(*) FROM reprise_kit.outbox)")
}

func TestDuplicateAndConflictingWebhooks(t *testing.T) {
	w := newWorld(t, sources)
	process, url := w.serve()
	for source, sign := range signers {
		post := func(secret, body string) answer {
			return send("POST", url+"/webhooks/"+source, body, sign(secret, "e", body, time.Now())...)
		}
		const body = `{"id": "e", "pending_webhooks": 2, "card": "in the payload"}`
		w.expect(202, post("old", body))
		w.expect(200, post("new", body))
		w.expect(409, post("new", `{"id": "e", "pending_webhooks": 2, "card": "other"}`))
		w.want(body+" 1 1", "SELECT concat_ws(' ', convert_from(body, 'UTF8'), repeats, conflicts) FROM reprise_kit.webhooks WHERE source = '"+source+"'")
		if source == "stripe" {
			w.expect(200, post("new", strings.Replace(body, "2", "1", 1)))
		}
	}
	process.WaitFor("contract breach")
	if log := process.Output(); strings.Contains(log, "in the payload") || strings.Contains(log, "whsec_") {
		t.Errorf("the log holds a payload or a secret:\n%s", log)
	}
}

func TestWebhookIsNormalisedAndNeedsAStableID(t *testing.T) {
	w := newWorld(t, sources)
	_, url := w.serve()
	post := func(body string) answer {
		return send("POST", url+"/webhooks/plain", body, "X-Hub-Signature-256", "sha256="+hexHMAC("s", body))
	}
	for _, body := range []string{"", "not JSON", `{"parcel": "p"}`, `{"parcel": "p", "step": {}}`, `{"parcel": "\u0000", "step": 1}`, `{"parcel": "p", "step": 1`} {
		w.expect(400, post(body), "no stable id")
	}
	const body = `{"parcel": "a:b", "step": 12345678901234567890, "order": {"ref": "CMD-é'", "amount": 49.90}, "note": "\u0000"}`
	w.expect(202, post(body))
	w.want(fmt.Sprintf(`CMD-é' {"amount": "49.90", "reference": "CMD-é'"} carrier-2 %x`, sha256.Sum256([]byte(body))),
		"SELECT concat_ws(' ', reference, fields, mapping_version, body_hash) FROM reprise_kit.webhooks")
	w.expect(202, post(`{"parcel": "a", "step": "b:12345678901234567890"}`))
}

func TestSimultaneousTriesUnderASerializableDefault(t *testing.T) {
	w := newWorld(t, sources)
	w.exec("ALTER DATABASE " + w.value("SELECT current_database()") + " SET default_transaction_isolation = 'serializable'")
	_, url := w.serve()
	const body = `{"id": "e"}`
	var tries sync.WaitGroup
	for range 40 {
		tries.Go(func() {
			if got := send("POST", url+"/webhooks/stripe", body, signers["stripe"]("new", "e", body, time.Now())...); got.status/100 != 2 {
				t.Errorf("got %d %s", got.status, got.body)
			}
		})
	}
	tries.Wait()
	w.want("39", "SELECT repeats FROM reprise_kit.webhooks")
}
