package stripe

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/reprise/reprise/internal/dossier"
)

func reading(kind string) *provider {
	return &provider{Options: Options{Object: kind, Mode: "test", Reference: "metadata.order"}, kind: kinds[kind], metadataKey: "order"}
}

func listOf(fields string) []byte {
	return fmt.Appendf(nil, `{"has_more":false,"data":[{"id":"x_1","created":1,"amount":500,"currency":"eur","metadata":{"order":"A"},"new":[{}],%s}]}`, fields)
}

func TestObjects(t *testing.T) {
	for _, c := range []struct{ kind, fields, want string }{
		{paymentIntent, `"status":"succeeded","amount_received":300,"latest_charge":{"amount_refunded":0}`, "produced 3.00 EUR"},
		{paymentIntent, `"status":"succeeded","latest_charge":{"amount_refunded":1}`, "reversed 5.00 EUR"},
		{paymentIntent, `"status":"succeeded","latest_charge":{"disputed":true}`, "reversed 5.00 EUR"},
		{paymentIntent, `"status":"processing","amount_received":0`, "pending 5.00 EUR"},
		{paymentIntent, `"status":"requires_capture"`, "pending 5.00 EUR"},
		{paymentIntent, `"status":"requires_action"`, "pending 5.00 EUR"},
		{paymentIntent, `"status":"requires_confirmation"`, "pending 5.00 EUR"},
		{paymentIntent, `"status":"requires_payment_method","last_payment_error":null`, "pending 5.00 EUR"},
		{paymentIntent, `"status":"requires_payment_method","last_payment_error":{"code":"card_declined"}`, "refused 5.00 EUR"},
		{paymentIntent, `"status":"canceled"`, "refused 5.00 EUR, final"},
		{paymentIntent, `"status":"brand_new"`, "unreachable "},
		{paymentIntent, `"status":"succeeded","amount":null`, "unreachable "},
		{charge, `"status":"succeeded","captured":true,"amount_captured":400`, "produced 4.00 EUR"},
		{charge, `"status":"succeeded","captured":false`, "pending 5.00 EUR"},
		{charge, `"status":"succeeded"`, "unreachable "},
		{charge, `"status":"succeeded","captured":true,"amount_refunded":1`, "reversed 5.00 EUR"},
		{charge, `"status":"pending"`, "pending 5.00 EUR"},
		{charge, `"status":"failed"`, "refused 5.00 EUR, final"},
		{refund, `"status":"succeeded"`, "produced 5.00 EUR"},
		{refund, `"status":"requires_action"`, "pending 5.00 EUR"},
		{refund, `"status":"canceled"`, "refused 5.00 EUR, final"},
		{refund, `"status":null`, "unreachable "},
		{refund, `"status":"succeeded","currency":"jpy"`, "produced 500 JPY"},
		{refund, `"status":"succeeded","currency":"isk"`, "produced 5 ISK"},
		{refund, `"status":"succeeded","currency":"ugx"`, "produced 5 UGX"},
		{refund, `"status":"succeeded","currency":"isk","amount":550`, "unreachable "},
		{refund, `"status":"succeeded","currency":"mga"`, "produced 500.00 MGA"},
		{refund, `"status":"succeeded","currency":"kwd"`, "produced 0.500 KWD"},
		{refund, `"status":"succeeded","currency":"huf"`, "produced 5.00 HUF"},
		{refund, `"status":"succeeded","currency":"zzz"`, "unreachable "},
	} {
		page, err := reading(c.kind).readPage(listOf(c.fields), false)
		if err != nil {
			t.Fatalf("%s: %v", c.fields, err)
		}
		effect := page.Effects[0]
		if got := fmt.Sprint(effect.Evidence, " ", effect.Amount, map[bool]string{true: ", final"}[effect.Final]); got != c.want || effect.Reference != "A" {
			t.Errorf("%s with %s is %q for %q, want %q", c.kind, c.fields, got, effect.Reference, c.want)
		}
	}
}

func TestWhatOnlyACaptureReads(t *testing.T) {
	p := reading(paymentIntent)
	p.Action = "capture"
	const waiting = `"status":"requires_capture","amount_received":0`
	for fields, want := range map[string]string{
		waiting: "absent 5.00 EUR by 604801",
		waiting + `,"latest_charge":{"created":100}`:                                                   "absent 5.00 EUR by 604900",
		waiting + `,"latest_charge":{"payment_method_details":{"card_present":{"capture_before":77}}}`: "absent 5.00 EUR by 77",
		`"status":"requires_capture","amount_received":200`:                                            "pending 2.00 EUR by 604801",
	} {
		page, err := p.readPage(listOf(fields), false)
		if err != nil {
			t.Fatalf("%s: %v", fields, err)
		}
		effect := page.Effects[0]
		readAction(&effect, p.action())
		if got := fmt.Sprint(effect.Evidence, " ", effect.Amount, " by ", effect.ExpiresAt.Unix()); got != want {
			t.Errorf("%s is %q, want %q", fields, got, want)
		}
	}
	// Without amount_received, nothing shows that no part was captured.
	page, err := p.readPage(listOf(`"status":"requires_capture"`), false)
	if err != nil || page.Effects[0].Evidence != dossier.Unreachable {
		t.Errorf("%+v, %v", page, err)
	}
}

func FuzzReply(f *testing.F) {
	f.Add(listOf(`"status":"succeeded","captured":true,"latest_charge":{"disputed":true}`))
	f.Add([]byte(`{"data":[],"has_more":true,"next_page":"x"}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		for kind := range kinds {
			page, err := reading(kind).readPage(body, kind == charge)
			if err != nil {
				continue
			}
			var list struct {
				Data    []json.RawMessage
				HasMore *bool `json:"has_more"`
			}
			if json.Unmarshal(body, &list) != nil || list.HasMore == nil || *list.HasMore != (page.Next != "") || len(list.Data) != len(page.Effects) {
				t.Fatalf("%+v was read from a reply that does not say so", page)
			}
			for _, effect := range page.Effects {
				needsAmount := effect.Evidence != dossier.Unreachable && kind != checkoutSession
				if effect.ID == "" || effect.Evidence == "" || (needsAmount && effect.Amount.Decimal() == "") {
					t.Fatalf("incomplete effect %+v", effect)
				}
			}
		}
	})
}
