package httpjson

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers/fetch"
)

// errNone is a reply that "none" recognises.
var errNone = errors.New(`the provider answered "no match"`)

// caller makes the requests of one session. It is safe for concurrent use.
type caller struct {
	*provider
	link *fetch.Link
	// checked is set once "check" has passed.
	checked bool

	mu sync.Mutex
	// fatal ends the look-up: every further request would fail in the same way.
	fatal error
	// renewals counts the tokens that the provider has turned down during the look-up.
	renewals int
}

func (c *caller) Requests() int { return c.link.Requests() }

func (c *caller) Skew() time.Duration { return c.link.Skew() }

// begin starts a look-up, and gives a provider that failed another chance.
func (c *caller) begin() {
	c.link.Begin()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.fatal = nil
	c.renewals = 0
}

func (c *caller) giveUp(err error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.fatal = err
	return err
}

func (c *caller) giveUpIfEndless(err error) error {
	if errors.Is(err, errEndless) {
		return c.giveUp(err)
	}
	return err
}

func (c *caller) gaveUp() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.fatal
}

// checkAccount makes the request of "check".
func (c *caller) checkAccount(ctx context.Context) error {
	if c.check == nil || c.checked {
		return nil
	}
	if _, err := c.call(ctx, c.check, nil, c.reader.checkExpect); err != nil {
		return fmt.Errorf("the account could not be checked: %w", err)
	}
	c.checked = true
	return nil
}

// call makes a request, and returns a reply that meets the conditions.
func (c *caller) call(ctx context.Context, e *endpoint, v values, conditions []*expression) (*document, error) {
	if err := c.gaveUp(); err != nil {
		return nil, err
	}
	request, err := e.request(v)
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, c.header)
	request.IsAnswer = func(status int, body []byte) bool { return c.reader.meansNone(ctx, status, body) }
	body, err := c.send(ctx, request)
	if reply, refused := errors.AsType[*fetch.StatusError](err); refused && reply.IsAnswer {
		return nil, errNone
	}
	if err != nil {
		return nil, err
	}
	if c.reader.meansNone(ctx, http.StatusOK, body) {
		return nil, errNone
	}
	return parse(ctx, body, v["page"], conditions)
}

// get reads one object by its id. The reply holds it bare, or wrapped as a list's items are.
func (c *caller) get(ctx context.Context, id string, v values) (dossier.Effect, bool, error) {
	v["id"] = textValue(id)
	reply, err := c.call(ctx, c.byID, v, c.reader.expect)
	refusal, refused := errors.AsType[*fetch.StatusError](err)
	// Where the request is for a period, a 404 can mean that the period is not ready.
	isNotFound := refused && refusal.Status == http.StatusNotFound && !c.byID.holdsDates()
	if isNotFound || errors.Is(err, errNone) {
		return dossier.Effect{}, false, nil
	}
	if err != nil {
		return dossier.Effect{}, false, c.giveUpIfEndless(err)
	}
	object, known, err := c.reader.pick(ctx, reply, id)
	return object, known, c.giveUpIfEndless(err)
}
