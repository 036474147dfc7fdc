package preview

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/queues"
)

// Masked stands for a value of the payload that was not asked for.
const Masked = "•••"

const (
	maxPayloads      = 5
	maxPayloadFields = 1000
)

// Detail is one dossier in full.
type Detail struct {
	*Case
	Background
	Attempts []*audit.Attempt
	// Archived are the messages that attempts saw, and that are no longer in the failure queue.
	Archived []*dossier.Message
	Payloads []Payload
	Webhooks []kit.StoredWebhook
}

// Payload is a message's content, field by field.
type Payload struct {
	Row      string  `json:"message"`
	Type     string  `json:"type"`
	Archived bool    `json:"archived"`
	Fields   []Field `json:"fields"`
	// Raw is the whole row, when it cannot be decoded and the payload was asked for.
	Raw string `json:"raw,omitempty"`
}

// Field is one value of a payload.
type Field struct {
	Path  string `json:"path"`
	Value string `json:"value"`
}

// Detail gathers a case's attempts and payloads. Unless reveal is set, only the mapped fields show their values.
func (v *View) Detail(ctx context.Context, c *Case, reveal bool) (*Detail, error) {
	detail := &Detail{Case: c, Payloads: []Payload{}}
	var err error
	detail.Background, err = v.Background(ctx, c)
	if err != nil {
		return nil, err
	}
	detail.Attempts, err = v.AttemptsOn(ctx, c)
	if !errors.Is(err, audit.ErrNotMigrated) && v.tolerate(err) != nil {
		return nil, err
	}
	latest := c.Failed[max(0, len(c.Failed)-maxPayloads):]
	originals, err := v.Originals(ctx, []*Case{c}, func(*Case) []*dossier.Message { return latest })
	if err != nil {
		return nil, err
	}
	for _, m := range latest {
		if original := originals[m]; original != nil {
			detail.addPayload(c.Flow.Binding(m.Queue), m.Row(), original, reveal)
		}
	}
	if err := v.addArchived(ctx, detail, reveal); err != nil {
		return nil, err
	}
	detail.Webhooks, err = kit.WebhooksOf(ctx, v.DB, &c.Dossier, reveal)
	if err != nil {
		return nil, err
	}
	if in := c.Intention; in != nil && in.HasCommand {
		command := []byte(Masked)
		if reveal {
			command, err = c.Flow.Records.Command(ctx, in)
			if err != nil {
				return nil, err
			}
		}
		fields := []Field{{"command", string(command)}}
		detail.Payloads = append(detail.Payloads, Payload{Row: "intention", Type: "stored command", Fields: fields})
	}
	return detail, nil
}

// addArchived reads back the messages that have left the queue, for their errors and the latest one's payload.
func (v *View) addArchived(ctx context.Context, detail *Detail, reveal bool) error {
	seen := map[string]bool{}
	for _, m := range detail.Failed {
		seen[m.Row()] = true
	}
	for _, a := range slices.Backward(detail.Attempts) {
		for _, kept := range a.Intent.Messages {
			binding := detail.Flow.Binding(kept.Queue)
			if seen[kept.Row()] || binding == nil {
				continue
			}
			seen[kept.Row()] = true
			data, err := v.Journal.Original(ctx, kept.Hash)
			if errors.Is(err, audit.ErrPurged) || errors.Is(err, audit.ErrNoAccess) {
				continue
			}
			if err != nil {
				return err
			}
			original, err := queues.DecodeOriginal(data)
			if err != nil {
				return err
			}
			if row, err := binding.Reader.Decode(original); err == nil {
				detail.Archived = append(detail.Archived, &binding.readItem(row, "").Message)
			}
			if len(detail.Payloads) == 0 {
				detail.addPayload(binding, kept.Row(), original, reveal)
				detail.Payloads[0].Archived = true
			}
		}
	}
	return nil
}

func (d *Detail) addPayload(binding *Binding, name string, original queues.Original, reveal bool) {
	payload := Payload{Row: name, Fields: []Field{}}
	row, err := binding.Reader.Decode(original)
	switch {
	case err == nil && row.Payload != nil:
		payload.Type = row.Type
		mapped := slices.Collect(maps.Values(binding.Fields))
		for path, value := range row.Payload.Fields() {
			isMapped := slices.ContainsFunc(mapped, func(field string) bool { return queues.Covers(field, path) })
			if !reveal && !isMapped {
				value = Masked
			}
			payload.Fields = append(payload.Fields, Field{path, value})
			if len(payload.Fields) == maxPayloadFields {
				break
			}
		}
	case reveal:
		payload.Raw = string(original.Encode())
	}
	d.Payloads = append(d.Payloads, payload)
}
