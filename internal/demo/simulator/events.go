package simulator

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"
)

// eventRetention is how far back Stripe lists events.
const eventRetention = 30 * 24 * time.Hour

// creationEvents gives the kind of object whose creation each type of event announces.
var creationEvents = map[string]Kind{
	"payment_intent.created": PaymentIntent,
	"refund.created":         Refund,
	"invoice.created":        Invoice,
	"transfer.created":       Transfer,
	"payout.created":         Payout,
}

type eventJSON struct {
	ID      string `json:"id"`
	Object  string `json:"object"`
	Type    string `json:"type"`
	Created int64  `json:"created"`
	Data    struct {
		Object json.RawMessage `json:"object"`
	} `json:"data"`
	Request struct {
		IdempotencyKey *string `json:"idempotency_key"`
	} `json:"request"`
}

// listEvents lists the creation events of one type, newest first. The simulator has no other events.
func (s *Simulator) listEvents(c call) reply {
	s.counts.Events++
	if refusal, found := c.stray("limit", "starting_after", "type", "created[gte]", "created[lte]"); found {
		return refusal
	}
	limit, valid := c.limit()
	if !valid {
		return badParameter("limit")
	}
	created, valid := c.created()
	if !valid {
		return badParameter("created")
	}
	result := page{Object: "list", URL: c.URL.Path, Data: []json.RawMessage{}}
	kind, known := creationEvents[c.Form.Get("type")]
	if !known {
		return jsonReply(http.StatusOK, result)
	}
	created.narrow(">=", s.now().Add(-eventRetention).Unix())
	objects := created.cut(s.oldestFirst(c.account, kind))
	if id := c.Form.Get("starting_after"); id != "" {
		cursor := s.visible(c.account, kind, strings.TrimPrefix(id, "evt_"))
		if cursor == nil {
			return badParameter("starting_after")
		}
		end, _ := slices.BinarySearchFunc(objects, cursor, compareAge)
		objects = objects[:end]
	}
	result.HasMore = len(objects) > limit
	for _, o := range slices.Backward(objects[max(len(objects)-limit, 0):]) {
		event := eventJSON{ID: "evt_" + o.ID, Object: "event", Type: c.Form.Get("type"), Created: o.Created.Unix()}
		event.Data.Object = s.render(o, kind, false)
		event.Request.IdempotencyKey = only(o.Key != "", &o.Key)
		result.Data = append(result.Data, encode(event))
	}
	return jsonReply(http.StatusOK, result)
}
