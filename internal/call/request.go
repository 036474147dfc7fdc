package call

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

	"golang.org/x/net/http/httpguts"

	"github.com/reprise/reprise/internal/config"
)

// oneShot makes one request of one call. net/http resends a request that carries an idempotency key
// when a reused connection drops, and HTTP/2 has retries of its own.
var oneShot = func() *http.Client {
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	return &http.Client{
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, Protocols: &protocols},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}()

type request struct {
	*http.Request
	stopFlood bool
}

func newRequest(settings *config.Call, input Input) (*request, error) {
	address, err := fillURL(settings.URL, input.Values)
	if err != nil {
		return nil, err
	}
	body := input.Body
	if settings.Body != "" {
		body, err = fillBody(settings, input.Values)
		if err != nil {
			return nil, err
		}
	}
	method := strings.ToUpper(settings.Method)
	if body == nil && settings.SendsJSON() && method != http.MethodGet && method != http.MethodDelete {
		body = []byte("{}") // many frameworks refuse JSON that is empty
	}
	built, err := http.NewRequest(method, address, bytes.NewReader(body))
	if err != nil {
		return nil, errors.New(`the request cannot be built; check its "url" and "method"`)
	}
	built.Header, err = fillHeader(settings, input)
	if err != nil {
		return nil, err
	}
	if host := built.Header.Get("Host"); host != "" {
		built.Host = host
	}
	return &request{Request: built, stopFlood: input.StopFlood}, nil
}

func fillURL(template string, values Values) (string, error) {
	// "+" means a space only in a query; %20 does everywhere.
	escape := func(value, _ string) string { return strings.ReplaceAll(url.QueryEscape(value), "+", "%20") }
	address, err := values.expand(template, optionalInURL, escape)
	if err != nil {
		return "", err
	}
	// No escape keeps a server from reading ".." as the folder above.
	filled := pathSegments(address)
	for i, segment := range pathSegments(template) {
		if segment != filled[i] && (filled[i] == "." || filled[i] == "..") {
			return "", ValueError("the value of " + segment + " would change the path of the URL")
		}
	}
	return address, nil
}

func pathSegments(address string) []string {
	path, _, _ := strings.Cut(address, "?")
	return strings.Split(path, "/")
}

func fillHeader(settings *config.Call, input Input) (http.Header, error) {
	key := input.Values["key"]
	// A header loses its outer blanks on the way, which would make it another key.
	if !httpguts.ValidHeaderFieldValue(key) || strings.TrimSpace(key) != key {
		return nil, ValueError("its key cannot travel intact in a header")
	}
	header := http.Header{}
	header.Set("Content-Type", settings.ContentType)
	header.Set("User-Agent", "reprise")
	passedOn := map[string]string{"X-Correlation-Id": input.Values["correlation_id"], "Traceparent": input.Traceparent}
	for name, value := range passedOn {
		if value != "" && httpguts.ValidHeaderFieldValue(value) {
			header.Set(name, value)
		}
	}
	for name, template := range settings.Headers {
		value, err := input.Values.expand(template, optionalInHeaders, unescaped)
		if err != nil {
			return nil, err
		}
		if value != template && !httpguts.ValidHeaderFieldValue(value) {
			return nil, ValueError("one of its values cannot travel in the header " + name)
		}
		header.Set(name, value)
	}
	header.Set(settings.KeyHeader, key)
	return header, nil
}

// Many sound dossiers lack these values, so they may be empty where they only add context.
var (
	optionalInURL     = []string{"scope"}
	optionalInHeaders = []string{"scope", "correlation_id"}
)

// MayBeEmpty reports whether a call can be made without a value for this placeholder.
func MayBeEmpty(settings *config.Call, name string) bool {
	values := Values{"key": "x"}
	for _, other := range settings.Placeholders() {
		values[other] = "x"
	}
	values[name] = ""
	_, err := Prepare(settings, Input{Values: values})
	return err == nil
}

func (r *request) send(ctx context.Context) (Answer, error) {
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	response, err := oneShot.Do(r.WithContext(httptrace.WithClientTrace(ctx, trace)))
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err // the URL may hold a secret
	}
	if err != nil && !connected.Load() {
		return Answer{}, fmt.Errorf("the application could not be reached, so nothing was sent: %w", err)
	}
	if err != nil {
		return lost(err), nil
	}
	defer func() { _ = response.Body.Close() }()
	start, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	answer := Answer{
		Summary: fmt.Sprintf("the application answered %d", response.StatusCode),
		Text:    string(start),
		OK:      response.StatusCode < http.StatusMultipleChoices,
		Status:  response.StatusCode,
	}
	if !r.stopFlood || !answer.OK {
		return answer, nil
	}
	// A server can send its status first, and then fail or never end.
	rest := int64(0)
	if err == nil {
		rest, err = io.Copy(io.Discard, io.LimitReader(response.Body, MaxOutputBytes))
	}
	if err != nil {
		return lost(err), nil
	}
	if rest == MaxOutputBytes {
		answer.Summary = "the application's reply was larger than 16 MiB"
		answer.OK = false
	}
	return answer, nil
}

func lost(err error) Answer {
	return Answer{Summary: "the application's reply was lost (" + err.Error() + ")"}
}
