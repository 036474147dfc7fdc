package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/reprise/reprise/internal/kit"
)

const (
	// maxReceiving bounds the bodies held in memory at once.
	maxReceiving = 512
	storeTimeout = 10 * time.Second
)

// addReceiver serves POST /webhooks/{source}.
func addReceiver(d *Daemon) error {
	receiving := make(chan struct{}, maxReceiving)
	d.mux.HandleFunc("POST /webhooks/{source}", func(w http.ResponseWriter, r *http.Request) {
		select {
		case receiving <- struct{}{}:
			defer func() { <-receiving }()
			d.receive(w, r)
		default:
			w.Header().Set("Retry-After", "5")
			answer(w, http.StatusServiceUnavailable, "error", "too many webhooks at once; send it again")
		}
	})
	return nil
}

// receive writes nothing until size, signature, timestamp and id have all passed, and acknowledges
// nothing until it is committed.
func (d *Daemon) receive(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("source")
	source := d.config.Webhooks[name]
	if source == nil {
		answer(w, http.StatusNotFound, "error", "no such source")
		return
	}
	log := d.log.With("source", name)
	refuse := func(status int, cause error) {
		log.Warn("webhook refused", "status", status, "error", cause)
		answer(w, status, "error", cause.Error())
	}
	limit := int64(source.MaxBodyBytes)
	var body []byte
	var err error
	if r.ContentLength <= limit {
		body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge || r.ContentLength > limit {
		refuse(http.StatusRequestEntityTooLarge, fmt.Errorf("the body is larger than %d bytes", limit))
		return
	}
	if err != nil {
		refuse(http.StatusRequestTimeout, errors.New("the body did not arrive whole"))
		return
	}
	if err := verify(source, r.Header, body, time.Now()); err != nil {
		refuse(http.StatusUnauthorized, err)
		return
	}
	webhook, err := normalise(name, source, r.Header, body)
	if err != nil {
		refuse(http.StatusBadRequest, err)
		return
	}

	// A sender that hangs up does not cancel the statement, which would cost the pool a connection.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), storeTimeout)
	defer cancel()
	log = log.With(about(webhook.Flow, webhook.ID(), webhook.Fields["reference"], webhook.CorrelationID)...)
	switch arrival, err := kit.StoreWebhook(ctx, d.app, webhook); {
	case err != nil:
		log.Error("webhook not stored", "error", err)
		w.Header().Set("Retry-After", "5")
		answer(w, http.StatusServiceUnavailable, "error", "the event could not be stored; send it again")
	case arrival == kit.Conflict:
		log.Error("webhook contract breach: a known id came with other content", "body_hash", webhook.BodyHash)
		answer(w, http.StatusConflict, "error", "this id was already received with other content")
	case arrival == kit.Duplicate:
		log.Info("webhook repeated")
		answer(w, http.StatusOK, "status", string(arrival))
	default:
		log.Info("webhook stored")
		answer(w, http.StatusAccepted, "status", string(arrival))
	}
}

func answer(w http.ResponseWriter, status int, field, text string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]string{field: text})
}
