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
	"github.com/reprise/reprise/internal/queues"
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

// httpSender sends the command to the application's own endpoint.
type httpSender struct {
	request *http.Request
	flow    *preview.Flow
}

func newHTTPSender(ctx context.Context, _ *Run, a *attempt) (Sender, error) {
	body, err := requestBody(ctx, a)
	if err != nil {
		return nil, err
	}
	request, err := newRequest(a.now, body)
	return httpSender{request: request, flow: a.now.Flow}, err
}

// requestBody is the chosen message's command, or else the one stored with the intention.
func requestBody(ctx context.Context, a *attempt) ([]byte, error) {
	flow := a.now.Flow
	if a.Intent.Sent == nil {
		return flow.Records.Command(ctx, a.now.Intention)
	}
	queue, err := binding(flow, a.Intent.Sent.Queue)
	if err != nil {
		return nil, err
	}
	row, err := queue.Reader.Decode(a.message)
	if err != nil {
		return nil, err
	}
	if row.Payload == nil || row.Payload.Command() == nil {
		return nil, queues.ErrChanged
	}
	return row.Payload.Command(), nil
}

func newRequest(c *preview.Case, body []byte) (*http.Request, error) {
	replay := c.Flow.Replay
	// "+" means a space only in a query; %20 does everywhere.
	escape := func(value string) string { return strings.ReplaceAll(url.QueryEscape(value), "+", "%20") }
	inURL := strings.NewReplacer("{key}", escape(c.Key), "{scope}", escape(c.Scope), "{reference}", escape(c.Reference))
	request, err := http.NewRequest(strings.ToUpper(replay.Method), inURL.Replace(replay.URL), bytes.NewReader(body))
	if err != nil {
		return nil, errors.New(`the request cannot be built; check "url" and "method" under "replay"`)
	}
	// A header loses its outer blanks on the way, which would make it another key.
	if !httpguts.ValidHeaderFieldValue(c.Key) || strings.TrimSpace(c.Key) != c.Key {
		return nil, errors.New("the key cannot travel intact in a header; replay it through the queue")
	}
	request.Header.Set("Content-Type", replay.ContentType)
	request.Header.Set("User-Agent", "reprise")
	passOn := map[string]string{"X-Correlation-Id": c.CorrelationID}
	if c.Intention != nil {
		passOn["Traceparent"] = c.Intention.Traceparent
	}
	for name, value := range passOn {
		if value != "" && httpguts.ValidHeaderFieldValue(value) {
			request.Header.Set(name, value)
		}
	}
	inHeader := strings.NewReplacer("{key}", c.Key, "{scope}", c.Scope, "{reference}", c.Reference, "{correlation_id}", c.CorrelationID)
	for name, value := range replay.Headers {
		request.Header.Set(name, inHeader.Replace(value))
	}
	request.Header.Set(replay.KeyHeader, c.Key)
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	return request, nil
}

// Prepare has nothing to do: a request leaves the failure queue alone.
func (httpSender) Prepare(context.Context, *Tx) error {
	return nil
}

func (s httpSender) Send(ctx context.Context) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(s.flow.Replay.Timeout))
	defer cancel()
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	response, err := oneShot.Do(s.request.WithContext(ctx))
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err // the URL may hold a secret
	}
	if err != nil && !connected.Load() {
		return Reply{}, fmt.Errorf("the application could not be reached, so nothing was sent: %w", err)
	}
	if err != nil {
		return Reply{Summary: "the application's reply was lost (" + err.Error() + ")"}, nil //nolint:nilerr // it has left
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	status := response.StatusCode
	// After a 409 or a gateway's error, the application may still be at work.
	atWork := status == http.StatusConflict || status == http.StatusBadGateway || status == http.StatusGatewayTimeout
	return Reply{
		Summary:       fmt.Sprintf("the application answered %d", status),
		Accepted:      status < 300,
		Refused:       status >= 300 && !atWork,
		Indeterminate: status >= 300 && isIndeterminate(s.flow, string(body)),
	}, nil
}

// isIndeterminate applies the provider's own patterns only to a reply that passes its error on: the
// application's own "Internal Server Error" says nothing of the provider.
func isIndeterminate(flow *preview.Flow, reply string) bool {
	if flow.Provider != nil {
		if quotes := flow.Provider.Info().Quoted; quotes != nil && quotes(reply) {
			return flow.Policy.IsIndeterminate(reply)
		}
	}
	return classify.Matches(flow.Errors.Indeterminate, reply)
}
