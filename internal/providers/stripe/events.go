package stripe

import (
	"context"
	"errors"
	"net/url"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/internal/providers/scan"
)

// eventRetention is how far back Stripe lists events.
const eventRetention = 30 * 24 * time.Hour

// Keys reads the events that announce new objects. Each names the idempotency key of the request that caused it.
// Stripe does not promise that they are all there, so they can only add to what the lists show.
func (s *source) Keys(ctx context.Context, span scan.Span, cursor string) (scan.KeyPage, error) {
	if !s.kind.announced || span.To < s.link.Now().Add(-eventRetention).Unix() {
		return scan.KeyPage{}, nil
	}
	eventType := s.kind.name + ".created"
	query := url.Values{
		"type":         {eventType},
		"limit":        {strconv.Itoa(pageSize)},
		"created[gte]": {strconv.FormatInt(span.From, 10)},
		"created[lte]": {strconv.FormatInt(span.To, 10)},
	}
	if cursor != "" {
		query.Set("starting_after", cursor)
	}
	body, err := s.link.Get(ctx, s.BaseURL+"/v1/events?"+query.Encode(), s.header)
	if err != nil {
		return scan.KeyPage{}, err
	}
	return readKeys(body, eventType)
}

// readKeys takes little from each event, since an event keeps the shape of the API version of its day.
func readKeys(body []byte, eventType string) (scan.KeyPage, error) {
	list := gjson.ParseBytes(body)
	events := list.Get("data")
	if !gjson.ValidBytes(body) || !events.IsArray() {
		return scan.KeyPage{}, errors.New("the reply is not a list of events")
	}
	page := scan.KeyPage{Keys: map[string]string{}}
	var last string
	for _, event := range events.Array() {
		last = event.Get("id").Str
		if event.Get("type").Str == eventType {
			page.Keys[event.Get("data.object.id").Str] = event.Get("request.idempotency_key").Str
		}
	}
	if list.Get("has_more").Bool() {
		page.Next = last
	}
	return page, nil
}
