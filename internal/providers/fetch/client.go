// Package fetch is how adapters read from a provider over HTTP: paced, bounded in time, size and
// number, and with errors that hold neither a secret nor a URL's query.
package fetch

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"golang.org/x/time/rate"

	"github.com/reprise/reprise/internal/clock"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/providers"
)

const (
	// MaxReplyBytes bounds one reply. A full page of the largest objects is about 2 MiB.
	MaxReplyBytes = 16 << 20
	// Parallel is how many requests a session may have under way.
	Parallel = 8
)

// Limits are the settings that every HTTP provider has.
type Limits struct {
	// Rate is in requests a second, for all sessions together. Default 20. A provider's own limit
	// is shared with the application's real traffic, so a higher rate can starve customers.
	Rate float64 `yaml:"rate"`
	// MaxRequests bounds one session. Default 50,000. Past it, the provider counts as unreachable.
	MaxRequests config.Count `yaml:"max_requests"`
	// Timeout bounds one request. Default 10s.
	Timeout config.Duration `yaml:"timeout"`
}

// Client is shared by the sessions of one provider.
type Client struct {
	http    *http.Client
	limits  Limits
	limiter *rate.Limiter
	hooks   providers.Hooks
	clock   clock.Clock
}

// NewClient checks the limits, which stand in block.
func NewClient(limits Limits, block config.Block, env providers.Env) (*Client, error) {
	if at := block.At("rate"); !at.IsZero() && (!(limits.Rate > 0) || math.IsInf(limits.Rate, 0)) {
		return nil, at.Errorf(`"rate" is a number of requests a second, above 0`)
	}
	limits.Rate = cmp.Or(limits.Rate, 20)
	limits.MaxRequests = cmp.Or(limits.MaxRequests, 50_000)
	limits.Timeout = cmp.Or(limits.Timeout, config.Duration(10*time.Second))
	return &Client{
		limits: limits, hooks: env.Hooks, clock: env.Clock,
		limiter: rate.NewLimiter(rate.Limit(limits.Rate), int(min(1+limits.Rate/4, 1000))),
		http: &http.Client{
			Transport: &http.Transport{
				Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true,
				MaxIdleConnsPerHost: Parallel, IdleConnTimeout: 30 * time.Second,
			},
			Timeout:       time.Duration(limits.Timeout),
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// ParseURL reads an http or https address.
func ParseURL(text string) (*url.URL, bool) {
	u, err := url.Parse(text)
	return u, err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}

// StatusError is a reply other than 200.
type StatusError struct {
	Status int
	// Body may echo a secret, so it is left out of the message.
	Body []byte
	// IsAnswer is what the request's IsAnswer said of it.
	IsAnswer   bool
	retryAfter time.Duration
}

func (e *StatusError) Error() string {
	text := fmt.Sprintf("the provider answered %d %s", e.Status, http.StatusText(e.Status))
	switch {
	case e.Status == http.StatusUnauthorized:
		return text + "; check the key in the configuration"
	case e.Status == http.StatusForbidden:
		return text + "; check what the key may read"
	case e.Status == http.StatusNotFound:
		return text + "; check the URL in the configuration"
	case e.Status == http.StatusTooManyRequests:
		return text + `; try later, or lower "rate"`
	case e.Status/100 == 3:
		return text + "; redirects are not followed, so configure the final URL"
	}
	return text
}

var (
	errTimeout  = errors.New("the provider did not answer in time")
	errTooLarge = errors.New("the provider's reply is larger than 16 MiB")
)

func (c *Client) pace(ctx context.Context) error {
	if err := c.limiter.Wait(ctx); err != nil || c.hooks.Pace == nil {
		return err
	}
	return c.hooks.Pace(ctx, c.limits.Rate)
}

// HTTP is the client itself, for a library that signs in. It follows no redirect, and has the timeout.
func (c *Client) HTTP() *http.Client { return c.http }

// do makes one request. It returns the reply's date, if it has one, even with an error.
func (c *Client) do(ctx context.Context, wanted Request) (body []byte, date time.Time, err error) {
	method := http.MethodGet
	if wanted.Body != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, wanted.URL, bytes.NewReader(wanted.Body))
	if err != nil {
		return nil, date, errors.New("the provider's URL is not valid")
	}
	request.Header = http.Header{"Accept": {"application/json"}, "User-Agent": {"reprise"}, "Cache-Control": {"no-cache"}}
	if wanted.Body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	for name, values := range wanted.Header {
		request.Header[name] = values
	}
	reply, err := c.http.Do(request)
	if err != nil {
		return nil, date, transportError(err)
	}
	defer func() { _ = reply.Body.Close() }()
	date, _ = http.ParseTime(reply.Header.Get("Date"))
	body, err = io.ReadAll(io.LimitReader(reply.Body, MaxReplyBytes+1))
	switch {
	case err != nil:
		return nil, date, transportError(err)
	case len(body) > MaxReplyBytes:
		return nil, date, errTooLarge
	case reply.StatusCode != http.StatusOK:
		seconds, _ := strconv.ParseUint(reply.Header.Get("Retry-After"), 10, 16)
		return nil, date, &StatusError{
			Status: reply.StatusCode, Body: body, retryAfter: time.Duration(seconds) * time.Second,
			IsAnswer: wanted.IsAnswer != nil && wanted.IsAnswer(reply.StatusCode, body),
		}
	}
	return body, date, nil
}

// transportError keeps only causes that cannot quote the request or the reply.
func transportError(err error) error {
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		return errTimeout
	}
	if cause, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Errorf("the provider cannot be reached: %w", cause)
	}
	if cause, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("the provider cannot be trusted: %w", cause)
	}
	return errors.New("the connection to the provider ended without a complete HTTP reply")
}
