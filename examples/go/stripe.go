package main

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
)

// charged is a call's result, as a state of the kit.
type charged struct{ state, id, cause string }

// charge says failed_retryable or failed_final only when the provider has said that it took nothing.
// Every other failure is unknown.
func charge(ctx context.Context, key, order string, amount int64) charged {
	seconds, _ := strconv.Atoi(os.Getenv("STRIPE_TIMEOUT_SECONDS"))
	ctx, cancel := context.WithTimeout(ctx, time.Duration(cmp.Or(seconds, 30))*time.Second)
	defer cancel()
	form := url.Values{
		"amount": {strconv.FormatInt(amount, 10)}, "currency": {"eur"}, "metadata[order]": {order},
		"confirm": {"true"}, "payment_method": {"pm_card_visa"}, "payment_method_types[]": {"card"},
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, os.Getenv("STRIPE_URL")+"/v1/payment_intents", strings.NewReader(form.Encode()))
	if err != nil {
		return charged{state: "failed_retryable", cause: err.Error()}
	}
	request.GetBody = nil // or net/http may resend it by itself
	request.Header.Set("Authorization", "Bearer "+os.Getenv("STRIPE_API_KEY"))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Idempotency-Key", key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return charged{state: "unknown", cause: "no answer"}
	}
	defer func() { _ = response.Body.Close() }()
	var answer struct {
		ID, Status string
		Error      struct{ Type string }
	}
	_ = json.NewDecoder(response.Body).Decode(&answer) // what cannot be read is unknown
	cause := strings.TrimSpace(strconv.Itoa(response.StatusCode) + " " + answer.Error.Type)
	switch {
	case answer.Status == "succeeded":
		return charged{state: "succeeded", id: answer.ID}
	case response.StatusCode == http.StatusPaymentRequired:
		return charged{state: "failed_final", cause: cause}
	case response.StatusCode == http.StatusTooManyRequests:
		return charged{state: "failed_retryable", cause: cause}
	}
	return charged{state: "unknown", id: answer.ID, cause: cause}
}
