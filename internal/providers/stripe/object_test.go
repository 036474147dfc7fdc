package stripe

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/reprise/reprise/internal/dossier"
)

func reading(kind string) *provider {
	return &provider{Options: Options{Object: kind, Mode: "test"}, metadataKey: "order"}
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

func FuzzReply(f *testing.F) {
	f.Add(listOf(`"status":"succeeded","captured":true,"latest_charge":{"disputed":true}`))
	f.Add([]byte(`{"data":[],"has_more":true,"next_page":"x"}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, kind := range []string{paymentIntent, charge, refund} {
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
				if effect.ID == "" || effect.Evidence == "" || (effect.Evidence != dossier.Unreachable && effect.Amount.Decimal() == "") {
					t.Fatalf("incomplete effect %+v", effect)
				}
			}
		}
	})
}
