package daemon

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
)

// The signatures come from openssl dgst -sha256 -hmac.
func TestSignatureSpellings(t *testing.T) {
	plain := &config.Webhook{Scheme: config.SchemeHMAC, Header: "Stripe-Signature", Secrets: config.Strings{"other", "s"}}
	stripe := &config.Webhook{Scheme: config.SchemeStripe, Secrets: config.Strings{"s"}}
	for _, test := range []struct {
		source    *config.Webhook
		signature string
		want      error
	}{
		{plain, "143ca8d517ba1b181025d732b1cf275d90104fca57bb02a565542978aa18c4b6", nil},
		{plain, "sha256=143CA8D517BA1B181025D732B1CF275D90104FCA57BB02A565542978AA18C4B6", nil},
		{plain, "FDyo1Re6GxgQJdcysc8nXZAQT8pXuwKlZVQpeKoYxLY=", nil},
		{plain, "sha256=", errForged},
		{stripe, "t=1000,v1=00,v1=1266ced5789d16ad976ad7b98cd2aa00ac3ba17106a40ee2a50f1df5cf9b85fc,v0=00", nil},
		{stripe, "t=1000,v0=1266ced5789d16ad976ad7b98cd2aa00ac3ba17106a40ee2a50f1df5cf9b85fc", errForged},
		{stripe, "t=1001,v1=1266ced5789d16ad976ad7b98cd2aa00ac3ba17106a40ee2a50f1df5cf9b85fc", errForged},
	} {
		if err := verify(test.source, http.Header{"Stripe-Signature": {test.signature}}, []byte("{}"), time.Unix(1000, 0)); !errors.Is(err, test.want) {
			t.Errorf("%s: got %v, want %v", test.signature, err, test.want)
		}
	}
}

func FuzzVerify(f *testing.F) {
	f.Add("t=1000,v1=00", "1000", []byte("{}"))
	f.Add("v1,AAAA v1,", "-1", []byte{})
	f.Fuzz(func(t *testing.T, signature, timestamp string, body []byte) {
		header := http.Header{"Stripe-Signature": {signature}, "Webhook-Signature": {signature}, "Webhook-Id": {"e"}, "Webhook-Timestamp": {timestamp}}
		for _, scheme := range []string{config.SchemeStripe, config.SchemeStandard, config.SchemeHMAC} {
			source := &config.Webhook{Scheme: scheme, Header: "Stripe-Signature", Secrets: config.Strings{"whsec_c2VjcmV0"}}
			if verify(source, header, body, time.Unix(1000, 0)) == nil {
				t.Errorf("%s passed without the secret", scheme)
			}
		}
	})
}

func FuzzNormalise(f *testing.F) {
	f.Add([]byte(`{"id": "a b", "n": 1, "data": {"ref": "\u0000"}, "tries": 2}`))
	source := &config.Webhook{IDFields: config.Strings{"id", "n"}, Fields: map[string]string{"reference": "data.ref"}, Ignore: config.Strings{"tries"}}
	f.Fuzz(func(t *testing.T, body []byte) {
		before := string(body)
		w, err := normalise("s", source, http.Header{}, body)
		if string(w.Body) != before || (err == nil && (!dossier.Storable(w.ID()) || !dossier.Storable(w.Fields["reference"]))) {
			t.Errorf("got %+v", w)
		}
	})
}

func TestPauseDoublesWithJitterUpToItsCeiling(t *testing.T) {
	endpoint := &config.Endpoint{Backoff: config.Duration(time.Second), MaxBackoff: config.Duration(time.Minute)}
	for attempt, span := range map[int]time.Duration{1: time.Second, 4: 8 * time.Second, 7: time.Minute, 1000: time.Minute} {
		seen := map[time.Duration]bool{}
		for range 50 {
			got := pause(endpoint, attempt, 0)
			seen[got] = true
			if got < span/2 || got > span {
				t.Errorf("attempt %d: %s", attempt, got)
			}
		}
		if len(seen) == 1 {
			t.Errorf("attempt %d has no jitter", attempt)
		}
	}
	if got := pause(endpoint, 1, 24*time.Hour); got != time.Minute {
		t.Errorf("a Retry-After of a day gave %s", got)
	}
}
