package preview

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
)

// futureSlack allows for clocks that are a little apart. A wrong time zone is at least 15 minutes.
const futureSlack = 5 * time.Minute

// finish adds what the journal knows and who shares a reference, and returns the dossiers.
// sharers says which intentions may still be unread.
func (j *join) finish(ctx context.Context, sharers intentions.Among) ([]*Case, error) {
	references := make(set, len(j.cases))
	if !j.flow.Local() {
		for _, c := range j.cases {
			references.add(cmp.Or(expected(c).Reference, c.Key))
		}
		if err := j.fetchBy(ctx, "reference", references, sharers); err != nil {
			return nil, err
		}
	}
	histories, err := j.histories(ctx)
	if err != nil {
		return nil, err
	}
	mapped, err := j.flow.mapsReference(ctx)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	cases := make([]*Case, 0, len(j.cases))
	for id, c := range j.cases {
		c.History = histories[id]
		complete(c, now)
		c.NoReference = mapped && c.Reference == c.Key && !c.statesReference()
		cases = append(cases, c)
	}
	slices.SortFunc(cases, func(a, b *Case) int {
		if byAge := a.FirstTry.Compare(b.FirstTry); byAge != 0 {
			return byAge
		}
		return a.Compare(b.ID)
	})
	if j.flow.Local() {
		return cases, nil
	}
	markShared(cases)
	return cases, j.markSharedAcross(ctx, cases, references)
}

// mapsReference reports whether the provider knows the flow's effects by another name than their key.
func (f *Flow) mapsReference(ctx context.Context) (bool, error) {
	if f.Local() {
		return false, nil
	}
	mapped := slices.ContainsFunc(f.Bindings, func(b *Binding) bool {
		return b.Fields["reference"] != "" && b.Fields["reference"] != b.Fields["key"]
	})
	if mapped || f.Records == nil {
		return mapped, nil
	}
	mapping, err := f.Records.Mapping(ctx)
	reference, mapped := mapping.Columns["reference"]
	return mapped && reference != mapping.Columns["key"], err
}

func (c *Case) statesReference() bool {
	states := func(m *dossier.Message) bool { return m.Reference != "" }
	return (c.Intention != nil && c.Intention.Reference != "") || slices.ContainsFunc(c.Failed, states) || slices.ContainsFunc(c.Live, states)
}

func (j *join) histories(ctx context.Context) (map[dossier.ID]*dossier.History, error) {
	keys := make([]string, 0, len(j.cases))
	for id := range j.cases {
		keys = append(keys, id.Key)
	}
	slices.Sort(keys)
	histories, err := j.view.Journal.Histories(ctx, j.flow.Name, slices.Compact(keys), j.view.Own)
	return histories, j.view.tolerate(err)
}

// tolerate lets a looking command go on, with a warning, when its role may not read the journal.
func (v *View) tolerate(err error) error {
	if v.Warn == nil || !errors.Is(err, audit.ErrNoAccess) {
		return err
	}
	if !v.blind {
		v.blind = true
		v.Warn("Earlier replays and decisions are left out of these verdicts: " + err.Error())
	}
	return nil
}

// expected is the intention's values, completed from the messages, or else as the journal last saw them.
func expected(c *Case) dossier.Params {
	var params dossier.Params
	if c.Intention != nil {
		params = c.Intention.Params
	}
	for _, messages := range [...][]*dossier.Message{c.Failed, c.Live} {
		for _, m := range messages {
			params = params.Or(m.Params)
		}
	}
	if c.History != nil && len(c.Failed) == 0 {
		params = params.Or(c.History.Params)
	}
	return params
}

// complete derives the expected effect and the period of the tries.
func complete(c *Case, now time.Time) {
	byAge := func(a, b *dossier.Message) int {
		return cmp.Or(a.FailedAt.Compare(b.FailedAt), cmp.Compare(a.Queue, b.Queue), len(a.ID)-len(b.ID), cmp.Compare(a.ID, b.ID))
	}
	slices.SortFunc(c.Failed, byAge)
	slices.SortFunc(c.Live, byAge)
	c.Params = expected(c)
	c.Reference = cmp.Or(c.Reference, c.Key)

	var first, last time.Time
	note := func(t time.Time) {
		if t.After(last) {
			last = t
		}
		if !t.IsZero() && (first.IsZero() || t.Before(first)) {
			first = t
		}
	}
	for _, m := range c.Failed {
		note(m.FailedAt)
	}
	if c.History != nil {
		note(c.History.LastSend)
	}
	if in := c.Intention; in != nil {
		note(in.CreatedAt)
		note(in.TouchedAt)
		c.Invalid = cmp.Or(c.Invalid, in.Invalid)
		// A message that failed before its row was created shows that there were earlier tries.
		c.FirstTry = first
	} else {
		if c.History != nil {
			note(c.History.LastTry)
		}
		if !first.IsZero() {
			c.FirstTry = first.Add(-time.Duration(c.Flow.Lookback))
		}
		// A replay renews the message's dates; the earlier tries stay in view.
		if h := c.History; h != nil && !h.FirstTry.IsZero() && h.FirstTry.Before(c.FirstTry) {
			c.FirstTry = h.FirstTry
		}
	}
	c.LastTry = last
	c.Invalid = cmp.Or(c.Invalid, senseless(c, now))
}

func senseless(c *Case, now time.Time) string {
	switch {
	case c.LastTry.After(now.Add(futureSlack)):
		return "its last try is dated " + c.LastTry.Format(time.RFC3339) + `, in the future; check "timezone"`
	case c.LastTry.Year() < 2000 && (len(c.Failed) > 0 || c.Intention != nil), c.Intention != nil && c.FirstTry.Year() < 2000:
		return "it has no date, or one before the year 2000"
	case c.LastTry.IsZero() && len(c.Live) == 0:
		return "no intention or message has this key yet"
	case !dossier.Storable(c.Reference):
		c.Reference = dossier.CleanError(c.Reference)
		return "its reference is binary or too long"
	case c.Amount.Minor < 0 && !c.Flow.Local():
		return "its amount is negative"
	}
	return ""
}
