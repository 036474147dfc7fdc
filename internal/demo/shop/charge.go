package shop

import (
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
)

// Why a charge can fail, in the words that the failure queue keeps.
var (
	ErrTimeout     = errors.New("no reply from the payment provider")
	ErrUnavailable = errors.New("the payment provider is unavailable")
	ErrDeclined    = errors.New("the card was declined")
	ErrProcessing  = errors.New("the payment is still processing")
	ErrGuarded     = errors.New("this key is already in use")
	ErrThrown      = errors.New("the stock service refused the connection")
)

// net/http resends a keyed POST when a reused connection drops, so none is reused.
var client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// handle is the application's handler, behind both the worker and the endpoint.
func (s *Shop) handle(o Order, fault Fault) error {
	switch fault {
	case Swallow:
		return nil
	case Throw:
		return ErrThrown
	}
	o, err := s.withPayment(o)
	if err != nil {
		return err
	}
	before, err := s.reserve(o)
	if err != nil {
		return err
	}
	if s.skips(before) {
		return s.ship(o.Reference)
	}
	if s.refuses(before) {
		return ErrGuarded
	}
	if fault == Stall {
		s.stall()
	}
	id, failure := s.charge(o)
	state := dossier.Unknown
	switch {
	case fault == Forget:
		id = ""
		failure = ErrTimeout
	case failure == nil:
		state = dossier.Succeeded
	case errors.Is(failure, ErrDeclined):
		state = dossier.FailedFinal
	}
	unrecorded := s.insist(func(tx sqldb.Tx) error { return s.finish(tx, o, state, id) })
	if err := errors.Join(failure, unrecorded); err != nil {
		return err
	}
	return s.ship(o.Reference)
}

func (s *Shop) skips(state dossier.State) bool {
	return s.options.Guard != GuardNone && state == dossier.Succeeded
}

func (s *Shop) refuses(state dossier.State) bool {
	return s.options.Guard == GuardStrict && state != "" && state != dossier.FailedRetryable
}

// reserve marks the key in_progress if the guard lets it run, and returns its earlier state.
func (s *Shop) reserve(o Order) (before dossier.State, err error) {
	err = s.insist(func(tx sqldb.Tx) error {
		args := o.args(dossier.InProgress, s.storedID(o), s.now())
		status, err := sqldb.Value(s.alive, tx, `SELECT status FROM idempotency_keys WHERE idempotency_key = @key FOR UPDATE`, args)
		switch before = dossier.State(status); {
		case err != nil || s.skips(before) || s.refuses(before):
			return err
		case before == "":
			return exec(s.alive, tx, args, insertKey)
		}
		return exec(s.alive, tx, args, updateKey)
	})
	return before, err
}

func (s *Shop) finish(tx sqldb.Tx, o Order, state dossier.State, id string) error {
	args := o.args(state, id, s.now())
	if err := exec(s.alive, tx, args, updateKey); err != nil || state != dossier.Succeeded {
		return err
	}
	marked, err := tx.Exec(s.alive, `UPDATE orders SET paid = true WHERE ref = @ref AND NOT paid`, args)
	if err != nil || marked == 0 {
		return err
	}
	return exec(s.alive, tx, args, `INSERT INTO receipts (order_ref) VALUES (@ref)`)
}

// charge calls the provider once, with the order's key.
func (s *Shop) charge(o Order) (id string, err error) {
	request, err := s.request(o)
	if err != nil {
		return "", err
	}
	response, err := client.Do(request)
	if err != nil {
		return "", ErrTimeout
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	reply := gjson.ParseBytes(body)
	switch {
	case err != nil:
		return "", ErrTimeout
	case response.StatusCode == http.StatusServiceUnavailable:
		return "", ErrUnavailable
	case response.StatusCode == http.StatusPaymentRequired:
		return "", ErrDeclined
	case response.StatusCode != http.StatusOK:
		return "", fmt.Errorf("the payment provider answered HTTP %d: %s", response.StatusCode, reply.Get("error.type"))
	case reply.Get("status").String() != "succeeded":
		return "", ErrProcessing
	}
	return reply.Get("id").String(), nil
}
