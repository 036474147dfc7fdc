package daemon

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/kit"
)

const (
	correlationHeader = "X-Correlation-ID"
	traceparentHeader = "traceparent"
)

// transientStatuses are the 4xx answers that say "not now". Every 5xx does too.
var transientStatuses = []int{http.StatusRequestTimeout, http.StatusConflict, http.StatusTooEarly, http.StatusTooManyRequests}

func newRelayClient() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns = maxUnderWay
	transport.MaxIdleConnsPerHost = maxUnderWay
	return &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// deliver makes one attempt, and decides on the next. No error quotes the URL or the reply: either may hold a secret.
func deliver(ctx context.Context, client *http.Client, endpoint *config.Endpoint, e kit.Event) kit.Delivery {
	final := func(format string, args ...any) kit.Delivery {
		return kit.Delivery{Position: e.Position, Error: fmt.Sprintf(format, args...)}
	}
	switch {
	case endpoint == nil && e.Source != "":
		return final(`source %s has no "deliver"; add one and replay`, e.Source)
	case endpoint == nil:
		return final(`topic %s has no endpoint; add one under "outbox" and replay`, e.Topic)
	case e.Body == nil:
		return final("the body has been purged")
	}
	status, retryAfter, err := post(ctx, client, endpoint, e)
	cause := fmt.Sprintf("HTTP %d", status)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		cause = "no answer within " + time.Duration(endpoint.Timeout).String()
	case err != nil:
		if wrapped, ok := errors.AsType[*url.Error](err); ok {
			err = wrapped.Err
		}
		// net/http quotes a reply that it cannot parse.
		cause, _, _ = strings.Cut(err.Error(), ` "`)
	case status/100 == 2:
		return kit.Delivery{Position: e.Position}
	case status < 500 && !slices.Contains(transientStatuses, status):
		return final(kit.Refused+"%s", cause)
	}
	left := time.Duration(endpoint.MaxAge) - e.Age
	if e.Attempt >= int(endpoint.MaxAttempts) || left <= 0 {
		return final("gave up after %d attempts: %s", e.Attempt, cause)
	}
	return kit.Delivery{Position: e.Position, Error: cause, RetryIn: min(pause(endpoint, e.Attempt, retryAfter), left)}
}

// pause is drawn from the upper half of a span that doubles with each attempt.
func pause(endpoint *config.Endpoint, attempt int, retryAfter time.Duration) time.Duration {
	span := time.Duration(endpoint.Backoff)
	ceiling := time.Duration(endpoint.MaxBackoff)
	for ; attempt > 1 && span < ceiling; attempt-- {
		span *= 2
	}
	span = min(span, ceiling)
	return max(span-rand.N(span/2+1), min(retryAfter, ceiling))
}

// post sends one event, and returns the answer's status and its Retry-After.
func post(
	ctx context.Context, client *http.Client, endpoint *config.Endpoint, e kit.Event,
) (status int, retryAfter time.Duration, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(endpoint.Timeout))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint.URL, bytes.NewReader(e.Body))
	if err != nil {
		return 0, 0, err
	}
	// With a body that it can read again, net/http may resend by itself. One attempt is one request.
	request.GetBody = nil
	headers := map[string]string{
		"Content-Type": e.ContentType, "User-Agent": "reprise", "Reprise-Topic": e.Topic, "Reprise-Attempt": strconv.Itoa(e.Attempt),
		correlationHeader: e.CorrelationID, traceparentHeader: e.Traceparent,
	}
	if e.Aggregate != "" {
		headers["Reprise-Aggregate"] = url.PathEscape(e.Aggregate)
		headers["Reprise-Sequence"] = strconv.FormatInt(e.Sequence, 10)
	}
	for _, set := range []map[string]string{headers, endpoint.Headers} {
		for name, value := range set {
			if value != "" && !strings.ContainsFunc(value, unicode.IsControl) {
				request.Header.Set(name, value)
			}
		}
	}
	request.Host = request.Header.Get("Host")
	if err := sign(request.Header, endpoint.Secrets, e.ID, e.Body, time.Now()); err != nil {
		return 0, 0, err
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, 0, err
	}
	defer func() { _ = response.Body.Close() }()
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10) // so that the connection can be used again
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 32); err == nil {
		retryAfter = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(response.Header.Get("Retry-After")); err == nil {
		retryAfter = time.Until(at)
	}
	return response.StatusCode, retryAfter, nil
}
