package change

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/preview"
)

// maxReplyBytes bounds what is read of the application's reply. It is searched, never kept.
const maxReplyBytes = 64 << 10

// oneShot makes one request of one attempt. net/http resends a request that carries an
// idempotency key when a reused connection drops, and HTTP/2 has retries of its own.
var oneShot = func() *http.Client {
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	return &http.Client{
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, Protocols: &protocols},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}()

// request is a replay "via: http", built before anything is changed.
type request struct {
	*http.Request
	flow *preview.Flow
}

func newRequest(c *preview.Case, body []byte) (*request, error) {
	replay := c.Flow.Replay
	// "+" means a space only in a query; %20 does everywhere.
	escape := func(value string) string { return strings.ReplaceAll(url.QueryEscape(value), "+", "%20") }
	target := strings.NewReplacer("{key}", escape(c.Key), "{scope}", escape(c.Scope), "{reference}", escape(c.Reference)).Replace(replay.URL)
	req, err := http.NewRequest(strings.ToUpper(replay.Method), target, bytes.NewReader(body))
	if err != nil {
		return nil, errors.New(`the request cannot be built; check "url" and "method" under "replay"`)
	}
	// A header loses its outer blanks on the way, which would make it another key.
	if !httpguts.ValidHeaderFieldValue(c.Key) || strings.TrimSpace(c.Key) != c.Key {
		return nil, errors.New("the key cannot travel intact in a header; replay it through the queue")
	}
	req.Header.Set("Content-Type", replay.ContentType)
	req.Header.Set("User-Agent", "reprise")
	passOn := map[string]string{"X-Correlation-Id": c.CorrelationID}
	if c.Intention != nil {
		passOn["Traceparent"] = c.Intention.Traceparent
	}
	for name, value := range passOn {
		if value != "" && httpguts.ValidHeaderFieldValue(value) {
			req.Header.Set(name, value)
		}
	}
	fill := strings.NewReplacer("{key}", c.Key, "{scope}", c.Scope, "{reference}", c.Reference, "{correlation_id}", c.CorrelationID)
	for name, value := range replay.Headers {
		req.Header.Set(name, fill.Replace(value))
	}
	req.Header.Set(replay.KeyHeader, c.Key)
	if host := req.Header.Get("Host"); host != "" {
		req.Host = host
	}
	return &request{Request: req, flow: c.Flow}, nil
}

// send returns an error only when the request certainly did not leave.
func (r *request) send(ctx context.Context, a *attempt) error {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(r.flow.Replay.Timeout))
	defer cancel()
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	response, err := oneShot.Do(r.WithContext(ctx))
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err // the URL may hold a secret
	}
	if err != nil && !connected.Load() {
		return fmt.Errorf("the application could not be reached, so nothing was sent: %w", err)
	}
	a.Result.Tried = true
	if err != nil {
		a.reply = reply{text: "the application's reply was lost (" + err.Error() + ")"}
		return nil
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	status := response.StatusCode
	// After a 409 or a gateway's error, the application may still be at work.
	atWork := status == http.StatusConflict || status == http.StatusBadGateway || status == http.StatusGatewayTimeout
	a.reply = reply{text: fmt.Sprintf("the application answered %d", status), accepted: status < 300, refused: status >= 300 && !atWork}
	a.Result.Indeterminate = status >= 300 && r.indeterminate(string(body))
	return nil
}

// indeterminate applies the provider's own patterns only to a reply that passes its error on: the
// application's own "Internal Server Error" says nothing of the provider.
func (r *request) indeterminate(body string) bool {
	if r.flow.Provider != nil {
		if quotes := r.flow.Provider.Info().Quoted; quotes != nil && quotes(body) {
			return r.flow.Policy.IsIndeterminate(body)
		}
	}
	return classify.Matches(r.flow.Errors.Indeterminate, body)
}
