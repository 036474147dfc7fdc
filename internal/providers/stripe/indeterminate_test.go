package stripe

import "testing"

func TestIndeterminateErrors(t *testing.T) {
	for text, want := range map[string]bool{
		`api_error`: true,
		`Sorry, one of our backends had a problem. Please try again.`:                                      true,
		`Something is broken; we have been notified of the problem.`:                                       true,
		`the payment provider answered HTTP 500: api_error`:                                                true,
		`{"status":500,"message":"Oops","request_id":"req_1","type":"api_error"}`:                          true,
		`Stripe\Exception\UnknownApiErrorException: An unknown error occurred`:                             true,
		`Stripe\Exception\UnknownApiErrorException: Oops`:                                                  true,
		`Invalid response body from API: <html> (HTTP response code was 500, json_last_error() was 4)`:     true,
		`Handling "App\Message\ChargeOrder" failed: (Status 500) (Request req_1) Oops`:                     true,
		`HTTP/2 500 returned for "https://api.stripe.com/v1/payment_intents".`:                             true,
		"Server error: `POST https://api.stripe.com/v1/charges` resulted in a `500 Internal Server Error`": true,
		`HTTP request returned status code 500:`:                                                           true,
		`StripeAPIError: Oops`:                                                                             true,
		`Stripe::APIError: Oops`:                                                                           true,
		`stripe._error.APIError: Request req_1: Oops`:                                                      true,
		`com.stripe.exception.ApiException: Oops; request-id: req_1`:                                       true,
		`Stripe answered 500`:                                 true,
		`Stripe 500: oops`:                                    true,
		`Something went wrong on Stripe's end.`:               true,
		`order 503: api_error`:                                true,
		`api_error for CMD-503, amount: 503, request req_503`: true,
		`first HTTP 503, then HTTP 500`:                       true,
		`cURL error 28: Operation timed out after 500 milliseconds with 0 bytes received`:                       false,
		`Stripe\Exception\ApiConnectionException: Could not connect to Stripe (Network error [errno 28]: slow)`: false,
		`Post "https://api.stripe.com/v1/payment_intents": context deadline exceeded`:                           false,
		`the payment provider answered HTTP 503: api_error`:                                                     false,
		`{"status":503,"message":"Service Unavailable","type":"api_error"}`:                                     false,
		`Stripe\Exception\UnknownApiErrorException: Service unavailable (HTTP 503)`:                             false,
		`HTTP/1.1 503 Service Unavailable returned for "https://api.stripe.com/v1/charges".`:                    false,
		`could not charge amount 500 for order CMD-500: timeout`:                                                false,
		`{"amount":500,"currency":"eur"}: connection refused`:                                                   false,
		`charged 500 EUR: timeout`:                                       false,
		`Error: 500.00 EUR could not be sent`:                            false,
		`RuntimeException: 503 Service Unavailable (api_error)`:          false,
		`Stripe answered 503: api_error`:                                 false,
		`Stripe\Exception\UnknownApiErrorException: Service Unavailable`: false,
		`status 5000`:                          false,
		`Your card was declined. (Status 402)`: false,
	} {
		if got := indeterminate(text); got != want {
			t.Errorf("indeterminate(%q) = %t, want %t", text, got, want)
		}
	}
}
